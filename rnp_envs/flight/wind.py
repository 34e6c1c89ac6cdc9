"""Steady wind with shear near the ground, and Dryden turbulence."""

import cmath
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Literal

import numpy as np

from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.flight.units import FPS_PER_KT

Velocity = tuple[float, float, float]  # north, east and down, in ft/s, the way the air moves

MAX_WIND_KT = 100.0
_ROUGHNESS_FT = 0.15  # MIL-F-8785C's logarithmic profile, for approach and landing
_SHEAR_TOP_FT = 1000.0
_ANEMOMETER_FT = 32.8
_LOWEST_FT = 10.0  # the scale lengths vanish at the ground

# MIL-F-8785C's intensities in ft/s above 2,000 ft. The rows are its light, moderate and severe curves.
_MIL_HEIGHTS_FT = (1750.0, 3750.0, 7500.0, 15000.0, 25000.0)
_MIL_SIGMAS_FPS = {
    0.0: (0.0, 0.0, 0.0, 0.0, 0.0),
    15.0: (6.9, 7.4, 6.7, 4.6, 2.7),
    30.0: (9.6, 10.6, 10.1, 8.0, 6.6),
    45.0: (17.6, 23.0, 23.6, 22.1, 20.0),
}
_MIL_SCALE_FT = 1750.0
_NOISE_BLOCK = 256


@dataclass(frozen=True)
class Dryden:
    """Turbulence at one height. The along-wind and cross-wind gusts share the horizontal figures."""

    horizontal_sigma_fps: float
    vertical_sigma_fps: float
    horizontal_scale_ft: float
    vertical_scale_ft: float


@dataclass(frozen=True)
class Wind:
    """The weather of a flight.

    Attributes:
        turbulence_kt: The wind at 20 ft that sets the turbulence's strength: 15 is light, 30 moderate, 45 severe.
        model: "paper" applies the low-altitude Dryden formulas at every height. "mil" follows MIL-F-8785C, which
            leaves them between 1,000 and 2,000 ft.
        speed_kt: The steady wind from 1,000 ft above the ground upwards. It falls off logarithmically below.
        from_deg: The true bearing that the steady wind blows from.
    """

    turbulence_kt: float = 0.0
    model: Literal["paper", "mil"] = "paper"
    speed_kt: float = 0.0
    from_deg: float = 0.0

    def __post_init__(self) -> None:
        if self.model not in ("paper", "mil"):
            raise InputError(f"unknown wind model {self.model!r}; choose from paper, mil")
        require_number("the wind's turbulence_kt", self.turbulence_kt, 0, MAX_WIND_KT)
        require_number("the wind's speed_kt", self.speed_kt, 0, MAX_WIND_KT)
        require_number("the wind's from_deg", self.from_deg)

    @classmethod
    def reported(cls, speed_kt: float, from_deg: float) -> Wind:
        """The wind that a tower reports, measured at 10 m, with the turbulence that goes with it.

        Args:
            speed_kt: At 10 m.
            from_deg: The true direction that it blows from.
        """
        aloft_kt = speed_kt / shear(_ANEMOMETER_FT)
        return cls(turbulence_kt=aloft_kt * shear(20.0), speed_kt=aloft_kt, from_deg=from_deg)

    def steady_fps(self, height_ft: float) -> tuple[float, float]:
        """The steady wind's velocity, north and east."""
        speed_fps = self.speed_kt * FPS_PER_KT * shear(height_ft)
        from_rad = math.radians(self.from_deg)
        return -speed_fps * math.cos(from_rad), -speed_fps * math.sin(from_rad)

    def dryden(self, height_ft: float) -> Dryden:
        height_ft = max(height_ft, _LOWEST_FT)
        if self.model == "paper" or height_ft <= 1000:
            factor = 0.177 + 0.000823 * height_ft
            sigma_fps = 0.1 * self.turbulence_kt * FPS_PER_KT
            return Dryden(sigma_fps / factor**0.4, sigma_fps, height_ft / factor**1.2, height_ft)
        by_level = [np.interp(height_ft, _MIL_HEIGHTS_FT, row) for row in _MIL_SIGMAS_FPS.values()]
        high_fps = np.interp(self.turbulence_kt, list(_MIL_SIGMAS_FPS), by_level)
        sigma_fps = float(np.interp(height_ft, (1000, 2000), (0.1 * self.turbulence_kt * FPS_PER_KT, high_fps)))
        scale_ft = float(np.interp(height_ft, (1000, 2000), (1000, _MIL_SCALE_FT)))
        return Dryden(sigma_fps, sigma_fps, scale_ft, scale_ft)


