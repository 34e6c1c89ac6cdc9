defaults:
  - qrdqn

name: dqn
class: stable_baselines3:DQN
actions: discrete
policy_kwargs:
  n_quantiles: null
