"""What a pilot, learned or classical, is asked for, what it sees and what its action moves."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB, FULL_FLAPS_DEG, Aircraft, State
from rnp_envs.pilot.envelope import MAX_FLAPS_SPEED_KT, MIN_SPEED_KT, configuration, slowest_clean_kt
from rnp_envs.policy import Vector

TURN_BANK_DEG = 23.0
_LOAD_AUTHORITY_G = 0.6
_AILERON_AUTHORITY = 0.5
_RUDDER_AUTHORITY = 0.01  # the built-in yaw damper does the rest

Task = tuple[bool, bool, bool]  # the task ID: whether it moves the heading, the altitude and the airspeed


class Targets(NamedTuple):
    heading_deg: float
    altitude_ft: float
    airspeed_fps: float  # true
    climb_fps: float = 0.0  # the rate at which the altitude target is moving


class Errors(NamedTuple):
    """Each target less the actual value, and two wanted values that point the way when a target is far off."""

    heading_deg: float
    altitude_ft: float
    airspeed_fps: float
    wanted_bank_deg: float
    wanted_climb_fps: float


class Cockpit:
    """The aircraft as the pilot meets it.

    Attributes:
        action: The last action: elevator, aileron, rudder and throttle, each from -1 to 1.
    """

    def __init__(self, aircraft: Aircraft) -> None:
        self.aircraft = aircraft
        state = aircraft.state
        self.targets = Targets(state.heading_deg, state.altitude_ft, state.airspeed_fps)
        self.task: Task = (False, False, False)
        self.action: Sequence[float] = (0.0, 0.0, 0.0, 2 * aircraft.trim.throttle - 1)

    def errors(self) -> Errors:
        state = self.aircraft.state
        heading_deg, altitude_ft, airspeed_fps, climb_fps = self.targets
        if state.calibrated_kt < 190.0:
            airspeed_fps = max(airspeed_fps, _slowest_fps(state))
        heading_error_deg = (heading_deg - state.heading_deg + 180.0) % 360.0 - 180.0
        altitude_error_ft = altitude_ft - state.altitude_ft
        bank_deg = heading_error_deg * state.airspeed_fps / 20.0  # closes the error with a time constant of 0.6 s
        # Closes the error with a time constant of 0.33 s, and from afar no faster than 16.5 ft/s^2 can stop.
        climb_fps += math.copysign(math.sqrt(33.0 * abs(altitude_error_ft) + 30.25) - 5.5, altitude_error_ft)
        return Errors(
            heading_error_deg,
            altitude_error_ft,
            airspeed_fps - state.airspeed_fps,
            TURN_BANK_DEG if bank_deg > TURN_BANK_DEG else -TURN_BANK_DEG if bank_deg < -TURN_BANK_DEG else bank_deg,
            25.0 if climb_fps > 25.0 else -38.0 if climb_fps < -38.0 else climb_fps,
        )

    def fly(self, action: Sequence[float], idle_throttle: float = 0.0) -> State:
        """Hold an action for one pilot step, with the flaps and the gear on their schedule.

        The elevator acts around an estimate of its trim, scaled so that an action means the same load factor at every
        speed. The estimate's three constants are a least-squares fit to JSBSim's own trim.
        """
        elevator, aileron, rudder, throttle = self.action = action
        state = self.aircraft.state
        if state.calibrated_kt < MAX_FLAPS_SPEED_KT or state.flaps_deg:
            target_kt = self.targets.airspeed_fps * state.calibrated_kt / state.airspeed_fps
            self.aircraft.configure(*configuration(target_kt, state.calibrated_kt, state.weight_lb))
        load_g = 1 / math.cos(math.radians(min(abs(state.bank_deg), 35.0))) - _LOAD_AUTHORITY_G * elevator
        lift = load_g * state.weight_lb / DEFAULT_WEIGHT_LB * (250.0 / state.calibrated_kt) ** 2
        throttle = (throttle + 1) / 2
        return self.aircraft.step(
            0.35 - 0.557 * lift + 0.39 * state.flaps_deg / FULL_FLAPS_DEG,
            _AILERON_AUTHORITY * aileron,
            _RUDDER_AUTHORITY * rudder,
            throttle if throttle > idle_throttle else idle_throttle,
        )


def _slowest_fps(state: State) -> float:
    """The aircraft slows faster than its flaps run out, so the speed target waits for them."""
    clean_kt = slowest_clean_kt(state.weight_lb)
    slowest_kt = clean_kt + (MIN_SPEED_KT - clean_kt) * state.flaps_deg / FULL_FLAPS_DEG
    return slowest_kt * state.airspeed_fps / state.calibrated_kt


class Instruments(NamedTuple):
    """One way to turn the cockpit into an observation."""

    layout: Layout
    read: Callable[[Cockpit, Errors], Sequence[float]]

    def observe(self, cockpit: Cockpit, errors: Errors) -> Vector:
        return self.layout.encode(self.read(cockpit, errors))


_TASK_ID = {"heading_task": 3.0, "altitude_task": 3.0, "velocity_task": 3.0}

PILOT_LAYOUT = Layout(
    heading_error_fine_deg=2.5,
    heading_error_deg=20.0,
    altitude_error_fine_ft=12.0,
    altitude_error_ft=120.0,
    airspeed_error_fine_fps=4.0,
    airspeed_error_fps=25.0,
    bank_gap_deg=8.0,
    climb_gap_fps=8.0,
    wanted_climb_fps=35.0,
    target_climb_fps=35.0,
    bank_deg=30.0,
    pitch_deg=12.0,
    roll_rate_rad_s=0.25,
    pitch_rate_rad_s=0.06,
    yaw_rate_rad_s=0.08,
    climb_fps=35.0,
    acceleration_fps2=3.5,
    alpha_deg=8.0,
    sideslip_deg=2.0,
    calibrated_over_220_kt=70.0,
    altitude_over_5000_ft=10_000.0,
    weight_over_default_lb=25_000.0,
    n2_over_80_percent=18.0,
    flaps_deg=50.0,
    gear=2.0,
    last_elevator=1.0,
    last_aileron=1.0,
    last_rudder=2.0,
    last_throttle=1.0,
    **_TASK_ID,
)


def _read_default(cockpit: Cockpit, errors: Errors) -> tuple[float, ...]:
    state = cockpit.aircraft.state
    heading_deg, altitude_ft, airspeed_fps, wanted_bank_deg, wanted_climb_fps = errors
    return (
        heading_deg,
        heading_deg,
        altitude_ft,
        altitude_ft,
        airspeed_fps,
        airspeed_fps,
        wanted_bank_deg - state.bank_deg,
        wanted_climb_fps - state.climb_fps,
        wanted_climb_fps,
        cockpit.targets.climb_fps,
        state.bank_deg,
        state.pitch_deg,
        state.roll_rate_rad_s,
        state.pitch_rate_rad_s,
        state.yaw_rate_rad_s,
        state.climb_fps,
        state.acceleration_fps2,
        state.alpha_deg,
        state.sideslip_deg,
        state.calibrated_kt - 220.0,
        state.altitude_ft - 5000.0,
        state.weight_lb - DEFAULT_WEIGHT_LB,
        state.n2_percent - 80.0,
        state.flaps_deg,
        state.gear,
        *cockpit.action,
        *cockpit.task,
    )


_PAPER_LAYOUT = Layout(
    altitude_error_ft=120.0,
    heading_error_deg=20.0,
    airspeed_error_fps=25.0,
    bank_deg=30.0,
    pitch_deg=12.0,
    heading_deg=360.0,
    altitude_over_5000_ft=10_000.0,
    airspeed_over_450_fps=150.0,
    **_TASK_ID,
)


def _read_paper(cockpit: Cockpit, errors: Errors) -> tuple[float, ...]:
    state = cockpit.aircraft.state
    return (
        errors.altitude_ft,
        errors.heading_deg,
        errors.airspeed_fps,
        state.bank_deg,
        state.pitch_deg,
        state.heading_deg,
        state.altitude_ft - 5000.0,
        state.airspeed_fps - 450.0,
        *cockpit.task,
    )


INSTRUMENTS = {"default": Instruments(PILOT_LAYOUT, _read_default), "paper": Instruments(_PAPER_LAYOUT, _read_paper)}
