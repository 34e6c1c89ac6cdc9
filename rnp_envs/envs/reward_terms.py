"""A reward is a sum of named terms."""

from collections.abc import Callable
from typing import Any, NamedTuple


class RewardTerm(NamedTuple):
    """Adds `weight * function(step)` to a step's reward. An env's `fuel_weight` scales the term named "fuel"."""

    name: str
    weight: float
    function: Callable[[Any], float]
