"""Read and check the values that several commands take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from omegaconf import DictConfig

from rnp_envs import InputError, Procedure, Wind, load_procedure
from rnp_envs.flight.wind import as_weather


def read_wind(wind: object) -> str | Wind:
    """`wind=`: a name, checked and in lower case, or a mapping of `Wind`'s fields."""
    if not isinstance(wind, Mapping):
        as_weather(str(wind))
        return str(wind).strip().lower()
    require_keys("wind field", wind, [field.name for field in fields(Wind)])
    return Wind(**wind)


def read_route(config: Mapping[str, Any] | DictConfig, default: int | str = 1) -> Procedure | str:
    """The procedure that `route=`, `airport=`, `approach=` and `transition=` name, or "random"."""
    route, *choice = (config.get(key) for key in ("route", "airport", "approach", "transition"))
    route = str(default if route is None else route)
    if route.lower() == "random":
        return "random"
    return load_procedure(route, *(None if part is None else str(part) for part in choice))


def require_count(name: str, value: Any, low: int = 1, high: int = 10**9) -> int:
    """A whole number, which may be typed as 2e5."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high or value % 1:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def require_keys(kind: str, given: Iterable[Any], known: Sequence[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"unknown {kind} {key!r}; choose from {', '.join(known)}")
