import math

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from gymnasium import spaces
from scipy.special import logsumexp, softmax
from stable_baselines3 import HerReplayBuffer
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.envs import BitFlippingEnv, FakeImageEnv
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from rnp_policies.discrete_sac import DiscreteSAC, MlpPolicy

EVERY_STEP = {"train_freq": 1, "n_steps": 1, "ent_coef": "auto"}
GAMMA, TEMPERATURE = 0.8, 0.5
END = 4
NEXT_STATE = np.array([[1, 2, 0], [2, 0, 3], [3, END, 1], [0, 1, END]])
REWARD = np.array([[0.0, 0.3, -0.2], [0.5, 0.0, 0.2], [0.1, 1.5, 0.4], [0.6, -0.3, 1.0]])


class Table(gym.Env):
    """Four states and three actions, two of which terminate."""

    observation_space = spaces.Discrete(5)
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.integers(4))
        return self.state, {}

    def step(self, action):
        reward, self.state = REWARD[self.state, action], int(NEXT_STATE[self.state, action])
        return self.state, reward, self.state == END, False, {}


def table_envs(n_envs=8):
    """Most episodes are truncated."""
    return make_vec_env(lambda: gym.wrappers.TimeLimit(Table(), 4), n_envs, seed=0)


def soft_value_iteration(temperature):
    q = np.zeros_like(REWARD)
    for _ in range(200):
        values = np.append(temperature * logsumexp(q / temperature, axis=1), 0)
        q = REWARD + GAMMA * values[NEXT_STATE]
    return q


def solve_table(**settings):
    model = DiscreteSAC(
        "MlpPolicy",
        table_envs(),
        learning_rate=lambda remaining: 0.05 * remaining,
        buffer_size=3000,
        gamma=GAMMA,
        tau=0.2,
        policy_kwargs={"net_arch": []},
        seed=0,
        learning_starts=100,
        batch_size=256,
        **EVERY_STEP | settings,
    ).learn(10_000)
    with th.no_grad():
        states = th.arange(4)
        return model, model.critic(states).mean(0).numpy(), model.actor(states).softmax(1).numpy()


def small(env, policy="MlpPolicy", **settings):
    defaults = {"buffer_size": 500, "learning_starts": 20, "batch_size": 16, "policy_kwargs": {"net_arch": [8]}}
    return DiscreteSAC(policy, env, seed=0, **EVERY_STEP | defaults | settings)


@pytest.mark.parametrize(("n_steps", "critic_reduction"), [(1, "mean"), (1, "min"), (3, "mean")])
def test_matches_soft_value_iteration(n_steps, critic_reduction):
    _, q, probs = solve_table(ent_coef=TEMPERATURE, n_steps=n_steps, critic_reduction=critic_reduction)
    expected = soft_value_iteration(TEMPERATURE)
    tolerance = 0.005 if n_steps == 1 else 0.05  # longer returns are sampled, so they are noisy
    np.testing.assert_allclose(q, expected, atol=tolerance)
    np.testing.assert_allclose(probs, softmax(expected / TEMPERATURE, axis=1), atol=tolerance)


def test_tuned_temperature_reaches_the_target_entropy():
    model, q, _ = solve_table(target_entropy=0.8)
    assert model.logger.name_to_value["train/entropy"] == pytest.approx(0.8, abs=0.05)
    np.testing.assert_allclose(q, soft_value_iteration(model.temperature), atol=0.02)


@pytest.mark.parametrize(("critic_reduction", "expected"), [("mean", 2.0), ("min", 1.0)])
def test_critics_are_reduced_as_asked(critic_reduction, expected):
    model = small(Table(), critic_reduction=critic_reduction, ent_coef=0).learn(20)
    q = th.tensor([1.0, 3.0]).view(2, 1, 1).expand(2, 1, 3)
    values, _ = model._soft_values(th.zeros(1, 3), q, temperature=0.0)
    assert values.item() == pytest.approx(expected)


