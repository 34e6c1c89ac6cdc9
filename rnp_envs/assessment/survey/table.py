"""`survey.csv`, which grows a row at a time and survives a kill."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from rnp_envs.assessment.survey.rows import COLUMNS, SurveyRow
from rnp_envs.errors import InputError
from rnp_envs.files import replacing
from rnp_envs.spreadsheet import append_csv, write_csv

TABLE_FILE = "survey.csv"


def rows_done(path: Path) -> int:
    """How many rows a table holds. It is made if need be, and a row that a kill cut short is dropped."""
    if not path.exists():
        write_csv(path, COLUMNS, [])
    with path.open("rb+") as file:
        lengths = [len(line) for line in file if line.endswith(b"\n")]
        file.truncate(sum(lengths))
    return sum(1 for _ in read_rows(path))


def append_rows(path: Path, rows: Iterable[SurveyRow]) -> None:
    append_csv(path, (map(row.get, COLUMNS) for row in rows))


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        reader = csv.DictReader(file)
        if tuple(reader.fieldnames or ()) != COLUMNS:
            raise InputError(f"{path} is not a survey's table as it was written: its columns differ")
        yield from reader


def merge_tables(rows_wanted: Mapping[Path, int], path: Path) -> None:
    """Write the tables one after the other, if each has all of its rows."""
    for part, wanted in rows_wanted.items():
        if (done := sum(1 for _ in read_rows(part))) != wanted:
            raise InputError(f"{part} has {done:,} of its {wanted:,} rows; finish it with resume={part.parent}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, draft.open("wb") as whole:
        for index, part in enumerate(rows_wanted):
            with part.open("rb") as file:
                whole.writelines(islice(file, 1 if index else 0, None))
