"""Obstacles from the FAA's Digital Obstacle File (DOF), fixed-width or CSV, or from a user's own CSV."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.files import blame, check_size
from rnp_envs.procedures.quantities import parse_angle_deg

MAX_BYTES = 300_000_000

_HEADER_LINES = 50
_TOPS_FT = (-1500, 35_000)

_DOF_NUMBER = re.compile(r"\s*\w\w-\w{6} +[OU] ", re.IGNORECASE)
_DOF_HEADER = re.compile(r"CURRENCY DATE|LATITUDE +LONGITUDE|^OAS#|^[-\s\x1a]*$", re.IGNORECASE)
_DOF_RECORD = re.compile(
    r"(.{9}).{26}(\d\d) (\d\d) (\d\d\.\d\d)(.) (\d{3}) (\d\d) (\d\d\.\d\d)(.) (.{18}).{9}([-\d]\d{4})(?:\s|$)"
)

# The titles that each column may have, in lower case and without punctuation
_METRE_TITLES = ("topm", "amslm", "elevationm")
_TITLES = {
    "latitude": ("latdec", "latdeg", "latitudedeg", "lat", "latitude"),
    "longitude": ("londec", "londeg", "longitudedeg", "lon", "long", "longitude"),
    "top": ("amsl", "topft", "amslft", "elevationft", *_METRE_TITLES),
    "name": ("oas", "name", "id"),
    "kind": ("type", "kind"),
}
_REQUIRED = ("latitude", "longitude", "top")


class Obstacle(NamedTuple):
    name: str
    kind: str
    lat_deg: float
    lon_deg: float
    top_ft: float  # above sea level


def read_obstacles(path: str | os.PathLike[str]) -> list[Obstacle]:
    """Every obstacle in the file. One that cannot be read is an error, since skipping it could hide a hazard."""
    path = Path(path).expanduser()
    with blame(str(path)):
        check_size(path, MAX_BYTES)
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = list(islice(file, _HEADER_LINES))
            lines = chain(head, file)
            is_fixed_width = any(_DOF_NUMBER.match(line) for line in head)
            obstacles = list(_read_fixed_width(lines) if is_fixed_width else _read_table(head, lines))
        if not obstacles:
            raise InputError("the file lists no obstacles")
        return obstacles


def _read_fixed_width(lines: Iterable[str]) -> Iterator[Obstacle]:
    has_started = False
    for number, line in enumerate(lines, 1):
        if parts := _DOF_RECORD.match(line):
            has_started = True
            lat_deg = parse_angle_deg("latitude", parts[5].upper(), *map(float, parts.group(2, 3, 4)))
            lon_deg = parse_angle_deg("longitude", parts[9].upper(), *map(float, parts.group(6, 7, 8)))
            if lat_deg is None or lon_deg is None:
                raise InputError(f"line {number}: the {'latitude' if lat_deg is None else 'longitude'} is out of range")
            yield Obstacle(parts[1], parts[10].strip(), lat_deg, lon_deg, float(parts[11]))
        elif _DOF_NUMBER.match(line) or (has_started and not _DOF_HEADER.search(line)):
            raise InputError(f"line {number}: the record is truncated or its columns are shifted")


def _read_table(head: list[str], lines: Iterator[str]) -> Iterator[Obstacle]:
    try:
        header_number, separator, titles = _find_header(head)
        columns = {field: _column(field, titles) for field in _TITLES}
        to_ft = 1 / M_PER_FT if titles[columns["top"] or 0] in _METRE_TITLES else 1.0
        rows = csv.reader(islice(lines, header_number, None), delimiter=separator, skipinitialspace=True, strict=True)
        for row in rows:
            if not "".join(row).strip() or _titles(row) == titles:
                continue
            place = f"line {header_number + rows.line_num}"
            with blame(place):
                if "".join(row[len(titles) :]).strip():
                    raise InputError(f"{len(row)} cells under {len(titles)} titles; quote any that hold {separator!r}")
                cells = {field: row[at].strip() for field, at in columns.items() if at is not None and at < len(row)}
                yield _obstacle(cells, to_ft, place)
    except csv.Error as error:
        raise InputError(f"not valid CSV ({error})") from None


def _find_header(head: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its titles."""
    for number, line in enumerate(head, 1):
        for separator in ",;\t|":
            titles = _titles(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            if all(set(titles) & set(_TITLES[field]) for field in ("latitude", "longitude")):
                return number, separator, titles
    raise InputError("neither an FAA obstacle file nor a UTF-8 CSV with the columns lat_deg, lon_deg and top_ft")


def _titles(row: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in row]


def _column(field: str, titles: list[str]) -> int | None:
    title = next((title for title in _TITLES[field] if title in titles), None)
    if title is None and field == "top":
        raise InputError("no column gives the top above sea level with its unit; call it top_ft, top_m or AMSL")
    if field in _REQUIRED and title and titles.count(title) > 1:
        raise InputError(f"two columns give the {field}")
    return titles.index(title) if title else None


def _obstacle(cells: dict[str, str], to_ft: float, default_name: str) -> Obstacle:
    # Coordinates have no thousands, so they show which mark is the decimal one.
    has_decimal_comma = "," in cells.get("latitude", "") + cells.get("longitude", "")
    lat_deg, lon_deg, top = (_number(field, cells.get(field, ""), has_decimal_comma) for field in _REQUIRED)
    for field, value, (low, high) in zip(
        _REQUIRED, (lat_deg, lon_deg, top * to_ft), ((-90, 90), (-180, 180), _TOPS_FT), strict=True
    ):
        if not low <= value <= high:
            raise InputError(f"{field} {cells[field]!r} is out of range")
    return Obstacle(cells.get("name") or default_name, cells.get("kind", ""), lat_deg, lon_deg, top * to_ft)


def _number(field: str, text: str, has_decimal_comma: bool) -> float:
    plain = text.translate(str.maketrans(",.", ".,")) if has_decimal_comma else text
    if field == "top" and re.fullmatch(r"\d{1,2}[,'\s]\d{3}(\.\d*)?", plain):
        plain = re.sub(r"[,'\s]", "", plain)
    try:
        return float(plain)
    except ValueError:
        raise InputError(f"{field} {text[:40]!r} is not a plain decimal number") from None
