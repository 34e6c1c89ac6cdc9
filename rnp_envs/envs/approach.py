"""The planner's env: steer a frozen pilot along a procedure."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rnp_envs.envs.approach_base import ApproachBase
from rnp_envs.envs.approach_observations import VIEWS
from rnp_envs.envs.base import Step
from rnp_envs.errors import InputError, choose
from rnp_envs.pilot.envelope import PILOT_HZ
from rnp_envs.pilot.loading import PilotChoice, load_pilot
from rnp_envs.pilot.manoeuvres import Autopilot, Manoeuvre
from rnp_envs.policy import Vector


class ApproachEnv(ApproachBase):
    """Pick one manoeuvre a second, from the first fix of a procedure to its end.

    Action: left, right (10 degrees), climb, descend (30 ft), accelerate, decelerate (20 ft/s) or hold.

    Observation: `env.layout.names`, squashed to between -1 and 1.

    Reward: "shaped" charges for leaving the corridor, for thin margins and for fuel. "r1" and "r2" are Eq. 25.

    Ends: terminated with "arrived" (abeam the last fix, or 200 ft above the threshold), "left_area", "ground" or
    "lost_control"; truncated with "time_limit". It is a success if it arrives and broke no rule at any pilot step.
    The last `info` lists the broken rules as `violations`.

    Args:
        route: A bundled route's name, a route file, a `Procedure`, or "random" for a new one in every episode.
        wind: A level's name or a `Wind`.
        pilot: None for the bundled one, a run's folder, a `policy.npz`, or a model.
        fuel_weight: Scales the reward's fuel term; 0 removes it.
        weight_lb: By default 126,000, or drawn for each random procedure.
        observation: "default", or "paper" for the paper's twelve features.

    Reset options: `wind` and `weight_lb` replace the env's for this episode.
    """

    def __init__(self, pilot: PilotChoice = None, observation: str = "default", **settings: Any) -> None:
        self._view = choose("observation", observation, VIEWS)
        super().__init__(self._view.layout, Discrete(len(Manoeuvre)), **settings)
        self.pilot = load_pilot(pilot)

    def step(self, action: Any) -> Step:
        manoeuvre = _manoeuvre(action)
        autopilot, since = self.autopilot, len(self.navigator.states)
        autopilot.select(manoeuvre, self._now.mean_airspeed_fps)
        for _ in range(PILOT_HZ):
            autopilot.step()
            if self._follow():
                break
        return self._settle(since, autopilot.selected, manoeuvre)

    def _board(self) -> None:
        self.autopilot = Autopilot(self.pilot, self.cockpit)

    def _observe(self) -> Vector:
        values = self._view.read(self.navigator, self._now, self.autopilot.selected, self.cockpit.aircraft)
        return self.layout.encode(values)


def _manoeuvre(action: Any) -> Manoeuvre:
    try:
        return Manoeuvre(np.asarray(action).item())
    except ValueError:
        raise InputError(f"an action must be a whole number from 0 to {len(Manoeuvre) - 1}, not {action!r}") from None
