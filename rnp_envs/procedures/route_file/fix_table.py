"""Fixes from a spreadsheet: a row for each, and the keys of a fix as the columns."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import read_text

_DELIMITERS = ",;\t|"
_HEADINGS = {
    **dict.fromkeys(("fix", "waypoint", "ident", "identifier"), "name"),
    **dict.fromkeys(("lat", "latitude", "latitude_deg"), "lat_deg"),
    **dict.fromkeys(("lon", "long", "longitude", "longitude_deg"), "lon_deg"),
}
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
_ARC_KEYS = ("centre_lat_deg", "centre_lon_deg", "centre", "radius_nm")


def read_fix_table(path: Path, keys: Sequence[str], max_bytes: int) -> list[dict[str, Any]]:
    """Each row as a route file would give it. The header is the first row with a column of names."""
    text = read_text(path, max_bytes)
    try:
        for delimiter in _DELIMITERS:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
            for index, row in enumerate(rows):
                if len(row) > 1 and "name" in (columns := [_column(cell) for cell in row]):
                    _check_columns(columns, [*keys, *_ARC_KEYS] if "arc" in keys else keys)
                    numbered = enumerate(rows[index + 1 :], index + 2)
                    return [_fix(columns, cells, number) for number, cells in numbered if "".join(cells).strip()]
    except csv.Error as error:
        raise InputError(f"not a table ({error})") from None
    raise InputError("no header row, such as name,lat_deg,lon_deg")


def _column(heading: str) -> str:
    key = "_".join(re.findall(r"[^\W_]+", heading.lower()))
    return _HEADINGS.get(key, key)


def _check_columns(columns: list[str], keys: Sequence[str]) -> None:
    for column in filter(None, columns):
        if column not in (*keys, *_REMARKS):
            raise InputError(f"unknown column {column!r}; choose from {', '.join(keys)}, notes")
        if columns.count(column) > 1:
            raise InputError(f"column {column!r} is given twice")


def _fix(columns: list[str], cells: list[str], row_number: int) -> dict[str, Any]:
    filled = [(index, cell.strip()) for index, cell in enumerate(cells) if cell.strip()]
    # A number that its comma splits shifts the cells after it, even if the last of them are empty.
    if len(cells) > len(columns) or not all(columns[index] for index, _ in filled):
        raise InputError(f"row {row_number} has a cell under no heading; put quotes round a number with a comma")
    values: dict[str, Any] = {columns[index]: cell for index, cell in filled if columns[index] not in _REMARKS}
    if values.keys() & _ARC_KEYS or str(values.get("leg")).upper() == "RF":
        values["arc"] = {key: values.pop(key) for key in _ARC_KEYS if key in values}
        values["arc"] |= {"turn": str(values.pop("turn", "")).lower()}
    return values
