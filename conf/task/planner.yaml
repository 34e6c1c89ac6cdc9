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
    r1: {task: {steps: 150000, best_reward: 1}, algo: {huber_delta: 5}}   # best_reward applies AbsorbingEnds
    r2: &r2 {task: {steps: 150000, best_reward: 2}, algo: {huber_delta: 5}}
    paper: *r2
