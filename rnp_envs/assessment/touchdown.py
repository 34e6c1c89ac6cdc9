"""One flight from the first fix to touchdown: the planner, and then the autoland."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np

from rnp_envs.assessment.flights import fly
from rnp_envs.envs.descent import DescentEnv
from rnp_envs.envs.landing_flight import LANDING_HZ, LandingFlight, landing_layout
from rnp_envs.envs.landing_rules import TOUCHDOWN_RULES, Final, Touchdown
from rnp_envs.envs.landing_starts import LandingStart
from rnp_envs.envs.procedure_env import ProcedureEnv
from rnp_envs.errors import InputError
from rnp_envs.features import act
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import wrap_deg
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.policy import Policy
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.geometry import Line
from rnp_envs.simulation import Simulation

_HIGHEST_HANDOVER_FT = 1000.0
_LATEST_HANDOVER_FT = 500.0  # on a straight final, however untidy the flight is
_CAPTURE_M = 30.0  # from the runway's centreline, which an offset final meets late
_STRAIGHT_DEG = 1.0
_STEADY_OFFSET_M = 100.0
_STEADY_HEIGHT_FT = 50.0
_STEADY_ANGLE_DEG = 10.0  # of track and of bank


class Landing(NamedTuple):
    end_reason: str  # the landing env's, "overran", or "not_taken_over"
    handover_ft: float  # above the threshold
    touchdown: Touchdown | None = None


def fly_to_touchdown(
    planner: Policy, autoland: Policy, env: gym.Env[Any, Any], seed: int, options: dict[str, Any] | None = None
) -> tuple[Flight, float, Landing | None]:
    """Like `fly`, but the autoland takes over on the straight final, if the procedure has a runway.

    The flight's `end_reason` and `is_success` are the approach's, whose rules are judged down to 200 ft whoever flies.
    Its samples and margins go on to touchdown. The return is what the planner earned.
    """
    flying = cast(ProcedureEnv, env.unwrapped)
    is_descent = isinstance(flying, DescentEnv)  # its planner flies down to the gate in any case
    _, episode_return = fly(
        planner, env, seed, options, until=lambda: not is_descent and _is_established(flying.simulation)
    )
    simulation = flying.simulation
    runway = simulation.procedure.runway
    if isinstance(flying, DescentEnv):
        flying.fly_final(until=lambda: _is_established(simulation))
    if runway is None or simulation.end_reason not in (None, "arrived"):
        return simulation.flight(), episode_return, None

    handover_ft = simulation.aircraft.state.altitude_ft - runway.elevation_ft
    try:
        landing = _take_over(simulation, Final(runway))
    except InputError:  # too far from the final, or too steep a glide to trim or to flare from
        flight, episode_return = (
            (simulation.flight(), episode_return) if is_descent else fly(planner, env, seed, options)
        )
        return flight, episode_return, Landing("not_taken_over", handover_ft)
    _land(simulation, landing, autoland)
    flight = simulation.flight()
    margins = flight.margins | landing.margin_series(len(flight["time_s"]))
    flight = replace(flight, margins=margins, end_reason=flight.end_reason or landing.end_reason)
    return flight, episode_return, Landing(landing.end_reason or "left_final", handover_ft, landing.touchdown)


def _is_established(simulation: Simulation) -> bool:
    """Whether an autoland may take over: on the straight final, and either steady there or low."""
    plan = simulation.plan
    position = simulation.position
    state = simulation.aircraft.state
    runway = plan.procedure.runway
    if runway is None or not plan.legs[position.leg].on_glide_path:
        return False
    height_ft = state.altitude_ft - runway.elevation_ft
    if height_ft >= _HIGHEST_HANDOVER_FT or not all(isinstance(leg, Line) for leg in plan.path.legs[position.leg :]):
        return False
    course_deg = float(np.interp(position.along_m, plan.profile.along_m, plan.courses_deg))
    if abs(course_deg - plan.courses_deg[-1]) >= _STRAIGHT_DEG:
        return False
    path_ft = glide_path_ft(runway, plan.path.length_m - position.along_m)
    is_steady = (
        state.stage + state.gear > plan.aircraft.landing_stage + 0.999
        and abs(position.offset_m) < _STEADY_OFFSET_M
        and abs(simulation.cockpit.state.altitude_ft - path_ft) < _STEADY_HEIGHT_FT
        and max(abs(wrap_deg(state.track_deg - course_deg)), abs(state.bank_deg)) < _STEADY_ANGLE_DEG
    )
    return height_ft < _LATEST_HANDOVER_FT or (is_steady and abs(Final(runway).locate(state)[1]) < _CAPTURE_M)


def _take_over(simulation: Simulation, final: Final) -> LandingFlight:
    plan = simulation.plan
    aircraft = simulation.aircraft
    speed_kt = plan.approach_speed_kt
    trimmed = aircraft
    if plan.aircraft.is_stock:  # its autoland acts around the trim on the glide path, which only JSBSim can find
        start = LandingStart.abeam(aircraft.state, final, plan.aircraft)
        trimmed = Aircraft(
            start.on(final, aircraft.wind, plan.atmosphere),
            aircraft.wind,
            np.random.default_rng(0),
            control_hz=LANDING_HZ,
        )
        start.require_flare(trimmed.trim.elevator)
        speed_kt = start.calibrated_kt
    simulation.phase = "landing"
    return LandingFlight(simulation.cockpit, final, speed_kt, TOUCHDOWN_RULES, trimmed.state.alpha_deg, trimmed.trim)


def _land(simulation: Simulation, landing: LandingFlight, autoland: Policy) -> None:
    layout = landing_layout(simulation.plan.aircraft)
    memory = None
    while landing.end_reason is None and simulation.end_reason != "left_area":
        for _ in range(LANDING_HZ // PILOT_HZ):
            action, memory = act(autoland, layout, landing, memory)
            landing.step(action)
            if landing.end_reason:
                break
        simulation.follow(landing.state)
