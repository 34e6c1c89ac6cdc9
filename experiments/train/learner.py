"""The Stable-Baselines3 model that a plan asks for."""

import inspect
from typing import Any

import numpy as np
import torch as th
from hydra.utils import get_class
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from experiments.cli import require_keys
from experiments.train.airspace import without_nulls
from experiments.train.plan import Plan
from rnp_envs.assessment.flights import VALIDATION_SEED
from rnp_envs.errors import InputError

_SET_HERE = ("policy", "env", "seed", "device", "tensorboard_log", "_init_setup_model")


def build_model(plan: Plan, envs: VecEnv) -> OffPolicyAlgorithm:
    th.set_num_threads(1)  # these networks are too small to gain from more, and a sweep's jobs share the cores
    try:
        th.zeros(1, device=plan.device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use device {plan.device!r} here; choose cpu, or cuda with a GPU") from None

    algorithm = get_class(plan.algorithm.class_path)
    arguments = dict(plan.hyperparameters)
    known = [name for name in inspect.signature(algorithm).parameters if name not in _SET_HERE]
    require_keys(f"argument of algo={plan.about['algo']}", arguments, known)
    if "learning_starts" in arguments:  # even a short run learns
        arguments["learning_starts"] = int(min(arguments["learning_starts"], plan.budget.steps / 4))
    if "ent_coef" in plan.schedules:
        arguments["ent_coef"] = plan.schedules["ent_coef"].start
    network = without_nulls("algo.policy_kwargs", arguments.pop("policy_kwargs", {}))
    adam = {
        "optimizer_class": th.optim.Adam,
        "optimizer_kwargs": {"fused": True, **network.pop("optimizer_kwargs", {})},
    }
    try:
        model = algorithm(
            "MlpPolicy", envs, policy_kwargs=network | adam, seed=plan.seed, device=plan.device, **arguments
        )
    except (TypeError, ValueError, AssertionError, RuntimeError, MemoryError) as error:
        raise InputError(f"algo={plan.about['algo']} refuses its settings: {error}") from error
    model.set_logger(Logger(None, []))
    return model


def follow_schedules(model: Any, plan: Plan, spent: float) -> None:
    """Set each scheduled value from outside, so that a saved model holds plain numbers and no code of ours."""
    for name, schedule in plan.schedules.items():
        value = schedule.at(spent)
        setattr(model, name, value)
        if name == "learning_rate":
            model.lr_schedule = ConstantSchedule(value)
        elif name == "exploration_rate":
            model.exploration_schedule = ConstantSchedule(value)


def reseed(model: OffPolicyAlgorithm, seed: int) -> None:
    """Start new episodes and new noise, at a run's start and whenever it resumes.

    The envs get consecutive seeds, all of them below the validation and test seeds.
    """
    rng = np.random.default_rng([seed, model.num_timesteps])
    model.set_random_seed(int(rng.integers(VALIDATION_SEED - model.n_envs)))
