"""The learned pilot against the PID one: step tests, success against the task interval, and the coupling run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from experiments.reproduce import plots
from experiments.reproduce.bench import Bench, Figures
from rnp_envs.assessment.controller import CONTROL, Controller
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.pilot_tests import examine_pilot
from rnp_envs.assessment.step_tests import STEPS, step_test, summarise
from rnp_envs.envs.control import ControlEnv
from rnp_envs.flight.record import Flight
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.pid import PAPER_GAINS, PidPilot
from rnp_envs.pilot.stock_cockpit import TOLERANCES
from rnp_envs.policy import Policy, Vector
from rnp_policies.evaluation.controllers import load_controller

_PAPER_START = {"heading_deg": 100.0, "altitude_ft": 5000.0, "airspeed_fps": 450.0}  # Table 3
_COUPLING_INTERVAL_S = 80.0
_COUPLING_LEVELS = (0, 1, 0, -1)
_FARTHEST_LEVEL = 2  # steps from the start; a third step of speed would leave the envelope
_ZEROED = {
    "Learned, task ID zeroed": ("heading_task", "altitude_task", "velocity_task"),
    "Learned, guidance zeroed": ("bank_gap_deg", "climb_gap_fps", "wanted_climb_fps"),
}


@dataclass(frozen=True)
class _Blinkered:
    """A pilot that sees some of its features as zero, to show what it relies on."""

    pilot: Any
    zeroed: Sequence[str]

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]:
        seen = observation.copy()
        seen[self._indices] = 0.0
        return self.pilot.predict(seen, state, episode_start, deterministic)

    @cached_property
    def _indices(self) -> list[int]:
        return [index for index, name in enumerate(getattr(self.pilot, "features", ())) if name in self.zeroed]


def measure(bench: Bench) -> Figures:
    controllers = {
        "Learned pilot": bench.pilot(),
        "Tuned PID": load_controller("pid"),
        "Table 5 PID": Controller("Table 5", PidPilot(PAPER_GAINS), CONTROL),
    }
    rivals = dict(list(controllers.items())[:2])
    tested = {name: controller.policy for name, controller in controllers.items()}
    tested |= {name: _Blinkered(bench.pilot().policy, features) for name, features in _ZEROED.items()}
    keys = [(name, False) for name in tested] + [(name, True) for name in rivals]
    cases = [(tested[name], bench.settings.step_tests, whole) for name, whole in keys]
    examined = bench.spread(_examine, cases, "Step tests")
    intervals = success_by_interval(bench, {name: (controller, list(STEPS)) for name, controller in rivals.items()})
    responses = {
        name: [
            step_test(controller.policy, ControlEnv(**controller.env_kwargs), channel, TEST_SEED).flight
            for channel in STEPS
        ]
        for name, controller in controllers.items()
    }
    coupling = {
        channel: fly_levels(bench.pilot(), channel, _COUPLING_INTERVAL_S, _COUPLING_LEVELS) for channel in STEPS
    }
    plots.save(plots.step_responses(responses), bench.results / "step-responses.png")
    plots.save(plots.intervals(intervals), bench.results / "intervals.png")
    plots.save(plots.coupling(coupling), bench.results / "coupling.png")
    return {
        "tests": [{"pilot": name, "whole": whole, **row} for (name, whole), row in zip(keys, examined, strict=True)],
        "intervals": intervals,
        "coupling_run": {
            moved: {other: float(np.abs(flight[f"error_{other}"]).max()) for other in STEPS if other != moved}
            for moved, flight in coupling.items()
        },
    }


def success_by_interval(bench: Bench, pilots: Mapping[str, tuple[Controller, Sequence[str]]]) -> Figures:
    """For each pilot and each of its channels, the share of tasks met at each interval."""
    intervals_s = bench.settings.intervals_s
    count = bench.settings.step_tests
    cases = [
        (controller, channel, each, count)
        for controller, own in pilots.values()
        for channel in own
        for each in intervals_s
    ]
    shares = iter(bench.spread(share_met, cases, "Task intervals"))
    rates = {
        name: {channel: [next(shares) for _ in intervals_s] for channel in own} for name, (_, own) in pilots.items()
    }
    return {"intervals_s": intervals_s, "tasks": count, "rates": rates}


def share_met(controller: Controller, channel: str, interval_s: float, count: int) -> float:
    """A task is met if all three errors are within their tolerances as the next one is set."""
    rng = np.random.default_rng(TEST_SEED)
    levels = [0]
    for _ in range(count):
        levels.append(rng.choice([each for each in (levels[-1] - 1, levels[-1] + 1) if abs(each) <= _FARTHEST_LEVEL]))
    flight = fly_levels(controller, channel, interval_s, levels[1:])
    steps = round(interval_s * PILOT_HZ)
    within = [np.abs(flight[f"error_{name}"][steps::steps]) <= limit for name, limit in TOLERANCES.items()]
    return int(np.all(within, axis=0).sum()) / count


def fly_levels(controller: Controller, channel: str, interval_s: float, levels: Iterable[int]) -> Flight:
    """From the paper's start, hold one target at each level in turn. A level is a number of steps from the start."""
    env = ControlEnv(**controller.env_kwargs, episode_s=1e9)
    memory = None
    env.reset(seed=TEST_SEED, options=dict(_PAPER_START))
    for level in levels:
        observation = env.set_target(**{channel: _PAPER_START[channel] + level * STEPS[channel]})
        for _ in range(round(interval_s * PILOT_HZ)):
            action, memory = controller.policy.predict(observation, memory, deterministic=True)
            observation, _, terminated, _, _ = env.step(action)
            if terminated:
                return env.flight()
    return env.flight()


def _examine(pilot: Policy, count: int, whole_envelope: bool) -> Figures:
    results = examine_pilot(pilot, count, whole_envelope, jobs=1)
    return {
        "channels": summarise(results.tests),
        "lost": sum(test.flight.end_reason is not None for test in results.tests),
        "checks": [check._asdict() | {"passed": check.passed} for check in results.checks],
    }
