"""Hand-designed baselines, behind the same interface as the learned controllers."""
