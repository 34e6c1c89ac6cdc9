import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import FlattenExtractor

from rnp_policies.lean_sac import LeanSAC


def warmed_up(algorithm, policy_kwargs=(), **settings):
    """A model with a filled buffer that has not been updated yet."""
    env = make_vec_env("Pendulum-v1", 2, seed=0, env_kwargs={"max_episode_steps": 7})
    policy_kwargs = {"net_arch": [16, 16], **dict(policy_kwargs)}
    model = algorithm(
        "MlpPolicy", env, 1e-2, 500, learning_starts=100, policy_kwargs=policy_kwargs, seed=0, tau=0.1, **settings
    )
    model.learn(100)
    model.replay_buffer.dones[::5] = 1  # Pendulum never terminates by itself
    return model


def train_on_fixed_draws(model, updates):
    for seed in range(updates):
        model.set_random_seed(seed)
        model.train(gradient_steps=1, batch_size=32)


def assert_same_weights(first, second):
    th.testing.assert_close(first.policy.state_dict(), second.policy.state_dict(), atol=2e-5, rtol=1e-4)
    th.testing.assert_close(first.log_ent_coef, second.log_ent_coef)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_steps": 3, "ent_coef": "auto_0.5"},
        {"ent_coef": 0.2},
        {"policy_kwargs": {"n_critics": 3, "activation_fn": th.nn.Tanh, "optimizer_class": th.optim.RMSprop}},
        # Adam hides the scale of a gradient; plain descent shows it.
        {"policy_kwargs": {"optimizer_class": th.optim.SGD, "share_features_extractor": True}},
    ],
)
def test_updates_equal_stock_sacs_on_the_same_batches_and_noise(settings):
    stock, lean = warmed_up(SAC, **settings), warmed_up(LeanSAC, **settings)
    before = lean.policy.parameters_to_vector()
    train_on_fixed_draws(stock, 5)
    train_on_fixed_draws(lean, 5)
    assert np.abs(lean.policy.parameters_to_vector() - before).max() > 0.01
    assert_same_weights(lean, stock)
    assert dict(lean.logger.name_to_value) == pytest.approx(dict(stock.logger.name_to_value), rel=1e-3)


def test_explores_as_stock_sac_does():
    drawn = []
    for algorithm in (SAC, LeanSAC):
        model = warmed_up(algorithm)
        th.manual_seed(1)
        drawn.append(model._sample_action(learning_starts=0, n_envs=2))
    np.testing.assert_allclose(*drawn, atol=1e-6)


@pytest.mark.parametrize(("saver", "loader"), [(LeanSAC, LeanSAC), (LeanSAC, SAC), (SAC, LeanSAC)])
def test_training_carries_on_from_a_checkpoint(saver, loader, tmp_path):
    model = warmed_up(saver)
    model.train(gradient_steps=11, batch_size=32)
    model.save(tmp_path / "model")
    loaded = loader.load(tmp_path / "model")
    loaded.replay_buffer = model.replay_buffer
    loaded.set_logger(model.logger)
    train_on_fixed_draws(model, 2)
    train_on_fixed_draws(loaded, 2)
    assert_same_weights(loaded, model)
    assert loaded._n_updates == 13


def test_stock_sac_opens_a_checkpoint_without_this_package(tmp_path):
    warmed_up(LeanSAC, n_steps=3).learn(20, reset_num_timesteps=False).save(tmp_path / "model")
    script = "import sys; sys.modules['rnp_policies'] = None; import stable_baselines3 as sb3; sb3.SAC.load('model')"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "deserialize" not in result.stderr


class OwnExtractor(FlattenExtractor):
    pass


def test_refuses_what_it_does_not_support():
    with pytest.raises(ValueError, match="use_sde"):
        LeanSAC("MlpPolicy", "Pendulum-v1", use_sde=True)
    with pytest.raises(ValueError, match="features extractor"):
        LeanSAC("MlpPolicy", "Pendulum-v1", policy_kwargs={"features_extractor_class": OwnExtractor})
    with pytest.raises(ValueError, match="flat Box"):
        LeanSAC("MlpPolicy", gym.wrappers.ReshapeObservation(gym.make("Pendulum-v1"), (3, 1)))
