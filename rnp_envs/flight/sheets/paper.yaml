# JSBSim's stock A320, as the DRL-RNP paper flies it. JSBSim's own file gives its physics. The drag and the engines here
# are rough fits to that model, and serve only to plan a descent.
name: paper
title: JSBSim's stock A320
category: C
max_landing_weight_lb: 131000
min_weight_lb: 115000
reference_speed_kt: 155
entry_speed_kt: 230
ceiling_ft: 12000
gate_height_ft: 500
wing_area_m2: 122.4
span_m: 33.9
chord_m: 4.3
length_m: 37.57
final_pitch_deg: 1.5
gear_drag: 0.04
gear_speed_kt: 190
speedbrake_drag: 0
braking_mps2: 3
max_glide_angle_deg: 4.5
stage_s: 24
gear_s: 5
stages:
  - {name: clean, flaps_deg: 0, max_speed_kt: 280, lift_share: 0.8, drag: 0.035}
  - {name: full, flaps_deg: 40, max_speed_kt: 190, lift_share: 1, drag: 0.05, gear: true}
engine:
  count: 2
  spool_s: 2
  idle_flow_kg_s: 0.102
  rated_thrust_lb: 25000
  climb_flow_kg_s: 1.8
  idle: {static_lb: 80}
  climb: {static_lb: 22000}
