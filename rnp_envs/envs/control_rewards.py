"""What a pilot is paid for. Each term reads the cockpit after the step."""

from math import exp, log1p

from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.flight.units import clip, positive
from rnp_envs.pilot.cockpit import Cockpit

_UPSET = RewardTerm("upset", -30.0, lambda cockpit: cockpit.upset is not None)


def _paper(cockpit: Cockpit) -> float:
    """Eq. 23: the geometric mean of four exponentials."""
    errors = cockpit.errors
    misses = abs(errors.heading_deg) / 3 + abs(errors.altitude_ft) / 10 + abs(errors.airspeed_fps) / 5
    return exp(-(misses + abs(cockpit.state.bank_deg) / 30) / 4)


# The paper's aircraft. The terms are steep near the targets, for precision, and never flat far from them, where Eq. 23
# gives no hint. Within a term, the numbers are the shape of its curve, in the units of its errors.


def _tracking(cockpit: Cockpit) -> float:
    errors = cockpit.errors
    heading_deg = abs(errors.heading_deg)
    altitude_ft = abs(errors.altitude_ft)
    airspeed_fps = abs(errors.airspeed_fps)
    return (
        0.17 * log1p((heading_deg if heading_deg < 15.0 else 15.0) / 0.7)
        + 0.11 * log1p((altitude_ft if altitude_ft < 60.0 else 60.0) / 1.5)
        + 0.16 * log1p(airspeed_fps / 1.5)
        + 0.004 * airspeed_fps
        # Each second outside a tolerance costs the same, which is what rewards settling quickly.
        + 0.4 * heading_deg**2 / (heading_deg**2 + 0.72)
        + 0.35 * altitude_ft**2 / (altitude_ft**2 + 7.3)
    )


def _guidance(cockpit: Cockpit) -> float:
    state = cockpit.state
    errors = cockpit.errors
    turning = clip(0.25 + 0.52 * errors.heading_deg**2, 0.0, 1.0)  # at full weight, the pilot would roll out too early
    wanted_fps2 = clip(errors.airspeed_fps / 0.8, -5.0, 7.0)
    return (
        0.02 * abs(errors.wanted_climb_fps - state.climb_fps)
        + 0.045 * turning * abs(errors.wanted_bank_deg - state.bank_deg)
        + 0.045 * abs(wanted_fps2 - state.acceleration_fps2)
        + 0.06 * positive(abs(state.bank_deg) - 24.0)
    )


def _needless_thrust(cockpit: Cockpit) -> float:
    """The last of the throttle's travel changes the thrust too little for the other terms to pull it back."""
    return clip(-cockpit.errors.airspeed_fps - 4.0, 0.0, 5.0) * (cockpit.action[3] + 1)


def _effort(cockpit: Cockpit) -> float:
    elevator, aileron, rudder, throttle = cockpit.action
    last_elevator, last_aileron, _, last_throttle = cockpit.previous_action
    moved = 1.5 * abs(elevator - last_elevator) + abs(aileron - last_aileron) + 3.0 * abs(throttle - last_throttle)
    return 0.07 * moved + 0.1 * rudder * rudder


STOCK_REWARDS = {
    "shaped": (
        RewardTerm("flying", 2.8, lambda cockpit: 1.0),
        RewardTerm("tracking", -1.0, _tracking),
        RewardTerm("guidance", -1.0, _guidance),
        RewardTerm("needless_thrust", -0.05, _needless_thrust),
        RewardTerm("effort", -1.0, _effort),
        _UPSET,
    ),
    "paper": (RewardTerm("paper", 1.0, _paper),),
}


# The other types. A passenger's ride counts here, so each control pays for its size and for every change.

_BANK_SCALE_DEG = 1.5
_CLIMB_SCALE_FPS = 2.0
_SPEED_SCALE_FPS = 4.0
# These keep a slope where the logarithms have flattened, so that no channel is given up for another.
_FAR_BANK_SCALE_DEG = 5.0
_FAR_CLIMB_SCALE_FPS = 6.0
_FAR_SPEED_SCALE_FPS = 30.0
_TRAVEL_OVER_SIZE = 10 / 3


def _bank_gap(cockpit: Cockpit) -> float:
    gap_deg = abs(cockpit.errors.wanted_bank_deg - cockpit.state.bank_deg)
    return log1p(gap_deg / _BANK_SCALE_DEG) + gap_deg / _FAR_BANK_SCALE_DEG


def _climb_gap(cockpit: Cockpit) -> float:
    gap_fps = abs(cockpit.errors.wanted_climb_fps - cockpit.state.climb_fps)
    return log1p(gap_fps / _CLIMB_SCALE_FPS) + gap_fps / _FAR_CLIMB_SCALE_FPS


def _speed_error(cockpit: Cockpit) -> float:
    error_fps = abs(cockpit.errors.airspeed_fps)
    return log1p(error_fps / _SPEED_SCALE_FPS) + error_fps / _FAR_SPEED_SCALE_FPS


def _stick(cockpit: Cockpit) -> float:
    pitch, roll, _ = cockpit.action
    last_pitch, last_roll, _ = cockpit.previous_action
    pitch_travel = pitch - last_pitch
    roll_travel = roll - last_roll
    return pitch * pitch + roll * roll + _TRAVEL_OVER_SIZE * (pitch_travel * pitch_travel + roll_travel * roll_travel)


def _thrust(cockpit: Cockpit) -> float:
    thrust = cockpit.action[2]
    travel = thrust - cockpit.previous_action[2]
    return thrust * thrust + _TRAVEL_OVER_SIZE * travel * travel


FLEET_REWARDS = {
    "shaped": (
        RewardTerm("flying", 2.0, lambda cockpit: 1.0),
        RewardTerm("bank", -0.3, _bank_gap),
        RewardTerm("climb", -0.3, _climb_gap),
        RewardTerm("speed", -0.4, _speed_error),
        RewardTerm("stick", -0.15, _stick),
        RewardTerm("thrust", -0.3, _thrust),
        _UPSET,
    ),
    "paper": STOCK_REWARDS["paper"],
}
