"""Flying one seed, and flying many on all cores."""

import multiprocessing
import os
import signal
import threading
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

_WORTH_A_POOL_S = 1.5  # a worker takes most of a second to start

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
            return results + _shared(function, items[done:], jobs)
        results.append(function(item))
    return results


def _shared(function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None) -> list[Result]:
    """The workers start from the last item and this process from the first, so no core idles while they start up."""
    from joblib.externals import loky  # slow to import

    if (workers := min(jobs or loky.cpu_count(), len(items)) - 1) < 1:
        return list(map(function, items))
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with loky.ProcessPoolExecutor(workers, initializer=serve, initargs=(os.getpid(),), env=one_thread) as pool:
        futures = [pool.submit(function, item) for item in reversed(items)][::-1]
        try:
            return [function(item) if job.cancel() else job.result() for item, job in zip(items, futures, strict=True)]
        finally:
            for job in futures:
                job.cancel()


def serve(parent_pid: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
