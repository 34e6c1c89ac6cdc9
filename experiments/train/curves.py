"""The figures of a flight that a run plots, and the wrapper that notes them in training."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, cast

import gymnasium as gym
import numpy as np

from rnp_envs import Flight
from rnp_envs.envs.base import FlightEnv

Figures = dict[str, float]

_ERRORS = {
    "error_heading_deg": "heading_deg",
    "error_altitude_ft": "altitude_ft",
    "error_airspeed_fps": "airspeed_fps",
    "offset_m": "cross_track_m",
}


def flight_figures(flight: Flight, episode_return: float) -> Figures:
    """Named so that their means over many flights are the curves."""
    return {
        "return": episode_return,
        "success_rate": float(flight.is_success),
        "fuel_lb": flight.fuel_lb,
        "flight_s": float(flight["time_s"][-1]),
        **{f"violations/{rule}": float((margins < 0).any()) for rule, margins in flight.margins.items()},
        **{
            f"errors/{name}": float(np.abs(flight[key]).mean())
            for key, name in _ERRORS.items()
            if key in flight.columns
        },
    }


def means(flights: Sequence[Figures]) -> Figures:
    names = dict.fromkeys(name for figures in flights for name in figures)
    return {name: float(np.mean([figures[name] for figures in flights if name in figures])) for name in names}


def tagged(source: str, figures: Mapping[str, float]) -> Figures:
    """TensorBoard groups by what comes before the first slash: `rollout/return`, `rollout_violations/bank`."""
    return {f"{source}{'_' if '/' in name else '/'}{name}": value for name, value in figures.items()}


class Logbook(gym.Wrapper[Any, Any, Any, Any]):
    """Appends the figures of each finished flight to a list that all the envs share."""

    def __init__(self, env: gym.Env[Any, Any], entries: list[Figures]) -> None:
        super().__init__(env)
        self._entries, self._return = entries, 0.0

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = _, reward, terminated, truncated, _ = self.env.step(action)
        self._return += float(reward)
        if terminated or truncated:
            self._entries.append(flight_figures(cast(FlightEnv, self.unwrapped).flight(), self._return))
            self._return = 0.0
        return outcome
