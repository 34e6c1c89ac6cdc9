"""What a procedure's constraints mean along each leg. The rules, the plans and the optimum all read them here."""

import math
from typing import NamedTuple

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.units import calibrated_airspeed_kt
from rnp_envs.procedures.procedure import Fix, Procedure

_GENERAL_LIMIT_KT = 250.0
_CRUISE_MARGIN_KT = 15.0  # a slow type answers a minimum speed with its best: this far under its own limit


class LegLimits(NamedTuple):
    """Without tolerances. Speeds are calibrated, and what is not limited is infinite."""

    floor_ft: float
    min_speed_kt: float
    max_speed_kt: float
    gradient_percent: float  # of its mean descent
    on_glide_path: bool


def leg_limits(procedure: Procedure, aircraft: AircraftType) -> list[LegLimits]:
    """A maximum speed holds from its fix until another replaces it, and a minimum from the last speed constraint up
    to its fix (ARINC 424, 5.72). Where the two conflict, the aircraft must speed up, so only the fixes are judged."""
    fixes = procedure.fixes
    limits = procedure.limits
    general_kt = general_limit_kt(procedure, aircraft)
    maximums_kt = []
    maximum_kt = general_kt
    for fix in fixes[:-1]:
        if fix.max_speed_kt is not None:
            maximum_kt = fix.max_speed_kt
        elif (fix.min_speed_kt or 0.0) > maximum_kt:
            maximum_kt = general_kt
        maximums_kt.append(maximum_kt)
    minimums_kt: list[float] = []
    minimum_kt = -math.inf
    for fix in fixes[:0:-1]:
        if fix.min_speed_kt is not None or fix.max_speed_kt is not None:
            minimum_kt = least_speed_kt(fix, aircraft)
        minimums_kt.insert(0, minimum_kt)

    gradients = {"initial": limits.initial_gradient_percent, "intermediate": limits.intermediate_gradient_percent}
    legs = []
    for start, leg, minimum_kt, maximum_kt in zip(fixes, procedure.legs, minimums_kt, maximums_kt, strict=False):
        if minimum_kt > maximum_kt:
            minimum_kt = -math.inf
            maximum_kt = math.inf
        on_glide_path = procedure.runway is not None and leg.segment == "final"
        floor_ft = -math.inf if on_glide_path else _floor_ft(start, leg.fix)
        gradient_percent = or_else(gradients.get(leg.segment), math.inf)
        legs.append(LegLimits(floor_ft, minimum_kt, maximum_kt, gradient_percent, on_glide_path))
    return legs


def general_limit_kt(procedure: Procedure, aircraft: AircraftType) -> float:
    """Air traffic control's 250 kt, unless the procedure itself asks for more. The paper has no such limit."""
    if aircraft.is_stock:
        return math.inf
    entry = procedure.entry
    entry_kt = calibrated_airspeed_kt(
        or_else(entry.airspeed_fps, 0.0), or_else(entry.altitude_ft, procedure.terrain_ft)
    )
    return max(_GENERAL_LIMIT_KT, entry_kt, *(or_else(fix.min_speed_kt, 0.0) for fix in procedure.fixes))


def least_speed_kt(fix: Fix, aircraft: AircraftType) -> float:
    best_kt = aircraft.max_speed_kt if aircraft.is_stock else aircraft.max_speed_kt - _CRUISE_MARGIN_KT
    return min(or_else(fix.min_speed_kt, -math.inf), best_kt)


def or_else(value: float | None, default: float) -> float:
    return default if value is None else value


def _floor_ft(start: Fix, end: Fix) -> float:
    """The lowest altitude at the end of a leg holds all along it, unless the leg has to climb there."""
    if end.min_altitude_ft is None:
        return -math.inf
    stated = (end.min_altitude_ft, start.min_altitude_ft, start.max_altitude_ft)
    return min(altitude_ft for altitude_ft in stated if altitude_ft is not None)
