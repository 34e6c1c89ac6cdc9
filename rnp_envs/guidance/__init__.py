"""A procedure, an aircraft and the weather together: the path, the profile, the corridor and the rules."""
