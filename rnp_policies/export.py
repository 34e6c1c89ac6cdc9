"""Freeze the actor of a trained SB3 model into NumPy."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from sb3_contrib.common.torch_layers import BatchRenorm1d
from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from rnp_envs.errors import InputError
from rnp_envs.policy import FrozenPolicy, Vector


def freeze(model: BaseAlgorithm, features: Sequence[str], about: dict[str, Any] | None = None) -> FrozenPolicy:
    """The deterministic actor of SAC, TQC, CrossQ, DiscreteSAC or QRDQN."""
    policy: Any = model.policy
    discrete = isinstance(model.action_space, Discrete)
    if hasattr(policy, "quantile_net"):
        *hidden, (weights, biases) = _dense_layers(policy.quantile_net.quantile_net)
        quantiles = policy.n_quantiles  # an action's value is their mean, which is linear
        mean = weights.reshape(quantiles, -1, weights.shape[1]).mean(0), biases.reshape(quantiles, -1).mean(0)
        layers = [*hidden, mean]
    elif discrete:
        layers = _dense_layers(policy.actor.logits)
    else:
        layers = _dense_layers([*policy.actor.latent_pi, policy.actor.mu])
    return FrozenPolicy(tuple(layers), "argmax" if discrete else "tanh", tuple(features), about or {})


def _dense_layers(modules: Iterable[nn.Module]) -> list[tuple[Vector, Vector]]:
    """The linear layers, with each of CrossQ's normalisations folded into the one after it."""
    layers = []
    gain: Any = 1.0
    shift: Any = 0.0
    for module in modules:
        arrays = {name: tensor.cpu().numpy().astype(np.float64) for name, tensor in module.state_dict().items()}
        if isinstance(module, nn.Linear):
            weights, biases = arrays["weight"] * gain, arrays["bias"] + (arrays["weight"] * shift).sum(1)
            layers.append((weights.astype(np.float32), biases.astype(np.float32)))
            gain, shift = 1.0, 0.0
        elif isinstance(module, BatchRenorm1d):
            gain = arrays["scale"] / np.sqrt(arrays["ra_var"] + module.eps)
            shift = arrays["bias"] - gain * arrays["ra_mean"]
        elif not isinstance(module, nn.ReLU):
            raise InputError(f"only ReLU networks can be exported, and this one has a {type(module).__name__}")
    return layers
