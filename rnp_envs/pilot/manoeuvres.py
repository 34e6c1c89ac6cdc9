"""The planner's seven manoeuvres, and the panel on which they select a pilot's targets."""

from enum import IntEnum

from rnp_envs.flight.units import wrap_deg
from rnp_envs.pilot.cockpit import PILOT_HZ, Cockpit, Targets

HEADING_STEP_DEG = 10.0
ALTITUDE_STEP_FT = 30.0
SPEED_STEP_FPS = 20.0

# The selected values stay within the errors that the pilot was trained on.
_HEADING_REACH_DEG = 45.0
_ALTITUDE_REACH_FT = 250.0

_HEADING_LAG_S = 2.5
_ALTITUDE_FILTER_RAD_S = 0.42


class Manoeuvre(IntEnum):
    LEFT = 0
    RIGHT = 1
    CLIMB = 2
    DESCEND = 3
    ACCELERATE = 4
    DECELERATE = 5
    HOLD = 6


_STEPS = (
    (-HEADING_STEP_DEG, 0.0, 0.0),
    (HEADING_STEP_DEG, 0.0, 0.0),
    (0.0, ALTITUDE_STEP_FT, 0.0),
    (0.0, -ALTITUDE_STEP_FT, 0.0),
    (0.0, 0.0, SPEED_STEP_FPS),
    (0.0, 0.0, -SPEED_STEP_FPS),
    (0.0, 0.0, 0.0),
)


class ManoeuvrePanel:
    """A manoeuvre steps the selected values. The pilot's targets ease towards them, since every jolt costs thrust.

    Attributes:
        selected: The heading, altitude and airspeed that the manoeuvres so far have asked for.
    """

    def __init__(self, cockpit: Cockpit) -> None:
        self._cockpit = cockpit
        self.selected = cockpit.targets
        cockpit.task = (True, True, True)
        cockpit.under_planner = True

    def select(self, manoeuvre: int, mean_airspeed_fps: float) -> None:
        self.selected = self.after(manoeuvre, mean_airspeed_fps)

    def after(self, manoeuvre: int, mean_airspeed_fps: float) -> Targets:
        """Heading and altitude steps add up. A speed step is from the present speed, so it acts at once."""
        state = self._cockpit.state
        turn_deg, climb_ft, faster_fps = _STEPS[manoeuvre]
        heading_deg, altitude_ft, airspeed_fps, *_ = self.selected
        if turn_deg * wrap_deg(heading_deg + turn_deg - state.heading_deg) <= HEADING_STEP_DEG * _HEADING_REACH_DEG:
            heading_deg += turn_deg
        if climb_ft * (altitude_ft + climb_ft - state.altitude_ft) <= ALTITUDE_STEP_FT * _ALTITUDE_REACH_FT:
            altitude_ft += climb_ft
        if faster_fps:
            airspeed_fps = mean_airspeed_fps + faster_fps
        return Targets(heading_deg, altitude_ft, self._cockpit.flyable_fps(airspeed_fps))

    def targets(self) -> Targets:
        """For the next pilot step."""
        selected_deg, selected_ft, airspeed_fps, *_ = self.selected
        heading_deg, altitude_ft, _, climb_fps, *_ = self._cockpit.targets
        # A critically damped filter, whose rate tells the pilot how fast to descend
        rate = _ALTITUDE_FILTER_RAD_S
        climb_fps += rate * (rate * (selected_ft - altitude_ft) - 2 * climb_fps) / PILOT_HZ
        heading_deg += (selected_deg - heading_deg) / (_HEADING_LAG_S * PILOT_HZ)
        return Targets(heading_deg, altitude_ft + climb_fps / PILOT_HZ, airspeed_fps, climb_fps)
