# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: b77w
title: Boeing 777-300ER
category: D  # FAA
max_landing_weight_lb: 554000  # FAA
min_weight_lb: 420000  # estimate
reference_speed_kt: 149  # FAA
entry_speed_kt: 250  # estimate
wing_area_m2: 436.8  # OpenAP
span_m: 64.8  # OpenAP
chord_m: 8.75  # OpenAP
length_m: 73.86  # OpenAP
final_pitch_deg: 1  # estimate
gear_drag: 0.02  # estimate
gear_speed_kt: 270  # estimate
speedbrake_drag: 0.02  # estimate
braking_mps2: 2.8  # estimate
max_glide_angle_deg: 4.0  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 300, lift_share: 0.56, drag: 0.0148}  # ANP: 0.0502 at 250 kt
  - {name: 1, flaps_deg: 1, max_speed_kt: 265, lift_share: 0.72, drag: 0.0181}  # ANP: 0.0549 at 211 kt
  - {name: 5, flaps_deg: 5, max_speed_kt: 245, lift_share: 0.87, drag: 0.0258}  # ANP: 0.0661 at 185 kt
  - {name: 20, flaps_deg: 20, max_speed_kt: 225, lift_share: 0.92, drag: 0.0466, gear: true}  # ANP: 0.105 at 159 kt
  - {name: 30, flaps_deg: 30, max_speed_kt: 180, lift_share: 1, drag: 0.0883, gear: true}  # ANP: 0.1349 at 148 kt
engine:  # GE90-115B
  count: 2
  spool_s: 2.5  # estimate
  idle_flow_kg_s: 0.341  # ICAO
  rated_thrust_lb: 115500  # ICAO
  climb_flow_kg_s: 3.566  # ICAO
  idle: {static_lb: 8950, per_kt: -27.25, per_ft: 0.131, per_ft2: 0}  # ANP
  climb: {static_lb: 92110, per_kt: -119, per_ft: 1.14, per_ft2: -7e-06}  # ANP
