import math

import numpy as np
import pytest

from rnp_envs import InputError, Wind
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.state import Levers, Start
from rnp_envs.flight.units import FPS_PER_KT, calibrated_airspeed_kt, true_airspeed_fps, wrap_deg

KG_PER_LB = 0.45359237


def build(wind=None, physics_hz=30, **start):
    return Aircraft(Start(**start), wind or Wind(), np.random.default_rng(0), control_hz=5, physics_hz=physics_hz)


def hold(aircraft, seconds, **controls):
    return [aircraft.step(*aircraft.trim._replace(**controls)) for _ in range(round(5 * seconds))]


# Level trim at 126,000 lb, clean, from a separate script that drove JSBSim 1.3.3 at 60 Hz
@pytest.mark.parametrize(
    ("altitude_ft", "airspeed_fps", "calibrated_kt", "throttle", "elevator", "alpha_deg", "flow_kg_h"),
    [
        (5000, 320, 176, 0.596, -0.768, 7.38, 5177),
        (5000, 350, 193, 0.557, -0.566, 5.58, 4652),
        (5000, 400, 221, 0.542, -0.374, 3.89, 4352),
        (5000, 450, 248, 0.521, -0.215, 2.45, 4002),
        (2300, 320, 183, 0.549, -0.666, 6.47, 5049),
        (2300, 483, 277, 0.483, -0.096, 1.36, 3905),
    ],
)
def test_trim_matches_the_table(altitude_ft, airspeed_fps, calibrated_kt, throttle, elevator, alpha_deg, flow_kg_h):
    aircraft = build(altitude_ft=altitude_ft, airspeed_fps=airspeed_fps)
    assert aircraft.state.calibrated_kt == pytest.approx(calibrated_kt, abs=0.6)
    assert aircraft.state.alpha_deg == pytest.approx(alpha_deg, abs=0.03)
    assert aircraft.trim.throttle == pytest.approx(throttle, abs=0.003)
    assert aircraft.trim.elevator == pytest.approx(elevator, abs=0.004)
    assert hold(aircraft, 2)[-1].fuel_used_lb * KG_PER_LB * 1800 == pytest.approx(flow_kg_h, rel=0.005)


def test_it_starts_where_it_is_put_and_stays_in_trim():
    aircraft = build(lat_deg=-33.9, lon_deg=151.2, heading_deg=250, weight_lb=120_000)
    start, end = aircraft.state, hold(aircraft, 30)[-1]
    assert (start.lat_deg, start.lon_deg, start.heading_deg) == pytest.approx((-33.9, 151.2, 250), abs=1e-4)
    assert start.weight_lb == pytest.approx(120_000, abs=1)
    assert end.time_s == 30
    assert end.altitude_ft == pytest.approx(5000, abs=10)
    assert end.airspeed_fps == pytest.approx(450, abs=1)
    assert end.track_deg == pytest.approx(250, abs=0.5)


def test_30_hz_agrees_with_120_hz_through_doublets():
    def fly(physics_hz):
        aircraft = build(physics_hz=physics_hz)
        trim, states = aircraft.trim, []
        for sign in (1, -1):
            states += hold(aircraft, 2, elevator=trim.elevator + 0.1 * sign)
        for sign in (1, -1):
            states += hold(aircraft, 2, aileron=0.15 * sign, rudder=0.02 * sign, throttle=trim.throttle + 0.2 * sign)
        return states + hold(aircraft, 22)

    coarse, fine = fly(30), fly(120)
    assert max(state.bank_deg for state in fine) > 10
    limits = {"altitude_ft": 1.0, "airspeed_fps": 0.1, "heading_deg": 0.1, "bank_deg": 0.3, "fuel_used_lb": 0.1}
    for name, limit in limits.items():
        assert max(abs(getattr(a, name) - getattr(b, name)) for a, b in zip(coarse, fine, strict=True)) < limit, name


