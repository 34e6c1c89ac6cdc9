"""From an action of `RNP/Descent-v0` to the autoflight's orders."""

import math
from collections.abc import Sequence
from enum import IntEnum

from rnp_envs.envs.descent_features import DescentSituation
from rnp_envs.flight.state import Levers
from rnp_envs.flight.units import clip
from rnp_envs.guidance.autoflight import PLACARD_MARGIN_KT, Orders

STEEPEST_DEG = 8.0
IDLE_KT_S = -2.0  # more slowing than idle ever gives

_STEEPEST_MODE_DEG = 5.0
_MOST_CHANGE_DEG = 0.6  # in one decision: about 0.06 g
_LIMIT_CAPTURE_S = 7.0
_UNDER_LIMIT_KT = 1.0


class Order(IntEnum):
    """The six from `CRUISE` to `BRAKED_GLIDE` are modes, each of which stands until another is ordered."""

    HOLD = 0
    CRUISE = 1
    SLOW = 2
    GLIDE = 3
    DIVE = 4
    BRAKED_SLOW = 5
    BRAKED_GLIDE = 6
    NEXT_STAGE = 7
    GEAR = 8


# What each mode's descent aims at, at idle. Slowing is never more than level flight gives.
_AIMED_KT_S = {
    Order.SLOW: -math.inf,
    Order.GLIDE: 0.0,
    Order.DIVE: 0.4,
    Order.BRAKED_SLOW: -math.inf,
    Order.BRAKED_GLIDE: 0.0,
}
_BRAKED = (Order.BRAKED_SLOW, Order.BRAKED_GLIDE)
MODES = (Order.CRUISE, *_AIMED_KT_S)


def discrete_orders(now: DescentSituation, mode: Order, order: Order) -> Orders:
    """No mode uses thrust or a descent that would carry it past a speed limit. Drag is the planner's to add."""
    stage, gear_down, _ = now.orders.levers
    speedbrake = float(mode in _BRAKED and now.to_gate_m > 0)  # it must be in at the gate
    levers = Levers(stage + (order is Order.NEXT_STAGE), gear_down or order is Order.GEAR, speedbrake)

    ahead_kt = now.plan.envelope.slowing_kt.at(now.ahead_m(_LIMIT_CAPTURE_S))
    limit_kt = min(ahead_kt, now.autoflight.placard_kt - PLACARD_MARGIN_KT) - _UNDER_LIMIT_KT
    most_kt_s = (limit_kt - now.steady_kt) / _LIMIT_CAPTURE_S
    if mode is Order.CRUISE:
        return Orders(_eased(now, 0.0), clip(most_kt_s, IDLE_KT_S, 0.0), levers)
    descent_deg = now.idle_descent_deg(speedbrake, min(_AIMED_KT_S[mode], most_kt_s))
    return Orders(_eased(now, clip(descent_deg, 0.0, _STEEPEST_MODE_DEG)), IDLE_KT_S, levers)


def _eased(now: DescentSituation, descent_deg: float) -> float:
    before_deg = now.orders.descent_deg
    return clip(descent_deg, before_deg - _MOST_CHANGE_DEG, before_deg + _MOST_CHANGE_DEG)


def continuous_orders(now: DescentSituation, action: Sequence[float]) -> Orders:
    descent, acceleration, stage, gear, speedbrake = action
    levers = Levers(round(max(stage, 0.0) * now.plan.aircraft.landing_stage), gear > 0, max(speedbrake, 0.0))
    return Orders((descent + 1) / 2 * STEEPEST_DEG, -IDLE_KT_S * acceleration, levers)
