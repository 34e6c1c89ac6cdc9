import math
from dataclasses import replace

import numpy as np
import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given, settings
from hypothesis import strategies as st

from rnp_envs import Procedure, Wind, load_aircraft, load_procedure
from rnp_envs.flight.state import State
from rnp_envs.flight.units import true_airspeed_fps, wrap_deg
from rnp_envs.guidance.path import Path
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.referee import Referee
from rnp_envs.procedures.generator import random_procedure
from rnp_envs.procedures.procedure import Entry, Fix, Leg

seeded = settings(derandomize=True, max_examples=12, deadline=None)
procedures = st.integers(0, 10**6).map(lambda seed: random_procedure(np.random.default_rng(seed)))
STILL = State(*[0.0] * len(State._fields))


def walk(procedure, offset_m=0.0, **changes):
    """Judge a point that follows the path down the corridor. `changes` map the ideal state's fields to new values."""
    plan = FlightPlan(procedure)
    corridor, path, piece = plan.corridor, plan.path, 0
    referee = Referee(plan, STILL, path.locate(procedure.first_fix.lat_deg, procedure.first_fix.lon_deg))
    for index, (shape, _) in enumerate(path._pieces):
        for along_m in np.arange(0, shape.length_m + 50 * (index == len(path._pieces) - 1), 20.0):
            position = path.locate(*path.chart.lat_lon_deg(*shape.point(along_m, offset_m)), piece)
            nearest = procedure.fixes[np.abs(np.subtract(path.fix_along_m, position.along_m)).argmin()]
            piece, station = position.piece, corridor.at(position.along_m)
            course_rad = math.radians(station.course_deg)
            slope = math.tan(math.radians(procedure.runway.glide_angle_deg)) if procedure.runway else 0.0
            state = STILL._replace(
                altitude_ft=station.continuous_ft,
                airspeed_fps=400.0,
                calibrated_kt=max(nearest.min_speed_kt or 158.0, plan.legs[position.leg].min_speed_kt),
                north_fps=270 * math.cos(course_rad),
                east_fps=270 * math.sin(course_rad),
                climb_fps=-270 * slope,
                stage=1.0,
                gear=1.0,
            )
            changed = {name: change(getattr(state, name)) for name, change in changes.items()}
            state = state._replace(**changed)
            referee.judge(state, position, state.altitude_ft, state.calibrated_kt)
            if referee.arrived:
                return referee
    raise AssertionError("never arrived")


def test_route_2_is_as_long_as_its_geodesics_less_the_corner():
    fixes = load_procedure(2).fixes
    first, second = (
        Geodesic.WGS84.Inverse(a.lat_deg, a.lon_deg, b.lat_deg, b.lon_deg) for a, b in (fixes[:2], fixes[1:])
    )
    angle_rad = math.radians(first["azi2"] - second["azi1"])
    saved_m = 7000 * (2 * math.tan(angle_rad / 2) - angle_rad)
    path = Path(load_procedure(2))
    assert path.length_m == pytest.approx(first["s12"] + second["s12"] - saved_m, abs=1)
    assert path.courses_deg(np.array([0, path.length_m])) == pytest.approx([first["azi1"], second["azi2"]], abs=0.01)


@seeded
@given(procedures)
def test_the_path_is_smooth_and_ends_along_the_runway(procedure):
    path = Path(procedure)
    courses_deg = path.courses_deg(np.arange(0, path.length_m, 10.0))
    assert np.abs(np.diff(courses_deg)).max() < 1.5
    assert wrap_deg(courses_deg[-1] - procedure.runway.heading_deg) == pytest.approx(0, abs=0.01)
    assert path.length_m <= sum(leg.length_m for leg in path.legs) + 1e-6


@seeded
@given(procedures, st.floats(0, 35), st.floats(0, 360))
def test_the_corridor_keeps_to_every_published_constraint_and_descends_gently(procedure, speed_kt, from_deg):
    plan = FlightPlan(procedure, wind=Wind(30, speed_kt=speed_kt, from_deg=from_deg))
    for fix, along_m in zip(procedure.fixes, plan.path.fix_along_m, strict=True):
        station = plan.corridor.at(along_m)
        assert station.floor_ft >= (fix.min_altitude_ft or -math.inf) - procedure.limits.altitude_tolerance_ft
        assert station.ceiling_ft <= (fix.max_altitude_ft or math.inf) + procedure.limits.altitude_tolerance_ft
        if fix.max_speed_kt:
            limit_kt = fix.max_speed_kt + procedure.limits.speed_tolerance_kt
            assert station.fastest_fps <= true_airspeed_fps(limit_kt, station.continuous_ft)
    stations = [plan.corridor.at(along_m) for along_m in np.arange(0, plan.path.length_m, 500)]
    assert np.isfinite(stations).all()
    assert all(each.floor_ft <= each.continuous_ft <= each.ceiling_ft for each in stations)
    assert all(each.slowest_fps - 1e-6 <= each.decelerated_fps <= each.fastest_fps + 1e-6 for each in stations)
    gradients = -np.diff([each.continuous_ft for each in stations]) * 0.3048 / 500
    assert gradients.min() > -0.005 and gradients.max() < 0.085


