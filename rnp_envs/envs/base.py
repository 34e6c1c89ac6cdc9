"""What every env shares: its aircraft, checked actions and options, the reward's terms, `info`, and its picture."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import cloudpickle
import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.errors import InputError
from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import Aircraft, physics_rate_hz
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.fleet import AircraftChoice, load_fleet
from rnp_envs.flight.record import Flight
from rnp_envs.flight.state import Start, State
from rnp_envs.flight.wind import Wind
from rnp_envs.policy import Vector

Step = tuple[Vector, float, bool, bool, dict[str, Any]]


class FlightEnv(gym.Env[Vector, Any]):
    """An env whose episodes are flights. It can be copied or pickled in flight.

    Every `info` has the same keys. Beside the state they are `reward_terms`, which add up to the reward; `margins`,
    each rule's least in the step, infinite where it was not judged; `cost`, the number of rules that were broken; and
    the outcome, such as `end_reason`, which is "" until the flight ends.

    Attributes:
        layout: The observation's features.
        fleet: The types that an episode draws from; usually one.
        aircraft: This episode's.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    layout: Layout
    aircraft: Aircraft

    def __init__(
        self,
        aircraft: AircraftChoice,
        temperature_c: float | None,
        control_hz: int,
        physics_hz: int | None,
        render_mode: str | None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"unknown render_mode {render_mode!r}; choose from rgb_array, None")
        self.fleet = load_fleet(aircraft)
        Atmosphere.reported(temperature_c, 0.0)
        self._temperature_c = temperature_c
        self._control_hz = control_hz
        self._physics_hz = physics_rate_hz(physics_hz, control_hz, self.fleet[0])
        self.render_mode = render_mode
        self.end_reason: str | None = None
        self.is_success = False
        self._is_flying = False
        self._finished: dict[str, Aircraft] = {}  # of each type, for their JSBSim instances

    def flight(self) -> Flight:
        """The record of this episode so far."""
        raise NotImplementedError

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        if not hasattr(self, "aircraft"):
            raise gym.error.ResetNeeded("there is no flight to draw; call reset before render")
        from rnp_envs.envs.rendering import draw_frame  # Matplotlib takes longer to import than all the rest

        return draw_frame(self)

    def __getstate__(self) -> bytes:
        """Features and reward terms are often lambdas, which only cloudpickle can hold."""
        return cloudpickle.dumps(vars(self) | {"_finished": {}})

    def __setstate__(self, pickled: bytes) -> None:
        vars(self).update(cloudpickle.loads(pickled))

    def _declare(self, layout: Layout, action_space: gym.Space[Any], terms: Sequence[RewardTerm]) -> None:
        """The last part of every `__init__`."""
        self.layout = layout
        self.observation_space = layout.space()
        self.action_space = action_space
        self._terms = [(term.name, term.weight, term.function) for term in terms]  # plain tuples unpack sooner
        self._action_shape = action_space.shape

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None, known: Collection[str]) -> dict[str, Any]:
        """The first part of every `reset`. Returns the options, checked."""
        super().reset(seed=seed)
        self.end_reason = None
        self.is_success = self._is_flying = False
        if seed is not None or options:  # only a new JSBSim instance repeats a chosen flight bit for bit
            self._finished.clear()
        for name in options or ():
            if name not in known:
                raise InputError(f"unknown reset option {name!r}; choose from {', '.join(known)}")
        return dict(options or {})

    def _draw_type(self) -> AircraftType:
        return self.fleet[int(self.np_random.integers(len(self.fleet))) if len(self.fleet) > 1 else 0]

    def _launch(self, start: Start, wind: Wind) -> Aircraft:
        after = self._finished.pop(start.aircraft.name, None)  # a start that fails may leave it in any state
        self.aircraft = Aircraft(
            start, wind, self.np_random, control_hz=self._control_hz, physics_hz=self._physics_hz, after=after
        )
        self._finished[start.aircraft.name] = self.aircraft
        self._is_flying = True
        return self.aircraft

    def _require_flying(self) -> None:
        """The first part of every `step`."""
        if not self._is_flying:
            raise gym.error.ResetNeeded("no flight is under way; call reset before step")

    def _first_info(self, margins: dict[str, float]) -> dict[str, Any]:
        return self._info(self.aircraft.state, {name: 0.0 for name, _, _ in self._terms}, margins)

    def _conclude(self, observation: Vector, terms: dict[str, float], state: State, margins: dict[str, float]) -> Step:
        """The last part of every `step`."""
        self._is_flying = self.end_reason is None
        truncated = self.end_reason == "time_limit"
        terminated = not (self._is_flying or truncated)
        return observation, sum(terms.values()), terminated, truncated, self._info(state, terms, margins)

    def _rewards(self, step: object) -> dict[str, float]:
        terms = {}
        for name, weight, function in self._terms:
            terms[name] = weight * function(step)
        return terms

    def _info(self, state: State, terms: dict[str, float], margins: dict[str, float]) -> dict[str, Any]:
        info: dict[str, Any] = state.info()
        info["reward_terms"] = terms
        info["margins"] = margins
        cost = 0.0
        for margin in margins.values():
            if margin < 0.0:
                cost += 1.0
        info["cost"] = cost
        info["is_success"] = self.is_success
        info["end_reason"] = self.end_reason or ""
        return info

    def _continuous(self, action: Any) -> list[float]:
        """A `Box` action as plain numbers between -1 and 1. JSBSim would take a NaN silently."""
        array = np.asarray(action)
        if array.shape == self._action_shape and array.dtype.kind in "fiu":
            values = array.tolist()
            for value in values:
                if not -1.0 <= value <= 1.0:
                    break
            else:
                return values
            if np.isfinite(array).all():
                return array.clip(-1, 1).tolist()
        raise InputError(f"an action must be finite numbers of shape {self.action_space.shape}, not {action!r}")


def discrete(action: Any, count: int) -> int:
    """A `Discrete` action as a plain number."""
    array = np.asarray(action)
    if array.size != 1 or array.item() not in range(count):
        raise InputError(f"an action must be a whole number from 0 to {count - 1}, not {action!r}")
    return int(array.item())
