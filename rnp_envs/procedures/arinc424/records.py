"""The fixed-width records of an ARINC 424 file. Columns count from 1 and include both ends, as in the standard."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import read_text
from rnp_envs.procedures.quantities import Axis, signed_angle_deg

MAX_BYTES = 500_000_000
RECORD_LENGTH = 132

AIRPORT = "PA"
RUNWAY = "PG"
APPROACH_LEG = "PF"
PATH_POINT = "PP"
VHF_NAVAID = "D"
LOCALIZER = "PI"
MINIMA = "PF minima"  # not a section: the continuation of a leg that lists the lines of minima

_SUBSECTION_COLUMN = 13  # of an airport's records

# The column of the continuation number, for each section that is read
_CONTINUATION_COLUMNS = {APPROACH_LEG: 39, PATH_POINT: 27}
_CONTINUATION_COLUMNS |= dict.fromkeys((AIRPORT, RUNWAY, VHF_NAVAID, "DB", "EA", "PC", LOCALIZER, "PN"), 22)


class Record(NamedTuple):
    line_number: int
    section: str
    line: str

    @property
    def airport(self) -> str:
        return self.text(7, 10)

    def text(self, first: int, last: int | None = None) -> str:
        return self.line[first - 1 : last or first].strip()

    def number(self, field: str, first: int, last: int, per_unit: int = 1) -> float | None:
        """A whole number of 1 / `per_unit`, or None if the field is blank."""
        if not (text := self.text(first, last)):
            return None
        if not re.fullmatch(r"[+-]?[0-9]+", text):
            raise self.error(f"{field} {text!r} (columns {first}-{last}) is not a number")
        return int(text) / per_unit

    def required_number(self, field: str, first: int, last: int, per_unit: int = 1) -> float:
        if (value := self.number(field, first, last, per_unit)) is None:
            raise self.error(f"{field} (columns {first}-{last}) is missing")
        return value

    def true_bearing_deg(self, field: str, first: int, variation_deg: float) -> float | None:
        """Four columns that hold tenths of a magnetic degree, or whole true degrees and a T."""
        if self.text(first + 3) == "T":
            return self.required_number(field, first, first + 2) % 360
        magnetic_deg = self.number(field, first, first + 3, 10)
        return None if magnetic_deg is None else (magnetic_deg + variation_deg) % 360

    def variation_deg(self, field: str, first: int) -> float:
        """What to add to a magnetic bearing to make it true."""
        sign = {"E": 1, "W": -1, "T": 0, "G": 0}.get(self.text(first))
        if sign is None:
            raise self.error(f"{field} {self.text(first, first + 4)!r} (columns {first}-{first + 4}) is malformed")
        return sign * (self.number(field, first + 1, first + 4, 10) or 0.0)

    def position_deg(self, first: int = 33, decimals: int = 2) -> tuple[float, float]:
        """The latitude that starts at column `first`, and the longitude that follows it."""
        lat_deg = self._angle_deg("latitude", first, 2, decimals)
        return lat_deg, self._angle_deg("longitude", first + 7 + decimals, 3, decimals)

    def check_length(self, is_numbered: bool) -> None:
        length = len(self.line)
        if length > RECORD_LENGTH or (length < RECORD_LENGTH and is_numbered):
            fault = "truncated" if length < RECORD_LENGTH else "too long"
            raise self.error(f"the record is {fault}: {length} columns instead of {RECORD_LENGTH}")

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line_number}: {message}")

    def _angle_deg(self, field: Axis, first: int, degree_digits: int, decimals: int) -> float:
        last = first + degree_digits + 4 + decimals
        text = self.text(first, last)
        if parts := re.fullmatch(rf"([NSEW])([0-9]{{{degree_digits}}})([0-9]{{2}})([0-9]{{{2 + decimals}}})", text):
            angle_deg = signed_angle_deg(field, parts[1], int(parts[2]), int(parts[3]), int(parts[4]) / 10**decimals)
            if angle_deg is not None:
                return angle_deg
        raise self.error(f"{field} {text!r} (columns {first}-{last}) is malformed or out of range")


def read_records(path: Path, airport: str | None = None) -> Iterator[Record]:
    """The records that approaches use. With `airport`, other airports' are left out."""
    for line_number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        line = line.strip()
        if not line.startswith(("S", "T")):  # neither a standard nor a tailored record
            continue
        section = line[4:6].rstrip()
        if section == "P":
            if len(line) < _SUBSECTION_COLUMN:
                raise InputError(f"line {line_number}: the record is truncated")
            if airport and line[6:10].rstrip() != airport:
                continue
            section += line[_SUBSECTION_COLUMN - 1]
        if not (column := _CONTINUATION_COLUMNS.get(section)):
            continue
        if line[column - 1 : column] in "01 ":
            yield Record(line_number, section, line)
        elif section == APPROACH_LEG and line[column : column + 1] == "W":
            yield Record(line_number, MINIMA, line)


def are_numbered(records: list[Record]) -> bool:
    """Whether most records end in their serial number. If not, a short one has only lost its trailing spaces."""
    return 2 * sum(len(record.line) == RECORD_LENGTH for record in records) >= len(records)
