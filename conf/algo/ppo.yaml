# Stable-Baselines3's PPO as it comes, with its rollout of 2,048 steps shared among four envs.
name: ppo
class: stable_baselines3:PPO
n_envs: 4
n_steps: 512
learning_rate: 3.0e-4
batch_size: 64
n_epochs: 10
gamma: 0.99
gae_lambda: 0.95
clip_range: 0.2
ent_coef: 0.0
policy_kwargs:
  net_arch: [64, 64]
