"""The cockpit of every type that has a data sheet. Its actions and features mean the same in all of them."""

import math
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rnp_envs.features import Feature, Layout
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.state import Levers, State
from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, clip, standard_ratios, wrap_deg
from rnp_envs.pilot.cockpit import Cockpit, Errors
from rnp_envs.pilot.fly_by_wire import FlyByWire


class Authority(NamedTuple):
    """What an action of 1 asks for."""

    load_g: float
    roll_rate_deg_s: float
    acceleration_g: float
    sideslip_deg: float = 0.0


PILOT_AUTHORITY = Authority(load_g=0.15, roll_rate_deg_s=4.2, acceleration_g=0.05)
LANDING_AUTHORITY = Authority(load_g=0.4, roll_rate_deg_s=10.0, acceleration_g=0.1, sideslip_deg=8.0)

_TURN_BANK_DEG = 25.0
_HEADING_GAIN_PER_S = 0.15
_ALTITUDE_GAIN_PER_S = 0.15
_CLIMB_CORRECTION_FPS = 20.0
_UNPOWERED_CORRECTION_FPS = 3.0  # a smaller correction of height is left to the speed, so gusts stay off the throttle
_RETRACTION_MARGIN_KT = 8.0  # over the speed at which the stage was selected

FLEET_LAYOUT = Layout(
    Feature("bank_gap_fine_deg", 2.0, lambda cockpit: cockpit.errors.wanted_bank_deg - cockpit.state.bank_deg),
    Feature("bank_gap_deg", 12.0, lambda cockpit: cockpit.errors.wanted_bank_deg - cockpit.state.bank_deg),
    Feature("climb_gap_fine_fps", 2.5, lambda cockpit: cockpit.errors.wanted_climb_fps - cockpit.state.climb_fps),
    Feature("climb_gap_fps", 12.0, lambda cockpit: cockpit.errors.wanted_climb_fps - cockpit.state.climb_fps),
    Feature("airspeed_error_fine_fps", 5.0, lambda cockpit: cockpit.errors.airspeed_fps),
    Feature("airspeed_error_fps", 25.0, lambda cockpit: cockpit.errors.airspeed_fps),
    Feature("roll_rate_rad_s", 0.1, lambda cockpit: cockpit.state.roll_rate_rad_s),
    Feature("last_pitch", 1.0, lambda cockpit: cockpit.action[0]),
    Feature("last_roll", 1.0, lambda cockpit: cockpit.action[1]),
    Feature("last_thrust", 1.0, lambda cockpit: cockpit.action[2]),
)


