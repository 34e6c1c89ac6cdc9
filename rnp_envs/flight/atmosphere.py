"""Air that is warmer or colder than the standard, and what an altimeter makes of it."""

from dataclasses import dataclass

import numpy as np

from rnp_envs.errors import require_number
from rnp_envs.flight.units import Amount, standard_ratios, true_airspeed_fps

SEA_LEVEL_K = 288.15
_LAPSE_K_PER_FT = 0.0019812
_ZERO_C_K = 273.15
_COLDEST_C = -60.0
_HOTTEST_C = 60.0
_INVERSION_STEPS = 3  # each gains a factor of over 100


@dataclass(frozen=True)
class Atmosphere:
    """The standard pressures, with every temperature moved by `deviation_c`.

    The altimeter is set to read true at the airport, whose elevation is `field_ft`. Above it, cold air is denser, so
    the aircraft is lower than indicated.
    """

    deviation_c: float = 0.0
    field_ft: float = 0.0

    @classmethod
    def reported(cls, temperature_c: float | None, field_ft: float) -> Atmosphere:
        """From the temperature at the airport. None is the standard day."""
        if temperature_c is None:
            return cls()
        require_number("temperature_c", temperature_c, _COLDEST_C, _HOTTEST_C)
        return cls(temperature_c + _ZERO_C_K - _standard_k(field_ft), field_ft)

    def temperature_k(self, indicated_ft: Amount) -> Amount:
        return _standard_k(indicated_ft) + self.deviation_c

    def pressure_ratio(self, indicated_ft: Amount) -> Amount:
        return standard_ratios(indicated_ft)[1]

    def stretch(self, indicated_ft: Amount) -> Amount:
        """True feet for each indicated foot."""
        return 1 + self.deviation_c / _standard_k(indicated_ft)

    def true_ft(self, indicated_ft: Amount) -> Amount:
        cooling = np.log(_standard_k(self.field_ft) / _standard_k(indicated_ft))
        return indicated_ft + self.deviation_c / _LAPSE_K_PER_FT * cooling

    def indicated_ft(self, true_ft: float) -> float:
        if not self.deviation_c:
            return true_ft
        indicated_ft = true_ft
        for _ in range(_INVERSION_STEPS):
            indicated_ft += float(true_ft - self.true_ft(indicated_ft)) / self.stretch(indicated_ft)
        return indicated_ft

    def true_airspeed_fps(self, calibrated_kt: Amount | float, indicated_ft: Amount) -> Amount:
        return true_airspeed_fps(calibrated_kt, indicated_ft) * self.stretch(indicated_ft) ** 0.5


STANDARD = Atmosphere()


def _standard_k(altitude_ft: Amount) -> Amount:
    return SEA_LEVEL_K - _LAPSE_K_PER_FT * altitude_ft
