"""The report on flights along a procedure: the verdict and the minima, then the evidence, with the detail folded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rnp_envs.assessment.comparison import Comparison
from rnp_envs.assessment.desk_check import DeskCheck, Surroundings
from rnp_envs.assessment.outcomes import KEPT_TRACKS, Outcome
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.verdict import Verdict
from rnp_envs.assessment.wording import KG_PER_LB, amount, counted, span
from rnp_envs.envs.landing_rules import SAFE_LANDING
from rnp_envs.flight.units import FPS_PER_KT
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.report import desk_tables, leg_tables, tables
from rnp_envs.report.exports import write_flights
from rnp_envs.report.geojson import write_geojson
from rnp_envs.report.page import Banner, Block, Bullets, Section, Tone, print_blocks, write_page
from rnp_envs.report.plan import plan_and_profile
from rnp_envs.report.plots import MOST_TRACKS, Plots, go_arounds

_EXAMPLES = 3  # of random procedures
_TONES: dict[str, Tone] = {"procedure_fault": "bad", "aircraft_limit": "bad", "controller_fault": "caution"}


def write_report(study: Study, verdict: Verdict, comparison: Comparison | None, folder: Path) -> None:
    write_flights(folder, study)
    write_geojson(folder / "procedure.geojson", study)
    subtitle = f"Not for navigation: a simulation of the {study.controller.aircraft_title}. Minima are estimates."
    write_page(folder / "report.html", study.title, list(_sections(study, verdict, comparison)), subtitle)


def print_report(study: Study, verdict: Verdict, comparison: Comparison | None) -> None:
    print_blocks(study.title, _banner(verdict))
    if study.desk and study.desk.minima.lines and study.desk.surroundings != Surroundings():
        print_blocks(desk_tables.minima(study.desk))
    if study.outcomes:
        print_blocks(tables.planners(study), tables.margins(study.outcomes))
    if comparison:
        print_blocks(tables.differences(comparison), *_entries(comparison))


def _banner(verdict: Verdict) -> Banner:
    """Only a full pass is green."""
    tone: Tone = "good" if verdict.is_full_pass else _TONES.get(verdict.kind, "plain")
    return Banner(verdict.headline, tone, verdict.causes + verdict.cautions)


def _sections(study: Study, verdict: Verdict, comparison: Comparison | None) -> Iterator[Section]:
    procedure = study.procedure
    outcomes = study.outcomes
    other = comparison.other if comparison else None
    yield Section("", [_banner(verdict)])
    if study.desk and study.desk.minima.lines:
        yield Section("Minima", [desk_tables.minima(study.desk)])
    if procedure:
        plots = Plots(procedure, outcomes, other)
        yield Section("Plan and profile", plan_and_profile(plots, study))
    if comparison:
        yield Section(f"Against {comparison.other.title}", [tables.differences(comparison), *_entries(comparison)])
        yield Section("Margins of both drafts", [tables.margin_differences(comparison)], folded=True)
    if outcomes:
        yield Section("Success and fuel", [_conditions(study), tables.planners(study)])
        yield from _flown(study, plots) if procedure else _examples(study)
        yield Section("Margin to each rule", [tables.margins(outcomes)], folded=True)
        yield Section("Each flight", [tables.flights(outcomes[:KEPT_TRACKS])], folded=True)
    if study.desk:
        yield from _checks(study.desk)
    if procedure:
        if notes := _notes(procedure, study):
            yield Section("Notes on the procedure", [Bullets(notes)], folded=True)
        yield Section("Limits applied", list(_limits(study, procedure)), folded=True)


def _conditions(study: Study) -> Bullets:
    outcomes = study.outcomes
    flyers = study.controller.title
    if any(each.landing for each in outcomes):
        flyers += ", and then by the autoland"
    weights_lb = [each.weight_lb for each in outcomes]
    weights = f"{span(weights_lb, 'lb')} ({span(np.multiply(weights_lb, KG_PER_LB), 'kg')})"
    temperature_c = study.conditions.temperature_c
    air = "the standard atmosphere" if temperature_c is None else f"{temperature_c:g} °C at the airport"
    lines = [
        f"The {study.controller.aircraft_title} at {weights}, flown by {flyers}.",
        f"Seeds {outcomes[0].seed} to {outcomes[-1].seed}, with {air}, {_steady_wind(study)} and {_gusts(study)}.",
    ]
    return Bullets(lines)


def _steady_wind(study: Study) -> str:
    winds = [each.wind for each in study.outcomes]
    directions_deg = {wind.from_deg for wind in winds if wind.speed_kt}
    if not directions_deg:
        return "no steady wind"
    bearing = f"{len(directions_deg)} directions" if len(directions_deg) > 1 else f"{directions_deg.pop():03.0f}°"
    return f"a steady wind of {span((wind.speed_kt for wind in winds), 'kt')} aloft from {bearing}"


def _gusts(study: Study) -> str:
    if not any(each.wind.turbulence_kt for each in study.outcomes):
        return "no turbulence"
    models = [
        each.wind.dryden(float(np.median(each.track["altitude_ft"])) - each.procedure.terrain_ft)
        for each in study.outcomes
        if each.track
    ]
    horizontal = span((model.horizontal_sigma_fps / FPS_PER_KT for model in models), "kt", 1)
    vertical = span((model.vertical_sigma_fps / FPS_PER_KT for model in models), "kt", 1)
    return f"Dryden gusts of {horizontal} horizontally and {vertical} vertically (RMS, at the median height)"


def _entries(comparison: Comparison) -> Iterator[str]:
    metrics = comparison.metrics()
    height_ft = metrics["entry_energy_ft_difference"]
    if metrics["same_entry"]:
        yield "Both drafts are flown from the same altitude and speed."
    if metrics["pairs_of_one_flight"]:
        yield (
            f"On {counted(metrics['pairs_of_one_flight'], 'seed')} the stricter draft was flown on less fuel. That "
            "flight keeps the relaxed draft's rules too, so it counts for both. As flown, the difference was "
            f"{metrics['fuel_lb_difference_as_flown']:+,.1f} lb."
        )
    if not metrics["same_entry"] and height_ft is not None:
        worth_lb = abs(metrics["entry_energy_worth_lb"])
        yield (
            f"The drafts have no entry in common. This one starts with {abs(height_ft):,.0f} ft "
            f"{'more' if height_ft > 0 else 'less'} energy height, which is worth about {worth_lb:,.0f} lb "
            f"({worth_lb * KG_PER_LB:,.0f} kg) of fuel. The differences are not corrected for it."
        )


def _flown(study: Study, plots: Plots) -> Iterator[Section]:
    outcomes = study.outcomes
    tracked = [each for each in outcomes if each.track]
    blocks: list[Block] = [plots.speed(), plots.configuration(), plots.thrust(), plots.bank(), tables.ride(study)]
    if len(tracked) > MOST_TRACKS:
        blocks.append(f"The plots show {MOST_TRACKS} of the flights, those with a fault first.")
    yield Section("Configuration, thrust and ride", blocks)
    if study.missed:
        yield Section("Missed approach", [tables.missed_approaches(study), *go_arounds(study)])
    errors = [plots.path_error("cross_track_m"), plots.path_error("true_cross_track_m")]
    yield Section("Navigation", [tables.navigation(study), *errors])
    yield Section("Each leg and fix", _legs_and_fixes(tracked, len(outcomes)), folded=True)
    runway = plots.procedure.runway
    if runway and any(each.landing for each in outcomes):
        blocks = [plots.vertical_path(runway), plots.touchdowns(runway), tables.touchdowns(outcomes)]
        yield Section("Final and touchdown", blocks, folded=True)


def _legs_and_fixes(tracked: list[Outcome], flights: int) -> list[Block]:
    blocks: list[Block] = [leg_tables.legs(tracked), leg_tables.fixes(tracked)]
    if len(tracked) < flights:
        blocks.append(f"These tables cover the first {len(tracked)} flights.")
    return blocks


def _examples(study: Study) -> Iterator[Section]:
    """Random procedures share no chart, so a few are drawn, those with a fault first."""
    yield Section("Ride", [tables.ride(study)])
    for each in sorted(study.outcomes[:KEPT_TRACKS], key=lambda each: each.faultless)[:_EXAMPLES]:
        plots = Plots(each.procedure, [each])
        pictures = [*plan_and_profile(plots, study)[:2], plots.thrust(), plots.bank()]
        yield Section(f"Example: seed {each.seed}", pictures)


def _checks(desk: DeskCheck) -> Iterator[Section]:
    passed = [finding for finding in desk.findings if finding.verdict == "pass"]
    others = [finding for finding in desk.findings if finding.verdict != "pass"]
    if desk.clearance.legs:
        yield Section("Obstacles and terrain", [desk_tables.obstacles(desk.clearance.legs)], folded=True)
    if others:
        meaning = "A fail cannot be flown, or not clear of the ground. A caution exceeds a design guideline."
        title = f"{counted(len(others), 'check')} failed, cautioned or not assessed"
        yield Section(title, [meaning, desk_tables.findings(others)], folded=True)
    yield Section(f"{counted(len(passed), 'check')} passed", [desk_tables.findings(passed)], folded=True)


def _notes(procedure: Procedure, study: Study) -> list[str]:
    notes = [f"Source: {procedure.source}"] if procedure.source else []
    notes += procedure.notes
    notes += [note for each in study.outcomes[:1] for note in each.procedure.notes]
    return list(dict.fromkeys(notes))


def _limits(study: Study, procedure: Procedure) -> Iterator[Block]:
    yield "To change a limit, give its name to rnp-evaluate, as in +limits.bank_deg=25. The RNP is each leg's own."
    applied = study.outcomes[0].procedure.limits if study.outcomes else procedure.limits
    yield desk_tables.settings("limits", applied, "In flight. The gate and the vertical path need a runway.")
    if study.desk:
        yield desk_tables.settings("checks", study.desk.limits, "For the checks without flying, and the minima.")
    if any(each.landing for each in study.outcomes):
        safe = SAFE_LANDING
        yield (
            f"A safe landing is on the main wheels, {amount(safe.min_distance_m, 'm')} to "
            f"{amount(safe.max_distance_m, 'm')} past the threshold, within {amount(safe.offset_m, 'm')} of the "
            f"centreline, with at most {amount(safe.sink_mps, 'm/s')} of sink and {safe.bank_deg:g}° of bank."
        )
