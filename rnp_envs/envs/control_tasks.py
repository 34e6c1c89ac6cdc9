"""Where a control episode starts, and what it asks the pilot to do next."""

from dataclasses import dataclass

import numpy as np

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.state import Start
from rnp_envs.flight.units import clip, true_airspeed_fps
from rnp_envs.pilot.cockpit import Cockpit, Targets, Task
from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS

_LOWEST_TARGET_FT = 600.0
_LOWEST_START_FT = 700.0
_USUAL_STARTS_FT = (1500, 6500)
_LANDING_SPEED_BAND_KT = 10.0  # drawn below the slowest speed, so that some starts are at it
_SHARE_OF_THREE = 0.55  # the chance that a task moves each channel, where it may move all three
_SHARE_OF_ONE = 0.9


def start_at(
    aircraft: AircraftType,
    heading_deg: float = Start.heading_deg,
    altitude_ft: float = Start.altitude_ft,
    airspeed_fps: float | None = None,
    weight_lb: float | None = None,
) -> Start:
    """Level flight over the sea. What is left out is the paper's, or usual for the type."""
    if airspeed_fps is None:
        airspeed_fps = (
            Start.airspeed_fps if aircraft.is_stock else true_airspeed_fps(aircraft.entry_speed_kt, Start.altitude_ft)
        )
    return Start(
        heading_deg=heading_deg,
        altitude_ft=altitude_ft,
        airspeed_fps=airspeed_fps,
        weight_lb=aircraft.default_weight_lb if weight_lb is None else weight_lb,
        terrain_ft=0.0,
        aircraft=aircraft,
    )


@dataclass(frozen=True)
class PaperTasks:
    """The paper's start (Table 3), and one step of 10 degrees, 30 ft or 20 ft/s at a time."""

    interval_s: float = 150.0
    episode_s: float = 600.0

    def start(self, rng: np.random.Generator, aircraft: AircraftType) -> Start:
        return Start() if aircraft.is_stock else start_at(aircraft)

    def draw(self, rng: np.random.Generator, allowed: Task, cockpit: Cockpit) -> tuple[Task, Targets]:
        state = cockpit.state
        targets = cockpit.targets
        channel = rng.choice(np.flatnonzero(allowed))
        sign = float(rng.choice((-1, 1)))
        moved = (
            targets._replace(heading_deg=state.heading_deg + sign * HEADING_STEP_DEG),
            targets._replace(altitude_ft=state.altitude_ft + sign * ALTITUDE_STEP_FT),
            targets._replace(airspeed_fps=state.airspeed_fps + sign * SPEED_STEP_FPS),
        )
        return (bool(channel == 0), bool(channel == 1), bool(channel == 2)), moved[channel]


@dataclass(frozen=True)
class VariedTasks(PaperTasks):
    """The whole envelope, with small and large steps and steady descents, often in several channels at once.

    The ranges are those of the large steps, and of the gradients of the steady descents.
    """

    interval_s: float = 25.0
    episode_s: float = 400.0
    turns_deg: tuple[float, float] = (-50, 50)
    climbs_ft: tuple[float, float] = (-600, 450)
    speed_changes_fps: tuple[float, float] = (-65, 55)
    gradients: tuple[float, float] = (-0.08, 0.025)

    def start(self, rng: np.random.Generator, aircraft: AircraftType) -> Start:
        is_usual = rng.random() < 0.5
        altitude_ft = rng.uniform(*_USUAL_STARTS_FT) if is_usual else rng.uniform(_LOWEST_START_FT, aircraft.ceiling_ft)
        slowest_kt, fastest_kt = aircraft.speed_range_kt(aircraft.max_landing_weight_lb)
        speed_kt = max(rng.uniform(slowest_kt - _LANDING_SPEED_BAND_KT, fastest_kt), slowest_kt)
        weight_lb = rng.uniform(aircraft.min_weight_lb, aircraft.max_landing_weight_lb)
        return start_at(aircraft, rng.uniform(0, 360), altitude_ft, true_airspeed_fps(speed_kt, altitude_ft), weight_lb)

    def draw(self, rng: np.random.Generator, allowed: Task, cockpit: Cockpit) -> tuple[Task, Targets]:
        state = cockpit.state
        share = _SHARE_OF_THREE if all(allowed) else _SHARE_OF_ONE
        turn, climb, accelerate = (may and rng.random() < share for may in allowed)
        heading_deg, altitude_ft, airspeed_fps, *_ = cockpit.targets
        climb_fps = 0.0
        if turn:
            heading_deg = state.heading_deg + _step(rng, HEADING_STEP_DEG, self.turns_deg)
        if climb:
            room_ft = (_LOWEST_TARGET_FT - state.altitude_ft, cockpit.aircraft.type.ceiling_ft - state.altitude_ft)
            altitude_ft = state.altitude_ft
            if rng.random() < 0.5:
                change_ft = self.interval_s * rng.uniform(*self.gradients) * state.airspeed_fps
                climb_fps = clip(change_ft, *room_ft) / self.interval_s
            else:
                altitude_ft += clip(_step(rng, ALTITUDE_STEP_FT, self.climbs_ft, small_share=0.7), *room_ft)
        if accelerate:
            airspeed_fps = state.airspeed_fps + _step(rng, SPEED_STEP_FPS, self.speed_changes_fps)
        return (turn, climb, accelerate), Targets(
            heading_deg, altitude_ft, cockpit.flyable_fps(airspeed_fps), climb_fps
        )


def _step(rng: np.random.Generator, usual: float, large: tuple[float, float], small_share: float = 0.55) -> float:
    if rng.random() < small_share:
        return usual * rng.uniform(0.3, 1.4) * (1 if rng.random() < 0.5 else -1)
    return rng.uniform(*large)


STOCK_TASKS = {"varied": VariedTasks(), "paper": PaperTasks()}
# An airliner is flown more gently, and has half the paper's drag to slow or descend on.
FLEET_TASKS = STOCK_TASKS | {
    "varied": VariedTasks(50.0, 400.0, (-70, 70), (-300, 300), (-25, 25), (-0.06, 0.05)),
}
