"""What an altimeter that is set at the airport makes of air that is colder or warmer than the standard."""

from dataclasses import dataclass

import numpy as np

from rnp_envs.errors import require_number
from rnp_envs.flight.units import Amount

_LAPSE_C_PER_FT = 0.0019812
_SEA_LEVEL_C = 15.0
_SEA_LEVEL_K = 288.15


@dataclass(frozen=True)
class Atmosphere:
    deviation_c: float = 0.0
    field_ft: float = 0.0

    @classmethod
    def reported(cls, temperature_c: float | None, field_ft: float) -> "Atmosphere":
        if temperature_c is None:
            return cls()
        require_number("temperature_c", temperature_c, -60, 60)
        return cls(temperature_c - _SEA_LEVEL_C + _LAPSE_C_PER_FT * field_ft, field_ft)

    def true_ft(self, indicated_ft: Amount) -> Amount:
        cooling = (_SEA_LEVEL_K - _LAPSE_C_PER_FT * self.field_ft) / (_SEA_LEVEL_K - _LAPSE_C_PER_FT * indicated_ft)
        return indicated_ft + self.deviation_c / _LAPSE_C_PER_FT * np.log(cooling)
