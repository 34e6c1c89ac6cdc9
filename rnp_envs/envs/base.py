"""What every env shares: checked actions and options, the end of a flight, and its picture."""

from collections.abc import Collection, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError
from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import Aircraft, Start, State
from rnp_envs.flight.record import Flight
from rnp_envs.flight.wind import Wind
from rnp_envs.policy import Vector

Step = tuple[Vector, float, bool, bool, dict[str, Any]]


class FlightEnv(gym.Env[Vector, Any]):
    """An env whose episodes are flights.

    Attributes:
        layout: The names of the observation's features.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, layout: Layout, action_space: gym.Space[Any], render_mode: str | None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"unknown render_mode {render_mode!r}; choose from rgb_array, None")
        self.layout = layout
        self.observation_space, self.action_space = layout.space(), action_space
        self.render_mode = render_mode
        self.end_reason: str | None = None
        self.is_success = False
        self._last_aircraft: Aircraft | None = None

    def flight(self) -> Flight:
        """The record of this episode so far."""
        raise NotImplementedError

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        from rnp_envs.envs.rendering import draw_frame  # Matplotlib takes longer to import than all the rest

        return draw_frame(self)

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None, known: Collection[str]) -> dict[str, Any]:
        """The first part of every `reset`. Returns the options, checked."""
        super().reset(seed=seed)
        self.end_reason, self.is_success = None, False
        if seed is not None or options:  # only a new JSBSim instance repeats a chosen flight bit for bit
            self._last_aircraft = None
        for name in options or ():
            if name not in known:
                raise InputError(f"unknown reset option {name!r}; choose from {', '.join(known)}")
        return dict(options or {})

    def _launch(self, start: Start, wind: Wind, control_hz: int, physics_hz: int) -> Aircraft:
        after, self._last_aircraft = self._last_aircraft, None  # a start that fails may leave it in any state
        aircraft = Aircraft(start, wind, self.np_random, control_hz=control_hz, physics_hz=physics_hz, after=after)
        self._last_aircraft = aircraft
        return aircraft

    def _conclude(self, observation: Vector, reward: float, state: State) -> Step:
        """The last part of every `step`."""
        info: dict[str, Any] = state.info()
        if self.end_reason is None:
            return observation, reward, False, False, info
        info |= {"is_success": self.is_success, "end_reason": self.end_reason, **self._summary()}
        truncated = self.end_reason == "time_limit"
        return observation, reward, not truncated, truncated, info

    def _summary(self) -> dict[str, Any]:
        """What else the last `info` holds."""
        return {}

    def _continuous(self, action: Any) -> list[float]:
        """A `Box` action as plain numbers between -1 and 1. JSBSim would take a NaN silently."""
        array = np.asarray(action)
        if array.shape == self.action_space.shape and array.dtype.kind in "fiu":
            values = array.tolist()
            if abs(sum(values)) < np.inf:
                return values if min(values) >= -1 and max(values) <= 1 else array.clip(-1, 1).tolist()
        raise InputError(f"an action must be finite numbers of shape {self.action_space.shape}, not {action!r}")
