"""Gymnasium envs for RNP approaches in JSBSim's A320."""
