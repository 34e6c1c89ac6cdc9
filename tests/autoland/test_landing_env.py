import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from geographiclib.geodesic import Geodesic
from gymnasium.utils.env_checker import check_env

from rnp_envs import InputError, Runway, Wind
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.envs.landing_rules import CONTACT_RULES, TOUCHDOWN_RULES, Contact, Touchdown, verdict
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.state import Start
from rnp_envs.flight.stock_model import linearise
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT

ON_PATH = {"weight_lb": 121_000, "path_error_m": 0, "offset_m": 0, "track_error_deg": 0}


def hold(env, action=None, steps=10_000):
    """Keep the controls still, at trim by default."""
    action = (0, 0, 0, 2 * env.aircraft.trim.throttle - 1) if action is None else action
    for _ in range(steps):
        *_, terminated, truncated, info = env.step(np.array(action, np.float32))
        if terminated or truncated:
            break
    return info


def test_it_passes_gymnasiums_checker():
    check_env(gym.make("RNP/Landing-v0").unwrapped, skip_render_check=True)


@pytest.mark.parametrize(
    "runway", [SAARBRUECKEN_09, Runway("27", -45.0, 179.99, 7000.0, 271.0, 9000.0, glide_angle_deg=4.2)]
)
def test_a_start_is_where_it_was_asked_to_be(runway):
    env = LandingEnv(runway)
    options = ON_PATH | {"height_ft": 800, "path_error_m": 12, "offset_m": 70, "headwind_kt": 20, "crosswind_kt": 15}
    observation, info = env.reset(seed=0, options=options)
    out_m = (800 - 50) * M_PER_FT / math.tan(math.radians(runway.glide_angle_deg))
    line = Geodesic.WGS84.Inverse(runway.lat_deg, runway.lon_deg, info["lat_deg"], info["lon_deg"])
    bearing_rad = math.radians(line["azi1"] - runway.heading_deg)
    assert line["s12"] * math.cos(bearing_rad) == pytest.approx(-out_m, abs=0.1)
    assert line["s12"] * math.sin(bearing_rad) == pytest.approx(70, abs=0.1)
    assert info["altitude_ft"] == pytest.approx(runway.elevation_ft + 800 + 12 / M_PER_FT, abs=0.1)
    assert env.aircraft.state.calibrated_kt == pytest.approx(155, abs=0.1)
    seen = env.layout.decode(observation)
    assert seen["heading_error_deg"] > 5  # crabbed into a wind from the right
    assert (seen["offset_rate_mps"], seen["path_error_rate_mps"]) == pytest.approx((0, 0), abs=0.05)


def test_the_default_draw_fills_its_ranges():
    env, draws = LandingEnv(), []
    for seed in range(100):
        env.reset(seed=seed)
        wind = env.flight().wind
        towards = complex(*wind.steady_fps(10 / M_PER_FT)) / FPS_PER_KT / np.exp(1j * math.radians(87.4))
        draws.append((-towards.real, towards.imag, env.aircraft.state.weight_lb / 1000))
        assert wind.turbulence_kt == pytest.approx(0.9 * abs(towards), rel=0.02)
    low, high = np.min(draws, axis=0), np.max(draws, axis=0)
    assert np.all(low >= (-10, -15, 115)) and low == pytest.approx((-10, -15, 115), abs=2)
    assert np.all(high <= (25, 15, 131)) and high == pytest.approx((25, 15, 131), abs=2)


def test_approach_speeds_leave_room_under_the_gate():
    assert [PAPER.approach_speed_kt(weight_lb) for weight_lb in (115_000, 121_000, 131_000)] == [155, 155, 160]


def test_with_no_flare_it_lands_hard_where_the_wheels_meet_the_slope():
    env = LandingEnv(wind="none")
    env.reset(options=ON_PATH | {"height_ft": 100})
    info = hold(env)
    slope = math.tan(math.radians(3))
    assert (info["end_reason"], info["is_success"]) == ("landed_hard", False)
    assert info["touchdown_distance_m"] == pytest.approx((50 * M_PER_FT - 2.65) / slope, abs=5)

    flight = env.flight()
    fall_mps = -np.diff(flight["altitude_ft"])[-2] / np.diff(flight["time_s"])[-2] * M_PER_FT
    assert info["touchdown_sink_mps"] == pytest.approx(fall_mps, abs=0.01)
    assert flight["wheel_height_m"][-1] == pytest.approx(0, abs=1e-3)
    assert Touchdown.of(flight)[:3] == tuple(info[f"touchdown_{name}"] for name in Touchdown._fields[:3])
    assert flight.worst_margins["touchdown_sink_mps"] == pytest.approx(3.05 - info["touchdown_sink_mps"])