@pytest.mark.parametrize("climb_fps", [-30, -15, 0, 20])
def test_steady_fuel_flow_is_the_weight_that_jsbsim_loses(climb_fps):
    aircraft = build(climb_fps=climb_fps)
    first, last = hold(aircraft, 10)[-1], hold(aircraft, 10)[-1]
    assert last.fuel_used_lb - first.fuel_used_lb == pytest.approx(first.weight_lb - last.weight_lb, rel=0.005)


def test_idle_burns_the_weight_that_jsbsim_loses():
    aircraft = build(climb_fps=-30)
    first, last = hold(aircraft, 5, throttle=0)[-1], hold(aircraft, 5, throttle=0)[-1]
    assert last.fuel_used_lb - first.fuel_used_lb == pytest.approx(first.weight_lb - last.weight_lb, rel=0.005)


def test_a_negative_throttle_is_idle():
    assert hold(build(), 3, throttle=-1)[-1].thrust_lb < 500


@pytest.mark.parametrize(("altitude_ft", "calibrated_kt"), [(1100, 180), (5000, 250), (12_000, 280), (30_000, 270)])
def test_airspeed_conversions_agree_with_jsbsim(altitude_ft, calibrated_kt):
    state = build(altitude_ft=altitude_ft, airspeed_fps=true_airspeed_fps(calibrated_kt, altitude_ft)).state
    assert state.calibrated_kt == pytest.approx(calibrated_kt, abs=0.3)
    assert calibrated_airspeed_kt(state.airspeed_fps, altitude_ft) == pytest.approx(calibrated_kt)


@pytest.mark.parametrize(("angle_deg", "wrapped_deg"), [(0, 0), (190, -170), (-190, 170), (725, 5)])
def test_wrap(angle_deg, wrapped_deg):
    assert wrap_deg(angle_deg) == wrapped_deg


def test_a_steady_wind_carries_it_without_a_jolt():
    aircraft = build(Wind(speed_kt=30, from_deg=270), heading_deg=0)
    for state in [aircraft.state, *hold(aircraft, 10)]:
        assert state.airspeed_fps == pytest.approx(450, abs=0.5)
        assert state.altitude_ft == pytest.approx(5000, abs=5)
        assert abs(state.sideslip_deg) < 0.1
        assert state.track_deg == pytest.approx(math.degrees(math.atan2(30 * FPS_PER_KT, 450)), abs=0.2)


def test_the_flaps_take_24_s_and_the_gear_5():
    aircraft = build(airspeed_fps=340)
    aircraft.levers = Levers(stage=1, gear_down=True)
    states = hold(aircraft, 25)
    assert next(state.time_s for state in states if state.gear == 1) == pytest.approx(5, abs=0.3)
    assert next(state.time_s for state in states if state.flaps_deg == 40) == pytest.approx(24, abs=0.5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"airspeed_fps": 250}, "does not trim"),
        ({"altitude_ft": math.nan}, "altitude_ft"),
        ({"weight_lb": 57_000}, "weight_lb"),
        ({"physics_hz": 33}, "physics_hz"),
    ],
)
def test_an_impossible_start_is_refused_in_silence(settings, cause, capfd):
    with pytest.raises(InputError, match=cause):
        build(**settings)
    assert capfd.readouterr() == ("", "")


def test_a_flight_that_takes_over_a_used_model_matches_one_in_a_new_model():
    used = build(Wind(speed_kt=30, from_deg=200), lat_deg=-33.9, airspeed_fps=300, flaps_down=True, gear_down=True)
    while not used.upset():
        used.step(0.5, 1.0, 0.3, 1.0)
    start, wind = Start(heading_deg=20, weight_lb=118_000), Wind(speed_kt=10, from_deg=90)
    new, taken_over = (
        Aircraft(start, wind, np.random.default_rng(0), control_hz=5, after=after) for after in (None, used)
    )
    assert taken_over.state == pytest.approx(new.state, abs=1e-6)
    assert hold(taken_over, 20, throttle=0.2)[-1] == pytest.approx(hold(new, 20, throttle=0.2)[-1], abs=1e-6)
