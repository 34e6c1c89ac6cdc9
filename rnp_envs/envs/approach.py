"""The paper's approach: a planner steers a frozen pilot along a procedure, or one flat agent does both jobs."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rnp_envs.envs.approach_features import FLAT_LAYOUTS, PLANNER_LAYOUTS, Situation
from rnp_envs.envs.approach_rewards import REWARDS, ApproachStep
from rnp_envs.envs.base import Step, discrete
from rnp_envs.envs.procedure_env import ProcedureEnv, RouteChoice
from rnp_envs.envs.reward_terms import RewardChoice, choose_terms
from rnp_envs.features import ObservationChoice, choose_layout
from rnp_envs.flight.fleet import AircraftChoice
from rnp_envs.flight.wind import WindChoice
from rnp_envs.pilot.boarding import cockpit_of
from rnp_envs.pilot.cockpit import PILOT_HZ, Targets
from rnp_envs.pilot.loading import PilotChoice, load_pilot
from rnp_envs.pilot.manoeuvres import Manoeuvre, ManoeuvrePanel
from rnp_envs.policy import Vector


class _CorridorEnv(ProcedureEnv):
    """Its features and reward terms read a `Situation` in the corridor."""

    def _first_observation(self) -> Vector:
        self._now = Situation.of(self.simulation, self.cockpit.targets)
        return self.layout.observe(self._now)

    def _settle(self, since: int, selected: Targets, manoeuvre: Manoeuvre = Manoeuvre.HOLD) -> Step:
        """The outcome of a step whose first sample was number `since`."""
        simulation = self.simulation
        before = self._now
        self._now = Situation.of(simulation, selected)
        abandoned = self._end(simulation.end_reason)
        step = ApproachStep(
            simulation, before, self._now, simulation.referee.worst(since), selected, manoeuvre, abandoned
        )
        return self._conclude(self.layout.observe(self._now), self._rewards(step), self.aircraft.state, step.margins)


class ApproachEnv(_CorridorEnv):
    """Pick one manoeuvre a second, from the first fix of a procedure to its end.

    Action: left, right (10 degrees), climb, descend (30 ft), accelerate, decelerate (20 ft/s) or hold.

    Observation: the features in `approach_features.py`, squashed to between -1 and 1.

    Reward: "shaped" charges for leaving the corridor, for thin margins, for fuel and for changes of thrust. "r1" and
    "r2" are Eq. 25.

    Ends: terminated with "arrived" (abeam the last fix, or 200 ft above the threshold), "left_area", "ground" or
    "lost_control"; truncated with "time_limit". It is a success if it arrives and broke no rule at any pilot step.
    The last `info` lists the broken rules as `violations`.

    Args:
        route: A bundled route's name, a route file, a `Procedure`, "random" for a new one in every episode, or a list
            of these to draw from.
        aircraft: A type's name, a data sheet, or "fleet" to draw a type for each episode.
        pilot: None for the type's bundled one, "pid", a run's folder, a `policy.npz`, or a model.
        wind: A level's name, a `Wind`, or its fields.
        reward: A name, a function of the `ApproachStep`, or a list of `RewardTerm`s.
        fuel_weight: Scales the reward's fuel term; 0 removes it.
        observation: "default", "paper" for the paper's twelve features, or a list of `Feature`s and their names.
        weight_lb: By default the type's usual one, or drawn for each random procedure.
        temperature_c: At the airport; by default the standard one.
        physics_hz: By default 30 for the paper's aircraft, and 20 for the others.
        render_mode: None or "rgb_array".

    Reset options: `wind`, `weight_lb` and `entry` replace the env's and the procedure's for this episode.
    """

    def __init__(
        self,
        *,
        route: RouteChoice = 1,
        aircraft: AircraftChoice = "paper",
        pilot: PilotChoice = None,
        wind: WindChoice = "none",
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
        layout = choose_layout(observation, PLANNER_LAYOUTS)
        self._declare(layout, Discrete(len(Manoeuvre)), choose_terms(reward, REWARDS, fuel_weight))

    def step(self, action: Any) -> Step:
        self._require_flying()
        manoeuvre = Manoeuvre(discrete(action, len(Manoeuvre)))
        simulation = self.simulation
        since = simulation.referee.samples
        self.panel.select(manoeuvre, simulation.mean_airspeed_fps)
        for _ in range(PILOT_HZ):
            simulation.fly(self.pilot, self.panel.targets())
            if simulation.end_reason:
                break
        return self._settle(since, self.panel.selected, manoeuvre)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which manoeuvres would change a selected value. Holding always counts."""
        speed_fps = self.simulation.mean_airspeed_fps
        panel = self.panel
        held = panel.after(Manoeuvre.HOLD, speed_fps)
        return np.array([each is Manoeuvre.HOLD or panel.after(each, speed_fps) != held for each in Manoeuvre])

    def _board(self) -> Vector:
        self.panel = ManoeuvrePanel(self.cockpit)
        if self.simulation.procedure.runway:  # without one, the paper's limits on speed count every gust
            self.cockpit.rides_out_gusts = True
        return self._first_observation()


class FlatApproachEnv(_CorridorEnv):
    """`ApproachEnv` with the pilot's action, five times a second, and no pilot.

    The observation is the planner's, with the present heading, altitude and speed as the selected ones, followed by
    the attitude. The flaps and the gear follow the speed flown. Its other arguments and its ends are `ApproachEnv`'s.
    """

    def __init__(
        self,
        *,
        route: RouteChoice = 1,
        aircraft: AircraftChoice = "paper",
        wind: WindChoice = "none",
        reward: RewardChoice = "shaped",
        fuel_weight: float = 1.0,
        observation: ObservationChoice = "default",
        weight_lb: float | None = None,
        temperature_c: float | None = None,
        physics_hz: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(route, aircraft, wind, weight_lb, temperature_c, physics_hz, render_mode)
        actions = Box(-1.0, 1.0, (cockpit_of(self.fleet[0]).action_size,), np.float32)
        self._declare(choose_layout(observation, FLAT_LAYOUTS), actions, choose_terms(reward, REWARDS, fuel_weight))

    def step(self, action: Any) -> Step:
        self._require_flying()
        since = self.simulation.referee.samples
        self.simulation.step(self._continuous(action))
        state = self.cockpit.state
        self.cockpit.aim(Targets(state.heading_deg, state.altitude_ft, state.airspeed_fps))
        return self._settle(since, self.cockpit.targets)

    def _board(self) -> Vector:
        return self._first_observation()
