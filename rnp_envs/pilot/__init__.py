"""The low-level controller: targets in, control positions out."""
