"""One flight along a procedure, from the order to fly it to what came of it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from rnp_envs.assessment.conditions import Options
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.flights import fly
from rnp_envs.assessment.go_around import GoAround, fly_missed_approach
from rnp_envs.assessment.ride import Ride, measure_ride
from rnp_envs.assessment.touchdown import Landing, fly_to_touchdown
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.flight.wind import Wind
from rnp_envs.guidance.path import Path
from rnp_envs.guidance.rules import is_stabilised
from rnp_envs.procedures.procedure import WGS84, Procedure

KEPT_TRACKS = 500  # later flights keep only their figures, so that memory stays flat
TRACK_COLUMNS = (
    *("time_s", "lat_deg", "lon_deg", "altitude_ft", "airspeed_fps", "calibrated_kt", "climb_fps", "heading_deg"),
    *("bank_deg", "pitch_deg", "flaps_deg", "gear", "thrust_lb", "fuel_used_lb", "leg", "along_m", "cross_track_m"),
    *("true_cross_track_m", "fuel_flow_lb_s", "stage", "speedbrake", "phase"),
)

_RULES_AT_A_FIX = ("fix_altitude", "fix_speed", "touchdown_")
_LEVEL_FPS = 2.5  # 150 ft/min
_LEVEL_WINDOW_S = 10.0  # the climb rate is taken over this, so that a gust does not count


@dataclass(frozen=True)
class Trial:
    """All that decides a flight, so that any process flies it alike.

    Attributes:
        procedure: None leaves it to the controller's env, or draws a random one.
        keep_track: Whether the outcome keeps the samples, which are nearly all of its size.
        decision_altitude_ft: Where it goes around. None flies on to the end.
    """

    controller: Controller
    procedure: Procedure | None
    seed: int
    options: Options = field(default_factory=dict)
    keep_track: bool = True
    temperature_c: float | None = None
    decision_altitude_ft: float | None = None

    def make_env(self) -> gym.Env[Any, Any]:
        arguments: dict[str, Any] = {"route": "random", "aircraft": self.controller.aircraft}
        arguments |= self.controller.env_kwargs
        if self.procedure is not None:
            arguments["route"] = self.procedure
        if self.temperature_c is not None:
            arguments["temperature_c"] = self.temperature_c
        return gym.make(self.controller.env_id, disable_env_checker=True, **arguments)


class Worst(NamedTuple):
    """A rule's least margin in a flight, and where that was."""

    margin: float
    place: str  # a leg, a fix or the runway
    to_go_nm: float
    seed: int


class PathError(NamedTuple):
    """The distance from the path that a flight kept within."""

    p95_m: float
    worst_m: float


@dataclass(frozen=True)
class Outcome:
    """What came of a trial. `compliant` and `end_reason` are the approach's; the figures run to the very end.

    Attributes:
        procedure: As drawn for this aircraft and wind.
        within_half_rnp: The share of the approach's time.
        flight_error: The flight technical error: from the path, by the aircraft's own sensors.
        total_error: The total system error: from the path, in truth.
        track: `TRACK_COLUMNS`, and `to_go_m` along this flight's own path.
    """

    seed: int
    procedure: Procedure
    wind: Wind
    weight_lb: float
    compliant: bool
    end_reason: str
    end_leg: str
    episode_return: float
    time_s: float
    fuel_lb: float
    track_nm: float
    level_nm: float
    end_altitude_ft: float
    end_airspeed_fps: float
    within_half_rnp: float
    flight_error: PathError
    total_error: PathError
    ride: Ride
    worst: dict[str, Worst]
    landing: Landing | None
    track: Flight | None
    path: Path | None = field(compare=False)

    @property
    def violations(self) -> list[str]:
        return [rule for rule, worst in self.worst.items() if worst.margin < 0]

    @property
    def stabilised(self) -> bool:
        return is_stabilised({rule: worst.margin for rule, worst in self.worst.items()})

    @property
    def landed(self) -> bool:
        return self.landing is not None and self.landing.end_reason == "landed"

    @property
    def faultless(self) -> bool:
        return self.compliant and (self.landing is None or self.landed)


@dataclass(frozen=True)
class MissedOutcome:
    """What came of a trial that went around."""

    seed: int
    weight_lb: float
    decision_altitude_ft: float
    go_around: GoAround
    track: Flight


