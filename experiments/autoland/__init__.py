"""The parts of the autoland command: the paper's tests on the linear plant, full landings, and their report."""
