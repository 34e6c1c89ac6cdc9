"""The tables about what was found without flying."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from rnp_envs.assessment.desk_check import DeskCheck
from rnp_envs.assessment.wording import amount, number
from rnp_envs.procedures.findings import CheckLimits, Finding
from rnp_envs.procedures.obstacles import Clearance
from rnp_envs.procedures.procedure import Limits
from rnp_envs.report.page import Cell, Table, TableRow, Tone

_TONES: dict[str, Tone] = {"fail": "bad", "caution": "caution", "not assessed": "plain", "pass": "plain"}


def minima(desk: DeskCheck) -> Table:
    found = desk.minima
    judged = next(finding for finding in desk.findings if finding.check == "minima")
    estimate = f"{number(found.decision_altitude_ft, 0, 'ft')} ({number(found.decision_height_ft, 0, 'ft')} high)"
    if not found.is_assessed:
        estimate = f"Not assessed; at least {estimate}"
    rows: list[TableRow] = [
        (Cell("Minimum", note=found.method), Cell(estimate, _TONES[judged.verdict], found.controlled_by)),
    ]
    for line in found.lines:
        if line.coded_ft is not None:
            rows.append((f"Coded in the data, for {line.name}", number(line.coded_ft, 0, "ft")))
    if len(found.lines) > 1:
        lines = "; ".join(f"{line.name}: {number(line.altitude_ft, 0, 'ft')}" for line in found.lines)
        rows.append((Cell("Each line", note="before the missed approach is allowed for"), lines))
    for title, part in (("Visual segment", found.visual), ("Missed approach", found.missed)):
        if part:
            rows.append((Cell(title, note=part.method), Cell(part.finding.reason, _TONES[part.finding.verdict])))
    if found.cold:
        coldest = Cell(number(found.cold.temperature_c, 0, "°C"), note=found.cold.controlled_by)
        rows.append((Cell("Coldest safe temperature", note=found.cold.method), coldest))
    return Table(("Estimate", "Result"), rows)


def findings(checks: Iterable[Finding]) -> Table:
    rows = []
    for each in sorted(checks, key=lambda each: list(_TONES).index(each.verdict)):
        limit = "" if each.limit is None else f"Limit: {amount(each.limit, each.unit)}"
        result = Cell(f"{each.verdict.capitalize()}. {each.reason}", _TONES[each.verdict], limit)
        rows.append((Cell(each.where, note=each.check), result))
    return Table(("Check", "Result"), rows)


def obstacles(clearances: Sequence[Clearance]) -> Table:
    rows: list[TableRow] = [
        (
            Cell(each.leg, note=each.segment),
            Cell(each.obstacle.label, note=f"{'primary' if each.in_primary_area else 'secondary'} area"),
            number(each.required_ft, 0, "ft"),
            number(each.clearance_ft, 0, "ft"),
            f"{each.oca_ft:,.0f} / {each.och_ft:,.0f} ft",
        )
        for each in clearances
    ]
    caption = "Clearance is below the leg's minimum altitude. On a glide path, the OCA is that of a level surface."
    return Table(("Leg", "What controls it", "Clearance needed", "Clearance", "OCA / OCH"), rows, caption)


def settings(key: str, limits: Limits | CheckLimits, caption: str) -> Table:
    """Each limit under the key that changes it."""
    rows = [
        (f"{key}.{name}", f"{value:,g}") for name, value in asdict(limits).items() if isinstance(value, int | float)
    ]
    return Table(("Setting", "Value"), rows, caption)
