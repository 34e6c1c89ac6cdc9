# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: a333
title: Airbus A330-300
category: C  # FAA
max_landing_weight_lb: 412264  # FAA
min_weight_lb: 310000  # estimate
reference_speed_kt: 137  # FAA
entry_speed_kt: 240  # estimate
wing_area_m2: 361.6  # OpenAP
span_m: 60.3  # OpenAP
chord_m: 7.26  # OpenAP
length_m: 63.67  # OpenAP
final_pitch_deg: 3  # estimate
gear_drag: 0.02  # estimate
gear_speed_kt: 250  # estimate
speedbrake_drag: 0.02  # estimate
braking_mps2: 2.8  # estimate
max_glide_angle_deg: 4.0  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 300, lift_share: 0.56, drag: 0.0128}  # ANP: 0.0462 at 250 kt
  - {name: 1, flaps_deg: 8, max_speed_kt: 240, lift_share: 0.72, drag: 0.0194}  # ANP: 0.0555 at 208 kt
  - {name: 2, flaps_deg: 14, max_speed_kt: 196, lift_share: 0.87, drag: 0.0244}  # ANP: 0.063 at 174 kt
  - {name: 3, flaps_deg: 22, max_speed_kt: 186, lift_share: 0.92, drag: 0.0335, gear: true}  # ANP: 0.0926 at 147 kt
  - {name: full, flaps_deg: 32, max_speed_kt: 180, lift_share: 1, drag: 0.0436, gear: true}  # ANP: 0.102 at 136 kt
engine:  # Trent 772
  count: 2
  spool_s: 2.5  # estimate
  idle_flow_kg_s: 0.27  # ICAO
  rated_thrust_lb: 71100  # ICAO
  climb_flow_kg_s: 2.53  # ICAO
  idle: {static_lb: 3134.3, per_kt: -13.034, per_ft: 0.0859, per_ft2: 1.72e-06}  # ANP
  climb: {static_lb: 44462, per_kt: -12.03, per_ft: 0.711, per_ft2: 5.13e-06}  # ANP
