"""What the planner of `RNP/Descent-v0` is paid for. Fuel is priced in seconds of idle flow, to suit any type."""

import math
from typing import NamedTuple

from rnp_envs.envs.descent_features import DECISION_S, DescentSituation
from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.guidance.fuel_to_go import FuelToGo
from rnp_envs.guidance.rules import RULES

_EXCESS_SCALE_FT = 100.0
_DRAG_RESERVE_FT = 150.0  # the most drag takes time to come out
_MOST_CLOSENESS = 4.0
_BROKEN_CLOSENESS = 2.0  # added once the margin is negative
_FIX_DECISIONS = 3.0  # a rule that is judged at a fix counts as this many decisions of one that always is
_GATE_RESERVE_KT = 4.5  # for the gusts and the altimeter's error
_GATE_SPEED_SCALE_KT = 4.0
_LACKING_FT = 300.0  # of energy, so that an idle glide is still some way off
_SLOWNESS_SCALE_KT = 20.0
_OVERSPEED_SCALE_KT = 4.0
_SPEEDBRAKE_CHANGES = 2.0  # moving it counts as this many degrees of descent, or changes of thrust
_GATE_CONFIGURATION_SCALE_PERCENT = 50.0


class DescentStep(NamedTuple):
    """One decision, and what came of it."""

    before: DescentSituation
    after: DescentSituation
    margins: dict[str, float]  # each rule's least during the step
    abandoned: bool  # the flight ended anywhere but at the gate
    fuel_to_go: FuelToGo


def wasted_fuel_s(step: DescentStep) -> float:
    """The fuel burnt, less the fall in the optimum's fuel to touchdown.

    The second part moves the cost of thrown-away energy or early flap from when it is paid, minutes later, to the
    moment of the choice. Over a whole flight, it only adds a constant and the fuel from the gate to the runway.
    """
    before_lb, after_lb = (
        now.state.fuel_used_lb + step.fuel_to_go.lb(now.along_m, now.energy_ft, now.orders.levers.stage)
        for now in (step.before, step.after)
    )
    return (after_lb - before_lb) / step.after.plan.aircraft.engine.idle_flow_lb_s(0.0)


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


def overspeed(step: DescentStep) -> float:
    """Beyond what a constraint or a turn allows here. No rule limits the speed in a turn, but the path is soon lost."""
    now = step.after
    excess_kt = max(now.steady_kt - now.autoflight.fastest_kt.at(now.along_m), 0.0)
    return math.log1p((excess_kt / _OVERSPEED_SCALE_KT) ** 2)


def early_slowing(step: DescentStep) -> float:
    """Speed that is given up while thrust is still needed stays lost, for longer than a learner looks ahead."""
    now = step.after
    if now.above_line_ft(now.orders.levers.stage) > -_LACKING_FT:
        return 0.0
    limit_kt = min(now.plan.envelope.slowing_kt.at(now.along_m), now.plan.aircraft.entry_speed_kt)
    return max(limit_kt - now.steady_kt, 0.0) / _SLOWNESS_SCALE_KT


def unstabilised(step: DescentStep) -> float:
    """One for a miss, and more the wider it is. It starts where the speed's margin gets thin."""
    speed_kt = step.margins["gate_speed"]
    configuration_percent = step.margins["gate_configuration"]
    missed = min(speed_kt, configuration_percent) < 0
    width = max(_GATE_RESERVE_KT - speed_kt, 0.0) / _GATE_SPEED_SCALE_KT
    width += max(-configuration_percent, 0.0) / _GATE_CONFIGURATION_SCALE_PERCENT
    return missed + math.log1p(width**2)


def late_flaps(step: DescentStep) -> float:
    """How many stages can no longer run out before the gate."""
    now = step.after
    aircraft = step.after.plan.aircraft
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
    before = step.before.orders
    after = step.after.orders
    thrust_changed = (before.acceleration_kt_s < -1) != (after.acceleration_kt_s < -1)
    return (
        abs(after.descent_deg - before.descent_deg)
        + thrust_changed
        + _SPEEDBRAKE_CHANGES * abs(after.levers.speedbrake - before.levers.speedbrake)
    )


REWARDS = {
    "shaped": (
        RewardTerm("fuel", -0.08, wasted_fuel_s),
        RewardTerm("excess_energy", -0.2, excess_energy),
        RewardTerm("thin_margins", -0.15, thin_margins),
        RewardTerm("overspeed", -0.15, overspeed),
        RewardTerm("early_slowing", -0.05, early_slowing),
        RewardTerm("late_flaps", -0.3, late_flaps),
        RewardTerm("unstabilised", -5.0, unstabilised),
        RewardTerm("thrust_travel", -0.03, thrust_travel),
        RewardTerm("changed_orders", -0.025, changed_orders),
        RewardTerm("abandoned", -30.0, lambda step: step.abandoned),
    )
}
