"""What flies the envs."""
