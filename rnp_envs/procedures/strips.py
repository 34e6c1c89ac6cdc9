"""A strip of ground along one leg. Protection areas and the areas of all surfaces are rows of strips."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rnp_envs.procedures.geometry import Line, Point, Shape, corner_rad, distances_to_go_m

if TYPE_CHECKING:
    import shapely

_STEP_M = 500.0
_STEP_RAD = math.radians(2)
_SEAM_M = 0.01  # pieces are grown by this, so that rounding leaves no crack between them


@dataclass(frozen=True)
class Taper:
    """A half-width that changes steadily along a path, between two bounds.

    A station is a distance along the path from its origin, which for an approach is the last fix.
    """

    at_origin_m: float
    per_m: float = 0.0
    least_m: float = 0.0
    most_m: float = math.inf

    def half_width_m(self, station_m: np.ndarray | float) -> np.ndarray:
        return np.clip(self.at_origin_m + self.per_m * station_m, self.least_m, self.most_m)

    def bends_m(self) -> list[float]:
        """The stations at which it meets its bounds."""
        return [(bound_m - self.at_origin_m) / self.per_m for bound_m in (self.least_m, self.most_m) if self.per_m]


@dataclass(frozen=True)
class Strip:
    """It starts `lead_m` before its shape, and takes in the wedges on the outside of the shape's corners."""

    shape: Shape
    start_m: float  # the station of the shape's start
    taper: Taper
    turn_before_rad: float = 0.0
    turn_after_rad: float = 0.0
    lead_m: float = 0.0

    def locate(self, points_m: np.ndarray, slack_m: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Each point's station, and its distance aside, which is infinite if it is not abeam.

        A point counts as `slack_m` nearer than it is.
        """
        length_m = self.shape.length_m
        along_m, offset_m = _locate(self.shape, points_m)
        is_abeam = (along_m >= -self.lead_m - slack_m) & (along_m <= length_m + slack_m)
        aside_m = np.where(is_abeam, np.abs(offset_m), np.inf)
        along_m = np.clip(along_m, -self.lead_m, length_m)
        for end_m, first_rad, last_rad in self._corners():
            outside = np.flatnonzero(np.isinf(aside_m))
            arms_m = points_m[outside] - self.shape.point(end_m)
            in_wedge = (arms_m @ _direction(first_rad) >= 0) & (arms_m @ _direction(last_rad) <= 0)
            aside_m[outside[in_wedge]] = np.hypot(*arms_m[in_wedge].T)
            along_m[outside[in_wedge]] = end_m
        return self.start_m + along_m, np.maximum(aside_m - slack_m, 0.0)

    def pieces(self, share: float) -> list[list[Point]]:
        """The corners of convex pieces that make up the ground within `share` of the half-width."""
        curvature = abs(self.shape.curvature_per_m)
        step_m = min(_STEP_M, _STEP_RAD / curvature) if curvature else math.inf
        first_m = -self.lead_m
        last_m = self.shape.length_m
        bends_m = np.clip(np.array(self.taper.bends_m()) - self.start_m, first_m, last_m)
        alongs_m = np.union1d(np.linspace(first_m, last_m, 2 + int((last_m - first_m) / step_m)), bends_m)
        ribs = [self._rib(along_m, share) for along_m in alongs_m]
        pieces = [[*before, *after] for before, after in pairwise(ribs)]
        return pieces + [self._wedge(*corner, share) for corner in self._corners()]

    def _corners(self) -> list[tuple[float, float, float]]:
        """For each end that is a corner, where it is along the shape, and the courses before and after it."""
        length_m = self.shape.length_m
        start_rad = self.shape.start_course_rad
        end_rad = self.shape.course_rad(length_m)
        corners = (0.0, start_rad - self.turn_before_rad, start_rad), (length_m, end_rad, end_rad + self.turn_after_rad)
        return [(end_m, first_rad, last_rad) for end_m, first_rad, last_rad in corners if first_rad != last_rad]

    def _rib(self, along_m: float, share: float) -> list[Point]:
        """The left and right edges. The inner one stops at an arc's centre."""
        width_m = share * float(self.taper.half_width_m(self.start_m + along_m))
        curvature = self.shape.curvature_per_m
        offsets_m = (1 / curvature if offset_m * curvature > 1 else offset_m for offset_m in (-width_m, width_m))
        return [self.shape.point(along_m, offset_m) for offset_m in offsets_m]

    def _wedge(self, end_m: float, first_rad: float, last_rad: float, share: float) -> list[Point]:
        width_m = share * float(self.taper.half_width_m(self.start_m + end_m))
        offset_m = math.copysign(width_m, first_rad - last_rad)
        corner = self.shape.point(end_m)
        courses_rad = np.linspace(first_rad, last_rad, 2 + int(abs(last_rad - first_rad) / _STEP_RAD))
        return [corner, *(Line(corner, course_rad, 0.0).point(0.0, offset_m) for course_rad in courses_rad)]


def strips_along(shapes: Sequence[Shape], tapers: Sequence[Taper], end_m: float = 0.0) -> list[Strip]:
    """One strip for each shape of a path that ends at the station `end_m`."""
    turns_rad = [0.0, *(corner_rad(*pair) for pair in pairwise(shapes)), 0.0]
    to_go_m = distances_to_go_m(shapes)
    return [
        Strip(shape, end_m - to_go_m[index], taper, turns_rad[index], turns_rad[index + 1])
        for index, (shape, taper) in enumerate(zip(shapes, tapers, strict=True))
    ]


def polygon(strips: Iterable[Strip], share: float = 1.0) -> shapely.Polygon:
    """The ground within `share` of the half-width of a row of strips."""
    import shapely  # here, since flying needs only the widths

    hulls = [shapely.multipoints(piece).convex_hull for strip in strips for piece in strip.pieces(share)]
    return shapely.union_all(shapely.buffer(hulls, _SEAM_M, quad_segs=1))


def _direction(course_rad: float) -> np.ndarray:
    return np.array([math.sin(course_rad), math.cos(course_rad)])


def _locate(shape: Shape, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Shape.locate` for many points at once."""
    if isinstance(shape, Line):
        arms_m = points_m - shape.start
        return arms_m @ _direction(shape.start_course_rad), arms_m @ _direction(shape.start_course_rad + math.pi / 2)
    radius_m = 1 / shape.curvature_per_m
    half_m = shape.length_m / 2
    east_m, north_m = (points_m - shape.centre).T
    from_middle_rad = np.arctan2(north_m * radius_m, -east_m * radius_m) - shape.course_rad(half_m)
    from_middle_rad = (from_middle_rad + math.pi) % math.tau - math.pi
    return half_m + from_middle_rad * radius_m, radius_m - np.copysign(np.hypot(east_m, north_m), radius_m)
