"""From coded legs to `Leg`s."""

import re
from dataclasses import dataclass, replace
from typing import Any, cast

from rnp_envs.procedures.arinc424.airport import Airport
from rnp_envs.procedures.arinc424.records import Record
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.leg_kinds import FROM_FIX, HOLDS, NEEDS, WITHOUT_FIX, LegKind
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Side, bearing_deg, distance_m

_SIDES: dict[str, Side] = {"L": "left", "R": "right"}

# For each altitude description, which of the two coded altitudes is the minimum and which the maximum.
# Under G to J and V to Y the other altitude says where the glide path is.
_AT = (0, 0)
_AT_OR_ABOVE = (0, None)
_AT_OR_BELOW = (None, 0)
_ALTITUDE_RULES: dict[str, tuple[int | None, int | None]] = {
    **dict.fromkeys(("", "@", "G", "I", "X"), _AT),
    **dict.fromkeys(("+", "H", "J", "V", "O"), _AT_OR_ABOVE),
    **dict.fromkeys(("-", "Y"), _AT_OR_BELOW),
    **dict.fromkeys(("C", "D"), (1, None)),
    "B": (1, 0),
}


@dataclass(frozen=True)
class CodedLeg:
    """A leg whose segment is not known yet. The first of a route only gives its first fix."""

    leg: Leg
    roles: str = ""  # ARINC's codes: B, D or I starts the intermediate segment, F the final one, and M ends it
    rnp_nm: float | None = None
    glide_angle_deg: float | None = None
    slope_altitudes_ft: tuple[float, ...] = ()  # one is where a glide slope is intercepted, one where it crosses here

    @property
    def fix(self) -> Fix:
        return self.leg.fix

    def changed(self, **changes: Any) -> CodedLeg:
        return replace(self, leg=replace(self.leg, **changes))

    def merged(self, again: CodedLeg) -> CodedLeg:
        """With the place, roles and constraints of a later mention of the same fix."""
        bounds = _both(self.fix, again.fix, "altitude_ft") | _both(self.fix, again.fix, "speed_kt")
        merged = self.changed(fix=replace(again.fix, **bounds), fly_over=self.leg.fly_over or again.leg.fly_over)
        slope_ft = self.slope_altitudes_ft + again.slope_altitudes_ft
        return replace(merged, roles=self.roles + again.roles, slope_altitudes_ft=slope_ft)


def read_legs(records: list[Record], airport: Airport, start: CodedLeg | None = None) -> list[CodedLeg]:
    """One transition, the final route or, from `start`, the missed approach. The first of the list is its start."""
    legs = [start] if start else []
    initial: CodedLeg | None = None  # an IF in mid-route, which gives the start of the next leg's track
    for record in records:
        code = record.text(48, 49)
        if code != "IF" and code not in NEEDS:
            raise record.error(f"unknown leg type {code!r} (columns 48-49)")
        if not legs and code not in ("IF", "PI", *HOLDS, *FROM_FIX):
            raise record.error(f"the {code} leg has no fix to start from")
        coded = _coded_leg(record, airport, legs[-1].fix if legs else None)
        if not legs and code != "IF":
            legs.append(CodedLeg(Leg(coded.fix.place, "initial", 1.0)))
        if code == "IF" and legs and not legs[-1].leg.ends_at_fix:
            initial = coded
            continue
        if initial and code == "TF":
            coded = as_course(coded, initial.fix)
        initial = None
        append(legs, coded)
    return legs + ([initial.changed(kind="DF")] if initial else [])


def append(legs: list[CodedLeg], coded: CodedLeg, same_place_m: float = 1.0) -> None:
    """Add a leg, or merge it with the last one if it only names that one's fix again."""
    last = legs[-1] if legs else None
    is_repeat = last and last.leg.ends_at_fix and distance_m(last.fix, coded.fix) < same_place_m
    if not (last and is_repeat and coded.leg.kind in ("TF", "CF", "DF")):
        legs.append(coded)
    elif last.leg.kind in HOLDS and _is_lower(coded, last.fix):  # the descent is made on the hold's inbound leg
        legs.append(coded.changed(kind="CF", course_deg=last.leg.course_deg, turn=None))
    else:
        legs[-1] = last.merged(coded)


def as_course(coded: CodedLeg, start: Fix) -> CodedLeg:
    """The leg as a course to its fix, along the track from `start`."""
    return coded.changed(kind="CF", course_deg=(bearing_deg(coded.fix, start) + 180) % 360)


def _is_lower(coded: CodedLeg, fix: Fix) -> bool:
    altitudes_ft = (coded.fix.min_altitude_ft, *coded.slope_altitudes_ft)
    return any(low_ft is not None and low_ft < (fix.min_altitude_ft or low_ft) for low_ft in altitudes_ft)


