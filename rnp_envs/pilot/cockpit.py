"""What a pilot, learned or classical, is asked for, what it sees and what its action moves."""

import math
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rnp_envs.features import Feature, Layout
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.state import State
from rnp_envs.flight.units import clip, wrap_deg

PILOT_HZ = 5
_GUST_FILTER_S = 10.0

Task = tuple[bool, bool, bool]  # the task ID: whether it moves the heading, the altitude and the airspeed


class Targets(NamedTuple):
    """Three values to hold, and for each what its own motion already calls for."""

    heading_deg: float
    altitude_ft: float
    airspeed_fps: float  # true
    climb_fps: float = 0.0
    bank_deg: float = 0.0
    acceleration_fps2: float = 0.0


class Errors(NamedTuple):
    """Each target less the actual value, and two wanted values that point the way when a target is far off."""

    heading_deg: float
    altitude_ft: float
    airspeed_fps: float
    wanted_bank_deg: float
    wanted_climb_fps: float


class Cockpit:
    """The aircraft as a pilot meets it. It is the situation that a pilot's features and reward terms read.

    Attributes:
        state: What the sensors say.
        errors: As they were at the last `aim`.
        action, previous_action: The last two actions.
        flaps_follow_speed: Whether the speed target sets the flaps and the gear. Otherwise move `aircraft.levers`.
        under_planner: Whether its targets come from a planner's manoeuvres.
        rides_out_gusts: Whether the pilot is shown the airspeed without its gusts, which keeps them off the throttle.
        landing_trim: The controls that hold the glide path.
        upset: Why the flight cannot go on, once a control env has found that it cannot.
    """

    layouts: ClassVar[dict[str, Layout]]  # what its pilots can see
    action_size: ClassVar[int]
    tolerances: ClassVar[dict[str, float]]  # of a target that is met

    rides_out_gusts: bool
    action: Sequence[float]
    previous_action: Sequence[float]

    def __init__(self, aircraft: Aircraft, sensors: Sensors | None = None) -> None:
        self.aircraft = aircraft
        self.sensors = sensors
        self._sense(aircraft.state)
        self._steady_fps = self.state.airspeed_fps
        self.task: Task = (False, False, False)
        self.action = (0.0,) * self.action_size
        self.previous_action = self.action
        self.flaps_follow_speed = True
        self.under_planner = False
        self.landing_trim = aircraft.trim
        self.upset: str | None = None
        self.aim(Targets(self.state.heading_deg, self.state.altitude_ft, self.state.airspeed_fps))

    @property
    def steady_fps(self) -> float:
        """The true airspeed that the speed target is held against."""
        return self._steady_fps if self.rides_out_gusts else self.state.airspeed_fps

    @property
    def steady_kt(self) -> float:
        """The same, calibrated."""
        return self.state.calibrated_kt * (self.steady_fps / self.state.airspeed_fps)

    def aim(self, targets: Targets) -> None:
        """Set the targets, and measure the errors from them."""
        self.targets = targets
        self.errors = self._errors()

    def fly(self, action: Sequence[float]) -> State:
        """Hold a pilot's action for one step."""
        raise NotImplementedError

    def land(self, action: Sequence[float]) -> State:
        """Hold an autoland's action for one step: pitch, roll, yaw and thrust, with more authority than a pilot's."""
        raise NotImplementedError

    def flyable_fps(self, airspeed_fps: float) -> float:
        """The nearest true airspeed inside the envelope, at the present altitude."""
        fps_per_kt = self.state.airspeed_fps / self.state.calibrated_kt
        slowest_kt, fastest_kt = self.aircraft.type.speed_range_kt(self.state.weight_lb)
        return clip(airspeed_fps, slowest_kt * fps_per_kt, fastest_kt * fps_per_kt)

    def _errors(self) -> Errors:
        raise NotImplementedError

    def _sense(self, state: State) -> State:
        self.state = self.sensors.read(state) if self.sensors else state
        return self.state

    def _filter_gusts(self, before: State) -> None:
        """The steady airspeed follows the inertial acceleration at once, and the air only slowly."""
        state = self.state
        heading_rad = math.radians(before.heading_deg + wrap_deg(state.heading_deg - before.heading_deg) / 2)
        self._steady_fps += (
            (state.north_fps - before.north_fps) * math.cos(heading_rad)
            + (state.east_fps - before.east_fps) * math.sin(heading_rad)
            + (state.climb_fps - before.climb_fps) * state.climb_fps / state.airspeed_fps
        )
        self._steady_fps += (state.airspeed_fps - self._steady_fps) * (state.time_s - before.time_s) / _GUST_FILTER_S


TASK_ID = (
    Feature("heading_task", 3.0, lambda cockpit: cockpit.task[0]),
    Feature("altitude_task", 3.0, lambda cockpit: cockpit.task[1]),
    Feature("velocity_task", 3.0, lambda cockpit: cockpit.task[2]),
)