def test_temperature_follows_a_schedule_and_survives_saving(tmp_path):
    model = small(table_envs(), ent_coef=lambda remaining: 0.1 + remaining)
    seen = {}
    model.learn(100, lambda *_: seen.update({model.num_timesteps: model.temperature}) or True)
    assert seen[48] == pytest.approx(0.7)  # callbacks run before the step is counted as progress
    assert model.logger.name_to_value["train/ent_coef"] == pytest.approx(0.1)  # though the last step overshot
    model.save(tmp_path / "model")
    assert DiscreteSAC.load(tmp_path / "model").ent_coef(0.5) == pytest.approx(0.6)
    assert DiscreteSAC.load(tmp_path / "model", ent_coef="auto").temperature == pytest.approx(1.1)


def test_target_update_interval_counts_across_calls():
    model = small(Table(), target_update_interval=3, tau=1.0).learn(22)
    assert not np.allclose(model.critic_target.parameters_to_vector(), model.critic.parameters_to_vector())
    model.train(1)
    np.testing.assert_array_equal(model.critic_target.parameters_to_vector(), model.critic.parameters_to_vector())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_steps", [1, 3])
def test_resumes_exactly_where_it_stopped(n_steps, tmp_path):
    model = small(make_vec_env("CartPole-v1", 2), n_steps=n_steps, ent_coef="auto_0.3").learn(60)
    model.save(tmp_path / "model")
    model.save_replay_buffer(tmp_path / "buffer")
    resumed = DiscreteSAC.load(tmp_path / "model", make_vec_env("CartPole-v1", 2))
    resumed.load_replay_buffer(tmp_path / "buffer")
    resumed.set_logger(model.logger)
    assert resumed.temperature == model.temperature != pytest.approx(0.3)

    for each in (model, resumed):
        each.set_random_seed(1)
        each.train(10)
    th.testing.assert_close(resumed.policy.state_dict(), model.policy.state_dict(), atol=0, rtol=0)
    assert resumed.temperature == model.temperature

    resumed.learn(10, reset_num_timesteps=False)
    assert (resumed.num_timesteps, resumed.replay_buffer.pos, resumed._n_updates) == (70, 35, 20 + 10 + 5)
    if n_steps > 1:
        assert resumed.replay_buffer.dones[29].all()  # no return runs on into the new episodes


@pytest.mark.filterwarnings("error")
def test_returns_are_long_by_default_unless_the_buffer_cannot_give_them():
    assert DiscreteSAC("MlpPolicy", "CartPole-v1", buffer_size=10).replay_buffer.n_steps == 16
    her = DiscreteSAC("MultiInputPolicy", BitFlippingEnv(3), buffer_size=10, replay_buffer_class=HerReplayBuffer)
    assert her.n_steps == 1


def test_same_seed_gives_the_same_weights():
    first, second = (small("CartPole-v1", n_steps=2).learn(50).policy.parameters_to_vector() for _ in range(2))
    np.testing.assert_array_equal(first, second)


class Cue(gym.Env):
    """Pays for repeating a cue, which is far from unit scale, as is the pay."""

    observation_space = spaces.Dict({"cue": spaces.Box(1000, 1001, (1,)), "noise": spaces.Discrete(3)})
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = self.np_random.integers(2)
        return {"cue": np.float32([1000 + self.cue]), "noise": self.np_random.integers(3)}, {}

    def step(self, action):
        reward = 500.0 * (action == self.cue)
        return self.reset()[0], reward, True, False, {}


@pytest.mark.parametrize("n_steps", [1, 3])
def test_learns_from_dict_observations_under_vec_normalize(n_steps):
    env = VecNormalize(make_vec_env(Cue, 4), norm_obs_keys=["cue"])
    model = small(env, "MultiInputPolicy", n_steps=n_steps, learning_rate=0.02, ent_coef=0.2).learn(800)
    obs = env.normalize_obs({"cue": np.float32([[1000], [1001]]), "noise": np.array([0, 2])})
    assert model.predict(obs, deterministic=True)[0].tolist() == [0, 1]
    q = model.critic(model.policy.obs_to_tensor(obs)[0]).mean(0).detach()
    np.testing.assert_allclose(q, env.normalize_reward(500 * np.eye(2)), atol=0.3)