@pytest.mark.parametrize(("aileron", "elevator"), [(0.0, 0.0), (0.02, -0.1), (-0.15, 0.0), (0.0, 0.15)])
def test_clearances_agree_with_jsbsims_own_ground_contact(aileron, elevator):
    start = Start(0, 0, 1070, 270, 30, -14, weight_lb=121_000, flaps_down=True, gear_down=True)
    aircraft = Aircraft(start, Wind(), np.random.default_rng(0), control_hz=120, physics_hz=120)
    fdm = aircraft._model.fdm
    fdm["simulation/models/FGGroundReactions/enabled"] = 1
    while min(clearances_ft := aircraft.clearances_ft(aircraft.state)) > 0:
        assert not any(fdm[f"gear/unit[{unit}]/WOW"] for unit in range(12))
        aircraft.step(aircraft.trim.elevator + elevator, aileron, 0, aircraft.trim.throttle)
    touching = {unit for unit in range(12) if fdm[f"gear/unit[{unit}]/WOW"]}
    assert touching
    assert bool(touching & {1, 2}) == (clearances_ft[0] <= 0)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, "landed"),
        ({"distance_m": 59}, "landed_short"),
        ({"distance_m": 824}, "landed_long"),
        ({"offset_m": -15.1}, "landed_off_centre"),
        ({"sink_mps": 3.06}, "landed_hard"),
        ({"bank_deg": -10.1}, "landed_banked"),
        ({"airframe_height_m": -0.01}, "airframe_strike"),
    ],
)
def test_each_limit(change, reason):
    touchdown = Touchdown(823, 15, 3.05, 10, 4, 0.0, 70)._replace(**change)
    assert verdict(Contact(touchdown, SAARBRUECKEN_09, PAPER).margins(CONTACT_RULES)) == reason


def test_a_touchdown_past_the_end_of_a_short_runway_is_long():
    short = replace(SAARBRUECKEN_09, length_ft=1000)
    assert verdict(Contact(Touchdown(400, 0, 1, 0, 4, 1, 70), short, PAPER).margins(CONTACT_RULES)) == "landed_long"


@pytest.mark.parametrize(
    ("distance_m", "speed_mps", "reason"), [(300, 90, "landed"), (700, 80, "landed"), (700, 90, "overran")]
)
def test_the_roll_out_starts_from_the_touchdown_flown(distance_m, speed_mps, reason):
    margins = Contact(Touchdown(distance_m, 0, 1, 0, 4, 1, speed_mps), SAARBRUECKEN_09, PAPER).margins(TOUCHDOWN_RULES)
    assert margins["touchdown_stop_m"] == pytest.approx(1974 - distance_m - speed_mps**2 / (2 * 3.0), abs=1)
    assert verdict(margins) == reason


@pytest.mark.parametrize(("action", "reason"), [((0, 1, 0, 0), "lost_control"), ((0, 0, 0, 1), "left_final")])
def test_an_end_in_the_air_has_no_touchdown(action, reason):
    env = LandingEnv(wind="none")
    env.reset(options=ON_PATH)
    info = hold(env, action)
    assert (info["end_reason"], info["is_success"]) == (reason, False)
    assert math.isnan(info["touchdown_sink_mps"])
    assert Touchdown.of(env.flight()) is None
    assert not env.flight().margins


def test_a_resumed_flight_starts_from_the_same_state_even_in_a_gust():
    first, second = LandingEnv(wind="severe"), LandingEnv()
    first.reset(seed=1)
    hold(first, (0.0, 0.05, 0.1, 0.3), steps=40)
    second.reset(seed=2, options={"state": first.aircraft.state, "wind": "severe"})
    assert second.aircraft.state == pytest.approx(first.aircraft.state._replace(drag_lb=second.aircraft.state.drag_lb))
    assert second.aircraft.air_fps == pytest.approx(first.aircraft.air_fps)


