# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: a320
title: Airbus A320
category: C  # FAA
max_landing_weight_lb: 145505  # FAA
min_weight_lb: 110000  # estimate
reference_speed_kt: 136  # FAA
entry_speed_kt: 240  # estimate
wing_area_m2: 122.6  # OpenAP
span_m: 34.1  # OpenAP
chord_m: 4.19  # OpenAP
length_m: 37.57  # OpenAP
final_pitch_deg: 2.5  # estimate
gear_drag: 0.027  # from ANP
gear_speed_kt: 250  # estimate
speedbrake_drag: 0.02  # estimate
braking_mps2: 3.0  # estimate
max_glide_angle_deg: 4.5  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 300, lift_share: 0.56, drag: 0.0178}  # ANP: 0.0576 at 250 kt
  - {name: 1, flaps_deg: 10, max_speed_kt: 230, lift_share: 0.72, drag: 0.0227}  # ANP: 0.0617 at 201 kt
  - {name: 2, flaps_deg: 15, max_speed_kt: 200, lift_share: 0.87, drag: 0.0269}  # ANP: 0.0675 at 182 kt
  - {name: 3, flaps_deg: 20, max_speed_kt: 185, lift_share: 0.92, drag: 0.0310, gear: true}  # ANP: 0.1012 at 141 kt
  - {name: full, flaps_deg: 35, max_speed_kt: 177, lift_share: 1, drag: 0.0499, gear: true}  # ANP: 0.1159 at 133 kt
engine:  # CFM56-5B4/P
  count: 2
  spool_s: 2  # estimate
  idle_flow_kg_s: 0.104  # ICAO
  rated_thrust_lb: 27000  # ICAO
  climb_flow_kg_s: 0.935  # ICAO
  idle: {static_lb: 2858.8, per_kt: -14.733, per_ft: 0.0965, per_ft2: -6.79e-06}  # ANP
  climb: {static_lb: 16859, per_kt: -4.379, per_ft: 0.1836, per_ft2: 2.99e-06}  # ANP
