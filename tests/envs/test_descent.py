from copy import deepcopy
from itertools import cycle

import gymnasium as gym
import numpy as np
import pytest

import rnp_policies
from rnp_envs import InputError, Procedure, Runway
from rnp_envs.envs.descent_actions import Order
from rnp_envs.guidance.fuel_to_go import FuelToGo
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.procedures.procedure import WGS84, Entry, Fix, Leg


def make(**settings):
    return gym.make("RNP/Descent-v0", **{"route": "kchs-h33z"} | settings).unwrapped


def straight_in(**at_middle):
    def fix(name, to_go_nm, **constraints):
        lon_deg, lat_deg, _ = WGS84.fwd(7.0, 49.0, 180, to_go_nm * 1852)
        return Fix(name, lat_deg, lon_deg, **constraints)

    legs = (
        Leg(fix("MID", 15, **at_middle), "initial", 1.0),
        Leg(fix("FAF", 5, min_altitude_ft=1600), "intermediate", 1.0),
        Leg(fix("RW36", 0), "final", 0.3),
    )
    runway = Runway("RW36", 49.0, 7.0, 0, 0, 10_000)
    entry = Entry(altitude_ft=5000, airspeed_fps=425)
    return Procedure("Straight in", fix("START", 28), legs, runway, entry=entry)


def finish(env, choose):
    observation, info = env.reset(seed=0)
    while not info["end_reason"]:
        observation, *_, info = env.step(choose(observation))
    return info


def test_a_masked_order_does_what_holding_does():
    env, rng, masked = make(aircraft="b738"), np.random.default_rng(0), set()
    env.reset(seed=0)
    for _ in range(8):
        masks = env.action_masks()
        held = deepcopy(env).step(Order.HOLD)[4]
        assert masks[Order.HOLD]
        for order in np.flatnonzero(~masks):
            assert deepcopy(env).step(order)[4]["fuel_used_lb"] == held["fuel_used_lb"]
            masked.add(order)
        env.step(rng.choice(np.flatnonzero(masks)))
    assert len(masked) >= 3


@pytest.mark.parametrize(
    ("mode", "knots", "descends", "is_idle"),
    [
        (Order.CRUISE, (-1, 1), False, False),
        (Order.SLOW, (-25, -12), False, True),
        (Order.GLIDE, (-3, 3), True, True),
        (Order.DIVE, (5, 12), True, True),
        (Order.BRAKED_SLOW, (-45, -25), False, True),
    ],
)
def test_a_mode_stands_and_does_what_its_name_says(mode, knots, descends, is_idle):
    env = make(route=straight_in(), pilot="pid", weight_lb=110_000)
    env.reset(seed=0)
    states = []
    for order in [mode] + [Order.HOLD] * 14:
        env.step(order)
        states.append(env.aircraft.state)
    before, after = states[-11], states[-1]
    assert knots[0] < after.calibrated_kt - before.calibrated_kt < knots[1]
    assert (before.altitude_ft - after.altitude_ft > 100) == descends
    assert (after.thrust_lb < 2000) == is_idle


@pytest.mark.parametrize("mode", [Order.CRUISE, Order.DIVE])
def test_no_mode_runs_through_a_speed_limit(mode):
    env = make(route=straight_in(max_speed_kt=205))
    info = finish(env, lambda _: mode)
    assert env.flight()["calibrated_kt"][0] > 225
    assert "fix_speed" not in info["violations"]


def test_the_fuel_to_go_agrees_with_the_optimum_along_its_flight():
    env = make(route=straight_in())
    env.reset(seed=0)
    plan = env.simulation.plan
    optimum, fuel_to_go = least_fuel(plan), FuelToGo(plan, plan.wind)
    energies_ft = optimum.altitude_ft + optimum.airspeed_fps**2 / (2 * 32.174)
    totals_lb = [
        optimum.fuel_used_lb[at] + fuel_to_go.lb(optimum.along_m[at], energies_ft[at], int(optimum.stage[at - 1]))
        for at in range(2, len(energies_ft) - 1)
    ]
    assert np.ptp(totals_lb) < 0.03 * optimum.fuel_lb
    assert np.mean(totals_lb) == pytest.approx(optimum.fuel_lb, rel=0.05)


