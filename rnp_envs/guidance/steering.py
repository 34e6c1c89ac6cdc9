"""Lateral guidance: the bank that follows a path, and rolls into each turn before it starts."""

import math

from rnp_envs.flight.state import State
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip, wrap_deg
from rnp_envs.guidance.path import Position
from rnp_envs.guidance.profile import StationTable

_ANTICIPATION_S = 5.0
_RATE_GAIN_PER_S = 0.22
_OFFSET_GAIN_PER_S2 = 0.015
_STEEPEST_CLOSING = 0.5  # of the ground speed
_MOST_BANK_DEG = 27.0
_BANK_MARGIN_DEG = 3.0


class Steering:
    def __init__(self, courses_deg: StationTable, bank_limit_deg: float) -> None:
        self._courses_deg = courses_deg
        self._most_deg = min(_MOST_BANK_DEG, max(bank_limit_deg - _BANK_MARGIN_DEG, bank_limit_deg / 2))

    def bank_deg(self, state: State, position: Position) -> float:
        ground_mps = state.ground_speed_fps * M_PER_FT
        course_deg = self._courses_deg.at(position.along_m)
        turn_deg = self._courses_deg.at(position.along_m + _ANTICIPATION_S * ground_mps) - course_deg
        drift_mps = ground_mps * math.radians(wrap_deg(state.track_deg - course_deg))
        most_mps = _STEEPEST_CLOSING * ground_mps
        closing_mps = clip(_OFFSET_GAIN_PER_S2 / _RATE_GAIN_PER_S * position.offset_m, -most_mps, most_mps)
        sideways_mps2 = ground_mps * math.radians(turn_deg) / _ANTICIPATION_S - _RATE_GAIN_PER_S * (
            drift_mps + closing_mps
        )
        return clip(math.degrees(math.atan(sideways_mps2 / M_PER_FT / GRAVITY_FPS2)), -self._most_deg, self._most_deg)
