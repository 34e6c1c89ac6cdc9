"""The JSBSim model that `template.xml` makes of a data sheet, with its engines, flaps, gear and speedbrake."""

import math
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import SEA_LEVEL_K
from rnp_envs.flight.model import Model
from rnp_envs.flight.state import IDLE_N2_PERCENT, N2_SPAN_PERCENT, Controls, Levers, Start, State
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip
from rnp_envs.flight.wind import Velocity

TRAVEL_RAD = Controls(elevator=0.45, aileron=0.35, rudder=0.45, throttle=0.0)
NEUTRAL_ALPHA_RAD = math.radians(4.0)  # where the elevator trims at zero

_SPEEDBRAKE_S = 3.0
_ADAMS_BASHFORTH_2 = 3  # at 15 Hz it is as exact as JSBSim's default is at 30
_TRIM_PASSES = 4
_LOAD = "inertia/pointmass-weight-lbs"
_THRUST = "external_reactions/thrust/magnitude"
_COEFFICIENTS = ("sheet/zero-lift", "sheet/max-lift", "sheet/zero-drag")

# Estimates of an airliner's proportions. Radii of gyration are shares of half the span, half the length and their mean.
_ROLL_GYRATION = 0.285
_PITCH_GYRATION = 0.36
_YAW_GYRATION = 0.46
_GEAR_HEIGHT = 0.075  # of the length, below the centre of gravity
_NOSE_WHEEL = 0.35  # of the length, ahead
_TAIL = 0.3  # of the length, aft
_WHEEL_TRACK = 0.11  # of the span, to each side
_NOSE_FIRST_DEG = -1.0  # the pitch and the bank at which another part touches before the main wheels
_TAIL_STRIKE_DEG = 11.5
_TIP_STRIKE_DEG = 13.0


class Inertias(NamedTuple):
    """In slug ft2."""

    roll: float
    pitch: float
    yaw: float


def inertias_of(aircraft: AircraftType) -> Inertias:
    mass_slug = aircraft.default_weight_lb / GRAVITY_FPS2
    half_span_ft = aircraft.span_m / M_PER_FT / 2
    half_length_ft = aircraft.length_m / M_PER_FT / 2
    return Inertias(
        roll=mass_slug * (_ROLL_GYRATION * half_span_ft) ** 2,
        pitch=mass_slug * (_PITCH_GYRATION * half_length_ft) ** 2,
        yaw=mass_slug * (_YAW_GYRATION * (half_span_ft + half_length_ft) / 2) ** 2,
    )


