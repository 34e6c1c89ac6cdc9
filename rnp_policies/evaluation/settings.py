"""The keys of an evaluation, and the reading of each."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.flight.wind import Wind
from rnp_envs.procedures.findings import CheckLimits
from rnp_envs.procedures.loading import load_procedure
from rnp_envs.procedures.procedure import Limits, Procedure

MAX_EPISODES = 10_000
MAX_JOBS = 1024
_MAX_SEED = 10**9

PROCEDURE_KEYS = ("airport", "approach", "transition", "obstacles", "limits", "checks", "save_route")
FLIGHT_KEYS = ("route", "wind", "steady_wind_kt", "weight_lb", *PROCEDURE_KEYS)

AnyLimits = TypeVar("AnyLimits", Limits, CheckLimits)
File = str | os.PathLike[str]


@dataclass(frozen=True)
class Settings:
    """The arguments of `evaluate`, which explains them."""

    pilot: Any = None
    route: Any = None
    airport: str | None = None
    approach: str | None = None
    transition: str | None = None
    obstacles: File | None = None
    limits: Mapping[str, Any] = field(default_factory=dict)
    checks: Mapping[str, Any] = field(default_factory=dict)
    save_route: File | None = None
    episodes: int | None = None
    wind: Any = None
    steady_wind_kt: float | None = None
    weight_lb: float | None = None
    baselines: bool = True
    whole_envelope: bool = False
    seed: int = 0
    jobs: int | None = None

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> "Settings":
        """A key of None keeps its default."""
        keys = dict.fromkeys(each.name for each in fields(cls))
        for key, value in given.items():
            if key not in keys:
                raise InputError(f"unknown key {key!r}; choose from {', '.join(keys)}")
            refuse_empty(key, value)
        values = {key: value for key, value in given.items() if value is not None}
        for key, low, high in (("episodes", 1, MAX_EPISODES), ("jobs", 1, MAX_JOBS), ("seed", 0, _MAX_SEED)):
            if key in values:
                values[key] = whole_number(key, values[key], low, high)
        for key in ("baselines", "whole_envelope"):
            if not isinstance(values.get(key, True), bool):
                raise InputError(f"{key} must be true or false, not {values[key]!r}")
        return cls(**values)

    def refuse(self, keys: Sequence[str], subject: str) -> None:
        """Refuse the keys that were given and mean nothing for `subject`."""
        defaults = Settings()
        for key in keys:
            if getattr(self, key) != getattr(defaults, key):
                raise InputError(f"{key}= does not apply to {subject}")

    def procedure(self) -> Procedure | None:
        """None for random ones."""
        route = 1 if self.route is None else self.route
        if isinstance(route, str) and route.lower() == "random":
            self.refuse(PROCEDURE_KEYS, "route=random")
            return None
        choice = [None if part is None else str(part) for part in (self.airport, self.approach, self.transition)]
        procedure = load_procedure(route, *choice)
        return replace(procedure, limits=changed_limits("limits", procedure.limits, self.limits))

    def conditions(self) -> Conditions:
        wind = self.wind
        steady_wind_kt = self.steady_wind_kt
        if isinstance(wind, Mapping):
            for name in wind:
                choose("wind field", name, dict.fromkeys(each.name for each in fields(Wind)))
            if steady_wind_kt is None and wind.get("speed_kt") == 0:
                steady_wind_kt = 0.0
            wind = Wind(**wind)
        elif wind is not None and not isinstance(wind, Wind):
            wind = str(wind).strip().lower()
        return Conditions(self.episodes, wind, steady_wind_kt, self.weight_lb, TEST_SEED + self.seed)


def refuse_empty(key: str, value: object) -> None:
    if isinstance(value, str) and not value.strip():
        raise InputError(f"{key}= has nothing after it; give it a value, or leave it out")


def whole_number(key: str, value: Any, low: int, high: int) -> int:
    """It may be typed as 2e3."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high or float(value) % 1:
        raise InputError(f"{key} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(float(value))


def changed_limits(key: str, limits: AnyLimits, changes: object) -> AnyLimits:
    """None lifts a limit that is optional."""
    if not isinstance(changes, Mapping):
        raise InputError(f"{key} takes names and values, like +{key}.bank_deg=25, not {changes!r}")
    defaults = {each.name: each.default for each in fields(limits)}
    for name, value in changes.items():
        if name not in defaults:
            raise InputError(f"unknown key under {key} {name!r}; choose from {', '.join(defaults)}")
        if value is not None or defaults[name] is not None:
            require_number(f"{key}.{name}", value)
    return replace(limits, **changes)


def as_path(file: object) -> Path:
    return Path(str(file)).expanduser()
