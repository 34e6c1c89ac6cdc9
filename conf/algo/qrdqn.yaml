# As discrete_sac.yaml, where the two algorithms share an argument.
name: qrdqn
class: sb3_contrib:QRDQN
actions: discrete
n_envs: 16
learning_rate: {start: 1.0e-3, end: 5.0e-5, hold: 0.5}
buffer_size: 300000
learning_starts: 2000
batch_size: 128
gradient_steps: 6
gamma: 0.98
n_steps: 3
exploration_rate: {start: 0.5, end: 0.02, until: 0.5}
train_freq: 1
target_update_interval: ${algo.n_envs}
tau: 0.08   # applied once for each step of the envs, not for each gradient step
policy_kwargs:
  net_arch: [128, 128]
  n_quantiles: 16
