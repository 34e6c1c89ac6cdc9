"""Where the pilot is trained to fly, and the speed schedule of the flaps and the gear. Knots are calibrated."""

import math
from dataclasses import replace

from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB, Start, State
from rnp_envs.flight.units import calibrated_airspeed_kt

PILOT_HZ = 5

MIN_SPEED_KT = 155.0
MAX_SPEED_KT = 280.0
MAX_ALTITUDE_FT = 12_000.0
MIN_WEIGHT_LB = 115_000.0
MAX_WEIGHT_LB = 131_000.0

GEAR_SPEED_KT = 166.0
MAX_FLAPS_SPEED_KT = 190.0


def slowest_clean_kt(weight_lb: float) -> float:
    """Below this the elevator, not the stall, leaves too little lift for a 25-degree turn with the flaps up."""
    return 175.0 * math.sqrt(weight_lb / DEFAULT_WEIGHT_LB)


def configuration(target_kt: float, actual_kt: float, weight_lb: float) -> tuple[bool, bool]:
    """Whether the flaps and the gear belong down.

    The flaps go all the way or not at all: their first degree brings half of their drag and none of their lift.
    """
    flaps_down = actual_kt < MAX_FLAPS_SPEED_KT and target_kt < slowest_clean_kt(weight_lb)
    return flaps_down, flaps_down and target_kt < GEAR_SPEED_KT


def configured(start: Start) -> Start:
    """The same start, with the flaps and the gear where its speed puts them."""
    speed_kt = calibrated_airspeed_kt(start.airspeed_fps, start.altitude_ft)
    flaps_down, gear_down = configuration(speed_kt, speed_kt, start.weight_lb)
    return replace(start, flaps_down=flaps_down, gear_down=gear_down)


def flyable_fps(airspeed_fps: float, state: State) -> float:
    """The nearest true airspeed inside the envelope, at the present altitude."""
    fps_per_kt = state.airspeed_fps / state.calibrated_kt
    return min(max(airspeed_fps, MIN_SPEED_KT * fps_per_kt), MAX_SPEED_KT * fps_per_kt)
