"""What the planner is paid for: one small function for each term, and their weights in `REWARDS`."""

import math
from typing import NamedTuple

from rnp_envs.envs.approach_features import Situation
from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.units import energy_height_ft
from rnp_envs.guidance.rules import RULES
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.pilot.manoeuvres import Manoeuvre
from rnp_envs.simulation import Simulation


class ApproachStep(NamedTuple):
    """One step of an approach env."""

    simulation: Simulation
    before: Situation
    after: Situation
    margins: dict[str, float]  # each rule's worst during the step
    selected: Targets
    manoeuvre: Manoeuvre
    abandoned: bool  # the flight ended anywhere but at the end of the procedure

    @property
    def duration_s(self) -> float:
        return self.after.state.time_s - self.before.state.time_s


# The errors at which a cost starts to flatten
_DRIFT_SHARE = 0.45  # of the corridor's half width
_FINAL_DRIFT_SHARE = 0.3
_NO_RUNWAY_DRIFT_SHARE = 0.8
_ALTITUDE_SCALE_FT = 25.0
_SPEED_SCALE_FPS = 10.0
_ENERGY_SCALE_FT = 120.0

_NO_RUNWAY_DRIFT_FACTOR = 1.25

_FREE_OVERSPEED_FPS = 2.0
_FREE_EXCESS_FT = 40.0
_OVERSPEED_FPS_PER_FT = 0.08  # what a foot of excess energy height counts as
_MOST_OVERSPEED_FPS = 30.0

_FLAPS_TO_GEAR_M = 1700.0
_GEAR_MARGIN_KT = 6.0

_MANOEUVRE_SHARES = {Manoeuvre.LEFT: 1.0, Manoeuvre.RIGHT: 1.0, Manoeuvre.CLIMB: 0.25}
_FULL_THRUST_LB = 40_000.0
_RUNWAY_THRUST_FACTOR = 6.0
_FREE_SLOWNESS_FPS = 8.0

_MOST_CLOSENESS = 3.0
_BROKEN_CLOSENESS = 2.0  # added once the margin is negative
_EVENT_S = 4.0  # a rule that is judged once costs as much as this long of one that always is

_MOST_BORROWED_ALTITUDE_FT = 100.0
_ENERGY_LB_PER_FT = 0.052  # the fuel that buys a foot of energy height
_LEVEL_OFF_FT_PER_FPS = 1.8  # the energy height that the drag of pulling out of a descent takes
_IDLE_LB_PER_M = PAPER.idle_flow_lb_s / 125.0  # at 125 m/s
_CONFIGURED_LB_PER_M = 0.03

PAPER_LIMITS = (("protection_area",), ("min_altitude", "max_altitude"), ("min_airspeed", "max_airspeed"))
_PAPER_BROKEN_FACTOR = 1e-4
_PAPER_DISTANCE_SCALE_M = 5000.0
_PAPER_FUEL_LB_PER_M = 0.01464  # its scales of 252 and 298 lb, over the lengths of its two routes


def off_centre(step: ApproachStep) -> float:
    """Where the approach leads to a landing, keep near the middle. Elsewhere leave room to cut corners."""
    now = step.after
    share = abs(now.drift_m) / now.station.half_width_m
    if not step.simulation.procedure.runway:
        return step.duration_s * _NO_RUNWAY_DRIFT_FACTOR * math.log1p((share / _NO_RUNWAY_DRIFT_SHARE) ** 4)
    return step.duration_s * _softened(share, _FINAL_DRIFT_SHARE if now.station.on_glide_path else _DRIFT_SHARE)


def outside_altitudes(step: ApproachStep) -> float:
    """Off the glide path, selecting an altitude under the floor costs at once, before the aircraft gets there."""
    now = step.after
    altitude_ft = now.state.altitude_ft
    lowest_ft = altitude_ft if now.station.on_glide_path else min(altitude_ft, step.selected.altitude_ft)
    outside_ft = max(now.floor_ft - lowest_ft, altitude_ft - now.station.ceiling_ft)
    return step.duration_s * _softened(outside_ft, _ALTITUDE_SCALE_FT)


