"""Where a control episode starts, and what it asks the pilot to do next."""

from dataclasses import dataclass

import numpy as np

from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB, Start, State
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot import envelope
from rnp_envs.pilot.cockpit import Targets, Task
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS

LOWEST_TARGET_FT = 600.0


def start_at(
    heading_deg: float = 100.0,
    altitude_ft: float = 5000.0,
    airspeed_fps: float = 450.0,
    weight_lb: float = DEFAULT_WEIGHT_LB,
) -> Start:
    """Level flight over the sea, with the flaps and the gear where the speed puts them."""
    start = Start(
        heading_deg=heading_deg, altitude_ft=altitude_ft, airspeed_fps=airspeed_fps, weight_lb=weight_lb, terrain_ft=0.0
    )
    return envelope.configured(start)


@dataclass(frozen=True)
class PaperTasks:
    """The paper's start (Table 3), and one step of 10 degrees, 30 ft or 20 ft/s at a time."""

    interval_s: float = 150.0
    episode_s: float = 600.0

    def start(self, rng: np.random.Generator) -> Start:
        return Start()

    def draw(self, rng: np.random.Generator, allowed: Task, state: State, targets: Targets) -> tuple[Task, Targets]:
        channel, sign = rng.choice(np.flatnonzero(allowed)), float(rng.choice((-1, 1)))
        moved = (
            targets._replace(heading_deg=state.heading_deg + sign * HEADING_STEP_DEG),
            targets._replace(altitude_ft=state.altitude_ft + sign * ALTITUDE_STEP_FT),
            targets._replace(airspeed_fps=state.airspeed_fps + sign * SPEED_STEP_FPS),
        )
        return (bool(channel == 0), bool(channel == 1), bool(channel == 2)), moved[channel]


@dataclass(frozen=True)
class VariedTasks(PaperTasks):
    """The whole envelope, with small and large steps and steady descents, often in several channels at once."""

    interval_s: float = 25.0
    episode_s: float = 400.0

    def start(self, rng: np.random.Generator) -> Start:
        altitude_ft = rng.uniform(1500, 6500) if rng.random() < 0.5 else rng.uniform(700, envelope.MAX_ALTITUDE_FT)
        speed_kt = max(rng.uniform(envelope.MIN_SPEED_KT - 10, envelope.MAX_SPEED_KT), envelope.MIN_SPEED_KT)
        weight_lb = rng.uniform(envelope.MIN_WEIGHT_LB, envelope.MAX_WEIGHT_LB)
        return start_at(rng.uniform(0, 360), altitude_ft, true_airspeed_fps(speed_kt, altitude_ft), weight_lb)

    def draw(self, rng: np.random.Generator, allowed: Task, state: State, targets: Targets) -> tuple[Task, Targets]:
        turn, climb, accelerate = (may and rng.random() < (0.55 if all(allowed) else 0.9) for may in allowed)
        heading_deg, altitude_ft, airspeed_fps, climb_fps = targets._replace(climb_fps=0.0)
        if turn:
            heading_deg = state.heading_deg + _step(rng, HEADING_STEP_DEG, -50, 50)
        if climb:
            room_below_ft = LOWEST_TARGET_FT - state.altitude_ft
            room_above_ft = envelope.MAX_ALTITUDE_FT - state.altitude_ft
            if rng.random() < 0.5:
                change_ft = self.interval_s * rng.uniform(-0.08, 0.025) * state.airspeed_fps
                altitude_ft = state.altitude_ft
                climb_fps = min(max(change_ft, room_below_ft), room_above_ft) / self.interval_s
            else:
                change_ft = _step(rng, ALTITUDE_STEP_FT, -600, 450, small_share=0.7)
                altitude_ft = state.altitude_ft + min(max(change_ft, room_below_ft), room_above_ft)
        if accelerate:
            airspeed_fps = state.airspeed_fps + _step(rng, SPEED_STEP_FPS, -65, 55)
        return (turn, climb, accelerate), Targets(
            heading_deg, altitude_ft, envelope.flyable_fps(airspeed_fps, state), climb_fps
        )


def _step(rng: np.random.Generator, usual: float, low: float, high: float, small_share: float = 0.55) -> float:
    if rng.random() < small_share:
        return usual * rng.uniform(0.3, 1.4) * (1 if rng.random() < 0.5 else -1)
    return rng.uniform(low, high)


TASKS = {"varied": VariedTasks(), "paper": PaperTasks()}
