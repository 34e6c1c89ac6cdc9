"""How fast the learners update, beside their peers, and how well DiscreteSAC learns Gymnasium's classic tasks."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

from experiments.benchmark.meters import median_seconds
from experiments.benchmark.settings import BenchmarkSettings
from experiments.benchmark.tables import Readings, figure, judged
from rnp_policies.discrete_sac import DiscreteSAC
from rnp_policies.lean_sac import LeanSAC

# The timed workload is that of the pilot and the planner.
N_ENVS = 32
N_STEPS = 3
TRANSITIONS = 16_000
BATCH_SIZE = 256
UPDATES_PER_CALL = 3
CALLS_PER_ROUND = 20
WIDTHS = [128, 128]
PILOT_ACTOR_WIDTHS = [64, 64]
_COMPARISONS = (  # ours, a peer and the target
    ("DiscreteSAC", "Tianshou's discrete SAC", 1.8),
    ("LeanSAC", "SB3's SAC", None),
    ("LeanSAC", "SBX's SAC", None),
)

CLASSIC_TASKS = {"CartPole-v1": 20_000, "Acrobot-v1": 50_000}  # steps of training
TEST_SEED = 20_000
TEST_EPISODES = 100


class NoiseEnv(gym.Env):
    """Random transitions: an update costs the same whatever it learns from."""

    def __init__(self, action_space: spaces.Space) -> None:
        self.observation_space = spaces.Box(-1, 1, (30,))
        self.action_space = action_space

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        return self._observe(), self.np_random.random(), self.np_random.random() < 0.01, False, {}

    def _observe(self) -> np.ndarray:
        return self.np_random.uniform(-1, 1, self.observation_space.shape).astype(np.float32)


def speed(settings: BenchmarkSettings) -> Readings:
    """Updates per CPU second, sampling included. Peers that are not installed are left out."""
    th.set_num_threads(1)
    choices = spaces.Discrete(7)
    controls = spaces.Box(-1, 1, (4,))
    pilot_networks = {"pi": PILOT_ACTOR_WIDTHS, "qf": WIDTHS}
    transitions = max(settings.scaled(TRANSITIONS), 320)
    learners = {"DiscreteSAC": _sb3_updater(DiscreteSAC, choices, WIDTHS, transitions)}
    if find_spec("tianshou"):
        learners["Tianshou's discrete SAC"] = _tianshou_updater(choices, transitions)
    learners["LeanSAC"] = _sb3_updater(LeanSAC, controls, pilot_networks, transitions)
    learners["SB3's SAC"] = _sb3_updater(SAC, controls, pilot_networks, transitions)
    if find_spec("sbx"):
        import sbx

        learners["SBX's SAC"] = _sb3_updater(sbx.SAC, controls, pilot_networks, transitions)

    for update in learners.values():
        update()  # compiles, for the peers that do
    calls = settings.scaled(CALLS_PER_ROUND)
    works = {name: partial(_repeat, update, calls) for name, update in learners.items()}
    seconds = median_seconds(works, settings.rounds)
    table = [figure(name, calls * UPDATES_PER_CALL / each, "updates per CPU s") for name, each in seconds.items()]
    for ours, peer, target in _COMPARISONS:
        if peer in seconds:
            table.append(figure(ours, seconds[peer] / seconds[ours], f"times {peer}", at_least=target))
    return table


def _repeat(update: Callable[[], None], calls: int) -> None:
    for _ in range(calls):
        update()


def _sb3_updater(
    algorithm: Callable[..., OffPolicyAlgorithm], actions: spaces.Space, net_arch: Any, transitions: int
) -> Callable[[], None]:
    model = algorithm(
        "MlpPolicy",
        make_vec_env(lambda: NoiseEnv(actions), N_ENVS),
        buffer_size=transitions,
        learning_starts=transitions,
        n_steps=N_STEPS,
        policy_kwargs={"net_arch": net_arch},
        seed=0,
        device="cpu",
    ).learn(transitions)
    return lambda: model.train(UPDATES_PER_CALL, BATCH_SIZE)


def _tianshou_updater(actions: spaces.Discrete, transitions: int) -> Callable[[], None]:
    from tianshou.algorithm.modelfree import discrete_sac, sac
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv
    from tianshou.utils.net.common import Net
    from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic
    from tianshou.utils.torch_utils import policy_within_training_step

    def body() -> Net:
        return Net(state_shape=NoiseEnv(actions).observation_space.shape, hidden_sizes=WIDTHS)

    adam = AdamOptimizerFactory(lr=3e-4)
    actor = DiscreteActor(preprocess_net=body(), action_shape=int(actions.n), softmax_output=False)
    algorithm = discrete_sac.DiscreteSAC(
        policy=discrete_sac.DiscreteSACPolicy(actor=actor, action_space=actions),
        policy_optim=adam,
        critic=DiscreteCritic(preprocess_net=body(), last_size=int(actions.n)),
        critic_optim=adam,
        alpha=sac.AutoAlpha(target_entropy=0.6, log_alpha=0.0, optim=adam),
        n_step_return_horizon=N_STEPS,
    )
    buffer = VectorReplayBuffer(transitions, N_ENVS)
    envs = DummyVectorEnv([lambda: NoiseEnv(actions)] * N_ENVS)
    Collector(algorithm, envs, buffer).collect(n_step=transitions, random=True, reset_before_collect=True)

    def update() -> None:
        with policy_within_training_step(algorithm.policy):
            for _ in range(UPDATES_PER_CALL):
                algorithm.update(buffer, BATCH_SIZE)

    return update


def scores(settings: BenchmarkSettings) -> Readings:
    """DiscreteSAC's mean return on fresh episodes, for each task and training seed."""
    th.set_num_threads(1)
    table = []
    for env_id in CLASSIC_TASKS:
        returns = {f"seed {seed}": _train_and_score(env_id, seed, settings) for seed in settings.seeds}
        mark = gym.spec(env_id).reward_threshold
        assert mark is not None
        mean = float(np.mean(list(returns.values())))
        table.append({"task": env_id, **returns, "mean": mean} | judged(f"≥ {mark:g}", mean >= mark))
    return table


def _train_and_score(env_id: str, seed: int, settings: BenchmarkSettings) -> float:
    """With every default, and the last weights. Each test env flies one episode."""
    model = DiscreteSAC("MlpPolicy", env_id, seed=seed).learn(settings.scaled(CLASSIC_TASKS[env_id]))
    envs = make_vec_env(env_id, settings.scaled(TEST_EPISODES), TEST_SEED)
    return float(np.mean(evaluate_policy(model, envs, envs.num_envs, return_episode_rewards=True)[0]))