WINDS = {
    "none": Wind(),
    "light": Wind(15.0),
    "moderate": Wind(30.0),
    "severe": Wind(45.0),
    "mil_light": Wind(15.0, "mil"),
    "mil_moderate": Wind(30.0, "mil"),
    "mil_severe": Wind(45.0, "mil"),
}


def _mixed(rng: np.random.Generator, calm_share: float) -> Wind:
    """One of the paper's four levels."""
    return Wind() if rng.random() < calm_share else Wind(15.0 * int(rng.integers(1, 4)))


def _random(rng: np.random.Generator) -> Wind:
    """Up to moderate turbulence in a steady wind of up to 35 kt from anywhere."""
    return Wind(rng.uniform(0, 30), speed_kt=max(rng.uniform(-10, 35), 0.0), from_deg=rng.uniform(0, 360))


Weather = Wind | Callable[[np.random.Generator], Wind]  # one wind, or a way to draw one for each flight
_WEATHERS: dict[str, Weather] = {
    **WINDS,
    "mixed": partial(_mixed, calm_share=0.4),
    "mostly_calm": partial(_mixed, calm_share=0.7),
    "random": _random,
}


WindChoice = str | Mapping[str, Any] | Weather


def as_weather(wind: WindChoice) -> Weather:
    """From a level's name, the fields of a `Wind`, a `Wind`, or a function that draws one."""
    if isinstance(wind, Wind) or callable(wind):
        return wind
    if isinstance(wind, Mapping):
        known = {field.name: field.name for field in fields(Wind)}
        return Wind(**{choose("wind field", name, known): value for name, value in wind.items()})
    return choose("wind", wind, _WEATHERS)


def draw_wind(wind: WindChoice, rng: np.random.Generator) -> Wind:
    weather = as_weather(wind)
    return weather if isinstance(weather, Wind) else weather(rng)


def shear(height_ft: float) -> float:
    """The steady wind at a height, as a share of the wind aloft."""
    height_ft = min(max(height_ft, _LOWEST_FT), _SHEAR_TOP_FT)
    return math.log(height_ft / _ROUGHNESS_FT) / math.log(_SHEAR_TOP_FT / _ROUGHNESS_FT)


