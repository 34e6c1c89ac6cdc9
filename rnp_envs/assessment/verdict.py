"""Whether a procedure is flyable and, if not, whose fault that is. Blame takes evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rnp_envs.assessment.desk_check import DeskCheck
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.wording import counted, margin_text, number
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.procedures.findings import Finding

VerdictKind = Literal["flyable", "procedure_fault", "aircraft_limit", "controller_fault"]

_MOST_CAUSES = 4  # of each kind; the tables have the rest
_OBSTACLE_CHECK = "obstacle clearance"
_TERRAIN_CHECK = "terrain clearance"
_MISSED_CHECK = "missed approach clearance"
_ENDINGS = {
    "ground": "came within 100 ft of the ground",
    "lost_control": "lost control",
    "time_limit": "ran out of time",
    "left_area": "left the protection area",
    "outside_rnp": "strayed beyond the RNP",
    "overbanked": "passed the bank limit",
    "left_final": "left the final",
    "overflew": "overflew the runway",
    "not_taken_over": "could not be taken over by the autoland",
}


class Verdict(NamedTuple):
    """What a study shows.

    Attributes:
        headline: The answer, and what it covers.
        is_full_pass: Flyable, with obstacles and terrain both assessed, and no caution about either.
    """

    kind: VerdictKind
    headline: str
    causes: list[str]
    cautions: list[str]
    is_full_pass: bool = False


def judge(study: Study) -> Verdict:
    faulty = [each for each in study.outcomes if not each.faultless]
    against_procedure = _first(list(_against_procedure(study)))
    against_aircraft = _first(list(_against_aircraft(study)))
    in_flight = [*_breaches(faulty), *_failed_go_arounds(study)]
    causes = [*against_procedure, *against_aircraft, *in_flight]

    kind: VerdictKind
    if against_procedure:
        kind = "procedure_fault"
        answer = "Not flyable: a fault of the procedure"
    elif against_aircraft:
        kind = "aircraft_limit"
        answer = f"Not flyable by the {study.controller.aircraft.title}: a limit of the aircraft"
    elif faulty or in_flight:
        kind = "controller_fault"
        failures = len(faulty) + sum(not each.go_around.success for each in study.missed)
        answer = f"{failures} of {len(study.outcomes) + len(study.missed)} flights failed: a fault of the controller"
        causes += _culprits(study, faulty)
    else:
        kind = "flyable"
        answer = _success(study)
    is_full_pass = kind == "flyable" and study.desk is not None and _is_clear_without_caution(study.desk)
    return Verdict(kind, f"{answer}. {_coverage(study.desk)}", causes, list(_cautions(study)), is_full_pass)


def _success(study: Study) -> str:
    flights = f"{len(study.outcomes)} of {len(study.outcomes)} flights kept the rules"
    if all(each.landed for each in study.outcomes):
        flights += " and landed"
    elif study.procedure and study.procedure.runway and not any(each.procedure.runway for each in study.outcomes):
        flights += " up to the radar vectors"
    if study.missed:
        flights += f", and {len(study.missed)} more went around"
    if study.desk is None:
        return flights
    doubt = "" if _is_cleared(study.desk) else ", but not shown to clear the ground"
    return f"Flyable by the {study.controller.aircraft.title}{doubt}: {flights}"


def _is_cleared(desk: DeskCheck) -> bool:
    return desk.clearance.obstacles_near > 0 and not _gaps(desk, _OBSTACLE_CHECK, _TERRAIN_CHECK, _MISSED_CHECK)


def _is_clear_without_caution(desk: DeskCheck) -> bool:
    of_the_ground = (*desk.clearance.findings, *desk.minima.findings)
    return _is_cleared(desk) and not any(finding.verdict == "caution" for finding in of_the_ground)


def _gaps(desk: DeskCheck, *checks: str) -> list[Finding]:
    return [each for each in desk.findings if each.check in checks and each.verdict == "not assessed"]


def _coverage(desk: DeskCheck | None) -> str:
    if desk is None:
        return "The procedure itself was not checked."
    obstacles = "Obstacles: not assessed"
    if desk.surroundings.obstacles is not None:
        obstacles = f"Obstacles: {desk.clearance.obstacles_read:,} read, {desk.clearance.obstacles_near:,} near"
        if gaps := _gaps(desk, _OBSTACLE_CHECK):
            obstacles += f", {counted(len(gaps), 'leg')} not assessed"
    terrain = "Terrain: not assessed"
    if desk.surroundings.terrain is not None:
        gaps = _gaps(desk, _TERRAIN_CHECK)
        terrain = f"Terrain: {counted(len(gaps), 'leg')} not assessed" if gaps else "Terrain: assessed"
    return f"{obstacles}. {terrain}."


def _against_procedure(study: Study) -> Iterator[str]:
    yield from _failed_checks(study, "procedure")
    sound = [each.seed for each in study.outcomes if each.compliant]
    sound += [each.seed for each in study.missed if each.go_around.success]
    closest = min((study.clearances[seed] for seed in sound if seed in study.clearances), default=None)
    if closest and closest.clearance_ft <= 0:
        depth = number(-closest.clearance_ft, 0, "ft")
        yield f"{closest.obstacle.label} reaches {depth} above a flight that kept the rules."


def _against_aircraft(study: Study) -> Iterator[str]:
    yield from _failed_checks(study, "aircraft")
    if study.unstarted:
        place = study.procedure.first_fix.name if study.procedure else "First fix"
        total = len(study.outcomes) + len(study.unstarted)
        reason = next(iter(study.unstarted.values()))
        yield f"{place}: {len(study.unstarted)} of {total} flights could not start, because {reason}."
    overruns = [each for each in study.outcomes if each.violations == ["touchdown_stop_m"]]
    if overruns:
        place = overruns[0].worst["touchdown_stop_m"].place
        yield f"{place}: the runway is too short. {counted(len(overruns), 'flight')} touched down well and overran."
    without_descent = {weight_lb for weight_lb, fuel_lb in study.optimum_lb.items() if fuel_lb is None}
    hopeless_lb = [each.weight_lb for each in study.flown_by_none() if each.weight_lb in without_descent]
    if hopeless_lb:
        yield f"At {number(min(hopeless_lb), 0, 'lb')}, no descent within its drag and speeds keeps the rules."
    needed = study.needed_climb_ft_per_nm
    climbs = [each.go_around.climb_ft_per_nm for each in study.missed if each.go_around.success]
    weakest = min((climb for climb in climbs if climb is not None), default=None)
    if needed and weakest is not None and weakest < needed:
        yield f"The missed approach needs a climb of {needed:,.0f} ft/NM, and it made {weakest:,.0f}."


def _failed_checks(study: Study, culprit: str) -> list[str]:
    findings = study.desk.findings if study.desk else ()
    return [_sentence(each) for each in findings if each.verdict == "fail" and each.blames == culprit]


def _breaches(faulty: Sequence[Outcome]) -> list[str]:
    """The commonest faults in flight, each with its place."""
    margins: dict[tuple[str, str], list[float]] = defaultdict(list)
    lines: Counter[str] = Counter()
    endings: Counter[tuple[str, str]] = Counter()
    for each in faulty:
        for rule in each.violations:
            margins[each.worst[rule].place, rule].append(each.worst[rule].margin)
        end_reason = each.landing.end_reason if each.landing else each.end_reason
        if end_reason in _ENDINGS or not each.violations:
            endings[each.end_leg, _ending(end_reason)] += 1
    for (leg, ending), count in endings.items():
        lines[f"{leg}: {counted(count, 'flight')} {ending}."] = count
    for (place, rule), own in margins.items():
        excess = margin_text(rule, -min(own))
        line = f"{place}: {counted(len(own), 'flight')} broke the rule “{ALL_RULES[rule].title}”, by up to {excess}."
        lines[line] = len(own)
    return _first([line for line, _ in lines.most_common()])


def _failed_go_arounds(study: Study) -> list[str]:
    endings = Counter(each.go_around.end_reason for each in study.missed if not each.go_around.success)
    return [f"Missed approach: {counted(count, 'flight')} {_ending(reason)}." for reason, count in endings.items()]


def _ending(end_reason: str) -> str:
    return _ENDINGS.get(end_reason, f"ended with “{end_reason.replace('_', ' ')}”")


def _culprits(study: Study, faulty: Sequence[Outcome]) -> Iterator[str]:
    failed = {each.seed for each in faulty if not each.compliant}
    by_baseline = failed & {each.seed for own in study.baselines.values() for each in own if each.compliant}
    by_reference = failed & {each.seed for each in study.second_opinions if each.compliant}
    if by_baseline:
        yield f"A classical planner is compliant in {len(by_baseline)} of these flights, so the procedure is flyable."
    if by_reference:
        suspect = "pilot or the autoland" if any(each.landing for each in faulty) else "pilot"
        flights = counted(len(by_reference), "flight")
        yield f"In {flights} the {suspect} is at fault: without it, a classical planner is compliant."
    if study.desk and failed - by_baseline - by_reference:
        yield "Nothing shows that the procedure or the aircraft is the cause: a better controller might fly it."
    if landings := len(faulty) - len(failed):
        yield f"In {counted(landings, 'flight')} the approach was compliant, and only the autoland's landing failed."


def _cautions(study: Study) -> Iterator[str]:
    findings = study.desk.findings if study.desk else ()
    yield from _first([f"Caution. {_sentence(each)}" for each in findings if each.verdict == "caution"])
    needed = study.needed_climb_ft_per_nm
    climbs = [each.go_around.engine_out_ft_per_nm for each in study.missed]
    weakest = min((climb for climb in climbs if climb is not None), default=None)
    if needed and weakest is not None and weakest < needed:
        yield f"Caution. With an engine out it would climb about {weakest:,.0f} ft/NM, and {needed:,.0f} are needed."
    thin = [
        f"{ALL_RULES[rule].title}, {margin_text(rule, worst.margin)} ({worst.place})"
        for rule, worst in worst_margins(study.outcomes).items()
        if 0 <= worst.margin < ALL_RULES[rule].thin
    ]
    if thin:
        yield f"Thin margins: {'; '.join(thin)}."
    places = defaultdict(list)
    for finding in findings:
        if finding.verdict == "not assessed":
            places[finding.check].append(finding.where)
    if places:
        yield f"Not assessed: {'; '.join(f'{check} ({_few(where)})' for check, where in places.items())}."
    if study.procedure and study.procedure.missed and not study.missed:
        yield "The missed approach was not flown."


def _sentence(finding: Finding) -> str:
    if finding.check.startswith(finding.where):
        return f"{finding.check.capitalize()}: {finding.reason}"
    return f"{finding.where}, {finding.check}: {finding.reason}"


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_CAUSES
    return lines if more <= 1 else [*lines[:_MOST_CAUSES], f"{more} more like these are in the report's tables."]


def _few(places: list[str]) -> str:
    return ", ".join(places) if len(places) <= _MOST_CAUSES else f"{len(places)} legs"
