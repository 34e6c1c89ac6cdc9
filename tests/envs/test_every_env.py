import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import rnp_envs
from rnp_envs import Feature, RewardTerm
from rnp_envs.flight.fleet import FLEET, sheet_text
from rnp_envs.pilot.pid import PidPilot

IDS = [env_id for env_id in gym.registry if env_id.startswith("RNP/")]
KINDS = [
    f"RNP/{name}-v0" for name in ("MultiTask", "Approach", "FlatApproach", "Descent", "Landing")
]  # one of each class
PILOTED = ("RNP/Approach-v0", "RNP/Descent-v0")
INFO = {"time_s", "lat_deg", "lon_deg", "altitude_ft", "airspeed_fps", "heading_deg", "bank_deg", "thrust_lb"}


def trace(env, seed, steps=200):
    """The observations and rewards of some fixed actions."""
    env.action_space.seed(0)
    rows = [np.array([*env.reset(seed=seed)[0], 0.0])]
    for _ in range(steps):
        action = env.action_space.sample()
        observation, reward, terminated, truncated, _ = env.step(gentle(action))
        rows.append(np.array([*observation, reward]))
        if terminated or truncated:
            break
    return np.array(rows)


def gentle(action):
    return action if action.ndim == 0 else action / 5


def to_the_end(env):
    """The steps of a flight under one bad action."""
    action = np.int64(0) if isinstance(env.action_space, gym.spaces.Discrete) else env.action_space.high
    while True:
        yield (step := env.step(action))
        if step[2] or step[3]:
            return


def crash(env):
    env.reset(seed=1)
    steps = list(to_the_end(env))
    assert all(np.isfinite([*observation, reward]).all() for observation, reward, *_ in steps)
    return steps[-1][4]


def test_the_eight_ids_are_registered():
    assert len(IDS) == 8


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.filterwarnings("error")
def test_passes_both_checkers(env_id):
    check_env(gym.make(env_id).unwrapped)
    sb3_check_env(gym.make(env_id))


@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_fixes_the_flight_whatever_came_before(env_id):
    env = gym.make(env_id, wind="severe")
    first = trace(env, seed=7)
    np.testing.assert_array_equal(trace(env, seed=7), first)
    info = crash(env)
    assert info["is_success"] is False and info["end_reason"] and info.keys() > INFO
    np.testing.assert_array_equal(trace(env, seed=7), first)
    assert not np.array_equal(trace(env, seed=8)[:20], first[:20])


@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_fixes_the_episodes_that_follow_it(env_id):
    env, traces = gym.make(env_id, wind="severe"), []
    for _ in range(2):
        trace(env, seed=7)
        traces.append(trace(env, seed=None))
        crash(env)
    np.testing.assert_array_equal(*traces)


@pytest.mark.parametrize("env_id", IDS)
def test_bad_input_is_named(env_id):
    with pytest.raises(rnp_envs.InputError, match=r"'sever'.*light, moderate, severe"):
        gym.make(env_id, wind="sever")
    env = gym.make(env_id).unwrapped
    with pytest.raises(rnp_envs.InputError, match=r"'colour'.*wind"):
        env.reset(options={"colour": 1})
    assert env.reset(seed=0)[1].keys() > INFO
    with pytest.raises(ValueError, match="action"):
        env.step(np.full(env.action_space.shape, np.nan))


@pytest.mark.parametrize("env_id", KINDS)
@pytest.mark.parametrize("aircraft", ["b738", "fleet", "paper", "sheet"])
@pytest.mark.filterwarnings("error")
def test_every_kind_of_aircraft_passes_gymnasiums_checker(env_id, aircraft, tmp_path):
    if aircraft == "sheet":
        aircraft = tmp_path / "mine.yaml"
        aircraft.write_text(sheet_text(rnp_envs.load_aircraft("e190").model_copy(update={"name": "mine"})))
    env = gym.make(env_id, aircraft=aircraft).unwrapped
    check_env(env, skip_render_check=True, skip_close_check=True)
    assert env.aircraft.type.name in {"fleet": FLEET, "b738": ["b738"], "paper": ["paper"]}.get(aircraft, ["mine"])


@pytest.mark.parametrize("env_id", KINDS)
def test_the_fleet_draws_every_type(env_id):
    env, names = gym.make(env_id, aircraft="fleet").unwrapped, set()
    env.reset(seed=0)
    for _ in range(100):
        env.reset()
        names.add(env.aircraft.type.name)
        if len(names) == len(FLEET):
            break
    assert names == set(FLEET)


