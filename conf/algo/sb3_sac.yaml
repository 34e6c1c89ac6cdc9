# The same, with Stable-Baselines3's own update.
defaults:
  - sac

name: sb3_sac
class: stable_baselines3:SAC
actions: continuous
