"""What a section returns: rows of figures, some with a target."""

import math
from typing import Any

Reading = dict[str, Any]
Readings = list[Reading]


def figure(
    measure: str, value: float, unit: str, at_least: float | None = None, at_most: float | None = None
) -> Reading:
    row = {"measure": measure, "value": value, "unit": unit}
    if at_least is not None:
        return row | judged(f"≥ {at_least:g}", value >= at_least)
    return row if at_most is None else row | judged(f"≤ {at_most:g}", value <= at_most)


def judged(target: str, met: bool) -> Reading:
    return {"target": target, "met": "yes" if met else "NO"}


def rounded(table: Readings) -> Readings:
    """A timing is good to three digits at most. What could not be measured is left blank."""
    return [{column: _rounded(value) for column, value in row.items()} for row in table]


def markdown(table: Readings) -> str:
    columns = list(dict.fromkeys(column for row in table for column in row))
    rules = ["---" if any(isinstance(row.get(column), str) for row in table) else "--:" for column in columns]
    lines = [columns, rules, *([_text(row.get(column)) for column in columns] for row in table)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _rounded(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return float(f"{value:.3g}") if math.isfinite(value) else None


def _text(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,.10g}"
    return "" if value is None else value.replace("|", r"\|")
