"""A path-following planner with turn anticipation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnp_envs.envs.approach_features import PLANNER_LAYOUT
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS, Manoeuvre
from rnp_envs.policy import Vector

INTERCEPT_DEG_PER_M = 0.06
_STEEPEST_INTERCEPT_DEG = 30.0
TRUE_FPS_PER_KT = 1.8
_WORTHWHILE_FPS = 6.0
_WORTHWHILE_STEPS = 0.55  # a manoeuvre must leave less error than it found
_CLIMB_RELUCTANCE_STEPS = 0.3
_FLOOR_MARGIN_STEPS = 0.45  # on a floor, stop short rather than dip under it
_DIVE_STEPS = 0.6
_MOST_SPEED_STEPS = 1.5
CONFIGURE_LEAD_M = 300.0

Readings = dict[str, float]  # the planner's features by name, in their own units


class PlannerLaw(ABC):
    """A planner that is written as a law on plain values."""

    role = "planner"
    features = PLANNER_LAYOUT.names

    @abstractmethod
    def choose(self, seen: Readings) -> Manoeuvre:
        """The next second's manoeuvre."""

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, None]:
        if observation.ndim > 1:
            return np.array([self.predict(row)[0] for row in observation]), None
        return np.int64(self.choose(PLANNER_LAYOUT.decode(observation))), None


def most_wanted(right_steps: float, down_steps: float, faster_steps: float, slower_steps: float) -> Manoeuvre:
    """The manoeuvre for whichever selected value is the most steps from where it should be."""
    wanted = {
        Manoeuvre.HOLD: _WORTHWHILE_STEPS,
        Manoeuvre.LEFT: -right_steps,
        Manoeuvre.RIGHT: right_steps,
        Manoeuvre.CLIMB: -down_steps - _CLIMB_RELUCTANCE_STEPS,
        Manoeuvre.DESCEND: down_steps,
        Manoeuvre.ACCELERATE: faster_steps,
        Manoeuvre.DECELERATE: slower_steps,
    }
    return max(wanted, key=wanted.__getitem__)


def intercept_deg(offset_m: float, deg_per_m: float = INTERCEPT_DEG_PER_M) -> float:
    """How far to turn in, to close an offset from the path."""
    return min(max(-deg_per_m * offset_m, -_STEEPEST_INTERCEPT_DEG), _STEEPEST_INTERCEPT_DEG)


def procedure_sets_slowest(seen: Readings) -> bool:
    """Whether the slowest speed allowed is well above the aircraft's own."""
    return seen["selected_above_slowest_fps"] < TRUE_FPS_PER_KT * (seen["selected_over_175_kt"] + 15)


def speed_steps(seen: Readings, above_schedule_fps: float) -> tuple[float, float]:
    """How much nearer to a schedule accelerating, and decelerating, would bring the selected speed."""
    room_below_fps = seen["selected_above_slowest_fps"]
    steps = []
    for step_fps in (SPEED_STEP_FPS, -SPEED_STEP_FPS):
        change_fps = step_fps - seen["selected_speed_gap_fps"]
        if procedure_sets_slowest(seen) and change_fps < -room_below_fps:
            change_fps = 0.0
        after_fps = above_schedule_fps + max(change_fps, -room_below_fps)
        gain_fps = _miss(above_schedule_fps) - _miss(after_fps)
        steps.append(min(gain_fps / _WORTHWHILE_FPS * _WORTHWHILE_STEPS, _MOST_SPEED_STEPS))
    return steps[0], steps[1]


def _miss(above_schedule_fps: float) -> float:
    """Too fast breaks a limit; a little slow does not."""
    return max(2 * above_schedule_fps, -0.7 * above_schedule_fps)


@dataclass(frozen=True)
class ClassicalPlanner(PlannerLaw):
    """Follows the path and a schedule of heights and speeds, with whatever thrust that takes.

    Attributes:
        continuous: Descend steadily through the constraints, and slow as late as that allows. Otherwise descend at
            once to each lowest altitude, fly level there, and be at landing speed by the start of the final.
    """

    continuous: bool = True

    def choose(self, seen: Readings) -> Manoeuvre:
        right_steps = (seen["turn_in_5_s_deg"] + intercept_deg(seen["offset_m"])) / HEADING_STEP_DEG
        return most_wanted(right_steps, self._down_steps(seen), *speed_steps(seen, self._above_schedule_fps(seen)))

    def _down_steps(self, seen: Readings) -> float:
        above_floor = seen["selected_above_floor_ft"] / ALTITUDE_STEP_FT
        if seen["on_glide_path"] > 0.5:
            return above_floor
        above_floor -= _FLOOR_MARGIN_STEPS
        if self.continuous:
            return min(above_floor, seen["selected_above_continuous_ft"] / ALTITUDE_STEP_FT)
        # The dive has no deadline, so it gives way to turning and slowing until the ceiling makes it urgent.
        return min(above_floor, max(_DIVE_STEPS, -seen["selected_below_ceiling_ft"] / ALTITUDE_STEP_FT))

    def _above_schedule_fps(self, seen: Readings) -> float:
        if seen["to_configure_m"] < CONFIGURE_LEAD_M:
            return seen["selected_above_slowest_fps"]
        return seen["selected_above_decelerated_fps" if self.continuous else "selected_above_stabilised_fps"]
