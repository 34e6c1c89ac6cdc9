"""Flying controllers on fresh seeds, and measuring what they did."""
