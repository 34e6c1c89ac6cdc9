"""What a command prints: progress, tables, and errors in one line."""

from collections.abc import Mapping, Sequence
from typing import Any

from hydra.errors import MissingConfigException
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table

from rnp_envs.spreadsheet import columns_of

Row = Mapping[str, Any]

console = Console(markup=False, highlight=False, emoji=False)


def print_table(rows: Sequence[Row], title: str | None = None) -> None:
    """One line a row and one column a key."""
    columns = columns_of(rows)
    table = Table(title=title)
    for column in columns:
        is_text = any(isinstance(row.get(column), str) for row in rows)
        table.add_column(column.replace("_", " "), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(column)) for column in columns))
    console.print(table)


def progress() -> Progress:
    """Use as `with progress() as bar: for item in bar.track(items, description="Flying"): ...`."""
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal, transient=True)


def one_line(error: BaseException) -> str:
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, option = error.missing_cfg_file.rpartition("/")
        return f"unknown {group} {option!r}; choose from {', '.join(error.options)}"
    lines = str(error).strip().splitlines() or [type(error).__name__]
    if lines[0].startswith("Ambiguous value"):
        return f"{lines[0]}: add -m to sweep over the values, or put the value in quotes"
    return lines[0]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)
