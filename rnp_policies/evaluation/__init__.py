"""From the names that a user types to an assessment."""
