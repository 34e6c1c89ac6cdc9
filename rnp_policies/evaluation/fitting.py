"""Which env, observation and kind of action a policy was made for: by what it states, or else by its spaces."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.spaces import Discrete

from rnp_envs.assessment.controller import APPROACH, CONTROL, DESCENT, FLAT
from rnp_envs.errors import InputError
from rnp_envs.features import ObservationChoice
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import FLEET, PAPER, load_aircraft
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.policy import FrozenPolicy

_ENVS = {"planner": APPROACH, "descent": DESCENT, "flat": FLAT, "pilot": CONTROL}


class Fit(NamedTuple):
    env_id: str
    env_kwargs: dict[str, Any]
    aircraft: AircraftType


def fit(name: str, policy: Any, aircraft: AircraftType | None, observation: ObservationChoice | None) -> Fit:
    """The first env that fits. An object that states nothing is taken for a planner with discrete actions."""
    role = getattr(policy, "role", None)
    if role is not None and role not in _ENVS:
        raise InputError(f"{name} is neither a planner nor a pilot; to test an autoland, run rnp-autoland")
    if observation is None and not isinstance(policy, PidPilot):  # which takes any cockpit's default one
        observation = getattr(policy, "features", None)
    candidates = list(_candidates(role, aircraft, observation))
    if aircraft and not candidates:
        advice = "aircraft=paper" if role != "descent" else "a real aircraft, such as a320"
        raise InputError(f"{name} cannot fly aircraft={aircraft.name}; it is for {advice}")
    refusals = []
    for candidate in candidates:
        try:
            arguments: dict[str, Any] = candidate.env_kwargs | {"aircraft": candidate.aircraft}
            if candidate.env_id in (APPROACH, DESCENT):
                arguments["pilot"] = "pid"
            env: Any = gym.make(candidate.env_id, **arguments).unwrapped
        except InputError as refusal:
            refusals.append(f"{candidate.env_id}: {str(refusal).partition(';')[0]}")
            continue
        if _has_spaces_of(policy, env):
            return candidate
    if len(refusals) == len(candidates):
        raise InputError(f"{name} does not fit {refusals[0]}; if the features are your own, give them as observation=")
    raise InputError(
        f"{name} fits no env: it {_spaces(policy)}; if the features are your own, give them as observation="
    )


def _candidates(
    role: str | None, aircraft: AircraftType | None, observation: ObservationChoice | None
) -> Iterator[Fit]:
    for flown in [aircraft] if aircraft else [PAPER, load_aircraft(FLEET[0])]:
        roles = ("planner", "flat", "pilot") if flown.is_stock else ("descent", "pilot")
        for env_id in (_ENVS[each] for each in roles if role in (None, each)):
            usual = ("default", "paper") if flown.is_stock else ("default",)
            for each in usual if observation is None else [observation]:
                if env_id == DESCENT:
                    yield Fit(env_id, {"observation": each, "continuous": False, "scored": False}, flown)
                    yield Fit(env_id, {"observation": each, "continuous": True, "scored": False}, flown)
                else:
                    yield Fit(env_id, {"observation": each}, flown)


def _has_spaces_of(policy: Any, env: Any) -> bool:
    actions = env.action_space
    is_discrete = isinstance(actions, Discrete)
    if isinstance(policy, FrozenPolicy):
        outputs = actions.n if is_discrete else actions.shape[0]
        takes = env.layout.names == policy.features
        return takes and (policy.head == "argmax") == is_discrete and len(policy.layers[-1][1]) == outputs
    if hasattr(policy, "observation_space"):
        return policy.observation_space.shape == env.observation_space.shape and policy.action_space == actions
    return not (getattr(policy, "role", None) == "descent" and is_discrete)  # a classical law is continuous


def _spaces(policy: Any) -> str:
    if isinstance(policy, FrozenPolicy):
        return f"takes {len(policy.features)} features and ends in {policy.head} of {len(policy.layers[-1][1])} outputs"
    return f"takes observations of shape {policy.observation_space.shape} and acts in {policy.action_space}"
