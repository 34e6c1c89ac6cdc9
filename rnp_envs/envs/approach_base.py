"""What the two approach envs share: everything but the action."""

from typing import Any

from gymnasium import Space

from rnp_envs.envs.approach_rewards import REWARDS, Transition
from rnp_envs.envs.base import FlightEnv, Step
from rnp_envs.envs.navigator import Navigator
from rnp_envs.errors import choose, require_number
from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import DEFAULT_PHYSICS_HZ, DEFAULT_WEIGHT_LB, Start, physics_steps
from rnp_envs.flight.record import Flight
from rnp_envs.flight.wind import Weather, Wind, as_weather, draw_wind
from rnp_envs.guidance.corridor import Corridor
from rnp_envs.pilot import envelope
from rnp_envs.pilot.cockpit import Cockpit, Targets
from rnp_envs.pilot.manoeuvres import Manoeuvre
from rnp_envs.policy import Vector
from rnp_envs.procedures.generator import random_procedure
from rnp_envs.procedures.loading import Route, load_procedure


class ApproachBase(FlightEnv):
    """A flight along a procedure, judged at every pilot step.

    Attributes:
        procedure: None for `route="random"`; each episode's is `navigator.procedure`.
    """

    def __init__(
        self,
        layout: Layout,
        action_space: Space[Any],
        route: Route = 1,
        wind: str | Weather = "none",
        reward: str = "shaped",
        fuel_weight: float = 1.0,
        weight_lb: float | None = None,
        physics_hz: int = DEFAULT_PHYSICS_HZ,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(layout, action_space, render_mode)
        self.procedure = None if isinstance(route, str) and route.lower() == "random" else load_procedure(route)
        self._weather = as_weather(wind)
        require_number("fuel_weight", fuel_weight, 0)
        self._reward_terms = [
            term._replace(weight=term.weight * fuel_weight) if term.name == "fuel" else term
            for term in choose("reward", reward, REWARDS)
        ]
        self._weight_lb = None if weight_lb is None else _checked_lb(weight_lb)
        physics_steps(physics_hz, envelope.PILOT_HZ)
        self._physics_hz = physics_hz
        self._corridors: dict[Wind, Corridor] = {}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, ("wind", "weight_lb"))
        rng = self.np_random
        wind = draw_wind(options.get("wind", self._weather), rng)
        weight_lb = options.get("weight_lb", self._weight_lb)
        if weight_lb is None:
            weight_lb = (
                DEFAULT_WEIGHT_LB if self.procedure else rng.uniform(envelope.MIN_WEIGHT_LB, envelope.MAX_WEIGHT_LB)
            )
        corridor = self._corridor(wind)
        start = envelope.configured(_start(corridor, _checked_lb(weight_lb)))
        aircraft = self._launch(start, wind, envelope.PILOT_HZ, self._physics_hz)
        self.cockpit, self.navigator = Cockpit(aircraft), Navigator(corridor, wind, aircraft.state)
        self._now = self.navigator.situation()
        self._board()
        return self._observe(), aircraft.state.info()

    def flight(self) -> Flight:
        return self.navigator.flight(self.end_reason, self.is_success)

    def _board(self) -> None:
        """Prepare whatever flies the new aircraft."""

    def _observe(self) -> Vector:
        raise NotImplementedError

    def _follow(self) -> bool:
        """Judge the pilot step just flown. Returns whether the flight is over."""
        aircraft = self.cockpit.aircraft
        self.navigator.follow(aircraft.state)
        self.end_reason = aircraft.upset() or self.navigator.end_reason
        return self.end_reason is not None

    def _settle(self, since: int, selected: Targets, manoeuvre: Manoeuvre = Manoeuvre.HOLD) -> Step:
        """The outcome of a step whose first sample was number `since`."""
        navigator, before = self.navigator, self._now
        self._now = navigator.situation()
        self.is_success = self.end_reason == "arrived" and navigator.compliant
        abandoned = self.end_reason not in (None, "arrived", "time_limit")
        step = Transition(navigator, before, self._now, navigator.referee.worst(since), selected, manoeuvre, abandoned)
        reward = sum(term.weight * term.function(step) for term in self._reward_terms)
        return self._conclude(self._observe(), reward, self._now.state)

    def _summary(self) -> dict[str, Any]:
        return {"violations": tuple(rule for rule, margin in self.navigator.referee.worst().items() if margin < 0)}

    def _corridor(self, wind: Wind) -> Corridor:
        if self.procedure is None:
            return Corridor(random_procedure(self.np_random), wind)
        if wind not in self._corridors:
            if len(self._corridors) >= 4:  # enough for the named levels, while drawn winds never repeat
                self._corridors.clear()
            self._corridors[wind] = Corridor(self.procedure, wind)
        return self._corridors[wind]


def _start(corridor: Corridor, weight_lb: float) -> Start:
    procedure = corridor.procedure
    fix, terrain_ft = procedure.first_fix, procedure.terrain_ft
    return Start(fix.lat_deg, fix.lon_deg, **vars(corridor.entry), terrain_ft=terrain_ft, weight_lb=weight_lb)


def _checked_lb(weight_lb: float) -> float:
    require_number("weight_lb", weight_lb, envelope.MIN_WEIGHT_LB, envelope.MAX_WEIGHT_LB)
    return weight_lb
