"""The pilot's step test: in calm air, after 20 s of level flight, one target moves."""

from dataclasses import dataclass

import numpy as np

from rnp_envs.assessment.flights import Episode
from rnp_envs.envs.control import ControlEnv
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS
from rnp_envs.pilot.stock_cockpit import TOLERANCES
from rnp_envs.policy import Policy

STEPS = {"heading_deg": HEADING_STEP_DEG, "altitude_ft": ALTITUDE_STEP_FT, "airspeed_fps": SPEED_STEP_FPS}
STEP_AT_S = 20.0
SETTLE_BY_S = 30.0
WATCH_S = 60.0


@dataclass(frozen=True)
class StepTest:
    """One test's result.

    Attributes:
        passed: All three errors stayed within `TOLERANCES` from 30 s to 60 s after the step.
        settling_s: When the moved channel came within its tolerance for good; 60 if it never did.
        coupling: The largest error in each of the two other channels.
    """

    channel: str
    passed: bool
    settling_s: float
    coupling: dict[str, float]
    flight: Flight


def step_test(pilot: Policy, env: ControlEnv, channel: str, seed: int, whole_envelope: bool = False) -> StepTest:
    """Fly one test, from 2,500-6,000 ft and 350-460 ft/s, or from anywhere in the pilot's envelope."""
    rng = np.random.default_rng(seed)
    start = _envelope_start(rng) if whole_envelope else _standard_start(rng)
    target = start[channel] + STEPS[channel] * rng.choice((-1, 1))
    episode = Episode(pilot, env, seed, {**start, "wind": "none"})
    step_at = round(STEP_AT_S * PILOT_HZ)
    env.set_target()
    for index in range(step_at + round(WATCH_S * PILOT_HZ)):
        if index == step_at:
            episode.observation = env.set_target(**{channel: target})
        episode.step()
        if episode.terminated:
            return StepTest(channel, False, WATCH_S, {}, env.flight())

    flight = env.flight()
    since_s = flight["time_s"][step_at + 1 :] - STEP_AT_S
    errors = {name: np.abs(flight[f"error_{name}"][step_at + 1 :]) for name in TOLERANCES}
    last_outside_s = {name: since_s[errors[name] > limit].max(initial=0.0) for name, limit in TOLERANCES.items()}
    return StepTest(
        channel,
        passed=bool(max(last_outside_s.values()) < SETTLE_BY_S),
        settling_s=float(min(last_outside_s[channel] + 1 / PILOT_HZ, WATCH_S)),
        coupling={name: float(error.max()) for name, error in errors.items() if name != channel},
        flight=flight,
    )


def summarise(tests: list[StepTest]) -> dict[str, dict[str, float]]:
    """For each channel: its tests, how many passed, their mean settling time, and its worst error in the others'."""
    summary = {}
    for channel in STEPS:
        own = [test for test in tests if test.channel == channel]
        summary[channel] = {
            "tests": len(own),
            "passed": sum(test.passed for test in own),
            "settling_s": float(np.mean([test.settling_s for test in own])),
            "coupling": max(test.coupling.get(channel, 0.0) for test in tests),
        }
    return summary


def _standard_start(rng: np.random.Generator) -> dict[str, float]:
    return {
        "heading_deg": rng.uniform(0, 360),
        "altitude_ft": rng.uniform(2500, 6000),
        "airspeed_fps": rng.uniform(350, 460),
        "weight_lb": PAPER.default_weight_lb,
    }


def _envelope_start(rng: np.random.Generator) -> dict[str, float]:
    altitude_ft = rng.uniform(300, PAPER.ceiling_ft)
    slowest_fps, fastest_fps = (
        true_airspeed_fps(speed_kt, altitude_ft) for speed_kt in (PAPER.reference_speed_kt, PAPER.max_speed_kt)
    )
    return {
        "heading_deg": rng.uniform(0, 360),
        "altitude_ft": altitude_ft,
        "airspeed_fps": rng.uniform(slowest_fps + SPEED_STEP_FPS, fastest_fps - SPEED_STEP_FPS),
        "weight_lb": rng.uniform(PAPER.min_weight_lb, PAPER.max_landing_weight_lb),
    }
