import gymnasium as gym
import numpy as np
import pytest

import rnp_policies


def flown_pixels(frame):
    return (frame == (0x17, 0x69, 0xAA)).all(axis=-1).sum()


@pytest.mark.parametrize(
    ("name", "policy"),
    [("Approach", "level"), ("FlatApproach", None), ("MultiTask", "pid"), ("Landing", "autoland")],
)
def test_frames_keep_their_size_and_show_the_flight_so_far(name, policy):
    env, policy = gym.make(f"RNP/{name}-v0", render_mode="rgb_array"), policy and rnp_policies.load(policy)
    (observation, _), memory = env.reset(seed=0), None
    first = env.render()
    for _ in range(50):
        action, memory = policy.predict(observation, memory) if policy else (np.zeros(4, np.float32), None)
        observation, *_ = env.step(action)
    later = env.render()
    assert first.shape == later.shape == (480, 960, 3) and later.dtype == np.uint8
    assert 0 < flown_pixels(first) < flown_pixels(later)
    env.reset(seed=0)
    assert (env.render() == first).all()
