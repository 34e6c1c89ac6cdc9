"""The measurements behind the benchmark command."""
