import numpy as np
import pytest
import torch as th
from gymnasium.wrappers import RescaleAction
from sb3_contrib import TRPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC, TD3
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from rnp_envs import InputError
from rnp_envs.policy import FrozenPolicy, with_normalisation
from rnp_policies.export import freeze

UNIT_ACTIONS = {"wrapper_class": lambda env: RescaleAction(env, np.float32(-1), np.float32(1))}


@pytest.mark.parametrize(
    ("algorithm", "env_id"),
    [(PPO, "Pendulum-v1"), (TRPO, "Acrobot-v1"), (DQN, "Acrobot-v1"), (SAC, "Pendulum-v1"), (TD3, "Pendulum-v1")],
)
def test_a_model_under_vec_normalize_acts_on_raw_observations_as_it_was_trained(algorithm, env_id, tmp_path):
    env = VecNormalize(make_vec_env(env_id, seed=0, **UNIT_ACTIONS if "Pendulum" in env_id else {}), clip_obs=2)
    features = [str(index) for index in range(env.observation_space.shape[0])]
    rng = np.random.default_rng(0)
    env.obs_rms.update(rng.normal(3, 2, (100, len(features))))
    model = algorithm("MlpPolicy", env, seed=0, device="cpu", policy_kwargs={"net_arch": [8, 8]})
    for weights in model.policy.parameters():
        th.nn.init.normal_(weights)  # large enough for actions to be clipped
    raw = rng.normal(3, 4, (200, len(features))).astype(np.float32)
    expected = model.predict(env.normalize_obs(raw), deterministic=True)[0]
    assert not np.allclose(model.predict(raw, deterministic=True)[0], expected, atol=0.1)

    freeze(model, features).save(tmp_path / "policy.npz")
    for policy in (FrozenPolicy.load(tmp_path), with_normalisation(model)):
        np.testing.assert_allclose(policy.predict(raw)[0], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("algorithm", "policy", "cause"), [(RecurrentPPO, "MlpLstmPolicy", "memory"), (PPO, "MlpPolicy", "from -1 to 1")]
)
def test_what_the_file_cannot_hold_is_refused(algorithm, policy, cause):
    with pytest.raises(InputError, match=cause):
        freeze(algorithm(policy, "Pendulum-v1", device="cpu"), ["x", "y", "rate"])


def test_an_sb3_model_is_not_taken_for_a_policy_file(tmp_path):
    model = PPO("MlpPolicy", "CartPole-v1", device="cpu")
    assert with_normalisation(model) is model
    model.save(tmp_path / "model")
    with pytest.raises(InputError, match="an SB3 model"):
        FrozenPolicy.load(tmp_path / "model.zip")
