import math

import numpy as np
import pytest
from scipy.signal import welch

from rnp_envs import InputError, Wind
from rnp_envs.flight.wind import WINDS, Air, as_weather, draw_wind

FPS_PER_KT = 1.68781
AIRSPEED_FPS = 400.0


def gusts(wind, height_ft, samples, step_s=0.2, heading_deg=0.0):
    """North, east and down. On a heading of 0 they are along, across and vertical."""
    air = Air(wind, step_s, np.random.default_rng(1))
    return np.array([air.sample(height_ft, AIRSPEED_FPS, heading_deg) for _ in range(samples)])


def low_altitude(wind_kt, height_ft):
    """Eqs. 4-7: the three intensities and the three scale lengths."""
    factor, vertical_fps = 0.177 + 0.000823 * height_ft, 0.1 * wind_kt * FPS_PER_KT
    horizontal_fps, horizontal_ft = vertical_fps / factor**0.4, height_ft / factor**1.2
    return [horizontal_fps, horizontal_fps, vertical_fps], [horizontal_ft, horizontal_ft, height_ft]


@pytest.mark.parametrize(
    ("level", "height_ft", "sigmas_fps", "scales_ft"),
    [
        ("light", 300, *low_altitude(15, 300)),
        ("moderate", 1300, *low_altitude(30, 1300)),
        ("severe", 4000, *low_altitude(45, 4000)),
        ("mil_severe", 500, [9.39, 9.39, 7.60], low_altitude(45, 500)[1]),
        # MIL-F-8785C, Figure 7
        ("mil_light", 2300, [7.04] * 3, [1750] * 3),
        ("mil_moderate", 5000, [10.43] * 3, [1750] * 3),
        ("mil_severe", 5000, [23.20] * 3, [1750] * 3),
    ],
)
def test_variance_and_spectrum_are_drydens(level, height_ft, sigmas_fps, scales_ft):
    step_s = 0.1 * min(scales_ft) / AIRSPEED_FPS
    samples = gusts(WINDS[level], height_ft, 100_000, step_s)
    assert samples.std(axis=0) == pytest.approx(sigmas_fps, rel=0.04)
    assert np.abs(np.corrcoef(samples.T) - np.eye(3)).max() < 0.05

    hertz, densities = welch(samples, 1 / step_s, nperseg=2048, axis=0, detrend=False)
    for axis, (sigma_fps, scale_ft) in enumerate(zip(sigmas_fps, scales_ft, strict=True)):
        lag_s = scale_ft / AIRSPEED_FPS
        x = math.tau * hertz * lag_s
        shape = 2 / (1 + x**2) if axis == 0 else (1 + 3 * x**2) / (1 + x**2) ** 2
        expected = math.tau * sigma_fps**2 * lag_s / math.pi * shape  # Eqs. 1-3 squared, per hertz
        for low, high in ((0.05, 0.7), (0.7, 2), (2, 6)):
            band = (low < x) & (x < high)
            assert np.mean(densities[band, axis] / expected[band]) == pytest.approx(1, abs=0.15)


def test_the_variance_does_not_depend_on_the_step():
    assert gusts(WINDS["severe"], 100, 20_000, 2.0).std(axis=0) == pytest.approx(low_altitude(45, 100)[0], rel=0.03)


def test_the_gusts_turn_with_the_aircraft():
    along, across, down = gusts(WINDS["severe"], 500, 50).T
    assert gusts(WINDS["severe"], 500, 50, heading_deg=90) == pytest.approx(np.c_[-across, along, down])


def test_the_mil_levels_blend_between_1000_and_2000_ft():
    low, middle, high = (WINDS["mil_moderate"].dryden(height_ft) for height_ft in (1000, 1500, 2000))
    assert low.vertical_sigma_fps == pytest.approx(3 * FPS_PER_KT, rel=1e-4)
    assert middle.vertical_sigma_fps == pytest.approx((low.vertical_sigma_fps + high.vertical_sigma_fps) / 2, rel=0.02)
    assert (low.vertical_scale_ft, middle.vertical_scale_ft, high.vertical_scale_ft) == (1000, 1375, 1750)


def test_calm_air_is_still():
    assert not gusts(WINDS["none"], 3000, 10).any()


def test_the_steady_wind_shears_logarithmically_up_to_1000_ft():
    wind = Wind(speed_kt=20, from_deg=270)
    assert wind.steady_fps(1000) == wind.steady_fps(8000) == pytest.approx((0, 20 * FPS_PER_KT), abs=1e-3)
    at_20_fps = wind.steady_fps(20)[1]
    for height_ft in (50, 200, 900):
        assert wind.steady_fps(height_ft)[1] / at_20_fps == pytest.approx(
            math.log(height_ft / 0.15) / math.log(20 / 0.15)
        )


def test_a_descent_meets_the_shear():
    wind = Wind(speed_kt=30)
    air = Air(wind, 0.2, np.random.default_rng(0))
    for height_ft in np.arange(1200, -5, -2.5):
        assert air.sample(height_ft, 270, 0)[0] == pytest.approx(wind.steady_fps(height_ft)[0], rel=0.01)


def test_a_reported_wind_blows_at_10_m():
    assert Wind.reported(15, 180).steady_fps(10 / 0.3048) == pytest.approx((15 * FPS_PER_KT, 0), abs=0.01)


def test_names():
    assert as_weather(" Severe") == Wind(45)
    rng = np.random.default_rng(0)
    assert {draw_wind("mixed", rng).turbulence_kt for _ in range(50)} == {0, 15, 30, 45}


@pytest.mark.parametrize("settings", [{"turbulence_kt": -1}, {"speed_kt": math.nan}, {"from_deg": "W"}, {"model": "x"}])
def test_a_bad_wind_is_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Wind(**settings)
