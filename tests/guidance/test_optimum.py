import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from rnp_envs import InputError, Procedure, Wind, load_aircraft, load_procedure
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.atmosphere import STANDARD
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.performance import forces_of
from rnp_envs.flight.state import Start
from rnp_envs.flight.units import calibrated_airspeed_kt
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.procedures.procedure import WGS84, Entry, Fix, Leg, Limits

WEIGHT_LB = 126_000.0
IDLE_FLOW_LB_S = 0.4505


def straight(length_km, entry_ft=5000, limits=None, **constraints):
    lon_deg, lat_deg, _ = WGS84.fwd(7, 49, 90, 1000 * length_km)
    leg = Leg(Fix("END", lat_deg, lon_deg, **constraints), "initial", 1.0)
    return Procedure("Test", Fix("START", 49, 7), (leg,), entry=Entry(entry_ft, 450), limits=limits or Limits())


def fuel_bound(procedure, weight_lb=None, **settings):
    return least_fuel(FlightPlan(procedure, weight_lb=weight_lb), **settings)


def stock_forces(altitude_ft, airspeed_fps):
    return forces_of(PAPER, WEIGHT_LB, STANDARD, 12_000)(np.asarray(altitude_ft), np.asarray(airspeed_fps), 1.0, False)


def least_flow_lb_s(forces, thrust_lb):
    return forces.idle_flow_lb_s + forces.flow_per_thrust_per_s * max(thrust_lb - forces.free_thrust_lb, 0.0)


def trimmed(**start):
    return Aircraft(Start(**start), Wind(), np.random.default_rng(0), control_hz=5)


@pytest.mark.parametrize(("altitude_ft", "airspeed_fps"), [(2300, 483), (5000, 450), (9000, 430)])
@pytest.mark.parametrize("climb_fps", [-30, -15, 0, 25, 60])
def test_the_tables_give_jsbsims_drag_and_stay_just_under_its_fuel_flow(altitude_ft, airspeed_fps, climb_fps):
    state = (aircraft := trimmed(altitude_ft=altitude_ft, airspeed_fps=airspeed_fps, climb_fps=climb_fps)).step(
        *aircraft.trim
    )
    at = stock_forces(state.altitude_ft, state.airspeed_fps)
    if climb_fps <= 25:  # the pilot's steepest; the last case is for the flow near full thrust
        assert at.least_drag_lb == pytest.approx(state.drag_lb, rel=0.025)
    assert 0.7 < least_flow_lb_s(at, state.thrust_lb) / (5 * state.fuel_used_lb) < 1.002


def test_level_flight_costs_the_hull_of_the_trim_thrust():
    level = Limits(min_altitude_ft=5000, max_altitude_ft=5000, min_airspeed_fps=450, max_airspeed_fps=450)
    thrust_lb = trimmed().state.drag_lb
    flow_lb_s = least_flow_lb_s(stock_forces(5000, 450), thrust_lb)
    assert fuel_bound(straight(10, limits=level)).fuel_lb == pytest.approx(flow_lb_s * 10_000 / 0.3048 / 450, rel=0.01)


@pytest.mark.parametrize("tailwind_kt", [0, -30])
def test_an_a320s_level_leg_costs_what_its_polar_and_its_engines_give(tailwind_kt):
    level = Limits(min_altitude_ft=5000, max_altitude_ft=5000, min_airspeed_fps=450, max_airspeed_fps=450)
    wind = Wind(speed_kt=-tailwind_kt, from_deg=90)
    plan = FlightPlan(straight(20, limits=level), load_aircraft("a320"), 130_000, wind)

    force_lb = 0.5 * 0.002048 * 450**2 * 122.6 / 0.3048**2  # the density at 5,000 ft, where 450 ft/s is 248 kt
    drag_lb = 0.0178 * force_lb + 130_000**2 / force_lb / (math.pi * 0.8 * 34.1**2 / 122.6)
    idle_lb = 2 * 0.832 * (2858.8 - 14.733 * 248 + 0.0965 * 5000 - 6.79e-6 * 5000**2)
    kg_s_per_lb = (0.935 - 0.104) / (0.78 * 27_000) * math.sqrt(0.9656) * (1 + 1.2 * 450 / 1097)
    flow_lb_s = (2 * 0.87 * 0.104 + kg_s_per_lb * (drag_lb - idle_lb)) / 0.45359
    seconds = 20_000 / 0.3048 / (450 + 1.68781 * tailwind_kt)
    assert least_fuel(plan).fuel_lb == pytest.approx(flow_lb_s * seconds, rel=0.01)


def test_with_height_to_spare_it_idles_at_the_speed_limit():
    bound = fuel_bound(straight(8, entry_ft=6000, limits=Limits(max_airspeed_fps=450)))
    assert bound.fuel_lb == pytest.approx(IDLE_FLOW_LB_S * 8000 / 0.3048 / 450, rel=0.002)


