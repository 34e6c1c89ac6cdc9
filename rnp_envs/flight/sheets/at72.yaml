# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: at72
title: ATR 72
category: B  # FAA
max_landing_weight_lb: 49270  # ANP
min_weight_lb: 37000  # estimate
reference_speed_kt: 113  # estimate
entry_speed_kt: 180  # estimate
wing_area_m2: 61  # DGAC
span_m: 27.05  # DGAC
chord_m: 2.3  # estimate
length_m: 27.17  # DGAC
final_pitch_deg: 0  # estimate
gear_drag: 0.02  # estimate
gear_speed_kt: 170  # estimate
speedbrake_drag: 0.02  # estimate; it stands for the propellers in fine pitch
braking_mps2: 2.8  # estimate
max_glide_angle_deg: 5.5  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 250, lift_share: 0.6, drag: 0.0277}  # ANP: 0.0903 at 238 kt
  - {name: 15, flaps_deg: 15, max_speed_kt: 185, lift_share: 0.8, drag: 0.0420}  # estimate
  - {name: 30, flaps_deg: 30, max_speed_kt: 150, lift_share: 1, drag: 0.0626, gear: true}  # ANP: 0.105 at 117 kt
engine:  # PW127
  count: 2
  spool_s: 1  # estimate
  idle_flow_kg_s: 0.05  # estimate
  kg_per_kwh: 0.245  # estimate
  idle: {static_lb: 0, per_kt: 0, per_ft: 0, per_ft2: 0}  # estimate
  climb: {static_lb: 5635, per_kt: -9.5, per_ft: 0.0113, per_ft2: 2.7e-07}  # ANP
