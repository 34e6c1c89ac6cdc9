"""The landing env: from the glide path to touchdown."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rnp_envs.envs.base import FlightEnv, Step
from rnp_envs.envs.landing_rules import SAFE_LANDING, Final, Position, Touchdown, verdict
from rnp_envs.envs.landing_starts import (
    MAX_OFFSET_M,
    MAX_PATH_ERROR_M,
    SAARBRUECKEN_09,
    LandingStart,
    draw_wind_components,
    runway_wind,
)
from rnp_envs.errors import InputError
from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import DEFAULT_PHYSICS_HZ, State, physics_steps
from rnp_envs.flight.record import Flight, to_columns
from rnp_envs.flight.units import M_PER_FT, wrap_deg
from rnp_envs.flight.wind import Weather, Wind, as_weather, draw_wind
from rnp_envs.policy import Vector
from rnp_envs.procedures.procedure import Runway

LANDING_HZ = 10
LANDING_REWARD = 100.0

LANDING_LAYOUT = Layout(
    distance_m=6000.0,
    offset_m=200.0,
    path_error_m=60.0,
    wheel_height_m=300.0,
    ground_speed_mps=150.0,  # along the runway
    offset_rate_mps=15.0,
    path_error_rate_mps=6.0,
    climb_mps=8.0,
    airspeed_mps=150.0,
    speed_error_mps=8.0,  # true airspeed, over the approach speed
    heading_error_deg=20.0,
    bank_deg=25.0,
    pitch_deg=10.0,
    roll_rate_rad_s=0.25,
    pitch_rate_rad_s=0.1,
    yaw_rate_rad_s=0.1,
    alpha_deg=10.0,
    sideslip_deg=8.0,
    n2_percent=150.0,
    trim_alpha_deg=10.0,
    trim_elevator=1.0,
    trim_throttle=1.0,
)

_START_OPTIONS = tuple(field.name for field in fields(LandingStart))
_WIND_OPTIONS = ("headwind_kt", "crosswind_kt")


class LandingEnv(FlightEnv):
    """Fly down the glide path and touch down, with the flaps and the gear down, ten times a second.

    Action: elevator, aileron, rudder and throttle, each from -1 to 1. The elevator is added to its trim.

    Observation: `env.layout.names`, squashed to between -1 and 1. The sensors are perfect.

    Reward: up to -0.1 a step for being off the path and the centreline; at the end, 100 for a safe landing, or -100.

    Ends: at the first contact with the ground, with "landed" if it is within `SAFE_LANDING` and on the main wheels,
    and otherwise with "landed_short", "landed_long", "landed_off_centre", "landed_hard", "landed_banked" or
    "airframe_strike"; in the air, with "lost_control", "left_final" or "overflew", or truncated with "time_limit".
    The last `info` has `touchdown_distance_m`, `touchdown_offset_m` and `touchdown_sink_mps`: NaN if it never landed.

    Args:
        runway: Any runway. The default is Saarbrücken's 09.
        wind: By default each flight draws a wind within 25 kt head, 10 kt tail and 15 kt cross, and its turbulence.

    Reset options: the fields of `LandingStart`, of which the weight and the offsets are otherwise drawn; `wind`, or
    `headwind_kt` and `crosswind_kt`; and `state`, the `State` of another flight to carry on from, in the same `wind`.
    """

    def __init__(
        self,
        runway: Runway = SAARBRUECKEN_09,
        wind: str | Weather | None = None,
        physics_hz: int = DEFAULT_PHYSICS_HZ,
        render_mode: str | None = None,
    ) -> None:
        if not isinstance(runway, Runway):
            raise InputError(f"runway must be a Runway, not {runway!r}")
        physics_steps(physics_hz, LANDING_HZ)
        self.runway, self._final, self._physics_hz = runway, Final(runway), physics_hz
        self._weather = None if wind is None else as_weather(wind)
        super().__init__(LANDING_LAYOUT, Box(-1.0, 1.0, (4,), np.float32), render_mode)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, (*_START_OPTIONS, *_WIND_OPTIONS, "wind", "state"))
        self._wind = self._choose_wind(options)
        self._start = self._choose_start(options)
        start = self._start.on(self._final, self._wind)
        self.aircraft = aircraft = self._launch(start, self._wind, LANDING_HZ, self._physics_hz)
        self._start.require_flare(aircraft.trim.elevator)
        self._speed_kt = self._start.calibrated_kt
        self._trim = (aircraft.state.alpha_deg, aircraft.trim.elevator, aircraft.trim.throttle)
        if "state" in options:
            aircraft.resume(options["state"])
        state = aircraft.state
        self._states, self._positions = [state], [self._locate(state)]
        self._touchdown: Touchdown | None = None
        self._time_limit_s = state.time_s + 120.0 - self._positions[0].distance_m / 20.0  # even into a gale
        return self._observe(state, self._positions[0]), state.info()

    def step(self, action: Any) -> Step:
        elevator, aileron, rudder, throttle = self._continuous(action)
        state = self.aircraft.step(self.aircraft.trim.elevator + elevator, aileron, rudder, (throttle + 1) / 2)
        position = self._locate(state)
        if position.wheel_height_m <= 0 or position.airframe_height_m <= 0:
            state, position = self._first_contact(state, position)
            self._touchdown = Touchdown.at(state, position)
            self.end_reason = verdict(SAFE_LANDING.margins(self._touchdown, self.runway))
            self.is_success = self.end_reason == "landed"
        else:
            self.end_reason = self._airborne_end(state, position)
        self._states.append(state)
        self._positions.append(position)

        reward = -0.05 * (math.tanh(abs(position.offset_m) / 30) + math.tanh(abs(position.path_error_m) / 15))
        if self.end_reason:
            reward += LANDING_REWARD if self.is_success else -LANDING_REWARD
        return self._conclude(self._observe(state, position), reward, state)

    def flight(self) -> Flight:
        """The record, with the fields of `Position`. A touchdown is its last sample: see `Touchdown.of`."""
        margins = SAFE_LANDING.margins(self._touchdown, self.runway) if self._touchdown else {}
        unjudged = np.full(len(self._states) - 1, np.nan)
        return Flight(
            to_columns(self._states) | to_columns(self._positions),
            self._wind,
            self.end_reason,
            self.is_success,
            {rule: np.append(unjudged, margin) for rule, margin in margins.items()},
        )

    def _choose_wind(self, options: dict[str, Any]) -> Wind:
        components = {name: options[name] for name in _WIND_OPTIONS if name in options}
        if components and "wind" in options:
            raise InputError("give either the reset option wind, or headwind_kt and crosswind_kt")
        weather = options.get("wind", self._weather)
        if components or weather is None:
            return runway_wind(self.runway, **draw_wind_components(self.np_random) | components)
        return draw_wind(weather, self.np_random)

    def _choose_start(self, options: dict[str, Any]) -> LandingStart:
        given = {name: options[name] for name in _START_OPTIONS if name in options}
        if "state" not in options:
            return LandingStart.drawn(self.np_random, **given)
        if fixed := [name for name in given if name != "speed_kt"]:
            raise InputError(f"the reset option state already sets {fixed[0]}")
        return LandingStart.abeam(options["state"], self._final, **given)

    def _locate(self, state: State) -> Position:
        wheels_ft, airframe_ft = self.aircraft.clearances_ft(state)
        return Position(*self._final.locate(state), wheels_ft * M_PER_FT, airframe_ft * M_PER_FT)

    def _first_contact(self, state: State, position: Position) -> tuple[State, Position]:
        """The moment within the last step at which the lowest part reached the ground."""
        before = self._states[-1]
        above_m, below_m = (min(at.wheel_height_m, at.airframe_height_m) for at in (self._positions[-1], position))
        change = State(*np.subtract(state, before))
        change = change._replace(heading_deg=wrap_deg(change.heading_deg), lon_deg=wrap_deg(change.lon_deg))
        contact = State(*(before + np.multiply(change, above_m / (above_m - below_m))).tolist())
        contact = contact._replace(heading_deg=contact.heading_deg % 360)
        return contact, self._locate(contact)

    def _airborne_end(self, state: State, position: Position) -> str | None:
        if not (abs(state.bank_deg) < 75.0 and abs(state.pitch_deg) < 40.0 and state.calibrated_kt > 110.0):
            return "lost_control"
        if abs(position.offset_m) > MAX_OFFSET_M or abs(position.path_error_m) > MAX_PATH_ERROR_M:
            return "left_final"
        if position.distance_m > self.runway.length_ft * M_PER_FT:
            return "overflew"
        return "time_limit" if state.time_s >= self._time_limit_s else None

    def _observe(self, state: State, position: Position) -> Vector:
        along_mps, across_mps = self._final.resolve_mps(state.north_fps, state.east_fps)
        climb_mps, airspeed_mps = state.climb_fps * M_PER_FT, state.airspeed_fps * M_PER_FT
        return self.layout.encode(
            (
                *position[:4],
                along_mps,
                across_mps,
                climb_mps + along_mps * self._final.slope,
                climb_mps,
                airspeed_mps,
                airspeed_mps * (1 - self._speed_kt / state.calibrated_kt),
                wrap_deg(state.heading_deg - self.runway.heading_deg),
                state.bank_deg,
                state.pitch_deg,
                state.roll_rate_rad_s,
                state.pitch_rate_rad_s,
                state.yaw_rate_rad_s,
                state.alpha_deg,
                state.sideslip_deg,
                state.n2_percent,
                *self._trim,
            )
        )

    def _summary(self) -> dict[str, Any]:
        names = ("distance_m", "offset_m", "sink_mps")
        return {f"touchdown_{name}": getattr(self._touchdown, name, math.nan) for name in names}
