"""From a route file's document to a procedure, working out what the draft leaves unsaid."""

from dataclasses import replace
from typing import Any

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_FT, M_PER_NM, wrap_deg
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.leg_kinds import HOLDS, NEEDS, TO_FIX
from rnp_envs.procedures.procedure import (
    DEFAULT_RNP_NM,
    Arc,
    Entry,
    Fix,
    Guidance,
    Leg,
    Procedure,
    Runway,
    Segment,
    bearing_deg,
    distance_m,
)
from rnp_envs.procedures.route_file.arcs import fit_arc
from rnp_envs.procedures.route_file.places import Places, is_placed
from rnp_envs.procedures.route_file.schema import ArcSection, Course, FixSection, RouteFile, RunwaySection

_PATH_KEYS = ("course_deg", "distance_nm", "time_min", "navaid", "radial_deg")
_OPTIONAL_KEYS = dict.fromkeys(HOLDS, ("distance_nm", "time_min")) | {"PI": ("distance_nm",)}
_HEADING_TOLERANCE_DEG = 3.0  # between a runway's typed heading and its thresholds


class Draft:
    def __init__(self, file: RouteFile) -> None:
        self._file = file
        self._places = Places(file)
        self._notes = list(file.notes)

    def procedure(self, default_name: str) -> Procedure:
        file = self._file
        if len(file.fixes) < 2:
            raise InputError("fixes: a route needs at least two")
        first = file.fixes[0]
        with blame(_label(first, "fixes", 0)):
            if first.arc or first.model_fields_set & {"leg", "turn", *_PATH_KEYS}:
                raise InputError("an arc or a leg belongs to the fix at which it ends, so the first fix has none")
            first_fix = self._fix(first, None)
        legs = self._with_holds(first_fix, self._legs("fixes", [first_fix], [], first.segment or "initial"))
        with blame("runway"):
            runway = self._runway(file.runway, legs[-1].fix) if file.runway else None
        with blame("missed_approach_point"):
            point = self._places.fix(file.missed_approach_point) if file.missed_approach_point else None
        lead_in = [] if point else legs[-1:]
        starts = [point] if point else [first_fix, *(leg.fix for leg in legs)][-2:]
        missed = self._legs("missed", starts, lead_in, "missed")
        with blame("entry"):
            entry = Entry(file.entry.altitude_ft, file.entry.airspeed_fps, self._true_deg(file.entry.heading_deg))
        procedure = Procedure(
            default_name if file.name is None else file.name,
            first_fix,
            tuple(legs),
            runway,
            default_terrain_ft(runway) if file.terrain_ft is None else file.terrain_ft,
            self._guidance(),
            entry,
            file.limits,
            file.source,
            tuple(self._notes),
            missed=tuple(missed),
            missed_approach_point=point,
            category=file.category,
            decision_altitude_ft=file.decision_altitude_ft,
            rnp_lines_nm=file.rnp_lines_nm,
        )
        _check_above_ground(procedure)
        return procedure

    def _guidance(self) -> Guidance:
        file = self._file
        guidance = file.guidance or ("rnp_ar" if file.rnp_ar else "lnav")
        if file.rnp_ar not in (None, guidance == "rnp_ar"):
            raise InputError(f"rnp_ar contradicts guidance: {guidance}")
        return guidance

    def _legs(self, key: str, fixes: list[Fix], lead_in: list[Leg], segment: Segment) -> list[Leg]:
        """The legs of the list `key`. They follow `lead_in`, whose fixes are `fixes`."""
        sections: list[FixSection] = getattr(self._file, key)
        legs = list(lead_in)
        for index in range(1 if key == "fixes" else 0, len(sections)):
            section = sections[index]
            segment = section.segment or segment
            with blame(_label(section, key, index)):
                if section.hold and key == "missed":
                    raise InputError("a missed approach's hold is a leg of its own: {leg: HM, course_deg: ...}")
                fix = self._fix(section, fixes[-1])
                before = (fixes[-2], legs[-1]) if legs and legs[-1].kind in ("TF", "RF", "CF", "AF") else None
                following = sections[index + 1 : index + 2]
                arc = self._arc(section.arc, fixes[-1], fix, before, following) if section.arc else None
                legs.append(self._leg(section, fix, segment, arc))
                fixes.append(fix)
        return legs[len(lead_in) :]

    def _fix(self, section: FixSection, last: Fix | None) -> Fix:
        if last and section.leg not in TO_FIX and section.name is None and not is_placed(section):
            place = last.place
        elif section.name is None:
            raise InputError("name is missing")
        else:
            place = self._places.fix(section)
        bounds = {}
        for quantity in ("altitude_ft", "speed_kt"):
            exact = getattr(section, quantity)
            for key in (f"min_{quantity}", f"max_{quantity}"):
                if exact is not None and getattr(section, key) is not None:
                    raise InputError(f"give either {quantity} or min_{quantity} and max_{quantity}")
                bounds[key] = getattr(section, key) if exact is None else exact
        return replace(place, **bounds)

    def _leg(self, section: FixSection, fix: Fix, segment: Segment, arc: Arc | None) -> Leg:
        kind = section.leg
        for key in _PATH_KEYS:
            if getattr(section, key) is not None and key not in NEEDS[kind] + _OPTIONAL_KEYS.get(kind, ()):
                raise InputError(f"a leg of type {kind} has no {key}; see leg, and at for a fix by course and distance")
        if kind == "RF" and not arc:
            raise InputError("a leg of type RF needs arc")
        return Leg(
            fix,
            segment,
            DEFAULT_RNP_NM[segment] if section.rnp_nm is None else section.rnp_nm,
            arc,
            kind,
            course_deg=self._true_deg(section.course_deg),
            distance_nm=section.distance_nm,
            time_min=section.time_min,
            turn=section.turn,
            navaid=self._places.fix(section.navaid) if section.navaid else None,
            radial_deg=self._true_deg(section.radial_deg),
            fly_over=section.fly_over,
        )

    def _arc(
        self, section: ArcSection, start: Fix, end: Fix, before: tuple[Fix, Leg] | None, following: list[FixSection]
    ) -> Arc:
        if section.centre_lat_deg is not None and section.centre_lon_deg is not None and not section.centre:
            centre = Fix("", section.centre_lat_deg, section.centre_lon_deg)
        elif (section.centre_lat_deg, section.centre_lon_deg) != (None, None):
            raise InputError("arc: give both centre_lat_deg and centre_lon_deg, or centre")
        elif section.centre:
            centre = self._places.fix(section.centre)
        else:
            straight = (self._places.fix(each) for each in following if each.leg in ("TF", "CF") and not each.arc)
            return fit_arc(start, end, section.turn, section.radius_nm, before, next(straight, None))
        radius_nm = distance_m(centre, end) / M_PER_NM if section.radius_nm is None else section.radius_nm
        return Arc(centre.lat_deg, centre.lon_deg, radius_nm, section.turn)

    def _with_holds(self, first_fix: Fix, legs: list[Leg]) -> list[Leg]:
        """`hold: true` is a standard hold whose inbound course is that of the next leg."""
        fixes = [first_fix, *(leg.fix for leg in legs)]
        result = []
        for index, (section, fix) in enumerate(zip(self._file.fixes, fixes, strict=True)):
            arriving = legs[max(index - 1, 0)]
            if index:
                result.append(arriving)
            if not section.hold:
                continue
            if index == len(legs) or (index and arriving.segment == "final"):
                self._notes.append(f"The hold at {fix.name} is not flown, since it comes too late in the route.")
            else:
                segment = arriving.segment if index else "initial"
                rnp_nm = arriving.rnp_nm if index else DEFAULT_RNP_NM[segment]
                result.append(Leg(fix, segment, rnp_nm, kind="HF", course_deg=bearing_deg(fix, fixes[index + 1])))
        return result

    def _runway(self, section: RunwaySection, threshold: Fix) -> Runway:
        values: dict[str, Any] = {"name": threshold.name, "straight_slope": self._guidance() == "ils"}
        values |= section.model_dump(exclude={"far_end", "heading_deg"}, exclude_none=True)
        heading_deg = self._true_deg(section.heading_deg)
        if section.far_end:
            far_end = self._places.fix(section.far_end)
            measured_deg = bearing_deg(threshold, far_end)
            if heading_deg is not None and abs(wrap_deg(heading_deg - measured_deg)) > _HEADING_TOLERANCE_DEG:
                raise InputError(f"heading_deg is {heading_deg:.1f} true, but far_end lies on {measured_deg:.1f}")
            heading_deg = measured_deg
            values.setdefault("length_ft", distance_m(threshold, far_end) / M_PER_FT)
        if heading_deg is None or "length_ft" not in values:
            raise InputError(f"{'heading_deg' if heading_deg is None else 'length_ft'} is missing; give it or far_end")
        return Runway(lat_deg=threshold.lat_deg, lon_deg=threshold.lon_deg, heading_deg=heading_deg, **values)

    def _true_deg(self, course: Course | None) -> float | None:
        return None if course is None else self._places.true_deg(course)


def default_terrain_ft(runway: Runway | None) -> float:
    return runway.elevation_ft if runway else 0.0


def _label(section: FixSection, key: str, index: int) -> str:
    return f"{key}: number {index + 1}" if section.name is None else f"fix {section.name!r}"


def _check_above_ground(procedure: Procedure) -> None:
    """An altitude below the runway is a height typed in its place, or a slip."""
    ground = "the runway" if procedure.runway else "terrain_ft"
    ground_ft = procedure.runway.elevation_ft if procedure.runway else procedure.terrain_ft
    altitudes_ft = [("entry", procedure.entry.altitude_ft), ("decision_altitude_ft", procedure.decision_altitude_ft)]
    for fix in (*procedure.fixes, *(leg.fix for leg in procedure.missed)):
        altitudes_ft += [(f"fix {fix.name!r}", fix.min_altitude_ft), (f"fix {fix.name!r}", fix.max_altitude_ft)]
    for place, altitude_ft in altitudes_ft:
        if altitude_ft is not None and altitude_ft < ground_ft:
            raise InputError(
                f"{place}: {altitude_ft:,g} ft is below {ground}, at {ground_ft:,g} ft; altitudes are above sea level"
            )
