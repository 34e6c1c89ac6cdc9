"""Full landings in JSBSim: the cases, one landing of each, and what many add up to."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rnp_envs import Flight, Runway
from rnp_envs.assessment.flights import TEST_SEED, fly
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.envs.landing_rules import Touchdown
from rnp_envs.envs.landing_starts import LandingStart
from rnp_envs.flight.fleet import FLEET
from rnp_envs.flight.units import M_PER_FT
from rnp_policies.autoland import Autoland
from rnp_policies.autoland.couplers import SIGNALS, NetworkCoupler

TRACKS = 25  # how many of a case's first landings keep their samples
_ABOVE_FLARE_M = 30.0
_OFF_SLOPE_M = 30.0

Setup = tuple[LandingEnv, dict[str, Any]]  # an env and its reset options
Case = Callable[[Runway, int], Setup]


def default_winds(runway: Runway, seed: int) -> Setup:
    return LandingEnv(runway), {}


def of_type(aircraft: str, runway: Runway, seed: int) -> Setup:
    return LandingEnv(runway, aircraft=aircraft), {}


def off_the_slope(runway: Runway, seed: int) -> Setup:
    """Any type, from the farthest above or below the glide path that the default starts reach."""
    aircraft = ("paper", *FLEET)[seed // 2 % (len(FLEET) + 1)]
    return LandingEnv(runway, aircraft=aircraft), {"path_error_m": _OFF_SLOPE_M if seed % 2 else -_OFF_SLOPE_M}


def zeroed(autoland: Autoland) -> Autoland:
    """The same, with a coupler whose command is always zero."""
    return replace(autoland, coupler=NetworkCoupler(((np.zeros((len(SIGNALS), 1)), np.zeros(1)),)))


def calm(runway: Runway, seed: int) -> Setup:
    return LandingEnv(runway, wind="none"), {}


def severe(runway: Runway, seed: int) -> Setup:
    return LandingEnv(runway, wind="severe"), {}


def crosswind(runway: Runway, seed: int) -> Setup:
    """25 kt from either side, with the default head or tail wind."""
    return LandingEnv(runway), {"crosswind_kt": 25.0 if seed % 2 else -25.0}


def hand_over(runway: Runway, seed: int) -> Setup:
    """An untidy arrival between 1,000 and 500 ft, in the default winds, at a runway of any height and slope."""
    draw = np.random.default_rng([seed, 1]).uniform
    runway = replace(
        runway,
        elevation_ft=draw(0, 7000),
        heading_deg=draw(0, 360),
        glide_angle_deg=draw(2.5, 4.2),
        crossing_height_ft=draw(40, 60),
    )
    arrival = {
        "height_ft": draw(500, 1000),
        "speed_kt": draw(155, 165),
        "path_error_m": draw(-60, 60) * M_PER_FT,
        "offset_m": draw(-100, 100),
        "track_error_deg": draw(-10, 10),
    }
    env = LandingEnv(runway)
    env.reset(seed=seed, options=arrival)
    return env, {"state": env.aircraft.state._replace(bank_deg=draw(-10, 10)), "wind": env.flight().wind}


@dataclass(frozen=True)
class SampledLanding:
    seed: int
    end_reason: str
    touchdown: Touchdown | None
    figures: dict[str, float]
    track: Flight | None

    @property
    def is_safe(self) -> bool:
        return self.end_reason == "landed"

    def row(self) -> dict[str, Any]:
        touchdown = {f"touchdown_{name}": getattr(self.touchdown, name, None) for name in Touchdown._fields}
        return {"seed": self.seed, "is_success": self.is_safe, "end_reason": self.end_reason} | self.figures | touchdown


def land(autoland: Autoland, case: Case, runway: Runway, seed: int) -> SampledLanding:
    env, options = case(runway, seed)
    flight, _ = fly(autoland, env, seed, options)
    on_glide = flight["wheel_height_m"] > _ABOVE_FLARE_M
    figures = {
        "weight_lb": float(flight["weight_lb"][0]),
        "wind_aloft_kt": flight.wind.speed_kt,
        "wind_from_deg": flight.wind.from_deg,
        "fuel_lb": flight.fuel_lb,
        "path_error_ft": float(np.abs(flight["path_error_m"][on_glide]).max(initial=0.0)) / M_PER_FT,
    }
    track = flight if seed < TEST_SEED + TRACKS else None
    return SampledLanding(seed, str(flight.end_reason), Touchdown.of(flight), figures, track)


def summarise(case: str, landings: Sequence[SampledLanding]) -> dict[str, Any]:
    failures = Counter(each.end_reason for each in landings if not each.is_safe)
    row: dict[str, Any] = {"case": case, "landings": len(landings), "safe": len(landings) - failures.total()}
    row["worst_path_error_ft"] = max(each.figures["path_error_ft"] for each in landings)
    if touchdowns := [each.touchdown for each in landings if each.touchdown]:
        distance_m, offset_m, sink_mps, bank_deg, *_ = np.transpose(touchdowns)
        row |= {
            "nearest_m": distance_m.min(),
            "farthest_m": distance_m.max(),
            "mean_sink_mps": sink_mps.mean(),
            "worst_sink_mps": sink_mps.max(),
            "worst_offset_m": np.abs(offset_m).max(),
            "worst_bank_deg": np.abs(bank_deg).max(),
        }
    return row | {"failures": ", ".join(f"{count} {reason}" for reason, count in failures.most_common())}


def largest_gap_m(autoland: Autoland, runway: Runway, smooth_capture: bool) -> float | None:
    """The paper's accuracy test in JSBSim: calm air, no flare, and from up to 100 m off a slope that is 450 m high.

    It is None if any run fails to reach the ground.
    """
    autoland = replace(autoland, flare=None, smooth_capture=smooth_capture)
    start = {"weight_lb": LandingStart.weight_lb, "height_ft": 450 / M_PER_FT, "offset_m": 0, "track_error_deg": 0}
    env = LandingEnv(runway, wind="none")
    flights = [fly(autoland, env, 0, start | {"path_error_m": d0_m})[0] for d0_m in range(-100, 101, 25)]
    if not all(map(Touchdown.of, flights)):
        return None
    return max(abs(float(flight["path_error_m"][-1])) for flight in flights)
