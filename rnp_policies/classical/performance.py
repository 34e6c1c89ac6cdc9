"""The A320's drag, thrust and fuel flow over the pilot's envelope, sampled from JSBSim."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import Aircraft, Start
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.flight.wind import Wind
from rnp_envs.pilot.envelope import MAX_FLAPS_SPEED_KT, MAX_SPEED_KT, MIN_SPEED_KT

_SPEEDS_KT = np.linspace(MIN_SPEED_KT, MAX_SPEED_KT, 16).round()
_LAYER_FT = 6000.0
_SPOOL_DOWN_S, _SPOOL_UP_S = 2, 8
_SAMPLE_HZ = 10


class Performance(NamedTuple):
    """Straight and level flight at some altitudes and speeds. Thrust and flow are for both engines."""

    least_drag_lb: Series  # with the gear up, and the flaps down where they are allowed and help
    most_drag_lb: Series  # with the flaps and the gear down, where it is slow enough for them
    idle_thrust_lb: Series
    full_thrust_lb: Series
    idle_flow_lb_s: Series
    free_thrust_lb: Series  # the most that burns no more than idle
    flow_per_thrust_per_s: Series  # beyond that

    def flow_lb_s(self, thrust_lb: Series) -> Series:
        """The least mean fuel flow for a mean thrust. The engines are thriftier near full power, so bursts beat a
        steady throttle: this follows the lower convex hull of the steady flow."""
        return self.idle_flow_lb_s + self.flow_per_thrust_per_s * np.maximum(thrust_lb - self.free_thrust_lb, 0.0)


class PerformanceTable:
    """`Performance` at one weight, from sea level to `ceiling_ft`, with flaps and gear allowed up to `flaps_kt`."""

    def __init__(self, weight_lb: float, ceiling_ft: float, flaps_kt: float = MAX_FLAPS_SPEED_KT) -> None:
        self.weight_lb, self.flaps_kt = weight_lb, flaps_kt
        self._altitudes_ft = _LAYER_FT * np.arange(max(math.ceil(ceiling_ft / _LAYER_FT), 1) + 1)
        self._fps_per_kt = [_fps_per_kt(altitude_ft) for altitude_ft in self._altitudes_ft]
        speeds_kt = np.union1d(_SPEEDS_KT, [flaps_kt])
        samples = [
            [_sample(weight_lb, altitude_ft, speed_kt, speed_kt <= flaps_kt) for speed_kt in speeds_kt.tolist()]
            for altitude_ft in self._altitudes_ft.tolist()
        ]
        self._table = RegularGridInterpolator(
            (self._altitudes_ft, speeds_kt), np.array(samples), bounds_error=False, fill_value=None
        )

    def at(self, altitude_ft: Series, airspeed_fps: Series) -> Performance:
        speed_kt = airspeed_fps / np.interp(altitude_ft, self._altitudes_ft, self._fps_per_kt)
        return Performance(*np.moveaxis(self._table((altitude_ft, speed_kt)), -1, 0))


def _fps_per_kt(altitude_ft: float) -> float:
    return true_airspeed_fps(MAX_FLAPS_SPEED_KT, altitude_ft) / MAX_FLAPS_SPEED_KT


@lru_cache(maxsize=1024)
def _sample(weight_lb: float, altitude_ft: float, speed_kt: float, flaps_allowed: bool) -> tuple[float, ...]:
    """The fields of `Performance` at one point, far enough above the ground to be out of its effect."""
    airspeed_fps = speed_kt * _fps_per_kt(altitude_ft)
    start = Start(altitude_ft=altitude_ft, airspeed_fps=airspeed_fps, terrain_ft=-1000.0, weight_lb=weight_lb)
    starts = [start]
    if flaps_allowed:
        starts += [replace(start, flaps_down=True, gear_down=gear_down) for gear_down in (False, True)]
    trimmed = []
    for each in starts:
        with suppress(InputError):  # too slow for this configuration, or too much drag for the engines
            trimmed.append(Aircraft(each, Wind(), np.random.default_rng(0), control_hz=_SAMPLE_HZ))
    if not trimmed:
        raise InputError(
            f"the fuel bound has no table for {altitude_ft:,.0f} ft and {weight_lb:,.0f} lb, "
            f"where the A320 cannot hold {speed_kt:.0f} kt"
        )
    drags_lb = [aircraft.state.drag_lb for aircraft in trimmed]
    return min(drags_lb), max(drags_lb), *_engines(trimmed[0])


def _engines(aircraft: Aircraft) -> tuple[float, ...]:
    """Spool down to idle and up to full power, and lay a line under the fuel flows met on the way."""
    states = [aircraft.step(*aircraft.trim._replace(throttle=0.0)) for _ in range(_SPOOL_DOWN_S * _SAMPLE_HZ)]
    states = states[-2:]
    full = aircraft.trim._replace(throttle=1.0)
    states += [aircraft.step(*full) for _ in range(_SPOOL_UP_S * _SAMPLE_HZ)]
    thrusts_lb = np.array([state.thrust_lb for state in states[1:]])
    flows_lb_s = np.diff([state.fuel_used_lb for state in states]) * _SAMPLE_HZ

    above_idle_lb_s, high = flows_lb_s - flows_lb_s[0], thrusts_lb > thrusts_lb.max() / 2
    free_thrust_lb = thrusts_lb[0]
    for _ in range(3):  # the line that touches the curve at both ends
        slope_per_s = (above_idle_lb_s[high] / (thrusts_lb[high] - free_thrust_lb)).min()
        free_thrust_lb = (thrusts_lb - above_idle_lb_s / slope_per_s)[~high].max()
    return thrusts_lb[0], thrusts_lb.max(), flows_lb_s[0], free_thrust_lb, slope_per_s
