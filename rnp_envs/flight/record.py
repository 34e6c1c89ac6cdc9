"""The record of one episode. Rules, reports, plots and exports all read it."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.wind import Wind

type Series = NDArray[np.float64]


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
    """Rows of numbers under some names, packed: kept as Python's floats, they would slow every step."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self._format = f"{len(names)}d"
        self._rows = bytearray()

    def add(self, row: Sequence[float]) -> None:
        self._rows += struct.pack(self._format, *row)

    def columns(self) -> dict[str, Series]:
        table = np.frombuffer(self._rows).reshape(-1, len(self._names)).copy()
        return dict(zip(self._names, table.T, strict=True))


def to_columns(rows: Sequence[NamedTuple]) -> dict[str, Series]:
    return dict(zip(rows[0]._fields, np.array(rows, dtype=np.float64).T, strict=True))
