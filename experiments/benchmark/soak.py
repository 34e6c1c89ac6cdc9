"""A million steps of random actions, shared among the envs and the winds."""

import faulthandler
import math
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import count, islice
from typing import Any

import gymnasium as gym
import numpy as np

from experiments.benchmark.envs import ENV_IDS
from experiments.benchmark.meters import in_new_process, peak_mb
from experiments.benchmark.settings import BenchmarkSettings
from experiments.benchmark.tables import Readings, figure, judged
from rnp_envs.flight.wind import WINDS

_STEPS = 1_000_000
_PASSES = 10  # over all the envs; memory is compared from the end of the second
_CASES: list[tuple[str, dict[str, Any]]] = [
    *((env_id, {}) for env_id in ENV_IDS),
    *((env_id, {"route": "random"}) for env_id in ENV_IDS if "Approach" in env_id),
]
_WINDS = (*WINDS, "random")
_LONGEST_FLIGHT_S = 3600
_HANG_S = 120


def soak(settings: BenchmarkSettings) -> Readings:
    return in_new_process(_soak, math.ceil(settings.scaled(_STEPS) / _PASSES / len(_CASES)))


def _soak(steps_per_pass: int) -> Readings:
    names = [" ".join([env_id, *(f"{key}={value}" for key, value in kwargs.items())]) for env_id, kwargs in _CASES]
    ends: dict[str, Counter[str]] = {name: Counter() for name in names}
    faults: dict[str, list[str]] = {name: [] for name in names}
    flying = [
        random_steps(gym.make(env_id, **kwargs), ends[name], faults[name])
        for name, (env_id, kwargs) in zip(names, _CASES, strict=True)
    ]
    peaks_mb = []
    for _ in range(_PASSES):
        for steps in flying:
            faulthandler.dump_traceback_later(_HANG_S, exit=True)  # works even while JSBSim has the thread
            for _ in islice(steps, steps_per_pass):
                pass
        peaks_mb.append(peak_mb())
    faulthandler.cancel_dump_traceback_later()

    table = []
    for name in names:
        ended = ", ".join(f"{number} {reason}" for reason, number in ends[name].most_common())
        row = figure(name, len(faults[name]), f"faults in {steps_per_pass * _PASSES:,} steps")
        table.append(row | judged("0", not faults[name]) | {"ends, or the first fault": [*faults[name], ended][0]})
    return [*table, figure("Peak memory", peaks_mb[-1] - peaks_mb[1], "MB more than after a fifth", at_most=10)]


def random_steps(env: gym.Env[Any, Any], ends: Counter[str], faults: list[str]) -> Iterator[None]:
    """Yields after each step, without end. The winds take turns, and so do fresh actions and ones held 30 steps."""
    for seed in count():
        wind = _WINDS[seed % len(_WINDS)]
        hold = 30 if seed // len(_WINDS) % 2 else 1
        try:
            ends[(yield from _episode(env, seed, wind, hold))] += 1
        except Exception as error:
            faults.append(f"seed {seed}, wind {wind}, actions held {hold}: {error!r}")
            yield


def _episode(env: gym.Env[Any, Any], seed: int, wind: str, hold: int) -> Generator[None, None, str]:
    env.reset(seed=seed, options={"wind": wind})
    env.action_space.seed(seed)
    while True:
        action = env.action_space.sample()
        for _ in range(hold):
            observation, reward, terminated, truncated, info = env.step(action)
            # A landing that never touches down reports its touchdown as NaN.
            figures = [each for key, each in info.items() if isinstance(each, float) and "touchdown" not in key]
            if not (np.isfinite(observation).all() and math.isfinite(float(reward) + sum(figures))):
                raise FloatingPointError(f"not finite at {info['time_s']} s")
            if info["time_s"] > _LONGEST_FLIGHT_S:
                raise TimeoutError("the episode does not end")
            yield
            if terminated or truncated:
                return info["end_reason"]
