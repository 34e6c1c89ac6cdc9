name: discrete_sac
n_envs: 16
learning_rate: {start: 1.0e-3, end: 5.0e-5, hold: 0.5}
buffer_size: 300000
learning_starts: 2000
batch_size: 256
gradient_steps: 4
gamma: 0.98
tau: 0.02
n_steps: 4
ent_coef: {start: 0.05, end: 0.003, geometric: true}
policy_kwargs:
  net_arch: [128, 128]
