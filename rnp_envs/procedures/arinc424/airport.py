"""One airport's records: its approaches' legs, the fixes that they name, and its runways."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rnp_envs.errors import InputError
from rnp_envs.flight.units import wrap_deg
from rnp_envs.procedures.arinc424.records import (
    AIRPORT,
    APPROACH_LEG,
    PATH_POINT,
    RUNWAY,
    VHF_NAVAID,
    Record,
    are_numbered,
)
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.procedure import Fix, Runway, bearing_deg, distance_m

# A coded runway bearing and the magnetic variation are each rounded to a degree, and the variation may be decades old.
_ROUNDING_DEG, _STALE_VARIATION_DEG = 1.5, 15.0


class Airport:
    def __init__(self, name: str, records: Iterable[Record]) -> None:
        self.name = name
        self.legs: list[Record] = []
        self._places: dict[tuple[str, str], list[Record]] = defaultdict(list)
        own = []
        for record in records:
            if record.airport == name and record.section.startswith("P"):
                own.append(record)
            if record.section == APPROACH_LEG:
                self.legs.append(record)
            else:
                self._places[record.section, _identifier(record)].append(record)
        self._are_numbered = are_numbered(own)
        for record in own:
            record.check_length(self._are_numbered)

    @property
    def variation_deg(self) -> float:
        """What to add to a magnetic bearing to make it true."""
        record = self._airport_record()
        sign = {"E": 1, "W": -1, "T": 0}.get(record.text(52))
        if sign is None:
            raise record.error(f"magnetic variation {record.text(52, 56)!r} (columns 52-56) is malformed")
        return sign * (record.number("magnetic variation", 53, 56, 10) or 0.0)

    def fix(self, leg: Record, first: int = 30, region_first: int = 35) -> Fix:
        """The fix that `leg` names from column `first`, with its region and section from `region_first`."""
        name, region = leg.text(first, first + 4), leg.text(region_first, region_first + 1)
        section = leg.text(region_first + 2, region_first + 3)
        records = [record for record in self._places.get((section, name), ()) if _is_in_region(record, region)]
        if not records:
            raise leg.error(f"fix {name!r} (region {region!r}, section {section!r}) is not in the file")
        for record in records:
            record.check_length(self._are_numbered)
        fixes = [Fix(name, *_position_deg(record)) for record in records]
        if len(fixes) == 1:
            return fixes[0]
        centre = Fix(self.name, *self._airport_record().position_deg())  # beacons' names repeat even within a region
        return min(fixes, key=lambda fix: distance_m(fix, centre))

    def threshold(self, runway_name: str) -> Fix:
        return Fix(runway_name, *self._runway_record(runway_name).position_deg())

    def runway(self, name: str, final_course_deg: float | None, notes: list[str]) -> Runway:
        """The runway, with its own crossing height and the standard glide angle."""
        record, threshold = self._runway_record(name), self.threshold(name)
        displaced_ft = record.number("displaced threshold", 72, 75) or 0.0
        values = {
            "elevation_ft": record.required_number("threshold elevation", 67, 71),
            "heading_deg": self._heading_deg(record, threshold, final_course_deg, notes),
            "length_ft": record.required_number("runway length", 23, 27) - displaced_ft,
            "width_ft": record.number("runway width", 78, 80) or Runway.width_ft,
            "crossing_height_ft": record.number("threshold crossing height", 76, 77) or Runway.crossing_height_ft,
        }
        with blame(f"line {record.line_number}"):
            return Runway(name, threshold.lat_deg, threshold.lon_deg, **values)

    def _heading_deg(self, record: Record, threshold: Fix, final_course_deg: float | None, notes: list[str]) -> float:
        """The true heading, from the most exact source that agrees with the coded bearing."""
        coded_deg = record.true_bearing_deg("runway bearing", 28, self.variation_deg)
        if coded_deg is None:
            raise record.error("runway bearing (columns 28-31) is missing")
        sources = [
            (bearing_deg(threshold, Fix("", *far_end.position_deg())), _STALE_VARIATION_DEG)
            for far_end in self._places.get((RUNWAY, _opposite(threshold.name)), ())
        ]
        # Path points and final legs follow the approach, which may be offset from the runway.
        sources += [
            (bearing_deg(Fix("", *point.position_deg(38, 4)), Fix("", *point.position_deg(71, 4))), _ROUNDING_DEG)
            for point in self._places.get((PATH_POINT, threshold.name), ())
        ]
        if final_course_deg is not None:
            sources.append((final_course_deg, _ROUNDING_DEG))
        for heading_deg, tolerance_deg in sources:
            if abs(wrap_deg(heading_deg - coded_deg)) <= tolerance_deg:
                return heading_deg
        notes.append(f"The heading of {threshold.name} comes from its magnetic bearing and may be a degree or so out.")
        return coded_deg

    def _runway_record(self, name: str) -> Record:
        if records := self._places.get((RUNWAY, name)):
            return records[0]
        raise InputError(f"runway {name!r} of {self.name} is not in the file")

    def _airport_record(self) -> Record:
        if records := self._places.get((AIRPORT, self.name)):
            return records[0]
        raise InputError(f"the airport record of {self.name} is not in the file")


def _identifier(record: Record) -> str:
    if record.section == AIRPORT:
        return record.airport
    if record.section == PATH_POINT:
        return record.text(20, 24)  # its runway
    return record.text(14, 18 if record.section in ("EA", "PC", RUNWAY) else 17)


def _is_in_region(record: Record, region: str) -> bool:
    return record.section in (AIRPORT, RUNWAY, "PI") or record.text(20, 21) == region


def _position_deg(record: Record) -> tuple[float, float]:
    is_dme_only = record.section == VHF_NAVAID and not record.text(33, 51)
    return record.position_deg(56 if is_dme_only else 33)


def _opposite(runway_name: str) -> str:
    """RW04L for RW22R."""
    if not (parts := re.fullmatch(r"RW([0-9]{2})(.?)", runway_name)):
        return ""
    return f"RW{(int(parts[1]) + 17) % 36 + 1:02}{parts[2].translate(str.maketrans('LR', 'RL'))}"
