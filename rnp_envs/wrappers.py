"""Gymnasium wrappers for training."""

from typing import Any, SupportsFloat

import gymnasium as gym

from rnp_envs.errors import InputError, require_number


class AbsorbingEnds(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Make a reward that is positive at every step, such as the paper's r1 and r2, pay for arriving.

    An episode that simply ends stops being paid, so arriving would be its worst outcome. Here the reward of the
    arrival is paid for ever, and a flight that ends in any other way earns nothing for ever. Subtracting
    `best_reward` from every step then changes no policy, and keeps the values near zero.

    Args:
        env: An approach env.
        gamma: The learner's discount.
        best_reward: The most that one step can pay: 1 for r1, and 2 for r2.
    """

    def __init__(self, env: gym.Env[Any, Any], gamma: float, best_reward: float) -> None:
        require_number("best_reward", best_reward)
        require_number("gamma", gamma, 0, 1)
        if gamma == 1:
            raise InputError("gamma must be under 1, since the last reward is paid for ever")
        gym.utils.RecordConstructorArgs.__init__(self, gamma=gamma, best_reward=best_reward)
        gym.Wrapper.__init__(self, env)
        self._gamma = gamma
        self._best_reward = best_reward

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        paid = float(reward) - self._best_reward
        if terminated:
            after_the_end = paid if info["end_reason"] == "arrived" else -self._best_reward
            paid += after_the_end * self._gamma / (1 - self._gamma)
        if "reward_terms" in info:
            info["reward_terms"] = info["reward_terms"] | {"absorbing_ends": paid - float(reward)}
        return observation, paid, terminated, truncated, info
