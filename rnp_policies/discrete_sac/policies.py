"""The networks of discrete SAC: an actor that gives logits, and critics that give one Q-value an action."""

from copy import deepcopy
from typing import Any, ClassVar

import torch as th
from gymnasium import spaces
from stable_baselines3.common.policies import BaseModel, BasePolicy
from stable_baselines3.common.torch_layers import (
    BaseFeaturesExtractor,
    CombinedExtractor,
    FlattenExtractor,
    NatureCNN,
    create_mlp,
    get_actor_critic_arch,
)
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import nn

from rnp_policies.updates import rectify_in_place


class Actor(BaseModel):
    """Observations to logits, shape (batch, actions)."""

    features_extractor: BaseFeaturesExtractor

    def __init__(self, logits: nn.Sequential, **model_kwargs: Any) -> None:
        super().__init__(**model_kwargs)
        self.logits = logits

    def forward(self, obs: PyTorchObs) -> th.Tensor:
        return self.logits(self.extract_features(obs, self.features_extractor))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        modules = {"logits": self.logits, "features_extractor": self.features_extractor}
        return super()._get_constructor_parameters() | modules


class Critic(BaseModel):
    """Observations to soft Q-values, shape (critics, batch, actions).

    Each network gives the state's value and then every action's advantage (a dueling head), so that a sample of one
    action moves the values of all and the small gaps between them stay sharp.
    """

    features_extractor: BaseFeaturesExtractor
    dueling: th.Tensor  # from (value, advantages) to Q-values

    def __init__(self, q_networks: list[nn.Sequential], **model_kwargs: Any) -> None:
        super().__init__(**model_kwargs)
        self.q_networks = nn.ModuleList(q_networks)
        actions = int(model_kwargs["action_space"].n)
        self.register_buffer("dueling", th.cat([th.ones(1, actions), th.eye(actions) - 1 / actions]), persistent=False)

    def forward(self, obs: PyTorchObs) -> th.Tensor:
        features = self.extract_features(obs, self.features_extractor)
        return th.stack([network(features) for network in self.q_networks]) @ self.dueling

    def _get_constructor_parameters(self) -> dict[str, Any]:
        modules = {"q_networks": list(self.q_networks), "features_extractor": self.features_extractor}
        return super()._get_constructor_parameters() | modules


class DiscreteSACPolicy(BasePolicy):
    """An actor, critics and their targets, with one optimiser. The arguments are SB3's ``policy_kwargs``.

    :param net_arch: Hidden layer widths, or ``{"pi": [...], "qf": [...]}``. Two layers of 128 by default.
    :param n_critics: How many Q-networks. They share one features extractor; the actor has its own.
    """

    default_extractor: ClassVar[type[BaseFeaturesExtractor]] = FlattenExtractor
    action_space: spaces.Discrete

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Discrete,
        lr_schedule: Schedule,
        net_arch: list[int] | dict[str, list[int]] | None = None,
        activation_fn: type[nn.Module] = nn.ReLU,
        features_extractor_class: type[BaseFeaturesExtractor] | None = None,
        features_extractor_kwargs: dict[str, Any] | None = None,
        normalize_images: bool = True,
        optimizer_class: type[th.optim.Optimizer] = th.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        n_critics: int = 2,
    ) -> None:
        if n_critics < 1:
            raise ValueError(f"n_critics must be at least 1, not {n_critics}")
        super().__init__(
            observation_space,
            action_space,
            features_extractor_class or self.default_extractor,
            features_extractor_kwargs,
            normalize_images=normalize_images,
            optimizer_class=optimizer_class,
            optimizer_kwargs=optimizer_kwargs,
        )
        self.net_arch = [128, 128] if net_arch is None else net_arch
        self.activation_fn = activation_fn
        self.n_critics = n_critics

        actor_arch, critic_arch = get_actor_critic_arch(self.net_arch)
        actions = int(action_space.n)
        common = super()._get_constructor_parameters()
        extractor = self.make_features_extractor()
        self.actor = Actor(self._make_head(extractor, actor_arch, actions), features_extractor=extractor, **common)
        extractor = self.make_features_extractor()
        q_networks = [self._make_head(extractor, critic_arch, 1 + actions) for _ in range(n_critics)]
        self.critic = Critic(q_networks, features_extractor=extractor, **common)
        self.critic_target = deepcopy(self.critic).requires_grad_(False)
        self.eval()

        weights = [weight for weight in self.parameters() if weight.requires_grad]
        usual: dict[str, Any] = {"lr": lr_schedule(1)}
        if optimizer_class is th.optim.Adam and "foreach" not in self.optimizer_kwargs:
            usual["fused"] = True  # one call for all the weights
        self.optimizer = optimizer_class(weights, **usual | self.optimizer_kwargs)

    def _make_head(self, extractor: BaseFeaturesExtractor, widths: list[int], outputs: int) -> nn.Sequential:
        head = nn.Sequential(*create_mlp(extractor.features_dim, outputs, widths, self.activation_fn))
        rectify_in_place(head)
        return head

    def forward(self, obs: PyTorchObs, deterministic: bool = False) -> th.Tensor:
        logits = self.actor(obs)
        return logits.argmax(1) if deterministic else logits.softmax(1).multinomial(1).squeeze(1)

    def _predict(self, observation: PyTorchObs, deterministic: bool = False) -> th.Tensor:
        return self(observation, deterministic)

    def set_training_mode(self, mode: bool) -> None:
        """Only the extractors can hold dropout or batch norm, and the targets never train."""
        if mode != self.training:
            self.training = mode
            self.actor.features_extractor.train(mode)
            self.critic.features_extractor.train(mode)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {
            "lr_schedule": self._dummy_schedule,
            "net_arch": self.net_arch,
            "activation_fn": self.activation_fn,
            "features_extractor_class": self.features_extractor_class,
            "features_extractor_kwargs": self.features_extractor_kwargs,
            "optimizer_class": self.optimizer_class,
            "optimizer_kwargs": self.optimizer_kwargs,
            "n_critics": self.n_critics,
        }


MlpPolicy = DiscreteSACPolicy


class CnnPolicy(DiscreteSACPolicy):
    """For images."""

    default_extractor = NatureCNN


class MultiInputPolicy(DiscreteSACPolicy):
    """For ``Dict`` observations."""

    default_extractor = CombinedExtractor
