"""A procedure from the side: the altitudes that its constraints state, at evenly spaced stations along its path."""

import math
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.record import Series
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.procedure import Procedure

STATION_M = 25.0
_LEAST_HEIGHT_FT = 1000.0  # above the ground, where nothing else sets a floor


class Profile:
    """The stated altitudes, and the steadiest descent between them.

    Attributes:
        along_m: The distance of each station.
        fix_stations: The station of each fix.
        on_glide_path: Which stations follow the runway's glide path.
        floor_ft: The highest of the lowest altitudes still to come.
        ceiling_ft: Finite only where a constraint or the glide path caps the altitude.
        asked_ft: For each leg, the highest floor on it, which is as high as the procedure may ask an aircraft to climb.
        entry_ft: The procedure's own entry altitude, or else the one that its first fix states.
        continuous_ft: A string pulled taut from the entry, through every constraint, to the floor at the end.
    """

    def __init__(self, procedure: Procedure, path: Path) -> None:
        self.along_m: Series = np.arange(max(round(path.length_m / STATION_M), 1) + 1, dtype=np.float64) * STATION_M
        self.fix_stations = [round(along_m / STATION_M) for along_m in path.fix_along_m]
        lows_ft = np.full(len(self.along_m), -math.inf)
        self.ceiling_ft = np.full(len(self.along_m), math.inf)
        for station, fix in zip(self.fix_stations, procedure.fixes, strict=True):
            lows_ft[station] = -math.inf if fix.min_altitude_ft is None else fix.min_altitude_ft
            self.ceiling_ft[station] = math.inf if fix.max_altitude_ft is None else fix.max_altitude_ft

        self.on_glide_path = np.zeros(len(self.along_m), dtype=bool)
        if runway := procedure.runway:
            final = self.fix_stations[[leg.segment for leg in procedure.legs].index("final") :]
            self.on_glide_path[final[0] :] = True
            path_ft = glide_path_ft(runway, path.length_m - self.along_m)
            # Where a fix is published a little off the path, aim half-way: the rules give both a tolerance.
            off_path_ft = np.minimum(np.maximum(path_ft, lows_ft), self.ceiling_ft)[final] - path_ft[final]
            aim_ft = path_ft + np.interp(self.along_m, self.along_m[final], off_path_ft / 2)
            lows_ft[final[0] :] = self.ceiling_ft[final[0] :] = aim_ft[final[0] :]
        elif procedure.limits.min_altitude_ft is not None:
            lows_ft[-1] = max(lows_ft[-1], procedure.limits.min_altitude_ft)
        elif lows_ft[-1] == -math.inf:
            lows_ft[-1] = procedure.terrain_ft + _LEAST_HEIGHT_FT

        backwards = zip(lows_ft[::-1].tolist(), self.ceiling_ft[::-1].tolist(), strict=True)
        floors_ft = accumulate(
            backwards, lambda ahead_ft, here: min(max(ahead_ft, here[0]), here[1]), initial=-math.inf
        )
        self.floor_ft = np.array(list(floors_ft))[:0:-1]
        self.asked_ft = [float(self.floor_ft[start : end + 1].max()) for start, end in pairwise(self.fix_stations)]
        stated_ft = (procedure.entry.altitude_ft, procedure.first_fix.max_altitude_ft, self.floor_ft[0])
        self.entry_ft = float(next(altitude_ft for altitude_ft in stated_ft if altitude_ft is not None))
        self.continuous_ft = self.taut_string_ft(self.entry_ft)

    def taut_string_ft(self, entry_ft: float) -> Series:
        """Start with one straight line, and pin it at the fix that it misses by most until it misses none."""
        fixes = np.array(self.fix_stations[1:])
        pins = {0: entry_ft, fixes[-1]: self.floor_ft[-1]}
        for _ in fixes:
            line_ft = _through(pins, fixes)
            allowed_ft = np.clip(line_ft, self.floor_ft[fixes], self.ceiling_ft[fixes])
            worst = np.abs(allowed_ft - line_ft).argmax()
            pins[fixes[worst]] = allowed_ft[worst]
        return _through(pins, np.arange(len(self.along_m)))


def _through(pins_ft: dict[int, float], stations: NDArray[np.int_]) -> Series:
    pinned = sorted(pins_ft)
    return np.interp(stations, pinned, [pins_ft[station] for station in pinned])


class StationTable:
    """A value at each station, for reading one at a time in flight. Past either end it stays level."""

    def __init__(self, values: Series) -> None:
        self.values: list[float] = values.tolist()
        self._last = len(values) - 1

    def at(self, along_m: float) -> float:
        stations = along_m / STATION_M
        if not 0 <= stations < self._last:
            return self.values[0 if stations < 0 else -1]
        index = int(stations)
        before = self.values[index]
        return before + (stations - index) * (self.values[index + 1] - before)
