"""Unit conversions, angles and the standard atmosphere."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Amount = TypeVar("Amount", float, NDArray[np.float64])  # one value, or many at once

M_PER_FT = 0.3048
M_PER_NM = 1852.0
FPS_PER_KT = M_PER_NM / M_PER_FT / 3600
KG_PER_LB = 0.45359237
GRAVITY_FPS2 = 32.174
SEA_LEVEL_SOUND_FPS = 1116.45


def wrap_deg(angle_deg: float) -> float:
    """The same direction, between -180 and 180."""
    return (angle_deg + 180.0) % 360.0 - 180.0


def clip(value: float, low: float, high: float) -> float:
    """For single numbers, on which NumPy's takes fifty times as long."""
    if value < low:
        return low
    return high if value > high else value


def positive(value: float) -> float:
    """The value, or zero if it is negative. `max` takes three times as long."""
    return value if value > 0.0 else 0.0


def energy_height_ft(altitude_ft: Amount, airspeed_fps: Amount) -> Amount:
    return altitude_ft + airspeed_fps**2 / (2 * GRAVITY_FPS2)


def true_airspeed_fps(calibrated_kt: Amount | float, altitude_ft: Amount) -> Amount:
    temperature, pressure = standard_ratios(altitude_ft)
    mach = _rescale_mach(calibrated_kt * FPS_PER_KT / SEA_LEVEL_SOUND_FPS, 1 / pressure)
    return mach * SEA_LEVEL_SOUND_FPS * temperature**0.5


def calibrated_airspeed_kt(true_fps: float, altitude_ft: float) -> float:
    temperature, pressure = standard_ratios(altitude_ft)
    mach = true_fps / (SEA_LEVEL_SOUND_FPS * temperature**0.5)
    return _rescale_mach(mach, pressure) * SEA_LEVEL_SOUND_FPS / FPS_PER_KT


def standard_ratios(altitude_ft: Amount) -> tuple[Amount, Amount]:
    """Temperature and pressure in the troposphere, as shares of their sea-level values."""
    temperature = 1 - 6.87559e-6 * altitude_ft
    return temperature, temperature**5.25588


def _rescale_mach(mach: Amount | float, pressure_ratio: Amount) -> Amount:
    """The Mach number with the same impact pressure, in air at 1 / `pressure_ratio` of the static pressure."""
    impact = (1 + 0.2 * mach * mach) ** 3.5 - 1
    return (5 * ((impact * pressure_ratio + 1) ** (2 / 7) - 1)) ** 0.5
