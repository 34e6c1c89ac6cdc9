"""The landing env: from the glide path to touchdown."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rnp_envs.envs.base import FlightEnv, Step
from rnp_envs.envs.landing_flight import LANDING_HZ, LandingFlight, landing_layout
from rnp_envs.envs.landing_rules import CONTACT_RULES, Final
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09, LandingStart, draw_wind_components, runway_wind
from rnp_envs.envs.reward_terms import RewardChoice, RewardTerm, choose_terms
from rnp_envs.errors import InputError
from rnp_envs.features import ObservationChoice, choose_layout
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.fleet import AircraftChoice
from rnp_envs.flight.record import Flight, to_columns
from rnp_envs.flight.wind import Wind, WindChoice, as_weather, draw_wind
from rnp_envs.guidance.rules import NOT_JUDGED
from rnp_envs.pilot.boarding import cockpit_of
from rnp_envs.policy import Vector
from rnp_envs.procedures.procedure import Runway

_OFFSET_SCALE_M = 30.0
_PATH_ERROR_SCALE_M = 15.0
_START_OPTIONS = tuple(field.name for field in fields(LandingStart) if field.name != "aircraft")
_WIND_OPTIONS = ("headwind_kt", "crosswind_kt")

REWARDS = {
    "shaped": (
        RewardTerm("off_centre", -0.05, lambda landing: math.tanh(abs(landing.position.offset_m) / _OFFSET_SCALE_M)),
        RewardTerm(
            "off_path", -0.05, lambda landing: math.tanh(abs(landing.position.path_error_m) / _PATH_ERROR_SCALE_M)
        ),
        RewardTerm("landed", 100.0, lambda landing: landing.end_reason == "landed"),
        RewardTerm("failed", -100.0, lambda landing: landing.end_reason not in (None, "landed")),
    )
}


class LandingEnv(FlightEnv):
    """Fly down the glide path and touch down, with the flaps and the gear down, ten times a second.

    Action: elevator, aileron, rudder and throttle, each from -1 to 1. The elevator is added to its trim. With a data
    sheet they go through fly-by-wire, as a load factor, a roll rate, a sideslip and an acceleration.

    Observation: the features in `landing_flight.py`, squashed to between -1 and 1. The sensors are perfect.

    Reward: up to -0.1 a step for being off the path and the centreline; at the end, 100 for a safe landing, or -100.

    Ends: at the first contact with the ground, with "landed" if it is within `SAFE_LANDING` and on the main wheels,
    and otherwise with "landed_short", "landed_long", "landed_off_centre", "landed_hard", "landed_banked" or
    "airframe_strike"; in the air, with "lost_control", "left_final" or "overflew", or truncated with "time_limit".
    The last `info` has `touchdown_distance_m`, `touchdown_offset_m` and `touchdown_sink_mps`: NaN if it never landed.
    Until then they are infinite.

    Args:
        runway: Any runway. The default is Saarbrücken's 09.
        wind: By default each flight draws a wind within 25 kt head, 10 kt tail and 15 kt cross, and its turbulence.
        aircraft: A type's name, a data sheet, or "fleet" to draw a type for each episode.
        reward: "shaped", a function of the `LandingFlight`, or a list of `RewardTerm`s.
        observation: "default", or a list of `Feature`s and their names.
        temperature_c: At the runway; by default the standard one.
        physics_hz: By default 30 for the paper's aircraft, and 20 for the others.
        render_mode: None or "rgb_array".

    Reset options: the fields of `LandingStart`, of which the weight and the offsets are otherwise drawn; `wind`, or
    `headwind_kt` and `crosswind_kt`; and `state`, the `State` of another flight to carry on from, in the same `wind`.
    """

    def __init__(
        self,
        runway: Runway = SAARBRUECKEN_09,
        wind: WindChoice | None = None,
        *,
        aircraft: AircraftChoice = "paper",
        reward: RewardChoice = "shaped",
        observation: ObservationChoice = "default",
        temperature_c: float | None = None,
        physics_hz: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if not isinstance(runway, Runway):
            raise InputError(f"runway must be a Runway, not {runway!r}")
        super().__init__(aircraft, temperature_c, LANDING_HZ, physics_hz, render_mode)
        self.runway = runway
        self._final = Final(runway)
        self._weather = None if wind is None else as_weather(wind)
        layout = choose_layout(observation, {"default": landing_layout(self.fleet[0])})
        self._declare(layout, Box(-1.0, 1.0, (4,), np.float32), choose_terms(reward, REWARDS))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, (*_START_OPTIONS, *_WIND_OPTIONS, "wind", "state"))
        wind = self._choose_wind(options)
        start = self._choose_start(options)
        atmosphere = Atmosphere.reported(self._temperature_c, self.runway.elevation_ft)
        aircraft = self._launch(start.on(self._final, wind, atmosphere), wind)
        start.require_flare(aircraft.trim.elevator)
        trim = (aircraft.state.alpha_deg, aircraft.trim)
        if "state" in options:
            aircraft.resume(options["state"])
        self.cockpit = cockpit_of(aircraft.type)(aircraft)
        self.landing = LandingFlight(self.cockpit, self._final, start.calibrated_kt, CONTACT_RULES, *trim)
        self._states = [self.landing.state]
        self._positions = [self.landing.position]
        return self.layout.observe(self.landing), self._first_info(dict.fromkeys(CONTACT_RULES, NOT_JUDGED))

    def step(self, action: Any) -> Step:
        self._require_flying()
        landing = self.landing
        landing.step(self._continuous(action))
        self._states.append(landing.state)
        self._positions.append(landing.position)
        self.end_reason = landing.end_reason
        self.is_success = self.end_reason == "landed"
        margins = landing.margins or dict.fromkeys(CONTACT_RULES, NOT_JUDGED)
        return self._conclude(self.layout.observe(landing), self._rewards(landing), landing.state, margins)

    def flight(self) -> Flight:
        """The record, with the fields of `RunwayPosition`. A touchdown is its last sample: see `Touchdown.of`."""
        columns = to_columns(self._states) | to_columns(self._positions)
        margins = self.landing.margin_series(len(self._states))
        return Flight(columns, self.aircraft.wind, self.end_reason, self.is_success, margins)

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
            return LandingStart.drawn(self.np_random, self._draw_type(), **given)
        if fixed := [name for name in given if name != "speed_kt"]:
            raise InputError(f"the reset option state already sets {fixed[0]}")
        return LandingStart.abeam(options["state"], self._final, self._draw_type(), **given)

    def _info(self, *parts: Any) -> dict[str, Any]:
        info = super()._info(*parts)
        missing = math.nan if self.end_reason else NOT_JUDGED  # Gymnasium's checker finds no NaN equal to itself
        for name in ("distance_m", "offset_m", "sink_mps"):
            info[f"touchdown_{name}"] = getattr(self.landing.touchdown, name, missing)
        return info
