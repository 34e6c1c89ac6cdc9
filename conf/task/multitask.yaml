# @package _global_
task:
  name: multitask
  agent: pilot
  env_id: RNP/MultiTask-v0
  steps: 1000000

env:
  episode_s: 100
  task_interval_s: 20
