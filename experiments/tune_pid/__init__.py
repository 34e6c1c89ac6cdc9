"""`python -m experiments.tune_pid`: tune the PID pilot of the paper's aircraft."""
