"""Where an aircraft is in relation to a runway, and what makes a landing safe."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rnp_envs.flight.aircraft import State
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.geometry import Line, Map
from rnp_envs.procedures.procedure import Runway


class Position(NamedTuple):
    distance_m: float  # past the threshold
    offset_m: float  # right of the centreline
    path_error_m: float  # of the centre of gravity, above the glide path
    wheel_height_m: float  # of the lower main wheel
    airframe_height_m: float  # of the lowest other part


class Final:
    """A runway's extended centreline and glide path."""

    def __init__(self, runway: Runway) -> None:
        self.runway = runway
        self.slope = math.tan(math.radians(runway.glide_angle_deg))
        self._map = Map(runway.lat_deg, runway.lon_deg)
        self._centreline = Line((0.0, 0.0), math.radians(runway.heading_deg), runway.length_ft * M_PER_FT)

    def path_height_m(self, distance_m: float) -> float:
        return self.runway.crossing_height_ft * M_PER_FT - distance_m * self.slope

    def distance_m(self, path_height_m: float) -> float:
        return (self.path_height_m(0.0) - path_height_m) / self.slope

    def lat_lon_deg(self, distance_m: float, offset_m: float) -> tuple[float, float]:
        return self._map.lat_lon_deg(*self._centreline.point(distance_m, offset_m))

    def locate(self, state: State) -> tuple[float, float, float]:
        """The first three fields of a `Position`."""
        distance_m, offset_m = self._centreline.locate(*self._map.point(state.lat_deg, state.lon_deg))
        height_m = (state.altitude_ft - self.runway.elevation_ft) * M_PER_FT
        return distance_m, offset_m, height_m - self.path_height_m(distance_m)

    def resolve_mps(self, north_fps: float, east_fps: float) -> tuple[float, float]:
        """A velocity along the runway and to its right."""
        return self._centreline.locate(east_fps * M_PER_FT, north_fps * M_PER_FT)


class Touchdown(NamedTuple):
    """The moment of first contact."""

    distance_m: float
    offset_m: float
    sink_mps: float
    bank_deg: float
    pitch_deg: float
    airframe_height_m: float  # above the main wheels: negative if something else touched first

    @classmethod
    def at(cls, state: State, position: Position) -> "Touchdown":
        return cls(
            position.distance_m,
            position.offset_m,
            -state.climb_fps * M_PER_FT,
            state.bank_deg,
            state.pitch_deg,
            position.airframe_height_m - position.wheel_height_m,
        )

    @classmethod
    def of(cls, flight: Flight) -> "Touchdown | None":
        """The touchdown of a landing's record, which is its last sample; None if it never touched down."""
        if flight.end_reason not in TOUCHDOWN_REASONS:
            return None
        state, position = ([float(flight[name][-1]) for name in kind._fields] for kind in (State, Position))
        return cls.at(State(*state), Position(*position))


@dataclass(frozen=True)
class TouchdownLimits:
    min_distance_m: float = 60.0
    max_distance_m: float = 823.0
    offset_m: float = 15.0
    sink_mps: float = 3.05
    bank_deg: float = 10.0

    def margins(self, touchdown: Touchdown, runway: Runway) -> dict[str, float]:
        """How far inside each limit a touchdown was. A runway that is smaller than the limits tightens them."""
        return {
            "touchdown_short_m": touchdown.distance_m - self.min_distance_m,
            "touchdown_long_m": min(self.max_distance_m, runway.length_ft * M_PER_FT) - touchdown.distance_m,
            "touchdown_offset_m": min(self.offset_m, runway.width_ft * M_PER_FT / 2) - abs(touchdown.offset_m),
            "touchdown_sink_mps": self.sink_mps - touchdown.sink_mps,
            "touchdown_bank_deg": self.bank_deg - abs(touchdown.bank_deg),
            "touchdown_airframe_m": touchdown.airframe_height_m,
        }


SAFE_LANDING = TouchdownLimits()

# The end reason that breaking each rule gives
_FAULTS = {
    "touchdown_short_m": "landed_short",
    "touchdown_long_m": "landed_long",
    "touchdown_offset_m": "landed_off_centre",
    "touchdown_sink_mps": "landed_hard",
    "touchdown_bank_deg": "landed_banked",
    "touchdown_airframe_m": "airframe_strike",
}
TOUCHDOWN_REASONS = ("landed", *_FAULTS.values())


def verdict(margins: dict[str, float]) -> str:
    """The end reason of a touchdown: "landed", or the first rule that it broke."""
    return next((_FAULTS[rule] for rule, margin in margins.items() if margin < 0), "landed")
