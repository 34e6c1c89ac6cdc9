"""A path-following planner with turn anticipation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnp_envs.envs.approach_observations import PLANNER_LAYOUT
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS, Manoeuvre
from rnp_envs.policy import Vector

_INTERCEPT_DEG_PER_M = 0.06
_STEEPEST_INTERCEPT_DEG = 30.0
_FPS_PER_KT = 1.8
_WORTHWHILE_FPS = 6.0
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
        right, down, (faster, slower) = _right_steps(seen), self._down_steps(seen), self._speed_steps(seen)
        wanted = {
            Manoeuvre.HOLD: _WORTHWHILE_STEPS,
            Manoeuvre.LEFT: -right,
            Manoeuvre.RIGHT: right,
            Manoeuvre.CLIMB: -down - 0.3,
            Manoeuvre.DESCEND: down,
            Manoeuvre.ACCELERATE: faster,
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

    def _speed_steps(self, seen: dict[str, float]) -> tuple[float, float]:
        """How much nearer to the schedule accelerating and decelerating would bring the selected speed."""
        above_fps = seen["selected_above_decelerated_fps" if self.continuous else "selected_above_stabilised_fps"]
        if seen["to_configure_m"] < 300:
            above_fps = seen["selected_above_slowest_fps"]
        gains = []
        for step_fps in (SPEED_STEP_FPS, -SPEED_STEP_FPS):
            change_fps = step_fps - seen["selected_speed_gap_fps"]
            room_below_fps = seen["selected_above_slowest_fps"]
            if room_below_fps < _FPS_PER_KT * (seen["selected_over_175_kt"] + 15) and change_fps < -room_below_fps:
                change_fps = 0.0  # under the procedure's own lowest speed
            after_fps = above_fps + max(change_fps, -room_below_fps)
            gains.append((_miss(above_fps) - _miss(after_fps)) / _WORTHWHILE_FPS * _WORTHWHILE_STEPS)
        return min(gains[0], 1.5), min(gains[1], 1.5)


def _miss(above_schedule_fps: float) -> float:
    """Too fast breaks a limit; a little slow does not."""
    return max(2 * above_schedule_fps, -0.7 * above_schedule_fps)


def _right_steps(seen: dict[str, float]) -> float:
    """Towards the heading that holds the path 5 s ahead, turned in to close any offset."""
    intercept_deg = min(
        max(-_INTERCEPT_DEG_PER_M * seen["offset_m"], -_STEEPEST_INTERCEPT_DEG), _STEEPEST_INTERCEPT_DEG
    )
    return (seen["turn_in_5_s_deg"] + intercept_deg) / HEADING_STEP_DEG
