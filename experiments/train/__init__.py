"""The parts of `experiments.train`. Only `plan` can be imported without torch."""
