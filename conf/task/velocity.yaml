# @package _global_
defaults:
  - multitask

task:
  name: velocity
  env_id: RNP/Velocity-v0
