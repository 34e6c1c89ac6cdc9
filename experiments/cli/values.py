"""Read and check the values that several commands take."""

import pkgutil
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from rnp_envs import InputError, Procedure, Wind, load_procedure
from rnp_envs.flight.wind import as_weather

_MODULE_AND_NAME = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")


def names_code(value: object) -> bool:
    """Whether a value is `module:name`, and not a file that is called so."""
    return isinstance(value, str) and bool(_MODULE_AND_NAME.fullmatch(value)) and not Path(value).exists()


def read_object(key: str, value: Any) -> Any:
    """The object that `module:name` names; any other value as it is. A list's items are read in the same way.

    Importing runs the module, so give this only what the user typed, and never what a run's folder holds.

    Args:
        key: The setting's name, for errors.
        value: The module may be installed, or lie in the current directory.
    """
    if isinstance(value, list):
        return [read_object(key, item) for item in value]
    if not names_code(value):
        return value
    if str(Path.cwd()) not in sys.path:  # `python -m` puts it there, and an installed script does not
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(value)
    except Exception as error:  # the user's module may raise anything
        raise InputError(f"cannot import {key}={value}: {type(error).__name__}: {error}") from error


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
    route = read_object("route", route)
    if isinstance(route, Procedure):
        return route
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
