"""The cockpit of the paper's aircraft, whose pilot moves the surfaces and the throttle."""

import math
from collections.abc import Sequence
from typing import ClassVar

from rnp_envs.features import Feature, Layout
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.state import Levers, State
from rnp_envs.flight.units import clip, wrap_deg
from rnp_envs.pilot.cockpit import TASK_ID, Cockpit, Errors

TOLERANCES = {"heading_deg": 1.0, "altitude_ft": 3.0, "airspeed_fps": 2.0}
TURN_BANK_DEG = 23.0
CLIMB_LIMITS_FPS = (-38.0, 25.0)

_LOAD_AUTHORITY_G = 0.6
_AILERON_AUTHORITY = 0.5
_RUDDER_AUTHORITY = 0.01  # the built-in yaw damper does the rest
_HEADING_GAIN_FPS = 20.0  # closes a heading error with a time constant of 0.6 s
# Closes an altitude error with a time constant of 0.33 s, and from afar no faster than this deceleration can stop.
_LEVEL_OFF_FPS2 = 16.5
_LEVEL_OFF_KNEE_FPS = 5.5
_GEAR_DESCENT_FPS = 7.0  # a level turn with the gear down takes nearly 25,000 lb of thrust
_GENTLE_SHORTFALL_FPS = 3.0  # shown any more, the pilot opens the throttle wide

# A least-squares fit to JSBSim's own trim, with the lift as a share of the default weight's at 250 kt
_TRIM_ELEVATOR = 0.35
_ELEVATOR_PER_LIFT = 0.557
_ELEVATOR_PER_FLAPS = 0.39
_FIT_KT = 250.0
_FIT_BANK_DEG = 35.0

# The throttle that gives 1,400 lb of thrust at speed. Less would burn the same idle flow, and be a waste.
_FLIGHT_IDLE = 0.175
_FLIGHT_IDLE_FROM_FPS = 315.0
_FLIGHT_IDLE_SPAN_FPS = 125.0

_WEIGHT_LB = PAPER.default_weight_lb
_FULL_FLAPS_DEG = PAPER.stages[-1].flaps_deg
_FLAPS_SPEED_KT = PAPER.stages[-1].max_speed_kt

PILOT_LAYOUT = Layout(
    Feature("heading_error_fine_deg", 2.5, lambda cockpit: cockpit.errors.heading_deg),
    Feature("heading_error_deg", 20.0, lambda cockpit: cockpit.errors.heading_deg),
    Feature("altitude_error_fine_ft", 12.0, lambda cockpit: cockpit.errors.altitude_ft),
    Feature("altitude_error_ft", 120.0, lambda cockpit: cockpit.errors.altitude_ft),
    Feature("airspeed_error_fine_fps", 4.0, lambda cockpit: cockpit.errors.airspeed_fps),
    Feature("airspeed_error_fps", 25.0, lambda cockpit: cockpit.errors.airspeed_fps),
    Feature("bank_gap_deg", 8.0, lambda cockpit: cockpit.errors.wanted_bank_deg - cockpit.state.bank_deg),
    Feature("climb_gap_fps", 8.0, lambda cockpit: cockpit.errors.wanted_climb_fps - cockpit.state.climb_fps),
    Feature("wanted_climb_fps", 35.0, lambda cockpit: cockpit.errors.wanted_climb_fps),
    Feature("target_climb_fps", 35.0, lambda cockpit: cockpit.targets.climb_fps),
    Feature("bank_deg", 30.0, lambda cockpit: cockpit.state.bank_deg),
    Feature("pitch_deg", 12.0, lambda cockpit: cockpit.state.pitch_deg),
    Feature("roll_rate_rad_s", 0.25, lambda cockpit: cockpit.state.roll_rate_rad_s),
    Feature("pitch_rate_rad_s", 0.06, lambda cockpit: cockpit.state.pitch_rate_rad_s),
    Feature("yaw_rate_rad_s", 0.08, lambda cockpit: cockpit.state.yaw_rate_rad_s),
    Feature("climb_fps", 35.0, lambda cockpit: cockpit.state.climb_fps),
    Feature("acceleration_fps2", 3.5, lambda cockpit: cockpit.state.acceleration_fps2),
    Feature("alpha_deg", 8.0, lambda cockpit: cockpit.state.alpha_deg),
    Feature("sideslip_deg", 2.0, lambda cockpit: cockpit.state.sideslip_deg),
    Feature("calibrated_over_220_kt", 70.0, lambda cockpit: cockpit.steady_kt - 220.0),
    Feature("altitude_over_5000_ft", 10_000.0, lambda cockpit: cockpit.state.altitude_ft - 5000.0),
    Feature("weight_over_default_lb", 25_000.0, lambda cockpit: cockpit.state.weight_lb - _WEIGHT_LB),
    Feature("n2_over_80_percent", 18.0, lambda cockpit: cockpit.state.n2_percent - 80.0),
    Feature("flaps_deg", 50.0, lambda cockpit: cockpit.state.flaps_deg),
    Feature("gear", 2.0, lambda cockpit: cockpit.state.gear),
    Feature("last_elevator", 1.0, lambda cockpit: cockpit.action[0]),
    Feature("last_aileron", 1.0, lambda cockpit: cockpit.action[1]),
    Feature("last_rudder", 2.0, lambda cockpit: cockpit.action[2]),
    Feature("last_throttle", 1.0, lambda cockpit: cockpit.action[3]),
    *TASK_ID,
)

