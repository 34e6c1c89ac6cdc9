"""What the planner is paid for."""

import math
from collections.abc import Callable
from typing import NamedTuple

from rnp_envs.envs.navigator import Navigator, Situation
from rnp_envs.flight.aircraft import IDLE_FLOW_LB_S
from rnp_envs.guidance.corridor import energy_height_ft
from rnp_envs.guidance.rules import RULES
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.pilot.envelope import GEAR_SPEED_KT, slowest_clean_kt
from rnp_envs.pilot.manoeuvres import Manoeuvre


class Transition(NamedTuple):
    """One step of an approach env."""

    navigator: Navigator
    before: Situation
    after: Situation
    margins: dict[str, float]  # each rule's worst during the step
    selected: Targets
    manoeuvre: Manoeuvre
    abandoned: bool  # the flight ended anywhere but at the end of the procedure


Reward = Callable[[Transition, float], float]  # also takes the weight of fuel

_ABANDON_COST = 100.0
_MANOEUVRE_COSTS = {Manoeuvre.LEFT: 0.2, Manoeuvre.RIGHT: 0.2, Manoeuvre.CLIMB: 0.05}  # against dithering
_COST_PER_LB = 0.3
_COST_PER_BORROWED_FT = 0.04
_ENERGY_LB_PER_FT = 0.052  # the fuel that buys a foot of energy height
_LEVEL_OFF_FT_PER_FPS = 1.8  # the energy height that the drag of pulling out of a descent takes
_IDLE_LB_PER_M = IDLE_FLOW_LB_S / 125.0
_CONFIGURED_LB_PER_M = 0.03
_EVENT_RULES = {"fix_altitude", "fix_speed", "gradient", "end_cross_track", "end_track"} | {
    rule for rule in RULES if rule.startswith("gate")
}


def shaped_reward(step: Transition, fuel_weight: float) -> float:
    """Near zero for a compliant glide inside the corridor, and negative for everything else."""
    seconds = step.after.state.time_s - step.before.state.time_s
    steady_cost = _lateral_cost(step) + _vertical_cost(step) + _speed_cost(step) + _configuration_cost(step)
    return -(
        seconds * steady_cost
        + _MANOEUVRE_COSTS.get(step.manoeuvre, 0.0)
        + _rule_cost(step.margins, seconds)
        + _COST_PER_BORROWED_FT * (_borrowed_ft(step.after) - _borrowed_ft(step.before))
        + fuel_weight * _COST_PER_LB * _wasted_fuel_lb(step)
        + _ABANDON_COST * step.abandoned
    )


def _wasted_fuel_lb(step: Transition) -> float:
    """The fuel burnt, less the fall in the fuel still needed.

    The second term adds up to the same over every complete flight. It moves the cost of thrown-away energy from when
    it is bought back, minutes later, to the moment that it is lost.
    """
    burnt_lb = step.after.state.fuel_used_lb - step.before.state.fuel_used_lb
    return burnt_lb + _fuel_needed_lb(step.after) - _fuel_needed_lb(step.before)


def _fuel_needed_lb(now: Situation) -> float:
    """An estimate, up to a constant."""
    energy_ft = now.energy_ft + _LEVEL_OFF_FT_PER_FPS * now.state.climb_fps
    lacking_ft = max(now.station.idle_energy_ft - energy_ft, 0.0)
    configured_m = max(-now.station.to_configure_m, 0.0)
    return _ENERGY_LB_PER_FT * lacking_ft - _IDLE_LB_PER_M * now.position.along_m - _CONFIGURED_LB_PER_M * configured_m


def _borrowed_ft(now: Situation) -> float:
    """Energy height taken from under the corridor. It must cost more than it saves, even in a flight's last second."""
    if now.station.on_glide_path:
        return 0.0
    too_slow_ft = energy_height_ft(0.0, now.station.slowest_fps) - energy_height_ft(0.0, now.mean_airspeed_fps)
    return max(too_slow_ft, 0.0) + min(max(now.floor_ft - now.state.altitude_ft, 0.0), 100.0)


