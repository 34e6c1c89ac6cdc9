"""The keys of an evaluation, and the reading of each."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.wind import Wind, as_weather
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits
from rnp_envs.procedures.loading import is_arinc_file, load_procedure
from rnp_envs.procedures.procedure import Limits, Procedure, with_rnp

PROCEDURE_KEYS = (
    *("airport", "approach", "transition", "rnp_nm", "obstacles", "terrain", "limits", "checks", "save_route"),
    *("against",),
)
FLIGHT_KEYS = ("route", "steady_wind_kt", "weight_lb", "temperature_c", "missed_approaches", *PROCEDURE_KEYS)

_COUNTS = {"episodes": (1, 10_000), "missed_approaches": (0, 100), "jobs": (1, 1024), "seed": (0, 10**9)}

File = str | os.PathLike[str]


@dataclass(frozen=True)
class EvaluationKeys:
    """The arguments of `evaluate`, which explains them."""

    pilot: Any = None
    aircraft: Any = None
    observation: Any = None
    route: Any = None
    airport: str | None = None
    approach: str | None = None
    transition: str | None = None
    rnp_nm: float | None = None
    against: Any = None
    obstacles: File | None = None
    terrain: File | None = None
    limits: Mapping[str, Any] = field(default_factory=dict)
    checks: Mapping[str, Any] = field(default_factory=dict)
    save_route: File | None = None
    episodes: int | None = None
    missed_approaches: int = 1
    wind: Any = None
    steady_wind_kt: float | None = None
    temperature_c: float | None = None
    weight_lb: float | None = None
    baselines: bool = True
    whole_envelope: bool = False
    seed: int = 0
    jobs: int | None = None

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> EvaluationKeys:
        """A key of None keeps its default."""
        keys = [each.name for each in fields(cls)]
        for key, value in given.items():
            if key not in keys:
                raise InputError(f"unknown key {key!r}; choose from {', '.join(keys)}")
            refuse_empty(key, value)
        values = {key: value for key, value in given.items() if value is not None}
        for key in _COUNTS.keys() & values.keys():
            values[key] = whole_number(key, values[key], *_COUNTS[key])
        for key in ("baselines", "whole_envelope"):
            if not isinstance(values.get(key, True), bool):
                raise InputError(f"{key} must be true or false, not {values[key]!r}")
        return cls(**values)

    def refuse(self, keys: Sequence[str], subject: str) -> None:
        """Refuse the keys that were given and mean nothing for `subject`."""
        defaults = EvaluationKeys()
        for key in keys:
            if getattr(self, key) != getattr(defaults, key):
                raise InputError(f"{key}= does not apply to {subject}")

    def drafts(self) -> list[Procedure]:
        """The route, and then the one that it is set against. There is none for random routes."""
        if isinstance(self.route, str) and self.route.lower() == "random":
            self.refuse(
                [*PROCEDURE_KEYS, "missed_approaches"] if self.missed_approaches else PROCEDURE_KEYS, "route=random"
            )
            return []
        routes = [self.route] if self.against is None else [self.route, self.against]
        names = [None if part is None else str(part) for part in (self.airport, self.approach, self.transition)]
        coded = [route for route in routes if is_arinc_file(route)] or routes  # the names choose within these
        drafts = [load_procedure(route, *names) if route in coded else load_procedure(route) for route in routes]
        if self.rnp_nm is not None:
            drafts = [with_rnp(draft, self.rnp_nm) for draft in drafts]
        return [replace(draft, limits=_changed("limits", draft.limits, self.limits)) for draft in drafts]

    def check_limits(self) -> CheckLimits:
        return _changed("checks", DEFAULT_LIMITS, self.checks)

    def conditions(self) -> Conditions:
        wind = self.wind
        steady_wind_kt = self.steady_wind_kt
        if isinstance(wind, Mapping):
            if steady_wind_kt is None and wind.get("speed_kt") == 0:
                steady_wind_kt = 0.0
            wind = as_weather(wind)
        elif wind is not None and not isinstance(wind, Wind):
            wind = str(wind).strip().lower()
        return Conditions(
            self.episodes,
            wind,
            steady_wind_kt,
            self.weight_lb,
            TEST_SEED + self.seed,
            self.temperature_c,
            self.missed_approaches,
        )


def refuse_empty(key: str, value: object) -> None:
    if isinstance(value, str) and not value.strip():
        raise InputError(f"{key}= has nothing after it; give it a value, or leave it out")


def whole_number(key: str, value: Any, low: int, high: int) -> int:
    """It may be typed as 2e3."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high or float(value) % 1:
        raise InputError(f"{key} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(float(value))


def as_path(file: object) -> Path | None:
    return None if file is None else Path(str(file)).expanduser()


def _changed[AnyLimits: (Limits, CheckLimits)](key: str, limits: AnyLimits, changes: object) -> AnyLimits:
    """None lifts a limit that is optional."""
    if not isinstance(changes, Mapping):
        raise InputError(f"{key} takes names and values, like +{key}.bank_deg=25, not {changes!r}")
    defaults = {each.name: each.default for each in fields(limits)}
    for name, value in changes.items():
        if name not in defaults:
            raise InputError(f"unknown key under {key} {name!r}; choose from {', '.join(defaults)}")
        is_lifted = value is None and defaults[name] is None
        if not is_lifted and name != "aircraft_category":
            require_number(f"{key}.{name}", value)
    return replace(limits, **changes)
