import subprocess
import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import rnp_policies
from experiments.autoland import monte_carlo
from rnp_envs import InputError, Wind
from rnp_envs.assessment.flights import TEST_SEED, fly
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.envs.landing_rules import Touchdown
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09
from rnp_envs.flight.fleet import FLEET
from rnp_envs.policy import write_arrays
from rnp_policies.autoland import Autoland
from rnp_policies.autoland.couplers import NetworkCoupler
from rnp_policies.autoland.laws import Lateral


@pytest.fixture(scope="module")
def autoland():
    return rnp_policies.load("autoland")


@pytest.mark.parametrize("weight_lb", [115_000, 123_000, 131_000])
def test_a_calm_landing_is_gentle_and_in_the_zone(autoland, weight_lb):
    touchdown = Touchdown.of(fly(autoland, LandingEnv(wind="none"), 0, {"weight_lb": weight_lb})[0])
    assert 300 <= touchdown.distance_m <= 550
    assert touchdown.sink_mps <= 0.8


@pytest.mark.parametrize("case", [monte_carlo.default_winds, monte_carlo.crosswind, monte_carlo.hand_over])
def test_it_lands_safely(autoland, case):
    assert {monte_carlo.land(autoland, case, SAARBRUECKEN_09, seed).end_reason for seed in range(15)} == {"landed"}


@pytest.mark.parametrize("aircraft", FLEET)
def test_it_lands_each_type_in_the_default_winds(autoland, aircraft):
    env = LandingEnv(aircraft=aircraft)
    assert {fly(autoland, env, TEST_SEED + index)[0].end_reason for index in range(3)} == {"landed"}


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("above", [-1, 1])
def test_the_worst_hand_over_lands_without_leaving_the_path(autoland, side, above):
    env = LandingEnv(replace(SAARBRUECKEN_09, elevation_ft=7000, glide_angle_deg=4.2), wind="light")
    arrival = {"height_ft": 500, "path_error_m": 18.3 * above, "offset_m": 100 * side, "track_error_deg": 10 * side}
    env.reset(seed=0, options=arrival | {"speed_kt": 165})
    flight, _ = fly(autoland, env, 1, {"state": env.aircraft.state._replace(bank_deg=10.0 * side)})
    assert flight.is_success
    assert np.abs(flight["path_error_m"][flight["wheel_height_m"] > 30]).max() < 75 * 0.3048
    assert np.abs(flight["bank_deg"]).max() < 30


def test_the_network_has_the_papers_size_and_accuracy(autoland):
    assert [weights.shape for weights, _ in autoland.coupler.layers] == [(5, 11), (11, 11), (11, 11), (11, 1)]
    assert monte_carlo.largest_gap_m(autoland, SAARBRUECKEN_09, smooth_capture=False) <= 0.209


@pytest.mark.parametrize("aircraft", ["paper", "a320"])
def test_with_its_network_zeroed_it_fails_most_landings_that_start_off_the_slope(autoland, aircraft):
    silent = replace(autoland, coupler=NetworkCoupler(((np.zeros((5, 1)), np.zeros(1)),)))
    env = LandingEnv(aircraft=aircraft)
    whole, zeroed = (
        sum(fly(policy, env, seed, {"path_error_m": 30 * (-1) ** seed})[0].is_success for seed in range(6))
        for policy in (autoland, silent)
    )
    assert whole == 6
    assert zeroed < 3


def test_the_decrab_turns_the_nose_towards_the_runway(autoland):
    crabbed = replace(autoland, lateral=Lateral(decrab_height_m=-1.0))
    env = LandingEnv(wind=Wind(speed_kt=25, from_deg=177.4))
    with_it, without = (fly(policy, env, 0)[0]["heading_deg"][-1] - 87.4 for policy in (autoland, crabbed))
    assert 0 < with_it < without - 2


def test_cheap_physics_lands_where_fine_physics_does(autoland):
    for seed in range(4):
        cheap, fine = (Touchdown.of(fly(autoland, LandingEnv(physics_hz=hz), seed)[0]) for hz in (30, 120))
        assert cheap.distance_m == pytest.approx(fine.distance_m, abs=10)
        assert cheap.sink_mps == pytest.approx(fine.sink_mps, abs=0.15)


def test_sb3_evaluates_it_in_a_batch_as_it_flies_alone(autoland):
    envs = make_vec_env(lambda: gym.make("RNP/Landing-v0"), n_envs=2, seed=7)
    returns, _ = evaluate_policy(autoland, envs, n_eval_episodes=4, return_episode_rewards=True)
    alone = []
    for seed in (7, 8):
        env = LandingEnv()
        alone += [fly(autoland, env, seed)[1], fly(autoland, env, None)[1]]  # the second needs its memory cleared
    assert sorted(returns) == pytest.approx(sorted(alone), abs=1e-3)


def test_it_survives_saving(autoland, tmp_path):
    changed = replace(autoland, flare=None, lateral=Lateral(decrab_height_m=5.0))
    changed.save(tmp_path / "policy.npz")
    loaded = rnp_policies.load(tmp_path)
    assert (loaded.flare, loaded.lateral, loaded.about) == (None, changed.lateral, autoland.about)
    assert fly(loaded, LandingEnv(), 0)[1] == fly(changed, LandingEnv(), 0)[1]


def test_other_files_and_observations_are_refused(autoland, tmp_path):
    write_arrays(tmp_path / "policy.npz", {"head": "tanh"}, {"weights_0": np.zeros((2, 2))})
    with pytest.raises(InputError, match="does not hold an autoland"):
        Autoland.load(tmp_path)
    with pytest.raises(InputError, match="flies RNP/Landing-v0"):
        autoland.predict(np.zeros(5, np.float32))


def test_flying_needs_numpy_alone():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['scipy', 'control', 'slycot', 'torch']));"
        "import gymnasium, rnp_policies; env = gymnasium.make('RNP/Landing-v0');"
        "env.reset(seed=0); env.step(rnp_policies.load('autoland').predict(env.reset()[0])[0])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
