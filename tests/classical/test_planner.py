import gymnasium as gym
import numpy as np
import pytest

import rnp_policies
from rnp_envs.assessment.flights import fly


@pytest.mark.parametrize("pilot", ["pilot", "pid"])
@pytest.mark.parametrize("planner", ["level", "continuous-descent"])
@pytest.mark.parametrize("route", [1, 2, "2-landing", "kchs-h33z"])
def test_either_planner_complies_over_either_pilot(route, planner, pilot):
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