def outside_speeds(step: ApproachStep) -> float:
    now = step.after
    outside_fps = max(now.station.slowest_fps - now.mean_airspeed_fps, now.mean_airspeed_fps - now.station.fastest_fps)
    return step.duration_s * _softened(outside_fps, _SPEED_SCALE_FPS)


def excess_energy(step: ApproachStep) -> float:
    """More than idle can lose before a speed limit ahead."""
    now = step.after
    return step.duration_s * _softened(now.energy_ft - now.station.max_energy_ft, _ENERGY_SCALE_FT)


def overspeed(step: ApproachStep) -> float:
    """An approach to a runway pays again for speed: its constraints are judged only once, and are dear in fuel."""
    if not step.simulation.procedure.runway:
        return 0.0
    now = step.after
    too_fast_fps = max(now.mean_airspeed_fps - now.station.fastest_fps - _FREE_OVERSPEED_FPS, 0.0)
    excess_ft = max(now.energy_ft - now.station.max_energy_ft - _FREE_EXCESS_FT, 0.0)
    return step.duration_s * min(too_fast_fps + _OVERSPEED_FPS_PER_FT * excess_ft, _MOST_OVERSPEED_FPS)


def late_configuration(step: ApproachStep) -> float:
    """Putting off the flaps, and then the gear, must cost more than their drag."""
    state = step.after.state
    overdue_m = -step.after.station.to_configure_m
    if overdue_m < 0:
        return 0.0
    flaps_kt = PAPER.min_speed_kt(0, state.weight_lb)
    needed_kt = flaps_kt if overdue_m < _FLAPS_TO_GEAR_M else PAPER.gear_down_kt - _GEAR_MARGIN_KT
    selected_kt = step.selected.airspeed_fps * state.calibrated_kt / state.airspeed_fps
    return step.duration_s if selected_kt >= needed_kt else 0.0


def dithering(step: ApproachStep) -> float:
    return _MANOEUVRE_SHARES.get(step.manoeuvre, 0.0)


def thrust_change(step: ApproachStep) -> float:
    """The engine is thriftiest at full thrust, so surges would save fuel. A runway calls for a calmer ride still.

    Every change is paid for once, on the way up. The cube spares the small ones that any level-off takes.
    """
    before = step.before.state.thrust_lb / _FULL_THRUST_LB
    after = step.after.state.thrust_lb / _FULL_THRUST_LB
    factor = _RUNWAY_THRUST_FACTOR if step.simulation.procedure.runway else 1.0
    return factor * max(after**3 - before**3, 0.0)


def regaining_energy(step: ApproachStep) -> float:
    """An approach to a runway neither climbs nor speeds up again: either manoeuvre opens the throttle."""
    regains = step.manoeuvre in (Manoeuvre.CLIMB, Manoeuvre.ACCELERATE)
    return 1.0 if regains and step.simulation.procedure.runway else 0.0


def early_slowing(step: ApproachStep) -> float:
    """Speed that is given up too soon stays lost, and costs fuel for longer than a learner looks ahead."""
    if not step.simulation.procedure.runway:
        return 0.0
    now = step.after
    too_slow_fps = now.station.decelerated_fps - now.mean_airspeed_fps - _FREE_SLOWNESS_FPS
    return step.duration_s * _softened(too_slow_fps, _SPEED_SCALE_FPS)


def thin_margins(step: ApproachStep) -> float:
    """Starts where a rule's margin gets thin, and jumps where it breaks."""
    total = 0.0
    for rule, margin in step.margins.items():
        thin = RULES[rule].thin
        if margin < thin:
            closeness = min(1 - margin / thin, _MOST_CLOSENESS) if thin else 1.0
            if margin < 0:
                closeness += _BROKEN_CLOSENESS
            total += closeness * (step.duration_s if RULES[rule].moment == "always" else _EVENT_S)
    return total


def borrowed_energy_ft(step: ApproachStep) -> float:
    """Energy height taken from under the corridor. It must cost more than it saves, even in a flight's last second."""
    return _owed_ft(step.after) - _owed_ft(step.before)


