# @package _global_
defaults:
  - override /algo: discrete_sac

task:
  name: descent
  agent: planner
  env_id: RNP/Descent-v0
  steps: 440000

env:
  scored: false   # the exact optimum would add half to the cost of an episode

validation: {at: [0.8, 0.9], episodes: 100}   # it flies close to the limits, so choose with care

when:   # defaults that depend on another key
  algo.name:
    discrete_sac:
      algo:
        learning_rate: {start: 2.0e-3, hold: 0.3}
        gradient_steps: 4
        tau: 0.05
        n_steps: 5
        ent_coef: {start: 0.06, end: 0.005}
        huber_delta: 2
        policy_kwargs: {net_arch: {pi: [128, 128]}}
    qrdqn:
      algo: {learning_rate: {start: 2.0e-3, hold: 0.3}, gradient_steps: 4, tau: 0.2, n_steps: 5}
