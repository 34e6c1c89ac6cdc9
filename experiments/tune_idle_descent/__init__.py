"""`python -m experiments.tune_idle_descent`: tune the classical planner that the learned ones are measured against."""
