"""The rules of a compliant flight. Each is written once, as a margin, for the reward and the report alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.state import State
from rnp_envs.flight.units import M_PER_FT, M_PER_NM, wrap_deg
from rnp_envs.guidance.constraints import least_speed_kt, or_else
from rnp_envs.guidance.path import Position
from rnp_envs.guidance.routing import Routing
from rnp_envs.procedures.altitudes import glide_path_ft

NOT_JUDGED = math.inf
STABILISED_KT = (-5.0, 10.0)  # around the approach speed

_REGAINED_FT = 100.0  # a gust may give back this much height
_CONFIGURATION_DIGITS = 6  # JSBSim's flaps stop a rounding error short

Moment = Literal["always", "fix", "gate", "end", "touchdown"]


@dataclass(slots=True)
class Sample:
    """What the rules are judged on. Constraints are barometric, so altitudes are the altimeter's."""

    routing: Routing
    state: State  # the truth
    position: Position  # the truth
    altitude_ft: float
    steady_kt: float  # calibrated, and without the gusts
    sink_fps: float = math.nan  # sustained; known at the gate
    fix: int = 0  # the one being crossed, or the next
    leg_entry_ft: float = math.nan
    lowest_ft: float = math.inf  # so far


class Rule(NamedTuple):
    """A limit of a flight.

    Attributes:
        thin: A margin under this is a close call.
        moment: When in a flight it is judged.
        margin: Takes the `Sample`, or at touchdown the contact, and is negative if the rule is broken.
        applies: Whether a routing has the rule at all.
    """

    title: str
    unit: str
    thin: float
    moment: Moment
    margin: Callable[[Any], float]
    applies: Callable[[Routing], bool] = lambda routing: True


def is_stabilised(worst_margins: Mapping[str, float]) -> bool:
    """Whether a flight came down to the gate, and kept its rules."""
    at_gate = [margin for rule, margin in worst_margins.items() if rule.startswith("gate_")]
    return bool(at_gate) and min(at_gate) >= 0


def _stated(limit: str) -> Callable[[Routing], bool]:
    return lambda routing: getattr(routing.limits, limit) is not None


def _is_airline(routing: Routing) -> bool:
    return not routing.aircraft.is_stock


def _has_floors(routing: Routing) -> bool:
    highest_ft = max(leg.floor_ft for leg in routing.legs) - routing.limits.altitude_tolerance_ft
    return highest_ft > or_else(routing.limits.min_altitude_ft, -math.inf)


def _has_speed_limits(routing: Routing) -> bool:
    return any(leg.min_speed_kt > -math.inf or leg.max_speed_kt < math.inf for leg in routing.legs)


def _protection_area(at: Sample) -> float:
    return at.routing.area.margin_m(at.position.leg, at.position.along_leg_m, at.position.offset_m)


def _rnp(at: Sample) -> float:
    return at.routing.procedure.legs[at.position.leg].rnp_nm * M_PER_NM - abs(at.position.offset_m)


def _segment_altitude(at: Sample) -> float:
    return at.altitude_ft - (at.routing.legs[at.position.leg].floor_ft - at.routing.limits.altitude_tolerance_ft)


def _vertical_path(at: Sample) -> float:
    """Guidance follows the altimeter and the autoland the true path, so anywhere between the two is on it."""
    routing = at.routing
    runway = at.routing.procedure.runway
    if runway is None or not routing.legs[at.position.leg].on_glide_path:
        return NOT_JUDGED
    path_ft = glide_path_ft(runway, routing.path.length_m - at.position.along_m)
    low_ft, high_ft = sorted((at.altitude_ft, at.state.altitude_ft))
    return routing.limits.vertical_path_ft - max(low_ft - path_ft, path_ft - high_ft, 0.0)


def _speed_limit(at: Sample) -> float:
    leg = at.routing.legs[at.position.leg]
    return _inside(at.steady_kt, leg.min_speed_kt, leg.max_speed_kt) + at.routing.limits.speed_tolerance_kt


def _placard_speed(at: Sample) -> float:
    aircraft = at.routing.aircraft
    limit_kt = aircraft.stages[math.ceil(at.state.stage)].max_speed_kt
    return (min(limit_kt, aircraft.gear_speed_kt) if at.state.gear else limit_kt) - at.steady_kt


def _least_speed(at: Sample) -> float:
    least_kt = at.routing.aircraft.min_speed_kt(at.state.stage, at.state.weight_lb)
    return at.steady_kt - least_kt + at.routing.limits.speed_tolerance_kt


def _no_climb(at: Sample) -> float:
    asked_ft = at.routing.profile.asked_ft[at.position.leg]
    return max(at.lowest_ft, asked_ft) + _REGAINED_FT - min(at.altitude_ft, at.state.altitude_ft)


def _fix_altitude(at: Sample) -> float:
    fix = at.routing.procedure.fixes[at.fix]
    low_ft = or_else(fix.min_altitude_ft, -math.inf)
    high_ft = or_else(fix.max_altitude_ft, math.inf)
    altitudes_ft = [at.altitude_ft]
    if at.fix and at.routing.legs[at.fix - 1].on_glide_path:  # as for the vertical path
        altitudes_ft.append(at.state.altitude_ft)
    return max(_inside(each, low_ft, high_ft) for each in altitudes_ft) + at.routing.limits.altitude_tolerance_ft