class Air:
    """The air that one aircraft meets, sampled every `step_s`.

    The Dryden filters (Eqs. 1-3) run at unit variance and are discretised exactly, so the gusts' variance and
    correlation depend on neither the step nor a change of height or speed. They start from still air.
    """

    def __init__(self, wind: Wind, step_s: float, rng: np.random.Generator) -> None:
        self._wind = wind
        self._rng = rng
        self._noise: list[tuple[float, ...]] = []  # drawn in blocks, and used from the end
        self._filters = (0.0, 0.0, 0.0, 0.0, 0.0)
        self.set_step(step_s)

    def set_step(self, step_s: float) -> None:
        self._step_s = step_s
        self._tuned_for = (math.nan, math.nan, math.nan, math.nan)

    def blow(self, gust_fps: Velocity, height_ft: float, heading_deg: float) -> None:
        """Start in a gust instead of in still air."""
        dryden = self._wind.dryden(height_ft)
        if not dryden.vertical_sigma_fps:
            return
        north_fps, east_fps, down_fps = gust_fps
        horizontal = complex(north_fps, east_fps) * cmath.rect(
            1 / dryden.horizontal_sigma_fps, -math.radians(heading_deg)
        )
        vertical = down_fps / dryden.vertical_sigma_fps
        self._filters = (horizontal.real, horizontal.imag / _FIRST_LAG, 0.0, vertical / _FIRST_LAG, 0.0)

    def sample(self, height_ft: float, airspeed_fps: float, heading_deg: float) -> Velocity:
        low_ft, high_ft, slow_fps, fast_fps = self._tuned_for
        if not (low_ft <= height_ft <= high_ft and slow_fps <= airspeed_fps <= fast_fps):
            self._tune(height_ft, airspeed_fps)
        north_fps, east_fps, horizontal_fps, vertical_fps = self._strengths
        if not vertical_fps:
            return north_fps, east_fps, 0.0

        u, v1, v2, w1, w2 = self._filters
        if not self._noise:
            self._noise = list(zip(*self._rng.standard_normal((_NOISE_BLOCK, 5))[::-1].T.tolist(), strict=True))
        noise_u, noise_v1, noise_v2, noise_w1, noise_w2 = self._noise.pop()
        keep, feed, kick, shared_kick, own_kick = self._horizontal
        u = keep * u + kick * noise_u
        v1, v2 = keep * v1 + kick * noise_v1, keep * v2 + feed * v1 + shared_kick * noise_v1 + own_kick * noise_v2
        keep, feed, kick, shared_kick, own_kick = self._vertical
        w1, w2 = keep * w1 + kick * noise_w1, keep * w2 + feed * w1 + shared_kick * noise_w1 + own_kick * noise_w2
        self._filters = u, v1, v2, w1, w2

        along_fps = horizontal_fps * u
        across_fps = horizontal_fps * (_FIRST_LAG * v1 + _SECOND_LAG * v2)
        heading_rad = math.radians(heading_deg)
        sin = math.sin(heading_rad)
        cos = math.cos(heading_rad)
        return (
            north_fps + along_fps * cos - across_fps * sin,
            east_fps + along_fps * sin + across_fps * cos,
            vertical_fps * (_FIRST_LAG * w1 + _SECOND_LAG * w2),
        )

    def _tune(self, height_ft: float, airspeed_fps: float) -> None:
        """Recompute what varies slowly. It is reused until the height or the speed has moved by 3%."""
        band_ft = 0.03 * abs(height_ft)
        self._tuned_for = (height_ft - band_ft, height_ft + band_ft, 0.97 * airspeed_fps, 1.03 * airspeed_fps)
        dryden = self._wind.dryden(height_ft)
        self._strengths = (*self._wind.steady_fps(height_ft), dryden.horizontal_sigma_fps, dryden.vertical_sigma_fps)
        distance_ft = max(airspeed_fps, 1.0) * self._step_s
        self._horizontal = _double_lag(distance_ft / dryden.horizontal_scale_ft)
        self._vertical = _double_lag(distance_ft / dryden.vertical_scale_ft)


# (1 + sqrt(3) s) / (1 + s)^2 in partial fractions, scaled to unit variance
_FIRST_LAG = math.sqrt(3 / 2)
_SECOND_LAG = (1 - math.sqrt(3)) / math.sqrt(2)


def _double_lag(scales: float) -> tuple[float, float, float, float, float]:
    """One step of two equal lags in series, `scales` scale lengths long.

    Returns the transition's two terms and the Cholesky factor of the noise that keeps the states' covariance at its
    stationary value, [[1, 1/2], [1/2, 1/2]].
    """
    keep = math.exp(-scales)
    kick = math.sqrt(1 - keep**2)
    shared_kick = (0.5 - keep**2 * (scales + 0.5)) / kick
    own_variance = 0.5 - keep**2 * (scales**2 + scales + 0.5) - shared_kick**2
    return keep, keep * scales, kick, shared_kick, math.sqrt(max(own_variance, 0.0))
