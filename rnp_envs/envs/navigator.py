"""Follows one flight along a procedure: where it is, which rules it keeps, and when it is over."""

import math
from typing import NamedTuple

from rnp_envs.flight.aircraft import FULL_FLAPS_DEG, State
from rnp_envs.flight.record import Flight, to_columns
from rnp_envs.flight.units import M_PER_FT, wrap_deg
from rnp_envs.flight.wind import Wind
from rnp_envs.guidance.corridor import Corridor, Station, energy_height_ft
from rnp_envs.guidance.path import Position
from rnp_envs.guidance.rules import Referee, gradient_limit_percent
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.geometry import Line

_SLOWEST_PROGRESS_MPS = 45.0  # half the landing speed; it sets the time limit


class Situation(NamedTuple):
    """What observations and rewards are made from."""

    state: State
    position: Position
    station: Station
    mean_airspeed_fps: float  # relative to the steady wind, so free of the gusts
    energy_ft: float  # at that airspeed
    drift_m: float  # the offset from the path 8 s from now, if the track's error stays
    floor_ft: float  # the corridor's, raised where this leg may not descend any further


class Navigator:
    """Give it the state after every pilot step.

    Attributes:
        end_reason: "arrived", "left_area", "time_limit", or None while the flight goes on.
    """

    def __init__(self, corridor: Corridor, wind: Wind, state: State) -> None:
        self.corridor, self.wind = corridor, wind
        self.procedure, self.path = corridor.procedure, corridor.path
        self.area = ProtectionArea(self.procedure, self.path.legs)
        self.referee = Referee(self.procedure, self.path, self.area)
        self._time_limit_s = 60 + self.path.length_m / _SLOWEST_PROGRESS_MPS
        self.states: list[State] = []
        self._positions: list[Position] = []
        self.end_reason: str | None = None
        self.follow(state)

    def follow(self, state: State) -> None:
        position = self.path.locate(state.lat_deg, state.lon_deg, self._positions[-1].piece if self._positions else 0)
        self.states.append(state)
        self._positions.append(position)
        self.referee.judge(state, position)
        if self.referee.arrived:
            self.end_reason = "arrived"
        elif self.referee.left_area:
            self.end_reason = "left_area"
        elif state.time_s >= self._time_limit_s:
            self.end_reason = "time_limit"

    @property
    def compliant(self) -> bool:
        return self.end_reason == "arrived" and min(self.referee.worst().values()) >= 0

    def situation(self) -> Situation:
        state, position = self.states[-1], self._positions[-1]
        station = self.corridor.at(position.along_m)
        north_fps, east_fps = self.wind.steady_fps(state.altitude_ft - self.procedure.terrain_ft)
        airspeed_fps = math.hypot(state.north_fps - north_fps, state.east_fps - east_fps, state.climb_fps)
        floor_ft = station.floor_ft
        if (limit_percent := gradient_limit_percent(self.procedure, position.leg)) is not None:
            steepest_ft = self.path.legs[position.leg].length_m / M_PER_FT * limit_percent / 100
            floor_ft = max(floor_ft, self.referee.leg_entry_ft - steepest_ft + 50.0)
        energy_ft = energy_height_ft(state.altitude_ft, airspeed_fps)
        course_rad = math.radians(station.course_deg)
        across_fps = state.east_fps * math.cos(course_rad) - state.north_fps * math.sin(course_rad)
        drift_m = position.offset_m + 8 * across_fps * M_PER_FT
        return Situation(state, position, station, airspeed_fps, energy_ft, drift_m, floor_ft)

    def established(self) -> bool:
        """Whether an autoland may take over: on the straight final, and either steady there or down at the gate."""
        runway, legs = self.procedure.runway, self.path.legs
        state, position, station, *_ = self.situation()
        if runway is None or not station.on_glide_path:
            return False
        ahead_deg = self.corridor.at(self.path.length_m).course_deg
        straight = (
            all(isinstance(leg, Line) for leg in legs[position.leg :]) and abs(station.course_deg - ahead_deg) < 1
        )
        configured = state.flaps_deg == FULL_FLAPS_DEG and state.gear == 1
        steady = (
            abs(position.offset_m) < 100
            and abs(wrap_deg(state.track_deg - station.course_deg)) < 10
            and abs(state.altitude_ft - station.floor_ft) < 50
            and abs(state.bank_deg) < 10
        )
        height_ft = state.altitude_ft - runway.elevation_ft
        return straight and (
            (configured and steady and height_ft < 1000) or height_ft < self.procedure.limits.gate_height_ft
        )

    def flight(self, end_reason: str | None, is_success: bool) -> Flight:
        columns = to_columns(self.states) | to_columns(self._positions)
        del columns["piece"]
        return Flight(columns, self.wind, end_reason, is_success, self.referee.margins())
