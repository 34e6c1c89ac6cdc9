"""A run's settings, checked before anything slow is imported and before anything is written."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.spaces import Discrete

from experiments.cli import require_count, require_keys
from experiments.train.airspace import Airspace, without_nulls
from experiments.train.schedule import Schedule
from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.wrappers import AbsorbingEnds


class Algorithm(NamedTuple):
    class_path: str
    discrete: bool
    schedulable: tuple[str, ...] = ("learning_rate",)


ALGORITHMS = {
    "sac": Algorithm("rnp_policies.lean_sac.LeanSAC", False),
    "sb3_sac": Algorithm("stable_baselines3.SAC", False),
    "tqc": Algorithm("sb3_contrib.TQC", False),
    "crossq": Algorithm("sb3_contrib.CrossQ", False),
    "discrete_sac": Algorithm("rnp_policies.discrete_sac.DiscreteSAC", True, ("learning_rate", "ent_coef")),
    "qrdqn": Algorithm("sb3_contrib.QRDQN", True, ("learning_rate", "exploration_rate")),
}
_COUNTS = {"buffer_size": 1, "batch_size": 1, "gradient_steps": 1, "n_steps": 1, "learning_starts": 0}  # least values


@dataclass(frozen=True)
class Budget:
    steps: float
    seconds: float

    def spent(self, steps: int, seconds: float) -> float:
        """The share that is used up."""
        return min(max(steps / self.steps, seconds / self.seconds), 1.0)


@dataclass(frozen=True)
class Validation:
    at: list[float]
    min_gap_steps: int
    episodes: int
    step_tests: int


@dataclass(frozen=True)
class Plan:
    """Everything that decides a run.

    Attributes:
        hyperparameters: The algorithm's arguments, apart from those in `schedules`.
        about: What `policy.npz` records of the run.
    """

    airspace: Airspace
    has_step_tests: bool
    best_reward: float | None
    algorithm: Algorithm
    n_envs: int
    hyperparameters: dict[str, Any]
    schedules: dict[str, Schedule]
    budget: Budget
    validation: Validation
    checkpoint_s: float
    episodes: int
    seed: int
    device: str
    about: dict[str, Any]

    @classmethod
    def read(cls, settings: dict[str, Any], copies: Path | None = None) -> "Plan":
        task, seed = settings["task"], require_count("seed", settings["seed"], 0, 2**32 - 1)
        airspace = Airspace.read(settings, copies)
        env = airspace.make()
        env.reset(seed=0)  # some arguments are checked only here

        hyperparameters = without_nulls("algo", settings["algo"])
        name, n_envs = hyperparameters.pop("name", None), hyperparameters.pop("n_envs", None)
        algorithm, discrete = choose("algo", name, ALGORITHMS), isinstance(env.action_space, Discrete)
        if algorithm.discrete != discrete:
            fitting = ", ".join(key for key, each in ALGORITHMS.items() if each.discrete == discrete)
            raise InputError(f"algo={name} does not fit the actions of task={task['name']}; choose from {fitting}")
        schedules = {
            key: Schedule.read(f"algo.{key}", hyperparameters.pop(key))
            for key in algorithm.schedulable
            if key in hyperparameters and not str(hyperparameters[key]).startswith("auto")
        }
        require_number("checkpoint_s", settings["checkpoint_s"], 0)
        about = {"task": task["name"], "algo": name, "recipe": settings["recipe"]["name"], "seed": seed}
        return cls(
            airspace=airspace,
            has_step_tests=(airspace.about["role"], airspace.about["aircraft"]) == ("pilot", "paper"),
            best_reward=task.get("best_reward"),
            algorithm=algorithm,
            n_envs=require_count("algo.n_envs", n_envs, high=1024),
            hyperparameters=_checked(hyperparameters),
            schedules=schedules,
            budget=_budget(settings["steps"], settings["minutes"], task["steps"]),
            validation=_validation(settings["validation"]),
            checkpoint_s=settings["checkpoint_s"],
            episodes=require_count("episodes", settings["episodes"], high=100_000),
            seed=seed,
            device=str(settings["device"]),
            about=about | airspace.about,
        )

    def make_env(self) -> gym.Env[Any, Any]:
        """The env as the learner sees it."""
        env = self.airspace.make()
        if self.best_reward is None:
            return env
        return AbsorbingEnds(env, self.hyperparameters["gamma"], self.best_reward)


def _checked(hyperparameters: dict[str, Any]) -> dict[str, Any]:
    """Stable-Baselines3 would fail on a bad one of these only once the warm-up is over."""
    checked = dict(hyperparameters)
    for key, value in hyperparameters.items():
        if key in _COUNTS:
            checked[key] = require_count(f"algo.{key}", value, _COUNTS[key])
        elif key in ("gamma", "tau"):
            require_number(f"algo.{key}", value, 0, 1)
        elif isinstance(value, dict) and not key.endswith("_kwargs"):
            raise InputError(f"algo.{key} cannot follow a schedule with this algorithm")
    return checked


def _budget(steps: Any, minutes: Any, usual_steps: Any) -> Budget:
    if minutes is None:
        return Budget(require_count("steps", usual_steps if steps is None else steps), math.inf)
    require_number("minutes", minutes, 0.001)
    return Budget(math.inf if steps is None else require_count("steps", steps), 60 * minutes)


def _validation(settings: Any) -> Validation:
    settings = without_nulls("validation", settings)
    counts = ("min_gap_steps", "episodes", "step_tests")
    require_keys("validation key", settings, ("at", *counts))
    shares = settings.get("at", [])
    shares = shares if isinstance(shares, list) else [shares]
    for share in shares:
        require_number("each of validation.at", share, 0, 1)
    return Validation(shares, *(require_count(f"validation.{key}", settings.get(key)) for key in counts))
