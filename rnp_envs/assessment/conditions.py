"""The weather and the weights in which a procedure is flown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.errors import require_number
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.wind import MAX_WIND_KT, Wind, as_weather, draw_wind
from rnp_envs.procedures.procedure import Entry, Procedure

Options = dict[str, Any]  # of an env's reset

_STEADY_WIND_KT = 15.0  # 9 kt at 10 m, just within the 10 kt of tailwind that a landing allows
_EPISODES_WITH_RUNWAY = 20
_EPISODES_WITHOUT = 50
_GOLDEN_ANGLE_DEG = 137.508  # its multiples spread evenly round the compass


@dataclass(frozen=True)
class Conditions:
    """What is None suits the procedure.

    With a runway that is 20 flights in light turbulence and a steady wind, at three weights in turn. Without one it is
    50 flights in calm air at the env's own weight.

    Attributes:
        steady_wind_kt: The wind aloft. Its direction steps once round the compass, from a headwind for landing on
            the first test seed. A `wind` that is calm, or has a steady wind of its own, keeps it unless this is given.
        temperature_c: At the airport; by default the standard one.
        missed_approaches: Extra flights that go around, if the procedure and the controller allow.
        entries: For some seeds, the state at the first fix.
    """

    episodes: int | None = None
    wind: str | Wind | None = None
    steady_wind_kt: float | None = None
    weight_lb: float | None = None
    first_seed: int = TEST_SEED
    temperature_c: float | None = None
    missed_approaches: int = 0
    entries: Mapping[int, Entry] = field(default_factory=dict)

    def __post_init__(self) -> None:
        as_weather(self.wind or "none")
        Atmosphere.reported(self.temperature_c, 0.0)
        if self.steady_wind_kt is not None:
            require_number("steady_wind_kt", self.steady_wind_kt, 0, MAX_WIND_KT)

    def reset_options(self, procedure: Procedure | None, aircraft: AircraftType) -> dict[int, Options]:
        """For each seed. A procedure of None stands for random ones."""
        episodes = self.episodes
        if episodes is None:
            episodes = _EPISODES_WITH_RUNWAY if procedure and procedure.runway else _EPISODES_WITHOUT
        return self._options(procedure, aircraft, range(self.first_seed, self.first_seed + episodes))

    def go_around_options(self, procedure: Procedure, aircraft: AircraftType) -> dict[int, Options]:
        """The same for the missed approaches, whose seeds follow the others'."""
        first = self.first_seed + len(self.reset_options(procedure, aircraft))
        return self._options(procedure, aircraft, range(first, first + self.missed_approaches))

    def _options(self, procedure: Procedure | None, aircraft: AircraftType, seeds: range) -> dict[int, Options]:
        runway = procedure.runway if procedure else None
        weather = self.wind or ("light" if runway else "none")
        steady_kt = self.steady_wind_kt
        if steady_kt is None and runway and _is_turbulence_alone(weather):
            steady_kt = _STEADY_WIND_KT
        offset = self.first_seed - TEST_SEED
        first_deg = offset * _GOLDEN_ANGLE_DEG + (runway.heading_deg if runway else 0.0)
        weights_lb = np.linspace(aircraft.max_landing_weight_lb, aircraft.min_weight_lb, 3).tolist()

        options: dict[int, Options] = {seed: {"wind": weather} for seed in seeds}
        for index, (seed, own) in enumerate(options.items()):
            if steady_kt is not None:
                gusts = draw_wind(weather, np.random.default_rng(seed))
                own["wind"] = replace(gusts, speed_kt=steady_kt, from_deg=(first_deg + 360 * index / len(seeds)) % 360)
            if self.weight_lb is not None:
                own["weight_lb"] = aircraft.require_weight(self.weight_lb)
            elif runway:
                own["weight_lb"] = weights_lb[(offset + index) % len(weights_lb)]
            if seed in self.entries:
                own["entry"] = self.entries[seed]
        return options


def _is_turbulence_alone(wind: str | Wind) -> bool:
    weather = as_weather(wind)
    if isinstance(weather, Wind):
        return weather.turbulence_kt > 0 and weather.speed_kt == 0
    return wind != "random"
