"""One airport's records: its approaches' legs, the fixes that they name, and its runways."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable
from typing import Any

from rnp_envs.errors import InputError
from rnp_envs.flight.units import wrap_deg
from rnp_envs.procedures.arinc424.records import (
    AIRPORT,
    APPROACH_LEG,
    LOCALIZER,
    MINIMA,
    PATH_POINT,
    RUNWAY,
    VHF_NAVAID,
    Record,
    are_numbered,
)
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.procedure import Fix, Runway, bearing_deg, distance_m

# A coded runway bearing and the magnetic variation are each rounded to a degree, and the variation may be decades old.
_ROUNDING_DEG = 1.5
_STALE_VARIATION_DEG = 15.0


PlaceRecords = dict[tuple[str, str], list[Record]]  # by section and identifier


def index_places(records: Iterable[Record]) -> PlaceRecords:
    places: PlaceRecords = defaultdict(list)
    for record in records:
        places[record.section, _identifier(record)].append(record)
    return dict(places)


class Airport:
    """The runways, fixes and navaids that an airport's legs name.

    Args:
        name: Its identifier.
        own: Its records.
        shared: The navaids and en-route fixes of the whole file.
    """

    def __init__(self, name: str, own: list[Record], shared: PlaceRecords) -> None:
        self.name = name
        self.legs = [record for record in own if record.section in (APPROACH_LEG, MINIMA)]
        self._places = ChainMap(index_places(r for r in own if r.section not in (APPROACH_LEG, MINIMA)), shared)
        self._are_numbered = are_numbered(own)
        for record in own:
            record.check_length(self._are_numbered)

    @property
    def variation_deg(self) -> float:
        """What to add to a magnetic bearing to make it true."""
        return self._airport_record().variation_deg("magnetic variation", 52)

    @property
    def elevation_ft(self) -> float | None:
        return self._airport_record().number("airport elevation", 57, 61)

    def fix(self, leg: Record, first: int = 30, region_first: int = 35) -> Fix:
        """The fix that `leg` names from column `first`, with its region and section from `region_first`."""
        name = leg.text(first, first + 4)
        region = leg.text(region_first, region_first + 1)
        section = leg.text(region_first + 2, region_first + 3)
        if record := self._place(section, name, region):
            return Fix(name, *_position_deg(record))
        raise leg.error(f"fix {name!r} (region {region!r}, section {section!r}) is not in the file")

    def navaid(self, leg: Record, is_dme: bool) -> Fix:
        """The navaid that `leg` is measured from. A distance is from its DME, which may stand apart."""
        name = leg.text(51, 54)
        region = leg.text(55, 56)
        dme = self._place(VHF_NAVAID, name, region) if is_dme else None
        if dme and dme.text(56, 74):
            return Fix(name, *dme.position_deg(56))
        if not (record := self._place(leg.text(79, 80) or VHF_NAVAID, name, region)):
            raise leg.error(f"navaid {name!r} (region {region!r}) is not in the file")
        has_slope = record.section == LOCALIZER and record.text(56, 74)
        return Fix(name, *(record.position_deg(56) if is_dme and has_slope else _position_deg(record)))

    def declination_deg(self, leg: Record) -> float:
        """The variation of the courses of `leg`: that to which its VOR or localizer is aligned, or the airport's."""
        section = leg.text(79, 80)
        name = leg.text(51, 54)
        region = leg.text(55, 56)
        if not name:
            section = leg.text(37, 38)
            name = leg.text(30, 34)
            region = leg.text(35, 36)
        station = self._place(section, name, region)
        if station and section == VHF_NAVAID and station.text(28) == "V" and station.text(75, 79):
            return station.variation_deg("station declination", 75)
        if station and section == LOCALIZER and station.text(91, 95):
            return station.variation_deg("station declination", 91)
        return self.variation_deg

    def _place(self, section: str, name: str, region: str) -> Record | None:
        records = [record for record in self._places.get((section, name), ()) if _is_in_region(record, region)]
        for record in records:
            record.check_length(self._are_numbered)
        if len(records) < 2:
            return records[0] if records else None
        centre = Fix(self.name, *self._airport_record().position_deg())  # beacons' names repeat even within a region
        return min(records, key=lambda record: distance_m(Fix(name, *_position_deg(record)), centre))

    def threshold(self, runway_name: str) -> Fix:
        return Fix(runway_name, *self._runway_record(runway_name).position_deg())

    def runway(self, name: str, final_course_deg: float | None, notes: list[str]) -> Runway:
        """The runway, with its own crossing height and the standard glide angle."""
        record = self._runway_record(name)
        threshold = self.threshold(name)
        displaced_ft = record.number("displaced threshold", 72, 75) or 0.0
        values: dict[str, Any] = {
            "elevation_ft": record.required_number("threshold elevation", 67, 71),
            "heading_deg": self._heading_deg(record, threshold, final_course_deg, notes),
            "length_ft": record.required_number("runway length", 23, 27) - displaced_ft,
            "width_ft": record.number("runway width", 78, 80) or Runway.width_ft,
            "crossing_height_ft": _crossing_height_ft(record),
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


def _crossing_height_ft(runway: Record) -> float:
    """Supplement 20 of the standard moved it, and gave it three columns."""
    first, last = (96, 98) if runway.text(96, 98).isdecimal() else (76, 77)
    return runway.number("threshold crossing height", first, last) or Runway.crossing_height_ft


def _identifier(record: Record) -> str:
    if record.section == AIRPORT:
        return record.airport
    if record.section == PATH_POINT:
        return record.text(20, 24)  # its runway
    return record.text(14, 18 if record.section in ("EA", "PC", RUNWAY) else 17)


def _is_in_region(record: Record, region: str) -> bool:
    return record.section in (AIRPORT, RUNWAY, LOCALIZER) or record.text(20, 21) == region


def _position_deg(record: Record) -> tuple[float, float]:
    is_dme_only = record.section == VHF_NAVAID and not record.text(33, 51)
    return record.position_deg(56 if is_dme_only else 33)


def _opposite(runway_name: str) -> str:
    """RW04L for RW22R."""
    if not (parts := re.fullmatch(r"RW([0-9]{2})(.?)", runway_name)):
        return ""
    return f"RW{(int(parts[1]) + 17) % 36 + 1:02}{parts[2].translate(str.maketrans('LR', 'RL'))}"
