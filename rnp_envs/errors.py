"""The one exception that blames the input rather than the program."""

import math
from collections.abc import Mapping
from numbers import Real


class InputError(ValueError):
    """Something a user gave cannot be used. The message is one line that names the cause."""


def choose[T](kind: str, name: object, choices: Mapping[str, T]) -> T:
    """Look `name` up whatever its letter case, or raise an error that lists the choices."""
    for key, choice in choices.items():
        if key.lower() == str(name).strip().lower():
            return choice
    raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")


def require_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        span = f" from {low:,g} to {high:,g}" if high < math.inf else f" of at least {low:,g}" * (low > -math.inf)
        raise InputError(f"{name} must be a number{span}, not {value!r}")
