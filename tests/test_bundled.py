"""The bundled weights still fit the envs that they were trained in."""

import gymnasium as gym
import pytest

import rnp_policies
from experiments.reproduce.routes import LEVEL_LEG
from rnp_envs import InputError
from rnp_envs.assessment.flights import TEST_SEED, Episode, fly
from rnp_envs.assessment.step_tests import STEPS, step_test
from rnp_envs.assessment.surges import count_surges
from rnp_envs.flight.fleet import FLEET


@pytest.mark.parametrize("channel", STEPS)
@pytest.mark.parametrize("whole_envelope", [False, True])
def test_the_pilot_passes_step_tests(channel, whole_envelope):
    pilot, env = rnp_policies.load("pilot"), gym.make("RNP/MultiTask-v0").unwrapped
    assert all(step_test(pilot, env, channel, TEST_SEED + index, whole_envelope).passed for index in range(5))


@pytest.mark.parametrize("aircraft", FLEET)
@pytest.mark.parametrize("name", ["fleet-pilot", "pid"])
def test_one_pilot_turns_descends_and_slows_in_every_type(name, aircraft):
    env = gym.make("RNP/MultiTask-v0", aircraft=aircraft, episode_s=90).unwrapped
    episode = Episode(rnp_policies.load(name), env, TEST_SEED, {"heading_deg": 90, "altitude_ft": 5000})
    episode.observation = env.set_target(120, 4700, env.aircraft.state.airspeed_fps - 15)
    while not (episode.terminated or episode.truncated):
        episode.step()
    assert env.flight().is_success
    assert abs(env.flight()["bank_deg"]).max() < 30


@pytest.mark.parametrize("wind", ["none", "severe"])
@pytest.mark.parametrize(("name", "route"), [("planner-route1", 1), ("planner-route2", 2)])
def test_a_routes_planner_complies_on_a_sixth_less_fuel_than_both_powered_descents(name, route, wind):
    env = gym.make("RNP/Approach-v0", route=route, wind=wind)
    seeds = range(TEST_SEED, TEST_SEED + (1 if wind == "none" else 3))
    learned, *classical = (
        [fly(rnp_policies.load(each), env, seed)[0] for seed in seeds] for each in (name, "level", "continuous-descent")
    )
    assert all(flight.is_success for flight in learned)
    learned_lb, *classical_lb = (sum(flight.fuel_lb for flight in flights) for flights in (learned, *classical))
    assert learned_lb < 5 / 6 * min(classical_lb)


@pytest.mark.parametrize("route", ["1-landing", "2-landing", "kchs-h33z"])
def test_the_general_planner_flies_procedures_that_it_never_saw(route):
    env = gym.make("RNP/Approach-v0", route=route, wind="light")
    assert fly(rnp_policies.load("planner"), env, TEST_SEED)[0].is_success


def test_the_general_planner_holds_a_steady_thrust_on_a_level_leg():
    env = gym.make("RNP/Approach-v0", route=LEVEL_LEG)
    learned, steady = (fly(rnp_policies.load(name), env, TEST_SEED)[0] for name in ("planner", "level"))
    assert learned.is_success and count_surges(learned["thrust_lb"]) == 0
    assert learned.fuel_lb == pytest.approx(steady.fuel_lb, rel=0.01)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match=r"'planer'.*planner-route1"):
        rnp_policies.load("planer")


@pytest.mark.parametrize("wind", ["none", "light"])
def test_the_descent_is_stabilised_on_a_published_approach_on_less_fuel_than_the_fms(wind):
    metrics = rnp_policies.evaluate("descent", route="kchs-h33z", wind=wind, episodes=3, jobs=1).metrics
    assert metrics["stabilised"] == metrics["safe_landings"] == 3
    assert metrics["baselines"]["fms"]["fuel_ratio"] < 1
