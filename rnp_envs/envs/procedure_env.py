"""What the envs that fly a procedure share: everything but their actions, features and reward terms."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rnp_envs.envs.base import FlightEnv
from rnp_envs.envs.landing_flight import LANDING_HZ
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import physics_rate_hz
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import AircraftChoice
from rnp_envs.flight.record import Flight
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.wind import Wind, WindChoice, as_weather, draw_wind
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.policy import Vector
from rnp_envs.procedures.generator import random_procedure
from rnp_envs.procedures.loading import Route, load_procedure
from rnp_envs.procedures.procedure import Entry, Procedure
from rnp_envs.simulation import Simulation, entry_start

RouteChoice = Route | Sequence[Route]

_KEPT_PLANS = 4  # enough for the named levels of wind, while drawn winds never repeat


class Violations(tuple[str, ...]):
    """The names of the broken rules. As an array it is one text, since recorders such as Minari stack each `info`."""

    shape = (1,)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array([" ".join(self).encode()], dtype)


class ProcedureEnv(FlightEnv):
    """A flight along a procedure, judged at every pilot step.

    Attributes:
        procedures: What an episode draws from. None stands for a new random one.
        simulation: This episode's.
    """

    simulation: Simulation

    def __init__(
        self,
        route: RouteChoice,
        aircraft: AircraftChoice,
        wind: WindChoice,
        weight_lb: float | None,
        temperature_c: float | None,
        physics_hz: int | None,
        render_mode: str | None,
    ) -> None:
        super().__init__(aircraft, temperature_c, PILOT_HZ, physics_hz, render_mode)
        if physics_hz is None:  # so that an autoland can take over
            self._physics_hz = physics_rate_hz(None, LANDING_HZ, self.fleet[0])
        routes = route if isinstance(route, Sequence) and not isinstance(route, str | os.PathLike) else [route]
        if not routes:
            raise InputError("route must name at least one procedure")
        self.procedures = [None if str(each).lower() == "random" else load_procedure(each) for each in routes]
        self._weather = as_weather(wind)
        self._weight_lb = weight_lb
        if weight_lb is not None:
            for each in self.fleet:
                each.require_weight(weight_lb)
        self._plans: dict[tuple[Any, ...], FlightPlan] = {}

    @property
    def procedure(self) -> Procedure | None:
        """The one that every episode flies, if there is only one."""
        return self.procedures[0] if len(self.procedures) == 1 else None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        options = self._begin(seed, options, ("wind", "weight_lb", "entry"))
        rng = self.np_random
        wind = draw_wind(options.get("wind", self._weather), rng)
        aircraft = self._draw_type()
        procedure = self.procedures[int(rng.integers(len(self.procedures))) if len(self.procedures) > 1 else 0]
        weight_lb = options.get("weight_lb", self._weight_lb)
        if weight_lb is None and procedure is None:
            weight_lb = rng.uniform(aircraft.min_weight_lb, aircraft.max_landing_weight_lb)
        procedure = procedure or self._random_procedure()
        if "entry" in options:
            if not isinstance(options["entry"], Entry):
                raise InputError(f"the reset option entry must be an Entry, not {options['entry']!r}")
            procedure = replace(procedure, entry=options["entry"])

        plan = self._plan(procedure, aircraft, weight_lb, wind)
        sensors = Sensors(plan.atmosphere, None if aircraft.is_stock else rng, procedure.terrain_ft)
        self.simulation = Simulation(plan, self._launch(entry_start(plan, sensors), self._actual(wind)), sensors)
        self.cockpit = self.simulation.cockpit
        return self._board(), self._first_info(self.simulation.referee.worst())

    def flight(self) -> Flight:
        return replace(self.simulation.flight(), end_reason=self.end_reason, is_success=self.is_success)

    def _board(self) -> Vector:
        """Prepare whatever flies the new aircraft, and return the first observation."""
        raise NotImplementedError

    def _random_procedure(self) -> Procedure:
        return random_procedure(self.np_random)

    def _actual(self, forecast: Wind) -> Wind:
        return forecast

    def _plan(self, procedure: Procedure, aircraft: AircraftType, weight_lb: float | None, wind: Wind) -> FlightPlan:
        key = (id(procedure), aircraft.name, weight_lb, wind)
        if key not in self._plans or self._plans[key].published is not procedure:
            if len(self._plans) >= _KEPT_PLANS:
                self._plans.clear()
            self._plans[key] = FlightPlan(procedure, aircraft, weight_lb, wind, self._temperature_c)
        return self._plans[key]

    def _end(self, end_reason: str | None) -> bool:
        """Note how a step ended. Returns whether the flight was abandoned anywhere but at the procedure's end."""
        self.end_reason = end_reason
        self.is_success = end_reason == "arrived" and not self.simulation.violations
        return end_reason not in (None, "arrived", "time_limit")

    def _info(self, *parts: Any) -> dict[str, Any]:
        info = super()._info(*parts)
        info["violations"] = Violations(self.simulation.violations if self.end_reason else ())
        return info