def _fix_speed(at: Sample) -> float:
    fix = at.routing.procedure.fixes[at.fix]
    aircraft = at.routing.aircraft
    speed_kt = at.state.calibrated_kt if aircraft.is_stock else at.steady_kt  # the paper's pilot chases the gusts
    inside_kt = _inside(speed_kt, least_speed_kt(fix, aircraft), or_else(fix.max_speed_kt, math.inf))
    return inside_kt + at.routing.limits.speed_tolerance_kt


def _gradient(at: Sample) -> float:
    if not at.fix:
        return NOT_JUDGED
    descent_m = (at.leg_entry_ft - at.altitude_ft) * M_PER_FT
    return at.routing.legs[at.fix - 1].gradient_percent - 100 * descent_m / at.routing.path.legs[at.fix - 1].length_m


def _end_cross_track(at: Sample) -> float:
    return or_else(at.routing.limits.end_cross_track_nm, math.inf) * M_PER_NM - abs(at.position.offset_m)


def _end_track(at: Sample) -> float:
    error_deg = wrap_deg(at.state.track_deg - float(at.routing.courses_deg[-1]))
    return or_else(at.routing.limits.end_track_deg, math.inf) - abs(error_deg)


def _gate_speed(at: Sample) -> float:
    stated_kt = at.routing.limits.gate_speed_kt
    if at.routing.aircraft.is_stock:
        return or_else(stated_kt, PAPER.gate_speed_kt) - at.state.calibrated_kt
    stabilised_kt = _inside(at.steady_kt - at.routing.approach_speed_kt, *STABILISED_KT)
    return min(stabilised_kt, or_else(stated_kt, math.inf) - at.steady_kt)


def _gate_sink(at: Sample) -> float:
    """Before the final approach fix the aircraft may still be level, or on the procedure's own steeper descent."""
    runway = at.routing.procedure.runway
    if runway is None or not at.routing.legs[at.position.leg].on_glide_path:
        return NOT_JUDGED
    wanted_fps = at.state.ground_speed_fps * math.tan(math.radians(runway.glide_angle_deg))
    return at.routing.limits.gate_sink_tolerance_fpm - 60 * abs(at.sink_fps - wanted_fps)


def _gate_configuration(at: Sample) -> float:
    share = min(at.state.stage / at.routing.aircraft.landing_stage, at.state.gear, 1 - at.state.speedbrake)
    return 100 * (round(share, _CONFIGURATION_DIGITS) - 1)


def _inside(value: float, low: float, high: float) -> float:
    return min(value - low, high - value)


RULES = {
    "protection_area": Rule("Inside the protection area", "m", 300.0, "always", _protection_area),
    "rnp": Rule("Within the leg's RNP", "m", 150.0, "always", _rnp),
    "bank": Rule("Bank angle", "deg", 2.0, "always", lambda at: at.routing.limits.bank_deg - abs(at.state.bank_deg)),
    "min_altitude": Rule(
        "Lowest altitude",
        "ft",
        10.0,
        "always",
        lambda at: at.altitude_ft - at.routing.limits.min_altitude_ft,
        _stated("min_altitude_ft"),
    ),
    "max_altitude": Rule(
        "Highest altitude",
        "ft",
        10.0,
        "always",
        lambda at: at.routing.limits.max_altitude_ft - at.altitude_ft,
        _stated("max_altitude_ft"),
    ),
    "min_airspeed": Rule(
        "Lowest true airspeed",
        "ft/s",
        3.0,
        "always",
        lambda at: at.state.airspeed_fps - at.routing.limits.min_airspeed_fps,
        _stated("min_airspeed_fps"),
    ),
    "max_airspeed": Rule(
        "Highest true airspeed",
        "ft/s",
        3.0,
        "always",
        lambda at: at.routing.limits.max_airspeed_fps - at.state.airspeed_fps,
        _stated("max_airspeed_fps"),
    ),
    "segment_altitude": Rule(
        "Above the next fix's lowest altitude", "ft", 20.0, "always", _segment_altitude, _has_floors
    ),
    "vertical_path": Rule(
        "On the vertical path, on final",
        "ft",
        20.0,
        "always",
        _vertical_path,
        lambda routing: routing.procedure.runway is not None,
    ),
    "speed_limit": Rule("Speed constraint along a leg", "kt", 1.0, "always", _speed_limit, _has_speed_limits),
    "placard_speed": Rule("Speed limit of the flaps and gear", "kt", 1.0, "always", _placard_speed, _is_airline),
    "least_speed": Rule("Least speed for the flaps", "kt", 2.0, "always", _least_speed, _is_airline),
    "no_climb": Rule("No climb that is not asked for", "ft", 20.0, "always", _no_climb, _is_airline),
    "fix_altitude": Rule("Altitude constraint at a fix", "ft", 20.0, "fix", _fix_altitude),
    "fix_speed": Rule("Speed constraint at a fix", "kt", 2.0, "fix", _fix_speed),
    "gradient": Rule("Mean descent gradient of a leg", "%", 0.1, "fix", _gradient),
    "end_cross_track": Rule("Distance from the last fix", "m", 150.0, "end", _end_cross_track),
    "end_track": Rule("Track at the last fix", "deg", 3.0, "end", _end_track, _stated("end_track_deg")),
    "gate_speed": Rule("Speed at the stabilised gate", "kt", 2.0, "gate", _gate_speed),
    "gate_sink": Rule("Sink rate at the stabilised gate", "ft/min", 80.0, "gate", _gate_sink),
    "gate_configuration": Rule("Configured for landing at the stabilised gate", "%", 0.0, "gate", _gate_configuration),
}
