"""Tune the PID pilot: `python -m experiments.tune_pid` ends by printing the gains that `TUNED_GAINS` holds.

It minimises the step tests' mean settling time, subject to the limits that the learned pilot is held to. Each round
screens many tests for the hardest, then optimises the lateral loops and the vertical loops in turn on those.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import NonlinearConstraint, minimize

from rnp_envs.assessment.step_tests import SETTLE_BY_S, STEP_AT_S, STEPS, step_test
from rnp_envs.envs.control import ControlEnv
from rnp_envs.flight.record import Series
from rnp_envs.flight.state import Controls
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.pid import Pid, PidGains, PidPilot
from rnp_envs.pilot.stock_cockpit import TOLERANCES

FIRST_GUESS = PidGains(
    heading=Pid(8.8, 0.003, 0.78),
    roll=Pid(0.044, 0.0003, 0.02),
    altitude=Pid(0.076, 0.0012, 0.08),
    pitch=Pid(0.43, 0.01, 0.12),
    speed=Pid(0.155, 0.024, 0.08),
    trim_s=0.57,
    gust_s=2.7,
)


class GainGroup(NamedTuple):
    """Gains that are tuned together."""

    names: tuple[str, ...]
    channels: tuple[str, ...]  # whose settling time they set
    limits: tuple[str, ...]  # the words that mark the limits that they answer for
    evaluations: int


STAGES = (
    GainGroup(("heading", "roll"), ("heading_deg",), ("heading_deg", "bank", "aileron", "large"), 45),
    GainGroup(
        ("altitude", "pitch", "speed", "trim_s", "gust_s"),
        ("altitude_ft", "airspeed_fps"),
        ("altitude_ft", "airspeed_fps", "elevator", "throttle", "large"),
        100,
    ),
)

MAX_COUPLING = {"heading_deg": 1.5, "altitude_ft": 5.0, "airspeed_fps": 3.0}
MAX_BANK_DEG = 25.0
# The root mean square change of a control from one step to the next; a control's whole travel is 2.
MAX_CALM_ACTIVITY = 0.005
MAX_TURBULENT_ACTIVITY = 0.1
MARGIN = 0.93  # the share of each limit that tuning may use, so that fresh tests keep to it too

_STEP_AT = round(STEP_AT_S * PILOT_HZ)
_LAST_10_S = slice(-10 * PILOT_HZ, None)

Loads = dict[str, float]  # the share of each limit that a trial used


@dataclass
class _Recorded:
    pilot: PidPilot
    actions: list[Any] = field(default_factory=list)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> Any:
        action, state = self.pilot.predict(observation, state)
        self.actions.append(action)
        return action, state

    def activity(self, steps: slice) -> dict[str, float]:
        changes = np.sqrt(np.mean(np.diff(self.actions[steps], axis=0) ** 2, axis=0))
        return dict(zip(Controls._fields, changes.tolist(), strict=True))


class StepExercise(NamedTuple):
    channel: str
    seed: int
    whole_envelope: bool

    def fly(self, gains: PidGains) -> tuple[float, Loads]:
        pilot = _Recorded(PidPilot(gains))
        test = step_test(pilot, ControlEnv(), self.channel, self.seed, self.whole_envelope)
        if test.flight.end_reason:
            return test.settling_s, {f"late {self.channel}": 100.0}
        errors = {name: np.abs(test.flight[f"error_{name}"][_STEP_AT + 1 :]) / TOLERANCES[name] for name in STEPS}
        late = round(SETTLE_BY_S * PILOT_HZ) - 1
        return _smooth_settling_s(errors[self.channel]), {
            f"late {self.channel}": max(error[late:].max() for error in errors.values()),
            **{f"{self.channel} into {name}": error / MAX_COUPLING[name] for name, error in test.coupling.items()},
            **{f"calm {name}": change / MAX_CALM_ACTIVITY for name, change in pilot.activity(_LAST_10_S).items()},
            "bank": _bank_load(test.flight["bank_deg"]),
        }


class TurnExercise(NamedTuple):
    """A minute's flight: a hard turn and its reversal while the height changes, or level in severe turbulence."""

    speed_kt: float
    altitude_ft: float
    turn_deg: float = 0.0
    climb_ft: float = 0.0
    wind: str = "none"

    def fly(self, gains: PidGains) -> tuple[float, Loads]:
        pilot = _Recorded(PidPilot(gains))
        env = ControlEnv(wind=self.wind)
        memory = None
        airspeed_fps = true_airspeed_fps(self.speed_kt, self.altitude_ft)
        env.reset(seed=0, options={"heading_deg": 180, "altitude_ft": self.altitude_ft, "airspeed_fps": airspeed_fps})
        observation = env.set_target(heading_deg=180 - 3 * self.turn_deg, altitude_ft=self.altitude_ft + self.climb_ft)
        for index in range(60 * PILOT_HZ):
            if index == 6 * PILOT_HZ:
                observation = env.set_target(heading_deg=180 + self.turn_deg)
            action, memory = pilot.predict(observation, memory)
            observation, _, terminated, _, _ = env.step(action)
            if terminated:
                break
        if self.wind != "none":
            activity = pilot.activity(slice(None))
            return 0.0, {f"turbulent {name}": change / MAX_TURBULENT_ACTIVITY for name, change in activity.items()}
        flight = env.flight()
        return 0.0, {
            "late large": max(np.abs(flight[f"error_{name}"][_LAST_10_S]).max() / TOLERANCES[name] for name in STEPS),
            "bank": _bank_load(flight["bank_deg"]),
        }


