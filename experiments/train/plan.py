"""A run's settings, checked before anything slow is imported and before anything is written."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import yaml
from gymnasium.spaces import Discrete

from experiments.cli import CONF, require_count, require_keys
from experiments.train.airspace import Airspace, without_nulls
from experiments.train.schedule import Ramp
from rnp_envs.errors import InputError, require_number
from rnp_envs.guidance.rules import RULES
from rnp_envs.wrappers import AbsorbingEnds

_COUNTS = {"buffer_size": 1, "batch_size": 1, "gradient_steps": 1, "n_steps": 1, "learning_starts": 0}  # least values
_SB3_GAMMA = 0.99
_SCORES = ("return", "success_rate", "fuel_lb")
_STEP_TEST_SCORES = ("step_test_rate", "manoeuvre_rate", "settling_s")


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
    score: str
    rules: list[str]


@dataclass(frozen=True)
class Plan:
    """Everything that decides a run.

    Attributes:
        best_reward: The most that a step can pay, if the reward needs `AbsorbingEnds`.
        algorithm: Its class, as `module:name`.
        hyperparameters: The algorithm's arguments, apart from those in `schedules`.
        about: What `policy.npz` records of the run.
    """

    airspace: Airspace
    has_step_tests: bool
    best_reward: float | None
    algorithm: str
    n_envs: int
    hyperparameters: dict[str, Any]
    schedules: dict[str, Ramp]
    budget: Budget
    validation: Validation
    checkpoint_s: float
    episodes: int
    seed: int
    device: str
    about: dict[str, Any]

    @classmethod
    def read(cls, settings: dict[str, Any], resumed: Path | None = None) -> Plan:
        task = settings["task"]
        seed = require_count("seed", settings["seed"], 0, 2**32 - 1)
        airspace = Airspace.read(settings, resumed)
        env = airspace.make()
        env.reset(seed=0)  # some arguments are checked only here
        has_step_tests = airspace.about["role"] == "pilot" and airspace.about["aircraft"] == "paper"

        hyperparameters = without_nulls("algo", settings["algo"])
        algorithm = str(hyperparameters.pop("class", None))
        name = hyperparameters.pop("name", algorithm.rpartition(":")[2].lower())
        n_envs = hyperparameters.pop("n_envs", 1)
        actions = "discrete" if isinstance(env.action_space, Discrete) else "continuous"
        if hyperparameters.pop("actions", actions) != actions:
            fitting = ", ".join(_bundled_algorithms(actions))
            raise InputError(f"algo={name} does not fit the actions of task={task['name']}; choose from {fitting}")
        scheduled = [key for key, value in hyperparameters.items() if _is_schedule(key, value)]
        schedules = {key: Ramp.read(f"algo.{key}", hyperparameters.pop(key)) for key in scheduled}
        require_number("checkpoint_s", settings["checkpoint_s"], 0)
        about = {"task": task["name"], "algo": name, "recipe": settings["recipe"]["name"], "seed": seed}
        return cls(
            airspace=airspace,
            has_step_tests=has_step_tests,
            best_reward=task.get("best_reward"),
            algorithm=algorithm,
            n_envs=require_count("algo.n_envs", n_envs, high=1024),
            hyperparameters=_checked(hyperparameters),
            schedules=schedules,
            budget=_budget(settings["steps"], settings["minutes"], task["steps"]),
            validation=_validation(settings["validation"], has_step_tests),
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
        return AbsorbingEnds(env, self.hyperparameters.get("gamma", _SB3_GAMMA), self.best_reward)


def _bundled_algorithms(actions: str) -> list[str]:
    files = sorted((CONF / "algo").glob("*.yaml"))
    return [path.stem for path in files if yaml.safe_load(path.read_bytes()).get("actions", actions) == actions]


def _is_schedule(key: str, value: Any) -> bool:
    """The two rates are set from outside even when they are constant."""
    return key in ("learning_rate", "exploration_rate") or (isinstance(value, dict) and not key.endswith("_kwargs"))


def _checked(hyperparameters: dict[str, Any]) -> dict[str, Any]:
    """Stable-Baselines3 would fail on a bad one of these only once the warm-up is over."""
    checked = dict(hyperparameters)
    for key, value in hyperparameters.items():
        if key in _COUNTS:
            checked[key] = require_count(f"algo.{key}", value, _COUNTS[key])
        elif key in ("gamma", "tau"):
            require_number(f"algo.{key}", value, 0, 1)
    return checked


def _budget(steps: Any, minutes: Any, usual_steps: Any) -> Budget:
    if minutes is None:
        return Budget(require_count("steps", usual_steps if steps is None else steps), math.inf)
    require_number("minutes", minutes, 0.001)
    return Budget(math.inf if steps is None else require_count("steps", steps), 60 * minutes)


def _validation(settings: Any, has_step_tests: bool) -> Validation:
    settings = without_nulls("validation", settings)
    counts = ("min_gap_steps", "episodes", "step_tests")
    require_keys("validation key", settings, ("at", "score", "rules", *counts))
    score = settings.get("score", "return")
    require_keys("validation.score", [score], _SCORES + _STEP_TEST_SCORES if has_step_tests else _SCORES)
    shares = settings.get("at", [])
    shares = shares if isinstance(shares, list) else [shares]
    for share in shares:
        require_number("each of validation.at", share, 0, 1)
    numbers = {key: require_count(f"validation.{key}", settings.get(key)) for key in counts}
    rules = settings.get("rules", [])
    rules = rules if isinstance(rules, list) else [rules]
    require_keys("rule in validation.rules", rules, list(RULES))
    return Validation(at=shares, score=score, rules=rules, **numbers)
