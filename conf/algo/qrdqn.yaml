defaults:
  - discrete_sac

name: qrdqn
ent_coef: null
exploration_rate: {start: 0.5, end: 0.02, until: 0.5}
train_freq: 1
target_update_interval: ${algo.n_envs}
tau: 0.08   # applied once for each step of the envs, not for each gradient step
policy_kwargs:
  n_quantiles: 16