class FleetCockpit(Cockpit):
    """The action is pitch (a load factor, positive down), roll (a rate) and thrust (an acceleration).

    With no action the aircraft holds its climb rate and its bank, and has the thrust that the targets' own climb and
    acceleration take in still air.

    Attributes:
        most_lever: The thrust lever's forward stop, which a go-around moves. Idle is 0, and climb power 1.
    """

    layouts: ClassVar[dict[str, Layout]] = {"default": FLEET_LAYOUT}
    action_size = 3
    rides_out_gusts = True
    tolerances: ClassVar[dict[str, float]] = {"heading_deg": 2.0, "altitude_ft": 20.0, "airspeed_fps": 5.0}

    def __init__(self, aircraft: Aircraft, sensors: Sensors | None = None) -> None:
        self._fly_by_wire = FlyByWire(aircraft.type)
        self._selection_kt = aircraft.type.selection_speeds_kt(aircraft.state.weight_lb)
        self.most_lever = 1.0
        super().__init__(aircraft, sensors)

    def fly(self, action: Sequence[float]) -> State:
        self.previous_action = self.action
        self.action = action
        if self.flaps_follow_speed:
            self._schedule_flaps()
        pitch, roll, thrust = action
        correction_fps = self.errors.wanted_climb_fps - self.targets.climb_fps
        powered_fps = correction_fps - clip(correction_fps, -_UNPOWERED_CORRECTION_FPS, _UNPOWERED_CORRECTION_FPS)
        return self._step(PILOT_AUTHORITY, pitch, roll, 0.0, thrust, self.targets.climb_fps + powered_fps)

    def land(self, action: Sequence[float]) -> State:
        """Yaw asks for a sideslip, and is positive with the nose to the left."""
        pitch, roll, yaw, thrust = action
        return self._step(LANDING_AUTHORITY, pitch, roll, yaw, thrust, self.targets.climb_fps)

    def _step(
        self, authority: Authority, pitch: float, roll: float, yaw: float, thrust: float, climb_fps: float
    ) -> State:
        aircraft = self.aircraft
        before = self.state
        sheet = aircraft.type
        atmosphere = aircraft.start.atmosphere
        temperature, pressure = standard_ratios(before.altitude_ft)
        equivalent_kt_per_fps = math.sqrt(pressure / temperature / atmosphere.stretch(before.altitude_ft)) / FPS_PER_KT
        elevator, aileron, rudder = self._fly_by_wire.surfaces(
            before,
            sheet.lift_per_coefficient_lb(before.airspeed_fps * equivalent_kt_per_fps),
            -authority.load_g * pitch,
            math.radians(authority.roll_rate_deg_s * roll),
            math.radians(authority.sideslip_deg * yaw),
        )

        steady_kt = self._steady_fps * equivalent_kt_per_fps
        lift_lb = before.weight_lb / math.cos(math.radians(self.targets.bank_deg))
        drag_lb = sheet.drag_lb(sheet.zero_drag(before.stage, before.gear, before.speedbrake), steady_kt, lift_lb)
        acceleration_g = self.targets.acceleration_fps2 / GRAVITY_FPS2 + authority.acceleration_g * thrust
        thrust_lb = drag_lb + before.weight_lb * (acceleration_g + climb_fps / self._steady_fps)
        idle_lb, climb_lb = sheet.engine.thrusts_lb(steady_kt, before.altitude_ft, atmosphere.deviation_c)
        lever = (thrust_lb - idle_lb) / (climb_lb - idle_lb)

        state = self._sense(aircraft.step(elevator, aileron, rudder, clip(lever, 0.0, self.most_lever)))
        self._filter_gusts(before)
        return state

    def _schedule_flaps(self) -> None:
        state = self.state
        aircraft = self.aircraft
        kt_per_fps = state.calibrated_kt / state.airspeed_fps
        target_kt = self.targets.airspeed_fps * kt_per_fps
        steady_kt = self.steady_kt
        stage = aircraft.levers.stage
        if stage < len(self._selection_kt) and max(target_kt, steady_kt) < self._selection_kt[stage]:
            stage += 1
        elif stage and min(target_kt - _RETRACTION_MARGIN_KT, steady_kt) > self._selection_kt[stage - 1]:
            stage -= 1
        else:
            return
        aircraft.levers = Levers(stage, stage >= aircraft.type.gear_stage)

    def _errors(self) -> Errors:
        state = self.state
        heading_deg, altitude_ft, airspeed_fps, climb_fps, bank_deg, _ = self.targets
        if self.flaps_follow_speed and airspeed_fps < self._steady_fps:  # the speed target waits for the flaps
            slowest_kt = self.aircraft.type.min_speed_kt(state.stage, state.weight_lb)
            airspeed_fps = max(airspeed_fps, slowest_kt * state.airspeed_fps / state.calibrated_kt)
        heading_error_deg = wrap_deg(heading_deg - state.heading_deg)
        altitude_error_ft = altitude_ft - state.altitude_ft
        turn_deg = _HEADING_GAIN_PER_S * heading_error_deg * state.airspeed_fps / GRAVITY_FPS2
        return Errors(
            heading_error_deg,
            altitude_error_ft,
            airspeed_fps - self._steady_fps,
            bank_deg + clip(turn_deg, -_TURN_BANK_DEG, _TURN_BANK_DEG),
            climb_fps + clip(_ALTITUDE_GAIN_PER_S * altitude_error_ft, -_CLIMB_CORRECTION_FPS, _CLIMB_CORRECTION_FPS),
        )
