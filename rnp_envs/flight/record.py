"""The record of one episode. Rules, reports, plots and exports all read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.wind import Wind

Series = NDArray[np.float64]


@dataclass(frozen=True)
class Flight:
    """One sample per control step, starting with the state at reset.

    Attributes:
        columns: Every field of the aircraft's `State`, and whatever the env adds. `flight["altitude_ft"]` reads one.
        margins: For each rule that applied, how far inside its limit each sample was, in the rule's unit. A negative
            margin is a violation, and NaN marks the samples that the rule does not judge.
        end_reason: None while the flight goes on.
    """

    columns: dict[str, Series]
    wind: Wind
    end_reason: str | None
    is_success: bool
    margins: dict[str, Series] = field(default_factory=dict)

    def __getitem__(self, column: str) -> Series:
        return self.columns[column]

    @property
    def fuel_lb(self) -> float:
        return float(self["fuel_used_lb"][-1])

    @property
    def worst_margins(self) -> dict[str, float]:
        return {rule: float(np.nanmin(margins)) for rule, margins in self.margins.items()}


class Log:
    """Rows of numbers under some names. It is one flat list: an object a row would busy the garbage collector."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self._values: list[float] = []
        self.add = self._values.extend  # a row, in one or more parts

    def columns(self) -> dict[str, Series]:
        return dict(
            zip(self._names, np.reshape(self._values, (-1, len(self._names))).astype(np.float64).T, strict=True)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Log, self._names, self._values

    def __setstate__(self, values: list[float]) -> None:
        self.add(values)


def to_columns(rows: Sequence[NamedTuple]) -> dict[str, Series]:
    return dict(zip(rows[0]._fields, np.array(rows, dtype=np.float64).T, strict=True))
