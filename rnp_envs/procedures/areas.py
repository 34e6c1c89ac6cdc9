"""Protection areas: the ground either side of the legs that must be clear of obstacles.

The half-width is 1.5 x RNP plus a buffer (the paper's Eq. 8), and its outer half is the secondary area. Around the
final approach fix (FAF) the edge closes at 30 degrees to the track. RNP AR has 2 x RNP and no secondary area.
The outside of a corner is rounded, which approximates the wind spirals of a full design.
"""

import math
from collections.abc import Iterator, Sequence

from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.geometry import Point, Shape, corner_rad, distances_to_go_m
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM, Procedure

_BUFFER_NM, _FINAL_BUFFER_NM = 1.0, 0.5
_TAPER = math.tan(math.radians(30))
_OUTLINE_STEP_M, _OUTLINE_STEP_RAD = 100.0, math.radians(3)


class ProtectionArea:
    """The area around `shapes`, the procedure's legs as `draw_legs` gives them."""

    def __init__(self, procedure: Procedure, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        self.primary_share = 1.0 if procedure.rnp_ar else 0.5  # of the half-width

        legs = procedure.legs
        to_go_m = distances_to_go_m(shapes)
        faf = procedure.faf_index
        faf_width_m = _width_m(legs[faf].rnp_nm if faf < len(legs) else DEFAULT_RNP_NM["final"], _BUFFER_NM)

        # For each leg: the tapering edge's half-width at its start, and the least and most that the leg allows.
        self._widths_m: list[tuple[float, float, float]] = []
        for index, leg in enumerate(legs):
            if procedure.rnp_ar:
                least_m = most_m = 2 * leg.rnp_nm * M_PER_NM
            elif index < faf:
                most_m = _width_m(leg.rnp_nm, _BUFFER_NM)
                least_m = min(most_m, faf_width_m)
            else:
                least_m = _width_m(leg.rnp_nm, _FINAL_BUFFER_NM)
                most_m = max(least_m, faf_width_m)
            self._widths_m.append((faf_width_m + (to_go_m[index] - to_go_m[faf]) * _TAPER, least_m, most_m))

    def half_width_m(self, leg_index: int, along_leg_m: float) -> float:
        """From the track to the outer edge."""
        start_m, least_m, most_m = self._widths_m[leg_index]
        width_m = start_m - along_leg_m * _TAPER
        return most_m if width_m > most_m else least_m if width_m < least_m else width_m

    def margin_m(self, leg_index: int, along_leg_m: float, cross_track_m: float) -> float:
        """How far a point is inside the outer edge. Behind its leg's start, it may be in an earlier leg's area."""
        half_width_m = self.half_width_m(leg_index, along_leg_m)
        if along_leg_m >= 0:
            return half_width_m - abs(cross_track_m)
        margin_m = half_width_m - math.hypot(along_leg_m, cross_track_m)
        if leg_index:
            earlier = self._shapes[leg_index - 1]
            along_m, offset_m = earlier.locate(*self._shapes[leg_index].point(along_leg_m, cross_track_m))
            if along_m <= earlier.length_m:
                return max(margin_m, self.margin_m(leg_index - 1, along_m, offset_m))
        return margin_m

    def offset_share(self, leg_index: int, point: Point, lead_m: float = 0.0) -> float:
        """How far out `point` is in a leg's area: 0 on the track, 1 at the edge, infinite if it is not abeam the leg.

        The area starts `lead_m` before the leg, and takes in the wedges on the outside of its corners.
        """
        shape = self._shapes[leg_index]
        along_m, offset_m = shape.locate(*point)
        if -lead_m <= along_m <= shape.length_m:
            return abs(offset_m) / self.half_width_m(leg_index, along_m)
        for corner, end_m in ((leg_index, 0.0), (leg_index + 1, shape.length_m)):
            if 0 < corner < len(self._shapes) and _in_wedge(*self._shapes[corner - 1 : corner + 1], point=point):
                return math.dist(point, shape.point(end_m)) / self.half_width_m(leg_index, end_m)
        return math.inf

    def outline(self) -> list[Point]:
        """The edge of the whole area: a closed ring on the map."""
        return self._ring(1.0)

    def primary_outline(self) -> list[Point]:
        """The edge of the primary area. For RNP AR it is the whole area's."""
        return self._ring(self.primary_share)

    def _ring(self, share: float) -> list[Point]:
        ring = [*self._edge(-share), *reversed(list(self._edge(share)))]
        return [*ring, ring[0]]

    def _edge(self, signed_share: float) -> Iterator[Point]:
        """One side of the area, without the stretches that the inside of a turn folds into a nearby leg's area."""
        last = len(self._shapes) - 1
        for index in range(last + 1):
            nearby = range(max(index - 3, 0), min(index + 3, last) + 1)
            for point in self._leg_edge(index, signed_share):
                if all(self.offset_share(other, point) > 0.999 * abs(signed_share) for other in nearby):
                    yield point

    def _leg_edge(self, index: int, signed_share: float) -> Iterator[Point]:
        shape = self._shapes[index]
        steps = max(1, math.ceil(shape.length_m / _OUTLINE_STEP_M))
        for along_m in (shape.length_m * step / steps for step in range(steps + 1)):
            offset_m = signed_share * self.half_width_m(index, along_m)
            if offset_m * shape.curvature_per_m > 1:  # the inner edge stops at an arc's centre
                offset_m = 1 / shape.curvature_per_m
            yield shape.point(along_m, offset_m)
        turn_rad = corner_rad(shape, self._shapes[index + 1]) if index + 1 < len(self._shapes) else 0.0
        if turn_rad * signed_share < 0:
            (east_m, north_m), steps = shape.point(shape.length_m), math.ceil(abs(turn_rad) / _OUTLINE_STEP_RAD)
            for step in range(1, steps):
                course_rad = shape.course_rad(shape.length_m) + turn_rad * step / steps
                yield east_m + offset_m * math.cos(course_rad), north_m - offset_m * math.sin(course_rad)


def _width_m(rnp_nm: float, buffer_nm: float) -> float:
    return (1.5 * rnp_nm + buffer_nm) * M_PER_NM


def _in_wedge(before: Shape, after: Shape, *, point: Point) -> bool:
    """Whether `point` is past the end of one leg and short of the start of the next."""
    east_m, north_m = (end - start for start, end in zip(after.point(0.0), point, strict=True))
    courses_rad = before.course_rad(before.length_m), after.start_course_rad
    past_m, ahead_m = (east_m * math.sin(course) + north_m * math.cos(course) for course in courses_rad)
    return past_m >= 0 >= ahead_m
