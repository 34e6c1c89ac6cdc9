"""Whether ten times the work takes ten times as long, and no more memory."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium as gym

import rnp_policies
from experiments.benchmark.envs import Stepping
from experiments.benchmark.jobs import study
from experiments.benchmark.meters import Work, cost
from experiments.benchmark.settings import Settings
from experiments.benchmark.tables import Table, judged
from rnp_envs import Procedure, load_procedure, save_procedure
from rnp_envs.assessment.flights import fly
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.procedure import MAX_LEGS, Fix, Leg

_LINEAR = 11  # ten, and a tenth for the noise of a single timing


def tenfold(settings: Settings) -> Table:
    table = []
    for name, prepare, count in (
        ("Env steps", _env_steps, settings.scaled(10_000)),
        ("Training steps", _training_steps, settings.scaled(1000)),
        ("Flights, tracks kept", _flights, settings.scaled(20)),
        ("Legs", _legs, min(settings.scaled(50), MAX_LEGS // 10)),
    ):
        small, large = cost(prepare, count), cost(prepare, 10 * count)
        ratio = large.cpu_s / small.cpu_s
        memory = {"peak MB": small.peak_mb, "tenfold peak MB": large.peak_mb}
        row = {"work": name, "count": count, "CPU s": small.cpu_s, **memory, "tenfold time": ratio}
        table.append(row | judged(f"≤ {_LINEAR}", ratio <= _LINEAR))
    return table


def _env_steps(count: int) -> Work:
    return Stepping(gym.make("RNP/MultiTask-v0"), count)


def _training_steps(count: int) -> Work:
    import torch as th
    from stable_baselines3.common.env_util import make_vec_env

    th.set_num_threads(1)
    envs = make_vec_env("RNP/Approach-v0", 8)
    model = rnp_policies.DiscreteSAC("MlpPolicy", envs, learning_starts=0, policy_kwargs={"net_arch": [64, 64]}, seed=0)
    return partial(model.learn, count)


def _flights(count: int) -> Work:
    return partial(study, count)


def _legs(count: int) -> Work:
    """Write, read, check and fly a level route that weaves north in legs of half a mile."""
    fixes = [Fix(f"F{index}", 40 + index / 120, -100 + index % 2 / 5000, 5000, 5000) for index in range(count + 1)]
    procedure = Procedure("Weave", fixes[0], tuple(Leg(fix, "initial", 1.0) for fix in fixes[1:]))
    planner = rnp_policies.load("level")

    def work() -> None:
        with TemporaryDirectory() as scratch:
            save_procedure(procedure, path := Path(scratch, "route.yaml"))
            read = load_procedure(path)
        check_procedure(read)
        if (end_reason := fly(planner, gym.make("RNP/Approach-v0", route=read), seed=0)[0].end_reason) != "arrived":
            raise RuntimeError(f"the flight of {count} legs ended with {end_reason}")

    return work
