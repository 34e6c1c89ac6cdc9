"""Stable-Baselines3's SAC with a cheaper update."""

import math

import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3 import SAC
from stable_baselines3.common.noise import ActionNoise
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.sac.policies import LOG_STD_MAX, LOG_STD_MIN
from torch.nn import functional

from rnp_policies.updates import (
    Batch,
    descend,
    draw_batches,
    record_means,
    rectify_in_place,
    track,
    weights_of,
)

LOG_SQRT_TWO_PI = 0.5 * math.log(2 * math.pi)
SQUASH_EPSILON = 1e-6  # as in SB3's SquashedDiagGaussianDistribution


class LeanSAC(SAC):
    """SAC's arguments, mathematics and checkpoints, in less time on small networks.

    ``SAC.load`` opens what this saves, and the reverse. It takes ``MlpPolicy`` on a flat ``Box``, without gSDE.
    """

    def _setup_model(self) -> None:
        if self.use_sde:
            raise ValueError("LeanSAC does not support use_sde=True; use stable_baselines3.SAC")
        if not isinstance(self.observation_space, spaces.Box) or len(self.observation_space.shape) != 1:
            raise ValueError(f"LeanSAC needs a flat Box observation, not {self.observation_space}")
        super()._setup_model()
        if type(self.actor.features_extractor) is not FlattenExtractor:
            raise ValueError("LeanSAC does not support a features extractor; use stable_baselines3.SAC")
        rectify_in_place(self.policy)

    def train(self, gradient_steps: int, batch_size: int = 64) -> None:
        optimizers = (self.actor.optimizer, self.critic.optimizer, self.ent_coef_optimizer)
        self._update_learning_rate([optimizer for optimizer in optimizers if optimizer is not None])
        critic_weights = weights_of(self.critic.optimizer)
        target_weights = list(self.critic_target.parameters())
        records = []
        for step, batch in enumerate(draw_batches(self, gradient_steps, batch_size)):
            records.append(self._update(batch))
            if step % self.target_update_interval == 0:
                track(target_weights, critic_weights, self.tau)
        self._n_updates += gradient_steps
        record_means(self, records)

    def _update(self, batch: Batch) -> dict[str, float]:
        """One gradient step of the critics, then of the actor and the temperature. Returns what to log."""
        assert isinstance(batch.observations, th.Tensor) and isinstance(batch.next_observations, th.Tensor)
        observations = batch.observations.float()
        next_observations = batch.next_observations.float()
        actions, log_probs = self._sample_with_log_probs(observations)

        with th.no_grad():
            ent_coef = self.ent_coef_tensor if self.log_ent_coef is None else self.log_ent_coef.exp()
            next_actions, next_log_probs = self._sample_with_log_probs(next_observations)
            next_q = _q_values(self.critic_target.q_networks, next_observations, next_actions).amin(0)
            returns = batch.rewards + batch.discounts * (next_q - ent_coef * next_log_probs)
        q = _q_values(self.critic.q_networks, observations, batch.actions)
        critic_loss = 0.5 * len(q) * functional.mse_loss(q, returns.expand_as(q))
        descend(critic_loss, self.critic.optimizer)

        log_prob = log_probs.mean()
        actor_loss = ent_coef * log_prob - _q_values(self.critic.q_networks, observations, actions).min(0).values.mean()
        record = {"ent_coef": ent_coef, "critic_loss": critic_loss, "actor_loss": actor_loss}
        if self.ent_coef_optimizer is None or self.log_ent_coef is None:
            descend(actor_loss, self.actor.optimizer)
        else:
            record["ent_coef_loss"] = self.log_ent_coef * -(log_prob.detach() + float(self.target_entropy))
            descend(actor_loss + record["ent_coef_loss"], self.actor.optimizer, self.ent_coef_optimizer)
        return {name: value.item() for name, value in record.items()}

    def _sample(self, observations: th.Tensor) -> tuple[th.Tensor, th.Tensor, th.Tensor]:
        """Actions in [-1, 1], with the unit noise and the log standard deviations that made them."""
        latent = self.actor.latent_pi(observations)
        log_std = self.actor.log_std(latent).clamp(LOG_STD_MIN, LOG_STD_MAX)  # type: ignore[operator]
        noise = th.randn_like(log_std)
        return th.addcmul(self.actor.mu(latent), log_std.exp(), noise).tanh(), noise, log_std

    def _sample_with_log_probs(self, observations: th.Tensor) -> tuple[th.Tensor, th.Tensor]:
        actions, noise, log_std = self._sample(observations)
        log_slope = (1 - actions * actions + SQUASH_EPSILON).log()
        return actions, (-0.5 * noise * noise - LOG_SQRT_TWO_PI - log_std - log_slope).sum(1, keepdim=True)

    def _sample_action(
        self, learning_starts: int, action_noise: ActionNoise | None = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.num_timesteps < learning_starts or action_noise is not None:
            return super()._sample_action(learning_starts, action_noise, n_envs)
        with th.no_grad():
            actions = self._sample(th.as_tensor(self._last_obs, dtype=th.float32, device=self.device))[0].cpu().numpy()
        actions = actions.reshape(n_envs, *self.action_space.shape or ())
        return self.policy.unscale_action(actions), actions


def _q_values(networks: list[th.nn.Module], observations: th.Tensor, actions: th.Tensor) -> th.Tensor:
    """Shape (critics, batch, 1)."""
    inputs = th.cat([observations, actions], dim=1)
    return th.stack([network(inputs) for network in networks])
