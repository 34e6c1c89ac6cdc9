"""The heights and speeds from which a procedure's limits can still be met, at every point along its path.

The rules only judge; this looks ahead. It is what a flight management system would show a planner, learned or
classical. Its speeds are true airspeeds, and it leaves room for the gusts.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rnp_envs.flight.record import Series
from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, M_PER_FT, M_PER_NM, energy_height_ft
from rnp_envs.guidance.profile import STATION_M
from rnp_envs.guidance.routing import Routing, reachable, sampled
from rnp_envs.procedures.procedure import Entry

_FASTEST_KT = 240.0  # the design speed of category C
_TYPICAL_KT = 200.0
_TURN_BANK_DEG = 19.0
_FUNNEL_GRADIENT = 0.2
_FASTEST_SINK_FPS = 26.0  # of the 30 that one manoeuvre a second gives; the rest is for turning and slowing
_DESCENT_GRADIENT = 0.055  # what that sink gives at speed
_SETTLING_M = 800.0  # at the landing speed, before the gate
_SLOWING_ON_SLOPE_G = 0.02  # what an airliner averages from clean to landing flap


class _Slowing(NamedTuple):
    """How a type loses its energy before the gate."""

    idle_gradient: float  # energy height lost per unit of distance, clean and at idle
    clean_kt: float  # the flaps slow the aircraft from here
    landing_kt: float
    configuring_m: float  # before the gate


_STOCK_SLOWING = _Slowing(0.082, 185.0, 155.0, 3200.0)  # measured in JSBSim


def _slowing_of(routing: Routing) -> _Slowing:
    aircraft = routing.aircraft
    weight_lb = routing.weight_lb
    if aircraft.is_stock:
        return _STOCK_SLOWING
    clean_kt = aircraft.selection_speeds_kt(weight_lb)[0]
    gradient = aircraft.idle_gradient(aircraft.zero_drag(0, 0.0), clean_kt, routing.procedure.terrain_ft, weight_lb)
    kinetic_ft = (clean_kt**2 - routing.approach_speed_kt**2) * FPS_PER_KT**2 / (2 * GRAVITY_FPS2)
    return _Slowing(
        gradient, clean_kt, routing.approach_speed_kt, kinetic_ft * M_PER_FT / _SLOWING_ON_SLOPE_G + _SETTLING_M
    )


class Station(NamedTuple):
    """The corridor at one point."""

    course_deg: float
    crab_deg: float  # heading less course, in the steady wind
    tailwind_fps: float
    gust_fps: float  # the standard deviation along the track
    half_width_m: float  # the RNP, narrowing towards a tighter one ahead
    floor_ft: float
    ceiling_ft: float  # equal to the floor on the glide path
    on_glide_path: float  # 1 or 0
    slowest_fps: float
    fastest_fps: float
    to_configure_m: float  # the flaps and the gear must be selected where this reaches zero
    max_energy_ft: float  # above this energy height, idle cannot meet a speed limit ahead
    idle_energy_ft: float  # from this energy height, idle reaches the end
    continuous_ft: float  # the steadiest descent through the constraints
    decelerated_fps: float  # the entry speed, given up as late as that descent allows
    stabilised_fps: float  # the same, but at landing speed from the start of the final


class Corridor:
    """A `Station` every 25 m of a procedure's path, in one wind.

    Attributes:
        entry: The procedure's entry, with what it leaves open filled in.
    """

    def __init__(self, routing: Routing) -> None:
        self._routing = routing
        self._slowing = _slowing_of(routing)
        self.procedure = procedure = routing.procedure
        self.path = routing.path
        self._profile = profile = routing.profile
        wind = routing.wind

        # The air is taken at the heights of the continuous descent.
        heights_ft = profile.continuous_ft - procedure.terrain_ft
        self._fps_per_kt = sampled(
            lambda altitude_ft: routing.atmosphere.true_airspeed_fps(_TYPICAL_KT, altitude_ft) / _TYPICAL_KT,
            profile.continuous_ft,
        )
        self._gust_fps = sampled(lambda height_ft: wind.dryden(height_ft).horizontal_sigma_fps, heights_ft)
        course_deg = routing.courses_deg
        self._tailwind_fps = routing.tailwind_fps
        typical_fps = _TYPICAL_KT * self._fps_per_kt
        self._through_air_ft = np.cumsum(STATION_M / M_PER_FT * typical_fps / (typical_fps + self._tailwind_fps))

        bump_ft = 12 + 4 * wind.dryden(float(heights_ft.mean())).vertical_sigma_fps
        self._floor_ft, self._ceiling_ft = self._altitudes_ft(bump_ft)
        self._continuous_ft = np.maximum(profile.continuous_ft, self._floor_ft)
        self._to_configure_m = self._configuring_point_m() - profile.along_m
        self._slowest_fps, self._limit_fps = self._speed_limits_fps()
        fastest_fps = self._slowing_fps(self._limit_fps)

        entry_fps = procedure.entry.airspeed_fps
        if entry_fps is None:
            entry_fps = min(routing.aircraft.entry_speed_kt * self._fps_per_kt[0], fastest_fps[0])
        decelerated_fps, stabilised_fps = self._schedules_fps(entry_fps)
        crab_deg = np.degrees(np.arcsin(np.clip(routing.crosswind_fps / decelerated_fps, -0.9, 0.9)))
        heading_deg = procedure.entry.heading_deg
        if heading_deg is None:
            heading_deg = (course_deg[0] + crab_deg[0]) % 360
        self.entry = Entry(profile.entry_ft, float(entry_fps), float(heading_deg))

        columns: dict[str, Any] = {
            "course_deg": course_deg,
            "crab_deg": crab_deg,
            "tailwind_fps": self._tailwind_fps,
            "gust_fps": self._gust_fps,
            "half_width_m": self._half_widths_m(),
            "floor_ft": self._floor_ft,
            "ceiling_ft": self._ceiling_ft,
            "on_glide_path": profile.on_glide_path,
            "slowest_fps": self._slowest_fps,
            "fastest_fps": fastest_fps,
            "to_configure_m": self._to_configure_m,
            "max_energy_ft": self._max_energy_ft(self._limit_fps, self._ceiling_ft),
            "idle_energy_ft": self._idle_energy_ft(),
            "continuous_ft": self._continuous_ft,
            "decelerated_fps": decelerated_fps,
            "stabilised_fps": stabilised_fps,
        }
        self._table = np.column_stack(Station(**columns))
        self._visited: dict[int, Station] = {}

    def at(self, along_m: float) -> Station:
        """The nearest station."""
        index = int(along_m / STATION_M + 0.5)
        if index not in self._visited:
            self._visited[index] = Station._make(self._table[min(max(index, 0), len(self._table) - 1)].tolist())
        return self._visited[index]

    def _half_widths_m(self) -> Series:
        widths_nm = np.array([leg.rnp_nm for leg in self.procedure.legs])[self._routing.station_legs]
        if self.procedure.limits.end_cross_track_nm is not None:
            widths_nm[-1] = min(widths_nm[-1], self.procedure.limits.end_cross_track_nm)
        return self._reachable_ft(np.maximum(widths_nm, 0.01) * M_PER_NM / M_PER_FT, _FUNNEL_GRADIENT) * M_PER_FT

    def _altitudes_ft(self, bump_ft: float) -> tuple[Series, Series]:
        """The floor and the ceiling. A limit with no tolerance of its own is kept `bump_ft` away."""
        profile = self._profile
        limits = self.procedure.limits
        floor_ft = profile.floor_ft
        if limits.min_altitude_ft is not None:
            floor_ft = np.where(profile.on_glide_path, floor_ft, np.maximum(floor_ft, limits.min_altitude_ft + bump_ft))
        top_ft = (
            profile.continuous_ft.max() + 100 if limits.max_altitude_ft is None else limits.max_altitude_ft - bump_ft
        )
        ceiling_ft = np.minimum(self._reachable_ft(profile.ceiling_ft, _DESCENT_GRADIENT), top_ft)
        return floor_ft, np.maximum.reduce([ceiling_ft, floor_ft, profile.continuous_ft])

    def _configuring_point_m(self) -> float:
        runway = self.procedure.runway
        if runway is None:
            return math.inf
        above_threshold_m = (self._routing.gate_height_ft - runway.crossing_height_ft) * M_PER_FT
        return (
            self.path.length_m
            - above_threshold_m / math.tan(math.radians(runway.glide_angle_deg))
            - self._slowing.configuring_m
        )

    def _speed_limits_fps(self) -> tuple[Series, Series]:
        """The slowest and the fastest that each station allows by itself."""
        limits = self.procedure.limits
        slowest_fps = self._slowing.landing_kt * self._fps_per_kt
        if limits.min_airspeed_fps is not None:
            slowest_fps = np.maximum(slowest_fps, limits.min_airspeed_fps + 4 + 3.4 * self._gust_fps)
        if limits.max_airspeed_fps is not None:
            fastest_fps = limits.max_airspeed_fps - 6 - 4.5 * self._gust_fps  # held for longer than the slowest
        else:
            fastest_fps = np.maximum(
                min(_FASTEST_KT, self._routing.aircraft.max_speed_kt) * self._fps_per_kt,
                self.procedure.entry.airspeed_fps or 0.0,
            )

        for station, fix in zip(self._profile.fix_stations, self.procedure.fixes, strict=True):
            if fix.max_speed_kt is not None:  # once slowed, an approach does not speed up again
                capped_fps = fix.max_speed_kt * self._fps_per_kt - np.maximum(2.5 * self._gust_fps - 5, 0)
                fastest_fps[station:] = np.minimum(fastest_fps, capped_fps)[station:]
            if fix.min_speed_kt is not None:
                held_fps = (fix.min_speed_kt - limits.speed_tolerance_kt / 2) * self._fps_per_kt
                slowest_fps[: station + 1] = np.maximum(slowest_fps, held_fps)[: station + 1]

        curvature_per_ft = np.maximum(np.abs(self.path.curvatures_per_m(self._profile.along_m)) * M_PER_FT, 1e-9)
        turning_fps = np.sqrt(GRAVITY_FPS2 * math.tan(math.radians(_TURN_BANK_DEG)) / curvature_per_ft)
        gradient = np.maximum(-np.gradient(self._continuous_ft) / (STATION_M / M_PER_FT), 1e-9)
        sinking_fps = _FASTEST_SINK_FPS / gradient
        configuring_kt = np.interp(
            -self._to_configure_m,
            (0, self._slowing.configuring_m - _SETTLING_M),
            (self._slowing.clean_kt, self._slowing.landing_kt + 5),
            left=math.inf,
        )
        over_ground_fps = np.minimum(turning_fps, sinking_fps)
        fastest_fps = np.minimum.reduce(
            [fastest_fps, over_ground_fps - self._tailwind_fps, configuring_kt * self._fps_per_kt]
        )
        return slowest_fps, np.maximum(fastest_fps, slowest_fps)

    def _schedules_fps(self, entry_fps: float) -> tuple[Series, Series]:
        cruise_fps = np.minimum(self._limit_fps, entry_fps * self._fps_per_kt / self._fps_per_kt[0])
        cruise_fps[-1] = self._slowest_fps[-1]
        on_final_fps = np.where(self._profile.on_glide_path, self._slowest_fps, cruise_fps)
        return self._slowing_fps(cruise_fps), self._slowing_fps(on_final_fps)

    def _slowing_fps(self, speeds_fps: Series) -> Series:
        """The speeds from which idle can still slow to every one of `speeds_fps` ahead, on the continuous descent."""
        kinetic_ft = np.maximum(self._max_energy_ft(speeds_fps, self._continuous_ft) - self._continuous_ft, 0)
        return np.clip(np.sqrt(2 * GRAVITY_FPS2 * kinetic_ft), self._slowest_fps, speeds_fps)

    def _max_energy_ft(self, speeds_fps: Series, altitudes_ft: Series) -> Series:
        energy_ft = energy_height_ft(altitudes_ft, speeds_fps)
        clean = self._to_configure_m > -STATION_M
        return np.minimum(
            energy_ft, self._reachable_ft(np.where(clean, energy_ft, math.inf), self._slowing.idle_gradient)
        )

    def _idle_energy_ft(self) -> Series:
        """A glide ends where the flaps go out or, with no runway, as low and as slow as the last fix allows."""
        if self.procedure.runway:
            end = int((self._to_configure_m <= 0).argmax())
            speeds_fps = self._limit_fps
        else:
            end = -1
            speeds_fps = self._slowest_fps
        energy_ft = energy_height_ft(self._floor_ft, speeds_fps)
        energy_ft[:end] = energy_ft[end] + self._slowing.idle_gradient * (
            self._through_air_ft[end] - self._through_air_ft[:end]
        )
        return energy_ft

    def _reachable_ft(self, heights_ft: Series, gradient: float) -> Series:
        """The greatest heights from which a descent at `gradient` gets under all of `heights_ft` ahead."""
        return reachable(heights_ft, gradient * self._through_air_ft)
