"""The figures of a flight that a run plots, and the wrapper that notes them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, SupportsFloat, cast

import gymnasium as gym
import numpy as np

from rnp_envs import Flight
from rnp_envs.envs.base import FlightEnv

Scalars = dict[str, float]

_ERRORS = {
    "error_heading_deg": "heading_deg",
    "error_altitude_ft": "altitude_ft",
    "error_airspeed_fps": "airspeed_fps",
    "cross_track_m": "cross_track_m",
}
_ZERO_IF_ABSENT = ("violations/", "ends/", "reward_terms/")  # so that each is a mean over all the flights
_SB3_TAGS = {
    "rollout": {"return": "rollout/ep_rew_mean", "episode_steps": "rollout/ep_len_mean"},
    "validation": {
        "return": "eval/mean_reward",
        "episode_steps": "eval/mean_ep_length",
        "success_rate": "eval/success_rate",
    },
}


class FlightLog(gym.Wrapper[Any, Any, Any, Any]):
    """Appends the figures of each finished flight to a list, which several envs may share."""

    def __init__(self, env: gym.Env[Any, Any], entries: list[Scalars]) -> None:
        super().__init__(env)
        self._entries = entries
        self._sums: Scalars = defaultdict(float)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = _, reward, terminated, truncated, info = self.env.step(action)
        self._sums["return"] += float(reward)
        self._sums["episode_steps"] += 1
        for term, value in info.get("reward_terms", {}).items():
            self._sums[f"reward_terms/{term}"] += float(value)
        if terminated or truncated:
            self._entries.append({**self._sums, **flight_figures(cast(FlightEnv, self.unwrapped).flight())})
            self._sums.clear()
        return outcome


def flight_figures(flight: Flight) -> Scalars:
    """Named so that their means over many flights are the curves. As in a report, only a success counts for fuel."""
    figures = {
        "success_rate": float(flight.is_success),
        "flight_s": float(flight["time_s"][-1]),
        f"ends/{flight.end_reason}": 1.0,
    }
    if flight.is_success:
        figures["fuel_lb"] = float(flight.fuel_lb)
    for rule, margins in flight.margins.items():
        figures[f"violations/{rule}"] = float((margins < 0).any())
    for column, name in _ERRORS.items():
        if column in flight.columns:
            figures[f"errors/{name}"] = float(np.abs(flight[column]).mean())
    return figures


def means(flights: Sequence[Scalars]) -> Scalars:
    figures = {}
    for name in dict.fromkeys(name for flight in flights for name in flight):
        values = [flight[name] for flight in flights if name in flight]
        figures[name] = sum(values) / len(flights) if name.startswith(_ZERO_IF_ABSENT) else fmean(values)
    return figures


class Tags:
    """TensorBoard's names for the figures of one source: "rollout" or "validation"."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: Scalars = {}

    def of(self, figures: Mapping[str, float]) -> Scalars:
        """Ours, such as `rollout/return` and `rollout_violations/bank`, and SB3's for the same figures."""
        if not figures:
            return {}
        self._seen |= {name: 0.0 for name in figures if name.startswith(_ZERO_IF_ABSENT)}
        tags = {tag: figures[name] for name, tag in _SB3_TAGS[self._source].items() if name in figures}
        for name, value in {**self._seen, **figures}.items():
            separator = "_" if "/" in name else "/"  # TensorBoard groups by what comes before the first slash
            tags[f"{self._source}{separator}{name}"] = value
        return tags
