import math

import gymnasium as gym
import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

from rnp_envs import InputError
from rnp_envs.flight.atmosphere import STANDARD, Atmosphere
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.state import State

PARKED = State(*[0.0] * len(State._fields))._replace(lat_deg=60.0, lon_deg=10.0, altitude_ft=2000.0)


def cold_correction_ft(height_ft, temperature_c, elevation_ft):
    """The closed form that ICAO's tables come from."""
    at_sea_level_c = temperature_c + 0.00198 * elevation_ft
    return height_ft * (15 - at_sea_level_c) / (273 + at_sea_level_c - 0.00099 * (height_ft + elevation_ft))


def gps_error_m(sensors, time_s):
    sensed = sensors.read(PARKED._replace(time_s=time_s))
    line = Geodesic.WGS84.Inverse(PARKED.lat_deg, PARKED.lon_deg, sensed.lat_deg, sensed.lon_deg)
    return line["s12"] * math.cos(math.radians(line["azi1"])), line["s12"] * math.sin(math.radians(line["azi1"]))


@pytest.mark.parametrize("elevation_ft", [0, 3206])
@pytest.mark.parametrize("temperature_c", [-10, -30, 35])
@pytest.mark.parametrize("height_ft", [1000, 3000])
def test_the_altimeters_error_is_the_closed_forms(height_ft, temperature_c, elevation_ft):
    atmosphere, true_ft = Atmosphere.reported(temperature_c, elevation_ft), elevation_ft + height_ft
    indicated_ft = atmosphere.indicated_ft(true_ft)
    assert indicated_ft - true_ft == pytest.approx(cold_correction_ft(height_ft, temperature_c, elevation_ft), rel=0.02)
    assert atmosphere.true_ft(indicated_ft) == pytest.approx(true_ft, abs=0.01)


def test_a_cold_flight_starts_low_and_slow_for_what_its_instruments_show():
    def entry(temperature_c):
        env = gym.make("RNP/Descent-v0", route="kchs-h33z", pilot="pid", temperature_c=temperature_c).unwrapped
        env.reset(seed=0)
        return env.aircraft.state, env.cockpit.state

    (standard, _), (cold, shown) = entry(None), entry(-20)
    assert shown.altitude_ft == pytest.approx(4000, abs=0.1)
    lost_ft = standard.altitude_ft - cold.altitude_ft  # the same seed gives both the same altimeter
    assert lost_ft == pytest.approx(cold_correction_ft(cold.altitude_ft - 38, -20, 38), rel=0.02)
    deviation_c, standard_k = -20 - (15 - 0.00198 * 38), 288 - 0.00198 * 4000
    true_per_calibrated = 171_233 * math.sqrt(standard_k + deviation_c) / standard_k**2.628  # ICAO's
    assert cold.airspeed_fps / 1.68781 / cold.calibrated_kt == pytest.approx(true_per_calibrated, rel=0.005)


def test_true_airspeed_on_a_warm_day_is_icaos_less_compressibility():
    assert Atmosphere(deviation_c=15).true_airspeed_fps(230, 10_000) / 1.68781 == pytest.approx(275.03, rel=0.008)


def test_only_a_hot_day_costs_thrust():
    def full_thrust_lb(temperature_c):
        env = gym.make("RNP/MultiTask-v0", aircraft="a320", temperature_c=temperature_c).unwrapped
        env.reset(seed=0, options={"altitude_ft": 500})
        return [env.aircraft.step(*env.aircraft.trim._replace(throttle=1)) for _ in range(50)][-1].thrust_lb

    standard_lb = full_thrust_lb(None)
    assert full_thrust_lb(-20) == pytest.approx(standard_lb, rel=0.02)
    assert 0.8 < full_thrust_lb(45) / standard_lb < 0.92


def test_a_temperature_in_the_wrong_unit_is_refused():
    with pytest.raises(InputError, match="temperature_c must be a number from -60 to 60"):
        gym.make("RNP/Landing-v0", temperature_c=288)


def test_the_gps_error_is_a_stationary_gauss_markov_process():
    rng, errors_m = np.random.default_rng(0), []
    for _ in range(1500):
        sensors = Sensors(STANDARD, rng)
        errors_m.append([gps_error_m(sensors, time_s) for time_s in (0, 1, 1100)])
    first, next_second, later = np.moveaxis(errors_m, 1, 0)
    for each in (first, later):
        assert each.std(axis=0) == pytest.approx([4.93, 4.93], rel=0.06)
        assert np.abs(each.mean(axis=0)).max() < 0.4
        assert np.quantile(np.hypot(*each.T), 0.95) == pytest.approx(4.93 * math.sqrt(-2 * math.log(0.05)), rel=0.06)
    assert np.corrcoef(first.ravel(), later.ravel())[0, 1] == pytest.approx(1 / math.e, abs=0.05)
    assert (next_second - first).std() == pytest.approx(4.93 * math.sqrt(2 / 1100), rel=0.06)


def test_the_altimeter_keeps_one_bias_for_a_flight():
    rng = np.random.default_rng(0)
    flights = [Sensors(STANDARD, rng) for _ in range(1500)]
    first_ft, later_ft = (
        [sensors.read(PARKED._replace(time_s=time_s)).altitude_ft for sensors in flights] for time_s in (0, 500)
    )
    assert first_ft == later_ft
    assert np.std(first_ft) == pytest.approx(math.hypot(50 / 3, 20 / 3), rel=0.06)  # the FAA's budget has three sigmas
