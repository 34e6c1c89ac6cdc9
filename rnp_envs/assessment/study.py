"""All that is found out about one controller on one procedure: the checks, its flights, and the baselines'."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from rnp_envs.assessment.conditions import Conditions, Options
from rnp_envs.assessment.controller import DESCENT, Controller
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.desk_check import DeskCheck, Surroundings
from rnp_envs.assessment.outcomes import KEPT_TRACKS, MissedOutcome, Outcome, Trial, fly_go_around, fly_trial
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.record import Flight
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.referee import END_HEIGHT_FT
from rnp_envs.procedures.ground import TrackClearance, least_clearance
from rnp_envs.procedures.procedure import Entry, Procedure


@dataclass(frozen=True)
class Study:
    """What a verdict and a report are made from.

    Attributes:
        procedure: As published; None where each flight had a random one.
        baselines: The classical planners' flights, over the same pilot and seeds.
        second_opinions: Where all of those failed, the flights of the references.
        unstarted: For each seed whose flight could not begin, the reason.
        optimum_lb: For some of the weights flown, the least fuel in calm air; None if no descent keeps the rules.
        clearances: For each seed whose track was kept, where it came closest to the ground or an obstacle.
    """

    procedure: Procedure | None
    controller: Controller
    outcomes: Sequence[Outcome]
    conditions: Conditions = field(default_factory=Conditions)
    desk: DeskCheck | None = None
    baselines: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)
    second_opinions: Sequence[Outcome] = ()
    unstarted: Mapping[int, str] = field(default_factory=dict)
    missed: Sequence[MissedOutcome] = ()
    optimum_lb: Mapping[float, float | None] = field(default_factory=dict)
    clearances: Mapping[int, TrackClearance] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.procedure.name if self.procedure else "Random procedures"

    @property
    def needed_climb_ft_per_nm(self) -> float | None:
        """In the missed approach."""
        if self.desk is None:
            return None
        surface = self.desk.minima.missed
        return surface.climb_ft_per_nm if surface else self.desk.limits.missed_climb_ft_per_nm

    def flown_by_none(self) -> list[Outcome]:
        """The flights in whose conditions no planner, over any pilot tried, was compliant."""
        everyone = [*self.outcomes, *self.second_opinions, *(each for own in self.baselines.values() for each in own)]
        flown = {each.seed for each in everyone if each.compliant}
        return [each for each in self.outcomes if each.seed not in flown]


def study_procedure(
    procedure: Procedure | None,
    controller: Controller,
    conditions: Conditions,
    *,
    desk: DeskCheck | None = None,
    baselines: Sequence[Controller] = (),
    references: Sequence[Controller] = (),
    keep_tracks: bool = True,
    jobs: int | None = None,
) -> Study:
    """Fly a procedure.

    Args:
        procedure: None draws a random one for each flight.
        controller: The one under test.
        conditions: The seeds, the weather and the weights.
        desk: The checks without flying. The missed approaches and the flights' clearance need them.
        baselines: Fly the same conditions, for comparison. With any, the least fuel is found too.
        references: Fly, one after the other, the conditions in which all before them failed.
        keep_tracks: Whether the first flights keep their samples.
        jobs: How many cores to use; by default all.
    """
    options = conditions.reset_options(procedure, controller.aircraft)

    def trials(flyer: Controller, chosen: Mapping[int, Options], tracks: int = 0) -> list[Trial]:
        return [
            Trial(flyer, procedure, seed, own, index < tracks, conditions.temperature_c)
            for index, (seed, own) in enumerate(chosen.items())
        ]

    rivals = [each for each in baselines if each.name != controller.name.lower()]
    groups = [trials(controller, options, KEPT_TRACKS if keep_tracks else 0)]
    groups += [trials(rival, options) for rival in rivals]
    go_arounds = []
    if procedure and procedure.missed and desk and desk.minima.decision_altitude_ft and controller.env_id == DESCENT:
        go_arounds = trials(controller, conditions.go_around_options(procedure, controller.aircraft))
        go_arounds = [replace(each, decision_altitude_ft=_decision_ft(desk)) for each in go_arounds]

    own, *of_rivals, missed = _fly_groups([*groups, go_arounds], jobs)
    outcomes = _started(own)
    flown = {rival.name: _started(results) for rival, results in zip(rivals, of_rivals, strict=True)}
    study = Study(
        procedure,
        controller,
        outcomes,
        conditions,
        desk,
        baselines={each.name: flown.get(each.name, outcomes) for each in baselines},
        unstarted={seed: result for seed, result in zip(options, own, strict=True) if isinstance(result, str)},
        missed=_started(missed),
    )
    for reference in references:
        failed = {each.seed: options[each.seed] for each in study.flown_by_none()}
        opinions = _started(on_all_cores(_attempt, trials(reference, failed), jobs))
        study = replace(study, second_opinions=[*study.second_opinions, *opinions])
    if procedure is None or desk is None:
        return study
    # Without baselines the optimum is wanted only as evidence of whose fault a failure is.
    by_weight = {each.weight_lb: each.seed for each in (outcomes if baselines else study.flown_by_none())}
    cases = [(conditions.entries.get(seed, procedure.entry), weight_lb) for weight_lb, seed in by_weight.items()]
    optima_lb = on_all_cores(
        partial(_optimum_lb, procedure, controller.aircraft, conditions.temperature_c), cases, jobs
    )
    return replace(
        study,
        optimum_lb=dict(zip(by_weight, optima_lb, strict=True)),
        clearances=_clearances(study, procedure, desk.surroundings),
    )


def _decision_ft(desk: DeskCheck) -> float:
    """No crew goes below the published minimum, even where the data given would allow it."""
    minima = desk.minima
    return max(altitude_ft for altitude_ft in (minima.decision_altitude_ft, minima.coded_ft) if altitude_ft is not None)


def _fly_groups(groups: Sequence[Sequence[Trial]], jobs: int | None) -> list[list[Any]]:
    """All in one go, so that no core waits for the end of a group."""
    results = iter(on_all_cores(_attempt, [trial for group in groups for trial in group], jobs))
    return [[next(results) for _ in group] for group in groups]


def _attempt(trial: Trial) -> Outcome | MissedOutcome | str:
    """A flight that cannot begin, as where the aircraft does not trim at the first fix, gives the reason."""
    fly: Callable[[Trial], Outcome | MissedOutcome] = fly_trial if trial.decision_altitude_ft is None else fly_go_around
    try:
        return fly(trial)
    except InputError:
        env = trial.make_env()
        try:
            env.reset(seed=trial.seed, options=trial.options)
        except InputError as refusal:
            return str(refusal)
        raise  # it began, so the input at fault is the policy


def _started(results: Sequence[Any]) -> list[Any]:
    return [result for result in results if not isinstance(result, str)]


def _optimum_lb(
    procedure: Procedure, aircraft: AircraftType, temperature_c: float | None, case: tuple[Entry, float]
) -> float | None:
    entry, weight_lb = case
    try:
        plan = FlightPlan(replace(procedure, entry=entry), aircraft, weight_lb, temperature_c=temperature_c)
        return least_fuel(plan).fuel_lb
    except InputError:
        return None


def _clearances(study: Study, procedure: Procedure, surroundings: Surroundings) -> dict[int, TrackClearance]:
    tracks: dict[int, Flight] = {each.seed: each.track for each in study.outcomes if each.track}
    tracks |= {each.seed: each.track for each in study.missed}
    lowest_ft = procedure.runway.elevation_ft + END_HEIGHT_FT if procedure.runway else -np.inf
    clearances = {}
    for seed, track in tracks.items():
        aloft = track["altitude_ft"] > lowest_ft
        lat_deg, lon_deg, altitude_ft = (track[name][aloft] for name in ("lat_deg", "lon_deg", "altitude_ft"))
        closest = least_clearance(lat_deg, lon_deg, altitude_ft, surroundings.obstacles, surroundings.terrain)
        if closest:
            clearances[seed] = closest
    return clearances
