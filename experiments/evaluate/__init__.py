"""`python -m experiments.evaluate`: check a procedure, fly it and report."""
