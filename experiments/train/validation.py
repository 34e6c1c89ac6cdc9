"""Score a checkpoint on the validation seeds, with the frozen policy that users will get."""

from statistics import fmean
from typing import Any

import gymnasium as gym

from experiments.train.curves import FlightLog, Scalars, means
from experiments.train.plan import Validation
from rnp_envs.assessment.flights import VALIDATION_SEED, fly
from rnp_envs.assessment.pilot_tests import check_manoeuvres
from rnp_envs.assessment.step_tests import STEPS, step_test
from rnp_envs.envs.control import ControlEnv
from rnp_envs.pilot.loading import load_pilot
from rnp_envs.policy import Policy

_MANOEUVRE_ALTITUDES_FT = (5000.0, 7000.0)  # either side of the final test's


def validate(policy: Policy, env: gym.Env[Any, Any], settings: Validation, step_test_env: ControlEnv | None) -> Scalars:
    """Mean figures of the env's own episodes, and for a pilot those of its step tests and manoeuvres."""
    flights: list[Scalars] = []
    for index in range(settings.episodes):
        fly(policy, FlightLog(env, flights), VALIDATION_SEED + index)
    figures = means(flights)
    if settings.rules:
        figures["success_rate"] = fmean(_arrived_within(flight, settings.rules) for flight in flights)
    if step_test_env is not None:
        tests = [
            step_test(policy, step_test_env, channel, VALIDATION_SEED + index, whole_envelope)
            for whole_envelope in (False, True)
            for channel in STEPS
            for index in range(settings.step_tests)
        ]
        figures["step_test_rate"] = fmean(test.passed for test in tests)
        figures["settling_s"] = fmean(test.settling_s for test in tests)
        pilot = load_pilot(policy)
        checks = [check for at_ft in _MANOEUVRE_ALTITUDES_FT for check in check_manoeuvres(pilot, step_test_env, at_ft)]
        figures["manoeuvre_rate"] = fmean(check.passed for check in checks)
    return figures


def merit(figures: Scalars) -> tuple[float, ...]:
    """The checkpoint with the greatest merit is the one that a run keeps."""
    if "step_test_rate" in figures:
        return figures["step_test_rate"], figures["manoeuvre_rate"], -figures["settling_s"]
    return figures["success_rate"], figures["return"]


def _arrived_within(flight: Scalars, rules: list[str]) -> bool:
    return "ends/arrived" in flight and not any(flight.get(f"violations/{rule}") for rule in rules)