def _rule_cost(margins: dict[str, float], seconds: float) -> float:
    """Starts where a margin gets thin. A rule that is judged once costs as much as 4 s of one that always is."""
    cost = 0.0
    for rule, margin in margins.items():
        thin = RULES[rule].thin
        if margin < thin:
            closeness = min(1 - margin / thin, 3.0) if thin else 1.0
            cost += (4.0 if rule in _EVENT_RULES else seconds) * (0.3 * closeness + 0.6 * (margin < 0))
    return cost


def _lateral_cost(step: Transition) -> float:
    """Where the approach leads to a landing, keep near the middle. Elsewhere leave room to cut corners."""
    now = step.after
    share = abs(now.drift_m) / now.station.half_width_m
    if step.navigator.procedure.runway:
        return 0.4 * math.log1p((share / (0.3 if now.station.on_glide_path else 0.45)) ** 2)
    return 0.5 * math.log1p((share / 0.8) ** 4)


def _vertical_cost(step: Transition) -> float:
    """Off the glide path, selecting an altitude under the floor costs at once, before the aircraft gets there."""
    now = step.after
    altitude_ft = now.state.altitude_ft
    lowest_ft = altitude_ft if now.station.on_glide_path else min(altitude_ft, step.selected.altitude_ft)
    outside_ft = max(now.floor_ft - lowest_ft, altitude_ft - now.station.ceiling_ft, 0.0)
    return 0.35 * math.log1p((outside_ft / 25.0) ** 2)


def _speed_cost(step: Transition) -> float:
    _, _, station, airspeed_fps, energy_ft, *_ = step.after
    outside_fps = max(station.slowest_fps - airspeed_fps, airspeed_fps - station.fastest_fps, 0.0)
    excess_ft = max(energy_ft - station.max_energy_ft, 0.0)
    cost = 0.4 * math.log1p((outside_fps / 10.0) ** 2) + 0.3 * math.log1p((excess_ft / 120.0) ** 2)
    if step.navigator.procedure.runway:  # its speed constraints are judged only once, and are dear in fuel
        cost += min(0.1 * max(airspeed_fps - station.fastest_fps - 2.0, 0.0) + 0.008 * max(excess_ft - 40.0, 0.0), 3.0)
    return cost


def _configuration_cost(step: Transition) -> float:
    """Putting off the flaps, and then the gear, must cost more than their drag."""
    state, past_m = step.after.state, -step.after.station.to_configure_m
    if past_m < 0:
        return 0.0
    needed_kt = slowest_clean_kt(state.weight_lb) if past_m < 1700 else GEAR_SPEED_KT - 6
    return 1.8 * (step.selected.airspeed_fps * state.calibrated_kt / state.airspeed_fps >= needed_kt)


def paper_r1(step: Transition, fuel_weight: float) -> float:
    """Eq. 25 without fuel: the geometric mean of three limits and the nearness of the next fix."""
    groups = (("protection_area",), ("min_altitude", "max_altitude"), ("min_airspeed", "max_airspeed"))
    broken = sum(any(step.margins.get(rule, 0.0) < 0 for rule in group) for group in groups)
    return (1e-4**broken * math.exp(-step.navigator.path.to_next_fix_m(step.after.position) / 5000.0)) ** 0.25


def paper_r2(step: Transition, fuel_weight: float) -> float:
    """Eq. 25 with fuel. The paper's scales of 252 and 298 lb are the same 14.64 lb for each km of its routes."""
    scale_lb = 0.01464 * sum(leg.length_m for leg in step.navigator.path.legs)
    return paper_r1(step, fuel_weight) + fuel_weight * math.exp(-step.after.state.fuel_used_lb / scale_lb)


REWARDS: dict[str, Reward] = {"shaped": shaped_reward, "r1": paper_r1, "r2": paper_r2, "paper": paper_r2}
