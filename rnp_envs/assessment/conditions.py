"""The winds and weights in which a procedure is flown."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.errors import require_number
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.wind import MAX_WIND_KT, Wind, as_weather, draw_wind
from rnp_envs.procedures.procedure import Procedure

_STEADY_WIND_KT = 15.0  # 9 kt at 10 m, just within the 10 kt of tailwind that a landing allows
_WEIGHTS_LB = (
    PAPER.max_landing_weight_lb,
    (PAPER.min_weight_lb + PAPER.max_landing_weight_lb) / 2,
    PAPER.min_weight_lb,
)


@dataclass(frozen=True)
class Conditions:
    """What is None suits the procedure.

    With a runway that is 20 flights in light turbulence and a steady wind, at three weights in turn. Without one it is
    50 flights in calm air at the env's own weight.

    Attributes:
        steady_wind_kt: The wind aloft. Its direction steps once round the compass, starting as a headwind for landing.
            A `wind` that is calm, or brings a steady wind of its own, stays as it is unless this is given.
    """

    episodes: int | None = None
    wind: str | Wind | None = None
    steady_wind_kt: float | None = None
    weight_lb: float | None = None
    first_seed: int = TEST_SEED

    def __post_init__(self) -> None:
        as_weather(self.wind or "none")
        if self.steady_wind_kt is not None:
            require_number("steady_wind_kt", self.steady_wind_kt, 0, MAX_WIND_KT)
        if self.weight_lb is not None:
            require_number("weight_lb", self.weight_lb, PAPER.min_weight_lb, PAPER.max_landing_weight_lb)

    def reset_options(self, procedure: Procedure | None) -> dict[int, dict[str, Any]]:
        """For each seed. A procedure of None stands for random ones."""
        runway = procedure.runway if procedure else None
        episodes = self.episodes or (20 if runway else 50)
        weather = self.wind or ("light" if runway else "none")
        steady_kt = self.steady_wind_kt
        is_calm = as_weather(weather) == Wind()
        has_own = weather == "random" or (isinstance(weather, Wind) and weather.speed_kt > 0)
        if steady_kt is None and runway and not is_calm and not has_own:
            steady_kt = _STEADY_WIND_KT

        options = {}
        for index, seed in enumerate(range(self.first_seed, self.first_seed + episodes)):
            wind, weight_lb = weather, self.weight_lb
            if steady_kt is not None:
                from_deg = ((runway.heading_deg if runway else 0.0) + 360 * index / episodes) % 360
                wind = replace(draw_wind(weather, np.random.default_rng(seed)), speed_kt=steady_kt, from_deg=from_deg)
            if weight_lb is None and runway:
                weight_lb = _WEIGHTS_LB[index % len(_WEIGHTS_LB)]
            options[seed] = {"wind": wind} if weight_lb is None else {"wind": wind, "weight_lb": weight_lb}
        return options
