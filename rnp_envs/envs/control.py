"""The pilot's envs: hold a heading, an altitude and an airspeed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rnp_envs.envs.base import FlightEnv, Step
from rnp_envs.envs.control_rewards import FLEET_REWARDS, STOCK_REWARDS
from rnp_envs.envs.control_tasks import FLEET_TASKS, STOCK_TASKS, start_at
from rnp_envs.envs.reward_terms import RewardChoice, choose_terms
from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.features import ObservationChoice, choose_layout
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.fleet import AircraftChoice
from rnp_envs.flight.record import Flight, Log
from rnp_envs.flight.state import State
from rnp_envs.flight.wind import WindChoice, as_weather, draw_wind
from rnp_envs.pilot.boarding import cockpit_of, configured
from rnp_envs.pilot.cockpit import PILOT_HZ, Errors, Targets
from rnp_envs.policy import Vector
from rnp_envs.procedures.procedure import Limits

_CHANNELS = {
    "heading": (True, False, False),
    "altitude": (False, True, False),
    "velocity": (False, False, True),
    "multitask": (True, True, True),
}


class ControlEnv(FlightEnv):
    """Fly to a heading, an altitude and a true airspeed, five times a second. Flaps and gear follow the speed target.

    Action, each part from -1 to 1: in the paper's aircraft, elevator, aileron, rudder and throttle, with zero elevator
    close to trim. In the others, a load factor, a roll rate and an acceleration, which fly-by-wire carries out.

    Observation: the features of `StockCockpit` or `FleetCockpit`, squashed to between -1 and 1.

    Reward: "shaped", or "paper" for Eq. 23. The one rule, for `margins` and `cost`, is 30 degrees of bank.

    Ends: terminated with "lost_control" or "ground"; truncated with "time_limit". It is a success if it lasts, and
    ends within the cockpit's `tolerances` of its targets.

    Args:
        task: The channels whose targets move: "heading", "altitude", "velocity" or "multitask".
        aircraft: A type's name, a data sheet, or "fleet" to draw a type for each episode.
        tasks: "varied" draws starts and targets from the whole envelope. "paper" has the paper's start and steps.
        task_interval_s, episode_s: Replace the timing that `tasks` brings.
        wind: A level's name, a `Wind`, or its fields.
        reward: A name, a function of the `Cockpit`, or a list of `RewardTerm`s.
        observation: "default", "paper" for the paper's eleven features, or a list of `Feature`s and their names.
        temperature_c: At sea level; by default the standard one.
        physics_hz: By default 30 for the paper's aircraft, and 15 for the others.
        render_mode: None or "rgb_array".

    Reset options: `heading_deg`, `altitude_ft`, `airspeed_fps` and `weight_lb` start it trimmed there, with its first
    task one interval later; `wind` replaces the env's for this episode.
    """

    def __init__(
        self,
        task: str = "multitask",
        *,
        aircraft: AircraftChoice = "paper",
        tasks: str = "varied",
        task_interval_s: float | None = None,
        episode_s: float | None = None,
        wind: WindChoice = "none",
        reward: RewardChoice = "shaped",
        observation: ObservationChoice = "default",
        temperature_c: float | None = None,
        physics_hz: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(aircraft, temperature_c, PILOT_HZ, physics_hz, render_mode)
        is_stock = self.fleet[0].is_stock
        self._channels = choose("task", task, _CHANNELS)
        timing = _given(interval_s=task_interval_s, episode_s=episode_s)
        if any(seconds < 1 for seconds in timing.values()):
            raise InputError("task_interval_s and episode_s must be at least 1")
        self._tasks = replace(choose("tasks", tasks, STOCK_TASKS if is_stock else FLEET_TASKS), **timing)
        self._weather = as_weather(wind)
        self._cockpit_type = cockpit_of(self.fleet[0])
        self._declare(
            choose_layout(observation, self._cockpit_type.layouts),
            Box(-1.0, 1.0, (self._cockpit_type.action_size,), np.float32),
            choose_terms(reward, STOCK_REWARDS if is_stock else FLEET_REWARDS),
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, (*self._cockpit_type.tolerances, "weight_lb", "wind"))
        wind = draw_wind(options.pop("wind", self._weather), self.np_random)
        aircraft = self._draw_type()
        start = start_at(aircraft, **options) if options else self._tasks.start(self.np_random, aircraft)
        start = configured(replace(start, atmosphere=Atmosphere.reported(self._temperature_c, 0.0)))
        self.cockpit = self._cockpit_type(self._launch(start, wind))
        self._next_task_s = self._tasks.interval_s
        if not options:
            self._draw_task()
        self._log = Log(*State._fields, *(f"error_{name}" for name in Errors._fields))
        self._log.add(self.cockpit.state + self.cockpit.errors)
        return self.layout.observe(self.cockpit), self._first_info({"bank": Limits.bank_deg})

    def step(self, action: Any) -> Step:
        self._require_flying()
        cockpit = self.cockpit
        state = cockpit.fly(self._continuous(action))
        targets = cockpit.targets
        if targets.climb_fps:
            heading_deg, altitude_ft, airspeed_fps, climb_fps, _, _ = targets
            targets = Targets(heading_deg, altitude_ft + climb_fps / PILOT_HZ, airspeed_fps, climb_fps)
        cockpit.aim(targets)
        self._log.add(state + cockpit.errors)
        cockpit.upset = self.end_reason = cockpit.aircraft.upset()
        terms = self._rewards(cockpit)

        if self.end_reason is None and state.time_s >= self._tasks.episode_s:
            self.end_reason = "time_limit"
            self.is_success = all(
                abs(getattr(cockpit.errors, name)) <= most for name, most in cockpit.tolerances.items()
            )
        elif self.end_reason is None and state.time_s >= self._next_task_s:
            self._draw_task()
        return self._conclude(
            self.layout.observe(cockpit), terms, state, {"bank": Limits.bank_deg - abs(state.bank_deg)}
        )

    def set_target(
        self, heading_deg: float | None = None, altitude_ft: float | None = None, airspeed_fps: float | None = None
    ) -> Vector:
        """Move some of the targets and return the new observation. The env sets no more tasks in this episode.

        Args:
            heading_deg: True.
            altitude_ft: Above sea level.
            airspeed_fps: True. A target that is left out stays as it is.
        """
        moved = _given(heading_deg=heading_deg, altitude_ft=altitude_ft, airspeed_fps=airspeed_fps)
        self._next_task_s = math.inf
        self.cockpit.task = (heading_deg is not None, altitude_ft is not None, airspeed_fps is not None)
        self.cockpit.aim(self.cockpit.targets._replace(climb_fps=0.0, **moved))
        return self.layout.observe(self.cockpit)

    def flight(self) -> Flight:
        return Flight(self._log.columns(), self.aircraft.wind, self.end_reason, self.is_success)

    def _draw_task(self) -> None:
        self.cockpit.task, targets = self._tasks.draw(self.np_random, self._channels, self.cockpit)
        self.cockpit.aim(targets)
        self._next_task_s = self.cockpit.state.time_s + self._tasks.interval_s


def _given(**values: float | None) -> dict[str, float]:
    """The arguments that are not None, checked."""
    for name, value in values.items():
        if value is not None:
            require_number(name, value)
    return {name: float(value) for name, value in values.items() if value is not None}
