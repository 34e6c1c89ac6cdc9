"""A reward is a sum of named terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rnp_envs.errors import InputError, choose, require_number


class RewardTerm(NamedTuple):
    """Adds `weight * function(step)` to a step's reward. An env's `fuel_weight` scales the term named "fuel"."""

    name: str
    weight: float
    function: Callable[[Any], float]


RewardChoice = str | Callable[[Any], float] | Sequence[RewardTerm]


def choose_terms(
    reward: RewardChoice, rewards: Mapping[str, Sequence[RewardTerm]], fuel_weight: float = 1.0
) -> list[RewardTerm]:
    """One of an env's `rewards` by name, a function of the step, or a list of terms."""
    require_number("fuel_weight", fuel_weight, 0)
    if callable(reward):
        return [RewardTerm("reward", 1.0, reward)]
    terms: Sequence[Any] = reward if isinstance(reward, list | tuple) else choose("reward", reward, rewards)
    if not all(isinstance(term, RewardTerm) for term in terms) or len({term.name for term in terms}) < len(terms):
        raise InputError("a reward is a name, a function of the step, or a list of RewardTerms with different names")
    return [term._replace(weight=term.weight * fuel_weight) if term.name == "fuel" else term for term in terms]