class SheetModel(Model):
    def contacts_ft(self) -> NDArray[np.float64]:
        length_ft = self.aircraft.length_m / M_PER_FT
        span_ft = self.aircraft.span_m / M_PER_FT
        wheels_ft = -_GEAR_HEIGHT * length_ft
        track_ft = _WHEEL_TRACK * span_ft
        nose_ft = wheels_ft - _NOSE_WHEEL * length_ft * math.tan(math.radians(_NOSE_FIRST_DEG))
        tail_ft = wheels_ft + _TAIL * length_ft * math.tan(math.radians(_TAIL_STRIKE_DEG))
        tip_ft = wheels_ft + (span_ft / 2 - track_ft) * math.tan(math.radians(_TIP_STRIKE_DEG))
        return np.array(
            [
                (-_NOSE_WHEEL * length_ft, 0.0, nose_ft),
                (0.0, -track_ft, wheels_ft),
                (0.0, track_ft, wheels_ft),
                (_TAIL * length_ft, 0.0, tail_ft),
                (0.0, -span_ft / 2, tip_ft),
                (0.0, span_ft / 2, tip_ft),
            ]
        )

    def put_in_flight(self, start: Start, air_fps: Velocity) -> Controls:
        """The trim has a closed form. Where idle is too much thrust, the flight starts at idle, gaining speed."""
        aircraft = self.aircraft
        derivatives = self.aircraft.derivatives
        path_rad = math.radians(self._place(start, air_fps))
        for axis in ("rate", "position"):
            self.fdm[f"simulation/integrator/{axis}/rotational"] = _ADAMS_BASHFORTH_2
        self._levers = Levers(int(start.flaps_down), start.gear_down)
        self._configure(float(start.flaps_down), float(start.gear_down), 0.0)
        self._set_load(start.weight_lb - _empty_lb(aircraft))
        self.fdm.run_ic()

        force_lb = self.fdm["aero/qbar-area"]
        alpha_rad = thrust_lb = 0.0
        for _ in range(_TRIM_PASSES):
            lift = (start.weight_lb * math.cos(path_rad) - thrust_lb * math.sin(alpha_rad)) / force_lb
            alpha_rad = (lift - aircraft.zero_lifts[start.flaps_down]) / derivatives.lift_per_alpha
            drag_lb = force_lb * (aircraft.zero_drag(self._stage, self._gear) + aircraft.induced_drag * lift**2)
            thrust_lb = (drag_lb + start.weight_lb * math.sin(path_rad)) / math.cos(alpha_rad)
        if lift > aircraft.max_lifts[start.flaps_down]:
            raise InputError(
                f"the {aircraft.title} stalls at {start.airspeed_fps:.0f} ft/s, {start.altitude_ft:,.0f} ft and "
                f"{start.weight_lb:,.0f} lb with flaps {aircraft.stages[start.flaps_down].name}"
            )
        calibrated_kt = self.fdm["velocities/vc-kts"]
        idle_lb, climb_lb = aircraft.engine.thrusts_lb(calibrated_kt, start.altitude_ft, start.atmosphere.deviation_c)
        self._power = clip((thrust_lb - idle_lb) / (climb_lb - idle_lb), 0.0, 1.0)
        self._burn(calibrated_kt, start.airspeed_fps, start.altitude_ft)
        moment = derivatives.pitch_per_alpha * (alpha_rad - NEUTRAL_ALPHA_RAD)
        elevator = -moment / derivatives.pitch_per_elevator / TRAVEL_RAD.elevator
        self._write({"ic/theta-deg": math.degrees(path_rad + alpha_rad), "fcs/elevator-cmd-norm": elevator})
        self.fdm.run_ic()
        return Controls(elevator, 0.0, 0.0, self._power)

    def resume(self, state: State, air_fps: Velocity) -> None:
        self._configure(state.stage, state.gear, state.speedbrake)
        self._power = (state.n2_percent - IDLE_N2_PERCENT) / N2_SPAN_PERCENT
        self._set_load(state.weight_lb - _empty_lb(self.aircraft))
        self._burn(state.calibrated_kt, state.airspeed_fps, state.altitude_ft)
        self._place_at(state, air_fps)

    def move(self, levers: Levers) -> None:
        self._levers = levers

    def _load(self) -> None:
        with TemporaryDirectory() as folder:  # JSBSim reads a model only from a file
            Path(folder, "sheet.xml").write_text(_model_text(self.aircraft), encoding="utf-8")
            self.fdm.set_aircraft_path(folder)
            self.fdm.load_model("sheet", add_model_to_path=False)
        self._set_load, self._set_thrust = self._setters((_LOAD, _THRUST))
        self._coefficients = self._setters(_COEFFICIENTS)
        self._empty_lb = _empty_lb(self.aircraft)

    def _drive(self, throttle: float, before: State, seconds: float) -> None:
        aircraft = self.aircraft
        if self._levers != (self._stage, self._gear, self._speedbrake):
            stage, gear_down, speedbrake = self._levers
            self._configure(
                _towards(self._stage, stage, seconds / aircraft.stage_s),
                _towards(self._gear, gear_down, seconds / aircraft.gear_s),
                _towards(self._speedbrake, speedbrake, seconds / _SPEEDBRAKE_S),
            )
        engine = aircraft.engine
        self._power += (
            (clip(throttle, 0.0, engine.go_around_share) - self._power) * seconds / (engine.spool_s + seconds / 2)
        )
        self._burn(before.calibrated_kt, before.airspeed_fps, before.altitude_ft)
        self._set_load(before.weight_lb - self._empty_lb - self._flow_lb_s * seconds)

    def _systems(self) -> tuple[float, ...]:
        n2_percent = IDLE_N2_PERCENT + N2_SPAN_PERCENT * self._power
        return n2_percent, self._flaps_deg, self._gear, self._stage, self._speedbrake, self._thrust_lb, self._flow_lb_s

    def _configure(self, stage: float, gear: float, speedbrake: float) -> None:
        aircraft = self.aircraft
        self._stage = stage
        self._gear = gear
        self._speedbrake = speedbrake
        self._flaps_deg = aircraft.between_stages(tuple(each.flaps_deg for each in aircraft.stages), stage)
        self._idle_flow_lb_s = aircraft.engine.idle_flow_lb_s(min(stage, 1.0))
        set_zero_lift, set_max_lift, set_zero_drag = self._coefficients
        set_zero_lift(aircraft.between_stages(aircraft.zero_lifts, stage))
        set_max_lift(aircraft.between_stages(aircraft.max_lifts, stage))
        set_zero_drag(aircraft.zero_drag(stage, gear, speedbrake))

    def _burn(self, calibrated_kt: float, airspeed_fps: float, altitude_ft: float) -> None:
        """Set the thrust and the fuel flow for the present power."""
        engine = self.aircraft.engine
        atmosphere = self._atmosphere
        indicated_ft = atmosphere.indicated_ft(altitude_ft)
        idle_lb, climb_lb = engine.thrusts_lb(calibrated_kt, indicated_ft, atmosphere.deviation_c)
        above_idle_lb = self._power * (climb_lb - idle_lb)
        per_thrust_per_s = engine.flow_per_thrust_per_s(
            airspeed_fps, atmosphere.temperature_k(indicated_ft) / SEA_LEVEL_K
        )
        self._thrust_lb = idle_lb + above_idle_lb
        self._flow_lb_s = self._idle_flow_lb_s + per_thrust_per_s * above_idle_lb
        self._set_thrust(self._thrust_lb)


def _towards(position: float, lever: float, most: float) -> float:
    """It ends exactly at the lever's value."""
    return clip(float(lever), position - most, position + most)


def _empty_lb(aircraft: AircraftType) -> float:
    """Any weight under the lightest flown will do: the rest is a point mass."""
    return aircraft.min_weight_lb / 2


@lru_cache(maxsize=32)
def _model_text(aircraft: AircraftType) -> str:
    import jinja2  # the paper's aircraft starts sooner without it

    return jinja2.Template(Path(__file__).with_name("template.xml").read_text(encoding="utf-8")).render(
        sheet=aircraft,
        inertias=inertias_of(aircraft),
        empty_lb=_empty_lb(aircraft),
        travel=TRAVEL_RAD,
        neutral_alpha_rad=NEUTRAL_ALPHA_RAD,
    )
