# @package _global_
task:
  name: flat
  agent: flat
  env_id: RNP/FlatApproach-v0
  steps: 800000

algo:
  gamma: 0.995   # five steps a second: about the planner's horizon

when:
  reward:
    r1: {task: {best_reward: 1}}
    r2: {task: {best_reward: 2}}
    paper: {task: {best_reward: 2}}
