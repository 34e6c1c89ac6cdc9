"""A command and its terminal: progress, tables, errors in one line, and signals."""

import io
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from hydra.errors import MissingConfigException
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table

from rnp_envs.spreadsheet import columns_of

Row = Mapping[str, Any]

console = Console(markup=False, highlight=False, emoji=False)


def print_any_text() -> None:
    """Print an escape for a letter that the terminal's encoding lacks, rather than fail."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def on_signals(
    handler: Callable[[int], object], numbers: Sequence[int] = (signal.SIGINT, signal.SIGTERM)
) -> Iterator[None]:
    """Call `handler` with the number of each of these signals. Only the main thread gets any."""
    numbers = numbers if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda caught, _: handler(caught)) for number in numbers}
    try:
        yield
    finally:
        for number, action in previous.items():
            signal.signal(number, action)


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
    return lines[0]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)
