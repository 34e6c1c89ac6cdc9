import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import rnp_envs

IDS = [env_id for env_id in gym.registry if env_id.startswith("RNP/")]
INFO = {"time_s", "lat_deg", "lon_deg", "altitude_ft", "airspeed_fps", "heading_deg", "bank_deg", "thrust_lb"}


def trace(env, seed, steps=200):
    """The observations and rewards of some fixed actions."""
    env.action_space.seed(0)
    rows = [np.append(env.reset(seed=seed)[0], 0)]
    for _ in range(steps):
        action = env.action_space.sample()
        observation, reward, terminated, truncated, _ = env.step(action if action.ndim == 0 else action / 5)
        rows.append(np.append(observation, reward))
        if terminated or truncated:
            break
    return np.array(rows)


def crash(env):
    env.reset(seed=1)
    action = 0 if isinstance(env.action_space, gym.spaces.Discrete) else env.action_space.high
    while True:
        observation, reward, terminated, truncated, info = env.step(action)
        assert np.isfinite([*observation, reward]).all()
        if terminated or truncated:
            return info


def make(env_id, **settings):
    if env_id == "RNP/Descent-v0":
        settings["pilot"] = "pid"
    return gym.make(env_id, **settings)


def test_the_eight_ids_are_registered():
    assert len(IDS) == 8


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.filterwarnings("error")
def test_passes_both_checkers(env_id):
    check_env(make(env_id).unwrapped)
    sb3_check_env(make(env_id))


@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_fixes_the_flight_whatever_came_before(env_id):
    env = make(env_id, wind="severe")
    first = trace(env, seed=7)
    np.testing.assert_array_equal(trace(env, seed=7), first)
    info = crash(env)
    assert info["is_success"] is False and info["end_reason"] and info.keys() > INFO
    np.testing.assert_array_equal(trace(env, seed=7), first)
    assert not np.array_equal(trace(env, seed=8)[:20], first[:20])


@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_fixes_the_episodes_that_follow_it(env_id):
    env, traces = make(env_id, wind="severe"), []
    for _ in range(2):
        trace(env, seed=7)
        traces.append(trace(env, seed=None))
        crash(env)
    np.testing.assert_array_equal(*traces)


@pytest.mark.parametrize("env_id", IDS)
def test_bad_input_is_named(env_id):
    with pytest.raises(rnp_envs.InputError, match=r"'sever'.*light, moderate, severe"):
        make(env_id, wind="sever")
    env = make(env_id).unwrapped
    with pytest.raises(rnp_envs.InputError, match=r"'colour'.*wind"):
        env.reset(options={"colour": 1})
    assert env.reset(seed=0)[1].keys() > INFO
    with pytest.raises(ValueError, match="action"):
        env.step(np.full(env.action_space.shape, np.nan))


def test_flying_an_approach_is_silent_and_needs_neither_torch_nor_hydra(tmp_path):
    script = """
import sys, gymnasium as gym
env = gym.make("rnp_envs:RNP/Approach-v0", wind="severe")
for seed in range(100):
    env.reset(seed=seed)
    env.step(3)
assert not {"torch", "hydra", "stable_baselines3"} & sys.modules.keys()
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr, list(tmp_path.iterdir())) == (0, "", "", [])
