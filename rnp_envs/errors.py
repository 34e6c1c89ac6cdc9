"""The one exception that blames the input rather than the program."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Something a user gave cannot be used. The message is one line that names the cause."""


def choose(kind: str, name: object, choices: Mapping[str, T]) -> T:
    """Look `name` up whatever its letter case, or raise an error that lists the choices."""
    for key, choice in choices.items():
        if key.lower() == str(name).strip().lower():
            return choice
    raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
