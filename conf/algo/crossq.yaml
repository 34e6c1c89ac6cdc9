defaults:
  - sac

name: crossq
class: sb3_contrib:CrossQ
actions: continuous
tau: null   # it has no target networks
policy_kwargs:
  net_arch: {qf: [256, 256]}
  optimizer_kwargs: {betas: [0.5, 0.999]}
