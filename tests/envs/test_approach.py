import math
from copy import deepcopy
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import rnp_envs
import rnp_policies
from rnp_envs import InputError, Wind
from rnp_envs.assessment.flights import fly
from rnp_envs.pilot.loading import BUNDLED_PILOTS
from rnp_envs.pilot.manoeuvres import Manoeuvre
from rnp_envs.procedures.procedure import distance_m
from rnp_policies.export import freeze


def make(**settings):
    return gym.make("RNP/Approach-v0", **settings).unwrapped


def run(env, actions, seed=0):
    """Fly some actions, then hold to the end. Returns every reward and the last step."""
    env.reset(seed=seed)
    rewards = []
    while True:
        step = env.step(actions[len(rewards)] if len(rewards) < len(actions) else Manoeuvre.HOLD)
        rewards.append(step[1])
        if step[2] or step[3]:
            return rewards, step


@pytest.mark.parametrize(
    ("action", "key", "change", "tolerance"),
    [
        (0, "heading_deg", -10, 1),
        (1, "heading_deg", 10, 1),
        (2, "altitude_ft", 30, 3),
        (3, "altitude_ft", -30, 3),
        (4, "airspeed_fps", 20, 2),
        (5, "airspeed_fps", -20, 2),
        (6, "altitude_ft", 0, 3),
    ],
)
def test_a_manoeuvre_moves_the_aircraft_by_the_papers_step(action, key, change, tolerance):
    env = make()
    _, start = env.reset(seed=0)
    for chosen in [action] + [Manoeuvre.HOLD] * 29:
        info = env.step(chosen)[-1]
    assert info["time_s"] == 30
    assert info[key] - start[key] == pytest.approx(change, abs=tolerance)


@pytest.mark.parametrize(("route", "lat_deg", "heading_deg"), [(1, 49.205, 90), (2, 49.26417, 120)])
def test_the_papers_routes_start_as_table_7_says(route, lat_deg, heading_deg):
    _, info = make(route=route).reset(seed=0)
    found = [info[key] for key in ("lat_deg", "altitude_ft", "airspeed_fps", "heading_deg", "fuel_used_lb")]
    assert found == pytest.approx([lat_deg, 5000, 450, heading_deg, 0], abs=1e-4)


def test_holding_level_on_route_1_burns_the_trim_flow_and_misses_the_last_fix():
    _, (*_, terminated, _, info) = run(make(route=1), [])
    assert terminated and info["end_reason"] == "arrived"
    assert info["fuel_used_lb"] == pytest.approx(4002 / 0.45359 / 3600 * 17220 / 0.3048 / 450, rel=0.03)
    assert info["violations"] == ("end_cross_track",) and not info["is_success"]  # 2.5 degrees over 17 km is 750 m


@pytest.mark.parametrize(
    ("actions", "rule"),
    [([2] * 5, "max_altitude"), ([3] * 95, "min_altitude"), ([5] * 70, "min_airspeed"), ([4] * 30, "max_airspeed")],
)
def test_breaking_a_limit_fails_the_flight_and_costs_reward(actions, rule):
    env = make(route=1, fuel_weight=0)
    rewards, (*_, info) = run(env, actions)
    assert rule in info["violations"] and not info["is_success"]
    assert env.flight().worst_margins[rule] < 0
    assert sum(rewards) < sum(run(env, [])[0])


def test_missing_the_turn_leaves_the_area():
    _, (*_, terminated, _, info) = run(make(route=2), [1, 1])
    assert terminated and info["end_reason"] == "left_area" and {"rnp", "protection_area"} <= set(info["violations"])


def test_running_out_of_time_truncates():
    gale = Wind(speed_kt=100, from_deg=87.5)
    short = rnp_envs.load_procedure(1)
    _, (*_, terminated, truncated, info) = run(
        make(route=replace(short, entry=type(short.entry)(5000, 280, 87.5)), wind=gale), []
    )
    assert (terminated, truncated, info["end_reason"]) == (False, True, "time_limit")


def test_a_crosswind_drifts_the_aircraft_in_every_episode():
    env = make(route=1, wind=Wind(speed_kt=20, from_deg=0))
    for _ in range(2):
        _, start = env.reset(seed=0)
        info = [env.step(Manoeuvre.HOLD) for _ in range(30)][-1][-1]
        assert (start["lat_deg"] - info["lat_deg"]) * 111_200 == pytest.approx(20 * 0.5144 * 30, rel=0.1)


def test_the_papers_rewards_are_eq_25():
    procedure = rnp_envs.load_procedure(2)
    for reward, fuel_share in (("r1", 0), ("r2", 1)):
        env = make(route=2, reward=reward)
        env.reset(seed=0)
        for action, limit_factor in ((Manoeuvre.HOLD, 1), (Manoeuvre.CLIMB, 0.1)):  # (1e-4) ** (1 / 4) over 5,100 ft
            *_, (_, found, _, _, info) = [env.step(action) for _ in range(15)]
            here = replace(procedure.first_fix, lat_deg=info["lat_deg"], lon_deg=info["lon_deg"])
            r1 = limit_factor * math.exp(-distance_m(here, procedure.legs[0].fix) / 5000) ** 0.25
            assert found == pytest.approx(r1 + fuel_share * math.exp(-info["fuel_used_lb"] / 298), rel=1e-3)


def test_the_fuel_term_ranks_complete_flights_by_their_fuel():
    """Its shaping must cancel: between two flights, the term differs by the fuel's price alone."""
    terms, fuels_lb = [], []
    for actions in ([], [3] * 60):
        with_fuel, (*_, info) = run(make(route=1), actions)
        terms.append(sum(with_fuel) - sum(run(make(route=1, fuel_weight=0), actions)[0]))
        fuels_lb.append(info["fuel_used_lb"])
    assert fuels_lb[1] < fuels_lb[0] - 50
    assert terms[1] - terms[0] == pytest.approx(0.3 * (fuels_lb[0] - fuels_lb[1]), abs=0.1)


