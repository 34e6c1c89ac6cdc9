"""The episode loop, and the seeds that tests are flown on."""

from collections.abc import Callable
from typing import Any, cast

import gymnasium as gym
import numpy as np

from rnp_envs.envs.base import FlightEnv
from rnp_envs.flight.record import Flight
from rnp_envs.policy import Policy

# Training draws its seeds below both, so that a checkpoint is chosen, and then tested, on flights it has not seen.
VALIDATION_SEED = 1_000_000_000
TEST_SEED = 2_000_000_000


class Episode:
    """A policy acting deterministically in an env, one step at a time, with its memory if it is recurrent.

    Attributes:
        observation: What the policy acts on next. Replace it after changing the env between two steps.
    """

    def __init__(self, policy: Policy, env: gym.Env[Any, Any], seed: int, options: dict[str, Any] | None = None):
        self._policy = policy
        self._env = env
        self._memory = None
        self._is_start = np.ones(1, dtype=bool)
        self.observation, _ = env.reset(seed=seed, options=options)
        self.total_reward = 0.0
        self.terminated = False
        self.truncated = False

    def step(self) -> None:
        action, self._memory = self._policy.predict(
            self.observation, self._memory, episode_start=self._is_start, deterministic=True
        )
        self._is_start = np.zeros(1, dtype=bool)
        self.observation, reward, self.terminated, self.truncated, _ = self._env.step(action)
        self.total_reward += float(reward)


def fly(
    policy: Policy,
    env: gym.Env[Any, Any],
    seed: int,
    options: dict[str, Any] | None = None,
    until: Callable[[], bool] = lambda: False,
) -> tuple[Flight, float]:
    """Fly one episode, and return its record and the sum of its rewards.

    Args:
        policy: Anything with SB3's `predict`.
        env: Any env of this package, wrapped or not.
        seed: Of the reset.
        options: Of the reset.
        until: Asked after each step. True ends the flight early.
    """
    episode = Episode(policy, env, seed, options)
    while True:
        episode.step()
        if until() or episode.terminated or episode.truncated:
            return cast(FlightEnv, env.unwrapped).flight(), episode.total_reward
