"""Drag, thrust and fuel flow in steady flight, for many points at once: from a data sheet, or sampled from JSBSim."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import SEA_LEVEL_K, Atmosphere
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Series
from rnp_envs.flight.state import Start
from rnp_envs.flight.units import FPS_PER_KT, standard_ratios, true_airspeed_fps
from rnp_envs.flight.wind import Wind

_FLAPS_KT = PAPER.stages[-1].max_speed_kt
_SPEEDS_KT = np.union1d(np.linspace(PAPER.reference_speed_kt, PAPER.max_speed_kt, 16).round(), [_FLAPS_KT])
_LAYER_FT = 6000.0
_SPOOL_DOWN_S = 2
_SPOOL_UP_S = 8
_SAMPLE_HZ = 10


class Forces(NamedTuple):
    """Thrust and flow are for all engines. The flow is the least for a mean thrust, whatever the throttle does."""

    least_drag_lb: Series
    most_drag_lb: Series  # with the speedbrake, and with the gear where it is slow enough
    idle_thrust_lb: Series
    full_thrust_lb: Series
    idle_flow_lb_s: Series
    free_thrust_lb: Series  # the most that burns no more than idle
    flow_per_thrust_per_s: Series  # beyond that


def forces_of(
    aircraft: AircraftType, weight_lb: float, atmosphere: Atmosphere, ceiling_ft: float
) -> Callable[..., Forces]:
    """A function of altitudes, true airspeeds and load factors, and of whether the aircraft must be configured to land.

    The first axis of its arrays is the stage of flap.
    """
    if aircraft.is_stock:
        return _stock_table(weight_lb, ceiling_ft)
    return partial(_from_sheet, aircraft, weight_lb, atmosphere)


def _from_sheet(
    aircraft: AircraftType,
    weight_lb: float,
    atmosphere: Atmosphere,
    altitude_ft: Series,
    airspeed_fps: Series,
    load_g: Series,
    configured: bool,
) -> Forces:
    stages = np.arange(len(aircraft.stages), dtype=np.float64).reshape(-1, *[1] * (altitude_ft.ndim - 1))
    temperature = atmosphere.temperature_k(altitude_ft) / SEA_LEVEL_K
    equivalent_kt = airspeed_fps / FPS_PER_KT * np.sqrt(standard_ratios(altitude_ft)[1] / temperature)
    bare = np.reshape([stage.drag for stage in aircraft.stages], stages.shape)
    least = bare + aircraft.gear_drag * (stages >= aircraft.gear_stage)
    most = (
        least
        if configured
        else bare + aircraft.gear_drag * (equivalent_kt <= aircraft.gear_speed_kt) + aircraft.speedbrake_drag
    )
    idle_lb, climb_lb = aircraft.engine.thrusts_lb(equivalent_kt, altitude_ft, atmosphere.deviation_c)
    return Forces(
        aircraft.drag_lb(least, equivalent_kt, load_g * weight_lb),
        aircraft.drag_lb(most, equivalent_kt, load_g * weight_lb),
        idle_lb,
        climb_lb,
        aircraft.engine.idle_flow_lb_s(np.minimum(stages, 1.0)),
        idle_lb,
        aircraft.engine.flow_per_thrust_per_s(airspeed_fps, temperature),
    )


def _stock_table(weight_lb: float, ceiling_ft: float) -> Callable[..., Forces]:
    """On a standard day. Its flaps can also go up again, so each stage has the best of all that its speed allows."""
    from scipy.interpolate import RegularGridInterpolator  # slow to import

    altitudes_ft = _LAYER_FT * np.arange(max(math.ceil(ceiling_ft / _LAYER_FT), 1) + 1)
    samples = [
        [_sample(weight_lb, at_ft, speed_kt) for speed_kt in _SPEEDS_KT.tolist()] for at_ft in altitudes_ft.tolist()
    ]
    table = RegularGridInterpolator((altitudes_ft, _SPEEDS_KT), np.array(samples), bounds_error=False, fill_value=None)

    def forces(altitude_ft: Series, airspeed_fps: Series, load_g: Series, configured: bool) -> Forces:
        speed_kt = airspeed_fps / np.interp(altitude_ft, altitudes_ft, [_fps_per_kt(at_ft) for at_ft in altitudes_ft])
        sampled = Forces(*np.moveaxis(table((altitude_ft, speed_kt)), -1, 0))
        return sampled._replace(least_drag_lb=sampled.most_drag_lb) if configured else sampled

    return forces


def _fps_per_kt(altitude_ft: float) -> float:
    return true_airspeed_fps(_FLAPS_KT, altitude_ft) / _FLAPS_KT


@lru_cache(maxsize=1024)
def _sample(weight_lb: float, altitude_ft: float, speed_kt: float) -> tuple[float, ...]:
    """The fields of `Forces` at one point, far enough above the ground to be out of its effect."""
    airspeed_fps = speed_kt * _fps_per_kt(altitude_ft)
    start = Start(altitude_ft=altitude_ft, airspeed_fps=airspeed_fps, terrain_ft=-1000.0, weight_lb=weight_lb)
    starts = [start]
    if speed_kt <= _FLAPS_KT:
        starts += [replace(start, flaps_down=1, gear_down=gear_down) for gear_down in (False, True)]
    trimmed = []
    for each in starts:
        with suppress(InputError):  # too slow for this configuration, or too much drag for the engines
            trimmed.append(Aircraft(each, Wind(), np.random.default_rng(0), control_hz=_SAMPLE_HZ))
    if not trimmed:
        raise InputError(
            f"the optimum has no table for {altitude_ft:,.0f} ft and {weight_lb:,.0f} lb, "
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

    above_idle_lb_s = flows_lb_s - flows_lb_s[0]
    high = thrusts_lb > thrusts_lb.max() / 2
    free_thrust_lb = thrusts_lb[0]
    for _ in range(3):  # the line that touches the curve at both ends
        slope_per_s = (above_idle_lb_s[high] / (thrusts_lb[high] - free_thrust_lb)).min()
        free_thrust_lb = (thrusts_lb - above_idle_lb_s / slope_per_s)[~high].max()
    return thrusts_lb[0], thrusts_lb.max(), flows_lb_s[0], free_thrust_lb, slope_per_s
