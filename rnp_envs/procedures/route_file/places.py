"""Where a route file's names lie, and which way its directions point."""

from collections import defaultdict
from collections.abc import Iterator

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.procedure import MAX_REACH_NM, WGS84, Fix, distance_m
from rnp_envs.procedures.route_file.schema import Course, OffsetSection, PlaceSection, RouteFile

_LONGEST_CHAIN = 100  # of places that are each measured from the next


class Places:
    def __init__(self, file: RouteFile) -> None:
        self._variation_deg = file.variation_deg
        self._placed: dict[str, list[PlaceSection]] = defaultdict(list)
        self._found: dict[str, Fix] = {}
        for section in _sections(file):
            if section.name is not None and is_placed(section):
                self._placed[section.name.upper()].append(section)

    def true_deg(self, course: Course) -> float:
        """With a variation in the file, a direction is magnetic unless it says that it is true."""
        if self._variation_deg is None and course.north == "M":
            raise InputError(f"the magnetic direction {course.degrees:g} needs the file's variation_deg")
        if self._variation_deg is None or course.north == "T":
            return course.degrees
        return (course.degrees + self._variation_deg) % 360

    def fix(self, section: PlaceSection, asking: tuple[str, ...] = ()) -> Fix:
        """The place of a section. `asking` are the names that wait for it."""
        name = section.name or ""
        if section.at and (section.lat_deg, section.lon_deg) != (None, None):
            raise InputError("give either at, or lat_deg and lon_deg")
        if section.at:
            return Fix(name, *self._offset_deg(section.at, asking))
        if not is_placed(section):
            if section.name is None:
                raise InputError("name, lat_deg and lon_deg are missing")
            named = self._named(name, asking)
            return Fix(name, named.lat_deg, named.lon_deg)
        if section.lat_deg is None or section.lon_deg is None:
            raise InputError(f"{'lat_deg' if section.lat_deg is None else 'lon_deg'} is missing")
        return Fix(name, section.lat_deg, section.lon_deg)

    def _named(self, name: str, asking: tuple[str, ...]) -> Fix:
        key = name.upper()
        if key in self._found:
            return self._found[key]
        if key not in self._placed:
            raise InputError(f"{name!r} has no lat_deg and lon_deg anywhere in the file")
        if key in asking or len(asking) > _LONGEST_CHAIN:
            raise InputError(f"{name!r} is measured from itself, or through over {_LONGEST_CHAIN} other places")
        first, *others = (self.fix(section, (*asking, key)) for section in self._placed[key])
        if any(distance_m(first, other) > 1 for other in others):
            raise InputError(f"{name!r} is the name of more than one place")
        self._found[key] = first
        return first

    def _offset_deg(self, offset: OffsetSection, asking: tuple[str, ...]) -> tuple[float, float]:
        if (offset.start is None) == (offset.to is None):
            raise InputError("at: give either from or to")
        require_number("at: distance_nm", offset.distance_nm, 0, MAX_REACH_NM)
        known = self._named(offset.start or offset.to or "", asking)
        course_deg = self.true_deg(offset.course_deg) + (0 if offset.to is None else 180)
        lon_deg, lat_deg, _ = WGS84.fwd(known.lon_deg, known.lat_deg, course_deg, offset.distance_nm * M_PER_NM)
        return lat_deg, lon_deg


def is_placed(section: PlaceSection) -> bool:
    return (section.lat_deg, section.lon_deg, section.at) != (None, None, None)


def _sections(file: RouteFile) -> Iterator[PlaceSection]:
    yield from file.places
    yield from filter(None, (file.missed_approach_point, file.runway and file.runway.far_end))
    for fix in file.fixes + file.missed:
        yield from filter(None, (fix, fix.navaid, fix.arc and fix.arc.centre))
