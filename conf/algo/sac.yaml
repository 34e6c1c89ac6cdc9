# Apart from name, class, actions and n_envs, these are the algorithm's own arguments. A null one is left out.
name: sac
class: rnp_policies.lean_sac:LeanSAC
actions: continuous
n_envs: 36
learning_rate: {start: 1.0e-3, end: 5.0e-5, hold: 0.5}
buffer_size: 500000
learning_starts: 5000
batch_size: 256
gradient_steps: 3
gamma: 0.96
tau: 0.02
n_steps: 3
ent_coef: auto_0.05
target_entropy: -6
policy_kwargs:
  net_arch: {pi: [64, 64], qf: [96, 96]}
