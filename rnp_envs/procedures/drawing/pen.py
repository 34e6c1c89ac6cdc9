"""A pen that moves over a map as an aircraft can: straight on, in turns, and from one track onto another."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

from rnp_envs.procedures.drawing.flyer import TurnSize
from rnp_envs.procedures.drawing.joins import Link, fly_by, link, links, swept_rad
from rnp_envs.procedures.geometry import Line, Map, Point, Shape, Turn, line_between, part
from rnp_envs.procedures.procedure import Arc, Fix

_ON_TRACK_M = 100.0
_TANGENT_RAD = math.radians(2)
_SLIGHT_CORNER_RAD = math.radians(10)  # between lines, it needs no drawing even over a fly-over fix
_SLIGHT_TURN_RAD = math.radians(20)  # a coded direction does not make a full circle of it
_SHARPEST_FLY_BY_RAD = math.radians(125)
_CORNER_CUT_RNP = 0.5  # a fly-by turn that passes farther inside its legs is drawn
_LONGEST_ARC_RAD = math.radians(200)
_INTERCEPT_RAD = math.radians(46)  # the last turn onto a track
_BASE_TURN_RAD = math.radians(100)  # the same, where it goes on the way that the first turn went
_OVERRUN_RADII = 5.0
_ABEAM_STEPS = 100
_MISS_WEIGHT = 2.0
_CAPTURE_STEP_RADII = 0.25
_CAPTURE_STEPS = 40


def is_gentle(corner_rad: float, radius_m: float, rnp_m: float) -> bool:
    """Whether a corner between straight legs can be left for the path to round."""
    return radius_m * (1 - math.cos(corner_rad / 2)) <= _CORNER_CUT_RNP * rnp_m


@dataclass
class Stroke:
    """A future leg."""

    shape: Shape
    leg: int  # the index of the published leg
    fix: Fix | None = None  # at its end, if that has a name
    arc: Arc | None = None  # if it is published
    speed_kt: float | None = None  # that a turn is drawn for
    taken_m: float = 0.0  # of its start, by a fly-by turn that is not drawn
    is_intercept: bool = False  # it only leads to the next track, so another way there will do


class Pen:
    """It draws one stroke after another, each from where the last one ended.

    Attributes:
        strokes: What is drawn so far.
        point: Where the pen is.
        course_rad: Its course, or None until its first stroke, if it is free to start on any.
        may_cut: Whether the next turn may start before `point`.
        leg, sizes, rnp_m: The published leg being drawn, the turns that can be flown on it, and its RNP.
    """

    def __init__(self, chart: Map, point: Point, course_rad: float | None) -> None:
        self.chart = chart
        self.strokes: list[Stroke] = []
        self.point = point
        self.course_rad = course_rad
        self.may_cut = False
        self.leg = 0
        self.sizes: list[TurnSize] = []
        self.rnp_m = 0.0
        self._taken_m = 0.0

    @property
    def pose(self) -> Line:
        return Line(self.point, self.course_rad or 0.0, 0.0)

    @property
    def length_m(self) -> float:
        return sum(stroke.shape.length_m for stroke in self.strokes)

    def add(self, shape: Shape, arc: Arc | None = None, speed_kt: float | None = None) -> None:
        if shape.length_m > 0:
            self.strokes.append(Stroke(shape, self.leg, None, arc, speed_kt, self._taken_m))
            self._move_to(shape, shape.length_m)
            self._taken_m = 0.0

    def mark(self, fix: Fix) -> None:
        """End the last stroke at a fix, unless it ends at one already."""
        if self.strokes and self.strokes[-1].fix is None:
            self.strokes[-1].fix = fix

    def moved_here(self, fix: Fix) -> Fix:
        lat_deg, lon_deg = self.chart.lat_lon_deg(*self.point)
        return replace(fix, lat_deg=lat_deg, lon_deg=lon_deg)

    def straight(self, length_m: float) -> None:
        self.add(replace(self.pose, length_m=length_m))

    def turn(self, angle_rad: float, size: TurnSize | None = None) -> None:
        radius_m, speed_kt = size or self.sizes[0]
        signed_radius_m = math.copysign(radius_m, angle_rad)
        pieces = math.ceil(abs(angle_rad) / _LONGEST_ARC_RAD)
        for _ in range(pieces):
            pose = self.pose
            length_m = abs(angle_rad) * radius_m / pieces
            self.add(Turn(pose.point(0.0, signed_radius_m), pose.start_course_rad, length_m, 1 / signed_radius_m))
            self.strokes[-1].speed_kt = speed_kt

    def turn_to(self, course_rad: float, sign: int = 0) -> None:
        if self.course_rad is not None:
            self.turn(self._turn_rad(course_rad, sign))
        self.course_rad = course_rad

    def fly(self, way: Link, size: TurnSize | None = None) -> None:
        self.turn(way.first_rad, size)
        self.straight(way.straight_m)
        self.turn(way.second_rad, size)

    def direct(self, point: Point, sign: int = 0) -> None:
        """Turn until `point` is ahead, and go there."""
        line = line_between(self.point, point)
        if self.course_rad is None or abs(self._turn_rad(line.start_course_rad, sign)) < _TANGENT_RAD:
            self.add(line)
            return
        is_coded = sign != 0
        sign = 1 if self._turn_rad(line.start_course_rad, sign) > 0 else -1
        for size in self.sizes:
            if way := link(self.pose, Line(point, 0.0, 0.0), size.radius_m, sign, 0):
                self.fly(way, size)
                return
        # The point is inside the turn. A near miss is passed abeam; otherwise fly on until it can be reached.
        radius_m = self.sizes[0].radius_m
        ahead_m, offset_m = self.pose.locate(*point)
        if abs(offset_m) < self.rnp_m * _CORNER_CUT_RNP and (ahead_m > 0 or not is_coded):
            self.straight(ahead_m)
            return
        self.straight(ahead_m + math.sqrt(max(radius_m**2 - (sign * offset_m - radius_m) ** 2, 0.0)) + _ON_TRACK_M)
        self.direct(point, sign)

    def join(self, track: Shape, sign: int = 0, share: float = 1.0, overrun_m: float = 0.0) -> bool:
        """Get onto a track before its end. False, with nothing drawn, if no turn fits.

        Args:
            track: Its start does not bind: it may be joined before that.
            sign: The coded direction of the turn.
            share: How much of the track a fly-by turn should take at most, to leave room for the next.
            overrun_m: How far past its end the track may still be joined.
        """
        along_m, offset_m = track.locate(*self.point)
        if abs(offset_m) < _ON_TRACK_M and along_m < track.length_m:
            rest = part(track, along_m, track.length_m)
            if self.course_rad is None or self._take_corner(rest, sign, share, overrun_m):
                return True
        if self.course_rad is None:  # start towards the track, as a radar vector would lead onto it
            aim_m = min(along_m + abs(offset_m), track.length_m - 2 * self.sizes[0].radius_m)
            self.course_rad = line_between(self.point, track.point(aim_m)).start_course_rad
            sign = 0
        if self.strokes and self.strokes[-1].is_intercept:
            self._take_back()
        return self._capture(track, sign, track.length_m + overrun_m)

    def follow(self, track: Shape, arc: Arc | None = None) -> None:
        """Go on to the end of a track that has been joined."""
        self.add(part(track, track.locate(*self.point)[0], track.length_m), arc)

    def reach(self, track: Shape, sign: int) -> None:
        """Get to the end of a track that is too short to join: direct, or in a turn that passes abeam of it."""
        end = track.point(track.length_m)
        direct = self._copy()
        direct.direct(end, sign)
        best = direct
        abeam = self._copy()
        if abeam.join(track, sign, overrun_m=_OVERRUN_RADII * self.sizes[0].radius_m) and abeam._stop_abeam(track):
            best = min(direct, abeam, key=lambda pen: pen._cost_rad(track))
        self.strokes = best.strokes
        self.point = best.point
        self.course_rad = best.course_rad

    def _copy(self) -> Pen:
        pen = copy(self)
        pen.strokes = [copy(stroke) for stroke in self.strokes]
        return pen

    def _cost_rad(self, track: Shape) -> float:
        """The turning done, and that which a miss of the track's end is worth."""
        turned_rad = sum(abs(stroke.shape.length_m * stroke.shape.curvature_per_m) for stroke in self.strokes)
        off_course_rad = swept_rad(self.pose.start_course_rad, track.course_rad(track.length_m), 0)
        miss_m = math.dist(self.point, track.point(track.length_m))
        return turned_rad + _MISS_WEIGHT * (abs(off_course_rad) + miss_m / self.sizes[0].radius_m)

    def _stop_abeam(self, track: Shape) -> bool:
        """Take back what was drawn past the end of a track. False if this leg was never short of it."""
        while self.strokes and self.strokes[-1].leg == self.leg:
            stroke = self.strokes.pop()
            for step in range(_ABEAM_STEPS, 0, -1):
                along_m = stroke.shape.length_m * step / _ABEAM_STEPS
                if track.locate(*stroke.shape.point(along_m))[0] <= track.length_m:
                    self.strokes.append(replace(stroke, shape=part(stroke.shape, 0.0, along_m)))
                    self._move_to(stroke.shape, along_m)
                    return True
        return False

    def _turn_rad(self, course_rad: float, sign: int) -> float:
        shortest_rad = swept_rad(self.pose.start_course_rad, course_rad, 0)
        if abs(shortest_rad) < _SLIGHT_TURN_RAD:
            return shortest_rad
        return swept_rad(self.pose.start_course_rad, course_rad, sign)

    def _move_to(self, shape: Shape, along_m: float) -> None:
        self.point = shape.point(along_m)
        self.course_rad = shape.course_rad(along_m)

    def _take_back(self) -> None:
        stroke = self.strokes.pop()
        self._move_to(stroke.shape, 0.0)
        if stroke.fix:
            self.mark(self.moved_here(stroke.fix))

    def _take_corner(self, track: Shape, sign: int, share: float, overrun_m: float) -> bool:
        """Turn onto a track that starts where the pen is, if that needs no drawing or a fly-by turn fits."""
        corner_rad = self._turn_rad(track.start_course_rad, sign)
        last = self.strokes[-1] if self.strokes else None
        are_lines = isinstance(track, Line) and (last is None or isinstance(last.shape, Line))
        if abs(corner_rad) < (_SLIGHT_CORNER_RAD if are_lines else _TANGENT_RAD):
            return True
        is_cut = self.may_cut or abs(corner_rad) < _SLIGHT_CORNER_RAD
        if last is None or not is_cut or abs(corner_rad) > _SHARPEST_FLY_BY_RAD:
            return False
        room_m = last.shape.length_m - last.taken_m
        radius_m = self.sizes[0].radius_m
        lead_m = radius_m * math.tan(abs(corner_rad) / 2)
        has_room = lead_m <= min(room_m, share * track.length_m)
        if are_lines and has_room and is_gentle(corner_rad, radius_m, self.rnp_m):
            self._taken_m = lead_m
            return True
        for most_m in (share * track.length_m, track.length_m + overrun_m):
            for size in self.sizes:
                turn = fly_by(last.shape, track, math.copysign(size.radius_m, corner_rad), room_m)
                if turn and turn.after_m <= most_m:
                    self._cut_corner(turn.before_m, turn.angle_rad, size)
                    return True
        return False

    def _cut_corner(self, before_m: float, angle_rad: float, size: TurnSize) -> None:
        """The corner's fix moves to the middle of the turn, where it is passed."""
        last = self.strokes[-1]
        fix = last.fix
        self.strokes[-1] = replace(last, shape=part(last.shape, 0.0, last.shape.length_m - before_m), fix=None)
        self._move_to(last.shape, last.shape.length_m - before_m)
        self.turn(angle_rad / 2, size)
        self.strokes[-1].leg = last.leg
        if fix:
            self.mark(self.moved_here(fix))
        self.turn(angle_rad / 2, size)

    def _capture(self, track: Shape, sign: int, end_m: float) -> bool:
        """Turn towards a track and then onto it, as early as a shallow intercept allows, or else as late as can be."""
        late = []
        for size in self.sizes:
            for along_m, way in self._captures(track, sign, end_m, size.radius_m):
                is_one_turn = way.first_rad * way.second_rad >= 0
                if abs(way.second_rad) <= (_BASE_TURN_RAD if is_one_turn else _INTERCEPT_RAD):
                    self.fly(way, size)
                    return True
                if along_m == end_m and (is_one_turn or abs(way.second_rad) <= _BASE_TURN_RAD):
                    late.append((way, size))
        if late:
            self.fly(*min(late, key=lambda option: option[0].turning_rad))
        return bool(late)

    def _captures(self, track: Shape, sign: int, end_m: float, radius_m: float) -> Iterator[tuple[float, Link]]:
        """The ways onto each point of a track that turn as coded, without a loop."""
        pose = self.pose
        abeam_m, offset_m = track.locate(*self.point)
        step_m = max(_CAPTURE_STEP_RADII * radius_m, 2 * abs(offset_m) / _CAPTURE_STEPS)
        first_m = min(abeam_m, end_m - radius_m)
        steps = min(_CAPTURE_STEPS, math.ceil((end_m - first_m) / step_m))
        net_rad = self._net_turn_rad(track, abeam_m, offset_m, sign)
        for along_m in (*(first_m + step * step_m for step in range(steps)), end_m):
            wanted_rad = net_rad + track.course_rad(along_m) - track.course_rad(abeam_m)
            for way in links(pose, Line(track.point(along_m), track.course_rad(along_m), 0.0), radius_m):
                if abs(way.first_rad + way.second_rad - wanted_rad) < math.pi:
                    yield along_m, way

    def _net_turn_rad(self, track: Shape, abeam_m: float, offset_m: float, sign: int) -> float:
        """The whole change of course onto a track. What binds is the turn onto the intercept, towards the track."""
        intercept_rad = 0.0
        if abs(offset_m) > self.sizes[0].radius_m:
            intercept_rad = -math.copysign(_INTERCEPT_RAD, offset_m)
        course_rad = track.course_rad(abeam_m)
        shortest_rad = swept_rad(self.pose.start_course_rad, course_rad + intercept_rad, 0) - intercept_rad
        is_coded_way = sign * shortest_rad >= 0 or sign * (shortest_rad + intercept_rad) > 0
        return shortest_rad if is_coded_way else self._turn_rad(course_rad, sign)
