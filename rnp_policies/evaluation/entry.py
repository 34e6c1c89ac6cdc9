"""`rnp_policies.evaluate`: choose the procedure, the controllers and the conditions, and have them assessed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium as gym

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import CONTROL, Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.outcomes import KEPT_TRACKS, Trial, fly_trial
from rnp_envs.assessment.pilot_tests import examine_pilot
from rnp_envs.assessment.step_tests import STEPS
from rnp_envs.assessment.study import Study, study_procedure
from rnp_envs.envs.procedure_env import ProcedureEnv
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import STOCK_PHYSICS_HZ
from rnp_envs.flight.fleet import PAPER
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.policy import Policy
from rnp_envs.procedures.findings import DEFAULT_LIMITS
from rnp_envs.procedures.loading import load_procedure, save_procedure
from rnp_envs.procedures.obstacle_file import read_obstacles
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.report.results import ApproachAssessment, Assessment, PilotAssessment
from rnp_policies.evaluation.controllers import Choice, baselines_for, is_name, load_controller, own_route, references
from rnp_policies.evaluation.settings import FLIGHT_KEYS, Settings, as_path, changed_limits, refuse_empty

_STEP_TESTS = 100
_THIS_RUN = "this run"
_OWN_CHANNEL = {"RNP/Heading-v0": "heading_deg", "RNP/Altitude-v0": "altitude_ft", "RNP/Velocity-v0": "airspeed_fps"}


def evaluate(policy: Choice | None = None, **keys: Any) -> Assessment:
    """Check a procedure and fly it on test seeds, beside the classical planners; or give a pilot its step tests.

    Args:
        policy: Anything with SB3's `predict`, a bundled or classical controller's name, or a run's folder.
            By default the one that suits the route.
        **keys: Those of `rnp-evaluate`.

    Returns:
        The `metrics`, with `show()` to print them and `save(folder)` to write the report.
    """
    refuse_empty("policy", policy)
    settings = Settings.read(keys)
    if not all(choice is None or is_name(choice) for choice in (policy, settings.pilot)):
        settings = replace(settings, jobs=1)  # a live model may hold an env or a GPU, which no worker could take over
    if policy is None:
        policy = default_planner(settings.procedure())
    controller = load_controller(policy, settings.pilot)
    if controller.env_id == CONTROL:
        return _test_pilot(controller, settings)
    return _fly_procedure(controller, settings)


def evaluate_in_env(policy: Policy, env_id: str, env_kwargs: Mapping[str, Any], episodes: int) -> Assessment:
    """Assess a policy in the env that it was trained in, with no baseline and no autoland."""
    env = gym.make(env_id, **env_kwargs).unwrapped
    if not isinstance(env, ProcedureEnv):
        results = examine_pilot(policy, episodes, physics_hz=env_kwargs.get("physics_hz", STOCK_PHYSICS_HZ))
        return PilotAssessment(_THIS_RUN, results, _channels(env_id))
    controller = Controller(_THIS_RUN, policy, env_id, dict(env_kwargs))
    trials = [Trial(controller, env.procedure, TEST_SEED + index, {}, index < KEPT_TRACKS) for index in range(episodes)]
    return ApproachAssessment(Study(env.procedure, controller, on_all_cores(fly_trial, trials)))


def default_planner(procedure: Procedure | None) -> str:
    for route in ("1", "2"):
        if procedure and procedure.fixes == load_procedure(route).fixes:
            return f"planner-route{route}"
    return "planner"


def _test_pilot(controller: Controller, settings: Settings) -> Assessment:
    advice = f"to fly over it, give pilot={controller.name}, not policy="
    settings.refuse(FLIGHT_KEYS, f"the step tests of a pilot; {advice}")
    results = examine_pilot(
        controller.policy,
        settings.episodes or _STEP_TESTS,
        settings.whole_envelope,
        first_seed=TEST_SEED + settings.seed,
        jobs=settings.jobs,
    )
    return PilotAssessment(controller.name, results, _channels(str(controller.about.get("env_id"))))


def _channels(env_id: str) -> list[str]:
    """A single-task pilot is judged on its task."""
    return [_OWN_CHANNEL[env_id]] if env_id in _OWN_CHANNEL else list(STEPS)


def _fly_procedure(controller: Controller, settings: Settings) -> Assessment:
    settings.refuse(["whole_envelope"], "a planner; it is for a pilot's step tests")
    if settings.route is None:
        settings = replace(settings, route=own_route(controller))
        if settings.wind is None and controller.folder:
            settings = replace(settings, wind=controller.about.get("wind"))
    procedure = settings.procedure()
    conditions: Conditions = settings.conditions()
    check_limits = changed_limits("checks", DEFAULT_LIMITS, settings.checks)
    obstacles = None if settings.obstacles is None else read_obstacles(as_path(settings.obstacles))
    if procedure and settings.save_route is not None:
        path = as_path(settings.save_route)
        if path.exists():
            raise InputError(f"{path} already exists; give save_route a new file")
        save_procedure(procedure, path)

    study = study_procedure(
        procedure,
        controller,
        conditions,
        baselines=baselines_for(controller) if settings.baselines else (),
        references=references() if settings.baselines else (),
        obstacles=obstacles,
        check_limits=check_limits,
        jobs=settings.jobs,
    )
    if procedure and settings.baselines:
        study = replace(study, bound_lb=_bound_lb(procedure, study))
    return ApproachAssessment(study)


def _bound_lb(procedure: Procedure, study: Study) -> float | None:
    weight_lb = min((each.weight_lb for each in study.outcomes), default=PAPER.default_weight_lb)
    try:
        return least_fuel(FlightPlan(procedure, PAPER, weight_lb)).fuel_lb
    except InputError:  # no flight along the centreline keeps to the limits
        return None