_PAPER_LAYOUT = Layout(
    Feature("altitude_error_ft", 120.0, lambda cockpit: cockpit.errors.altitude_ft),
    Feature("heading_error_deg", 20.0, lambda cockpit: cockpit.errors.heading_deg),
    Feature("airspeed_error_fps", 25.0, lambda cockpit: cockpit.errors.airspeed_fps),
    Feature("bank_deg", 30.0, lambda cockpit: cockpit.state.bank_deg),
    Feature("pitch_deg", 12.0, lambda cockpit: cockpit.state.pitch_deg),
    Feature("heading_deg", 360.0, lambda cockpit: cockpit.state.heading_deg),
    Feature("altitude_over_5000_ft", 10_000.0, lambda cockpit: cockpit.state.altitude_ft - 5000.0),
    Feature("airspeed_over_450_fps", 150.0, lambda cockpit: cockpit.state.airspeed_fps - 450.0),
    *TASK_ID,
)


class StockCockpit(Cockpit):
    """The action is the elevator, the aileron, the rudder and the throttle. The flaps always follow the speed target.

    Under a planner, the throttle stops short of its useless last travel. Towards a runway the pilot also rides out
    the gusts and gains speed gently, the flaps stay out below their speed limit, and the gear waits for a descent.
    """

    layouts: ClassVar[dict[str, Layout]] = {"default": PILOT_LAYOUT, "paper": _PAPER_LAYOUT}
    action_size = 4
    rides_out_gusts = False
    tolerances: ClassVar[dict[str, float]] = TOLERANCES

    def __init__(self, aircraft: Aircraft, sensors: Sensors | None = None) -> None:
        super().__init__(aircraft, sensors)
        self.action = (0.0, 0.0, 0.0, 2 * aircraft.trim.throttle - 1)

    def fly(self, action: Sequence[float]) -> State:
        """The elevator acts around an estimate of its trim, so an action means the same load factor at every speed."""
        self.previous_action = self.action
        self.action = action
        elevator, aileron, rudder, throttle = action
        state = self.state
        if state.calibrated_kt < _FLAPS_SPEED_KT or state.flaps_deg:
            self._move_levers()
        bank_rad = math.radians(clip(abs(state.bank_deg), 0.0, _FIT_BANK_DEG))
        load_g = 1 / math.cos(bank_rad) - _LOAD_AUTHORITY_G * elevator
        lift = load_g * state.weight_lb / _WEIGHT_LB * (_FIT_KT / state.calibrated_kt) ** 2
        throttle = (throttle + 1) / 2
        if self.under_planner and throttle < _FLIGHT_IDLE:
            speed_share = clip((state.airspeed_fps - _FLIGHT_IDLE_FROM_FPS) / _FLIGHT_IDLE_SPAN_FPS, 0.0, 1.0)
            throttle = max(throttle, _FLIGHT_IDLE * math.sqrt(speed_share))
        elevator = _TRIM_ELEVATOR - _ELEVATOR_PER_LIFT * lift + _ELEVATOR_PER_FLAPS * state.flaps_deg / _FULL_FLAPS_DEG
        self._sense(self.aircraft.step(elevator, _AILERON_AUTHORITY * aileron, _RUDDER_AUTHORITY * rudder, throttle))
        if self.rides_out_gusts:
            self._filter_gusts(before=state)
        return self.state

    def land(self, action: Sequence[float]) -> State:
        """Each control has its whole travel, and the elevator is added to its trim on the glide path."""
        elevator, aileron, rudder, throttle = action
        return self._sense(
            self.aircraft.step(self.landing_trim.elevator + elevator, aileron, rudder, (throttle + 1) / 2)
        )

    def _move_levers(self) -> None:
        state = self.state
        before = self.aircraft.levers
        target_kt = self.targets.airspeed_fps * state.calibrated_kt / state.airspeed_fps
        keep_flaps = self.rides_out_gusts and before.stage > 0
        levers = stock_levers(target_kt, state.calibrated_kt, state.weight_lb, keep_flaps)
        if self.rides_out_gusts and not before.gear_down and self.targets.climb_fps > -_GEAR_DESCENT_FPS:
            levers = levers._replace(gear_down=False)
        self.aircraft.levers = levers

    def _errors(self) -> Errors:
        state = self.state
        heading_deg, altitude_ft, airspeed_fps, climb_fps, bank_deg, _ = self.targets
        if state.calibrated_kt < _FLAPS_SPEED_KT:  # it slows faster than its flaps run out, so the target waits
            slowest_kt = PAPER.min_speed_kt(state.stage, state.weight_lb)
            airspeed_fps = max(airspeed_fps, slowest_kt * state.airspeed_fps / state.calibrated_kt)
        heading_error_deg = wrap_deg(heading_deg - state.heading_deg)
        heading_error_deg += bank_deg * _HEADING_GAIN_FPS / state.airspeed_fps  # its pilots bank only for an error
        altitude_error_ft = altitude_ft - state.altitude_ft
        bank_deg = heading_error_deg * state.airspeed_fps / _HEADING_GAIN_FPS
        stoppable_fps = math.sqrt(2 * _LEVEL_OFF_FPS2 * abs(altitude_error_ft) + _LEVEL_OFF_KNEE_FPS**2)
        climb_fps += math.copysign(stoppable_fps - _LEVEL_OFF_KNEE_FPS, altitude_error_ft)
        shortfall_fps = airspeed_fps - self.steady_fps
        return Errors(
            heading_error_deg,
            altitude_error_ft,
            min(shortfall_fps, _GENTLE_SHORTFALL_FPS) if self.rides_out_gusts else shortfall_fps,
            clip(bank_deg, -TURN_BANK_DEG, TURN_BANK_DEG),
            clip(climb_fps, *CLIMB_LIMITS_FPS),
        )


def stock_levers(target_kt: float, actual_kt: float, weight_lb: float, keep_flaps: bool = False) -> Levers:
    """The flaps go all the way or not at all: their first degree brings half of their drag and none of their lift."""
    flaps_down = actual_kt < _FLAPS_SPEED_KT and (keep_flaps or target_kt < PAPER.min_speed_kt(0, weight_lb))
    return Levers(int(flaps_down), flaps_down and target_kt < PAPER.gear_down_kt)
