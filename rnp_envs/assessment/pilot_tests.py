"""A pilot's examination: the step tests, and three manoeuvres that every approach asks of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.statistics import wilson_interval
from rnp_envs.assessment.step_tests import STEPS, StepTest, step_test, summarise
from rnp_envs.envs.control import ControlEnv
from rnp_envs.features import act
from rnp_envs.flight.aircraft import STOCK_PHYSICS_HZ
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Series, to_columns
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.loading import Pilot, load_pilot
from rnp_envs.pilot.manoeuvres import Manoeuvre, ManoeuvrePanel
from rnp_envs.policy import Policy

_MANOEUVRE_S = 60


class Check(NamedTuple):
    name: str
    title: str
    value: float | None  # None if the pilot lost control
    low: float
    high: float

    @property
    def passed(self) -> bool:
        return self.value is not None and self.low <= self.value <= self.high


_CHECKS = (
    Check("descent_sink_fps", "30 ft/s descent: sink rate (ft/s)", None, 29.0, 31.0),
    # The drag of a steady descent at this rate takes 0.22.
    Check("descent_thrust_share", "30 ft/s descent: thrust (share of level flight's)", None, 0.0, 0.3),
    Check("slowing_fps2", "Slowing: deceleration (ft/s²)", None, 1.5, 10.0),
    Check("slowing_fuel_flow", "Slowing: fuel flow (times idle)", None, 0.0, 1.05),
    Check("turn_bank_deg", "40° turn: steepest bank (deg)", None, 20.0, 25.0),
    Check("turn_deg", "40° turn: heading gained (deg)", None, 39.0, 41.0),
)


@dataclass(frozen=True)
class PilotResults:
    """`tests` holds the channels one after the other, each over `seeds`."""

    seeds: range
    whole_envelope: bool
    tests: list[StepTest]
    checks: list[Check]

    def metrics(self, channels: Sequence[str] = tuple(STEPS)) -> dict[str, Any]:
        """The success rate counts the tests of `channels`, so that a single-task pilot is judged on its task."""
        passed = [test.passed for test in self.tests if test.channel in channels]
        return {
            "episodes": len(passed),
            "success_rate": sum(passed) / len(passed),
            "success_interval": list(wilson_interval(sum(passed), len(passed))),
            "whole_envelope": self.whole_envelope,
            "step_tests": summarise(self.tests),
            "manoeuvres": {check.name: {"value": check.value, "passed": check.passed} for check in self.checks},
        }


def examine_pilot(
    policy: Policy,
    episodes: int,
    whole_envelope: bool = False,
    physics_hz: int = STOCK_PHYSICS_HZ,
    first_seed: int = TEST_SEED,
    jobs: int | None = None,
) -> PilotResults:
    """`episodes` step tests in each channel, and the manoeuvres."""
    pilot = load_pilot(policy)
    env_kwargs: dict[str, Any] = {"observation": pilot.layout.names, "physics_hz": physics_hz, "episode_s": 1000}
    seeds = range(first_seed, first_seed + episodes)
    cases = [(channel, seed) for channel in STEPS for seed in seeds]
    tests = on_all_cores(partial(_step_test, policy, env_kwargs, whole_envelope), cases, jobs)
    return PilotResults(seeds, whole_envelope, tests, check_manoeuvres(pilot, ControlEnv(**env_kwargs)))


def check_manoeuvres(pilot: Pilot, env: ControlEnv, altitude_ft: float = 6000.0) -> list[Check]:
    """Each is flown as a planner would order it, in calm air."""
    descent = _fly(pilot, env, altitude_ft, 400.0, [Manoeuvre.DESCEND] * _MANOEUVRE_S)
    slowing = _fly(pilot, env, altitude_ft, 450.0, [Manoeuvre.DECELERATE] * 20)
    turn = _fly(pilot, env, altitude_ft, 400.0, [Manoeuvre.RIGHT] * 4)
    measured = {}
    if descent:
        steady = descent["time_s"] > 30
        measured["descent_sink_fps"] = -_rate(descent, "altitude_ft", 30, 60)
        measured["descent_thrust_share"] = descent["thrust_lb"][steady].mean() / descent["thrust_lb"][0]
    if slowing:
        measured["slowing_fps2"] = -_rate(slowing, "airspeed_fps", 5, 20)
        measured["slowing_fuel_flow"] = _rate(slowing, "fuel_used_lb", 5, 20) / PAPER.idle_flow_lb_s
    if turn:
        measured["turn_bank_deg"] = turn["bank_deg"].max()
        measured["turn_deg"] = turn["heading_deg"][-1] - turn["heading_deg"][0]
    return [check._replace(value=float(measured[check.name])) if check.name in measured else check for check in _CHECKS]


def _step_test(policy: Policy, env_kwargs: dict[str, Any], whole_envelope: bool, case: tuple[str, int]) -> StepTest:
    """Of the flight, only the errors are kept."""
    test = step_test(policy, ControlEnv(**env_kwargs), *case, whole_envelope)
    columns = {name: test.flight[name].copy() for name in ("time_s", *(f"error_{channel}" for channel in STEPS))}
    return replace(test, flight=replace(test.flight, columns=columns))


def _fly(
    pilot: Pilot, env: ControlEnv, altitude_ft: float, airspeed_fps: float, orders: list[Manoeuvre]
) -> dict[str, Series] | None:
    """One order a second, and then none."""
    start = {"heading_deg": 90, "altitude_ft": altitude_ft, "airspeed_fps": airspeed_fps, "wind": "none"}
    env.reset(seed=TEST_SEED, options=start)
    panel = ManoeuvrePanel(env.cockpit)
    memory = None
    aircraft = env.cockpit.aircraft
    states = [aircraft.state]
    for manoeuvre in orders + [Manoeuvre.HOLD] * (_MANOEUVRE_S - len(orders)):
        panel.select(manoeuvre, aircraft.state.airspeed_fps)
        for _ in range(PILOT_HZ):
            env.cockpit.aim(panel.targets())
            action, memory = act(pilot.policy, pilot.layout, env.cockpit, memory)
            states.append(env.cockpit.fly(action))
            if aircraft.upset():
                return None
    return to_columns(states)


def _rate(columns: dict[str, Series], name: str, start_s: float, end_s: float) -> float:
    first, last = np.interp((start_s, end_s), columns["time_s"], columns[name])
    return (last - first) / (end_s - start_s)
