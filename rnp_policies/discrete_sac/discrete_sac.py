"""Soft Actor-Critic for discrete actions (Christodoulou, 2019)."""

import math
import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.noise import ActionNoise
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, MaybeCallback, Schedule
from stable_baselines3.common.utils import obs_as_tensor
from torch.nn import functional

from rnp_policies.discrete_sac.buffers import SoftNStepBuffer, SoftNStepDictBuffer
from rnp_policies.discrete_sac.policies import CnnPolicy, DiscreteSACPolicy, MlpPolicy, MultiInputPolicy
from rnp_policies.updates import Batch, descend, draw_batches, record_means, track

AUTO_ENTROPY_SHARE = 0.3  # of ln|A|, the entropy of a uniform choice
DEFAULT_N_STEPS = 16
CRITIC_REDUCTIONS: dict[str, Callable[..., th.Tensor]] = {"mean": th.mean, "min": th.amin}


class DiscreteSAC(OffPolicyAlgorithm):
    """SAC for a ``Discrete`` action space. Expectations over actions are exact sums, not samples.

    Arguments that are not listed mean what they do in ``stable_baselines3.SAC``. The defaults learn small tasks in
    few steps; for images or long runs, lower ``learning_rate``, ``tau`` and ``n_steps``.

    :param n_steps: The length of the returns, which include the entropy bonus of the steps in between. By default
        16, or 1 with a ``replay_buffer_class`` or ``optimize_memory_usage``.
    :param ent_coef: The temperature: a number, a function of the progress remaining (1 to 0), ``"auto"`` to tune
        it towards ``target_entropy``, or ``"auto_0.1"`` to tune it starting from 0.1.
    :param target_update_interval: Gradient steps between two updates of the target critics.
    :param target_entropy: In nats, from 0 to below ln|A|. ``"auto"`` is 0.3 ln|A|.
    :param critic_reduction: Whether the critics' ``"mean"`` or their ``"min"`` is taken as the Q-value.
    :param huber_delta: Errors beyond this size count linearly in the critics' loss, so that a few bad episodes do not
        blur the values of good ones. By default the loss is the squared error, whose optimum is the exact mean.
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": MlpPolicy,
        "CnnPolicy": CnnPolicy,
        "MultiInputPolicy": MultiInputPolicy,
    }
    policy: DiscreteSACPolicy
    action_space: spaces.Discrete

    def __init__(
        self,
        policy: str | type[DiscreteSACPolicy],
        env: GymEnv | str,
        learning_rate: float | Schedule = 3e-3,
        buffer_size: int = 1_000_000,
        learning_starts: int = 500,
        batch_size: int = 128,
        tau: float = 0.1,
        gamma: float = 0.99,
        train_freq: int | tuple[int, str] = 4,
        gradient_steps: int = 1,
        replay_buffer_class: type[ReplayBuffer] | None = None,
        replay_buffer_kwargs: dict[str, Any] | None = None,
        optimize_memory_usage: bool = False,
        n_steps: int | None = None,
        ent_coef: str | float | Schedule = "auto_0.1",
        target_update_interval: int = 1,
        target_entropy: str | float = "auto",
        critic_reduction: Literal["mean", "min"] = "mean",
        huber_delta: float = math.inf,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: th.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        if n_steps is None:
            n_steps = 1 if replay_buffer_class or optimize_memory_usage else DEFAULT_N_STEPS
        super().__init__(
            policy,
            env,
            learning_rate,
            buffer_size,
            learning_starts,
            batch_size,
            tau,
            gamma,
            train_freq,
            gradient_steps,
            replay_buffer_class=replay_buffer_class,
            replay_buffer_kwargs=replay_buffer_kwargs,
            optimize_memory_usage=optimize_memory_usage,
            n_steps=n_steps,
            policy_kwargs=policy_kwargs,
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device=device,
            seed=seed,
            sde_support=False,
            support_multi_env=True,
        )
        self.ent_coef = ent_coef
        self.target_update_interval = target_update_interval
        self.target_entropy = target_entropy
        self.critic_reduction = critic_reduction
        self.huber_delta = huber_delta
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
        self._check_settings()
        initial_ent_coef = _initial_ent_coef(self.ent_coef)
        self.target_entropy = _target_entropy(self.target_entropy, int(self.action_space.n))
        with warnings.catch_warnings():
            if self.n_steps > 1 and self.replay_buffer_class in (None, SoftNStepBuffer, SoftNStepDictBuffer):
                is_dict = isinstance(self.observation_space, spaces.Dict)
                self.replay_buffer_class = SoftNStepDictBuffer if is_dict else SoftNStepBuffer
                self.replay_buffer_kwargs = self.replay_buffer_kwargs | {"n_steps": self.n_steps, "gamma": self.gamma}
                warnings.filterwarnings("ignore", "`n_steps=")  # SB3 assumes that any buffer but its own ignores it
            super()._setup_model()
        self.actor = self.policy.actor
        self.critic = self.policy.critic
        self.critic_target = self.policy.critic_target
        self._critic_weights = list(self.critic_target.parameters()), list(self.critic.parameters())
        self._critic_statistics = list(
            zip(self.critic_target.features_extractor.buffers(), self.critic.features_extractor.buffers(), strict=True)
        )
        # Made even when nothing tunes them, so that a checkpoint can be loaded with another kind of ent_coef.
        self.log_ent_coef = th.tensor(initial_ent_coef, device=self.device).log().requires_grad_()
        self.ent_coef_optimizer = th.optim.Adam([self.log_ent_coef], lr=self.lr_schedule(1))

    def _check_settings(self) -> None:
        if not isinstance(self.action_space, spaces.Discrete) or self.action_space.start != 0:
            raise ValueError(f"DiscreteSAC needs a Discrete action space that starts at 0, not {self.action_space}")
        if self.critic_reduction not in CRITIC_REDUCTIONS:
            raise ValueError(f"critic_reduction must be 'mean' or 'min', not {self.critic_reduction!r}")
        for name in ("n_steps", "batch_size", "target_update_interval"):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
        for name in ("gamma", "tau"):
            value = getattr(self, name)
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value!r}")
        if self.n_steps > 1 and self.optimize_memory_usage:
            raise ValueError("optimize_memory_usage=True needs n_steps=1")

    @property
    def temperature(self) -> float:
        """The weight of the entropy bonus at this point of training."""
        if isinstance(self.ent_coef, str):
            return math.exp(self.log_ent_coef.item())
        return float(
            self.ent_coef(max(self._current_progress_remaining, 0)) if callable(self.ent_coef) else self.ent_coef
        )

    def train(self, gradient_steps: int, batch_size: int = 256) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate([self.policy.optimizer, self.ent_coef_optimizer])
        if isinstance(self.replay_buffer, SoftNStepBuffer):
            self.replay_buffer.ent_coef = self.temperature
        records = []
        for batch in draw_batches(self, gradient_steps, batch_size):
            records.append(self._update(batch))
            self._n_updates += 1
            if self._n_updates % self.target_update_interval == 0:
                track(*self._critic_weights, self.tau)
                for target, source in self._critic_statistics:
                    target.copy_(source)
        record_means(self, records)

    def _update(self, batch: Batch) -> dict[str, float]:
        """One gradient step of the critics, the actor and the temperature together. Returns what to log."""
        temperature = self.temperature
        with th.no_grad():
            next_q = self.critic_target(batch.next_observations)
            next_values, entropy = self._soft_values(self.actor(batch.next_observations), next_q, temperature)
            returns = th.addcmul(batch.rewards, batch.discounts, next_values)

        q = self.critic(batch.observations)
        q_taken = q.gather(2, batch.actions.long().expand(len(q), -1, -1))
        critic_loss = len(q) * functional.huber_loss(q_taken, returns.expand_as(q_taken), delta=self.huber_delta)

        # The best policy is known exactly. SAC's own loss has the same optimum, but no gradient once the actor is sure.
        best_probs = (CRITIC_REDUCTIONS[self.critic_reduction](q.detach(), 0) / max(temperature, 1e-8)).softmax(1)
        actor_loss = functional.cross_entropy(self.actor(batch.observations), best_probs)

        record = {
            "ent_coef": temperature,
            "entropy": entropy,
            "critic_loss": critic_loss.item(),
            "actor_loss": actor_loss.item(),
        }
        if isinstance(self.ent_coef, str):
            ent_coef_loss = self.log_ent_coef * (entropy - float(self.target_entropy))
            record["ent_coef_loss"] = ent_coef_loss.item()
            descend(critic_loss + actor_loss + ent_coef_loss, self.policy.optimizer, self.ent_coef_optimizer)
        else:
            descend(critic_loss + actor_loss, self.policy.optimizer)
        return record

    def _soft_values(self, logits: th.Tensor, q: th.Tensor, temperature: float) -> tuple[th.Tensor, float]:
        """V(s) = sum over a of pi(a|s) (Q(s, a) - temperature ln pi(a|s)) as a column, and the mean entropy."""
        log_probs = logits.log_softmax(1)
        probs = log_probs.exp()
        soft_q = CRITIC_REDUCTIONS[self.critic_reduction](q, 0).sub(log_probs, alpha=temperature)
        entropy = -probs.detach().flatten().dot(log_probs.detach().flatten()).item() / len(probs)
        return (probs * soft_q).sum(1, keepdim=True), entropy

    def _sample_action(
        self, learning_starts: int, action_noise: ActionNoise | None = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        assert self._last_obs is not None
        with th.no_grad():
            if self.num_timesteps < learning_starts:
                probs = th.zeros(n_envs, int(self.action_space.n)).softmax(1)
            else:
                self.policy.set_training_mode(False)
                probs = self.actor(obs_as_tensor(self._last_obs, self.device)).softmax(1).cpu()
        self._last_entropies = th.special.entr(probs).sum(1).numpy()
        actions = probs.multinomial(1).numpy()[:, 0]
        return actions, actions

    def _store_transition(self, replay_buffer: ReplayBuffer, *args: Any, **kwargs: Any) -> None:
        super()._store_transition(replay_buffer, *args, **kwargs)
        if isinstance(replay_buffer, SoftNStepBuffer):
            replay_buffer.record_entropies(self._last_entropies)

    def learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int = 4,
        tb_log_name: str = "DiscreteSAC",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        envs_will_reset = reset_num_timesteps or self._last_obs is None
        if envs_will_reset and isinstance(self.replay_buffer, SoftNStepBuffer):
            self.replay_buffer.truncate_episodes()
        return super().learn(total_timesteps, callback, log_interval, tb_log_name, reset_num_timesteps, progress_bar)

    def _excluded_save_params(self) -> list[str]:
        aliases = ["actor", "critic", "critic_target", "_critic_weights", "_critic_statistics"]
        return [*super()._excluded_save_params(), *aliases]

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer", "ent_coef_optimizer"], ["log_ent_coef"]


def _initial_ent_coef(ent_coef: str | float | Schedule) -> float:
    """Where tuning starts. A fixed or scheduled temperature is only checked."""
    try:
        if isinstance(ent_coef, str):
            kind, _, start = ent_coef.partition("_")
            if kind == "auto" and 0 < float(start or 1) < math.inf:
                return float(start or 1)
        else:
            first = ent_coef(1.0) if callable(ent_coef) else ent_coef
            if 0 <= first < math.inf:
                return float(first) or 1.0
    except TypeError, ValueError:
        pass
    raise ValueError(
        f"ent_coef must be a number of at least 0, a schedule, 'auto' or like 'auto_0.1', not {ent_coef!r}"
    )


def _target_entropy(target: str | float, n_actions: int) -> float:
    most = math.log(n_actions)
    if target == "auto":
        return AUTO_ENTROPY_SHARE * most
    # No policy reaches a target outside this range, so the temperature would run to zero or to infinity.
    if isinstance(target, str) or not (0 <= target < most or target == 0):
        raise ValueError(
            f"target_entropy must be 'auto' or from 0 to below ln({n_actions}) = {most:.3f}, not {target!r}"
        )
    return float(target)
