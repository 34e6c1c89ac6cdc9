"""Approach procedures: their geometry, rules, obstacles and files."""
