"""One flight of one aircraft through the air, in JSBSim."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.model import Model
from rnp_envs.flight.sheet_model import SheetModel
from rnp_envs.flight.state import Levers, Start, State
from rnp_envs.flight.stock_model import StockModel
from rnp_envs.flight.wind import Air, Velocity, Wind

STOCK_PHYSICS_HZ = 30
_LEAST_PHYSICS_HZ = 15
_UPSET_BANK_DEG = 75.0
_UPSET_PITCH_DEG = 40.0
_UPSET_SPEED_KT = 400.0
_UPSET_SPEED_SHARE = 0.71  # of the reference speed


def physics_rate_hz(physics_hz: int | None, control_hz: int, aircraft: AircraftType) -> int:
    """The rate that was given, checked; or else the lowest that is exact enough for the type."""
    if physics_hz is None:
        return STOCK_PHYSICS_HZ if aircraft.is_stock else control_hz * math.ceil(_LEAST_PHYSICS_HZ / control_hz)
    if not isinstance(physics_hz, int) or not _LEAST_PHYSICS_HZ <= physics_hz <= 1000 or physics_hz % control_hz:
        raise InputError(
            f"physics_hz must be a multiple of {control_hz} from {_LEAST_PHYSICS_HZ} to 1000, not {physics_hz!r}"
        )
    return physics_hz


class Aircraft:
    """One flight. It can be copied or pickled: the copy flies the same inputs again, as JSBSim has no snapshot.

    Args:
        start: The type, and where it starts.
        wind: The steady wind and the turbulence.
        rng: Draws the gusts.
        control_hz: How often the controls move.
        physics_hz: By default 30 for the paper's aircraft, and at least 15 for the others.
        after: A finished flight, whose JSBSim instance this one takes over if it can. That saves most of the cost of
            starting, but rounding errors then depend on the earlier flight.

    Attributes:
        state: The true state after the last step.
        trim: The controls that hold the starting state.
        air_fps: The air's velocity during the last step.
    """

    state: State
    air_fps: Velocity

    def __init__(
        self,
        start: Start,
        wind: Wind,
        rng: np.random.Generator,
        *,
        control_hz: int,
        physics_hz: int | None = None,
        after: Aircraft | None = None,
    ) -> None:
        self.start = start
        self.type = start.aircraft
        self.wind = wind
        self.levers = Levers(int(start.flaps_down), start.gear_down)
        self._physics_hz = physics_rate_hz(physics_hz, control_hz, self.type)
        self._slowest_kt = round(_UPSET_SPEED_SHARE * self.type.reference_speed_kt)
        self._air = Air(wind, 1 / control_hz, rng)
        self._resumed: State | None = None
        self._inputs: list[tuple[tuple[float, ...], Velocity, Levers, int]] = []  # of each `_advance`
        self.set_rate(control_hz)
        self._launch(after._model if after and after._can_serve(self) else None)

    def set_rate(self, control_hz: int) -> None:
        self._substeps = physics_rate_hz(self._physics_hz, control_hz, self.type) // control_hz
        self._air.set_step(1 / control_hz)

    def step(self, elevator: float, aileron: float, rudder: float, throttle: float) -> State:
        """Hold the controls (see `Controls`) for one control step."""
        state = self.state
        self.air_fps = self._air.sample(
            state.altitude_ft - self.start.terrain_ft, state.airspeed_fps, state.heading_deg
        )
        controls = (elevator, aileron, rudder, throttle)
        self._inputs.append((controls, self.air_fps, self.levers, self._substeps))
        return self._advance(controls, self.air_fps, self.levers, self._substeps)

    def resume(self, state: State) -> None:
        """Carry on from the state of another flight, instead of from the start."""
        height_ft = state.altitude_ft - self.start.terrain_ft
        north_fps, east_fps, down_fps = _air_fps(state)
        steady_north_fps, steady_east_fps = self.wind.steady_fps(height_ft)
        self._air.blow(
            (north_fps - steady_north_fps, east_fps - steady_east_fps, down_fps), height_ft, state.heading_deg
        )
        self._resumed = state
        self._launch(self._model)

    def out_of_control(self) -> bool:
        """It is early enough that the state is still finite."""
        state = self.state
        return not (
            -_UPSET_BANK_DEG < state.bank_deg < _UPSET_BANK_DEG
            and -_UPSET_PITCH_DEG < state.pitch_deg < _UPSET_PITCH_DEG
            and self._slowest_kt < state.calibrated_kt < _UPSET_SPEED_KT
        )

    def upset(self, least_height_ft: float = 100.0) -> str | None:
        """Why an airborne flight cannot go on, if it cannot."""
        if self.state.altitude_ft - self.start.terrain_ft < least_height_ft:
            return "ground"
        return "lost_control" if self.out_of_control() else None

    def clearances_ft(self, state: State) -> tuple[float, float]:
        """The height above the ground of the lower main wheel, and of the lowest other part: nose wheel, tail or tip.

        It is geometry alone, so JSBSim's costly ground reactions stay off, and a flight must end at the first contact.
        """
        pitch_rad = math.radians(state.pitch_deg)
        bank_rad = math.radians(state.bank_deg)
        cos_pitch = math.cos(pitch_rad)
        up = (-math.sin(pitch_rad), -cos_pitch * math.sin(bank_rad), cos_pitch * math.cos(bank_rad))
        nose_ft, left_ft, right_ft, *others_ft = self._contacts_ft.dot(up).tolist()
        height_ft = state.altitude_ft - self.start.terrain_ft
        return height_ft + min(left_ft, right_ft), height_ft + min(nose_ft, *others_ft)

    @cached_property
    def _contacts_ft(self) -> NDArray[np.float64]:
        """As they are when the landing begins. The centre of gravity moves with the fuel, and a copy must keep them."""
        return self._model.contacts_ft()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_model"}

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        self._launch(None)
        for inputs in self._inputs:
            self._advance(*inputs)
        self.air_fps = values["air_fps"]

    def _can_serve(self, other: Aircraft) -> bool:
        """A resumed flight leaves its bank and rates in JSBSim's initial conditions, and a hot or cold day its air."""
        is_clean = self._resumed is None and not self.start.atmosphere.deviation_c
        return is_clean and self.type is other.type and self._physics_hz == other._physics_hz

    def _launch(self, model: Model | None) -> None:
        start = self.start
        self._model = model or (StockModel if self.type.is_stock else SheetModel)(self.type, self._physics_hz)
        self._moved = Levers(int(start.flaps_down), start.gear_down)
        self.air_fps = (*self.wind.steady_fps(start.altitude_ft - start.terrain_ft), 0.0)
        self.trim = self._model.put_in_flight(start, self.air_fps)
        self._physics_steps = 0
        fuel_used_lb = 0.0
        if resumed := self._resumed:
            self.air_fps = _air_fps(resumed)
            self._model.resume(resumed, self.air_fps)
            self._physics_steps = round(resumed.time_s * self._physics_hz)
            fuel_used_lb = resumed.fuel_used_lb
        self.state = self._model.read(self._physics_steps / self._physics_hz, fuel_used_lb, 0.0)

    def _advance(self, controls: tuple[float, ...], air_fps: Velocity, levers: Levers, steps: int) -> State:
        model = self._model
        if levers != self._moved:
            model.move(levers)
            self._moved = levers
        model.advance(controls, air_fps, self.state, steps)
        self._physics_steps += steps
        self.state = model.read(
            self._physics_steps / self._physics_hz, self.state.fuel_used_lb, steps / self._physics_hz
        )
        return self.state


def _air_fps(state: State) -> Velocity:
    """The velocity of the air: the aircraft's over the ground, less its own through the air."""
    angles_deg = (state.alpha_deg, state.sideslip_deg, state.bank_deg, state.pitch_deg, state.heading_deg)
    alpha, sideslip, bank, pitch, heading = np.exp(1j * np.radians(angles_deg))  # each turns a plane by its angle
    forward_down = alpha * sideslip.real
    right_down = complex(sideslip.imag, forward_down.imag) * bank
    forward_down = complex(forward_down.real, right_down.imag) / pitch
    north_east = complex(forward_down.real, right_down.real) * heading
    return (
        float(state.north_fps - state.airspeed_fps * north_east.real),
        float(state.east_fps - state.airspeed_fps * north_east.imag),
        float(-state.climb_fps - state.airspeed_fps * forward_down.imag),
    )
