"""The FMS, from the first fix to touchdown or round the missed approach."""

from dataclasses import replace
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
import yaml

import rnp_policies
from rnp_envs import InputError, Wind, load_aircraft, load_procedure
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.go_around import fly_missed_approach
from rnp_envs.assessment.touchdown import fly_to_touchdown
from rnp_envs.flight.fleet import FLEET, sheet_text
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.procedures.procedure import WGS84
from rnp_envs.simulation import PHASES

KCHS = load_procedure("kchs-h33z")
BREEZE = Wind(turbulence_kt=15, speed_kt=15, from_deg=200)
KG_H_PER_LB_S = 0.45359237 * 3600


def make(route=KCHS, pilot="pid", **settings):
    return gym.make(
        "RNP/Descent-v0", route=route, pilot=pilot, observation="fms", continuous=True, scored=False, **settings
    )


def land(env):
    flight, _, landing = fly_to_touchdown(rnp_policies.load("fms"), rnp_policies.load("autoland"), env, TEST_SEED)
    return flight, landing


@pytest.mark.parametrize(("aircraft", "pilot"), [*product(FLEET, ["pid"]), *product(["a320", "c208"], ["fleet-pilot"])])
def test_each_type_is_compliant_stabilised_and_calm_and_lands(aircraft, pilot):
    env = make(aircraft=aircraft, pilot=pilot, wind=BREEZE)
    flight, landing = land(env)
    sheet = load_aircraft(aircraft)
    assert (flight.is_success, landing.end_reason) == (True, "landed")
    assert np.quantile(np.abs(flight["cross_track_m"]), 0.95) < 40
    assert np.unique(flight["phase"]).tolist() == [PHASES.index("approach"), PHASES.index("landing")]
    assert np.diff(flight["time_s"])[:-1] == pytest.approx(0.2)

    height_ft = flight["altitude_ft"] - KCHS.runway.elevation_ft
    gate = np.argmax(height_ft <= 1000)
    assert [flight[name][gate] for name in ("stage", "gear", "speedbrake")] == [len(sheet.stages) - 1, 1, 0]
    approach_kt = sheet.reference_speed_kt * np.sqrt(flight["weight_lb"][gate] / sheet.max_landing_weight_lb) + 5
    assert -5 < flight["calibrated_kt"][gate - 25 : gate + 25].mean() - approach_kt < 10

    banks_deg, flows_lb_s = (flight[name][height_ft > 100][::5] for name in ("bank_deg", "fuel_flow_lb_s"))
    assert 60 * np.abs(np.diff(banks_deg)).mean() < 35
    assert np.abs(np.diff(banks_deg)).max() < 5
    if aircraft == "a320":
        assert 60 * np.abs(np.diff(flows_lb_s)).mean() * KG_H_PER_LB_S < (1500 if pilot == "pid" else 3000)


@pytest.mark.parametrize("aircraft", ["a320", "b77w", "at72"])
def test_in_calm_air_it_never_burns_less_than_the_optimum(aircraft):
    env = make(aircraft=aircraft)
    flight, _ = land(env)
    assert flight.is_success
    assert flight.fuel_lb >= least_fuel(env.unwrapped.simulation.plan).fuel_lb


@pytest.mark.parametrize(("sign", "pilot"), [(-1, "pid"), (1, "pid"), (-1, "fleet-pilot"), (1, "fleet-pilot")])
def test_a_made_up_type_with_derivatives_30_percent_off_flies_and_lands(sign, pilot, tmp_path):
    sheet = yaml.safe_load(sheet_text(load_aircraft("e190")))
    sheet |= {"name": "eighth", "max_landing_weight_lb": 88_000, "min_weight_lb": 66_000, "reference_speed_kt": 119}
    derivatives = enumerate(sheet["derivatives"].items())
    sheet["derivatives"] = {name: value * (1 + 0.3 * sign * (-1) ** index) for index, (name, value) in derivatives}
    (tmp_path / "eighth.yaml").write_text(yaml.safe_dump(sheet))
    flight, landing = land(make(aircraft=tmp_path / "eighth.yaml", pilot=pilot, wind=BREEZE))
    assert (flight.is_success, landing.end_reason) == (True, "landed")


def test_it_holds_an_at_speed():
    legs = list(KCHS.legs)
    legs[0] = replace(legs[0], fix=replace(legs[0].fix, min_speed_kt=185, max_speed_kt=185))
    flight, _ = land(make(replace(KCHS, legs=tuple(legs))))
    assert flight.is_success
    assert flight["calibrated_kt"][np.argmax(flight["leg"] == 1)] == pytest.approx(185, abs=5)


def test_a_gentle_touchdown_that_cannot_stop_is_not_safe():
    flight, landing = land(make(replace(KCHS, runway=replace(KCHS.runway, length_ft=3300))))
    distance_m, *_, speed_mps = landing.touchdown
    assert landing.end_reason == "overran"
    assert flight.worst_margins["touchdown_stop_m"] == pytest.approx(1006 - distance_m - speed_mps**2 / 6, abs=1)


@pytest.mark.parametrize("aircraft", ["a320", "c208"])
def test_a_go_around_cleans_up_climbs_and_ends_over_the_holds_fix(aircraft):
    flight, go_around = fly_missed_approach(
        rnp_policies.load("fms"), make(aircraft=aircraft, wind=BREEZE), TEST_SEED, None, 419
    )
    assert (go_around.success, go_around.end_reason) == (True, "completed")
    missed_ft = flight["altitude_ft"][flight["phase"] == PHASES.index("missed")]
    assert missed_ft[0] == pytest.approx(419, abs=60)  # by the altimeter, with its error
    assert 0 < go_around.height_loss_ft < 50  # the FAA's allowance
    assert go_around.height_loss_ft == pytest.approx(missed_ft[0] - missed_ft.min(), abs=4)
    assert go_around.climb_ft_per_nm > 200
    assert (go_around.engine_out_ft_per_nm is None) == (aircraft == "c208")
    fix = KCHS.missed[-1].fix
    assert WGS84.inv(flight["lon_deg"][-1], flight["lat_deg"][-1], fix.lon_deg, fix.lat_deg)[2] < 200
    assert flight["altitude_ft"][-1] == pytest.approx(3000, abs=75)
    assert flight["gear"][-1] == 0 and flight["stage"][-1] <= 1


def test_another_observation_is_refused():
    with pytest.raises(InputError, match='observation="fms"'):
        rnp_policies.load("fms").predict(gym.make("RNP/Descent-v0", pilot="pid").reset(seed=0)[0])