def fly_trial(trial: Trial) -> Outcome:
    """Fly to the end of the approach, or to touchdown if the controller has an autoland and there is a runway."""
    env: Any = trial.make_env()
    policy = trial.controller.policy
    autoland = trial.controller.autoland
    if autoland is None:
        flight, episode_return = fly(policy, env, trial.seed, trial.options)
        landing = None
    else:
        flight, episode_return, landing = fly_to_touchdown(policy, autoland, env, trial.seed, trial.options)
    procedure = env.unwrapped.simulation.procedure
    path = env.unwrapped.simulation.path
    judged = np.isfinite(flight.margins["rnp"])
    flight_error_m = np.abs(flight["cross_track_m"][judged])
    total_error_m = np.abs(flight["true_cross_track_m"][judged])
    rnp_m = np.array([leg.rnp_nm * M_PER_NM for leg in procedure.legs])[flight["leg"][judged].astype(int)]
    steps_nm = steps_m(flight) / M_PER_NM
    return Outcome(
        trial.seed,
        procedure,
        flight.wind,
        weight_lb=_first_weight_lb(trial, flight),
        compliant=flight.is_success,
        end_reason=str(flight.end_reason),
        end_leg=procedure.leg_name(int(flight["leg"][-1])),
        episode_return=episode_return,
        time_s=float(flight["time_s"][-1]),
        fuel_lb=flight.fuel_lb,
        track_nm=float(steps_nm.sum()),
        level_nm=float(steps_nm[_is_level(flight)[1:]].sum()),
        end_altitude_ft=float(flight["altitude_ft"][-1]),
        end_airspeed_fps=float(flight["airspeed_fps"][-1]),
        within_half_rnp=float(np.mean(total_error_m <= rnp_m / 2)),
        flight_error=_path_error(flight_error_m),
        total_error=_path_error(total_error_m),
        ride=measure_ride(flight, procedure.terrain_ft),
        worst={rule: _worst(flight, rule, procedure, path, trial.seed) for rule in flight.margins},
        landing=landing,
        track=_track(flight, to_go_m=path.length_m - flight["along_m"]) if trial.keep_track else None,
        path=path if trial.keep_track else None,
    )


def fly_go_around(trial: Trial) -> MissedOutcome:
    assert trial.decision_altitude_ft is not None
    flight, go_around = fly_missed_approach(
        trial.controller.policy, trial.make_env(), trial.seed, trial.options, trial.decision_altitude_ft
    )
    weight_lb = _first_weight_lb(trial, flight)
    return MissedOutcome(trial.seed, weight_lb, trial.decision_altitude_ft, go_around, _track(flight))


def steps_m(flight: Flight) -> Series:
    """The distance over the ground from each sample to the next."""
    lon_deg = flight["lon_deg"]
    lat_deg = flight["lat_deg"]
    return WGS84.inv(lon_deg[:-1], lat_deg[:-1], lon_deg[1:], lat_deg[1:])[2]


def _first_weight_lb(trial: Trial, flight: Flight) -> float:
    return float(trial.options.get("weight_lb", round(flight["weight_lb"][0], -1)))


def _track(flight: Flight, **more: Series) -> Flight:
    return replace(flight, columns={name: flight[name].copy() for name in TRACK_COLUMNS} | more)


def _path_error(errors_m: Series) -> PathError:
    return PathError(float(np.percentile(errors_m, 95)), float(errors_m.max()))


def _is_level(flight: Flight) -> np.ndarray:
    time_s = flight["time_s"]
    before_ft = np.interp(time_s - _LEVEL_WINDOW_S / 2, time_s, flight["altitude_ft"])
    after_ft = np.interp(time_s + _LEVEL_WINDOW_S / 2, time_s, flight["altitude_ft"])
    return np.abs(after_ft - before_ft) < _LEVEL_FPS * _LEVEL_WINDOW_S


def _worst(flight: Flight, rule: str, procedure: Procedure, path: Path, seed: int) -> Worst:
    sample = int(np.nanargmin(flight.margins[rule]))
    along_m = float(flight["along_m"][sample])
    fix = int(np.abs(np.subtract(path.fix_along_m, along_m)).argmin())
    if rule.startswith(_RULES_AT_A_FIX):
        place = procedure.fixes[fix].name
    elif rule == "gradient":  # judged on leaving the leg
        place = procedure.leg_name(max(fix - 1, 0))
    else:
        place = procedure.leg_name(int(flight["leg"][sample]))
    return Worst(float(flight.margins[rule][sample]), place, max(path.length_m - along_m, 0.0) / M_PER_NM, seed)