@pytest.mark.parametrize("env_id", KINDS)
def test_every_info_has_the_same_keys_and_accounts_for_the_reward_and_the_cost(env_id):
    env = gym.make(env_id, wind="light")
    first = env.reset(seed=1)[1]
    steps = list(to_the_end(env))
    for _, reward, terminated, truncated, info in steps:
        for key in ("reward_terms", "margins"):
            assert info[key].keys() == first[key].keys()
        assert info.keys() == first.keys()
        assert sum(info["reward_terms"].values()) == pytest.approx(reward)
        assert info["cost"] == sum(margin < 0 for margin in info["margins"].values())
        assert bool(info["end_reason"]) == (terminated or truncated)
    assert first["cost"] == 0
    assert any(step[4]["cost"] for step in steps) or env_id == "RNP/Landing-v0"  # its rules are the touchdown's
    for rule, margin in env.unwrapped.flight().worst_margins.items():
        assert min(info["margins"][rule] for info in [first, *(step[4] for step in steps)]) == margin
    with pytest.raises(gym.error.ResetNeeded):
        env.step(env.action_space.sample())


@pytest.mark.parametrize("env_id", KINDS)
@pytest.mark.parametrize("aircraft", ["paper", "a320"])
def test_a_copy_made_in_flight_goes_on_identically(env_id, aircraft):
    env = gym.make(env_id, aircraft=aircraft, wind="severe", temperature_c=-5)
    trace(env, seed=3, steps=8)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    actions = [gentle(env.action_space.sample()) for _ in range(8)]

    def go_on(each):
        return [(step[0].tolist(), *step[1:]) for step in map(each.step, actions)]

    original = go_on(env)
    assert [go_on(each) for each in copies] == [original, original]


@pytest.mark.parametrize("env_id", KINDS)
def test_a_copy_of_a_later_episode_differs_only_by_rounding(env_id):
    env = gym.make(env_id, wind="severe")
    trace(env, seed=3, steps=8)
    trace(env, seed=None, steps=8)
    copied, action = copy.deepcopy(env), gentle(env.action_space.sample())
    for _ in range(8):
        assert copied.step(action)[0] == pytest.approx(env.step(action)[0], abs=1e-4)


@pytest.mark.parametrize("env_id", KINDS)
def test_a_reward_and_an_observation_of_ones_own(env_id):
    usual = gym.make(env_id).unwrapped
    name = usual.layout.names[2]
    steps = []
    own = gym.make(
        env_id, observation=[Feature("half", 2.0, lambda _: 1.0), name], reward=lambda step: steps.append(step) or 3
    )
    terms = gym.make(
        env_id, reward=[RewardTerm("first", 2.0, lambda _: 1.5), RewardTerm("second", -1.0, lambda _: 0.5)]
    )
    expected, mine, weighted = (trace(env, seed=0, steps=3) for env in (usual, own, terms))
    assert own.observation_space.shape == (2,)
    assert mine[:, 0] == pytest.approx(np.tanh(0.5))
    assert mine[:, 1].tolist() == expected[:, 2].tolist()
    assert (mine[1:, -1].tolist(), weighted[1:, -1].tolist(), len(steps)) == ([3] * 3, [2.5] * 3, 3)
    with pytest.raises(rnp_envs.InputError, match=f"unknown feature 'colour'.*{name}"):
        gym.make(env_id, observation=["colour"])


@pytest.mark.parametrize("env_id", ["RNP/Approach-v0", "RNP/FlatApproach-v0", "RNP/Descent-v0"])
def test_a_list_of_routes_is_drawn_from(env_id):
    env = gym.make(env_id, route=[rnp_envs.load_procedure("2-landing"), "kchs-h33z"])
    assert {round(env.reset(seed=seed)[1]["lat_deg"]) for seed in range(8)} == {49, 33}
    with pytest.raises(rnp_envs.InputError, match="at least one"):
        gym.make(env_id, route=[])


def test_a_pilot_and_a_wind_may_be_plain_values():
    plain = gym.make("RNP/Approach-v0", pilot="pid", wind={"turbulence_kt": 15, "speed_kt": 20, "from_deg": 90})
    objects = gym.make("RNP/Approach-v0", pilot=PidPilot(), wind=rnp_envs.Wind(15, speed_kt=20, from_deg=90))
    np.testing.assert_array_equal(trace(plain, seed=0, steps=5), trace(objects, seed=0, steps=5))


@pytest.mark.parametrize("env_id", KINDS)
@pytest.mark.filterwarnings("ignore:.*is set to None")
def test_minari_records_the_infos_and_recovers_the_env(env_id, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    settings = {"pilot": "pid", "route": "kchs-h33z"} if env_id in PILOTED else {}
    env = minari.DataCollector(gym.make(env_id, wind={"turbulence_kt": 15}, **settings), record_infos=True)
    env.reset(seed=1)
    *_, (*_, last) = steps = list(to_the_end(env))
    env.create_dataset("rnp/crash-v0")

    dataset = minari.load_dataset("rnp/crash-v0")
    (episode,) = dataset
    assert sum(episode.infos["reward_terms"].values())[1:] == pytest.approx([step[1] for step in steps])
    assert episode.infos["end_reason"][-1].decode() == last["end_reason"]
    if "violations" in last:
        assert last["violations"] == tuple(episode.infos["violations"][-1].item().decode().split()) != ()
    recovered = dataset.recover_environment()
    recovered.reset(seed=1)
    assert recovered.step(episode.actions[0])[0].tolist() == episode.observations[1].tolist()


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
