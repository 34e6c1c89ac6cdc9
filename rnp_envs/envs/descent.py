"""The airline's approach: guidance steers, and a planner manages the energy over a frozen pilot."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rnp_envs.envs.base import Step, discrete
from rnp_envs.envs.descent_actions import MODES, STEEPEST_DEG, Order, continuous_orders, discrete_orders
from rnp_envs.envs.descent_features import DECISION_S, DESCENT_LAYOUTS, DescentSituation
from rnp_envs.envs.descent_rewards import REWARDS, DescentStep
from rnp_envs.envs.procedure_env import ProcedureEnv, RouteChoice
from rnp_envs.envs.reward_terms import RewardChoice, choose_terms
from rnp_envs.features import ObservationChoice, choose_layout
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import AircraftChoice
from rnp_envs.flight.state import Levers
from rnp_envs.flight.units import clip
from rnp_envs.flight.wind import MAX_WIND_KT, Wind, WindChoice
from rnp_envs.guidance.autoflight import PLACARD_MARGIN_KT, Autoflight, Orders
from rnp_envs.guidance.fuel_to_go import FuelToGo
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.loading import PilotChoice, load_pilot
from rnp_envs.policy import Vector
from rnp_envs.procedures.generator import random_procedure
from rnp_envs.procedures.procedure import Entry, Procedure

_FINAL_SPEED_GAIN_PER_S = 0.1
_HARD_HIGH_FT = 1000.0
_HARD_FAST_KT = 20.0
_HARD_WIND_ERROR_KT = 20.0


class DescentEnv(ProcedureEnv):
    """Decide every 2 s how to come down and slow down, so as to reach the gate stabilised on the least fuel.

    Guidance steers, captures floors, ceilings and the glide path, refuses flap and gear above their speeds, and
    protects the least speed. Flaps and gear only extend.

    Action, discrete: an `Order`. Six are modes, which stand until the next: cruise (level, at this speed); and at idle,
    slow (level), glide (down, at this speed), dive (down, gaining speed), and slow or glide with the speedbrake. The
    others hold, select the next stage of flap, or lower the gear. A mode changes the descent gently, gives way to a
    speed limit ahead, and stows the speedbrake for the gate. `action_masks()` tells which orders would change anything.

    Action, continuous, each part from -1 to 1: the descent (level to 8 degrees); the acceleration (idle at -1, none at
    0); the stage (clean up to 0, landing flap at 1); the gear (down above 0); the speedbrake (in up to 0, out at 1).

    Observation: the limits and margins in `descent_features.py`, squashed to between -1 and 1.

    Reward: "shaped" charges for fuel beyond the optimum's, for energy that drag cannot take, for thin margins, for
    slowing early, for restless orders and thrust, and for an unstabilised gate.

    Ends: terminated with "arrived" (down at the gate, or abeam the last fix), "left_area", "ground" or "lost_control";
    truncated with "time_limit". It is a success if it arrives and broke no rule. The last `info` then has the `score`:
    the episode's least possible fuel over the fuel flown. A failure scores 0.

    Args:
        route: A bundled route's name, a route file, a `Procedure`, "random" for a new one in every episode, or a list
            of these to draw from.
        aircraft: A type's name, a data sheet, or "fleet" to draw a type for each episode.
        pilot: None for the type's bundled one, "pid", a run's folder, a `policy.npz`, or a model.
        wind: A level's name, a `Wind`, or its fields.
        continuous: Which form the action has.
        hard: Start up to 1,000 ft high and 20 kt fast, in a wind up to 20 kt off the forecast.
        scored: False leaves `score` at 0, and saves the optimum's cost at the end of each episode.
        reward: A name, a function of the `DescentStep`, or a list of `RewardTerm`s.
        fuel_weight: Scales the reward's fuel term; 0 removes it.
        observation: "default", "fms" for the schedule that `fms` follows, or a list of `Feature`s and their names.
        weight_lb: By default the type's usual one, or drawn for each random procedure.
        temperature_c: At the airport; by default the standard one.
        physics_hz: By default 20, and 30 for the paper's aircraft.
        render_mode: None or "rgb_array".

    Reset options: `wind`, `weight_lb` and `entry` replace the env's and the procedure's for this episode.
    """

    _now: DescentSituation

    def __init__(
        self,
        *,
        route: RouteChoice = "random",
        aircraft: AircraftChoice = "a320",
        pilot: PilotChoice = None,
        wind: WindChoice = "none",
        continuous: bool = False,
        hard: bool = False,
        scored: bool = True,
        reward: RewardChoice = "shaped",
        fuel_weight: float = 1.0,
        observation: ObservationChoice = "default",
        weight_lb: float | None = None,
        temperature_c: float | None = None,
        physics_hz: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(route, aircraft, wind, weight_lb, temperature_c, physics_hz, render_mode)
        self.pilot = load_pilot(pilot, self.fleet[0])
        self._hard = hard
        self._scored = scored
        actions = Box(-1.0, 1.0, (5,), np.float32) if continuous else Discrete(len(Order))
        self._declare(choose_layout(observation, DESCENT_LAYOUTS), actions, choose_terms(reward, REWARDS, fuel_weight))

    def step(self, action: Any) -> Step:
        self._require_flying()
        if isinstance(self.action_space, Discrete):
            order = Order(discrete(action, len(Order)))
            if order in MODES:
                self._mode = order
            self.autoflight.order(discrete_orders(self._now, self._mode, order))
        else:
            self.autoflight.order(continuous_orders(self._now, self._continuous(action)))
        simulation = self.simulation
        before = self._now
        since = simulation.referee.samples
        for _ in range(DECISION_S * PILOT_HZ):
            simulation.fly(self.pilot, self.autoflight.targets(simulation.position))
            if simulation.end_reason or simulation.referee.gate_passed:
                break
        abandoned = self._end(simulation.end_reason or ("arrived" if simulation.referee.gate_passed else None))
        self._now = DescentSituation.of(simulation, self.autoflight)
        step = DescentStep(before, self._now, simulation.referee.worst(since), abandoned, self._fuel_to_go)
        return self._conclude(self.layout.observe(self._now), self._rewards(step), self.aircraft.state, step.margins)

    def fly_final(self, until: Callable[[], bool]) -> None:
        """Once the episode has ended at the gate, hold the approach speed in the landing configuration."""
        simulation = self.simulation
        autoflight = self.autoflight
        landing = Levers(self.aircraft.type.landing_stage, gear_down=True)
        while not (simulation.end_reason or until()):
            slowing_kt_s = _FINAL_SPEED_GAIN_PER_S * (simulation.plan.approach_speed_kt - autoflight.speed_kt)
            autoflight.order(Orders(STEEPEST_DEG, slowing_kt_s, landing))
            simulation.fly(self.pilot, autoflight.targets(simulation.position))

    def action_masks(self) -> NDArray[np.bool_]:
        """Which of the discrete actions would change an order. Holding always counts."""
        aircraft = self.aircraft.type
        stage, gear_down, _ = self.aircraft.levers
        speed_kt = self.cockpit.steady_kt + PLACARD_MARGIN_KT
        masks = np.array([order is not self._mode for order in Order])
        masks[Order.NEXT_STAGE] = stage < aircraft.landing_stage and speed_kt <= aircraft.stages[stage + 1].max_speed_kt
        masks[Order.GEAR] = not gear_down and speed_kt <= aircraft.gear_speed_kt
        return masks

    def _board(self) -> Vector:
        self._fuel_to_go = FuelToGo(self.simulation.plan, self.aircraft.wind)
        self._mode = Order.CRUISE
        self.autoflight = Autoflight(self.simulation.plan, self.cockpit)
        self._now = DescentSituation.of(self.simulation, self.autoflight)
        return self.layout.observe(self._now)

    def _random_procedure(self) -> Procedure:
        return random_procedure(self.np_random, feeder=True)

    def _plan(self, procedure: Procedure, aircraft: AircraftType, weight_lb: float | None, wind: Wind) -> FlightPlan:
        usual = super()._plan(procedure, aircraft, weight_lb, wind)
        if not self._hard:
            return usual
        altitude_ft = usual.envelope.entry_ft + self.np_random.uniform(0, _HARD_HIGH_FT)
        speed_kt = usual.schedule.speed_kt.at(0.0) + self.np_random.uniform(0, _HARD_FAST_KT)
        speed_kt = min(speed_kt, aircraft.max_speed_kt - 2 * PLACARD_MARGIN_KT)
        entry = Entry(altitude_ft, usual.atmosphere.true_airspeed_fps(speed_kt, altitude_ft))
        cleared_fix = replace(procedure.first_fix, max_altitude_ft=None, max_speed_kt=None)
        return super()._plan(replace(procedure, first_fix=cleared_fix, entry=entry), aircraft, weight_lb, wind)

    def _actual(self, forecast: Wind) -> Wind:
        if not self._hard:
            return forecast
        error_kt = self.np_random.uniform(0, _HARD_WIND_ERROR_KT) * np.exp(1j * self.np_random.uniform(0, math.tau))
        from_kt = forecast.speed_kt * np.exp(1j * math.radians(forecast.from_deg)) + error_kt
        return replace(
            forecast,
            speed_kt=clip(float(abs(from_kt)), 0.0, MAX_WIND_KT),
            from_deg=float(np.angle(from_kt, deg=True)) % 360,
        )

    def _info(self, *parts: Any) -> dict[str, Any]:
        info = super()._info(*parts)
        info["score"] = 0.0
        if self.is_success and self._scored:
            optimum = least_fuel(self.simulation.plan, self.aircraft.wind, to_gate=True, flown=True)
            info["score"] = optimum.fuel_lb / self.aircraft.state.fuel_used_lb
        return info
