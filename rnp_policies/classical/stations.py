"""The heights and speeds that the rules allow along a path, tolerances included, for the fuel bound."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, true_airspeed_fps
from rnp_envs.guidance.path import Path
from rnp_envs.guidance.rules import END_HEIGHT_FT, gradient_limit_percent, leg_floor_ft
from rnp_envs.pilot.envelope import MAX_ALTITUDE_FT, MAX_SPEED_KT, MIN_SPEED_KT
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.procedure import Procedure

_STEEPEST = 0.15  # climb or descent; the pilot's own steepest is 38 ft/s at 155 kt
_SPLITS = 12
_ALTITUDES_FT = np.arange(-2000.0, 61_000.0, 1000.0)


@dataclass(frozen=True)
class Station:
    along_m: float
    fix: str  # the name of this fix, or of the next
    floor_ft: float
    ceiling_ft: float
    slowest_kinetic_ft: Series  # the speed limits as heights, at `_ALTITUDES_FT`
    fastest_kinetic_ft: Series
    configured: bool  # the flaps and the gear must be down

    @property
    def energy_range_ft(self) -> tuple[float, float]:
        return (
            self.floor_ft + float(np.interp(self.floor_ft, _ALTITUDES_FT, self.slowest_kinetic_ft)),
            self.ceiling_ft + float(np.interp(self.ceiling_ft, _ALTITUDES_FT, self.fastest_kinetic_ft)),
        )

    def split(self, energies_ft: Series, also_kt: float) -> tuple[Series, Series]:
        """For each energy height, some allowed altitudes and true airspeeds: the fastest first, and last the nearest
        to `also_kt`."""
        lowest_ft, highest_ft, also_ft = (
            np.interp(energies_ft, _ALTITUDES_FT + kinetic_ft, _ALTITUDES_FT).clip(self.floor_ft, self.ceiling_ft)
            for kinetic_ft in (self.fastest_kinetic_ft, self.slowest_kinetic_ft, _kinetic_ft(also_kt))
        )
        altitudes_ft = np.c_[np.linspace(lowest_ft, highest_ft, _SPLITS, axis=1), also_ft.clip(lowest_ft, highest_ft)]
        return altitudes_ft, np.sqrt(2 * GRAVITY_FPS2 * (energies_ft[:, None] - altitudes_ft))


def lay_stations(procedure: Procedure, path: Path, entry_ft: float, spacing_m: float) -> list[Station]:
    """Stations at most `spacing_m` apart, and one at every fix, up to the earliest end of a compliant flight."""
    require_number("spacing_m", spacing_m, 10, 1000)
    by_leg = [np.linspace(a, b, math.ceil((b - a) / spacing_m) + 1)[1:] for a, b in pairwise(path.fix_along_m)]
    along_m = np.concatenate([[0.0], *by_leg])
    at_fixes = np.cumsum([0, *map(len, by_leg)])
    floor_ft, ceiling_ft = _altitude_limits_ft(procedure, path, along_m, at_fixes, entry_ft)

    limits, runway = procedure.limits, procedure.runway
    slowest_kt, fastest_kt = np.full_like(along_m, MIN_SPEED_KT), np.full_like(along_m, MAX_SPEED_KT)
    for index, fix in zip(at_fixes, procedure.fixes, strict=True):
        slowest_kt[index] = max(MIN_SPEED_KT, _or(fix.min_speed_kt, 0.0) - limits.speed_tolerance_kt)
        fastest_kt[index] = min(MAX_SPEED_KT, _or(fix.max_speed_kt, math.inf) + limits.speed_tolerance_kt)
    configured = ceiling_ft <= (runway.elevation_ft + limits.gate_height_ft if runway else -math.inf)
    fastest_kt[configured] = np.minimum(fastest_kt[configured], limits.gate_speed_kt)

    stations = []
    for index, fix_index in enumerate(np.searchsorted(at_fixes, np.arange(len(along_m)))):
        station = Station(
            along_m[index],
            procedure.fixes[fix_index].name,
            floor_ft[index],
            ceiling_ft[index],
            _kinetic_ft(slowest_kt[index], slowest_fps=_or(limits.min_airspeed_fps, 0.0)),
            _kinetic_ft(fastest_kt[index], fastest_fps=_or(limits.max_airspeed_fps, math.inf)),
            configured[index],
        )
        heights_ft = (station.floor_ft, station.ceiling_ft)
        if np.interp(heights_ft, _ALTITUDES_FT, station.fastest_kinetic_ft - station.slowest_kinetic_ft).max() < 0:
            raise InputError(
                f"{procedure.name} cannot be flown: its speed limits by {station.fix} leave nothing "
                f"from {MIN_SPEED_KT:.0f} to {MAX_SPEED_KT:.0f} kt"
            )
        stations.append(station)
        if index and runway and station.configured and station.floor_ft <= runway.elevation_ft + END_HEIGHT_FT:
            break
    return stations


def _altitude_limits_ft(
    procedure: Procedure, path: Path, along_m: Series, at_fixes: np.ndarray, entry_ft: float
) -> tuple[Series, Series]:
    limits, runway = procedure.limits, procedure.runway
    floor_ft = np.full_like(along_m, max(procedure.terrain_ft, _or(limits.min_altitude_ft, -math.inf)))
    ceiling_ft = np.full_like(along_m, _or(limits.max_altitude_ft, math.inf))

    def narrow(where: slice | int, low_ft: float | Series, high_ft: float | Series, tolerance_ft: float = 0.0) -> None:
        floor_ft[where] = np.maximum(floor_ft[where], low_ft - tolerance_ft)
        ceiling_ft[where] = np.minimum(ceiling_ft[where], high_ft + tolerance_ft)

    narrow(0, entry_ft, entry_ft)
    for index, fix in zip(at_fixes, procedure.fixes, strict=True):
        bounds_ft = _or(fix.min_altitude_ft, -math.inf), _or(fix.max_altitude_ft, math.inf)
        narrow(index, *bounds_ft, limits.altitude_tolerance_ft)
    for number, (start, leg) in enumerate(zip(procedure.fixes, procedure.legs, strict=False)):
        first, last = at_fixes[number : number + 2]
        along_leg = slice(first, last + 1)
        if runway and leg.segment == "final":
            path_ft = np.array([glide_path_ft(runway, path.length_m - at_m) for at_m in along_m[along_leg]])
            narrow(along_leg, path_ft, path_ft, limits.vertical_path_ft)
        else:
            narrow(along_leg, leg_floor_ft(start, leg.fix), math.inf, limits.altitude_tolerance_ft)
        if (percent := gradient_limit_percent(procedure, number)) is not None:
            narrow(last, floor_ft[first] - percent / 100 * path.legs[number].length_m / M_PER_FT, math.inf)
    ceiling_ft = np.minimum(ceiling_ft, max(MAX_ALTITUDE_FT, floor_ft.max()))

    floor_ft, reachable_ft = -_within_reach(along_m, -floor_ft), _within_reach(along_m, ceiling_ft)
    if (blocked := floor_ft > reachable_ft + 0.01).any():
        fix = procedure.fixes[np.searchsorted(at_fixes, np.flatnonzero(blocked)[-1])]
        raise InputError(
            f"{procedure.name} cannot be flown: no climb or descent fits its altitude limits by {fix.name}"
        )
    return floor_ft, np.maximum(reachable_ft, floor_ft)


def _within_reach(along_m: Series, ceiling_ft: Series) -> Series:
    """Lower a ceiling until it slopes no more than the steepest flight path, in either direction."""
    rise_ft = _STEEPEST * along_m / M_PER_FT
    behind_ft = np.minimum.accumulate(ceiling_ft - rise_ft) + rise_ft
    ahead_ft = np.minimum.accumulate((ceiling_ft + rise_ft)[::-1])[::-1] - rise_ft
    return np.minimum(behind_ft, ahead_ft)


@lru_cache(maxsize=256)
def _kinetic_ft(speed_kt: float, slowest_fps: float = 0.0, fastest_fps: float = math.inf) -> Series:
    """A calibrated speed at `_ALTITUDES_FT`, kept between two true ones, as the height that it would buy."""
    speeds_fps = np.clip([true_airspeed_fps(speed_kt, at_ft) for at_ft in _ALTITUDES_FT], slowest_fps, fastest_fps)
    return speeds_fps**2 / (2 * GRAVITY_FPS2)


def _or(value: float | None, default: float) -> float:
    return default if value is None else value