def test_early_flap_is_charged_at_once():
    env = make(route=straight_in())
    env.reset(seed=0)
    while not env.action_masks()[Order.NEXT_STAGE]:
        env.step(Order.SLOW)
    held, extended = (deepcopy(env).step(order)[4] for order in (Order.HOLD, Order.NEXT_STAGE))
    assert extended["fuel_used_lb"] == pytest.approx(held["fuel_used_lb"], abs=0.5)
    assert extended["reward_terms"]["fuel"] < held["reward_terms"]["fuel"] - 2


def test_flaps_and_gear_wait_for_their_speeds_and_only_extend():
    env, rng = make(route="2-landing", continuous=True), np.random.default_rng(0)
    info = finish(env, lambda _: [0, -1, *rng.choice([-1, 1], 2), 1])
    flight = env.flight()
    assert (flight["stage"][0], flight["stage"][-1], flight["gear"][-1]) == (0, 4, 1)
    assert min(np.diff(flight["stage"]).min(), np.diff(flight["gear"]).min()) == 0
    assert not {"placard_speed", "least_speed"} & set(info["violations"])


def test_a_success_scores_the_optimums_share_of_its_fuel():
    fms = rnp_policies.load("fms")
    env = make(observation="fms", continuous=True)
    info = finish(env, lambda observation: fms.predict(observation)[0])
    assert (info["is_success"], info["violations"]) == (True, ())
    assert info["altitude_ft"] == pytest.approx(38 + 1000, abs=5)
    assert 0 < info["score"] <= 1
    assert info["score"] == least_fuel(env.simulation.plan, to_gate=True).fuel_lb / info["fuel_used_lb"]


def test_an_unstabilised_gate_fails_and_scores_nothing():
    info = finish(make(pilot="pid"), lambda _: Order.DIVE)
    assert (info["end_reason"], info["is_success"], info["score"]) == ("arrived", False, 0)
    assert {"gate_speed", "gate_configuration"} <= set(info["violations"])


def test_the_hard_setting_starts_high_and_fast_in_a_wind_that_was_not_forecast():
    usual, hard = make(), make(hard=True)
    usual.reset(seed=0)
    excesses = []
    for seed in range(10):
        hard.reset(seed=seed)
        state, wind = hard.cockpit.state, hard.aircraft.wind
        assert hard.simulation.plan.wind.speed_kt == 0
        excesses.append(
            (state.altitude_ft - 4000, state.calibrated_kt - usual.cockpit.state.calibrated_kt, wind.speed_kt)
        )
    assert np.all(np.min(excesses, axis=0) > -0.5)
    assert np.max(excesses, axis=0) == pytest.approx((1000, 20, 20), rel=0.4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pilot": "pilot"}, "cannot fly the a320; try fleet-pilot or pid"),
        ({"weight_lb": 60_000}, "110,000 to 145,505"),
        ({"aircraft": "a380"}, "unknown aircraft"),
    ],
)
def test_bad_settings_are_refused_before_any_flight(settings, message):
    with pytest.raises(InputError, match=message):
        make(**settings)


@pytest.mark.parametrize("aircraft", ["a320", "c208"])
def test_no_order_makes_the_bundled_pilot_lose_control(aircraft):
    env = gym.make("RNP/Descent-v0", route="kchs-h33z", aircraft=aircraft, wind="moderate", scored=False)
    for orders in ([Order.DIVE] * 5 + [Order.SLOW] * 5, [Order.BRAKED_GLIDE, Order.NEXT_STAGE, Order.CRUISE]):
        _, info = env.reset(seed=0)
        for order in cycle(orders):
            *_, info = env.step(order)
            if info["end_reason"]:
                break
        assert info["end_reason"] == "arrived"
        assert not {"bank", "rnp"} & set(info["violations"])


def test_a_final_that_starts_below_the_gate_is_still_stabilised_and_scored():
    env = gym.make("RNP/Descent-v0", pilot="pid", observation="fms", continuous=True)
    fms = rnp_policies.load("fms")
    (observation, info), memory = env.reset(seed=2), None
    procedure = env.unwrapped.simulation.plan.procedure
    assert procedure.fixes[-2].min_altitude_ft < procedure.runway.elevation_ft + 1000
    while not info["end_reason"]:
        action, memory = fms.predict(observation, memory)
        observation, *_, info = env.step(action)
    assert info["is_success"]
    assert 0.8 < info["score"] <= 1
