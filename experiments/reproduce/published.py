"""Every approach in some ARINC 424 files: refused, found unflyable, or flown to touchdown by the general planner."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from experiments.reproduce.bench import Bench, Figures, Settings
from experiments.reproduce.routes import fly_controller, summary
from rnp_envs import InputError, Procedure, load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio, wilson_interval
from rnp_envs.assessment.study import Study, study_procedure
from rnp_envs.assessment.verdict import judge
from rnp_envs.procedures.arinc424 import list_approaches
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.findings import CheckLimits
from rnp_policies.evaluation.controllers import BASELINES

MOST_TRANSITIONS = 1000

_PAPER_LIMITS = CheckLimits(slowest_speed_kt=155, glide_angle_deg=4.5, touchdown_distance_m=450, braking_mps2=3)


class Transition(NamedTuple):
    file: Path
    airport: str
    approach: str
    name: str

    @property
    def title(self) -> str:
        """Its approach's."""
        return f"{self.airport} {self.approach}"


class _Flown(NamedTuple):
    """One transition's flights. A pair is the planner's flight and a classical planner's in the same conditions."""

    attempts: int
    outcomes: Sequence[Outcome]
    pairs: dict[str, list[tuple[Outcome, Outcome]]]
    faults: list[str]


def find_transitions(source: Path) -> list[Transition]:
    """Those in a file, or in the files of a folder. One that is in several files counts once."""
    files = sorted(path for path in source.iterdir() if path.is_file()) if source.is_dir() else [source]
    found = {names: Transition(file, *names) for file in files for names in list_approaches(file)}
    if not found:
        raise InputError(f"cifp={source} holds no ARINC 424 approach")
    if len(found) > MOST_TRANSITIONS:
        raise InputError(
            f"cifp={source} holds {len(found):,} transitions; give an excerpt of {MOST_TRANSITIONS:,} at most, "
            "or sample it with cycle="
        )
    return [found[names] for names in sorted(found)]


def sample_transitions(file: Path, count: int) -> list[Transition]:
    """A random draw from a file's straight-in RNAV approaches, the same each time."""
    found = [Transition(file, *names) for names in list_approaches(file) if re.match(r"[HR][0-9]", names[1])]
    if not found:
        raise InputError(f"cycle={file} holds no RNAV approach")
    return sorted(random.Random(0).sample(found, min(count, len(found))))


def measure_sample(bench: Bench, transitions: Sequence[Transition]) -> Figures:
    """Only the totals and the faults are kept, since most approaches have one transition in the sample."""
    figures = measure(bench, transitions, bench.settings["sampled"] | {"closer_look": [], "closer_episodes": 0})
    checks = Counter(check for row in figures["unflyable"] for check in row["checks"])
    return figures | {
        "file": transitions[0].file.name,
        "approaches": [],
        "unflyable": [{"checks": row["checks"]} for row in figures["unflyable"]],
        "failed_checks": dict(checks.most_common()),
    }


def measure(bench: Bench, transitions: Sequence[Transition], settings: Settings) -> Figures:
    flyable, refused, unflyable = {}, [], []
    for transition in transitions:
        row = {"approach": transition.title, "transition": transition.name}
        try:
            procedure = load_procedure(*transition)
        except InputError as refusal:
            reason = str(refusal).replace(f"{transition.file}: ", "").removeprefix(f"{transition.title}: ")
            refused.append(row | {"reason": reason})
            continue
        if failed := [each for each in check_procedure(procedure, _PAPER_LIMITS) if each.verdict == "fail"]:
            reason = " ".join(f"{each.where}: {each.reason}" for each in failed)
            unflyable.append(row | {"reason": reason, "checks": sorted({each.check for each in failed})})
        else:
            flyable[transition] = procedure

    patterns = [str(pattern).upper() for pattern in settings["closer_look"]]
    closer = {each.title for each in flyable if any(fnmatchcase(each.title, pattern) for pattern in patterns)}
    planner, rivals = bench.planner("planner"), {name: bench.planner(name) for name in BASELINES}
    plans = _conditions(list(flyable), closer, settings["episodes"], settings["closer_episodes"])
    cases = [
        (procedure, planner, rivals, conditions, settings["baseline_episodes"])
        for procedure, conditions in zip(flyable.values(), plans, strict=True)
    ]
    flown = dict(zip(flyable, bench.spread(_fly, cases, "Published approaches"), strict=True))
    by_approach = defaultdict(list)
    for transition, flights in flown.items():
        by_approach[transition.title].append(flights)
    return {
        "airports": len({each.airport for each in transitions}),
        "found": len(transitions),
        "settings": settings,
        "refused": refused,
        "unflyable": unflyable,
        "total": _total(list(flown.values())),
        "approaches": [
            {"approach": name, "closer": name in closer, **_total(own)} for name, own in by_approach.items()
        ],
        "faults": [
            {"approach": transition.title, "transition": transition.name, "reason": " ".join(flights.faults)}
            for transition, flights in flown.items()
            if flights.faults
        ],
    }


def _conditions(flyable: list[Transition], closer: set[str], usual: int, closer_total: int) -> Iterator[Conditions]:
    """Each transition gets seeds of its own, and at least one."""
    counts, seen, first_seed = Counter(each.title for each in flyable), Counter[str](), TEST_SEED
    for transition in flyable:
        title = transition.title
        episodes = max(len(range(seen[title], closer_total, counts[title])), 1) if title in closer else usual
        yield Conditions(episodes, first_seed=first_seed)
        seen[title] += 1
        first_seed += episodes


def _fly(
    procedure: Procedure, planner: Controller, rivals: dict[str, Controller], conditions: Conditions, paired: int
) -> _Flown:
    study = study_procedure(procedure, planner, conditions, baselines=(), keep_tracks=False, jobs=1)
    options = conditions.reset_options(procedure)
    sample = study.outcomes[:: max(len(options) // paired, 1)][:paired]  # winds from round the compass
    pairs = {
        name: [
            (own, fly_controller(procedure, rival, Conditions(1, first_seed=own.seed, **options[own.seed]))[0])
            for own in sample
        ]
        for name, rival in rivals.items()
    }
    faults = judge(Study(procedure, planner, study.outcomes, unstarted=study.unstarted)).causes
    return _Flown(len(options), study.outcomes, pairs, faults)


def _total(flown: Sequence[_Flown]) -> Figures:
    """A flight that could not start counts as one that was not compliant."""
    figures, attempts = summary([each for own in flown for each in own.outcomes]), sum(own.attempts for own in flown)
    baselines = {}
    for name in BASELINES:
        pairs = [pair for own in flown for pair in own.pairs[name]]
        baselines[name] = {
            "episodes": len(pairs),
            "successes": sum(other.compliant for _, other in pairs),
            "compared": sum(own.compliant and other.compliant for own, other in pairs),
            "fuel_ratio": fuel_ratio([own for own, _ in pairs], [other for _, other in pairs]),
        }
    return {key: figures[key] for key in ("successes", "safe_landings", "within_half_rnp")} | {
        "transitions": len(flown),
        "episodes": attempts,
        "success_interval": wilson_interval(figures["successes"], attempts),
        "baselines": baselines,
    }
