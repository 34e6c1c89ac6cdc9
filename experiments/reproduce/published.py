"""The paper's aircraft on published approaches: the general planner beside the classical ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from experiments.reproduce.bench import CLASSICAL_PLANNERS, Bench, Figures, summary
from rnp_envs import InputError
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio
from rnp_envs.assessment.surges import count_surges
from rnp_envs.procedures.arinc424 import list_approaches
from rnp_envs.report.results import ApproachAssessment
from rnp_envs.simulation import PHASES

MOST_TRANSITIONS = 1000
_RIVALS = CLASSICAL_PLANNERS[:2]  # `level` configures early, and is far behind the others


class FiledTransition(NamedTuple):
    route: Path
    airport: str
    approach: str
    transition: str


class _Flown(NamedTuple):
    outcome: Outcome  # without its track
    surges: int  # until the autoland takes over
    surges_to_touchdown: int


def find_transitions(source: Path) -> list[FiledTransition]:
    """Those in a file, or in the files of a folder. One that is in several files counts once."""
    files = sorted(path for path in source.iterdir() if path.is_file()) if source.is_dir() else [source]
    found = {names: FiledTransition(file, *names) for file in files for names in list_approaches(file)}
    if not found:
        raise InputError(f"cifp={source} holds no ARINC 424 approach")
    if len(found) > MOST_TRANSITIONS:
        raise InputError(
            f"cifp={source} holds {len(found):,} transitions; give an excerpt of {MOST_TRANSITIONS:,} at most, "
            "or sample it with cycle="
        )
    return [found[names] for names in sorted(found)]


def measure(bench: Bench, transitions: Sequence[FiledTransition]) -> Figures:
    episodes = bench.settings.published.episodes
    cases = [(bench, transition, index * episodes) for index, transition in enumerate(transitions)]
    results = bench.spread(_fly, cases, "Published approaches")
    flown = [each for each in results if not isinstance(each, str)]
    flights = {name: [flight for each in flown for flight in each[name]] for name in ("planner", *_RIVALS)}
    return {
        "airports": len({each.airport for each in transitions}),
        "found": len(transitions),
        "left_out": dict(Counter(each for each in results if isinstance(each, str)).most_common()),
        "flown": len(flown),
        "episodes": episodes,
        "planners": {name: _total(own, flights["planner"]) for name, own in flights.items()},
    }


def failed_check(assessment: ApproachAssessment) -> str | None:
    """The name of the first check without flying that fails."""
    return next((each["check"] for each in assessment.metrics["checks"] if each["verdict"] == "fail"), None)


def without_track(outcome: Outcome) -> Outcome:
    """The samples are nearly all of its size."""
    return replace(outcome, track=None, path=None)


def _fly(bench: Bench, transition: FiledTransition, seed: int) -> dict[str, list[_Flown]] | str:
    """Each planner's flights, or why there are none."""
    keys = transition._asdict() | {"episodes": bench.settings.published.episodes, "seed": seed}
    try:
        learned = bench.assess("planner", **keys)
    except InputError:
        return "refused by the reader"
    if check := failed_check(learned):
        return check
    if not learned.flights:
        return "the aircraft cannot start there"
    flights = {"planner": learned.flights} | {name: bench.fly(name, **keys) for name in _RIVALS}
    return {name: [_counted(each) for each in outcomes] for name, outcomes in flights.items()}


def _counted(outcome: Outcome) -> _Flown:
    assert outcome.track is not None
    thrust_lb = outcome.track["thrust_lb"]
    under_planner = outcome.track["phase"] == PHASES.index("approach")
    return _Flown(without_track(outcome), count_surges(thrust_lb[under_planner]), count_surges(thrust_lb))


def _total(flights: Sequence[_Flown], learned: Sequence[_Flown]) -> Figures:
    outcomes = [each.outcome for each in flights]
    surges = [each.surges for each in flights]
    return summary(outcomes) | {
        "fuel_ratio": fuel_ratio([each.outcome for each in learned], outcomes),
        "over_two_surges_to_touchdown": sum(each.surges_to_touchdown > 2 for each in flights),
        "flights_by_surges": [surges.count(count) for count in range(max(surges, default=0) + 1)],
    }
