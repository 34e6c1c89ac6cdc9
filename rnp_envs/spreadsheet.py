"""CSV files in which users' text stays text."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rnp_envs.files import replacing
from rnp_envs.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in rows)


def append_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """Add rows in the same way, each as soon as it comes."""
    with path.open("a", encoding="utf-8", newline="", buffering=1) as file:
        csv.writer(file).writerows(map(_cell, row) for row in rows)


def write_table(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """One line a row, and one column a key."""
    columns = columns_of(rows)
    write_csv(path, columns, (map(row.get, columns) for row in rows))


def columns_of(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return f"{value:.9g}" if isinstance(value, float) else value
