# @package _global_
defaults:
  - multitask

task:
  name: altitude
  env_id: RNP/Altitude-v0
