"""The pilot's envs: hold a heading, an altitude and an airspeed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rnp_envs.envs.base import FlightEnv, Step
from rnp_envs.envs.control_rewards import REWARDS, UPSET_COST, paper_reward
from rnp_envs.envs.control_tasks import TASKS, start_at
from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.flight.aircraft import DEFAULT_PHYSICS_HZ, physics_steps
from rnp_envs.flight.record import Flight, to_columns
from rnp_envs.flight.wind import Weather, as_weather, draw_wind
from rnp_envs.pilot.cockpit import INSTRUMENTS, Cockpit, Errors, Targets
from rnp_envs.pilot.envelope import PILOT_HZ
from rnp_envs.policy import Vector

TOLERANCES = {"heading_deg": 1.0, "altitude_ft": 3.0, "airspeed_fps": 2.0}

_CHANNELS = {
    "heading": (True, False, False),
    "altitude": (False, True, False),
    "velocity": (False, False, True),
    "multitask": (True, True, True),
}


class ControlEnv(FlightEnv):
    """Fly to a heading, an altitude and a true airspeed, five times a second.

    Action: elevator, aileron, rudder and throttle, each from -1 to 1. Zero elevator is close to trim. The flaps and
    the gear follow the speed target.

    Observation: `env.layout.names`, squashed to between -1 and 1. The last three are the task ID.

    Reward: "shaped", or "paper" for Eq. 23.

    Ends: terminated with "lost_control" or "ground"; truncated with "time_limit". It is a success if it lasts, and
    ends within `TOLERANCES` of its targets.

    Args:
        task: The channels whose targets move: "heading", "altitude", "velocity" or "multitask".
        tasks: "varied" draws starts and targets from the whole envelope. "paper" has the paper's start and steps.
        task_interval_s, episode_s: Replace the timing that `tasks` brings.
        observation: "default", or "paper" for the paper's eleven features.

    Reset options: `heading_deg`, `altitude_ft`, `airspeed_fps` and `weight_lb` start it trimmed there, with its first
    task one interval later; `wind` replaces the env's for this episode.
    """

    def __init__(
        self,
        task: str = "multitask",
        tasks: str = "varied",
        task_interval_s: float | None = None,
        episode_s: float | None = None,
        wind: str | Weather = "none",
        reward: str = "shaped",
        observation: str = "default",
        physics_hz: int = DEFAULT_PHYSICS_HZ,
        render_mode: str | None = None,
    ) -> None:
        self._channels = choose("task", task, _CHANNELS)
        timing = _given(interval_s=task_interval_s, episode_s=episode_s)
        if any(seconds < 1 for seconds in timing.values()):
            raise InputError("task_interval_s and episode_s must be at least 1")
        self._tasks = replace(choose("tasks", tasks, TASKS), **timing)
        self._weather = as_weather(wind)
        self._reward = choose("reward", reward, REWARDS)
        self._upset_cost = 0.0 if self._reward is paper_reward else UPSET_COST
        self._instruments = choose("observation", observation, INSTRUMENTS)
        physics_steps(physics_hz, PILOT_HZ)
        self._physics_hz = physics_hz
        super().__init__(self._instruments.layout, Box(-1.0, 1.0, (4,), np.float32), render_mode)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, (*TOLERANCES, "weight_lb", "wind"))
        self._wind = draw_wind(options.pop("wind", self._weather), self.np_random)
        start = start_at(**options) if options else self._tasks.start(self.np_random)
        aircraft = self._launch(start, self._wind, PILOT_HZ, self._physics_hz)
        self.cockpit = Cockpit(aircraft)
        self._next_task_s = self._tasks.interval_s
        if not options:
            self._draw_task()
        errors = self.cockpit.errors()
        self._states, self._errors = [aircraft.state], [errors]
        return self._instruments.observe(self.cockpit, errors), aircraft.state.info()

    def step(self, action: Any) -> Step:
        cockpit = self.cockpit
        previous = cockpit.action
        state = cockpit.fly(self._continuous(action))
        heading_deg, altitude_ft, airspeed_fps, climb_fps = cockpit.targets
        if climb_fps:
            cockpit.targets = Targets(heading_deg, altitude_ft + climb_fps / PILOT_HZ, airspeed_fps, climb_fps)
        errors = cockpit.errors()
        self._states.append(state)
        self._errors.append(errors)
        reward = self._reward(state, errors, cockpit.action, previous)

        if upset := cockpit.aircraft.upset():
            self.end_reason = upset
            reward -= self._upset_cost
        elif state.time_s >= self._tasks.episode_s:
            self.end_reason, self.is_success = "time_limit", _on_target(errors)
        elif state.time_s >= self._next_task_s:
            self._draw_task()
            errors = cockpit.errors()
        return self._conclude(self._instruments.observe(cockpit, errors), reward, state)

    def set_target(
        self, heading_deg: float | None = None, altitude_ft: float | None = None, airspeed_fps: float | None = None
    ) -> Vector:
        """Move some of the targets and return the new observation. The env sets no more tasks in this episode."""
        moved = _given(heading_deg=heading_deg, altitude_ft=altitude_ft, airspeed_fps=airspeed_fps)
        self._next_task_s = math.inf
        self.cockpit.task = (heading_deg is not None, altitude_ft is not None, airspeed_fps is not None)
        self.cockpit.targets = self.cockpit.targets._replace(climb_fps=0.0, **moved)
        return self._instruments.observe(self.cockpit, self.cockpit.errors())

    def flight(self) -> Flight:
        columns = to_columns(self._states) | to_columns(self._errors, prefix="error_")
        return Flight(columns, self._wind, self.end_reason, self.is_success)

    def _draw_task(self) -> None:
        cockpit, state = self.cockpit, self.cockpit.aircraft.state
        cockpit.task, cockpit.targets = self._tasks.draw(self.np_random, self._channels, state, cockpit.targets)
        self._next_task_s = state.time_s + self._tasks.interval_s


def _on_target(errors: Errors) -> bool:
    return all(abs(getattr(errors, name)) <= tolerance for name, tolerance in TOLERANCES.items())


def _given(**values: float | None) -> dict[str, float]:
    """The arguments that are not None, checked."""
    for name, value in values.items():
        if value is not None:
            require_number(name, value)
    return {name: float(value) for name, value in values.items() if value is not None}
