# @package _global_
task:
  name: multitask
  agent: pilot
  env_id: RNP/MultiTask-v0
  steps: 900000

wind: mostly_calm   # precision is learnt in calm air

env:
  episode_s: 100
  task_interval_s: 20
