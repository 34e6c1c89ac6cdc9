"""Obstacles from the FAA's Digital Obstacle File (DOF), fixed-width or CSV, or from a user's own table."""

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame, read_text
from rnp_envs.procedures.obstacle import DISMANTLED, Obstacle, coded_allowances_ft
from rnp_envs.procedures.obstacle_table import Columns, is_header, plain_titles
from rnp_envs.procedures.quantities import signed_angle_deg

MAX_BYTES = 300_000_000

_HEADER_LINES = 50
_SEPARATORS = ",;\t|"

_DOF_NUMBER = re.compile(r"\s*\w\w-\w{6} +[OU] ", re.IGNORECASE)
_DOF_HEADER = re.compile(r"CURRENCY DATE|LATITUDE +LONGITUDE|^OAS#|^[-\s\x1a]*$", re.IGNORECASE)
_DOF_RECORD = re.compile(
    r"(.{9}).{26}(\d\d) (\d\d) (\d\d\.\d\d)(.) (\d{3}) (\d\d) (\d\d\.\d\d)(.) (.{18}).{9}([-\d]\d{4})(?:\s|$)"
)
_DOF_ACCURACY = slice(97, 100)
_DOF_ACTION = slice(118, 119)


def read_obstacles(path: str | os.PathLike[str]) -> list[Obstacle]:
    """Every obstacle that stands. One that cannot be read is an error, since skipping it could hide a hazard.

    Args:
        path: The FAA's Digital Obstacle File or a table, zipped or not.
    """
    path = Path(path).expanduser()
    with blame(str(path)):
        lines = read_text(path, MAX_BYTES).splitlines(keepends=True)
        is_fixed_width = any(_DOF_NUMBER.match(line) for line in lines[:_HEADER_LINES])
        try:
            obstacles = list(_read_fixed_width(lines) if is_fixed_width else _read_table(lines))
        except csv.Error as error:
            raise InputError(f"not valid CSV ({error})") from None
        if not obstacles:
            raise InputError("the file lists no obstacles")
        return obstacles


def _read_fixed_width(lines: list[str]) -> Iterator[Obstacle]:
    has_started = False
    for number, line in enumerate(lines, 1):
        if parts := _DOF_RECORD.match(line):
            has_started = True
            if line[_DOF_ACTION].upper() not in DISMANTLED:
                with blame(f"line {number}"):
                    yield _dof_obstacle(parts, line[_DOF_ACCURACY])
        elif _DOF_NUMBER.match(line) or (has_started and not _DOF_HEADER.search(line)):
            raise InputError(f"line {number}: the record is truncated or its columns are shifted")


def _dof_obstacle(parts: re.Match[str], accuracy: str) -> Obstacle:
    lat_deg = signed_angle_deg("latitude", parts[5].upper(), *map(float, parts.group(2, 3, 4)))
    lon_deg = signed_angle_deg("longitude", parts[9].upper(), *map(float, parts.group(6, 7, 8)))
    if lat_deg is None or lon_deg is None:
        raise InputError(f"the {'latitude' if lat_deg is None else 'longitude'} is out of range")
    return Obstacle(parts[1], parts[10].strip(), lat_deg, lon_deg, float(parts[11]), *coded_allowances_ft(accuracy))


def _read_table(lines: list[str]) -> Iterator[Obstacle]:
    header_number, separator, header = _find_header(lines[:_HEADER_LINES])
    titles = plain_titles(header)
    body = lines[header_number:]
    columns = Columns(header, separator, preamble="".join(lines[: header_number - 1]))
    columns.learn_decimal_mark(csv.reader(body, delimiter=separator, skipinitialspace=True))
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    for row in rows:
        is_header_again = plain_titles(row[:1]) == titles[:1] and plain_titles(row) == titles
        if is_header_again or not "".join(row).strip():
            continue
        place = f"line {header_number + rows.line_num}"
        with blame(place):
            if obstacle := columns.obstacle(row, default_name=place):
                yield obstacle


def _find_header(head: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its cells."""
    for number, line in enumerate(head, 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if is_header(cells):
                return number, separator, cells
    raise InputError("neither an FAA obstacle file nor a table with the columns lat_deg, lon_deg and top_ft")
