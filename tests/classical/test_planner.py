import gymnasium as gym
import numpy as np
import pytest

import rnp_policies
from experiments.tune_idle_descent import command as tuning
from rnp_envs.assessment.flights import fly
from rnp_envs.assessment.surges import IDLE_LB, count_surges
from rnp_envs.envs.approach import ApproachEnv
from rnp_policies.classical.idle_descent import IdleDescent


@pytest.mark.parametrize("pilot", ["pilot", "pid"])
@pytest.mark.parametrize("planner", ["level", "continuous-descent", "idle-descent"])
@pytest.mark.parametrize("route", [1, 2, "2-landing", "kchs-h33z"])
def test_each_planner_complies_over_either_pilot(route, planner, pilot):
    env = gym.make("RNP/Approach-v0", route=route, wind="light", pilot=rnp_policies.load(pilot))
    assert fly(rnp_policies.load(planner), env, seed=0)[0].is_success


def test_one_form_descends_steadily_and_the_other_levels_off():
    env = gym.make("RNP/Approach-v0", route=2)
    steady, level = (fly(rnp_policies.load(name), env, seed=0)[0] for name in ("continuous-descent", "level"))
    line_ft = np.interp(steady["along_m"], steady["along_m"][[0, -1]], (5000, 2300))
    assert np.abs(steady["altitude_ft"] - line_ft).max() < 120
    assert np.ptp(level["altitude_ft"][level["along_m"] > 17_000]) < 35


def test_a_batch_gives_each_rows_action():
    env, planner = gym.make("RNP/Approach-v0", route="random"), rnp_policies.load("level")
    batch = np.array([env.reset(seed=seed)[0] for seed in range(4)])
    assert planner.predict(batch)[0].tolist() == [planner.predict(row)[0] for row in batch]


def test_a_surge_runs_from_idle_to_over_25000_lb():
    assert count_surges(np.array([11, 30, 1.4, 12, 24, 1.4, 1.9, 9, 26, 40, 3, 30, 1.4, 25.1]) * 1000) == 2


@pytest.mark.parametrize("route", [1, 2])
def test_the_idle_descent_glides_most_of_the_way_on_far_less_fuel(route):
    env = gym.make("RNP/Approach-v0", route=route)
    idle, steady = (fly(rnp_policies.load(name), env, seed=0)[0] for name in ("idle-descent", "continuous-descent"))
    assert np.mean(idle["thrust_lb"] < IDLE_LB) > 0.75
    assert idle.fuel_lb < 0.75 * steady.fuel_lb


def test_tuning_improves_a_poor_first_guess(monkeypatch):
    monkeypatch.setattr(tuning, "SEARCHED", {"start_ft": (-1500.0, 600.0), "give_up_ft": (400.0, 50.0)})
    monkeypatch.setattr(tuning, "FLOWN", [(1, "none", 1)])
    trials = [(ApproachEnv(route=1), 0)]
    tuned = tuning.tune(generations=3, candidates=5)
    assert tuning.cost(tuned, trials) < tuning.cost(IdleDescent(start_ft=-1500.0), trials) - 0.1
