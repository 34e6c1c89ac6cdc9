# @package _global_
defaults:
  - override /algo: discrete_sac

task:
  name: planner
  agent: planner
  env_id: RNP/Approach-v0
  steps: 150000
