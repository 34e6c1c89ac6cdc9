"""The bundled types against published figures, a recorded flight and closed forms."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rnp_envs import InputError, Wind, load_aircraft
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.fleet import FLEET
from rnp_envs.flight.state import Levers, Start
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot.boarding import configured

RECORD = Path(__file__).parents[3] / "shared" / "recorded" / "a320-descent.csv"
KG_PER_LB = 0.45359237

# The FAA's Aircraft Characteristics Database: the maximum landing weight, and the reference speed at it
PUBLISHED = {
    "a320": (145_505, 136),
    "b738": (146_275, 144),
    "e190": (94_799, 124),
    "a333": (412_264, 137),
    "b77w": (554_000, 149),
    "c208": (8500, 79),
}
# ANP 2.3, at 90% of that weight: the stage, the speed in knots, whether the gear is down, and drag over lift
ANP = {
    "a320": [(0, 250, 0, 0.0576), (1, 201, 0, 0.0617), (2, 182, 0, 0.0675), (3, 141, 1, 0.1012), (4, 133, 1, 0.1159)],
    "b738": [(0, 249, 0, 0.0597), (1, 187, 0, 0.0661), (2, 175, 0, 0.0790), (3, 151, 1, 0.1120), (4, 139, 1, 0.1172)],
    "e190": [(0, 250, 0, 0.0664), (1, 180, 0, 0.0826), (-1, 130, 1, 0.1371)],
    "a333": [(0, 250, 0, 0.0462), (1, 208, 0, 0.0555), (2, 174, 0, 0.0630), (3, 147, 1, 0.0926), (4, 136, 1, 0.1020)],
    "b77w": [(0, 250, 0, 0.0502), (1, 211, 0, 0.0549), (2, 185, 0, 0.0661), (3, 159, 1, 0.1050), (4, 148, 1, 0.1349)],
    "at72": [(0, 238, 0, 0.0903), (-1, 117, 1, 0.1050)],
    "c208": [(0, 124, 0, 0.0898)],
}


def start_at(name, speed_kt, altitude_ft=3000, **fields):
    sheet = load_aircraft(name)
    fields = {"weight_lb": sheet.default_weight_lb, "terrain_ft": 0} | fields
    airspeed_fps = true_airspeed_fps(speed_kt, altitude_ft)
    return Start(altitude_ft=altitude_ft, airspeed_fps=airspeed_fps, aircraft=sheet, **fields)


def launch(start, **settings):
    return Aircraft(start, Wind(), np.random.default_rng(0), control_hz=5, **settings)


def hold(aircraft, seconds, **controls):
    return [aircraft.step(*aircraft.trim._replace(**controls)) for _ in range(round(5 * seconds))]


@pytest.mark.skipif(not RECORD.exists(), reason="needs the recorded descent")
def test_the_a320_burns_what_a_recorded_one_did():
    time_s, altitude_ft, calibrated_kt, _, weight_kg, flow_kg_h, *_ = np.loadtxt(RECORD, delimiter=",", skiprows=1).T
    fuel_lb = load_aircraft("a320").fuel_lb(time_s, altitude_ft, calibrated_kt, weight_kg[0] / KG_PER_LB)
    assert fuel_lb * KG_PER_LB == pytest.approx(np.trapezoid(flow_kg_h, time_s) / 3600, rel=0.1)


@pytest.mark.parametrize("name", FLEET)
def test_the_fuel_of_a_record_is_what_jsbsim_burnt_to_fly_it(name):
    aircraft = launch(configured(start_at(name, load_aircraft(name).entry_speed_kt, 6000, climb_fps=-5)))
    states = [aircraft.state, *hold(aircraft, 40)]
    columns = ([getattr(state, column) for state in states] for column in ("time_s", "altitude_ft", "calibrated_kt"))
    assert aircraft.type.fuel_lb(*columns, states[0].weight_lb) == pytest.approx(states[-1].fuel_used_lb, rel=0.02)


@pytest.mark.parametrize("time_s", [[0, 1], [0, 1, 1], [0, 1, math.nan]])
def test_a_bad_record_is_refused(time_s):
    with pytest.raises(InputError, match=r"equally long|rising times"):
        load_aircraft("a320").fuel_lb(time_s, [3000] * 3, [200] * 3, 130_000)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_approach_speed_is_the_published_reference_speed_and_5_kt(name):
    weight_lb, reference_kt = PUBLISHED[name]
    assert load_aircraft(name).approach_speed_kt(weight_lb) == pytest.approx(reference_kt + 5)


@pytest.mark.parametrize("name", FLEET)
def test_it_stalls_at_the_reference_speed_over_1_23(name):
    sheet = load_aircraft(name)
    landing = {"weight_lb": sheet.max_landing_weight_lb, "flaps_down": sheet.landing_stage, "gear_down": True}
    launch(start_at(name, sheet.reference_speed_kt / 1.23, **landing))
    with pytest.raises(InputError, match="stalls"):
        launch(start_at(name, sheet.reference_speed_kt / 1.28, **landing))  # the thrust carries a little of the weight


@pytest.mark.parametrize("name", ANP)
def test_jsbsims_drag_over_lift_is_anps(name):
    sheet = load_aircraft(name)
    weight_lb = 0.9 * sheet.max_landing_weight_lb
    for stage, speed_kt, gear, ratio in ANP[name]:
        levers = {"flaps_down": stage % len(sheet.stages), "gear_down": bool(gear)}
        state = launch(start_at(name, speed_kt, 500, weight_lb=weight_lb, **levers)).state
        assert state.drag_lb / weight_lb == pytest.approx(ratio, rel=0.02), stage


@pytest.mark.parametrize("name", FLEET)
@pytest.mark.parametrize("on_final", [False, True])
def test_the_closed_form_trim_holds(name, on_final):
    sheet = load_aircraft(name)
    start = start_at(name, sheet.entry_speed_kt, 15_000)
    if on_final:
        start = configured(start_at(name, sheet.approach_speed_kt(sheet.default_weight_lb), 1000))
        start = replace(start, climb_fps=-start.airspeed_fps * math.sin(math.radians(3)))
    aircraft = launch(start)
    if on_final:
        assert aircraft.state.pitch_deg == pytest.approx(sheet.final_pitch_deg, abs=0.3)
    end = hold(aircraft, 10)[-1]
    assert end.altitude_ft == pytest.approx(
        start.altitude_ft + 10 * start.climb_fps, abs=5
    )  # JSBSim's Earth is round and turns
    assert end.airspeed_fps == pytest.approx(start.airspeed_fps, abs=0.5)
    assert abs(end.bank_deg) < 0.1


@pytest.mark.parametrize("name", ["a320", "b77w", "c208"])
def test_20_hz_agrees_with_120_hz_through_doublets(name):
    def fly(physics_hz):
        aircraft = launch(start_at(name, load_aircraft(name).entry_speed_kt), physics_hz=physics_hz)
        states = []
        for sign in (1, -1):
            states += hold(aircraft, 2, elevator=aircraft.trim.elevator + 0.03 * sign, aileron=0.25 * sign)
        return np.array([(state.altitude_ft, state.bank_deg) for state in states + hold(aircraft, 20)])

    coarse, fine = fly(None), fly(120)
    assert fine[:, 1].max() > 5
    assert np.all(np.abs(coarse - fine).max(axis=0) < (2.0, 0.3))


@pytest.mark.parametrize("name", ["a320", "b77w", "at72"])
def test_no_throttle_pattern_saves_over_1_percent_at_equal_mean_thrust(name):
    def burn(throttle):
        """The mean thrust and flow of 40 s, with the elevator holding the height."""
        aircraft = launch(start_at(name, load_aircraft(name).entry_speed_kt))
        states = [aircraft.state]
        for index in range(240):
            now = states[-1]
            elevator = aircraft.trim.elevator + 0.002 * now.climb_fps + 2 * now.pitch_rate_rad_s
            states.append(aircraft.step(elevator, 0, 0, throttle(index / 5, aircraft.trim.throttle)))
        return np.mean([(state.thrust_lb, state.fuel_flow_lb_s) for state in states[41:]], axis=0)

    steady = np.array([burn(lambda _, trim, share=share: share * trim) for share in (0.6, 0.8, 1, 1.2, 1.4)])
    for period_s in (2, 8, 20):
        thrust_lb, flow_lb_s = burn(lambda time_s, trim, period_s=period_s: time_s % period_s < trim * period_s)
        assert steady[0, 0] < thrust_lb < steady[-1, 0]
        assert flow_lb_s > 0.99 * np.interp(thrust_lb, *steady.T)


def test_the_flaps_gear_and_engines_take_their_time():
    aircraft = launch(start_at("a320", 190))
    aircraft.levers = Levers(stage=2, gear_down=True)
    states = hold(aircraft, 13, throttle=1)
    assert next(state.time_s for state in states if state.gear == 1) == pytest.approx(10, abs=0.3)
    assert next(state.time_s for state in states if state.flaps_deg == 15) == pytest.approx(12, abs=0.3)
    first_percent = 60 + 40 * aircraft.trim.throttle
    assert (100 - states[9].n2_percent) / (100 - first_percent) == pytest.approx(1 / math.e, rel=0.01)
    assert 131_000 - states[-1].weight_lb == pytest.approx(states[-1].fuel_used_lb, rel=0.01)
