"""Flying controllers on fresh seeds, and judging what they did. It is handed its controllers."""
