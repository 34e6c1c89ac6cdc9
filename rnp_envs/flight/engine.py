"""The engines of a data sheet: their thrust at idle and at full power, and the fuel that they burn."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rnp_envs.flight.units import KG_PER_LB, M_PER_FT, SEA_LEVEL_SOUND_FPS, Amount, standard_ratios

_FASTEST_FIT_KT = 250.0  # the idle fits run away beyond the speeds that they were made for
_FLAT_RATED_C = 15.0  # above the standard temperature; hotter air costs thrust
_THRUST_LOST_PER_C = 0.008
_CLEAN_IDLE_SHARE = 0.87  # of the test-bed idle flow
_APPROACH_IDLE_SHARE = 1.2  # with flaps out, the engines idle faster, to be ready for a go-around
_ICAO_THRUST_SPAN = 0.85 - 0.07  # of the rated thrust, between the two flows on the sheet
_FLOW_PER_MACH = 1.2
_PROPELLER_EFFICIENCY = 0.8
_KW_PER_LB_FPS = KG_PER_LB * 9.80665 * M_PER_FT / 1000


class SheetSection(BaseModel):
    """A part of a data sheet."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, coerce_numbers_to_str=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A checked copy. Pydantic's own would keep what was derived from the old numbers."""
        return self.model_validate({**self.model_dump(), **(update or {})})


class ThrustFit(SheetSection):
    """One engine's thrust over the pressure ratio, as a polynomial in calibrated speed and altitude."""

    static_lb: float
    per_kt: float = 0.0
    per_ft: float = 0.0
    per_ft2: float = 0.0

    def at(self, calibrated_kt: Any, altitude_ft: Any) -> Any:
        return self.static_lb + self.per_kt * calibrated_kt + (self.per_ft + self.per_ft2 * altitude_ft) * altitude_ft


class Engine(SheetSection):
    """The fields are for one engine, and the methods for all of them. Altitudes are pressure altitudes.

    Attributes:
        spool_s: The time constant with which the thrust follows the lever.
        idle_flow_kg_s: On the test bed, at 7% of the rated thrust.
        rated_thrust_lb, climb_flow_kg_s: A turbofan's, with the flow at 85% of that thrust.
        kg_per_kwh: A turboprop's, in place of those two.
        go_around_share: The thrust of a go-around, over that of a climb.
    """

    count: int = Field(ge=1, le=8)
    spool_s: float = Field(ge=0.2, le=6)
    idle_flow_kg_s: float = Field(gt=0, le=2)
    rated_thrust_lb: float | None = Field(default=None, ge=200)
    climb_flow_kg_s: float | None = Field(default=None, gt=0, le=10)
    kg_per_kwh: float | None = Field(default=None, ge=0.1, le=1)
    idle: ThrustFit
    climb: ThrustFit
    go_around_share: float = Field(default=1.2, ge=1, le=2)

    @model_validator(mode="after")
    def _burns_fuel(self) -> Self:
        is_turbofan = self.rated_thrust_lb is not None and self.climb_flow_kg_s is not None
        if is_turbofan == (self.kg_per_kwh is not None):
            raise ValueError("give either rated_thrust_lb and climb_flow_kg_s, or kg_per_kwh")
        if self.climb_flow_kg_s is not None and self.climb_flow_kg_s <= self.idle_flow_kg_s:
            raise ValueError("climb_flow_kg_s must be more than idle_flow_kg_s")
        return self

    def thrusts_lb(self, calibrated_kt: Any, altitude_ft: Any, deviation_c: float = 0.0) -> tuple[Any, Any]:
        """At idle, where it is negative at speed, and at climb power."""
        engines = self.count * standard_ratios(altitude_ft)[1]
        held_kt = (calibrated_kt + _FASTEST_FIT_KT - abs(calibrated_kt - _FASTEST_FIT_KT)) / 2  # the lesser of the two
        climb_lb = engines * self.climb.at(calibrated_kt, altitude_ft)
        if deviation_c > _FLAT_RATED_C:
            climb_lb *= 1 - _THRUST_LOST_PER_C * (deviation_c - _FLAT_RATED_C)
        return engines * self.idle.at(held_kt, altitude_ft), climb_lb

    def idle_flow_lb_s(self, flaps_out: Amount) -> Amount:
        """`flaps_out` runs from 0 when clean to 1 from the first stage on."""
        share = _CLEAN_IDLE_SHARE + (_APPROACH_IDLE_SHARE - _CLEAN_IDLE_SHARE) * flaps_out
        return self.count * self.idle_flow_kg_s / KG_PER_LB * share

    def flow_per_thrust_per_s(self, airspeed_fps: Any, temperature_ratio: Any) -> Any:
        """The fuel for each pound of thrust above idle. It is the same at any power, so pulsing saves none."""
        if self.kg_per_kwh is not None:
            return self.kg_per_kwh / KG_PER_LB / 3600 * _KW_PER_LB_FPS * airspeed_fps / _PROPELLER_EFFICIENCY
        mach_share = _FLOW_PER_MACH * airspeed_fps / SEA_LEVEL_SOUND_FPS
        return self._static_flow_per_thrust_per_s * (temperature_ratio**0.5 + mach_share)

    @cached_property
    def _static_flow_per_thrust_per_s(self) -> float:
        assert self.climb_flow_kg_s and self.rated_thrust_lb
        return (self.climb_flow_kg_s - self.idle_flow_kg_s) / KG_PER_LB / (_ICAO_THRUST_SPAN * self.rated_thrust_lb)
