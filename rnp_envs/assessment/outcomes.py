"""One flight along a procedure, from the order to fly it to what came of it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np

from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.flights import fly
from rnp_envs.assessment.touchdown import Landing, fly_to_touchdown
from rnp_envs.envs.landing_rules import TOUCHDOWN_RULES
from rnp_envs.envs.procedure_env import ProcedureEnv
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.flight.wind import Wind
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.procedure import Procedure

KEPT_TRACKS = 500  # later flights keep only their figures, so that memory stays flat
TRACK_COLUMNS = (
    *("time_s", "lat_deg", "lon_deg", "altitude_ft", "airspeed_fps", "calibrated_kt", "climb_fps", "heading_deg"),
    *("bank_deg", "pitch_deg", "flaps_deg", "gear", "thrust_lb", "fuel_used_lb", "leg", "along_m", "cross_track_m"),
)


@dataclass(frozen=True)
class Trial:
    """All that decides a flight, so that any process flies it alike.

    Attributes:
        procedure: None draws a random one.
        options: The env's reset options.
        keep_track: Whether the outcome keeps the samples, which are nearly all of its size.
    """

    controller: Controller
    procedure: Procedure | None
    seed: int
    options: dict[str, Any] = field(default_factory=dict)
    keep_track: bool = True

    def make_env(self) -> gym.Env[Any, Any]:
        arguments = {**self.controller.env_kwargs, "route": self.procedure or "random"}
        return gym.make(self.controller.env_id, disable_env_checker=True, **arguments)


class Worst(NamedTuple):
    """A rule's least margin in a flight, and where that was."""

    margin: float
    place: str  # a leg, a fix or the runway
    to_go_nm: float
    seed: int


@dataclass(frozen=True)
class Outcome:
    """What came of a trial. `compliant` and `end_reason` are the approach's; the figures run to the very end."""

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
    end_altitude_ft: float
    end_airspeed_fps: float
    within_half_rnp: float  # the share of the approach's time
    worst: dict[str, Worst]
    landing: Landing | None
    track: Flight | None

    @property
    def violations(self) -> list[str]:
        return [rule for rule, worst in self.worst.items() if worst.margin < 0]

    @property
    def landed(self) -> bool:
        return self.landing is not None and self.landing.end_reason == "landed"

    @property
    def faultless(self) -> bool:
        return self.compliant and (self.landing is None or self.landed)


def fly_trial(trial: Trial) -> Outcome:
    """Fly to the end of the approach, or to touchdown if the controller has an autoland and there is a runway."""
    env = trial.make_env()
    policy = trial.controller.policy
    autoland = trial.controller.autoland
    if autoland is None:
        flight, episode_return = fly(policy, env, trial.seed, trial.options)
        landing = None
    else:
        flight, episode_return, landing = fly_to_touchdown(policy, autoland, env, trial.seed, trial.options)
    simulation = cast(ProcedureEnv, env.unwrapped).simulation
    procedure, judged = simulation.procedure, np.isfinite(flight.margins["rnp"])
    return Outcome(
        trial.seed,
        procedure,
        flight.wind,
        weight_lb=round(float(flight["weight_lb"][0]), -1),
        compliant=flight.is_success,
        end_reason=str(flight.end_reason),
        end_leg=procedure.leg_name(int(flight["leg"][-1])),
        episode_return=episode_return,
        time_s=float(flight["time_s"][-1]),
        fuel_lb=flight.fuel_lb,
        end_altitude_ft=float(flight["altitude_ft"][-1]),
        end_airspeed_fps=float(flight["airspeed_fps"][-1]),
        # Within half the RNP, the margin to the RNP is the larger part of it.
        within_half_rnp=float(np.mean((flight.margins["rnp"] >= np.abs(flight["cross_track_m"]))[judged])),
        worst={rule: _worst(flight, rule, procedure, simulation.path, trial.seed) for rule in flight.margins},
        landing=landing,
        track=replace(flight, columns={name: flight[name].copy() for name in TRACK_COLUMNS})
        if trial.keep_track
        else None,
    )


def _worst(flight: Flight, rule: str, procedure: Procedure, path: Path, seed: int) -> Worst:
    sample = int(np.nanargmin(flight.margins[rule]))
    along_m = float(flight["along_m"][sample])
    fix = int(np.abs(np.subtract(path.fix_along_m, along_m)).argmin())
    if rule in ("fix_altitude", "fix_speed") or rule in TOUCHDOWN_RULES:
        place = procedure.fixes[fix].name
    else:  # a leg's gradient is judged on leaving it
        place = procedure.leg_name(max(fix - 1, 0) if rule == "gradient" else int(flight["leg"][sample]))
    return Worst(float(flight.margins[rule][sample]), place, max(path.length_m - along_m, 0.0) / M_PER_NM, seed)
