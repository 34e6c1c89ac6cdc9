"""Whether a procedure is flyable and, if it was not flown, whose fault that is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rnp_envs.assessment.outcomes import Outcome, Worst
from rnp_envs.assessment.statistics import worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.procedures.findings import Finding

_MOST_CAUSES = 4  # of each kind; the tables have the rest

_ENDINGS = {
    "ground": "came within 100 ft of the ground",
    "lost_control": "lost control",
    "time_limit": "ran out of time",
    "left_final": "left the final",
    "overflew": "overflew the runway",
    "not_taken_over": "could not be taken over by the autoland",
}


class Verdict(NamedTuple):
    """`kind` is "failed" where no classical planner was flown to tell the two faults apart."""

    kind: Literal["flyable", "procedure_fault", "controller_fault", "failed"]
    headline: str
    causes: list[str]
    cautions: list[str]


def judge(study: Study) -> Verdict:
    outcomes, total = study.outcomes, len(study.outcomes) + len(study.unstarted)
    faulty, cautions = [each for each in outcomes if not each.faultless], list(_cautions(study))

    failures = [finding for finding in study.findings if finding.verdict == "fail"]
    failed = _first([_finding(finding) for finding in failures])
    if study.unstarted:
        place = study.procedure.first_fix.name if study.procedure else "First fix"
        reason = next(iter(study.unstarted.values()))
        failed.append(f"{place}: {len(study.unstarted)} of {total} flights could not start, because {reason}.")
    if failed:
        return Verdict("procedure_fault", "Not flyable: a fault of the procedure", failed + _causes(faulty), cautions)

    if not faulty:
        landed = " and landed safely" * all(each.landed for each in outcomes)
        headline = f"{total} of {total} flights were compliant{landed}"
        return Verdict("flyable", f"Flyable: {headline}" if study.findings else headline, [], cautions)
    if not study.baselines:
        return Verdict("failed", f"{len(faulty)} of {total} flights broke a rule", _causes(faulty), cautions)

    if by_none := study.flown_by_none():
        classical = [each for each in next(iter(study.baselines.values())) if each.seed in by_none]
        causes = ["The classical planners fail there too, over the learned pilot and the PID one."]
        causes += _causes(classical, "classical ")
        causes += _causes([each for each in faulty if each.seed not in by_none], "other ")
        scope = "" if len(by_none) == total else f" in {len(by_none)} of {total} conditions"
        return Verdict("procedure_fault", f"Not flyable{scope}: a fault of the procedure", causes, cautions)
    headline = f"{len(faulty)} of {total} flights failed: a fault of the controller"
    return Verdict("controller_fault", headline, [*_causes(faulty), *_culprits(study, faulty)], cautions)


def _causes(faulty: Sequence[Outcome], whose: str = "") -> list[str]:
    """The commonest faults, each with its place."""
    breaches: dict[tuple[str, str], list[Worst]] = defaultdict(list)
    endings: dict[tuple[str, str], int] = defaultdict(int)
    for each in faulty:
        for rule in each.violations:
            breaches[each.worst[rule].place, rule].append(each.worst[rule])
        if ending := _ENDINGS.get(each.landing.end_reason if each.landing else each.end_reason):
            endings[each.end_leg, ending] += 1
    counted = [(count, f"{leg}: {_flights(count, whose)} {ending}.") for (leg, ending), count in endings.items()]
    for (place, rule), worsts in breaches.items():
        title, unit, *_ = ALL_RULES[rule]
        excess = f"by up to {_amount(-min(worsts).margin)} {unit}"
        counted.append((len(worsts), f"{place}: {_flights(len(worsts), whose)} broke the rule “{title}”, {excess}."))
    return _first([line for _, line in sorted(counted, key=lambda pair: -pair[0])])


def _culprits(study: Study, faulty: Sequence[Outcome]) -> Iterator[str]:
    seeds = {each.seed for each in faulty if not each.compliant}
    by_baseline = seeds & {each.seed for own in study.baselines.values() for each in own if each.compliant}
    if by_baseline:
        yield f"A classical planner is compliant in {len(by_baseline)} of these flights, so the procedure is flyable."
    if others := seeds - by_baseline:
        suspect = "pilot or the autoland" if any(each.landing for each in faulty) else "pilot"
        yield f"In {_flights(len(others))} the {suspect} is at fault: without it, a classical planner is compliant."
    if landings := sum(each.compliant for each in faulty):
        yield f"In {_flights(landings)} the approach was compliant, and only the autoland's landing failed."


def _cautions(study: Study) -> Iterator[str]:
    yield from _first([f"Caution. {_finding(finding)}" for finding in study.findings if finding.verdict == "caution"])
    thin = [
        f"{ALL_RULES[rule].title}, {_amount(worst.margin)} {ALL_RULES[rule].unit} ({worst.place})"
        for rule, worst in worst_margins(study.outcomes).items()
        if 0 <= worst.margin < ALL_RULES[rule].thin
    ]
    if thin:
        yield f"Thin margins: {'; '.join(thin)}."
    places = defaultdict(list)
    for finding in study.findings:
        if finding.verdict == "not assessed":
            places[finding.check].append(finding.where)
    if places:
        yield f"Not assessed: {'; '.join(f'{check} ({_few(where)})' for check, where in places.items())}."


def _finding(finding: Finding) -> str:
    return f"{finding.where}, {finding.check}: {finding.reason}"


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_CAUSES
    return lines if more <= 1 else [*lines[:_MOST_CAUSES], f"{more} more like these are in the report's tables."]


def _few(places: list[str]) -> str:
    return ", ".join(places) if len(places) <= _MOST_CAUSES else f"{len(places)} legs"


def _flights(count: int, whose: str = "") -> str:
    return f"{count} {whose}flight{'s' * (count != 1)}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
