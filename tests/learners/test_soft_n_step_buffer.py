import numpy as np
import pytest
from gymnasium import spaces

from rnp_policies.discrete_sac.buffers import SoftNStepBuffer

N_ENVS, N_STEPS, GAMMA, TEMPERATURE = 2, 4, 0.9, 0.3


@pytest.mark.parametrize("length", [2, 15, 20, 33])  # the buffer wraps round at 20
def test_returns_equal_a_step_by_step_sum(length):
    rng = np.random.default_rng(0)
    rewards, entropies = rng.random((2, length, N_ENVS))
    ends = rng.choice(["", "terminated", "truncated"], (length, N_ENVS), p=[0.7, 0.15, 0.15])
    buffer = SoftNStepBuffer(
        40, spaces.Box(0, 99, (2,)), spaces.Discrete(99), "cpu", N_ENVS, n_steps=N_STEPS, gamma=GAMMA
    )
    buffer.ent_coef = TEMPERATURE
    for time in range(length):
        obs = np.array([[time, env] for env in range(N_ENVS)])
        infos = [{"TimeLimit.truncated": end == "truncated"} for end in ends[time]]
        buffer.add(obs, obs + 0.5, obs.sum(1), rewards[time], ends[time] != "", infos)
        buffer.record_entropies(entropies[time])

    for obs, action, next_obs, done, reward, discount in zip(*buffer.sample(200), strict=True):
        start, env = obs.int().tolist()
        time, expected = start, rewards[start, env]
        while not ends[time, env] and time + 1 < min(length, start + N_STEPS):
            time += 1
            expected += GAMMA ** (time - start) * (rewards[time, env] + TEMPERATURE * entropies[time, env])
        assert action.item() == start + env
        assert next_obs.tolist() == [time + 0.5, env + 0.5]
        assert done.item() == (ends[time, env] == "terminated")
        assert (reward.item(), discount.item()) == pytest.approx((expected, GAMMA ** (time + 1 - start)))
