# @package _global_
defaults:
  - override /algo: discrete_sac

task:
  name: descent
  agent: planner
  env_id: RNP/Descent-v0
  steps: 400000

env:
  scored: false   # the optimum would add a third to the cost of an episode

algo:
  gamma: 0.985
  huber_delta: 1
