"""Automatic landing. Flying needs NumPy alone; `plant`, `design` and `imitation` make the couplers that fly."""

from rnp_policies.autoland.autoland import Autoland

__all__ = ["Autoland"]