def wasted_fuel_lb(step: ApproachStep) -> float:
    """The fuel burnt, less the fall in the fuel still needed.

    That fall adds up to the same over every complete flight. It moves the cost of thrown-away energy from when it is
    bought back, minutes later, to the moment that it is lost.
    """
    burnt_lb = step.after.state.fuel_used_lb - step.before.state.fuel_used_lb
    return burnt_lb + _fuel_needed_lb(step.after) - _fuel_needed_lb(step.before)


def abandonment(step: ApproachStep) -> float:
    return float(step.abandoned)


def paper_limits_and_distance(step: ApproachStep) -> float:
    """Eq. 25 without fuel: the geometric mean of three limits and the nearness of the next fix."""
    broken = sum(any(step.margins.get(rule, 0.0) < 0 for rule in limit) for limit in PAPER_LIMITS)
    nearness = math.exp(-step.simulation.path.to_next_fix_m(step.after.position) / _PAPER_DISTANCE_SCALE_M)
    return (_PAPER_BROKEN_FACTOR**broken * nearness) ** 0.25


def paper_fuel(step: ApproachStep) -> float:
    """Eq. 25's fuel term."""
    scale_lb = _PAPER_FUEL_LB_PER_M * sum(leg.length_m for leg in step.simulation.path.legs)
    return math.exp(-step.after.state.fuel_used_lb / scale_lb)


def _softened(error: float, scale: float) -> float:
    """Zero unless the error is positive. It grows as a square at first, and then ever more slowly."""
    return math.log1p((error / scale) ** 2) if error > 0 else 0.0


def _owed_ft(now: Situation) -> float:
    if now.station.on_glide_path:
        return 0.0
    too_slow_ft = energy_height_ft(0.0, now.station.slowest_fps) - energy_height_ft(0.0, now.mean_airspeed_fps)
    too_low_ft = max(now.floor_ft - now.state.altitude_ft, 0.0)
    return max(too_slow_ft, 0.0) + min(too_low_ft, _MOST_BORROWED_ALTITUDE_FT)


def _fuel_needed_lb(now: Situation) -> float:
    """An estimate, up to a constant."""
    energy_ft = now.energy_ft + _LEVEL_OFF_FT_PER_FPS * now.state.climb_fps
    lacking_ft = max(now.station.idle_energy_ft - energy_ft, 0.0)
    configured_m = max(-now.station.to_configure_m, 0.0)
    return _ENERGY_LB_PER_FT * lacking_ft - _IDLE_LB_PER_M * now.position.along_m - _CONFIGURED_LB_PER_M * configured_m


# Near zero for a compliant glide inside the corridor, and negative for everything else
_SHAPED = (
    RewardTerm("off_centre", -0.4, off_centre),
    RewardTerm("outside_altitudes", -0.35, outside_altitudes),
    RewardTerm("outside_speeds", -0.4, outside_speeds),
    RewardTerm("excess_energy", -0.3, excess_energy),
    RewardTerm("overspeed", -0.1, overspeed),
    RewardTerm("late_configuration", -1.8, late_configuration),
    RewardTerm("dithering", -0.2, dithering),
    RewardTerm("thrust_change", -2.0, thrust_change),
    RewardTerm("regaining_energy", -2.0, regaining_energy),
    RewardTerm("early_slowing", -0.1, early_slowing),
    RewardTerm("thin_margins", -0.3, thin_margins),
    RewardTerm("borrowed_energy", -0.04, borrowed_energy_ft),
    RewardTerm("fuel", -0.3, wasted_fuel_lb),
    RewardTerm("abandonment", -100.0, abandonment),
)
_BURSTS = tuple(term for term in _SHAPED if term.name != "thrust_change")  # the route planners' reward
_R1 = (RewardTerm("limits_and_distance", 1.0, paper_limits_and_distance),)
_R2 = (*_R1, RewardTerm("fuel", 1.0, paper_fuel))

REWARDS: dict[str, tuple[RewardTerm, ...]] = {"shaped": _SHAPED, "r1": _R1, "r2": _R2, "paper": _R2, "bursts": _BURSTS}