def _coded_leg(record: Record, airport: Airport, last_fix: Fix | None) -> CodedLeg:
    kind = cast(LegKind, record.text(48, 49).replace("IF", "TF"))
    place = last_fix if kind in WITHOUT_FIX and last_fix else airport.fix(record)
    bounds = (*_altitude_bounds_ft(record), *_speed_bounds_kt(record))
    values = _path_values(record, airport, kind)
    with blame(f"line {record.line_number}"):
        leg = Leg(Fix(place.name, place.lat_deg, place.lon_deg, *bounds), "initial", 1.0, kind=kind, **values)
    digits = record.number("RNP", 45, 47)
    slope_ft = [_altitude_ft(record, first) for first in (85, 90) if record.text(83) in ("G", "H")]
    return CodedLeg(
        leg,
        roles=record.text(43),
        rnp_nm=rnp_nm(digits) if digits else None,
        glide_angle_deg=abs(record.number("vertical angle", 103, 106, 100) or 0.0) or None,
        slope_altitudes_ft=tuple(altitude_ft for altitude_ft in slope_ft if altitude_ft is not None),
    )


def rnp_nm(digits: float) -> float:
    """From two digits and a negative exponent."""
    return digits // 10 / 10 ** (digits % 10)


def _path_values(record: Record, airport: Airport, kind: LegKind) -> dict[str, Any]:
    """The fields of `Leg` that this type uses."""
    values: dict[str, Any] = {"fly_over": record.text(41) in ("Y", "B") and record.text(43) != "M"}
    needs = NEEDS[kind]
    if "arc" in needs:
        return values | {"arc": _arc(record, airport, kind)}
    values["turn"] = _SIDES.get(record.text(44))
    if "course_deg" in needs:
        is_on_station = kind not in WITHOUT_FIX
        variation_deg = airport.declination_deg(record) if is_on_station else airport.variation_deg
        values["course_deg"] = record.true_bearing_deg("course", 71, variation_deg)
    if "navaid" in needs:
        values["navaid"] = airport.navaid(record, is_dme="distance_nm" in needs)
    if "radial_deg" in needs:
        values["radial_deg"] = record.true_bearing_deg("radial", 63, airport.declination_deg(record))
    if kind in HOLDS and record.text(75) == "T":
        values["time_min"] = record.number("time", 76, 78, 10)
    elif "distance_nm" in needs or kind in ("PI", *HOLDS):
        values["distance_nm"] = record.number("distance", 75, 78, 10)
    return values


def _arc(record: Record, airport: Airport, kind: LegKind) -> Arc:
    if kind == "RF":
        centre = airport.fix(record, 107, 113)
        radius_nm = record.required_number("arc radius", 57, 62, 1000)
    else:
        centre = airport.navaid(record, is_dme=True)
        radius_nm = record.required_number("DME distance", 67, 70, 10)
    if not (turn := _SIDES.get(record.text(44))):
        raise record.error(f"the {kind} leg's turn direction (column 44) must be L or R")
    with blame(f"line {record.line_number}"):
        return Arc(centre.lat_deg, centre.lon_deg, radius_nm, turn)


def _altitude_bounds_ft(record: Record) -> tuple[float | None, float | None]:
    code = record.text(83)
    if (rule := _ALTITUDE_RULES.get(code)) is None:
        raise record.error(f"altitude description {code!r} (column 83) is not supported")
    if code == "O" and record.text(90, 94):  # the second holds until inbound, which is where the leg ends
        rule = (1, None)
    low, high = (None if which is None else _altitude_ft(record, 85 + 5 * which) for which in rule)
    if record.text(48, 49) in ("CA", "VA", "FA", "HA"):  # the altitude that ends the leg, whatever its code
        return high if low is None else low, high if code == "B" else None
    return low, high


def _altitude_ft(record: Record, first: int) -> float | None:
    text = record.text(first, first + 4)
    if level := re.fullmatch(r"FL([0-9]{2,3})", text):
        return 100.0 * int(level[1])
    return None if text in ("UNKNN", "UNLTD") else record.number("altitude", first, first + 4)


def _speed_bounds_kt(record: Record) -> tuple[float | None, float | None]:
    speed_kt = record.number("speed limit", 100, 102) or None
    rule = record.text(118)
    if speed_kt and rule not in ("", "@", "+", "-"):
        raise record.error(f"speed description {rule!r} (column 118) is not supported")
    return None if rule == "-" else speed_kt, None if rule == "+" else speed_kt


def _both(first: Fix, second: Fix, quantity: str) -> dict[str, Any]:
    """The bounds that satisfy both fixes or, if none do, the second's."""
    names = f"min_{quantity}", f"max_{quantity}"
    lows, highs = ([value for fix in (first, second) if (value := getattr(fix, name)) is not None] for name in names)
    if lows and highs and max(lows) > min(highs):
        return {name: getattr(second, name) for name in names}
    return dict(zip(names, (max(lows, default=None), min(highs, default=None)), strict=True))
