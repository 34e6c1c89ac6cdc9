"""A procedure as one aircraft meets it in one weather, before anyone has decided how to fly it."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, M_PER_FT
from rnp_envs.flight.wind import WINDS, Wind
from rnp_envs.guidance.constraints import leg_limits, or_else
from rnp_envs.guidance.path import Path, Turning
from rnp_envs.guidance.profile import Profile
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.drawing import Flyer, draw
from rnp_envs.procedures.procedure import Procedure

_EASY_BANK_DEG = 17.0
_BANK_RESERVE_DEG = 8.0  # between a planned turn and the limit, for gusts and for the roll into it
_MOST_PLANNED_BANK_DEG = 22.0
_CORNER_CUT_RNP = 0.9
_CLEAN_MARGIN_KT = 4.0  # so that a turn does not bring the flaps out
_KNOTS = 12


class Routing:
    """Series are over the stations of `profile`, and altitudes are as the altimeter shows them.

    Args:
        procedure: As published.
        aircraft: The type.
        weight_lb: At the first fix; by default the type's usual one.
        wind: As forecast.
        temperature_c: At the airport; by default the standard one.

    Attributes:
        procedure: Drawn into lines and arcs for this aircraft and wind.
        legs: The limits along each of its legs.
    """

    def __init__(
        self,
        procedure: Procedure,
        aircraft: AircraftType = PAPER,
        weight_lb: float | None = None,
        wind: Wind = WINDS["none"],
        temperature_c: float | None = None,
    ) -> None:
        self.published = procedure
        self.aircraft = aircraft
        self.weight_lb = aircraft.require_weight(or_else(weight_lb, aircraft.default_weight_lb))
        self.wind = wind
        self.atmosphere = Atmosphere.reported(temperature_c, procedure.terrain_ft)
        self.limits = procedure.limits
        self.gate_height_ft = or_else(self.limits.gate_height_ft, aircraft.gate_height_ft)
        self.turn_bank_deg = min(
            _MOST_PLANNED_BANK_DEG, max(self.limits.bank_deg - _BANK_RESERVE_DEG, self.limits.bank_deg / 2)
        )
        self.flyer = self._flyer()
        self.procedure = draw(procedure, self.flyer)
        self.path = Path(self.procedure, self.turning(self.procedure))
        self.area = ProtectionArea(self.procedure, self.path.legs)
        self.profile = Profile(self.procedure, self.path)
        self.legs = leg_limits(self.procedure, aircraft)

    @cached_property
    def approach_speed_kt(self) -> float:
        """The type's, or as much slower as the procedure's own gate asks and the reference speed allows."""
        usual_kt = self.aircraft.approach_speed_kt(self.weight_lb)
        if self.aircraft.is_stock or self.limits.gate_speed_kt is None:
            return usual_kt
        slowest_kt = self.aircraft.min_speed_kt(self.aircraft.landing_stage, self.weight_lb)
        return min(usual_kt, max(self.limits.gate_speed_kt - self.limits.speed_tolerance_kt, slowest_kt))

    @cached_property
    def station_legs(self) -> NDArray[np.intp]:
        return np.searchsorted(self.path.fix_along_m[1:-1], self.profile.along_m)

    @cached_property
    def courses_deg(self) -> Series:
        return self.path.courses_deg(self.profile.along_m)

    @cached_property
    def wind_fps(self) -> Series:
        """The steady wind's speed, at the heights of the continuous descent."""
        heights_ft = self.profile.continuous_ft - self.procedure.terrain_ft
        return sampled(lambda height_ft: math.hypot(*self.wind.steady_fps(height_ft)), heights_ft)

    @cached_property
    def tailwind_fps(self) -> Series:
        return -self.wind_fps * np.cos(np.radians(self.wind.from_deg - self.courses_deg))

    @cached_property
    def crosswind_fps(self) -> Series:
        """Positive from the right."""
        return self.wind_fps * np.sin(np.radians(self.wind.from_deg - self.courses_deg))

    def turning(self, procedure: Procedure) -> Turning:
        """Turns are as wide as the entry speed likes, and no tighter than the first stage of flap can fly."""
        if self.aircraft.is_stock:
            return Turning()
        altitude_ft = max(or_else(fix.min_altitude_ft, procedure.terrain_ft) for fix in procedure.fixes)
        widest_m = self._radius_m(self.aircraft.entry_speed_kt, altitude_ft, min(_EASY_BANK_DEG, self.turn_bank_deg))
        tightest_m = self._radius_m(self.flyer.slowest_speed_kt, altitude_ft, self.turn_bank_deg)
        return Turning(max(widest_m, tightest_m), tightest_m, _CORNER_CUT_RNP)

    def turning_fps(self, curvatures_per_ft: Series) -> Series:
        """The ground speeds at which turns take the planned bank."""
        return np.sqrt(
            GRAVITY_FPS2 * math.tan(math.radians(self.turn_bank_deg)) / np.maximum(np.abs(curvatures_per_ft), 1e-9)
        )

    def _flyer(self) -> Flyer:
        """It holds and turns at its slowest clean speed, and where it must, in its first stage of flap."""
        speeds_kt = self.aircraft.selection_speeds_kt(self.weight_lb)
        return Flyer(
            speed_kt=speeds_kt[0] + _CLEAN_MARGIN_KT,
            slowest_speed_kt=speeds_kt[min(1, len(speeds_kt) - 1)] + _CLEAN_MARGIN_KT,
            bank_deg=self.turn_bank_deg,
            wind_kt=self.wind.speed_kt,
            wind_from_deg=self.wind.from_deg % 360,
        )

    def _radius_m(self, speed_kt: float, altitude_ft: float, bank_deg: float) -> float:
        downwind_fps = self.atmosphere.true_airspeed_fps(speed_kt, altitude_ft) + self.wind.speed_kt * FPS_PER_KT
        return downwind_fps**2 / (GRAVITY_FPS2 * math.tan(math.radians(bank_deg))) * M_PER_FT


def sampled(function: Callable[[float], float], values: Series) -> Series:
    """A smooth scalar function at many values, from a few calls."""
    knots = np.quantile(values, np.linspace(0, 1, _KNOTS))
    return np.interp(values, knots, [function(knot) for knot in knots.tolist()])


def reachable(heights: Series, falls: Series) -> Series:
    """The greatest heights from which all of `heights` ahead can be met. `falls` adds up what can be lost."""
    return np.minimum.accumulate((heights + falls)[::-1])[::-1] - falls
