"""A flat map around a procedure, and the two shapes that legs take on it.

Map coordinates are metres east and north. Courses are radians clockwise from the map's north. Offsets are positive to
the right of the direction of flight.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj

from rnp_envs.flight.units import Amount
from rnp_envs.procedures.procedure import WGS84, Leg, Procedure

Point = tuple[float, float]
SIGNS = {"left": -1, "right": 1, None: 0}  # of a turn


@lru_cache(maxsize=16)  # making one takes as long as drawing a procedure
def _projection(lat_deg: float, lon_deg: float) -> Proj:
    return Proj(proj="aeqd", ellps="WGS84", lat_0=lat_deg, lon_0=lon_deg)


class Map:
    """WGS-84, projected so that distances and bearings from one centre are exact."""

    def __init__(self, lat_deg: float, lon_deg: float) -> None:
        self._project = _projection(lat_deg, lon_deg)

    def point(self, lat_deg: float, lon_deg: float) -> Point:
        return self._project.transform(lon_deg, lat_deg)

    def points(self, lats_deg: ArrayLike, lons_deg: ArrayLike) -> np.ndarray:
        """Many points at once, a row each."""
        return np.column_stack(self._project.transform(np.asarray(lons_deg), np.asarray(lats_deg)))

    def lat_lon_deg(self, east_m: Amount, north_m: Amount) -> tuple[Amount, Amount]:
        lon_deg, lat_deg = self._project(east_m, north_m, inverse=True)
        return lat_deg, lon_deg

    def course_rad(self, lat_deg: float, lon_deg: float, true_deg: float) -> float:
        """The course on the map of a true course at some place."""
        ahead_lon_deg, ahead_lat_deg, _ = WGS84.fwd(lon_deg, lat_deg, true_deg, 100.0)
        return bearing_rad(self.point(lat_deg, lon_deg), self.point(ahead_lat_deg, ahead_lon_deg))

    def convergence_deg(self, point: Point) -> float:
        """What to add to a course on the map to make it true, at `point`."""
        lat_deg, lon_deg = self.lat_lon_deg(*point)
        return self._project.get_factors(lon_deg, lat_deg).meridian_convergence


@dataclass(frozen=True)
class Line:
    start: Point
    start_course_rad: float
    length_m: float
    curvature_per_m = 0.0

    @cached_property
    def _direction(self) -> Point:
        return math.sin(self.start_course_rad), math.cos(self.start_course_rad)

    def course_rad(self, along_m: float) -> float:
        return self.start_course_rad

    def point(self, along_m: float, offset_m: float = 0.0) -> Point:
        east_m, north_m = self.start
        sin, cos = self._direction
        return east_m + along_m * sin + offset_m * cos, north_m + along_m * cos - offset_m * sin

    def locate(self, east_m: float, north_m: float) -> tuple[float, float]:
        """A point's distance along the shape and its offset from it; the inverse of `point`."""
        start_east_m, start_north_m = self.start
        sin, cos = self._direction
        east_m = east_m - start_east_m
        north_m = north_m - start_north_m
        return east_m * sin + north_m * cos, east_m * cos - north_m * sin


@dataclass(frozen=True)
class Turn:
    centre: Point
    start_course_rad: float
    length_m: float
    curvature_per_m: float  # positive to the right

    def course_rad(self, along_m: float) -> float:
        return self.start_course_rad + along_m * self.curvature_per_m

    def point(self, along_m: float, offset_m: float = 0.0) -> Point:
        course_rad = self.course_rad(along_m)
        arm_m = offset_m - 1 / self.curvature_per_m
        return self.centre[0] + arm_m * math.cos(course_rad), self.centre[1] - arm_m * math.sin(course_rad)

    def locate(self, east_m: float, north_m: float) -> tuple[float, float]:
        """A point's distance along the shape and its offset from it; the inverse of `point`."""
        radius_m = 1 / self.curvature_per_m
        half_m = self.length_m / 2
        east_m = east_m - self.centre[0]
        north_m = north_m - self.centre[1]
        course_rad = math.atan2(north_m * radius_m, -east_m * radius_m)
        # Measured from the middle, so that a turn of more than 180 degrees does not wrap.
        from_middle_rad = math.remainder(course_rad - self.start_course_rad - half_m / radius_m, math.tau)
        return half_m + from_middle_rad * radius_m, radius_m - math.copysign(math.hypot(east_m, north_m), radius_m)


Shape = Line | Turn


def draw_legs(procedure: Procedure) -> tuple[Map, list[Shape]]:
    """A map centred on the last fix, and each leg on it. The procedure must be drawn already: see `drawing.draw`."""
    last = procedure.fixes[-1]
    chart = Map(last.lat_deg, last.lon_deg)
    points = [chart.point(fix.lat_deg, fix.lon_deg) for fix in procedure.fixes]
    return chart, [leg_shape(chart, leg, *points[index : index + 2]) for index, leg in enumerate(procedure.legs)]


def corner_rad(before: Shape, after: Shape) -> float:
    """The change of course where two shapes meet, positive to the right."""
    return math.remainder(after.start_course_rad - before.course_rad(before.length_m), math.tau)


def part(shape: Shape, from_m: float, to_m: float) -> Shape:
    """A stretch of a shape, which may reach past its ends."""
    if isinstance(shape, Line):
        return Line(shape.point(from_m), shape.start_course_rad, to_m - from_m)
    return Turn(shape.centre, shape.course_rad(from_m), to_m - from_m, shape.curvature_per_m)


def distances_to_go_m(shapes: Sequence[Shape]) -> list[float]:
    """From each fix to the last, along the legs."""
    return [*accumulate((shape.length_m for shape in reversed(shapes)), initial=0.0)][::-1]


def leg_shape(chart: Map, leg: Leg, start: Point, end: Point) -> Shape:
    if leg.arc is None:
        return line_between(start, end)
    return arc_between(start, end, chart.point(leg.arc.centre_lat_deg, leg.arc.centre_lon_deg), SIGNS[leg.arc.turn])


def line_between(start: Point, end: Point) -> Line:
    return Line(start, bearing_rad(start, end), math.dist(start, end))


def arc_between(start: Point, end: Point, centre: Point, sign: int) -> Turn:
    radius_m = (math.dist(centre, start) + math.dist(centre, end)) / 2  # the checks compare it with the coded one
    swept_rad = sign * (bearing_rad(centre, end) - bearing_rad(centre, start)) % math.tau
    return Turn(centre, bearing_rad(centre, start) + sign * math.pi / 2, swept_rad * radius_m, sign / radius_m)


def bearing_rad(start: Point, end: Point) -> float:
    return math.atan2(end[0] - start[0], end[1] - start[1])
