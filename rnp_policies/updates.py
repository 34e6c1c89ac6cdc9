"""Cheap pieces of a gradient update. With small networks, the number of calls costs as much as the arithmetic."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import torch as th
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.type_aliases import PyTorchObs
from torch import nn

BATCHES_PER_DRAW = 8  # spreads the replay buffer's fixed cost, yet bounds the memory that images take


class Batch(NamedTuple):
    """Transitions, one a row. The return to learn is ``rewards + discounts * value(next_observations)``."""

    observations: PyTorchObs
    actions: th.Tensor
    rewards: th.Tensor
    next_observations: PyTorchObs
    discounts: th.Tensor  # zero where the episode terminated


def draw_batches(model: OffPolicyAlgorithm, count: int, batch_size: int) -> Iterator[Batch]:
    """Yield ``count`` batches from the model's replay buffer, drawing several at a time."""
    assert model.replay_buffer is not None
    for drawn in range(0, count, BATCHES_PER_DRAW):
        batches = min(BATCHES_PER_DRAW, count - drawn)
        sample = model.replay_buffer.sample(batches * batch_size, env=model.get_vec_normalize_env())
        discounts = (1 - sample.dones) * (model.gamma if sample.discounts is None else sample.discounts)
        columns = (sample.observations, sample.actions, sample.rewards, sample.next_observations, discounts)
        # Interleaved, because a buffer may order its rows: HerReplayBuffer puts the relabelled ones last.
        for first in range(batches):
            yield Batch(*(_rows(column, slice(first, None, batches)) for column in columns))


def _rows(column: PyTorchObs, rows: slice) -> Any:
    return {key: part[rows] for key, part in column.items()} if isinstance(column, dict) else column[rows]


def rectify_in_place(network: nn.Module) -> None:
    """Let the ReLUs of a multilayer perceptron overwrite their inputs."""
    for layer in network.modules():
        if isinstance(layer, nn.ReLU):
            layer.inplace = True


def weights_of(optimizer: th.optim.Optimizer) -> list[th.Tensor]:
    """What the optimiser trains, without the cost of walking a module tree."""
    return [weight for group in optimizer.param_groups for weight in group["params"]]


def descend(loss: th.Tensor, *optimizers: th.optim.Optimizer) -> None:
    """Take one step down ``loss``, computing gradients only for the weights of these optimisers."""
    weights = [weight for optimizer in optimizers for weight in weights_of(optimizer)]
    for weight in weights:
        weight.grad = None
    loss.backward(inputs=weights)
    for optimizer in optimizers:
        optimizer.step()


@th.no_grad()
def track(targets: Sequence[th.Tensor], sources: Sequence[th.Tensor], tau: float) -> None:
    """Polyak averaging: move each target the share ``tau`` of the way to its source."""
    for target, source in zip(targets, sources, strict=True):
        target.lerp_(source, tau)


def record_means(model: OffPolicyAlgorithm, records: list[dict[str, float]]) -> None:
    """Log the count of updates, and the mean of each figure that the latest ones recorded."""
    model.logger.record("train/n_updates", model._n_updates, exclude="tensorboard")
    for name in records[0] if records else ():
        model.logger.record(f"train/{name}", fmean(record[name] for record in records))
