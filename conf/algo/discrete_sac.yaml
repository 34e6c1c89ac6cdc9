name: discrete_sac
class: rnp_policies:DiscreteSAC
actions: discrete
n_envs: 16
learning_rate: {start: 1.0e-3, end: 5.0e-5, hold: 0.5}
buffer_size: 300000
learning_starts: 2000
batch_size: 128
train_freq: 1
gradient_steps: 6
gamma: 0.98
tau: 0.02
n_steps: 3
ent_coef: {start: 0.03, end: 0.002, geometric: true}
huber_delta: 0.3   # a second of wasted fuel costs about 0.03, and a broken rule thirty times that
policy_kwargs:
  net_arch: {pi: [64, 64], qf: [128, 128]}
