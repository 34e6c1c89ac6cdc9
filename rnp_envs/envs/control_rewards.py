"""What the pilot is paid for."""

from collections.abc import Callable, Sequence
from math import exp, log1p

from rnp_envs.flight.aircraft import State
from rnp_envs.pilot.cockpit import Errors

Reward = Callable[[State, Errors, Sequence[float], Sequence[float]], float]  # also the action and the one before

UPSET_COST = 30.0


def paper_reward(state: State, errors: Errors, action: Sequence[float], previous: Sequence[float]) -> float:
    """Eq. 23: the geometric mean of four exponentials."""
    misses = abs(errors.heading_deg) / 3 + abs(errors.altitude_ft) / 10 + abs(errors.airspeed_fps) / 5
    return exp(-(misses + abs(state.bank_deg) / 30) / 4)


def shaped_reward(state: State, errors: Errors, action: Sequence[float], previous: Sequence[float]) -> float:
    """Steep near the targets, for precision, and never flat far from them, where Eq. 23 gives no hint."""
    return (
        2.8
        - _tracking_cost(errors)
        - _guidance_cost(state, errors)
        - _idle_cost(errors, action)
        - _effort_cost(action, previous)
    )


def _tracking_cost(errors: Errors) -> float:
    heading_deg, altitude_ft, airspeed_fps = abs(errors[0]), abs(errors[1]), abs(errors[2])
    return (
        0.17 * log1p((heading_deg if heading_deg < 15.0 else 15.0) / 0.7)
        + 0.11 * log1p((altitude_ft if altitude_ft < 60.0 else 60.0) / 1.5)
        + 0.16 * log1p(airspeed_fps / 1.5)
        + 0.004 * airspeed_fps
        # Each second outside a tolerance costs the same, which is what rewards settling quickly.
        + 0.4 * heading_deg**2 / (heading_deg**2 + 0.72)
        + 0.35 * altitude_ft**2 / (altitude_ft**2 + 7.3)
    )


def _guidance_cost(state: State, errors: Errors) -> float:
    bank_deg = state.bank_deg
    overbank_deg = abs(bank_deg) - 24.0
    turning = min(0.25 + 0.52 * errors.heading_deg**2, 1.0)  # at full weight, the pilot would roll out too early
    wanted_fps2 = errors.airspeed_fps / 0.8
    wanted_fps2 = 7.0 if wanted_fps2 > 7.0 else -5.0 if wanted_fps2 < -5.0 else wanted_fps2
    return (
        0.02 * abs(errors.wanted_climb_fps - state.climb_fps)
        + 0.045 * turning * abs(errors.wanted_bank_deg - bank_deg)
        + 0.045 * abs(wanted_fps2 - state.acceleration_fps2)
        + (0.06 * overbank_deg if overbank_deg > 0.0 else 0.0)
    )


def _idle_cost(errors: Errors, action: Sequence[float]) -> float:
    """The last of the throttle's travel changes the thrust too little for the other terms to pull it back."""
    too_fast_fps = -errors.airspeed_fps - 4.0
    return 0.05 * min(too_fast_fps, 5.0) * (action[3] + 1) if too_fast_fps > 0.0 else 0.0


def _effort_cost(action: Sequence[float], previous: Sequence[float]) -> float:
    elevator, aileron, rudder, throttle = action
    last_elevator, last_aileron, _, last_throttle = previous
    moved = 1.5 * abs(elevator - last_elevator) + abs(aileron - last_aileron) + 3.0 * abs(throttle - last_throttle)
    return 0.07 * moved + 0.1 * rudder * rudder


REWARDS: dict[str, Reward] = {"shaped": shaped_reward, "paper": paper_reward}
