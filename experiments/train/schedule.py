"""A hyperparameter that changes as the budget is spent."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from experiments.cli import require_keys
from rnp_envs.errors import InputError, require_number


@dataclass(frozen=True)
class Ramp:
    """Stays at `start` for the share `hold` of the budget, and reaches `end` at the share `until`.

    Attributes:
        geometric: Move by equal ratios rather than by equal differences.
    """

    start: float
    end: float
    hold: float = 0.0
    until: float = 1.0
    geometric: bool = False

    @classmethod
    def read(cls, name: str, setting: Any) -> Ramp:
        """From a number or a mapping of the fields."""
        if not isinstance(setting, Mapping):
            require_number(name, setting, 0)
            return cls(setting, setting)
        require_keys(f"{name} field", setting, [field.name for field in fields(cls)])
        for field in ("start", "end"):
            require_number(f"{name}.{field}", setting.get(field), 1e-12 if setting.get("geometric") else 0)
        schedule = cls(**setting)
        for field in ("hold", "until"):
            require_number(f"{name}.{field}", getattr(schedule, field), 0, 1)
        if schedule.hold >= schedule.until:
            raise InputError(f"{name}.hold must be less than {name}.until")
        return schedule

    def at(self, spent: float) -> float:
        way = min(max((spent - self.hold) / (self.until - self.hold), 0.0), 1.0)
        if self.geometric:
            return self.start * (self.end / self.start) ** way
        return self.start + way * (self.end - self.start)