Exercise = StepExercise | TurnExercise

TIMED = [StepExercise(channel, seed, False) for channel in STEPS for seed in range(4)]
TIMED += [StepExercise(channel, 4, True) for channel in STEPS]
SCREENED: list[Exercise] = [StepExercise(channel, seed, True) for channel in STEPS for seed in range(50)]
for _place in product((160, 180, 230, 275), (1500, 11_000)):
    SCREENED += [TurnExercise(*_place, 30, -400), TurnExercise(*_place, -30, 400), TurnExercise(*_place, wind="severe")]


def _smooth_settling_s(errors: Series) -> float:
    """The time for which an error of over one tolerance lies ahead, with a soft edge: an optimiser needs a slope."""
    ahead = np.maximum.accumulate(errors[::-1]) ** 12
    return float(np.sum(ahead / (1 + ahead))) / PILOT_HZ


def _bank_load(bank_deg: Series) -> float:
    """Turns are flown at 92% of the limit by design, so the margin applies to the last five degrees alone."""
    return 1 + (float(np.abs(bank_deg).max()) - MAX_BANK_DEG) / 5


def worst_loads(gains: PidGains, trials: Sequence[Exercise]) -> dict[str, tuple[float, Exercise]]:
    """For each limit, the largest share of it that any trial used, and that trial."""
    worst: dict[str, tuple[float, Exercise]] = {}
    for trial in trials:
        for limit, load in _fly(trial, gains)[1].items():
            if limit not in worst or load > worst[limit][0]:
                worst[limit] = load, trial
    return worst


@cache
def _fly(trial: Exercise, gains: PidGains) -> tuple[float, Loads]:
    return trial.fly(gains)


def optimise(gains: PidGains, stage: GainGroup, radius: float) -> PidGains:
    """Move a stage's gains, in logarithms. The first moves are by a factor of exp(`radius`)."""
    start = np.hstack([getattr(gains, name) for name in stage.names])
    timed = [step for step in TIMED if step.channel in stage.channels]
    hardest = [
        trial for limit, (load, trial) in worst_loads(gains, SCREENED).items() if load > 0.2 and _owns(stage, limit)
    ]
    trials = [*timed, *hardest]
    limits = [limit for limit in worst_loads(gains, trials) if _owns(stage, limit)]

    def moved(logs: Series) -> PidGains:
        values = iter((start * np.exp(logs)).tolist())
        changes: dict[str, Any] = {
            name: Pid(next(values), next(values), next(values)) if np.ndim(getattr(gains, name)) else next(values)
            for name in stage.names
        }
        return replace(gains, **changes)

    def settling_s(logs: Series) -> float:
        return float(np.mean([_fly(step, moved(logs))[0] for step in timed]))

    def loads(logs: Series) -> Series:
        worst = worst_loads(moved(logs), trials)
        # tanh keeps the jump into a limit cycle from swamping the optimiser's model
        return np.tanh([worst[limit][0] - MARGIN if limit in worst else np.inf for limit in limits])

    result = minimize(
        settling_s,
        np.zeros(len(start)),
        method="COBYQA",
        constraints=NonlinearConstraint(loads, -np.inf, 0.0),
        options={
            "maxfev": stage.evaluations,
            "initial_tr_radius": radius,
            "final_tr_radius": 0.01,
            "feasibility_tol": 0.02,
        },
    )
    return moved(result.x)


def _owns(stage: GainGroup, limit: str) -> bool:
    return not set(limit.split()).isdisjoint(stage.limits)


def tune(gains: PidGains = FIRST_GUESS, radii: Sequence[float] = (0.3, 0.15)) -> PidGains:
    for radius, stage in product(radii, STAGES):
        gains = optimise(gains, stage, radius)
        _report(gains)
    return gains


def _report(gains: PidGains) -> None:
    worst = worst_loads(gains, [*TIMED, *SCREENED])
    times = [np.mean([_fly(step, gains)[0] for step in TIMED if step.channel == channel]) for channel in STEPS]
    print(
        f"settling {np.round(times, 2)} s;",
        ", ".join(f"{name} {load:.0%}" for name, (load, _) in worst.items() if load > 0.5),
    )
    print(gains, flush=True)
