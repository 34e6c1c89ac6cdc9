"""What the planner of `RNP/Descent-v0` is paid for. Fuel is priced in seconds of idle flow, to suit any type."""

import math
from typing import NamedTuple

from rnp_envs.envs.descent_features import DECISION_S, DescentSituation
from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT
from rnp_envs.guidance.rules import RULES

_USABLE_ABOVE_LINE_FT = 250.0  # flaps and gear must come out in any case, and take this much more than a clean glide
_EXCESS_SCALE_FT = 100.0
_DRAG_RESERVE_FT = 150.0  # the most drag takes time to come out
_MOST_CLOSENESS = 4.0
_BROKEN_CLOSENESS = 2.0  # added once the margin is negative
_FIX_DECISIONS = 3.0  # a rule that is judged at a fix counts as this many decisions of one that always is
_GATE_SPEED_SCALE_KT = 10.0
_GATE_CONFIGURATION_SCALE_PERCENT = 50.0


class DescentStep(NamedTuple):
    """One decision, and what came of it."""

    before: DescentSituation
    after: DescentSituation
    margins: dict[str, float]  # each rule's least during the step
    abandoned: bool  # the flight ended anywhere but at the gate


def wasted_fuel_s(step: DescentStep) -> float:
    """The fuel burnt, less the fall in the fuel still needed.

    The second part adds up to the same over every flight to the gate. It moves the cost of thrown-away energy from
    when it is bought back, minutes later, to the moment that it is lost.
    """
    burnt_lb = step.after.state.fuel_used_lb - step.before.state.fuel_used_lb
    engine = step.after.plan.aircraft.engine
    return (burnt_lb + _fuel_needed_lb(step.after) - _fuel_needed_lb(step.before)) / engine.idle_flow_lb_s(0.0)


def _fuel_needed_lb(now: DescentSituation) -> float:
    """An estimate, up to a constant: idle flow all the way, and the thrust for the energy that a glide lacks."""
    aircraft = now.plan.aircraft
    speed_fps = aircraft.entry_speed_kt * FPS_PER_KT
    idle_lb = aircraft.engine.idle_flow_lb_s(0.0) * now.to_gate_m / M_PER_FT / speed_fps
    lb_per_ft = aircraft.engine.flow_per_thrust_per_s(speed_fps, 1.0) * now.plan.weight_lb / speed_fps
    return idle_lb + lb_per_ft * max(_USABLE_ABOVE_LINE_FT - now.above_line_ft(0), 0.0)


def excess_energy(step: DescentStep) -> float:
    """More than drag can still take before the gate, or before a limit on the way."""
    now = step.after
    reserve_ft = _DRAG_RESERVE_FT * (1 - now.state.stage / now.plan.aircraft.landing_stage)
    excess_ft = max(now.above_most_drag_ft + reserve_ft - _EXCESS_SCALE_FT / 2, now.above_braked_ft, 0.0)
    return math.log1p((excess_ft / _EXCESS_SCALE_FT) ** 2)


def thin_margins(step: DescentStep) -> float:
    cost = 0.0
    for name, margin in step.margins.items():
        rule = RULES[name]
        if rule.moment != "gate" and rule.unit == "kt" and margin < rule.thin:  # the autoflight answers for the rest
            closeness = min(rule.thin - margin, _MOST_CLOSENESS) + (_BROKEN_CLOSENESS if margin < 0 else 0.0)
            cost += closeness * (_FIX_DECISIONS if rule.moment == "fix" else 1.0)
    return cost


def unstabilised(step: DescentStep) -> float:
    """One for a miss, and more the wider it is. It starts where the speed's margin gets thin."""
    speed_kt = step.margins["gate_speed"]
    configuration_percent = step.margins["gate_configuration"]
    missed = min(speed_kt, configuration_percent) < 0
    width = max(RULES["gate_speed"].thin - speed_kt, 0.0) / _GATE_SPEED_SCALE_KT
    width += max(-configuration_percent, 0.0) / _GATE_CONFIGURATION_SCALE_PERCENT
    return missed + math.log1p(width)


def late_flaps(step: DescentStep) -> float:
    """How many stages can no longer run out before the gate."""
    now, aircraft = step.after, step.after.plan.aircraft
    if now.plan.procedure.runway is None:
        return 0.0
    to_gate_s = max(now.to_gate_m, 0.0) / M_PER_FT / now.state.ground_speed_fps
    unselected = aircraft.landing_stage - now.autoflight.orders.levers.stage
    return max(unselected - max(to_gate_s - DECISION_S, 0.0) / aircraft.stage_s, 0.0)


def thrust_travel(step: DescentStep) -> float:
    """The change of fuel flow, in idle flows."""
    change_lb_s = step.after.state.fuel_flow_lb_s - step.before.state.fuel_flow_lb_s
    return abs(change_lb_s) / step.after.plan.aircraft.engine.idle_flow_lb_s(0.0)


def changed_orders(step: DescentStep) -> float:
    before, after = step.before.orders, step.after.orders
    thrust_changed = (before.acceleration_kt_s < 0) != (after.acceleration_kt_s < 0)
    return (
        abs(after.descent_deg - before.descent_deg)
        + thrust_changed
        + abs(after.levers.speedbrake - before.levers.speedbrake)
    )


REWARDS = {
    "shaped": (
        RewardTerm("fuel", -0.05, wasted_fuel_s),
        RewardTerm("excess_energy", -0.2, excess_energy),
        RewardTerm("thin_margins", -0.15, thin_margins),
        RewardTerm("late_flaps", -0.3, late_flaps),
        RewardTerm("unstabilised", -4.0, unstabilised),
        RewardTerm("thrust_travel", -0.03, thrust_travel),
        RewardTerm("changed_orders", -0.02, changed_orders),
        RewardTerm("abandoned", -30.0, lambda step: step.abandoned),
    )
}
