"""A real aircraft's pilot, judged on the episodes of its own env."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym

from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.flights import fly
from rnp_envs.assessment.ride import Ride, measure_ride, summarise_rides
from rnp_envs.assessment.statistics import mean, wilson_interval


class PilotEpisode(NamedTuple):
    """It is a success if it lasts, and ends within the tolerances of its targets."""

    seed: int
    aircraft: str
    is_success: bool
    end_reason: str
    episode_return: float
    ride: Ride


@dataclass(frozen=True)
class PilotEpisodes:
    episodes: Sequence[PilotEpisode]

    def metrics(self) -> dict[str, Any]:
        """Of all the episodes, and under `types` of each aircraft's."""
        names = sorted({each.aircraft for each in self.episodes})
        types = {name: _summary([each for each in self.episodes if each.aircraft == name]) for name in names}
        return {"aircraft": names[0] if len(names) == 1 else "fleet", **_summary(self.episodes), "types": types}


def fly_episodes(controller: Controller, seeds: Sequence[int], jobs: int | None = None) -> PilotEpisodes:
    return PilotEpisodes(on_all_cores(partial(_fly, controller), seeds, jobs))


def _fly(controller: Controller, seed: int) -> PilotEpisode:
    env: Any = gym.make(controller.env_id, disable_env_checker=True, **controller.env_kwargs)
    flight, episode_return = fly(controller.policy, env, seed)
    aircraft = env.unwrapped.aircraft.type.name
    return PilotEpisode(
        seed, aircraft, flight.is_success, str(flight.end_reason), episode_return, measure_ride(flight, 0)
    )


def _summary(episodes: Sequence[PilotEpisode]) -> dict[str, Any]:
    successes = sum(each.is_success for each in episodes)
    return {
        "episodes": len(episodes),
        "successes": successes,
        "success_rate": successes / len(episodes),
        "success_interval": list(wilson_interval(successes, len(episodes))),
        "return_mean": mean(each.episode_return for each in episodes),
        "end_reasons": dict(Counter(each.end_reason for each in episodes)),
        "ride": summarise_rides([each.ride for each in episodes]),
    }
