"""All that is found out about one planner on one procedure: the checks, its flights, and the classical planners'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import rnp_policies
from experiments.evaluation.conditions import Conditions
from experiments.evaluation.crew import APPROACH, Crew, Name, load_crew
from experiments.evaluation.outcomes import KEPT_TRACKS, Outcome, Sortie, fly_sortie
from experiments.evaluation.statistics import fuel_ratio, summarise_flights
from rnp_envs.assessment.flights import on_all_cores
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB
from rnp_envs.policy import Policy
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding
from rnp_envs.procedures.obstacle_file import Obstacle
from rnp_envs.procedures.obstacles import Clearance, assess_obstacles
from rnp_envs.procedures.procedure import Procedure
from rnp_policies.classical.fuel_bound import fuel_bound

BASELINES = ("continuous-descent", "level")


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
    crew: Crew
    outcomes: Sequence[Outcome]
    baselines: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)
    second_opinions: Sequence[Outcome] = ()
    unstarted: Mapping[int, str] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    clearances: Sequence[Clearance] = ()
    check_limits: CheckLimits = DEFAULT_LIMITS
    bound_lb: float | None = None

    def flown_by_none(self) -> set[int]:
        """The seeds on which no planner, over any pilot tried, was compliant."""
        everyone = [*self.outcomes, *self.second_opinions, *(each for own in self.baselines.values() for each in own)]
        return {each.seed for each in everyone} - {each.seed for each in everyone if each.compliant}

    def metrics(self) -> dict[str, Any]:
        """Plain JSON values. A baseline's `fuel_ratio` is the planner's fuel over its own."""
        return {
            "policy": self.crew.name,
            "pilot": self.crew.pilot_name,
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
    crew: Crew,
    conditions: Conditions,
    *,
    obstacles: Sequence[Obstacle] | None = None,
    check_limits: CheckLimits = DEFAULT_LIMITS,
    baselines: Sequence[str] = BASELINES,
    keep_tracks: bool = True,
    jobs: int | None = None,
) -> Study:
    """Check a procedure, then fly it, to touchdown if it has a runway. A procedure of None draws random ones."""
    route, options = {"route": procedure or "random"}, conditions.reset_options(procedure)
    autoland = rnp_policies.load("autoland") if procedure is None or procedure.runway else None

    def sorties(crew: Crew, seeds: Sequence[int], autoland: Policy | None, tracks: int = 0) -> list[Sortie]:
        env_kwargs = crew.env_kwargs | route
        return [
            Sortie(crew.policy, crew.env_id, env_kwargs, seed, options[seed], autoland, index < tracks)
            for index, seed in enumerate(seeds)
        ]

    seeds, others = list(options), [name for name in baselines if name != crew.name.lower()]
    orders = sorties(crew, seeds, autoland, KEPT_TRACKS if keep_tracks else 0)
    for name in others:
        shared = {key: value for key, value in crew.env_kwargs.items() if key != "observation"}
        orders += sorties(Crew(name, rnp_policies.load(name), APPROACH, shared), seeds, autoland)
    results = on_all_cores(_attempt, orders, jobs)
    own, *flown = (_started(results[start : start + len(seeds)]) for start in range(0, len(results), len(seeds)))
    study = Study(
        procedure,
        crew,
        own,
        {name: flown[others.index(name)] if name in others else own for name in baselines},
        unstarted={seed: result for seed, result in zip(seeds, results, strict=False) if isinstance(result, str)},
    )
    for pilot in ("pilot", "pid") if baselines else ():
        orders = sorties(load_crew(BASELINES[0], pilot), sorted(study.flown_by_none()), autoland=None)
        opinions = [*study.second_opinions, *_started(on_all_cores(_attempt, orders, jobs))]
        study = replace(study, second_opinions=opinions)
    if procedure is None:
        return study
    return replace(
        study,
        findings=check_procedure(procedure, check_limits, obstacles),
        clearances=assess_obstacles(procedure, obstacles, check_limits).segments,
        check_limits=check_limits,
        bound_lb=_bound_lb(procedure, own) if baselines else None,
    )


def summarise_procedure(
    procedure: Procedure,
    planner: Name = "planner",
    episodes: int | None = None,
    *,
    pilot: Name | None = None,
    baselines: Sequence[str] = (),
    **conditions: Any,
) -> dict[str, Any]:
    """Fly a procedure to touchdown and return its metrics, writing nothing. `conditions` are those of `Conditions`."""
    crew = load_crew(planner, pilot)
    study = study_procedure(procedure, crew, Conditions(episodes, **conditions), baselines=baselines, keep_tracks=False)
    return study.metrics()


def _attempt(sortie: Sortie) -> Outcome | str:
    """A flight that cannot begin, as where the A320 does not trim at the first fix, gives the reason."""
    try:
        return fly_sortie(sortie)
    except InputError:
        try:
            sortie.make_env().reset(seed=sortie.seed, options=sortie.options)
        except InputError as refusal:
            return str(refusal)
        raise  # it began, so the procedure is not to blame


def _started(results: Sequence[Outcome | str]) -> list[Outcome]:
    return [result for result in results if isinstance(result, Outcome)]


def _bound_lb(procedure: Procedure, outcomes: Sequence[Outcome]) -> float | None:
    try:
        return fuel_bound(procedure, min((each.weight_lb for each in outcomes), default=DEFAULT_WEIGHT_LB)).fuel_lb
    except InputError:  # no flight along the centreline keeps to the limits
        return None
