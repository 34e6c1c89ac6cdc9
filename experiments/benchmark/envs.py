"""How fast the envs step. Whenever an episode ends, its reset is timed too."""

import multiprocessing
import time
from contextlib import ExitStack, closing
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from typing import Any

import gymnasium as gym
import numpy as np

from experiments.benchmark.meters import Work, median_seconds, timed
from experiments.benchmark.settings import BenchmarkSettings
from experiments.benchmark.tables import Reading, Readings, judged
from rnp_envs.flight.aircraft import STOCK_PHYSICS_HZ
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.state import Start
from rnp_envs.flight.stock_model import StockModel
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.manoeuvres import Manoeuvre

ENV_IDS = [env_id for env_id in gym.registry if env_id.startswith("RNP/")]

_JSBGYM = "jsbgym:A320-HeadingControlTask-Shaping.STANDARD-NoFG-v0"  # also acts at 5 Hz; the FG ids open a socket
_JSBGYM_HZ = 60
_RATE = "simulated s per CPU s"
_RESETTING = "% of time in resets"
_FEW_ENVS = 2
_MANY_ENVS = 32


class Stepping:
    """Each call takes `steps` more steps, with one action held or with random ones."""

    def __init__(self, env: gym.Env[Any, Any], steps: int, held: Any = None) -> None:
        env.reset(seed=0)
        env.action_space.seed(0)
        self._env = env
        self._steps = steps
        self._actions = cycle([env.action_space.sample() for _ in range(1000)] if held is None else [held])
        self._total_s = self._resetting_s = 0.0

    def __call__(self) -> None:
        env = self._env
        start_s = time.process_time()
        for action in islice(self._actions, self._steps):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                self._resetting_s += timed(env.reset)[0]
        self._total_s += time.process_time() - start_s

    @property
    def resetting_percent(self) -> float:
        return 100 * self._resetting_s / self._total_s


def control(settings: BenchmarkSettings) -> Readings:
    cases = {  # how to make it, and the target
        "MultiTask, a320": (partial(gym.make, "RNP/MultiTask-v0", aircraft="a320"), 2.6),
        f"MultiTask, paper, {STOCK_PHYSICS_HZ} Hz": (partial(gym.make, "RNP/MultiTask-v0"), 2.0),
        f"MultiTask, paper, {_JSBGYM_HZ} Hz": (partial(gym.make, "RNP/MultiTask-v0", physics_hz=_JSBGYM_HZ), 1.3),
    }
    makers = {name: make for name, (make, _) in cases.items()}
    if find_spec("jsbgym"):
        makers["jsbgym"] = partial(gym.make, _JSBGYM)
    table = []
    steps = settings.scaled(4000)
    for actions in ("held", "random"):
        works = {}
        for name, make in makers.items():
            env = make()
            centred = np.zeros(env.action_space.shape or (), env.action_space.dtype)
            works[name] = Stepping(env, steps, centred if actions == "held" else None)
        seconds = median_seconds(works, settings.rounds)
        for name, work in works.items():
            row: Reading = {"env": name, "actions": actions, _RATE: steps / PILOT_HZ / seconds[name]}
            row[_RESETTING] = work.resetting_percent
            if name in cases and "jsbgym" in works:
                ratio = seconds["jsbgym"] / seconds[name]
                target = cases[name][1]
                row |= {"times jsbgym": ratio} | judged(f"≥ {target}", ratio >= target)
            table.append(row)
    return table


def approach(settings: BenchmarkSettings) -> Readings:
    """Bare JSBSim is the same trimmed model at the same rate, only stepped: never reset, read or written to."""
    flown_s = settings.scaled(600)
    models = [StockModel(PAPER, STOCK_PHYSICS_HZ) for _ in range(settings.rounds)]
    for model in models:
        model.put_in_flight(Start(), (0.0, 0.0, 0.0))
    unflown = iter(models)

    def bare() -> None:
        run = next(unflown).fdm.run
        for _ in range(flown_s * STOCK_PHYSICS_HZ):
            run()

    works = {
        "held actions": Stepping(gym.make("RNP/Approach-v0"), flown_s, Manoeuvre.HOLD.value),
        "random actions": Stepping(gym.make("RNP/Approach-v0"), flown_s),
        "random actions, severe wind": Stepping(gym.make("RNP/Approach-v0", wind="severe"), flown_s),
    }
    seconds = median_seconds({"bare": bare, **works}, settings.rounds)
    table: Readings = []
    for name, work in works.items():
        share = 100 * seconds["bare"] / seconds[name]
        row = {"env": f"Approach, {name}", _RATE: flown_s / seconds[name], _RESETTING: work.resetting_percent}
        table.append(row | {"% of bare": share} | judged("≥ 45", share >= 45))
    return [*table, {"env": "Bare JSBSim", _RATE: flown_s / seconds["bare"]}]


def every_env(settings: BenchmarkSettings) -> Readings:
    multiprocessing.set_forkserver_preload(["stable_baselines3", "rnp_envs"])  # or each worker imports torch anew
    return [_interfaces(env_id, settings) for env_id in ENV_IDS]


def _interfaces(env_id: str, settings: BenchmarkSettings) -> Reading:
    """By the wall clock, since subprocesses do some of the work."""
    from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv  # brings torch

    make = partial(gym.make, f"rnp_envs:{env_id}")
    env = gym.make(env_id)
    steps = _MANY_ENVS * settings.scaled(10 if isinstance(env.action_space, gym.spaces.Discrete) else 30)
    works: dict[str, Work] = {"gym.make": Stepping(env, steps)}
    with ExitStack() as stack:
        for kind, count in ((DummyVecEnv, _FEW_ENVS), (DummyVecEnv, _MANY_ENVS), (SubprocVecEnv, _FEW_ENVS)):
            envs = stack.enter_context(closing(kind([make] * count)))
            works[f"{kind.__name__.removesuffix('VecEnv')} x{count}"] = _vector_stepping(
                envs, steps // count, settings.rounds
            )
        seconds = median_seconds(works, settings.rounds, time.perf_counter)
    reset_s = median_seconds({"reset": env.reset}, 3 * settings.rounds)["reset"]
    return {
        "env": env_id.removeprefix("RNP/"),
        **{name: steps / each for name, each in seconds.items()},
        "reset, ms": 1000 * reset_s,
    }


def _vector_stepping(envs: Any, steps: int, rounds: int) -> Work:
    envs.seed(0)
    envs.reset()
    envs.action_space.seed(0)
    actions = iter(
        np.array([[envs.action_space.sample() for _ in range(envs.num_envs)] for _ in range(steps * rounds)])
    )

    def work() -> None:
        for action in islice(actions, steps):
            envs.step(action)

    return work
