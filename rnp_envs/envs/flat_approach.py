"""The approach without the hierarchy: one agent moves the controls."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rnp_envs.envs.approach_base import ApproachBase
from rnp_envs.envs.approach_observations import VIEWS
from rnp_envs.envs.base import Step
from rnp_envs.errors import choose
from rnp_envs.features import Layout
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.policy import Vector

_ATTITUDE = {
    "pitch_deg": 12.0,
    "roll_rate_rad_s": 0.25,
    "pitch_rate_rad_s": 0.06,
    "alpha_deg": 8.0,
    "sideslip_deg": 2.0,
}


class FlatApproachEnv(ApproachBase):
    """`ApproachEnv` with the pilot's action, five times a second, and no pilot.

    The observation is the planner's, with the present heading, altitude and speed as the selected ones, followed by
    the attitude. The flaps and the gear follow the speed flown. Its other arguments and its ends are `ApproachEnv`'s.
    """

    def __init__(self, observation: str = "default", **settings: Any) -> None:
        self._view = choose("observation", observation, VIEWS)
        super().__init__(Layout(**self._view.layout.scales, **_ATTITUDE), Box(-1.0, 1.0, (4,), np.float32), **settings)

    def step(self, action: Any) -> Step:
        since = len(self.navigator.states)
        state = self.cockpit.fly(self._continuous(action))
        self.cockpit.targets = Targets(state.heading_deg, state.altitude_ft, state.airspeed_fps)
        self._follow()
        return self._settle(since, self.cockpit.targets)

    def _observe(self) -> Vector:
        values = self._view.read(self.navigator, self._now, self.cockpit.targets, self.cockpit.aircraft)
        return self.layout.encode([*values, *(getattr(self._now.state, name) for name in _ATTITUDE)])
