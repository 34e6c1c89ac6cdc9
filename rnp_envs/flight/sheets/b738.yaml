# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: b738
title: Boeing 737-800
category: D  # FAA, which lists both C and D
max_landing_weight_lb: 146275  # FAA
min_weight_lb: 110000  # estimate
reference_speed_kt: 144  # FAA
entry_speed_kt: 240  # estimate
wing_area_m2: 124.6  # OpenAP
span_m: 34.32  # OpenAP
chord_m: 4.17  # OpenAP
length_m: 39.47  # OpenAP
final_pitch_deg: 2.5  # estimate
gear_drag: 0.02  # estimate
gear_speed_kt: 270  # estimate
speedbrake_drag: 0.02  # estimate
braking_mps2: 3.0  # estimate
max_glide_angle_deg: 4.5  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 300, lift_share: 0.56, drag: 0.0187}  # ANP: 0.0597 at 249 kt
  - {name: 1, flaps_deg: 1, max_speed_kt: 250, lift_share: 0.72, drag: 0.0259}  # ANP: 0.0661 at 187 kt
  - {name: 5, flaps_deg: 5, max_speed_kt: 250, lift_share: 0.87, drag: 0.0371}  # ANP: 0.079 at 175 kt
  - {name: 15, flaps_deg: 15, max_speed_kt: 200, lift_share: 0.92, drag: 0.0544, gear: true}  # ANP: 0.112 at 151 kt
  - {name: 30, flaps_deg: 30, max_speed_kt: 175, lift_share: 1, drag: 0.0611, gear: true}  # ANP: 0.1172 at 139 kt
engine:  # CFM56-7B26
  count: 2
  spool_s: 2  # estimate
  idle_flow_kg_s: 0.113  # ICAO
  rated_thrust_lb: 26300  # ICAO
  climb_flow_kg_s: 0.999  # ICAO
  idle: {static_lb: 649, per_kt: -3.3, per_ft: 0.0118, per_ft2: 0}  # ANP
  climb: {static_lb: 22404, per_kt: -27.26, per_ft: 0.3056, per_ft2: 0}  # ANP
