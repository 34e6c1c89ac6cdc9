"""How a training run ends: its policy is flown on test seeds, and the results go in its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym

from experiments.evaluation.crew import Crew
from experiments.evaluation.outcomes import KEPT_TRACKS, Sortie, fly_sortie
from experiments.evaluation.pilot_tests import examine_pilot
from experiments.evaluation.study import Study
from experiments.report.approach import report_study
from experiments.report.pilot import report_pilot
from rnp_envs.assessment.flights import TEST_SEED, on_all_cores
from rnp_envs.assessment.step_tests import STEPS
from rnp_envs.envs.approach_base import ApproachBase
from rnp_envs.flight.aircraft import DEFAULT_PHYSICS_HZ
from rnp_envs.policy import Policy

_NAME = "this run"
_OWN_CHANNEL = {"RNP/Heading-v0": "heading_deg", "RNP/Altitude-v0": "altitude_ft", "RNP/Velocity-v0": "airspeed_fps"}


def assess_policy(
    policy: Policy, env_id: str, env_kwargs: Mapping[str, Any], folder: Path, episodes: int
) -> dict[str, Any]:
    """Print a short table, write `metrics.json`, `flights.csv` and `report.html`, and return the metrics.

    A planner or a flat agent flies `episodes` approaches in its env. A pilot flies that many step tests a channel.
    """
    env = gym.make(env_id, **env_kwargs).unwrapped
    if not isinstance(env, ApproachBase):
        physics_hz = env_kwargs.get("physics_hz", DEFAULT_PHYSICS_HZ)
        return assess_pilot(policy, _NAME, env_id, folder, episodes, physics_hz=physics_hz)
    kwargs = {**env_kwargs, "route": env.procedure or "random"}
    sorties = [
        Sortie(policy, env_id, kwargs, TEST_SEED + index, keep_track=index < KEPT_TRACKS) for index in range(episodes)
    ]
    return report_study(Study(env.procedure, Crew(_NAME, policy), on_all_cores(fly_sortie, sorties)), folder)


def assess_pilot(policy: Policy, name: str, env_id: str, folder: Path, episodes: int, **options: Any) -> dict[str, Any]:
    """The same for a pilot that was trained in `env_id`. `options` are those of `examine_pilot`."""
    results = examine_pilot(policy, episodes, **options)
    metrics = results.metrics([_OWN_CHANNEL[env_id]] if env_id in _OWN_CHANNEL else list(STEPS))
    report_pilot(results, metrics, name, folder)
    return metrics
