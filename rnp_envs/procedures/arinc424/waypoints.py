"""From coded legs to the fixes that are flown, each with the way to it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from rnp_envs.flight.units import M_PER_NM, wrap_deg
from rnp_envs.procedures.arinc424.airport import Airport
from rnp_envs.procedures.arinc424.records import Record
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.procedure import WGS84, Arc, Fix, bearing_deg, distance_m

_SUPPORTED = ("IF", "TF", "CF", "DF", "RF", "HF")
_UNSUPPORTED = {
    "AF": "DME arc",
    "CA": "course to an altitude",
    "CD": "course to a DME distance",
    "CI": "course to an intercept",
    "CR": "course to a radial",
    "FA": "fix to an altitude",
    "FC": "track from a fix for a distance",
    "FD": "track from a fix to a DME distance",
    "FM": "track from a fix until radar vectors",
    "HA": "hold to an altitude",
    "HM": "hold until cleared",
    "PI": "procedure turn",
    "VA": "heading to an altitude",
    "VD": "heading to a DME distance",
    "VI": "heading to an intercept",
    "VM": "heading until radar vectors",
    "VR": "heading to a radial",
}

# For each altitude description, which of the two coded altitudes is the minimum and which the maximum.
# Under G to J and V to Y the second altitude only says where the glide path is.
_AT, _AT_OR_ABOVE, _AT_OR_BELOW = (0, 0), (0, None), (None, 0)
_ALTITUDE_RULES: dict[str, tuple[int | None, int | None]] = {
    **dict.fromkeys(("", "@", "G", "I", "X"), _AT),
    **dict.fromkeys(("+", "H", "J", "V"), _AT_OR_ABOVE),
    **dict.fromkeys(("-", "Y"), _AT_OR_BELOW),
    "B": (1, 0),
    "C": (1, None),
}

_COURSE_TOLERANCE_DEG = 10.0  # a beacon's own variation can be several degrees from the airport's


@dataclass(frozen=True)
class Waypoint:
    fix: Fix
    roles: str = ""  # ARINC's codes: B or I starts the intermediate segment, F the final one, and M ends it
    rnp_nm: float | None = None
    arc: Arc | None = None
    glide_angle_deg: float | None = None

    def merged(self, again: "Waypoint") -> "Waypoint":
        """With the roles and constraints of a later mention of the same fix."""
        bounds = _both(self.fix, again.fix, "altitude_ft") | _both(self.fix, again.fix, "speed_kt")
        fix = replace(self.fix, hold=self.fix.hold or again.fix.hold, **bounds)
        return replace(self, fix=fix, roles=self.roles + again.roles)

    def is_at(self, other: "Waypoint") -> bool:
        return distance_m(self.fix, other.fix) < 1


def read_waypoints(records: list[Record], airport: Airport, notes: list[str]) -> list[Waypoint]:
    """One transition, or the final route as far as its missed approach point."""
    waypoints: list[Waypoint] = []
    for record in records:
        kind = record.text(48, 49)
        if kind not in _SUPPORTED:
            meaning = _UNSUPPORTED.get(kind, "unknown")
            raise record.error(f"leg type {kind!r} ({meaning}) is not supported; only {', '.join(_SUPPORTED)} are")
        waypoint = _waypoint(record, airport)
        name, is_last = waypoint.fix.name, "M" in waypoint.roles
        if kind == "HF":
            notes.append(f"The hold in lieu of a procedure turn at {name} is not flown: the approach goes straight in.")
        elif record.text(41) in ("Y", "B") and not is_last:
            notes.append(f"{name} is coded as fly-over and flown as fly-by.")

        if waypoints and waypoints[-1].is_at(waypoint):
            waypoints[-1] = waypoints[-1].merged(waypoint)
        else:
            if kind == "CF":
                waypoints += _course_start(record, waypoints[-1:], waypoint, airport, notes)
            elif waypoints and kind in ("DF", "IF", "HF"):
                notes.append(f"The {kind} leg to {name} is flown as a track from {waypoints[-1].fix.name}.")
            elif not waypoints and kind not in ("IF", "HF"):
                raise record.error(f"the {kind} leg to {name!r} has no fix to start from")
            waypoints.append(waypoint)
        if is_last:
            break
    return waypoints


def _waypoint(record: Record, airport: Airport) -> Waypoint:
    place = airport.fix(record)
    altitudes_ft, speeds_kt = _altitude_bounds_ft(record), _speed_bounds_kt(record)
    with blame(f"line {record.line_number}"):
        fix = Fix(place.name, place.lat_deg, place.lon_deg, *altitudes_ft, *speeds_kt, record.text(48, 49) == "HF")
    digits = record.number("RNP", 45, 47)
    return Waypoint(
        fix,
        roles=record.text(43),
        rnp_nm=digits // 10 / 10 ** (digits % 10) if digits else None,  # two digits and a negative exponent
        arc=_arc(record, airport) if record.text(48, 49) == "RF" else None,
        glide_angle_deg=abs(record.number("vertical angle", 103, 106, 100) or 0.0) or None,
    )


def _arc(record: Record, airport: Airport) -> Arc:
    centre, radius_nm = airport.fix(record, 107, 113), record.required_number("arc radius", 57, 62, 1000)
    if record.text(44) not in ("L", "R"):
        raise record.error("the RF leg's turn direction (column 44) must be L or R")
    with blame(f"line {record.line_number}"):
        return Arc(centre.lat_deg, centre.lon_deg, radius_nm, "left" if record.text(44) == "L" else "right")


def _course_start(
    record: Record, previous: list[Waypoint], end: Waypoint, airport: Airport, notes: list[str]
) -> list[Waypoint]:
    """A fix at which a course-to-fix leg starts, unless the previous fix is already on that course."""
    course_deg = record.true_bearing_deg("course", 71, airport.variation_deg)
    if course_deg is None:
        raise record.error("the CF leg's course (columns 71-74) is missing")
    if previous and abs(wrap_deg(bearing_deg(end.fix, previous[0].fix) + 180 - course_deg)) <= _COURSE_TOLERANCE_DEG:
        return []
    length_nm = record.required_number("the CF leg's distance", 75, 78, 10)
    lon_deg, lat_deg, _ = WGS84.fwd(end.fix.lon_deg, end.fix.lat_deg, course_deg + 180, length_nm * M_PER_NM)
    start = Fix(f"{end.fix.name}/{length_nm:g}", lat_deg, lon_deg)
    notes.append(f"The course to {end.fix.name} is joined at its coded distance, at the added fix {start.name}.")
    return [Waypoint(start, rnp_nm=end.rnp_nm)]


def _altitude_bounds_ft(record: Record) -> tuple[float | None, float | None]:
    if (rule := _ALTITUDE_RULES.get(record.text(83))) is None:
        raise record.error(f"altitude description {record.text(83)!r} (column 83) is not supported")
    low, high = (None if which is None else _altitude_ft(record, 85 + 5 * which) for which in rule)
    return low, high


def _altitude_ft(record: Record, first: int) -> float | None:
    text = record.text(first, first + 4)
    if level := re.fullmatch(r"FL([0-9]{2,3})", text):
        return 100.0 * int(level[1])
    return None if text in ("UNKNN", "UNLTD") else record.number("altitude", first, first + 4)


def _speed_bounds_kt(record: Record) -> tuple[float | None, float | None]:
    speed_kt, rule = record.number("speed limit", 100, 102) or None, record.text(118)
    if speed_kt and rule not in ("", "@", "+", "-"):
        raise record.error(f"speed description {rule!r} (column 118) is not supported")
    return None if rule == "-" else speed_kt, None if rule == "+" else speed_kt


def _both(first: Fix, second: Fix, quantity: str) -> dict[str, Any]:
    """The bounds that satisfy both fixes or, if none do, the second's: a hold may be where the height is lost."""
    names = f"min_{quantity}", f"max_{quantity}"
    lows, highs = ([value for fix in (first, second) if (value := getattr(fix, name)) is not None] for name in names)
    if lows and highs and max(lows) > min(highs):
        return {name: getattr(second, name) for name in names}
    return dict(zip(names, (max(lows, default=None), min(highs, default=None)), strict=True))
