"""Approaches from ARINC 424 files, such as the FAA's CIFP."""

from rnp_envs.procedures.arinc424.cycle import NO_TRANSITION, Cycle, list_approaches, read_approach

__all__ = ["NO_TRANSITION", "Cycle", "list_approaches", "read_approach"]
