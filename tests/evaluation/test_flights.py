import os
import subprocess
import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import binomtest

import rnp_policies
from rnp_envs import InputError, Wind, load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.flights import TEST_SEED, fly
from rnp_envs.assessment.outcomes import Trial, fly_trial
from rnp_envs.assessment.statistics import fuel_ratio, summarise_flights, wilson_interval
from rnp_envs.assessment.touchdown import fly_to_touchdown
from rnp_envs.flight.fleet import PAPER
from rnp_envs.procedures.procedure import WGS84

PLANNER = rnp_policies.load("continuous-descent")

IN_A_POOL = """
import os, sys
import rnp_policies
from rnp_envs import load_procedure
from rnp_envs.assessment import cores
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.outcomes import Trial, fly_trial

def work(trial):
    outcome = fly_trial(trial)
    heavy = {"torch", "matplotlib", "hydra"} & set(sys.modules)
    return (outcome.fuel_lb, outcome.worst, outcome.track["lat_deg"].tobytes()), os.getpid(), heavy

cores._WORTH_A_POOL_S = 0
level = Controller("level", rnp_policies.load("level"))
trials = [Trial(level, load_procedure(1), seed, {"wind": "severe"}) for seed in range(4)]
(alone, one, _), (pooled, many, heavy) = (zip(*cores.on_all_cores(work, trials, jobs)) for jobs in (1, 2))
assert alone == pooled and len({fuel for fuel, *_ in alone}) == 4
assert set(one) == {os.getpid()} and set(many) - set(one) and not any(heavy)
"""


def test_fly_returns_the_sum_of_the_rewards_and_the_whole_record():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make("RNP/Approach-v0", wind="light"))
    flight, episode_return = fly(PLANNER, env, TEST_SEED, {"weight_lb": 120_000})
    assert episode_return == pytest.approx(env.return_queue[-1])
    assert flight.end_reason == "arrived"
    assert flight["weight_lb"][0] == pytest.approx(120_000, abs=5)


def test_a_pool_gives_the_same_flights_and_imports_nothing_heavy():
    subprocess.run([sys.executable, "-c", IN_A_POOL], check=True, timeout=120)


def test_a_tiny_job_stays_in_this_process():
    assert on_all_cores(lambda item: (item, os.getpid()), range(5)) == [(item, os.getpid()) for item in range(5)]


@pytest.mark.parametrize(("successes", "trials"), [(0, 20), (1, 1), (19, 20), (48, 50), (400, 400)])
def test_the_interval_is_scipys(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-6)


def test_fuel_is_compared_only_where_both_flights_were_compliant():
    outcome = fly_trial(Trial(Controller("classical", PLANNER), load_procedure(1), 0))
    own, other = (
        [replace(outcome, fuel_lb=fuel_lb, compliant=compliant) for fuel_lb, compliant in flights]
        for flights in ([(100, True), (5, False), (300, True)], [(200, True), (900, True), (7, False)])
    )
    assert fuel_ratio(own, other) == 0.5
    assert summarise_flights(own)["fuel_lb_mean"] == 200


def test_a_runway_is_flown_in_winds_from_all_round_at_three_weights():
    procedure = load_procedure("kchs-h33z")
    options = list(Conditions().reset_options(procedure, PAPER).values())
    assert [(each["wind"].from_deg - procedure.runway.heading_deg) % 360 for each in options] == pytest.approx(
        range(0, 360, 18)
    )
    assert {(each["wind"].speed_kt, each["wind"].turbulence_kt) for each in options} == {(15, 15)}
    assert {each["weight_lb"] for each in options} == {115_000, 123_000, 131_000}


def test_single_flights_on_other_seeds_meet_winds_from_all_round():
    procedure = load_procedure("kchs-h33z")
    options = [
        Conditions(1, first_seed=seed).reset_options(procedure, PAPER)[seed] for seed in TEST_SEED + np.arange(12)
    ]
    assert len({each["wind"].from_deg // 45 for each in options}) == 8
    assert len({each["weight_lb"] for each in options}) == 3


def test_what_the_user_says_of_the_wind_holds():
    def first_wind(route, **conditions):
        return Conditions(**conditions).reset_options(load_procedure(route), PAPER)[TEST_SEED]["wind"]

    assert Conditions().reset_options(load_procedure(1), PAPER) == {TEST_SEED + n: {"wind": "none"} for n in range(50)}
    assert first_wind("kchs-h33z", wind="severe").turbulence_kt == 45
    assert first_wind("kchs-h33z", wind="none") == "none"
    assert first_wind("kchs-h33z", steady_wind_kt=0).speed_kt == 0
    assert first_wind("kchs-h33z", wind=Wind(speed_kt=20, from_deg=90)) == Wind(speed_kt=20, from_deg=90)
    with pytest.raises(InputError, match="steady_wind_kt"):
        Conditions(steady_wind_kt=-1)


def test_the_approach_and_the_landing_are_one_flight():
    procedure = load_procedure("kchs-h33z")
    runway, env = procedure.runway, gym.make("RNP/Approach-v0", route=procedure, wind=Wind(15, speed_kt=15))
    flight, _, landing = fly_to_touchdown(PLANNER, rnp_policies.load("autoland"), env, TEST_SEED)
    assert landing.end_reason == "landed"
    assert 450 < landing.handover_ft < 1000

    steps_s, height_ft = np.diff(flight["time_s"]), flight["altitude_ft"] - runway.elevation_ft
    assert steps_s.min() > 0 and steps_s.max() < 0.2001
    assert np.diff(flight["fuel_used_lb"]).min() > 0
    assert np.abs(np.diff(height_ft)).max() < 8
    assert np.abs(np.diff(flight["calibrated_kt"][height_ft > 200])).max() < 5

    judged = np.isfinite(flight.margins["rnp"])
    assert judged[height_ft > 200].all() and 195 < height_ft[judged].min() <= 200
    *_, distance_m = WGS84.inv(runway.lon_deg, runway.lat_deg, flight["lon_deg"][-1], flight["lat_deg"][-1])
    assert landing.touchdown.distance_m == pytest.approx(distance_m, abs=1)
    assert flight.margins["touchdown_short_m"][-1] == pytest.approx(distance_m - 60, abs=1)