def test_an_approach_to_a_runway_ends_200_ft_above_it_configured():
    flight, _ = fly(rnp_policies.load("continuous-descent"), make(route="kchs-h33z"), seed=0)
    runway = rnp_envs.load_procedure("kchs-h33z").runway
    assert flight.is_success
    assert flight["altitude_ft"][-1] - runway.elevation_ft == pytest.approx(198, abs=2)
    assert (flight["flaps_deg"][-1], flight["gear"][-1]) == (40, 1)


def test_a_pilot_may_be_a_folder_a_file_or_a_model(tmp_path):
    (tmp_path / "policy.npz").write_bytes(BUNDLED_PILOTS["pilot"].read_bytes())
    model = SAC("MlpPolicy", gym.make("RNP/MultiTask-v0"), buffer_size=1, seed=0)

    def observed(pilot):
        env = make(pilot=pilot)
        env.reset(seed=0)
        return env.step(Manoeuvre.LEFT)[0]

    for pilot in (tmp_path, str(tmp_path / "policy.npz")):
        np.testing.assert_array_equal(observed(pilot), observed(None))
    np.testing.assert_allclose(
        observed(model), observed(freeze(model, model.env.get_attr("layout")[0].names)), atol=1e-3
    )
    assert not np.allclose(observed(model), observed(None), atol=1e-2)


def test_a_pilot_that_was_trained_on_normalised_observations_gets_them():
    envs = VecNormalize(make_vec_env(lambda: gym.make("RNP/MultiTask-v0")))
    envs.obs_rms.mean += 0.3
    envs.obs_rms.var *= 0.25
    model = SAC("MlpPolicy", envs, buffer_size=1, seed=0)
    env = make(pilot=model)
    env.reset(seed=0)
    raw = env.pilot.layout.observe(env.cockpit)
    env.simulation.fly(env.pilot, env.cockpit.targets)
    assert env.cockpit.action == pytest.approx(model.predict((raw - 0.3) / 0.5, deterministic=True)[0], abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"route": 3}, r"'3'.*1, 1-landing, 2"),
        ({"pilot": "nowhere"}, "unknown pilot 'nowhere'"),
        ({"pilot": 5}, "a pilot is"),
        ({"pilot": rnp_policies.loading.BUNDLED["planner"]}, "does not fit the pilot's observation"),
        ({"reward": "r3"}, "shaped, r1, r2"),
        ({"fuel_weight": -1}, "fuel_weight"),
        ({"weight_lb": 140_000}, "115,000 to 131,000"),
        ({"physics_hz": 33}, "multiple of 5"),
    ],
)
def test_bad_settings_are_refused_before_any_flight(settings, message):
    with pytest.raises(InputError, match=message):
        make(**settings)


@pytest.mark.parametrize("action", [7, -1, 2.5, "left", [1, 2]])
def test_a_bad_action_is_refused(action):
    env = make()
    env.reset(seed=0)
    with pytest.raises(InputError, match="0 to 6"):
        env.step(action)


def test_a_surge_costs_more_than_the_fuel_that_it_can_save():
    """Pumping saves about 2 lb a surge on a level leg, which the fuel term values at 0.6."""
    steady_rewards, _ = run(make(route=1, fuel_weight=0), [])
    surge = [Manoeuvre.DECELERATE, *[Manoeuvre.HOLD] * 7, Manoeuvre.ACCELERATE]
    surged_rewards, _ = run(make(route=1, fuel_weight=0), surge)
    assert sum(surged_rewards[:30]) < sum(steady_rewards[:30]) - 1


def test_a_masked_manoeuvre_does_what_holding_does():
    env = make(route=1)
    env.reset(seed=0)
    assert env.action_masks().all()
    while env.action_masks().all():
        env.step(Manoeuvre.ACCELERATE)
    masks = env.action_masks()
    held = deepcopy(env).step(Manoeuvre.HOLD)[0].tolist()
    assert masks[Manoeuvre.HOLD] and not masks.all()
    for manoeuvre in set(Manoeuvre) - {Manoeuvre.HOLD}:
        assert (deepcopy(env).step(manoeuvre)[0].tolist() != held) == masks[manoeuvre]


def test_towards_a_runway_gusts_stay_off_the_throttle_and_speed_is_gained_gently():
    def thrusts_lb(wind, first, rides_out_gusts):
        env = gym.make("RNP/Approach-v0", route="1-landing", wind=wind).unwrapped
        env.reset(seed=0)
        assert env.cockpit.rides_out_gusts
        env.cockpit.rides_out_gusts = rides_out_gusts
        for manoeuvre in [*first, *[Manoeuvre.HOLD] * 30]:
            env.step(manoeuvre)
        return env.flight()["thrust_lb"]

    assert thrusts_lb("moderate", [], True).std() < 0.5 * thrusts_lb("moderate", [], False).std()
    faster = [Manoeuvre.ACCELERATE]
    assert thrusts_lb("none", faster, True).max() < 25_000 < thrusts_lb("none", faster, False).max()


def test_towards_a_runway_the_gear_waits_for_a_descent():
    env = gym.make("RNP/Approach-v0", route="1-landing").unwrapped
    env.reset(seed=0)
    for _ in range(120):
        env.step(Manoeuvre.DECELERATE)
    assert env.aircraft.state.calibrated_kt < 160
    assert env.aircraft.levers[:2] == (1, False)
    for _ in range(5):
        env.step(Manoeuvre.DESCEND)
    assert env.aircraft.levers.gear_down
