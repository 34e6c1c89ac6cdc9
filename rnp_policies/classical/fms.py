"""A flight management system: it follows the descent that was planned before the flight, as an airliner does."""

from typing import Any

from rnp_envs.envs.descent_actions import IDLE_KT_S, STEEPEST_DEG
from rnp_envs.envs.descent_features import FMS_LAYOUT
from rnp_envs.features import Law
from rnp_envs.flight.units import clip

_SPEED_GAIN_PER_S = 0.1
_BRAKE_GAIN_PER_S = 0.25
_FREE_OVERSPEED_KT = 2.0  # a gust is not worth the speedbrake
_STOW_M = 100.0  # before the planned gate, so that the speedbrake is in by the real one
_EARLY_DRAG_KT = 8.0  # this fast with all of the speedbrake, it takes flap as soon as the speed allows
_EARLY_GEAR_KT = 15.0


class Fms(Law):
    """It orders the schedule's descent, speed and flaps, and the speedbrake for whatever idle cannot take."""

    role = "descent"
    layouts = (FMS_LAYOUT,)
    needs = 'fms follows its own schedule, so it needs gym.make("RNP/Descent-v0", observation="fms", continuous=True)'

    def act(self, seen: dict[str, float], memory: Any) -> tuple[tuple[float, ...], None]:
        planned_kt_s = seen["planned_acceleration_kt_s"]
        acceleration_kt_s = planned_kt_s - _SPEED_GAIN_PER_S * seen["selected_above_plan_kt"]

        needed_kt_s = planned_kt_s - _BRAKE_GAIN_PER_S * (seen["above_plan_kt"] - _FREE_OVERSPEED_KT)
        unbraked_kt_s = seen["unbraked_acceleration_kt_s"]
        speedbrake = (unbraked_kt_s - needed_kt_s) / max(unbraked_kt_s - seen["braked_acceleration_kt_s"], 1e-6)
        is_short_of_drag = speedbrake >= 1 and seen["above_plan_kt"] > _EARLY_DRAG_KT
        if seen["to_gate_m"] < _STOW_M:
            speedbrake = 0.0
        action = (
            2 * seen["planned_descent_deg"] / STEEPEST_DEG - 1,
            acceleration_kt_s / -IDLE_KT_S,
            seen["next_stage_share"] if is_short_of_drag else seen["planned_stage_share"],
            1.0 if is_short_of_drag and seen["above_plan_kt"] > _EARLY_GEAR_KT else -1.0,
            speedbrake,
        )
        return tuple(clip(part, -1.0, 1.0) for part in action), None
