"""The Gymnasium envs, with their observations and rewards."""