@seeded
@given(procedures, st.floats(-200, 200))
def test_the_ideal_flight_complies_and_an_offset_costs_its_size(procedure, offset_m):
    worst = walk(procedure, offset_m).worst()
    assert min(worst.values()) >= 0
    assert worst["rnp"] == pytest.approx(0.3 * 1852 - abs(offset_m), abs=1)


@pytest.mark.parametrize(
    ("changes", "rule", "margin"),
    [
        ({"bank_deg": lambda _: -31.0}, "bank", -1),
        ({"altitude_ft": lambda ft: ft + 100}, "fix_altitude", -25),
        ({"altitude_ft": lambda ft: ft + 100}, "vertical_path", -25),
        ({"calibrated_kt": lambda _: 217.0}, "fix_speed", -2),
        ({"calibrated_kt": lambda _: 167.0}, "gate_speed", -2),
        ({"climb_fps": lambda fps: fps - 6}, "gate_sink", -60),
        ({"gear": lambda _: 0.5}, "gate_configuration", -50),
    ],
)
def test_each_published_rule_measures_its_own_fault(changes, rule, margin):
    referee = walk(load_procedure("kchs-h33z"), **changes)
    assert referee.worst()[rule] == pytest.approx(margin, abs=3 if rule == "vertical_path" else 0.1)
    assert np.nanmin(referee.margins(referee.samples)[rule]) == referee.worst()[rule]


def test_the_papers_limits():
    route = load_procedure(1)
    worst = walk(route, offset_m=600).worst()
    assert worst["protection_area"] == pytest.approx(2685 - 600, abs=15)
    assert worst["end_cross_track"] == pytest.approx(0.3 * 1852 - 600, abs=1)
    assert (worst["min_airspeed"], worst["max_airspeed"], worst["max_altitude"]) == (80, 83, 100)
    assert worst["gradient"] == pytest.approx(5.2 - 100 * 2700 * 0.3048 / 17220, abs=0.1)
    gentle = replace(route, limits=replace(route.limits, initial_gradient_percent=4.0))
    assert walk(gentle).worst()["gradient"] == pytest.approx(4 - 100 * 2700 * 0.3048 / 17220, abs=0.02)


def fix_at(name, start, course_deg, distance_m, **constraints):
    end = Geodesic.WGS84.Direct(start.lat_deg, start.lon_deg, course_deg, distance_m)
    return Fix(name, end["lat2"], end["lon2"], **constraints)


def through(*fixes):
    legs = tuple(Leg(fix, "initial", 1.0) for fix in fixes[1:])
    return Procedure("Test", fixes[0], legs, entry=Entry(5000))


def margins_at(plan, places, speed_kt=200.0):
    """The worst margins of an aircraft that is seen at these places only."""
    positions = [plan.path.locate(place.lat_deg, place.lon_deg) for place in places]
    state = STILL._replace(altitude_ft=5000.0, airspeed_fps=400.0, calibrated_kt=speed_kt, weight_lb=plan.weight_lb)
    referee = Referee(plan, state, positions[0])
    for position in positions:
        referee.judge(state, position, state.altitude_ft, speed_kt)
    return referee.worst()


@pytest.mark.parametrize("aircraft", ["paper", "a320"])
@pytest.mark.parametrize(
    ("constraints", "speed_kt", "margins_kt"),
    [
        ([{"max_speed_kt": 210}, {}, {}], 230, [None, -15, -15]),
        ([{"max_speed_kt": 210}, {"max_speed_kt": 220}, {}], 230, [None, -15, -5]),
        ([{}, {"min_speed_kt": 220}, {}], 200, [-15, -15, None]),
    ],
)
def test_a_maximum_speed_holds_until_superseded_and_a_minimum_up_to_its_fix(
    aircraft, constraints, speed_kt, margins_kt
):
    first = Fix("START", 46, -96)
    fixes = [fix_at(f"FIX{index}", first, 0, 10_000 * index, **each) for index, each in enumerate(constraints, 1)]
    plan = FlightPlan(through(first, *fixes), load_aircraft(aircraft))
    for index, margin_kt in enumerate(margins_kt):
        found_kt = margins_at(plan, [fix_at("HERE", first, 0, 10_000 * index + 5000)], speed_kt)["speed_limit"]
        assert found_kt > 0 if margin_kt is None else found_kt == margin_kt


@pytest.mark.parametrize("aircraft", ["paper", "a320"])
def test_cross_track_is_measured_from_the_fly_by_turn(aircraft):
    first = Fix("START", 0, 10)
    corner = fix_at("TURN", first, 0, 20_000)
    plan = FlightPlan(through(first, corner, fix_at("END", corner, 90, 20_000)), load_aircraft(aircraft))
    radius_m = (40_000 - plan.path.length_m) / (2 - math.pi / 2)
    middle = fix_at("MIDDLE", corner, 135, radius_m * (math.sqrt(2) - 1))
    assert radius_m * (1 - math.sqrt(0.5)) > 1000  # how far the middle of the turn is from both legs
    assert margins_at(plan, [middle])["rnp"] == pytest.approx(1852, abs=2)
    assert margins_at(plan, [corner])["rnp"] == pytest.approx(1852 - radius_m * (math.sqrt(2) - 1), abs=2)
