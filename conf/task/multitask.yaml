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

when:   # defaults that depend on another key
  aircraft:
    fleet: {task: {steps: 360000}, wind: light, env: {episode_s: 100, task_interval_s: 20}, algo: {gamma: 0.95, target_entropy: -3}}
