"""The heights and speeds that the rules allow along a path, for the optimum.

The paper's planners may use the rules' tolerances. An airliner's autoflight aims at the constraints themselves, and
leaves the tolerances to the gusts and the instruments, so its optimum does too.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT, energy_height_ft
from rnp_envs.flight.wind import Wind, shear
from rnp_envs.guidance.constraints import least_speed_kt, or_else
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.routing import reachable
from rnp_envs.guidance.rules import STABILISED_KT
from rnp_envs.procedures.altitudes import glide_path_ft

_ROUNDING_FT = 0.01
_STEEPEST = 0.15  # climb or descent, which no pilot here exceeds


class Allowance(NamedTuple):
    """At one station. Altitudes and speeds are true, speeds have a row for the floor and one for the ceiling,
    and each row has a value for each stage of flap."""

    along_m: float
    fix: str  # the name of this fix, or of the next
    floor_ft: float
    ceiling_ft: float
    slowest_fps: Series
    fastest_fps: Series
    allowed: NDArray[np.bool_]
    configured: bool  # past the gate
    tailwind_fps: float
    curvature_per_ft: float

    @property
    def energy_range_ft(self) -> tuple[float, float]:
        return (
            energy_height_ft(self.floor_ft, self.slowest_fps[0, self.allowed].min()),
            energy_height_ft(self.ceiling_ft, self.fastest_fps[1, self.allowed].max()),
        )


def allowances(plan: FlightPlan, wind: Wind, spacing_m: float, to_gate: bool) -> list[Allowance]:
    """Stations at most `spacing_m` apart, with one at every fix."""
    require_number("spacing_m", spacing_m, 10, 1000)
    by_leg = [np.linspace(a, b, math.ceil((b - a) / spacing_m) + 1)[1:] for a, b in pairwise(plan.path.fix_along_m)]
    along_m = np.concatenate([[0.0], *by_leg])
    at_fixes = np.cumsum([0, *map(len, by_leg)])
    names = [plan.procedure.fixes[index].name for index in np.searchsorted(at_fixes, np.arange(len(along_m)))]
    floor_ft, ceiling_ft = _altitudes_ft(plan, along_m, at_fixes)
    _require_room(plan, floor_ft > ceiling_ft + _ROUNDING_FT, names)
    if not plan.aircraft.is_stock:
        edges_ft = np.array(
            [
                np.interp(along_m, plan.profile.along_m, each)
                for each in (plan.envelope.lowest_ft, plan.envelope.highest_ft)
            ]
        )
        floor_ft, ceiling_ft = edges_ft.clip(floor_ft, ceiling_ft)

    runway = plan.procedure.runway
    atmosphere = plan.atmosphere
    gate_ft = runway.elevation_ft + plan.gate_height_ft if runway else -math.inf
    configured = atmosphere.true_ft(ceiling_ft) <= gate_ft
    slowest_kt, fastest_kt = _speeds_kt(plan, at_fixes, configured)
    edges_ft = np.stack([floor_ft, ceiling_ft], axis=1)[:, :, None]
    slowest_fps = np.maximum(
        atmosphere.true_airspeed_fps(slowest_kt[:, None], edges_ft), or_else(plan.limits.min_airspeed_fps, 0.0)
    )
    fastest_fps = np.minimum(
        atmosphere.true_airspeed_fps(fastest_kt[:, None], edges_ft), or_else(plan.limits.max_airspeed_fps, math.inf)
    )
    allowed = np.asarray((slowest_fps <= fastest_fps).any(axis=1))
    allowed[configured, :-1] = False
    if not allowed.any(axis=1).all():
        fix = names[allowed.any(axis=1).argmin()]
        raise InputError(
            f"{plan.procedure.name} cannot be flown: its speed limits by {fix} leave the {plan.aircraft.title} nothing"
        )

    courses_deg = np.interp(along_m, plan.profile.along_m, plan.courses_deg)
    aloft_fps = -wind.speed_kt * FPS_PER_KT * np.cos(np.radians(wind.from_deg - courses_deg))
    tailwinds_fps = aloft_fps * [shear(height_ft) for height_ft in (floor_ft - plan.procedure.terrain_ft).tolist()]
    curvatures_per_ft = plan.path.curvatures_per_m(along_m) * M_PER_FT
    ceiling_ft = atmosphere.true_ft(np.maximum(ceiling_ft, floor_ft))
    floor_ft = atmosphere.true_ft(floor_ft)
    columns = (
        along_m,
        names,
        floor_ft,
        ceiling_ft,
        slowest_fps,
        np.maximum(fastest_fps, slowest_fps),
        allowed,
        configured,
    )
    stations = [Allowance(*row) for row in zip(*columns, tailwinds_fps, curvatures_per_ft, strict=True)]
    if to_gate and configured.any():  # one station beyond the first that is past the gate, whose limits then bind
        return stations[: int(configured.argmax()) + 2]
    return stations


def _require_room(plan: FlightPlan, blocked: NDArray[np.bool_], names: list[str]) -> None:
    if blocked.any():
        fix = names[np.flatnonzero(blocked)[-1]]
        raise InputError(
            f"{plan.procedure.name} cannot be flown: no climb or descent fits its altitude limits by {fix}"
        )


def _altitudes_ft(plan: FlightPlan, along_m: Series, at_fixes: NDArray[np.int_]) -> tuple[Series, Series]:
    procedure = plan.procedure
    limits = plan.limits
    runway = plan.procedure.runway
    entry_ft = or_else(plan.entry.altitude_ft, math.nan)
    highest_ft = plan.aircraft.ceiling_ft if plan.aircraft.is_stock else entry_ft  # only the paper's may climb at will
    floor_ft = np.full_like(along_m, max(procedure.terrain_ft, or_else(limits.min_altitude_ft, -math.inf)))
    ceiling_ft = np.full_like(
        along_m, or_else(limits.max_altitude_ft, max(highest_ft, *plan.profile.asked_ft, entry_ft))
    )

    def narrow(
        where: slice | int | NDArray[np.bool_],
        low_ft: float | Series,
        high_ft: float | Series,
        tolerance_ft: float = 0.0,
    ) -> None:
        floor_ft[where] = np.maximum(floor_ft[where], low_ft - tolerance_ft)
        ceiling_ft[where] = np.minimum(ceiling_ft[where], high_ft + tolerance_ft)

    narrow(0, entry_ft, entry_ft)
    for index, fix in zip(at_fixes, procedure.fixes, strict=True):
        narrow(
            index,
            or_else(fix.min_altitude_ft, -math.inf),
            or_else(fix.max_altitude_ft, math.inf),
            limits.altitude_tolerance_ft,
        )
    for leg, shape, (first, last) in zip(plan.legs, plan.path.legs, pairwise(at_fixes), strict=True):
        along_leg = slice(first, last + 1)
        narrow(along_leg, leg.floor_ft, math.inf, limits.altitude_tolerance_ft)
        narrow(last, floor_ft[first] - leg.gradient_percent / 100 * shape.length_m / M_PER_FT, math.inf)
        if runway and leg.on_glide_path:
            path_ft = glide_path_ft(runway, plan.path.length_m - along_m[along_leg])
            narrow(along_leg, path_ft, path_ft, limits.vertical_path_ft)
    rise_ft = _STEEPEST * along_m / M_PER_FT
    return -_within_reach(-floor_ft, rise_ft), _within_reach(ceiling_ft, rise_ft)


def _speeds_kt(plan: FlightPlan, at_fixes: NDArray[np.int_], configured: NDArray[np.bool_]) -> tuple[Series, Series]:
    """Shaped (stations, stages)."""
    aircraft = plan.aircraft
    tolerance_kt = plan.limits.speed_tolerance_kt if aircraft.is_stock else 0.0
    low_kt = np.full(len(configured), -math.inf)
    high_kt = np.full(len(configured), math.inf)
    for leg, (first, last) in zip(plan.legs, pairwise(at_fixes), strict=True):
        low_kt[first + 1 : last] = leg.min_speed_kt - tolerance_kt
        high_kt[first + 1 : last] = leg.max_speed_kt + tolerance_kt
    for index, fix in zip(at_fixes, plan.procedure.fixes, strict=True):
        low_kt[index] = least_speed_kt(fix, aircraft) - tolerance_kt
        high_kt[index] = or_else(fix.max_speed_kt, math.inf) + tolerance_kt

    stages = range(len(aircraft.stages))
    if aircraft.is_stock:
        least_kt = np.full(len(stages), aircraft.reference_speed_kt)
        gate_kt = (-math.inf, or_else(plan.limits.gate_speed_kt, PAPER.gate_speed_kt))
    else:
        least_kt = np.array([aircraft.min_speed_kt(stage, plan.weight_lb) for stage in stages])
        under_kt, over_kt = STABILISED_KT
        gate_kt = (
            plan.approach_speed_kt + under_kt,
            min(plan.approach_speed_kt + over_kt, or_else(plan.limits.gate_speed_kt, math.inf)),
        )
    low_kt[configured] = np.maximum(low_kt[configured], gate_kt[0])
    high_kt[configured] = np.minimum(high_kt[configured], gate_kt[1])
    if not aircraft.is_stock:  # and at the approach speed
        is_late = np.cumsum(configured) > configured.sum() / 2
        low_kt[is_late] = high_kt[is_late] = plan.approach_speed_kt
    return np.maximum(low_kt[:, None], least_kt), np.minimum(
        high_kt[:, None], [stage.max_speed_kt for stage in aircraft.stages]
    )


def _within_reach(ceiling_ft: Series, rise_ft: Series) -> Series:
    """Lower a ceiling until it slopes no more than the steepest flight path, in either direction."""
    return np.minimum(np.minimum.accumulate(ceiling_ft - rise_ft) + rise_ft, reachable(ceiling_ft, rise_ft))
