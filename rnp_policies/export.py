"""Freeze the actor of a trained SB3 model into NumPy."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium.spaces import Box, Discrete
from sb3_contrib.common.torch_layers import BatchRenorm1d
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from rnp_envs.errors import InputError
from rnp_envs.policy import FrozenPolicy, Normalisation, Vector

_ACTIVATIONS: dict[type, Literal["relu", "tanh"]] = {nn.ReLU: "relu", nn.Tanh: "tanh"}


def freeze(model: BaseAlgorithm, features: Sequence[str], about: dict[str, Any] | None = None) -> FrozenPolicy:
    """The deterministic actor of a model with an `MlpPolicy`, and the statistics of its `VecNormalize`.

    Args:
        model: Of Stable-Baselines3, of sb3-contrib, or DiscreteSAC. Its network has ReLU or tanh units and no memory.
        features: The names of its observation, `env.unwrapped.layout.names`.
        about: Plain JSON values to store with it, such as its "role" and "aircraft".
    """
    policy: Any = model.policy
    modules = _actor_modules(policy)
    layers = _dense_layers(modules)
    if hasattr(policy, "quantile_net"):  # an action's value is the mean of its quantiles, which is linear
        weights, biases = layers[-1]
        quantiles = policy.n_quantiles
        layers[-1] = weights.reshape(quantiles, -1, weights.shape[1]).mean(0), biases.reshape(quantiles, -1).mean(0)
    activation: Any = next((_ACTIVATIONS[type(each)] for each in modules if type(each) in _ACTIVATIONS), "relu")
    return FrozenPolicy(tuple(layers), _head(model), tuple(features), about or {}, activation, _normalisation(model))


def _actor_modules(policy: Any) -> list[nn.Module]:
    """From the observation to the action, before it is squashed or chosen."""
    name = type(policy).__name__
    if policy.features_extractor_class is not FlattenExtractor or hasattr(policy, "lstm_actor"):
        raise InputError(f"only an MlpPolicy can be exported, and this {name} has memory or a features extractor")
    if hasattr(policy, "mlp_extractor"):  # PPO, A2C, TRPO
        return [*policy.mlp_extractor.policy_net, policy.action_net]
    if hasattr(policy, "quantile_net"):
        return list(policy.quantile_net.quantile_net)
    if hasattr(policy, "q_net"):
        return list(policy.q_net.q_net)
    actor: Any = getattr(policy, "actor", None)
    if hasattr(actor, "logits"):  # DiscreteSAC
        return list(actor.logits)
    if hasattr(actor, "latent_pi"):  # SAC, TQC, CrossQ
        return [*actor.latent_pi, actor.mu]
    if hasattr(actor, "mu"):  # TD3, DDPG
        return list(actor.mu)[:-1]
    raise InputError(f"the network of a {name} cannot be exported")


def _head(model: BaseAlgorithm) -> Literal["tanh", "clip", "argmax"]:
    space = model.action_space
    if isinstance(space, Discrete):
        return "argmax"
    if not (isinstance(space, Box) and (space.low == -1).all() and (space.high == 1).all()):
        raise InputError(f"only Discrete actions, or a Box from -1 to 1, can be exported, not {space}")
    return "tanh" if model.policy.squash_output else "clip"


def _dense_layers(modules: Iterable[nn.Module]) -> list[tuple[Vector, Vector]]:
    """The linear layers, with each of CrossQ's normalisations folded into the one after it."""
    layers = []
    gain: Any = 1.0
    shift: Any = 0.0
    for module in modules:
        arrays = {name: tensor.cpu().numpy().astype(np.float64) for name, tensor in module.state_dict().items()}
        if isinstance(module, nn.Linear):
            weights = arrays["weight"] * gain
            biases = arrays["bias"] + (arrays["weight"] * shift).sum(1)
            layers.append((weights.astype(np.float32), biases.astype(np.float32)))
            gain = 1.0
            shift = 0.0
        elif isinstance(module, BatchRenorm1d):
            gain = arrays["scale"] / np.sqrt(arrays["ra_var"] + module.eps)
            shift = arrays["bias"] - gain * arrays["ra_mean"]
        elif type(module) not in _ACTIVATIONS:
            raise InputError(f"only ReLU and tanh networks can be exported, and this one has a {type(module).__name__}")
    return layers


def _normalisation(model: BaseAlgorithm) -> Normalisation | None:
    env: Any = model.get_vec_normalize_env()
    if env is None or not env.norm_obs:
        return None
    parts = env.obs_rms.mean, np.sqrt(env.obs_rms.var + env.epsilon), env.clip_obs
    return Normalisation(*(np.array(part, np.float32) for part in parts))
