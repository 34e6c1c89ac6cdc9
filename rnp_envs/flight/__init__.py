"""The aircraft, the air it flies in, and the record of a flight."""
