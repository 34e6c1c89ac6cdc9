"""The path of each type of leg, from wherever the one before it ended."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.drawing.descent_room import DescentRoom
from rnp_envs.procedures.drawing.flyer import Flyer, WindTriangle
from rnp_envs.procedures.drawing.joins import to_circle_m, to_line_m
from rnp_envs.procedures.drawing.pen import Pen
from rnp_envs.procedures.drawing.reversals import draw_hold, draw_procedure_turn
from rnp_envs.procedures.geometry import SIGNS, Line, Point, Shape, arc_between, corner_rad, leg_shape, line_between
from rnp_envs.procedures.leg_kinds import FROM_FIX, HOLDS, TO_ALTITUDE, TO_FIX, VECTORS
from rnp_envs.procedures.procedure import Fix, Leg, Runway

_AT_FIX_M = 50.0
_ON_COURSE_RAD = math.radians(3)
_NEAR_COURSE_RAD = math.radians(10)  # only within `_NEAR_COURSE_M`
_NEAR_COURSE_M = M_PER_NM
_NEAR_ARC_M = 0.5 * M_PER_NM
_FARTHEST_INTERCEPT_M = 60 * M_PER_NM
_OVERRUN_M = 20 * M_PER_NM  # a leg from a fix that is too short for its turn is joined later
_HOLD_MIN = 1.0
_HIGH_HOLD_MIN = 1.5
_HIGH_HOLD_FT = 14_000.0
_PROCEDURE_TURN_NM = 10.0
_SETTLING_M = M_PER_NM  # on a reversal's inbound course, before the next fix


def is_on_course(start: Point, course: Line) -> bool:
    """Whether a course to a fix, which is where `course` starts, is as good as the track from `start`."""
    along_m, offset_m = course.locate(*start)
    off_rad = math.atan2(abs(offset_m), -along_m)
    return off_rad < _ON_COURSE_RAD or (off_rad < _NEAR_COURSE_RAD and abs(offset_m) < _NEAR_COURSE_M)


class LegDrawer:
    """Draws a sequence of legs with a pen.

    Args:
        pen: At the start.
        start: The fix before the first leg.
        legs: As published.
        flyer: The aircraft and the wind.
        altitude_ft: Where the pen starts. A missed approach climbs from there.
        runway: If the legs end at one, reversals leave room to get down to its glide path.
    """

    def __init__(
        self, pen: Pen, start: Fix, legs: Sequence[Leg], flyer: Flyer, altitude_ft: float, runway: Runway | None = None
    ) -> None:
        self.notes: list[str] = []
        self._pen = pen
        self._legs = legs
        self._flyer = flyer
        self._start_ft = altitude_ft
        self._fixes = [start, *(leg.fix for leg in legs)]
        self._points = [self._point(fix) for fix in self._fixes]
        self._level_ft = altitude_ft
        self._room = DescentRoom(self._fixes, self._points, legs, runway, altitude_ft, flyer)

    def draw(self, first_leg: int = 0) -> bool:
        """Whether the last leg was reached, and not cut off by radar vectors."""
        for index in range(first_leg, len(self._legs)):
            leg = self._legs[index]
            self.prepare(index)
            if leg.kind in VECTORS:
                self.notes.append(f"The drawing ends where radar vectors begin, on {leg.course_deg:03.0f}° true.")
                return False
            if leg.kind in TO_FIX:
                self._to_fix(index)
            elif leg.kind in HOLDS:
                self._hold(index)
            elif leg.kind == "PI":
                self._procedure_turn(index)
            else:
                self._open_leg(index)
            if leg.kind == "HM" and leg.segment == "missed":
                break
        return True

    def prepare(self, index: int) -> None:
        """Tell the pen which turns can be flown on a leg, at its altitude and within its speed constraints."""
        leg = self._legs[index]
        ahead = self._fixes[index:]
        floors_ft = [fix.min_altitude_ft for fix in ahead if fix.min_altitude_ft is not None]
        # A missed approach's speed limit holds up to its fix, and an approach's from its fix on.
        if leg.segment == "missed":
            self._level_ft = max([self._start_ft, *floors_ft])
            limiting = self._fixes[index + 1 :]
            least_kt = 0.0
        else:
            self._level_ft = max(floors_ft, default=self._level_ft)
            limiting = self._fixes[: index + (1 if leg.kind in TO_FIX else 2)]
            least_kt = max(fix.min_speed_kt or 0.0 for fix in ahead)
        most_kt = min(fix.max_speed_kt or math.inf for fix in limiting)
        self._pen.leg = index
        self._pen.sizes = self._flyer.turn_sizes(self._level_ft, least_kt, most_kt)
        self._pen.rnp_m = M_PER_NM * min(leg.rnp_nm, self._legs[max(index - 1, 0)].rnp_nm)

    def _to_fix(self, index: int) -> None:
        pen = self._pen
        leg = self._legs[index]
        end = self._points[index + 1]
        sign = SIGNS[leg.turn]
        if math.dist(pen.point, end) > _AT_FIX_M or leg.kind != "DF":
            track = self._track(index)
            if leg.kind == "DF" and not pen.may_cut:
                pen.direct(end, sign)
            elif pen.join(track, sign, self._share(index, track)):
                pen.follow(track, leg.arc if leg.kind == "RF" else None)
            elif leg.segment == "final":  # the flight must find the runway, and the checks judge the corner
                pen.add(track if leg.arc else line_between(pen.point, end), leg.arc)
            else:
                self.notes.append(f"No turn fits onto the leg to {leg.fix.name}, so the drawing leaves its track.")
                pen.reach(track, sign)
        self._arrive(leg)

    def _arrive(self, leg: Leg) -> None:
        if math.dist(self._pen.point, self._point(leg.fix)) > 2 * _AT_FIX_M:  # it is passed abeam
            self._pen.mark(self._pen.moved_here(leg.fix))
        else:
            self._pen.point = self._point(leg.fix)
            self._pen.mark(leg.fix)
        self._pen.may_cut = not leg.fly_over or leg.segment == "final"

    def _track(self, index: int) -> Shape:
        """The line or arc of a leg that ends at a fix."""
        pen = self._pen
        leg = self._legs[index]
        start, end = self._points[index : index + 2]
        is_after_fix = index == 0 or self._legs[index - 1].ends_at_fix
        if leg.kind == "AF":
            return self._dme_arc(leg, end)
        if leg.kind == "RF" or (leg.kind == "TF" and is_after_fix):
            return leg_shape(pen.chart, leg, start, end)
        if leg.kind == "CF":
            course = self._course_from(leg.fix, leg.course_deg)
            if (
                is_after_fix
                and math.dist(start, end) > _AT_FIX_M
                and (leg.segment == "final" or is_on_course(start, course))
            ):
                return line_between(start, end)
            if not is_on_course(pen.point, course):
                return Line(course.point(-M_PER_NM), course.start_course_rad, M_PER_NM)
        return line_between(pen.point, end)

    def _dme_arc(self, leg: Leg, end: Point) -> Shape:
        assert leg.arc
        start = self._pen.point
        centre = self._pen.chart.point(leg.arc.centre_lat_deg, leg.arc.centre_lon_deg)
        radius_m = math.dist(centre, end)
        if abs(math.dist(centre, start) - radius_m) > _NEAR_ARC_M:
            start = line_between(centre, start).point(radius_m)
        # Its fixes lie a little off the coded distance, so the centre moves until it is as far from both.
        chord = line_between(start, end)
        if chord.length_m < _AT_FIX_M:
            return chord
        centre = chord.point(chord.length_m / 2, chord.locate(*centre)[1])
        return arc_between(start, end, centre, SIGNS[leg.arc.turn])

    def _share(self, index: int, track: Shape) -> float:
        """How much of a leg the turn at its start may take, in proportion to the one at its end."""
        if index + 1 == len(self._legs) or self._legs[index + 1].kind not in TO_FIX or self._legs[index].fly_over:
            return 1.0
        onward = leg_shape(self._pen.chart, self._legs[index + 1], *self._points[index + 1 : index + 3])
        first_lead = math.tan(abs(corner_rad(self._pen.pose, track)) / 2)
        second_lead = math.tan(min(abs(corner_rad(track, onward)), math.pi / 2) / 2)
        return first_lead / (first_lead + second_lead) if first_lead else 1.0

    def _open_leg(self, index: int) -> None:
        """A leg that ends at an altitude, a distance, a radial or the next leg."""
        pen = self._pen
        leg = self._legs[index]
        course = self._course_from(leg.fix, leg.course_deg)
        if leg.kind in FROM_FIX:
            track = replace(course, length_m=self._length_m(leg, course))
            if leg.kind == "FA":
                track = replace(track, length_m=track.length_m + track.locate(*pen.point)[0])
            if track.length_m > track.locate(*pen.point)[0] and pen.join(track, SIGNS[leg.turn], 1.0, _OVERRUN_M):
                pen.follow(track)
        elif leg.kind not in TO_ALTITUDE or self._length_m(leg, pen.pose):
            is_heading = leg.kind.startswith("V")
            course_rad = self._wind.course_rad(course.start_course_rad) if is_heading else course.start_course_rad
            pen.turn_to(course_rad, SIGNS[leg.turn])
            if leg.kind in ("CI", "VI"):
                self._intercept(index)
                return
            pen.straight(self._length_m(leg, pen.pose))
        self._name_end(index)
        pen.may_cut = leg.kind in ("FC", "FD") and not leg.fly_over

    def _length_m(self, leg: Leg, pose: Line) -> float:
        """How far ahead a leg ends; zero if it never will."""
        distance_m = (leg.distance_nm or 0.0) * M_PER_NM
        if leg.kind in TO_ALTITUDE:
            return self._climb_m(leg.fix)
        if leg.navaid is None or leg.kind == "FC":
            return distance_m
        if leg.kind in ("CR", "VR"):
            ahead_m = to_line_m(pose, self._course_from(leg.navaid, leg.radial_deg))
        else:
            ahead_m = to_circle_m(pose, self._point(leg.navaid), distance_m)
        return ahead_m if ahead_m and ahead_m < _FARTHEST_INTERCEPT_M else 0.0

    def _climb_m(self, fix: Fix) -> float:
        """How much farther it takes to climb to a minimum altitude."""
        climb_ft = (fix.min_altitude_ft or 0.0) - self._start_ft
        return max(climb_ft / self._flyer.climb_ft_per_nm * M_PER_NM - self._pen.length_m, 0.0)

    def _intercept(self, index: int) -> None:
        """Go straight on to the next leg's track. If that is not ahead, the next leg finds its own way there."""
        pen = self._pen
        ahead_m = self._to_track_m(index + 1) if index + 1 < len(self._legs) else None
        pen.may_cut = ahead_m is not None and ahead_m < _FARTHEST_INTERCEPT_M
        if ahead_m and pen.may_cut:
            pen.straight(ahead_m)
            pen.strokes[-1].is_intercept = True
        self._name_end(index)

    def _to_track_m(self, index: int) -> float | None:
        leg = self._legs[index]
        pose = self._pen.pose
        if leg.arc:
            centre = self._pen.chart.point(leg.arc.centre_lat_deg, leg.arc.centre_lon_deg)
            return to_circle_m(pose, centre, math.dist(centre, self._points[index + 1]))
        if leg.kind not in ("CF", *FROM_FIX):
            return None
        course = self._course_from(leg.fix, leg.course_deg)
        ahead_m = to_line_m(pose, course)
        is_past_fix = ahead_m is not None and course.locate(*pose.point(ahead_m))[0] > -_AT_FIX_M
        return None if leg.kind == "CF" and is_past_fix else ahead_m

    def _name_end(self, index: int) -> None:
        """Put the constraints of a leg without a last fix where it ended, if it had any length."""
        leg = self._legs[index]
        if self._pen.strokes and self._pen.strokes[-1].leg == index:
            name = f"({leg.fix.min_altitude_ft:.0f} ft)" if leg.kind in TO_ALTITUDE else f"(end of {leg.kind})"
            self._pen.mark(self._pen.moved_here(replace(leg.fix, name=name)))

    def _hold(self, index: int) -> None:
        leg = self._legs[index]
        inbound = self._course_from(leg.fix, leg.course_deg)
        self._go_to(leg.fix)
        minutes = leg.time_min or (_HIGH_HOLD_MIN if self._level_ft > _HIGH_HOLD_FT else _HOLD_MIN)
        timed_m = 60 * minutes * self._wind.ground_speed_mps(inbound.start_course_rad)
        inbound = replace(inbound, length_m=leg.distance_nm * M_PER_NM if leg.distance_nm else timed_m)
        is_climb = leg.kind == "HA" and leg.segment == "missed"
        least_m = self._climb_m(leg.fix) if is_climb else self._descent_m(index)
        exit_m = self._exit_m(index, inbound)
        sign = SIGNS[leg.turn or "right"]
        entry = draw_hold(self._pen, inbound, sign, self._wind, least_m, exit_m or _SETTLING_M)
        self.notes.append(f"The hold at {leg.fix.name} is flown with a {entry} entry.")
        if exit_m:
            self._name_end(index)
            self._pen.may_cut = False
        else:
            self._pen.add(line_between(self._pen.point, inbound.start))
            self._arrive(replace(leg, fly_over=False))

    def _procedure_turn(self, index: int) -> None:
        leg = self._legs[index]
        sign = SIGNS[leg.turn]
        self._go_to(leg.fix)
        barb = self._course_from(leg.fix, leg.course_deg)
        barb = replace(barb, length_m=(leg.distance_nm or _PROCEDURE_TURN_NM) * M_PER_NM)
        inbound = replace(barb, start_course_rad=barb.start_course_rad - sign * 0.75 * math.pi)
        exit_m = self._exit_m(index, inbound) or _SETTLING_M
        draw_procedure_turn(self._pen, barb, sign, self._wind, self._descent_m(index), exit_m)
        self._intercept(index)

    def _go_to(self, fix: Fix) -> None:
        if math.dist(self._pen.point, self._point(fix)) > _AT_FIX_M:
            self._pen.direct(self._point(fix))
            self._pen.mark(self._pen.moved_here(fix.place))

    def _exit_m(self, index: int, inbound: Line) -> float | None:
        """How far before its fix a reversal must end, if the next leg is a course to that fix or to one short of it.

        The reversal's altitude holds until it ends, so that leaves room to descend to the next fix.
        """
        if index + 1 == len(self._legs) or self._legs[index + 1].kind != "CF":
            return None
        point = self._points[index + 2]
        if math.dist(point, inbound.start) > _SETTLING_M / 4 and not is_on_course(point, inbound):
            return None
        return (
            max(_SETTLING_M, self._room.shortfall_m(index + 1, index + 2, since=index + 1)) - inbound.locate(*point)[0]
        )

    def _descent_m(self, index: int) -> float:
        """How long a reversal must be, to get down from the minimums before it to the maximums after it."""
        return 0.0 if self._legs[index].segment == "missed" else self._room.shortfall_m(index, index + 1)

    @property
    def _wind(self) -> WindTriangle:
        return WindTriangle(self._flyer, self._pen.sizes[0].speed_kt, self._level_ft)

    def _point(self, fix: Fix) -> Point:
        return self._pen.chart.point(fix.lat_deg, fix.lon_deg)

    def _course_from(self, fix: Fix, true_deg: float | None) -> Line:
        return Line(self._point(fix), self._pen.chart.course_rad(fix.lat_deg, fix.lon_deg, true_deg or 0.0), 0.0)
