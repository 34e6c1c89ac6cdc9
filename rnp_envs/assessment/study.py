"""All that is found out about one planner on one procedure: the checks, its flights, and the classical planners'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.outcomes import KEPT_TRACKS, Outcome, Trial, fly_trial
from rnp_envs.assessment.statistics import fuel_ratio, summarise_flights
from rnp_envs.errors import InputError
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding
from rnp_envs.procedures.obstacle_file import Obstacle
from rnp_envs.procedures.obstacles import Clearance, assess_obstacles
from rnp_envs.procedures.procedure import Procedure


@dataclass(frozen=True)
class Study:
    """What a report is written from.

    Attributes:
        procedure: None where each flight had a random one.
        baselines: The classical planners' flights, over the same pilot and seeds.
        second_opinions: Where all of those failed, the continuous-descent planner's flights without what they share:
            over the bundled pilot and then the PID one, and without the autoland.
        unstarted: For each seed whose flight could not begin, the reason.
        bound_lb: The least fuel in calm air, at the lightest weight flown, to the end of the approach.
    """

    procedure: Procedure | None
    controller: Controller
    outcomes: Sequence[Outcome]
    baselines: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)
    second_opinions: Sequence[Outcome] = ()
    unstarted: Mapping[int, str] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    clearances: Sequence[Clearance] = ()
    check_limits: CheckLimits = DEFAULT_LIMITS
    bound_lb: float | None = None

    @property
    def title(self) -> str:
        return self.procedure.name if self.procedure else "Random procedures"

    def flown_by_none(self) -> set[int]:
        """The seeds on which no planner, over any pilot tried, was compliant."""
        everyone = [*self.outcomes, *self.second_opinions, *(each for own in self.baselines.values() for each in own)]
        return {each.seed for each in everyone} - {each.seed for each in everyone if each.compliant}

    def metrics(self) -> dict[str, Any]:
        """Plain JSON values. A baseline's `fuel_ratio` is the planner's fuel over its own."""
        return {
            "policy": self.controller.name,
            "pilot": self.controller.pilot_name,
            "procedure": self.procedure.name if self.procedure else "random",
            **summarise_flights(self.outcomes),
            "unstarted": len(self.unstarted),
            "fuel_bound_lb": self.bound_lb,
            "baselines": {
                name: summarise_flights(flights) | {"fuel_ratio": fuel_ratio(self.outcomes, flights)}
                for name, flights in self.baselines.items()
            },
            "checks": [vars(finding) for finding in self.findings],
        }


def study_procedure(
    procedure: Procedure | None,
    controller: Controller,
    conditions: Conditions,
    *,
    baselines: Sequence[Controller] = (),
    references: Sequence[Controller] = (),
    obstacles: Sequence[Obstacle] | None = None,
    check_limits: CheckLimits = DEFAULT_LIMITS,
    keep_tracks: bool = True,
    jobs: int | None = None,
) -> Study:
    """Check a procedure, then fly it.

    Args:
        procedure: None draws a random one for each flight.
        controller: The one under test.
        conditions: The seeds, winds and weights.
        baselines: Fly the same conditions, for comparison.
        references: Fly, one after the other, the conditions in which all before them failed.
        obstacles: None leaves them unassessed.
        check_limits: Of the checks without flying.
        keep_tracks: Whether the first flights keep their samples.
        jobs: How many cores to use; by default all.
    """
    options = conditions.reset_options(procedure)
    tracks = KEPT_TRACKS if keep_tracks else 0
    trials = [Trial(controller, procedure, seed, options[seed], index < tracks) for index, seed in enumerate(options)]
    rivals = [each for each in baselines if each.name != controller.name.lower()]
    trials += [Trial(rival, procedure, seed, options[seed], False) for rival in rivals for seed in options]
    results = on_all_cores(_attempt, trials, jobs)

    count = len(options)
    outcomes, *of_rivals = (_started(results[start : start + count]) for start in range(0, len(results), count))
    flown = {rival.name: flights for rival, flights in zip(rivals, of_rivals, strict=True)}
    study = Study(
        procedure,
        controller,
        outcomes,
        baselines={each.name: flown.get(each.name, outcomes) for each in baselines},
        unstarted={seed: result for seed, result in zip(options, results, strict=False) if isinstance(result, str)},
    )
    for reference in references:
        trials = [Trial(reference, procedure, seed, options[seed], False) for seed in sorted(study.flown_by_none())]
        opinions = _started(on_all_cores(_attempt, trials, jobs))
        study = replace(study, second_opinions=[*study.second_opinions, *opinions])
    if procedure is None:
        return study
    return replace(
        study,
        findings=check_procedure(procedure, check_limits, obstacles),
        clearances=assess_obstacles(procedure, obstacles, check_limits).segments,
        check_limits=check_limits,
    )


def _attempt(trial: Trial) -> Outcome | str:
    """A flight that cannot begin, as where the A320 does not trim at the first fix, gives the reason."""
    try:
        return fly_trial(trial)
    except InputError:
        try:
            trial.make_env().reset(seed=trial.seed, options=trial.options)
        except InputError as refusal:
            return str(refusal)
        raise  # it began, so the procedure is not to blame


def _started(results: Sequence[Outcome | str]) -> list[Outcome]:
    return [result for result in results if isinstance(result, Outcome)]
