"""A path-following planner with turn anticipation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnp_envs.envs.approach_observations import PLANNER_LAYOUT
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS, Manoeuvre
from rnp_envs.policy import Vector

_INTERCEPT_DEG_PER_M = 0.06
_STEEPEST_INTERCEPT_DEG = 30.0
_WORTHWHILE_STEPS = 0.55  # a manoeuvre must leave less error than it found


@dataclass(frozen=True)
class ClassicalPlanner:
    """Each second, takes the manoeuvre for whichever selected value is the most steps from where it should be.

    Attributes:
        continuous: Descend steadily through the constraints, and slow as late as that allows. Otherwise descend at
            once to each lowest altitude, fly level there, and be at landing speed by the start of the final.
    """

    continuous: bool = True

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, None]:
        if observation.ndim > 1:
            return np.array([self.predict(row)[0] for row in observation]), None
        seen = PLANNER_LAYOUT.decode(observation)
        right, down, slower = _right_steps(seen), self._down_steps(seen), self._slower_steps(seen)
        wanted = {
            Manoeuvre.HOLD: _WORTHWHILE_STEPS,
            Manoeuvre.LEFT: -right,
            Manoeuvre.RIGHT: right,
            Manoeuvre.CLIMB: -down - 0.3,
            Manoeuvre.DESCEND: down,
            Manoeuvre.ACCELERATE: -slower - 0.5,
            Manoeuvre.DECELERATE: slower,
        }
        return np.int64(max(wanted, key=wanted.__getitem__)), None

    def _down_steps(self, seen: dict[str, float]) -> float:
        above_floor = seen["selected_above_floor_ft"] / ALTITUDE_STEP_FT
        if seen["on_glide_path"] > 0.5:
            return above_floor
        above_floor -= 0.45  # on a floor, stop short rather than dip under it
        if self.continuous:
            return min(above_floor, seen["selected_above_continuous_ft"] / ALTITUDE_STEP_FT)
        # The dive has no deadline, so it gives way to turning and slowing until the ceiling makes it urgent.
        return min(above_floor, max(0.6, -seen["selected_below_ceiling_ft"] / ALTITUDE_STEP_FT))

    def _slower_steps(self, seen: dict[str, float]) -> float:
        above_slowest = seen["selected_above_slowest_fps"] / SPEED_STEP_FPS
        if seen["to_configure_m"] < 200 and seen["selected_over_175_kt"] > -17:
            return 2.0
        schedule = "selected_above_decelerated_fps" if self.continuous else "selected_above_stabilised_fps"
        too_fast = max(seen[schedule] / SPEED_STEP_FPS, 0.5 - seen["selected_below_fastest_fps"] / SPEED_STEP_FPS)
        if seen["selected_speed_gap_fps"] < -40 or (above_slowest < 0.9 and seen["selected_over_175_kt"] > 0):
            return min(too_fast, 0.0)  # the pilot is already at idle, or one more step would be too slow
        return min(too_fast, 1.5) if above_slowest > 0.1 else min(too_fast, 0.0)


def _right_steps(seen: dict[str, float]) -> float:
    """Towards the heading that holds the path 4 s ahead, turned in to close any offset."""
    intercept_deg = min(
        max(-_INTERCEPT_DEG_PER_M * seen["offset_m"], -_STEEPEST_INTERCEPT_DEG), _STEEPEST_INTERCEPT_DEG
    )
    return (seen["turn_in_4_s_deg"] + intercept_deg) / HEADING_STEP_DEG
