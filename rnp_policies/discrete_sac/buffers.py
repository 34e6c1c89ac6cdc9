"""Replay buffers whose n-step returns are soft: they count the entropy bonus of the steps in between.

SB3's own n-step buffer sums rewards alone, which pays the bonus once in n steps, and it refuses ``Dict`` observations.
"""

from typing import Any

import numpy as np
import torch as th
from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env import VecNormalize


class SoftNStepBuffer(ReplayBuffer):
    """Returns run for ``n_steps``, or to the end of the episode, or to the newest transition."""

    def __init__(self, *args: Any, n_steps: int, gamma: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.n_steps = n_steps
        self.gamma = gamma
        self.ent_coef = 0.0  # the algorithm keeps this current
        self.entropies = np.zeros_like(self.rewards)

    def add(self, *args: Any, **kwargs: Any) -> None:
        self.entropies[self.pos] = 0  # right for a user's demonstrations
        super().add(*args, **kwargs)

    def record_entropies(self, entropies: np.ndarray) -> None:
        """Note the entropy of the policy that chose the newest actions."""
        self.entropies[self.pos - 1] = entropies

    def truncate_episodes(self) -> None:
        """End the unfinished episodes, so that no return runs on past a reset of the envs."""
        unfinished = self.dones[self.pos - 1] == 0
        self.dones[self.pos - 1, unfinished] = self.timeouts[self.pos - 1, unfinished] = 1

    def _get_samples(self, batch_inds: np.ndarray, env: VecNormalize | None = None) -> ReplayBufferSamples:
        # Arrays are (step of the return, sample). A slot numbers a (time, env) pair: one flat index is read fastest.
        samples = np.arange(len(batch_inds))
        steps = np.arange(self.n_steps)[:, None]
        times = (batch_inds + steps) % self.buffer_size
        slots = times * self.n_envs + np.random.randint(self.n_envs, size=len(samples))  # noqa: NPY002 (SB3 seeds it)
        dones = self.dones.take(slots)
        stops = (dones > 0) | (times == (self.pos - 1) % self.buffer_size)
        stops[-1] = True
        last = stops.argmax(0)
        first_slots = slots[0]
        last_slots = slots[last, samples]

        rewards = self._normalize_reward(self.rewards.take(slots), env)
        rewards[1:] += self.ent_coef * self.entropies.take(slots[1:])  # Q excludes the bonus of its own state
        returns = (rewards * (steps <= last) * self.gamma**steps).sum(0)
        terminated = dones[last, samples] * (1 - self.timeouts.take(last_slots))
        return ReplayBufferSamples(
            observations=self._observations_at(self.observations, first_slots, env),
            actions=self.to_torch(_at(self.actions, first_slots), copy=False),
            next_observations=self._observations_at(self.next_observations, last_slots, env),
            dones=self._column(terminated),
            rewards=self._column(returns),
            discounts=self._column(self.gamma ** (last + 1)),
        )

    def _observations_at(self, stored: Any, slots: np.ndarray, env: VecNormalize | None) -> Any:
        if isinstance(stored, dict):
            parts: Any = self._normalize_obs({key: _at(part, slots) for key, part in stored.items()}, env)
            return {key: self.to_torch(part, copy=False) for key, part in parts.items()}
        return th.as_tensor(self._normalize_obs(_at(stored, slots), env), device=self.device)

    def _column(self, values: np.ndarray) -> th.Tensor:
        return self.to_torch(values.astype(np.float32)[:, None], copy=False)


class SoftNStepDictBuffer(SoftNStepBuffer, DictReplayBuffer):  # type: ignore[misc]
    """The same for ``Dict`` observations."""


def _at(stored: np.ndarray, slots: np.ndarray) -> np.ndarray:
    return stored.reshape(-1, *stored.shape[2:]).take(slots, axis=0)
