"""Plane geometry: where shapes meet, and the turns that lead from one to another.

A pose is a `Line` whose length does not matter. The sign of a turn is 1 to the right, -1 to the left, or 0 for either.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rnp_envs.procedures.geometry import Line, Point, Shape, bearing_rad

_ROUNDING_RAD = 1e-6
_SEARCH_STEPS = 8
_HALVINGS = 16
_LONGEST_LEAD_RADII = 3.0


class Link(NamedTuple):
    """A turn, a straight leg and another turn."""

    first_rad: float
    straight_m: float
    second_rad: float

    @property
    def turning_rad(self) -> float:
        return abs(self.first_rad) + abs(self.second_rad)


class FlyBy(NamedTuple):
    """An arc across a corner."""

    before_m: float  # how much of the shape before the corner it replaces
    after_m: float
    angle_rad: float


def swept_rad(from_rad: float, to_rad: float, sign: int) -> float:
    """The turn from one course to another."""
    shortest_rad = math.remainder(to_rad - from_rad, math.tau)
    return shortest_rad + sign * math.tau if sign * shortest_rad < -_ROUNDING_RAD else shortest_rad


def link(start: Line, end: Line, radius_m: float, first_sign: int, second_sign: int) -> Link | None:
    """The way from one pose to another, if there is one. With no second turn, it arrives on any course."""
    first_centre = start.point(0.0, first_sign * radius_m)
    second_centre = end.point(0.0, second_sign * radius_m)
    across_m = (second_sign - first_sign) * radius_m
    apart_m = math.dist(first_centre, second_centre)
    if apart_m < abs(across_m):
        return None
    straight_m = math.sqrt(apart_m**2 - across_m**2)
    course_rad = bearing_rad(first_centre, second_centre) - math.atan2(across_m, straight_m)
    second_rad = swept_rad(course_rad, end.start_course_rad, second_sign) if second_sign else 0.0
    return Link(swept_rad(start.start_course_rad, course_rad, first_sign), straight_m, second_rad)


def links(start: Line, end: Line, radius_m: float, second_signs: tuple[int, ...] = (-1, 1)) -> Iterator[Link]:
    for first_sign in (-1, 1):
        for second_sign in second_signs:
            if found := link(start, end, radius_m, first_sign, second_sign):
                yield found


def fly_by(before: Shape, after: Shape, signed_radius_m: float, room_m: float) -> FlyBy | None:
    """The arc that is tangent to both shapes, if it starts within `room_m` of the end of the first."""
    sign = 1 if signed_radius_m > 0 else -1

    def locate_centre(before_m: float) -> tuple[float, float]:
        return after.locate(*before.point(before.length_m - before_m, signed_radius_m))

    def is_early_enough(before_m: float) -> bool:
        return sign * locate_centre(before_m)[1] >= abs(signed_radius_m)

    step_m = min(room_m, _LONGEST_LEAD_RADII * abs(signed_radius_m)) / _SEARCH_STEPS
    before_m = next((step * step_m for step in range(1, _SEARCH_STEPS + 1) if is_early_enough(step * step_m)), 0.0)
    if before_m <= 0:
        return None
    for _ in range(_HALVINGS):
        step_m /= 2
        if is_early_enough(before_m - step_m):
            before_m -= step_m
    after_m = locate_centre(before_m)[0]
    angle_rad = swept_rad(before.course_rad(before.length_m - before_m), after.course_rad(after_m), sign)
    return FlyBy(before_m, after_m, angle_rad) if abs(angle_rad) < math.pi and after_m >= 0 else None


def to_line_m(pose: Line, line: Line) -> float | None:
    """How far ahead a pose crosses a line that has no ends."""
    offset_m = line.locate(*pose.start)[1]
    closing = math.sin(line.start_course_rad - pose.start_course_rad)
    return offset_m / closing if offset_m * closing > 0 else None


def to_circle_m(pose: Line, centre: Point, radius_m: float) -> float | None:
    """How far ahead a pose first crosses a circle."""
    abeam_m, offset_m = pose.locate(*centre)
    if abs(offset_m) > radius_m:
        return None
    half_chord_m = math.sqrt(radius_m**2 - offset_m**2)
    return next((ahead_m for ahead_m in (abeam_m - half_chord_m, abeam_m + half_chord_m) if ahead_m > 0), None)