def test_a_resumed_flight_goes_on_as_the_first_would_have():
    wind = Wind(speed_kt=25, from_deg=140)
    first, second = LandingEnv(wind=wind), LandingEnv(wind=wind)
    first.reset(options=ON_PATH)
    hold(first, (0.0, 0.03, 0.0, -0.6), steps=30)
    second.reset(options={"state": first.aircraft.state})
    for env in (first, second):  # a throttle step shows whether the engines spool up from where they were
        hold(env, (first.aircraft.trim.elevator - env.aircraft.trim.elevator, 0.0, 0.0, 1.0), steps=10)
    for name, tolerance in {"time_s": 0, "altitude_ft": 0.2, "airspeed_fps": 0.2, "fuel_used_lb": 0.01}.items():
        expected = pytest.approx(getattr(first.aircraft.state, name), abs=tolerance)
        assert getattr(second.aircraft.state, name) == expected, name


@pytest.mark.parametrize("aircraft", ["paper", "a320"])
def test_a_resumed_flight_leaves_nothing_behind_for_the_next_reset(aircraft):
    env = LandingEnv(wind="none", aircraft=aircraft)
    env.reset(seed=0)
    rates = {"roll_rate_rad_s": 0.05, "pitch_rate_rad_s": 0.02, "yaw_rate_rad_s": 0.03}
    env.reset(options={"state": env.aircraft.state._replace(bank_deg=20.0, **rates)})
    assert env.aircraft.state.bank_deg == pytest.approx(20)
    for _ in range(2):
        env.reset()
        assert [getattr(env.aircraft.state, name) for name in ("bank_deg", *rates)] == pytest.approx([0] * 4, abs=1e-4)


def test_a_flight_that_is_low_on_fuel_can_be_resumed():
    env = LandingEnv()
    env.reset(seed=0)
    env.reset(options={"state": env.aircraft.state._replace(weight_lb=111_900.0)})
    assert env.aircraft.state.weight_lb == pytest.approx(111_900)


def test_the_linear_model_follows_jsbsim_through_a_small_step():
    start = Start(0, 0, 2500, 275, 0, -14, weight_lb=121_000, flaps_down=True, gear_down=True)
    a, b = linearise(start)
    aircraft = Aircraft(start, Wind(), np.random.default_rng(0), control_hz=120, physics_hz=120)
    trimmed, change = aircraft.state, np.zeros(4)
    for _ in range(600):
        state = aircraft.step(aircraft.trim.elevator + 0.02, 0, 0, aircraft.trim.throttle + 0.02)
        change += (a @ change + b @ (0.02, 0.02)) / 120
    assert state.airspeed_fps - trimmed.airspeed_fps == pytest.approx(change[0], rel=0.05)
    assert state.pitch_deg - trimmed.pitch_deg == pytest.approx(math.degrees(change[2]), rel=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight_lb": 141_000, "speed_kt": 155}, "cannot flare at 155 kt and 141,000 lb"),
        ({"speed_kt": 125}, "does not trim"),
        ({"weight_lb": 200_000}, "weight_lb must be"),
        ({"weight_lb": "heavy"}, "weight_lb must be"),
        ({"height_ft": 200, "path_error_m": -100}, "path_error_m must be"),
        ({"crosswind_kt": math.nan}, "crosswind_kt must be"),
        ({"wind": "light", "headwind_kt": 5}, "either"),
        ({"state": {"altitude_ft": 1000}}, "must be a State"),
        ({"altitude": 3}, "unknown reset option"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        LandingEnv().reset(seed=0, options=options)


def test_a_state_that_is_not_on_the_final_is_refused():
    env = LandingEnv()
    env.reset(seed=0)
    state = env.aircraft.state
    with pytest.raises(InputError, match="cannot begin a landing on RW09: offset_m"):
        env.reset(options={"state": state._replace(lat_deg=state.lat_deg + 0.05)})
    with pytest.raises(InputError, match="already sets weight_lb"):
        env.reset(options={"state": state, "weight_lb": 120_000})
