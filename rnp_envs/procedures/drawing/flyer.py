"""What a drawing needs to know of an aircraft and its weather."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, M_PER_FT, true_airspeed_fps
from rnp_envs.procedures.categories import CATEGORIES, DEFAULT_CATEGORY, design_speeds
from rnp_envs.procedures.procedure import check_ranges

_MPS_PER_KT = FPS_PER_KT * M_PER_FT
_SPARE_BANK_DEG = 3.0
_MOST_DRIFT = 0.9  # the sine of it, where the wind is as fast as the aircraft


class TurnSize(NamedTuple):
    radius_m: float
    speed_kt: float  # the fastest that it is flown at


@dataclass(frozen=True)
class Flyer:
    """An aircraft in a steady wind. Speeds are calibrated."""

    speed_kt: float = CATEGORIES[DEFAULT_CATEGORY].reversal_kt  # in turns and holds, where no constraint says otherwise
    bank_deg: float = 22.0
    climb_ft_per_nm: float = 200.0
    wind_kt: float = 0.0
    wind_from_deg: float = 0.0
    slowest_speed_kt: float = CATEGORIES[DEFAULT_CATEGORY].slowest_initial_kt  # for a turn that fits no other way
    descent_ft_per_nm: float = 280.0  # a hold is flown again, or a procedure turn stretched, rather than exceed it

    def __post_init__(self) -> None:
        check_ranges(self, speed_kt=(30, 600), slowest_speed_kt=(30, 600), bank_deg=(1, 80), wind_kt=(0, 300))
        check_ranges(self, climb_ft_per_nm=(10, 6000), descent_ft_per_nm=(10, 6000), wind_from_deg=(-360, 720))

    @classmethod
    def of_category(cls, category: str | None) -> Flyer:
        """The design values of an aircraft category, A to E, in calm air. None stands for C."""
        speeds = design_speeds(category)
        return cls(speed_kt=speeds.reversal_kt, slowest_speed_kt=speeds.slowest_initial_kt)

    def turn_sizes(self, altitude_ft: float, least_kt: float, most_kt: float) -> list[TurnSize]:
        """The turns that it can fly between two speed constraints, from the one that it prefers to the tightest.

        Each allows for the whole wind from behind. The last does not, and takes a little more bank.
        """
        fast_kt = min(max(self.speed_kt, least_kt), most_kt)
        slow_kt = min(max(self.slowest_speed_kt, least_kt), fast_kt)
        sizes = []
        for speed_kt in dict.fromkeys((fast_kt, (fast_kt + slow_kt) / 2, slow_kt)):
            ground_fps = true_airspeed_fps(speed_kt, altitude_ft) + self.wind_kt * FPS_PER_KT
            sizes.append(TurnSize(turn_radius_m(ground_fps, self.bank_deg), speed_kt))
        tightest_m = turn_radius_m(true_airspeed_fps(slow_kt, altitude_ft), self.bank_deg + _SPARE_BANK_DEG)
        return [*sizes, TurnSize(tightest_m, slow_kt)]


def turn_radius_m(ground_speed_fps: float, bank_deg: float) -> float:
    return ground_speed_fps**2 / (GRAVITY_FPS2 * math.tan(math.radians(bank_deg))) * M_PER_FT


class WindTriangle:
    """Heading, course and ground speed at one airspeed and altitude."""

    def __init__(self, flyer: Flyer, speed_kt: float, altitude_ft: float) -> None:
        self._air_mps = true_airspeed_fps(speed_kt, altitude_ft) * M_PER_FT
        self._wind_mps = min(flyer.wind_kt * _MPS_PER_KT, _MOST_DRIFT * self._air_mps)
        self._from_rad = math.radians(flyer.wind_from_deg)

    def heading_rad(self, course_rad: float) -> float:
        return course_rad + math.asin(self._wind_mps * math.sin(self._from_rad - course_rad) / self._air_mps)

    def course_rad(self, heading_rad: float) -> float:
        off_nose_rad = self._from_rad - heading_rad
        ahead_mps = self._air_mps - self._wind_mps * math.cos(off_nose_rad)
        return heading_rad - math.atan2(self._wind_mps * math.sin(off_nose_rad), ahead_mps)

    def ground_speed_mps(self, course_rad: float) -> float:
        ahead_mps = self._air_mps * math.cos(self.heading_rad(course_rad) - course_rad)
        return ahead_mps - self._wind_mps * math.cos(self._from_rad - course_rad)
