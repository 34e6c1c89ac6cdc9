"""The heights, speeds and energies that the limits leave open along the path. It holds no choice of how to fly."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rnp_envs.flight.record import Series
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, calibrated_airspeed_kt, energy_height_ft
from rnp_envs.guidance.constraints import least_speed_kt, or_else
from rnp_envs.guidance.profile import STATION_M, StationTable
from rnp_envs.guidance.routing import Routing, reachable
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.procedure import Runway

STEEPEST_GRADIENT = 0.08  # unless the constraints force more
GATE_MARGIN_FT = 100.0  # a crew is stabilised this far above the gate, for the altimeter's error and the engines' lag

_USUAL_GRADIENT = 0.052
_FASTEST_SINK_FPS = 50.0
_GUST_SIGMAS = 4.0  # kept clear of a limit that has no tolerance
_GRADIENT_SHARE = 0.95  # of a leg's limit
_TURN_LEAD_STATIONS = 16  # the speed for a turn is reached 400 m before it
_SLOWING_G = 0.04  # a little less than idle gives in level flight
_STATION_FT = STATION_M / M_PER_FT


class EnergyLines(NamedTuple):
    """The greatest energy heights from which idle thrust meets every limit ahead, and the gate."""

    by_stage: list[StationTable]  # in each stage, with the gear where that has it
    most_drag: StationTable  # with landing flap, gear and speedbrake
    braked: StationTable  # clean with the speedbrake, for the limits before the glide path alone


class Envelope:
    """Series over the routing's stations.

    Attributes:
        entry_ft: The procedure's own, or else the lowest that its first fix allows.
        steady_ft: A string pulled taut from the entry through the constraints.
        lowest_ft, highest_ft: The paths between which the constraints can be met. They join on the glide path.
        slowest_kt, fastest_kt: What the constraints, the turns and the type allow. They do not look ahead.
        gate: The station by which to be stabilised; the last one if there is no runway.
    """

    def __init__(self, routing: Routing) -> None:
        self._routing = routing
        profile = routing.profile
        limits = routing.limits
        gusts = routing.wind.dryden(float(profile.continuous_ft.mean()) - routing.procedure.terrain_ft)
        self._gust_fps = _GUST_SIGMAS * gusts.horizontal_sigma_fps

        self.entry_ft = self._entry_ft()
        bump_ft = 0.0 if limits.min_altitude_ft is None else limits.altitude_tolerance_ft
        floor_ft = np.maximum(profile.floor_ft, or_else(limits.min_altitude_ft, -math.inf) + bump_ft)
        self.steady_ft = np.maximum(profile.taut_string_ft(self.entry_ft), np.minimum(floor_ft, floor_ft[-1]))
        falls_ft = np.cumsum(self._steepest_gradients() * _STATION_FT)
        left_behind_ft = np.maximum.accumulate(floor_ft + falls_ft) - falls_ft
        self.lowest_ft = np.minimum(left_behind_ft, self.steady_ft)
        ceiling_ft = np.minimum.accumulate(np.minimum(profile.ceiling_ft, self.entry_ft))
        self.highest_ft = np.maximum(reachable(ceiling_ft, falls_ft), self.steady_ft)
        self.lowest_ft[profile.on_glide_path] = self.highest_ft[profile.on_glide_path] = profile.floor_ft[
            profile.on_glide_path
        ]

        self.gate = len(profile.along_m) - 1
        if runway := routing.procedure.runway:
            self._hold_above_the_gate(runway)
        self.fps_per_kt = routing.atmosphere.true_airspeed_fps(routing.aircraft.entry_speed_kt, self.steady_ft)
        self.fps_per_kt /= routing.aircraft.entry_speed_kt
        self.slowest_kt, self.fastest_kt = self._speed_limits_kt()

    @cached_property
    def slowing_kt(self) -> StationTable:
        """The fastest speeds from which steady slowing meets every speed limit ahead."""
        tailwind_fps = self._routing.tailwind_fps
        ground_fps = np.maximum(self.fastest_kt * self.fps_per_kt + tailwind_fps, self.fastest_kt * self.fps_per_kt / 2)
        losses_kt = _SLOWING_G * GRAVITY_FPS2 / self.fps_per_kt * _STATION_FT / ground_fps
        return StationTable(reachable(self.fastest_kt, np.cumsum(losses_kt)))

    @cached_property
    def energy_lines(self) -> EnergyLines:
        routing = self._routing
        aircraft = self._routing.aircraft
        limit_ft = energy_height_ft(self.highest_ft, self.fastest_kt * self.fps_per_kt)
        gated_ft = limit_ft.copy()
        if routing.procedure.runway:
            gated_ft[self.gate :] = energy_height_ft(self.highest_ft, routing.approach_speed_kt * self.fps_per_kt)[
                self.gate :
            ]

        def line(energy_ft: Series, speed_kt: float, zero_drag: float) -> StationTable:
            gradient = aircraft.idle_gradient(zero_drag, speed_kt, self.steady_ft, routing.weight_lb)
            airspeed_fps = speed_kt * self.fps_per_kt
            through_air_ft = (
                _STATION_FT * airspeed_fps / np.maximum(airspeed_fps + routing.tailwind_fps, airspeed_fps / 2)
            )
            return StationTable(reachable(energy_ft, np.cumsum(gradient * through_air_ft)))

        speeds_kt = [*aircraft.selection_speeds_kt(routing.weight_lb), routing.approach_speed_kt]
        return EnergyLines(
            [
                line(gated_ft, kt, aircraft.zero_drag(stage, stage >= aircraft.gear_stage))
                for stage, kt in enumerate(speeds_kt)
            ],
            line(gated_ft, speeds_kt[-1], aircraft.zero_drag(aircraft.landing_stage, 1.0, 1.0)),
            line(
                np.where(routing.profile.on_glide_path, limit_ft[0], limit_ft),
                speeds_kt[0],
                aircraft.zero_drag(0, 0.0, 1.0),
            ),
        )

    def _hold_above_the_gate(self, runway: Runway) -> None:
        """Where the final starts below the gate, stay above that height until the glide path's extension comes down."""
        routing = self._routing
        profile = self._routing.profile
        gate_ft = routing.atmosphere.indicated_ft(runway.elevation_ft + routing.gate_height_ft + GATE_MARGIN_FT)
        extended_ft = np.maximum(glide_path_ft(runway, routing.path.length_m - profile.along_m), self.lowest_ft)
        usable_ft = np.minimum(self.highest_ft, extended_ft)
        self.gate = int(np.argmax(usable_ft <= gate_ft))
        held_ft = np.minimum(usable_ft, gate_ft)
        self.steady_ft = np.maximum(self.steady_ft, held_ft)
        self.lowest_ft = np.maximum(self.lowest_ft, held_ft)
        self.highest_ft[self.gate :] = self.steady_ft[self.gate :]

    def _entry_ft(self) -> float:
        """A first fix that states only a ceiling is entered on the usual slope, if that is lower."""
        procedure = self._routing.procedure
        profile = self._routing.profile
        if procedure.entry.altitude_ft is not None:
            return procedure.entry.altitude_ft
        if procedure.first_fix.min_altitude_ft is not None or procedure.first_fix.max_altitude_ft is None:
            return float(profile.floor_ft[0])
        sloping_ft = reachable(profile.ceiling_ft, _USUAL_GRADIENT * profile.along_m / M_PER_FT)[0]
        return float(max(profile.floor_ft[0], sloping_ft))

    def _steepest_gradients(self) -> Series:
        limits = np.array([leg.gradient_percent for leg in self._routing.legs]) / 100 * _GRADIENT_SHARE
        return np.minimum(limits, STEEPEST_GRADIENT)[self._routing.station_legs]

    def _speed_limits_kt(self) -> tuple[Series, Series]:
        routing = self._routing
        aircraft = self._routing.aircraft
        limits = self._routing.limits
        slowest_kt = np.array([leg.min_speed_kt for leg in routing.legs])[routing.station_legs]
        fastest_kt = np.array([leg.max_speed_kt for leg in routing.legs])[routing.station_legs]
        for station, fix in zip(routing.profile.fix_stations, routing.procedure.fixes, strict=True):
            slowest_kt[station] = max(slowest_kt[station], least_speed_kt(fix, aircraft))
            fastest_kt[station] = or_else(fix.max_speed_kt, fastest_kt[station])
        slowest_kt = np.maximum(
            slowest_kt, (or_else(limits.min_airspeed_fps, -math.inf) + self._gust_fps) / self.fps_per_kt
        )
        slowest_kt = np.maximum(slowest_kt, routing.approach_speed_kt)

        general_kt = aircraft.max_speed_kt - limits.speed_tolerance_kt
        turning_fps = routing.turning_fps(routing.path.curvatures_per_m(routing.profile.along_m) * M_PER_FT)
        sinking_fps = _FASTEST_SINK_FPS / np.maximum(-np.gradient(self.steady_ft) / _STATION_FT, 1e-9)
        fastest_fps = np.minimum(turning_fps, sinking_fps) - routing.tailwind_fps
        fastest_fps = np.minimum(fastest_fps, or_else(limits.max_airspeed_fps, math.inf) - self._gust_fps)
        ahead_fps = np.pad(fastest_fps, (0, _TURN_LEAD_STATIONS), mode="edge")[_TURN_LEAD_STATIONS:]
        fastest_kt = np.minimum(
            np.minimum(fastest_kt, general_kt), np.minimum(fastest_fps, ahead_fps) / self.fps_per_kt
        )
        return slowest_kt, np.maximum(fastest_kt, slowest_kt)

    def calibrated_kt(self, entry_fps: float) -> float:
        """Of a true airspeed at the entry."""
        return calibrated_airspeed_kt(entry_fps / self._routing.atmosphere.stretch(self.entry_ft) ** 0.5, self.entry_ft)
