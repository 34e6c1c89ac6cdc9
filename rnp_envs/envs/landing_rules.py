"""Where an aircraft is in relation to a runway, and what makes a landing safe."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.record import Flight
from rnp_envs.flight.state import State
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.guidance.rules import RULES, Rule
from rnp_envs.procedures.geometry import Line, Map
from rnp_envs.procedures.procedure import Runway


class RunwayPosition(NamedTuple):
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
        """The first three fields of a `RunwayPosition`."""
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
    ground_speed_mps: float

    @classmethod
    def at(cls, state: State, position: RunwayPosition) -> Touchdown:
        return cls(
            position.distance_m,
            position.offset_m,
            -state.climb_fps * M_PER_FT,
            state.bank_deg,
            state.pitch_deg,
            position.airframe_height_m - position.wheel_height_m,
            state.ground_speed_fps * M_PER_FT,
        )

    @classmethod
    def of(cls, flight: Flight) -> Touchdown | None:
        """The touchdown of a landing's record, which is its last sample; None if it never touched down."""
        if flight.end_reason not in TOUCHDOWN_REASONS:
            return None
        state, position = ([float(flight[name][-1]) for name in kind._fields] for kind in (State, RunwayPosition))
        return cls.at(State(*state), RunwayPosition(*position))


@dataclass(frozen=True)
class TouchdownLimits:
    min_distance_m: float = 60.0
    max_distance_m: float = 823.0
    offset_m: float = 15.0
    sink_mps: float = 3.05
    bank_deg: float = 10.0


SAFE_LANDING = TouchdownLimits()


class Contact(NamedTuple):
    """What the rules of a touchdown are judged on. A runway that is smaller than the limits tightens them."""

    touchdown: Touchdown
    runway: Runway
    aircraft: AircraftType

    def margins(self, rules: dict[str, Rule]) -> dict[str, float]:
        return {name: rule.margin(self) for name, rule in rules.items()}


def _not_long(at: Contact) -> float:
    return min(SAFE_LANDING.max_distance_m, at.runway.length_ft * M_PER_FT) - at.touchdown.distance_m


def _near_centreline(at: Contact) -> float:
    return min(SAFE_LANDING.offset_m, at.runway.width_ft * M_PER_FT / 2) - abs(at.touchdown.offset_m)


def _stops_in_time(at: Contact) -> float:
    rolled_m = at.touchdown.ground_speed_mps**2 / (2 * at.aircraft.braking_mps2)
    return at.runway.length_ft * M_PER_FT - at.touchdown.distance_m - rolled_m


CONTACT_RULES = {
    "touchdown_short_m": Rule(
        "Touchdown not short", "m", 60.0, "touchdown", lambda at: at.touchdown.distance_m - SAFE_LANDING.min_distance_m
    ),
    "touchdown_long_m": Rule("Touchdown not long", "m", 60.0, "touchdown", _not_long),
    "touchdown_offset_m": Rule("Touchdown near the centreline", "m", 3.0, "touchdown", _near_centreline),
    "touchdown_sink_mps": Rule(
        "Sink rate at touchdown", "m/s", 0.5, "touchdown", lambda at: SAFE_LANDING.sink_mps - at.touchdown.sink_mps
    ),
    "touchdown_bank_deg": Rule(
        "Bank at touchdown", "deg", 2.0, "touchdown", lambda at: SAFE_LANDING.bank_deg - abs(at.touchdown.bank_deg)
    ),
    "touchdown_airframe_m": Rule("Main wheels first", "m", 0.1, "touchdown", lambda at: at.touchdown.airframe_height_m),
}
# `RNP/Landing-v0` ends at the first contact. A flight along a procedure must also stop on its runway.
TOUCHDOWN_RULES = CONTACT_RULES | {
    "touchdown_stop_m": Rule("Stopped on the runway", "m", 100.0, "touchdown", _stops_in_time)
}
ALL_RULES = RULES | TOUCHDOWN_RULES

# The end reason that breaking each rule gives
_FAULTS = {
    "touchdown_short_m": "landed_short",
    "touchdown_long_m": "landed_long",
    "touchdown_offset_m": "landed_off_centre",
    "touchdown_sink_mps": "landed_hard",
    "touchdown_bank_deg": "landed_banked",
    "touchdown_airframe_m": "airframe_strike",
    "touchdown_stop_m": "overran",
}
TOUCHDOWN_REASONS = ("landed", *_FAULTS.values())


def verdict(margins: dict[str, float]) -> str:
    """The end reason of a touchdown: "landed", or the first rule that it broke."""
    return next((_FAULTS[rule] for rule, margin in margins.items() if margin < 0), "landed")
