"""Flying one seed, and flying many on all cores."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import gymnasium as gym

from rnp_envs.envs.base import FlightEnv
from rnp_envs.flight.record import Flight
from rnp_envs.policy import Policy

# Training draws its seeds below both, so that a checkpoint is chosen, and then tested, on flights it has not seen.
VALIDATION_SEED = 1_000_000_000
TEST_SEED = 2_000_000_000

_WORTH_A_POOL_S = 2.5  # starting the workers takes about a second

Item = TypeVar("Item")
Result = TypeVar("Result")


def fly(
    policy: Policy,
    env: gym.Env[Any, Any],
    seed: int,
    options: dict[str, Any] | None = None,
    until: Callable[[], bool] = lambda: False,
) -> tuple[Flight, float]:
    """One episode with the deterministic policy: its record and its return. `until` can end it early."""
    observation, _ = env.reset(seed=seed, options=options)
    memory, episode_return = None, 0.0
    while True:
        action, memory = policy.predict(observation, memory, deterministic=True)
        observation, reward, terminated, truncated, _ = env.step(action)
        episode_return += float(reward)
        if until() or terminated or truncated:
            return cast(FlightEnv, env.unwrapped).flight(), episode_return


def on_all_cores(function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None) -> list[Result]:
    """`function` of each item, in order, on `jobs` cores or on all of them.

    It starts here, and opens a pool only once the rest looks long enough to pay for one. The workers are fresh
    processes that import what `function` and the items need and no more, so give them NumPy policies.
    """
    alone = jobs == 1 or multiprocessing.parent_process() is not None  # a parallel sweep already fills the cores
    results: list[Result] = []
    started_s = time.process_time()
    for done, item in enumerate(items):
        if done and not alone and (time.process_time() - started_s) / done * (len(items) - done) > _WORTH_A_POOL_S:
            from joblib import Parallel, delayed

            return results + Parallel(jobs or -1, max_nbytes=None)(map(delayed(function), items[done:]))
        results.append(function(item))
    return results
