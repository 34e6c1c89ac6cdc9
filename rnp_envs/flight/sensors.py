"""What the instruments say: a GPS position and a barometric altitude, each with its errors."""

import math

import numpy as np

from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.state import State

GPS_SIGMA_M = 4.93  # on each axis
_GPS_MEMORY_S = 1100.0
_GPS_UPDATE_S = 1.0
_SETTING_SIGMA_FT = 6.7
_M_PER_DEG = 111_195.0


def altimetry_sigma_ft(altitude_ft: float) -> float:
    """A third of the altimetry system error in the FAA's vertical error budget, with the error of the setting."""
    return math.hypot((-8.8e-8 * altitude_ft**2 + 6.5e-3 * altitude_ft + 50) / 3, _SETTING_SIGMA_FT)


class Sensors:
    """The position wanders as a first-order Gauss-Markov process, and the altimeter has one bias for the flight.

    Args:
        atmosphere: Makes even a perfect altimeter read high in the cold.
        rng: Draws the errors. With None there are none.
        field_ft: The airport's elevation, which sets the size of the altimeter's error.
    """

    def __init__(self, atmosphere: Atmosphere, rng: np.random.Generator | None = None, field_ft: float = 0.0) -> None:
        self._atmosphere = atmosphere
        self._rng = rng
        self._updated_s = 0.0
        self.bias_ft = self._north_m = self._east_m = 0.0
        if rng is not None:
            self.bias_ft = rng.normal(0.0, altimetry_sigma_ft(field_ft))
            self._north_m, self._east_m = rng.normal(0.0, GPS_SIGMA_M, 2).tolist()

    def true_altitude_ft(self, indicated_ft: float) -> float:
        return float(self._atmosphere.true_ft(indicated_ft - self.bias_ft))

    def read(self, state: State) -> State:
        if self._rng is None and not self._atmosphere.deviation_c:
            return state
        if self._rng is not None and state.time_s >= self._updated_s + _GPS_UPDATE_S:
            self._wander(self._rng, state.time_s)
        lat_deg = state.lat_deg + self._north_m / _M_PER_DEG
        lon_deg = state.lon_deg + self._east_m / _M_PER_DEG / math.cos(math.radians(state.lat_deg))
        altitude_ft = self._atmosphere.indicated_ft(state.altitude_ft) + self.bias_ft
        return state._replace(lat_deg=lat_deg, lon_deg=lon_deg, altitude_ft=altitude_ft)

    def _wander(self, rng: np.random.Generator, time_s: float) -> None:
        keep = math.exp((self._updated_s - time_s) / _GPS_MEMORY_S)
        kick_m = GPS_SIGMA_M * math.sqrt(1 - keep**2)
        self._north_m = keep * self._north_m + kick_m * rng.standard_normal()
        self._east_m = keep * self._east_m + kick_m * rng.standard_normal()
        self._updated_s = time_s
