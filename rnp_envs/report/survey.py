"""A survey's index page: the count of each verdict, then every row from the worst on, with its command."""

from collections import Counter, defaultdict
from pathlib import Path

from rnp_envs.assessment.survey.rows import VERDICTS
from rnp_envs.assessment.survey.table import read_rows
from rnp_envs.assessment.wording import counted
from rnp_envs.report.page import Cell, Section, Table, TableRow, write_page

INDEX_FILE = "index.html"

_MEANINGS = {
    "procedure_fault": "Geometry, constraints or clearance fail, for any aircraft of the procedure's category.",
    "error": "This program failed on it.",
    "controller_fault": "The controllers failed, and nothing shows that the procedure or the aircraft is the cause.",
    "aircraft_limit": "This type cannot: its runway length, speeds, drag, climb or category.",
    "refused": "The records cannot be read, or are of a kind that is not supported.",
    "flyable": "No check fails, and the flights kept the rules. Each row says what that covers.",
    "not_flown": "No check fails. It was not flown.",
}
_MOST_UNFOLDED = 200


def count_verdicts(table: Path) -> Table:
    counts = Counter((row["aircraft"], row["verdict"]) for row in read_rows(table))
    types = list(dict.fromkeys(aircraft for aircraft, _ in counts))
    rows: list[TableRow] = [
        (Cell(verdict, note=_MEANINGS[verdict]), *(f"{counts[aircraft, verdict]:,}" for aircraft in types))
        for verdict in VERDICTS
        if any(counts[aircraft, verdict] for aircraft in types)
    ]
    return Table(("Verdict", *types), rows)


def write_index(table: Path, title: str) -> None:
    """Write the page beside the table. Within a verdict, the rows with the most cautions come first."""
    by_verdict: dict[str, list[tuple[int, TableRow]]] = defaultdict(list)
    for row in read_rows(table):
        name = Cell(" ".join((row["airport"], row["approach"], row["transition"])), note=row["aircraft"])
        by_verdict[row["verdict"]].append(
            (int(row["cautions"] or 0), (name, row["reason"], Cell(row["command"], "code")))
        )
    sections = [Section("", [count_verdicts(table)])]
    for verdict in (verdict for verdict in VERDICTS if verdict in by_verdict):
        rows = [row for _, row in sorted(by_verdict[verdict], key=lambda pair: -pair[0])]
        heading = f"{verdict.replace('_', ' ').capitalize()}: {counted(len(rows), 'row')}"
        listing = Table(("Transition", "Reason", "For its report"), rows)
        sections.append(Section(heading, [listing], folded=len(rows) > _MOST_UNFOLDED))
    write_page(table.with_name(INDEX_FILE), title, sections, "Not for navigation: a simulation.")
