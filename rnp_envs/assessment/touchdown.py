"""One flight from the first fix to touchdown: the planner, and then the autoland."""

from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np

from rnp_envs.assessment.flights import fly
from rnp_envs.envs.approach_base import ApproachBase
from rnp_envs.envs.landing import LANDING_HZ, LandingEnv
from rnp_envs.envs.landing_rules import Final, Touchdown
from rnp_envs.envs.navigator import Navigator
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import State
from rnp_envs.flight.record import Flight, to_columns
from rnp_envs.pilot.envelope import PILOT_HZ
from rnp_envs.policy import Policy

_CAPTURE_M = 150.0  # from the runway's centreline, which an offset final meets late


class Landing(NamedTuple):
    end_reason: str  # the landing env's, or "not_taken_over"
    handover_ft: float  # above the threshold
    touchdown: Touchdown | None = None


def fly_to_touchdown(
    planner: Policy, autoland: Policy, env: gym.Env[Any, Any], seed: int, options: dict[str, Any] | None = None
) -> tuple[Flight, float, Landing | None]:
    """Like `fly`, but the autoland takes over on the straight final, if the procedure has a runway.

    The flight's `end_reason` and `is_success` are the approach's, whose rules are judged down to 200 ft whoever flies.
    Its samples and margins go on to touchdown. The return is what the planner earned.
    """
    approach_env = cast(ApproachBase, env.unwrapped)
    flight, episode_return = fly(planner, env, seed, options, until=lambda: _ready(approach_env.navigator))
    navigator = approach_env.navigator
    runway, state = navigator.procedure.runway, navigator.states[-1]
    if runway is None or flight.end_reason not in (None, "arrived"):
        return flight, episode_return, None

    landing_env = LandingEnv(runway)
    handover_ft = state.altitude_ft - runway.elevation_ft

    def judge() -> bool:
        state = landing_env.aircraft.state
        if navigator.end_reason is None and round(state.time_s * LANDING_HZ) % (LANDING_HZ // PILOT_HZ) == 0:
            navigator.follow(state)
        return navigator.end_reason == "left_area"

    try:
        landing, _ = fly(autoland, landing_env, seed, {"state": state, "wind": navigator.wind}, until=judge)
    except InputError:  # too far from the final, or too steep a glide to trim or to flare from
        return *fly(planner, env, seed, options), Landing("not_taken_over", handover_ft)
    approach = navigator.flight(navigator.end_reason or landing.end_reason, navigator.compliant)
    result = Landing(landing.end_reason or "left_final", handover_ft, Touchdown.of(landing))
    return _joined(approach, landing, navigator), episode_return, result


def _ready(navigator: Navigator) -> bool:
    runway, state = navigator.procedure.runway, navigator.states[-1]
    if runway is None or not navigator.established():
        return False
    at_gate = state.altitude_ft - runway.elevation_ft < navigator.procedure.limits.gate_height_ft
    return at_gate or abs(Final(runway).locate(state)[1]) < _CAPTURE_M


def _joined(approach: Flight, landing: Flight, navigator: Navigator) -> Flight:
    """The approach, followed by the samples of the landing that came after its end."""
    later = np.flatnonzero(landing["time_s"] > approach["time_s"][-1])[:: -LANDING_HZ // PILOT_HZ][::-1]
    if not later.size:
        return approach
    states = [State(*(landing[name][sample] for name in State._fields)) for sample in later]
    piece = navigator.situation().position.piece
    tail = to_columns(states) | to_columns([navigator.path.locate(at.lat_deg, at.lon_deg, piece) for at in states])
    before, after = np.full(len(approach["time_s"]), np.nan), np.full(len(later), np.nan)
    return Flight(
        {name: np.append(values, tail[name]) for name, values in approach.columns.items()},
        approach.wind,
        approach.end_reason,
        approach.is_success,
        {rule: np.append(margins, after) for rule, margins in approach.margins.items()}
        | {rule: np.append(before, margins[later]) for rule, margins in landing.margins.items()},
    )
