"""The report on flights along a procedure: the verdict, and then the evidence for it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rnp_envs.assessment.outcomes import KEPT_TRACKS
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.verdict import Verdict
from rnp_envs.envs.landing_rules import SAFE_LANDING
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.report import tables
from rnp_envs.report.exports import write_flights
from rnp_envs.report.page import Banner, Block, Bullets, Section, Tone, print_blocks, write_page
from rnp_envs.report.plots import MOST_TRACKS, Plots

NOT_FOR_NAVIGATION = "Not for navigation: a simulation of JSBSim's A320, with perfect sensors, over flat ground."

_EXAMPLES = 3  # of random procedures

_TONES: dict[str, Tone] = {"flyable": "good", "controller_fault": "caution"}


def write_report(study: Study, verdict: Verdict, folder: Path) -> None:
    write_flights(folder, study.outcomes, study.procedure)
    write_page(folder / "report.html", study.title, list(_sections(study, verdict)), NOT_FOR_NAVIGATION)


def print_report(study: Study, verdict: Verdict) -> None:
    print_blocks(study.title, _banner(verdict))
    if study.outcomes:
        print_blocks(tables.planners(study), tables.margins(study.outcomes))


def _banner(verdict: Verdict) -> Banner:
    tone: Tone = _TONES.get(verdict.kind, "bad")
    return Banner(verdict.headline, tone, verdict.causes + verdict.cautions)


def _sections(study: Study, verdict: Verdict) -> Iterator[Section]:
    procedure, outcomes = study.procedure, study.outcomes
    yield Section("", [_banner(verdict), *_conditions(study)])
    if procedure:
        plots = Plots(procedure, outcomes)
        yield Section("Plan and profile", [plots.plan([each.obstacle for each in study.clearances]), plots.profile()])
    if outcomes:
        yield Section("Success and fuel", [tables.planners(study)])
        yield Section("Margin to each rule", [tables.margins(outcomes)])
        yield from _flown(study, procedure, plots) if procedure else _examples(study)
    if study.findings:
        yield from _checks(study)
    if procedure:
        source = [f"Source: {procedure.source}"] if procedure.source else []
        if notes := [*source, *procedure.notes]:
            yield Section("Notes on the procedure", [Bullets(notes)])
        yield Section("Limits applied", list(_limits(study, procedure)), folded=True)
    if outcomes:
        yield Section("Each flight", [tables.flights(outcomes[:KEPT_TRACKS])], folded=True)


def _conditions(study: Study) -> Iterator[Block]:
    if not (outcomes := study.outcomes):
        return
    winds = [each.wind for each in outcomes]
    steady = "no steady wind"
    if directions := {wind.from_deg for wind in winds if wind.speed_kt}:
        bearing = f"{len(directions)} directions" if len(directions) > 1 else f"{directions.pop():03.0f}°"
        steady = f"a steady wind of {tables.span((wind.speed_kt for wind in winds), 'kt')} aloft from {bearing}"
    gusts = "no turbulence"
    if any(wind.turbulence_kt for wind in winds):
        flown = [(each.wind, each.track["altitude_ft"] - each.procedure.terrain_ft) for each in outcomes if each.track]
        models = [wind.dryden(float(np.median(heights_ft))) for wind, heights_ft in flown]
        horizontal = tables.span((model.horizontal_sigma_fps for model in models), "ft/s", 1)
        vertical = tables.span((model.vertical_sigma_fps for model in models), "ft/s", 1)
        gusts = f"Dryden gusts of {horizontal} horizontally and {vertical} vertically (RMS, at the median height)"
    autoland = ", and then by the autoland" * any(each.landing for each in outcomes)
    within = sum(each.within_half_rnp * each.time_s for each in outcomes) / sum(each.time_s for each in outcomes)
    yield Bullets(
        [
            f"Flown by {study.controller.title}{autoland}.",
            f"Seeds {outcomes[0].seed} to {outcomes[-1].seed}, at "
            f"{tables.span((each.weight_lb for each in outcomes), 'lb')}, with {steady} and {gusts}.",
            f"Within half the RNP for {within:.1%} of the time.",
        ]
    )


def _flown(study: Study, procedure: Procedure, plots: Plots) -> Iterator[Section]:
    tracks, runway = [each.track for each in study.outcomes if each.track], procedure.runway
    some = [f"From here on, the first {len(tracks)} flights are shown."] * (len(tracks) < len(study.outcomes))
    yield Section("Each leg", [*some, tables.legs(procedure, tracks)])
    yield Section("Each fix", [tables.fixes(procedure, tracks)])
    traces: list[Block] = [plots.cross_track(), plots.speed(), plots.thrust(), plots.bank(), plots.fuel()]
    if len(tracks) > MOST_TRACKS:
        traces.append(f"The plots show {MOST_TRACKS} of the flights, those with a fault first.")
    yield Section("Along the way", traces)
    if runway and any(each.landing for each in study.outcomes):
        blocks: list[Block] = [plots.vertical_path(runway), plots.touchdowns(runway), tables.touchdowns(study.outcomes)]
        yield Section("Final and touchdown", blocks)


def _examples(study: Study) -> Iterator[Section]:
    """Random procedures share no chart, so a few are drawn, those with a fault first."""
    for each in sorted(study.outcomes[:KEPT_TRACKS], key=lambda each: each.faultless)[:_EXAMPLES]:
        plots = Plots(each.procedure, [each])
        yield Section(f"Example: seed {each.seed}", [plots.plan(), plots.profile(), plots.thrust(), plots.bank()])


def _checks(study: Study) -> Iterator[Section]:
    passed = [finding for finding in study.findings if finding.verdict == "pass"]
    others = [finding for finding in study.findings if finding.verdict != "pass"]
    meaning = "A fail cannot be flown by this A320, or not clear of obstacles. A caution exceeds a design guideline."
    yield Section("Checks without flying", [meaning, tables.findings(others)])
    yield Section(f"{len(passed)} checks passed", [tables.findings(passed)], folded=True)
    if study.clearances:
        yield Section("Obstacles", [tables.obstacles(study.clearances)])


def _limits(study: Study, procedure: Procedure) -> Iterator[Block]:
    yield "To change a limit, give its name to rnp-evaluate, as in +limits.bank_deg=25. The RNP is each leg's own."
    yield tables.settings("limits", procedure.limits, "In flight. The gate and the vertical path need a runway.")
    if study.findings:
        yield tables.settings("checks", study.check_limits, "For the checks without flying.")
    if any(each.landing for each in study.outcomes):
        safe = SAFE_LANDING
        yield (
            f"A safe landing is on the main wheels, {safe.min_distance_m:g} to {safe.max_distance_m:g} m past the "
            f"threshold, within {safe.offset_m:g} m of the centreline, with at most {safe.sink_mps:g} m/s of sink and "
            f"{safe.bank_deg:g}° of bank."
        )
