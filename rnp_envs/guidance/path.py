"""The path to fly: a procedure's legs, with a fly-by turn across each corner."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from rnp_envs.flight.record import Series
from rnp_envs.flight.units import M_PER_NM, clip
from rnp_envs.procedures.geometry import Line, Shape, Turn, corner_rad, draw_legs
from rnp_envs.procedures.procedure import Procedure

_LEAST_CORNER_RAD = math.radians(1)


class Turning(NamedTuple):
    """How corners are rounded. The defaults suit the paper's aircraft, whose heading moves in steps of 10 degrees."""

    widest_m: float = 7000.0  # 17 degrees of bank at 480 ft/s
    tightest_m: float = 0.0  # unless the legs are too short for it
    cut_rnp: float = 0.55  # how far inside the legs a turn may pass, unless that would make it too tight


class Position(NamedTuple):
    """Where an aircraft is. Offsets are positive to the right."""

    along_m: float  # along the path
    offset_m: float  # from the path, which is what the rules judge
    leg: int
    along_leg_m: float
    leg_offset_m: float  # from the leg, whose corners the path cuts
    piece: int


class _Piece(NamedTuple):
    shape: Shape
    leg: int


class Path:
    """A procedure drawn on its map. A fly-by fix is crossed in the middle of its turn.

    Attributes:
        chart: The map.
        legs: Each leg's own shape, from fix to fix.
        fix_along_m: The distance along the path of every fix.
    """

    def __init__(self, procedure: Procedure, turning: Turning = Turning()) -> None:  # noqa: B008 (immutable)
        self.chart, self.legs = draw_legs(procedure)
        self._pieces = list(_pieces(self.legs, _turns(procedure, self.legs, turning)))
        self._starts_m = list(accumulate((piece.shape.length_m for piece in self._pieces), initial=0.0))
        self.length_m = self._starts_m[-1]
        ends_m = {piece.leg: end_m for piece, end_m in zip(self._pieces, self._starts_m[1:], strict=True)}
        self.fix_along_m = [0.0, *ends_m.values()]

    def locate(self, lat_deg: float, lon_deg: float, piece: int = 0) -> Position:
        """Find a point, searching forwards from the `piece` of the last one, since a path may cross itself."""
        east_m, north_m = self.chart.point(lat_deg, lon_deg)
        shape, leg = self._pieces[piece]
        along_m, offset_m = shape.locate(east_m, north_m)
        while along_m >= shape.length_m and piece + 1 < len(self._pieces):
            piece += 1
            shape, leg = self._pieces[piece]
            along_m, offset_m = shape.locate(east_m, north_m)
        along_leg_m, leg_offset_m = self.legs[leg].locate(east_m, north_m)
        return Position(self._starts_m[piece] + along_m, offset_m, leg, along_leg_m, leg_offset_m, piece)

    def to_next_fix_m(self, position: Position) -> float:
        """In a straight line."""
        leg = self.legs[position.leg]
        return math.dist(leg.point(position.along_leg_m, position.leg_offset_m), leg.point(leg.length_m))

    def courses_deg(self, along_m: Series) -> Series:
        """The true course at some distances. It is continuous, so it may run past 360."""
        knots_m = []
        courses_deg = []
        for (shape, _), start_m in zip(self._pieces, self._starts_m, strict=False):
            for knot_m in (0.0, shape.length_m / 2, shape.length_m):  # the middle keeps each change under 180 degrees
                knots_m.append(start_m + knot_m)
                courses_deg.append(
                    math.degrees(shape.course_rad(knot_m)) + self.chart.convergence_deg(shape.point(knot_m))
                )
        return np.interp(along_m, knots_m, np.unwrap(courses_deg, period=360))

    def curvatures_per_m(self, along_m: Series) -> Series:
        indices = np.searchsorted(self._starts_m[1:-1], along_m, side="right")
        return np.array([piece.shape.curvature_per_m for piece in self._pieces])[indices]


class _FlyBy(NamedTuple):
    angle_rad: float = 0.0
    lead_m: float = 0.0  # how far before the fix the turn starts


def _turns(procedure: Procedure, legs: Sequence[Shape], turning: Turning) -> list[_FlyBy]:
    """The turn at every fix: as wide as the RNP allows, then shrunk until neighbours fit on the leg they share."""
    wanted = [_FlyBy()]
    for index, (before, after) in enumerate(pairwise(legs)):
        angle_rad = corner_rad(before, after)
        if isinstance(before, Line) and isinstance(after, Line) and abs(angle_rad) > _LEAST_CORNER_RAD:
            cut_m = turning.cut_rnp * M_PER_NM * min(leg.rnp_nm for leg in procedure.legs[index : index + 2])
            radius_m = clip(cut_m / (1 - math.cos(angle_rad / 2)), turning.tightest_m, turning.widest_m)
            wanted.append(_FlyBy(angle_rad, radius_m * math.tan(abs(angle_rad) / 2)))
        else:
            wanted.append(_FlyBy())
    wanted.append(_FlyBy())
    fits = [
        min(1.0, 0.95 * leg.length_m / max(start.lead_m + end.lead_m, 1e-9))
        for leg, (start, end) in zip(legs, pairwise(wanted), strict=True)
    ]
    shares = [min(pair) for pair in pairwise([1.0, *fits, 1.0])]
    return [turn._replace(lead_m=turn.lead_m * share) for turn, share in zip(wanted, shares, strict=True)]


def _pieces(legs: Sequence[Shape], turns: Sequence[_FlyBy]) -> Iterator[_Piece]:
    for index, (leg, (start, end)) in enumerate(zip(legs, pairwise(turns), strict=True)):
        if not (start.lead_m or end.lead_m):
            yield _Piece(leg, index)
            continue
        yield _Piece(
            Line(leg.point(start.lead_m), leg.start_course_rad, leg.length_m - start.lead_m - end.lead_m), index
        )
        if end.lead_m:
            radius_m = end.lead_m / math.tan(end.angle_rad / 2)
            centre = leg.point(leg.length_m - end.lead_m, radius_m)
            half_rad = end.angle_rad / 2
            for half in (0, 1):
                course_rad = leg.start_course_rad + half * half_rad
                yield _Piece(Turn(centre, course_rad, half_rad * radius_m, 1 / radius_m), index + half)
