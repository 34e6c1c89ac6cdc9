# @package _global_
defaults:
  - override /algo: discrete_sac

task:
  name: planner
  agent: planner
  env_id: RNP/Approach-v0
  steps: 150000

when:   # defaults that depend on another key
  reward:
    r1:   # best_reward applies AbsorbingEnds. Only late checkpoints are scored, since the rules are not all paid for.
      task: {steps: 100000, best_reward: 1}
      algo: {huber_delta: 5}
      validation: {at: [0.6, 0.8, 0.9]}
    r2: &r2
      task: {steps: 100000, best_reward: 2}
      algo: {huber_delta: 5}
      validation: {at: [0.6, 0.8, 0.9]}
    paper: *r2