# From a separate optimiser (SLSQP over 20 segments, flaps up), whose height and speed could not trade at once.
# The stock flaps stretch a glide, so the bound is lower.
@pytest.mark.parametrize(("route", "optimum_lb"), [(1, 67), (2, 99)])
def test_the_papers_routes(route, optimum_lb):
    procedure = load_procedure(route)
    bound = fuel_bound(procedure)
    assert 0.85 * optimum_lb < bound.fuel_lb < optimum_lb
    assert fuel_bound(procedure, spacing_m=400).fuel_lb == pytest.approx(bound.fuel_lb, rel=0.02)

    assert (bound.altitude_ft[0], bound.airspeed_fps[0]) == pytest.approx((5000, 450))
    assert bound.altitude_ft.min() >= 2300 and bound.altitude_ft.max() <= 5100
    assert bound.airspeed_fps.min() >= 319.99 and bound.airspeed_fps.max() <= 483.01
    at = stock_forces(bound.altitude_ft, bound.airspeed_fps)
    work_ft = np.sum((bound.thrust_lb - at.least_drag_lb)[:-1] * np.diff(bound.along_m)) / 0.3048 / WEIGHT_LB
    energy_ft = bound.altitude_ft + bound.airspeed_fps**2 / 64.348
    assert energy_ft[-1] - energy_ft[0] == pytest.approx(work_ft, abs=25)  # the miss that the grid tolerates


def test_a_glide_in_jsbsim_burns_a_little_more():
    env = gym.make("RNP/MultiTask-v0").unwrapped
    env.reset(options={"heading_deg": 90, "altitude_ft": 5000, "airspeed_fps": 450})
    observation, memory = env.set_target(), None
    env.cockpit.aim(env.cockpit.targets._replace(climb_fps=-34, airspeed_fps=430))
    for _ in range(400):
        action, memory = PidPilot().predict(observation, memory)
        observation, *_, info = env.step(action)
    flown_km = WGS84.inv(7.057191, 49.392057, info["lon_deg"], info["lat_deg"])[2] / 1000
    speeds_fps = env.flight()["airspeed_fps"]
    limits = Limits(
        min_altitude_ft=info["altitude_ft"], min_airspeed_fps=speeds_fps.min(), max_airspeed_fps=speeds_fps.max()
    )
    assert 1 < info["fuel_used_lb"] / fuel_bound(straight(flown_km, limits=limits)).fuel_lb < 1.4


def test_a_published_approach_meets_its_constraints_and_its_gate():
    procedure = load_procedure("kchs-h33z")
    bound = fuel_bound(procedure)
    height_ft = bound.altitude_ft - procedure.runway.elevation_ft
    speeds_kt = np.vectorize(calibrated_airspeed_kt)(bound.airspeed_fps, bound.altitude_ft)
    assert speeds_kt[0] <= 215 and speeds_kt.min() > 154.9
    assert speeds_kt[height_ft < 340].max() < 165.1
    assert 0 < height_ft[-2] < 120


def test_each_limit_costs_fuel():
    floor = Limits(min_altitude_ft=2000, min_airspeed_fps=400)
    free_lb = fuel_bound(straight(15, limits=floor)).fuel_lb
    assert fuel_bound(straight(15, limits=replace(floor, initial_gradient_percent=2))).fuel_lb > 1.2 * free_lb
    assert fuel_bound(straight(15, limits=floor, min_altitude_ft=4000)).fuel_lb > 1.2 * free_lb
    assert fuel_bound(straight(15, limits=floor, min_speed_kt=270)).fuel_lb > 1.2 * free_lb


@pytest.mark.parametrize(
    ("procedure", "cause"),
    [
        (straight(5, max_altitude_ft=3000, max_speed_kt=160), "height and speed by END"),
        (straight(0.5, limits=Limits(min_altitude_ft=5000), min_speed_kt=284), "height and speed by END"),
        (straight(3, max_altitude_ft=1000), "altitude limits by END"),
        (straight(10, limits=Limits(initial_gradient_percent=2), max_altitude_ft=3000), "altitude limits by END"),
        (straight(30, max_speed_kt=120), "speed limits by END"),
    ],
)
def test_what_cannot_be_flown_is_refused(procedure, cause):
    with pytest.raises(InputError, match=f"Test cannot be flown: .*{cause}"):
        fuel_bound(procedure)


@pytest.mark.parametrize("name", ["weight_lb", "spacing_m"])
def test_a_bad_setting_is_named(name):
    with pytest.raises(InputError, match=name):
        fuel_bound(straight(5), **{name: math.nan})
