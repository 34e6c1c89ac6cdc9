# Sources: FAA, its Aircraft Characteristics Database; ANP, EUROCONTROL's Aircraft Noise and Performance tables 2.3;
# ICAO, its engine emissions databank; OpenAP 2.6. What is left out takes the estimated default.
name: e190
title: Embraer 190
category: C  # FAA
max_landing_weight_lb: 94799  # FAA
min_weight_lb: 72000  # estimate
reference_speed_kt: 124  # FAA
entry_speed_kt: 240  # estimate
wing_area_m2: 92.5  # OpenAP
span_m: 28.72  # OpenAP
chord_m: 3.68  # OpenAP
length_m: 36.24  # OpenAP
final_pitch_deg: 2.5  # estimate
gear_drag: 0.02  # estimate
gear_speed_kt: 250  # estimate
speedbrake_drag: 0.02  # estimate
braking_mps2: 3.0  # estimate
max_glide_angle_deg: 5.5  # estimate
# The drag is solved from ANP's drag over lift at 90% of the maximum landing weight. The rest are estimates.
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 300, lift_share: 0.56, drag: 0.0196}  # ANP: 0.0664 at 250 kt
  - {name: 1, flaps_deg: 7, max_speed_kt: 230, lift_share: 0.72, drag: 0.0373}  # ANP: 0.0826 at 180 kt
  - {name: 3, flaps_deg: 20, max_speed_kt: 200, lift_share: 0.87, drag: 0.0500, gear: true}  # estimate
  - {name: full, flaps_deg: 37, max_speed_kt: 165, lift_share: 1, drag: 0.0852, gear: true}  # ANP: 0.1371 at 130 kt
engine:  # CF34-10E5
  count: 2
  spool_s: 2  # estimate
  idle_flow_kg_s: 0.085  # ICAO
  rated_thrust_lb: 17400  # ICAO
  climb_flow_kg_s: 0.659  # ICAO
  idle: {static_lb: 1080, per_kt: -3.65, per_ft: 0.011, per_ft2: 0}  # ANP
  climb: {static_lb: 15137, per_kt: -14.3, per_ft: 0.239, per_ft2: -1.87e-05}  # ANP
