# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: c208
title: Cessna 208 Caravan
category: A  # FAA
max_landing_weight_lb: 8500  # ANP
min_weight_lb: 6400  # estimate
reference_speed_kt: 79  # FAA
entry_speed_kt: 125  # estimate
wing_area_m2: 26  # estimate
span_m: 15.9  # FAA
chord_m: 1.7  # estimate
length_m: 11.5  # FAA
final_pitch_deg: 0  # estimate
gear_drag: 0  # fixed gear
gear_speed_kt: 175  # estimate
speedbrake_drag: 0.02  # estimate; it stands for the propellers in fine pitch
braking_mps2: 2.5  # estimate
max_glide_angle_deg: 6.0  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 175, lift_share: 0.67, drag: 0.0359}  # ANP: 0.0898 at 124 kt
  - {name: 20, flaps_deg: 20, max_speed_kt: 150, lift_share: 0.9, drag: 0.0620}  # estimate
  - {name: 30, flaps_deg: 30, max_speed_kt: 125, lift_share: 1, drag: 0.0850}  # estimate
engine:  # PT6A
  count: 1
  spool_s: 1  # estimate
  idle_flow_kg_s: 0.018  # estimate
  kg_per_kwh: 0.27  # estimate
  idle: {static_lb: 0, per_kt: 0, per_ft: 0, per_ft2: 0}  # estimate
  climb: {static_lb: 2954, per_kt: -8.58, per_ft: -0.0045, per_ft2: -7.2e-07}  # ANP
