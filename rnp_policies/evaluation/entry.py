"""`rnp_policies.evaluate`: choose the procedure, the controllers and the conditions, and have them assessed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium as gym

from rnp_envs.assessment.comparison import common_entries
from rnp_envs.assessment.controller import CONTROL, Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.desk_check import Surroundings, check_at_desk
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.outcomes import KEPT_TRACKS, Trial, fly_trial
from rnp_envs.assessment.pilot_episodes import fly_episodes
from rnp_envs.assessment.pilot_tests import examine_pilot
from rnp_envs.assessment.step_tests import STEPS
from rnp_envs.assessment.study import Study, study_procedure
from rnp_envs.envs.procedure_env import ProcedureEnv
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import STOCK_PHYSICS_HZ
from rnp_envs.flight.fleet import is_fleet, load_aircraft
from rnp_envs.policy import Policy
from rnp_envs.procedures.loading import save_procedure
from rnp_envs.report.results import ApproachAssessment, Assessment, EpisodesAssessment, PilotAssessment
from rnp_policies.evaluation.controllers import (
    Choice,
    baselines_for,
    default_controller,
    is_name,
    load_controller,
    own_route,
    references_for,
)
from rnp_policies.evaluation.settings import FLIGHT_KEYS, EvaluationKeys, as_path, refuse_empty

_PILOT_EPISODES = 100
_THIS_RUN = "this run"
_OWN_CHANNEL = {"RNP/Heading-v0": "heading_deg", "RNP/Altitude-v0": "altitude_ft", "RNP/Velocity-v0": "airspeed_fps"}


def evaluate(policy: Choice | None = None, **keys: Any) -> Assessment:
    """Check a procedure and fly it on test seeds, beside the classical planners; or test a pilot.

    Args:
        policy: Anything with SB3's `predict`, a controller's name, or a run's folder. By default the paper's planner
            on the paper's routes, and `fms` on any other.
        **keys: Those of `rnp-evaluate`, each of which may be left out:
            route, airport, approach, transition: A bundled route, a file and what in it, a `Procedure`, or "random".
            rnp_nm: The line of minima to fly.
            against: Another route, flown from the same entry on the same seeds.
            obstacles, terrain: Files. Without them the ground is not assessed.
            aircraft, pilot, observation: As the envs take them; by default the policy's own.
            episodes, missed_approaches: How many flights land, and how many more go around.
            wind, steady_wind_kt, temperature_c, weight_lb: The conditions.
            limits, checks: Changes to the rules in flight, and to the checks without flying.
            baselines: False leaves out the classical planners and the optimum.
            save_route: A new file to write the procedure to.
            whole_envelope: Start a pilot's step tests anywhere in its envelope.
            seed, jobs: Which test seed comes first, and how many cores to use.

    Returns:
        The `metrics`, with `show()` to print them and `save(folder)` to write the report.
    """
    refuse_empty("policy", policy)
    settings = EvaluationKeys.read(keys)
    if not all(choice is None or is_name(choice) for choice in (policy, settings.pilot, settings.observation)):
        settings = replace(settings, jobs=1)  # a live object may hold an env or a GPU, which no worker could take over
    if policy is None:
        settings.refuse(["observation"], "the default controller; give it with the policy that takes it")
        return _assess_procedure(None, settings)
    controller = load_controller(policy, settings.pilot, settings.aircraft, settings.observation)
    if controller.env_id == CONTROL:
        return _assess_pilot(controller, settings)
    if settings.route is None:
        settings = replace(settings, route=own_route(controller))
        if settings.wind is None and controller.folder:
            settings = replace(settings, wind=controller.about.get("wind"))
    return _assess_procedure(controller, settings)


def evaluate_in_env(policy: Policy, env_id: str, env_kwargs: Mapping[str, Any], episodes: int) -> Assessment:
    """Assess a policy in the env that it was trained in, with no baseline and no autoland."""
    env: Any = gym.make(env_id, **env_kwargs).unwrapped
    controller = Controller(_THIS_RUN, policy, env_id, dict(env_kwargs), aircraft=env.fleet[0])
    if isinstance(env, ProcedureEnv):
        trials = [Trial(controller, env.procedure, TEST_SEED + n, keep_track=n < KEPT_TRACKS) for n in range(episodes)]
        return ApproachAssessment(Study(env.procedure, controller, on_all_cores(fly_trial, trials)))
    if not controller.aircraft.is_stock:
        return EpisodesAssessment(_THIS_RUN, fly_episodes(controller, range(TEST_SEED, TEST_SEED + episodes)))
    results = examine_pilot(policy, episodes, physics_hz=env_kwargs.get("physics_hz", STOCK_PHYSICS_HZ))
    return PilotAssessment(_THIS_RUN, results, _channels(env_id))


def _assess_pilot(controller: Controller, settings: EvaluationKeys) -> Assessment:
    subject = f"the tests of a pilot; to fly over it, give pilot={controller.name}, not policy="
    settings.refuse(FLIGHT_KEYS, subject)
    first_seed = TEST_SEED + settings.seed
    episodes = settings.episodes or _PILOT_EPISODES
    if controller.aircraft.is_stock:
        settings.refuse(["wind"], subject)
        results = examine_pilot(
            controller.policy, episodes, settings.whole_envelope, first_seed=first_seed, jobs=settings.jobs
        )
        return PilotAssessment(controller.name, results, _channels(str(controller.about.get("env_id"))))
    settings.refuse(["whole_envelope"], "a real aircraft's pilot, whose episodes always cover it")
    flies_all = is_fleet(settings.aircraft or controller.about.get("aircraft"))
    arguments = {
        "aircraft": "fleet" if flies_all else controller.aircraft,
        "wind": settings.conditions().wind or "none",
    }
    controller = replace(controller, env_kwargs=controller.env_kwargs | arguments)
    flown = fly_episodes(controller, range(first_seed, first_seed + episodes), settings.jobs)
    return EpisodesAssessment(controller.name, flown)


def _channels(env_id: str) -> list[str]:
    """A single-task pilot is judged on its task."""
    return [_OWN_CHANNEL[env_id]] if env_id in _OWN_CHANNEL else list(STEPS)


def _assess_procedure(controller: Controller | None, settings: EvaluationKeys) -> Assessment:
    settings.refuse(["whole_envelope"], "a planner; it is for a pilot's step tests")
    if settings.route is None:
        aircraft = controller.aircraft if controller else load_aircraft(settings.aircraft or "paper")
        settings = replace(settings, route="1" if aircraft.is_stock else "kchs-h33z")
    drafts = settings.drafts()
    procedure = drafts[0] if drafts else None
    controller = controller or default_controller(procedure, settings.pilot, settings.aircraft)
    conditions = settings.conditions()
    conditions.reset_options(procedure, controller.aircraft)  # to refuse a weight before anything is written
    surroundings = Surroundings.read(as_path(settings.obstacles), as_path(settings.terrain))
    limits = settings.check_limits()
    desks = [check_at_desk(draft, controller.aircraft, surroundings, conditions, limits) for draft in drafts]
    if procedure and (path := as_path(settings.save_route)):
        if path.exists():
            raise InputError(f"{path} already exists; give save_route a new file")
        save_procedure(procedure, path)

    against = None
    if len(drafts) > 1:
        conditions = replace(conditions, entries=common_entries(drafts, controller, conditions))
        against = study_procedure(drafts[1], controller, conditions, desk=desks[1], jobs=settings.jobs)
    study = study_procedure(
        procedure,
        controller,
        conditions,
        desk=desks[0] if desks else None,
        baselines=baselines_for(controller) if settings.baselines else (),
        references=references_for(controller) if settings.baselines else (),
        jobs=settings.jobs,
    )
    return ApproachAssessment(study, against)
