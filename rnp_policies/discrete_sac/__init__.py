"""Soft Actor-Critic for discrete actions, as a Stable-Baselines3 algorithm."""
