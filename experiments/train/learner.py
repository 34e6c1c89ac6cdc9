"""The Stable-Baselines3 model that a plan asks for."""

import inspect
from typing import Any

import numpy as np
import torch as th
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from experiments.cli import read_object, require_keys
from experiments.train.airspace import without_nulls
from experiments.train.plan import Plan
from experiments.train.training_envs import TrainingEnvs
from rnp_envs.assessment.flights import VALIDATION_SEED
from rnp_envs.errors import InputError
from rnp_policies.discrete_sac import DiscreteSAC

_SET_HERE = ("policy", "env", "seed", "device", "tensorboard_log", "_init_setup_model")
_WARM_UP_SHARE = 0.25  # of the budget at most, so that even a short run learns


def build_model(plan: Plan, envs: VecEnv) -> BaseAlgorithm:
    th.set_num_threads(1)  # these networks are too small to gain from more, and a sweep's jobs share the cores
    try:
        th.zeros(1, device=plan.device).item()
    except RuntimeError, AssertionError, ImportError:
        raise InputError(f"torch cannot use device {plan.device!r} here; choose cpu, or cuda with a GPU") from None

    algorithm = read_object("algo.class", plan.algorithm)
    if not (isinstance(algorithm, type) and issubclass(algorithm, OnPolicyAlgorithm | OffPolicyAlgorithm)):
        raise InputError(f"algo.class must name an algorithm, like stable_baselines3:A2C, not {plan.algorithm!r}")
    try:
        model = algorithm("MlpPolicy", envs, seed=plan.seed, device=plan.device, **_arguments(plan, algorithm))
    except InputError:
        raise
    except (TypeError, ValueError, AssertionError, RuntimeError, MemoryError) as error:
        raise InputError(f"algo={plan.about['algo']} refuses its settings: {error}") from error
    for name in plan.schedules:
        if name not in _schedulable(model):
            raise InputError(f"algo.{name} cannot follow a schedule with algo={plan.about['algo']}")
    model.set_logger(Logger(None, []))
    return model


def updates_every_step(model: BaseAlgorithm) -> bool:
    """Whether there are updates to make while the envs fly. An on-policy model must wait for its whole rollout."""
    every_step = TrainFreq(1, TrainFrequencyUnit.STEP)
    return isinstance(model, OffPolicyAlgorithm) and model.train_freq == every_step


def learn(model: Any, envs: TrainingEnvs, steps: int) -> None:
    """SB3's `learn`, but the updates that would follow a step of the envs are made during the next one."""
    if not updates_every_step(model):
        model.learn(steps, reset_num_timesteps=False, log_interval=None)
        return
    gradient_steps = model.gradient_steps

    def update() -> None:
        if model.num_timesteps > model.learning_starts:
            model.train(gradient_steps=gradient_steps, batch_size=model.batch_size)

    envs.meanwhile = update
    model.gradient_steps = 0  # so that SB3 makes none of its own
    model.learn(steps, reset_num_timesteps=False, log_interval=None)
    model.gradient_steps = gradient_steps


def follow_schedules(model: Any, plan: Plan, spent: float) -> None:
    """Set each scheduled value from outside, so that a saved model holds plain numbers and no code of ours."""
    for name, schedule in plan.schedules.items():
        value = schedule.at(spent)
        setattr(model, name, value)
        if name == "learning_rate":
            model.lr_schedule = ConstantSchedule(value)
        elif name == "exploration_rate":
            model.exploration_schedule = ConstantSchedule(value)


def reseed(model: BaseAlgorithm, seed: int) -> None:
    """Start new episodes and new noise, at a run's start and whenever it resumes.

    The envs get consecutive seeds, all of them below the validation and test seeds.
    """
    rng = np.random.default_rng([seed, model.num_timesteps])
    model.set_random_seed(int(rng.integers(VALIDATION_SEED - model.n_envs)))


def least_steps(model: Any) -> int:
    """What one call of `learn` takes at least: a step of every env, or an on-policy model's whole rollout."""
    return model.n_envs * (model.n_steps if isinstance(model, OnPolicyAlgorithm) else 1)


def _arguments(plan: Plan, algorithm: type) -> dict[str, Any]:
    arguments = dict(plan.hyperparameters)
    parameters = inspect.signature(algorithm).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        known = [name for name in parameters if name not in _SET_HERE]
        require_keys(f"argument of algo={plan.about['algo']}", arguments, known)
    if "learning_starts" in arguments:
        arguments["learning_starts"] = int(min(arguments["learning_starts"], _WARM_UP_SHARE * plan.budget.steps))
    if "ent_coef" in plan.schedules:
        arguments["ent_coef"] = plan.schedules["ent_coef"].start
    network = without_nulls("algo.policy_kwargs", arguments.get("policy_kwargs", {}))
    network = {key: read_object(f"algo.policy_kwargs.{key}", value) for key, value in network.items()}
    if issubclass(algorithm, OffPolicyAlgorithm) and "optimizer_class" not in network:
        network["optimizer_class"] = th.optim.Adam
        network["optimizer_kwargs"] = {"fused": True, **network.get("optimizer_kwargs", {})}
    return arguments | {"policy_kwargs": network}


def _schedulable(model: BaseAlgorithm) -> list[str]:
    """What this model reads anew at each update."""
    names = ["learning_rate"]
    if isinstance(model, OnPolicyAlgorithm | DiscreteSAC):
        names.append("ent_coef")
    if hasattr(model, "exploration_schedule"):
        names.append("exploration_rate")
    return names
