"""`python -m experiments.survey`: check and fly an airport, a pattern of approaches or a whole cycle."""