@pytest.mark.parametrize(
    ("env", "policy", "settings"),
    [
        (FakeImageEnv(screen_height=36, screen_width=36), "CnnPolicy", {"n_steps": 2}),
        (BitFlippingEnv(3), "MultiInputPolicy", {"replay_buffer_class": HerReplayBuffer, "gradient_steps": 2}),
        ("CartPole-v1", "MlpPolicy", {"policy_kwargs": {"n_critics": 1, "optimizer_class": th.optim.RMSprop}}),
    ],
)
def test_every_weight_trains(env, policy, settings):
    model = small(env, policy, **settings)
    before = [weight.clone() for weight in model.policy.parameters()]
    model.learn(25)
    assert not any(map(th.equal, before, model.policy.parameters(), strict=True))


class Normalising(BaseFeaturesExtractor):
    def __init__(self, observation_space):
        super().__init__(observation_space, 4)
        self.norm = nn.BatchNorm1d(4)

    def forward(self, obs):
        return self.norm(obs)


def test_batch_norm_learns_only_in_updates_and_reaches_the_targets():
    model = small("CartPole-v1", policy_kwargs={"features_extractor_class": Normalising}).learn(25)
    norm, target_norm = model.critic.features_extractor.norm, model.critic_target.features_extractor.norm
    assert norm.num_batches_tracked == 5
    assert th.equal(norm.running_mean, target_norm.running_mean)


def test_logs_and_callbacks(tmp_path):
    callback = EvalCallback(make_vec_env("CartPole-v1"), eval_freq=20, best_model_save_path=tmp_path, verbose=0)
    model = small("CartPole-v1").learn(30, callback, log_interval=None)
    assert DiscreteSAC.load(tmp_path / "best_model").num_timesteps == 20
    names = ("n_updates", "learning_rate", "ent_coef", "ent_coef_loss", "entropy", "actor_loss", "critic_loss")
    assert all(math.isfinite(dict(model.logger.name_to_value)[f"train/{name}"]) for name in names)


def test_actor_is_a_plain_perceptron_and_the_policy_saves_alone(tmp_path):
    model = DiscreteSAC("MlpPolicy", "Acrobot-v1", buffer_size=10, seed=0)
    logits = model.policy.actor.logits
    assert [type(layer) for layer in logits] == [nn.Linear, nn.ReLU, nn.Linear, nn.ReLU, nn.Linear]
    obs = 5 * th.randn(50, 6)
    model.policy.save(tmp_path / "policy")
    for policy in (model, MlpPolicy.load(tmp_path / "policy")):
        np.testing.assert_array_equal(policy.predict(obs.numpy(), deterministic=True)[0], logits(obs).argmax(1))
    drawn = model.predict(obs[:1].repeat(4000, 1).numpy())[0]
    np.testing.assert_allclose(np.bincount(drawn) / 4000, logits(obs[0]).softmax(0).detach(), atol=0.03)


@pytest.mark.parametrize("part", ["actor", "critic"])
def test_the_actor_and_the_critic_save_alone(part, tmp_path):
    network = getattr(small("CartPole-v1"), part)
    network.save(tmp_path / part)
    obs = th.randn(5, 4)
    assert th.equal(type(network).load(tmp_path / part)(obs), network(obs))


@pytest.mark.parametrize(
    "settings",
    [
        {"ent_coef": "automatic"},
        {"ent_coef": "auto_0"},
        {"ent_coef": "auto_x"},
        {"ent_coef": -0.1},
        {"ent_coef": math.nan},
        {"ent_coef": None},
        {"target_entropy": -1.0},
        {"target_entropy": 0.7},
        {"target_entropy": "high"},
        {"critic_reduction": "max"},
        {"n_steps": 0},
        {"n_steps": 2.5},
        {"gamma": 1.5},
        {"target_update_interval": 0},
        {"optimize_memory_usage": True, "n_steps": 2},
    ],
)
def test_a_bad_argument_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        small("CartPole-v1", **settings)


def test_refuses_continuous_actions():
    with pytest.raises(ValueError, match="Discrete action space"):
        small("Pendulum-v1")
