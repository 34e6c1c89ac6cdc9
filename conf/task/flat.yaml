# @package _global_
task:
  name: flat
  agent: flat
  env_id: RNP/FlatApproach-v0
  steps: 800000

algo:
  gamma: 0.995   # five steps a second: about the planner's horizon
