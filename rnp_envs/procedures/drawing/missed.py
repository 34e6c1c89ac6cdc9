"""Drawing the missed approach, from wherever it is begun."""

import math
from dataclasses import replace
from typing import NamedTuple

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft, glide_path_to_go_m
from rnp_envs.procedures.drawing.approach import draw
from rnp_envs.procedures.drawing.flyer import Flyer
from rnp_envs.procedures.drawing.legs import LegDrawer
from rnp_envs.procedures.drawing.pen import Pen
from rnp_envs.procedures.drawing.strokes import drawn_legs
from rnp_envs.procedures.geometry import Shape, corner_rad, distances_to_go_m, draw_legs, line_between, part
from rnp_envs.procedures.leg_kinds import TO_ALTITUDE
from rnp_envs.procedures.procedure import Entry, Fix, Procedure, distance_m

FINAL_TRACK = -1  # the `origin.leg` of what is flown before the missed approach point
_DECISION_HEIGHT_FT = 250.0  # where none is published
_NEAR_FINAL_M = M_PER_NM
_NEAR_FINAL_RAD = math.radians(60)
_LEAST_LENGTH_M = M_PER_NM  # is flown straight on, where the published legs have no length


class Pose(NamedTuple):
    lat_deg: float
    lon_deg: float
    altitude_ft: float
    course_deg: float  # true


def decision_point(procedure: Procedure, altitude_ft: float | None = None) -> Pose:
    """Where the glide path reaches the decision altitude, or the missed approach point if that comes first.

    Args:
        procedure: As published, or drawn. Without a runway, the answer is its last fix.
        altitude_ft: By default the published decision altitude, or else 250 ft above the threshold.
    """
    procedure = draw(procedure)
    chart, shapes = draw_legs(procedure)
    to_go_m = distances_to_go_m(shapes)
    point_to_go_m = to_go_m[_point_index(procedure) or -1]
    if runway := procedure.runway:
        altitude_ft = altitude_ft or procedure.decision_altitude_ft or runway.elevation_ft + _DECISION_HEIGHT_FT
        point_to_go_m = min(max(point_to_go_m, glide_path_to_go_m(runway, altitude_ft)), to_go_m[procedure.faf_index])
        altitude_ft = glide_path_ft(runway, point_to_go_m)
    index = next(index for index in range(len(shapes)) if to_go_m[index + 1] <= point_to_go_m)
    along_m = to_go_m[index] - point_to_go_m
    point = shapes[index].point(along_m)
    lat_deg, lon_deg = chart.lat_lon_deg(*point)
    course_rad = shapes[index].course_rad(along_m) - chart.course_rad(lat_deg, lon_deg, 0.0)
    altitude_ft = altitude_ft or procedure.fixes[-1].min_altitude_ft or procedure.terrain_ft + _DECISION_HEIGHT_FT
    return Pose(lat_deg, lon_deg, altitude_ft, math.degrees(course_rad) % 360)


def draw_missed(
    procedure: Procedure,
    flyer: Flyer | None = None,
    start: tuple[float, float, float, float] | None = None,
    first_leg: int = 0,
) -> Procedure:
    """The missed approach as a procedure of straight legs and arcs, without a runway, in segment "missed".

    It follows the final's track to the missed approach point. It ends back over the fix after the entry to the hold,
    or where radar vectors begin. Each leg's `origin.leg` is its index in `procedure.missed`, or `FINAL_TRACK`.

    Args:
        procedure: As published, or drawn.
        flyer: The aircraft and the wind; by default the design values of the procedure's category, in calm air.
        start: A `Pose`: latitude, longitude, altitude and true course. By default the `decision_point`.
        first_leg: The index of the first leg still to fly, when a leg has ended at its altitude in flight.
    """
    if not procedure.missed:
        raise InputError(f"{procedure.name} has no missed approach")
    flyer = flyer or Flyer.of_category(procedure.category)
    approach = draw(procedure, flyer)
    pose = Pose(*start) if start else decision_point(approach)
    chart, shapes = draw_legs(approach)
    course_rad = chart.course_rad(pose.lat_deg, pose.lon_deg, pose.course_deg)
    pen = Pen(chart, chart.point(pose.lat_deg, pose.lon_deg), course_rad)
    point = procedure.missed_approach_point or procedure.legs[-1].fix
    if all(leg.kind in TO_ALTITUDE for leg in procedure.missed[:first_leg]):
        _follow_final(pen, approach, shapes, point.place)

    drawer = LegDrawer(pen, point.place, procedure.missed, flyer, pose.altitude_ft)
    drawer.draw(first_leg)
    if pen.length_m < _LEAST_LENGTH_M / 10:
        pen.leg = min(first_leg, len(procedure.missed) - 1)
        pen.straight(_LEAST_LENGTH_M)
    first_fix = Fix("(go-around)", *chart.lat_lon_deg(*pen.strokes[0].shape.point(0.0)))
    final = replace(approach.legs[-1], segment="missed")
    first_fix, legs = drawn_legs(pen, first_fix, {FINAL_TRACK: final} | dict(enumerate(procedure.missed)))
    return Procedure(
        f"{procedure.name}, missed approach",
        first_fix,
        legs,
        terrain_ft=procedure.terrain_ft,
        guidance=procedure.guidance,
        entry=Entry(altitude_ft=pose.altitude_ft, heading_deg=pose.course_deg % 360),
        limits=procedure.limits,
        source=procedure.source,
        notes=tuple(drawer.notes),
        category=procedure.category,
    )


def _follow_final(pen: Pen, approach: Procedure, shapes: list[Shape], point: Fix) -> None:
    """Draw what is left of the final before the missed approach point, if the pen is on it."""
    pen.leg = FINAL_TRACK
    end = _point_index(approach)
    if end is None:  # the point is off the legs to the threshold, or past it
        ahead = line_between(pen.point, pen.chart.point(point.lat_deg, point.lon_deg))
        if abs(corner_rad(pen.pose, ahead)) < _NEAR_FINAL_RAD / 2:
            pen.add(ahead)
            pen.mark(point)
        return
    places = []
    for index in range(min(approach.faf_index, end - 1), end):
        along_m = max(shapes[index].locate(*pen.point)[0], 0.0)
        rest = part(shapes[index], along_m, shapes[index].length_m)
        if rest.length_m > 0 and abs(corner_rad(pen.pose, rest)) < _NEAR_FINAL_RAD:
            places.append((math.dist(pen.point, rest.point(0.0)), index, rest))
    if not places or min(places)[0] > _NEAR_FINAL_M:
        return
    _, first, rest = min(places)
    for shape, leg in zip([rest, *shapes[first + 1 : end]], approach.legs[first:end], strict=True):
        pen.add(shape, leg.arc)
        pen.mark(leg.fix.place)


def _point_index(approach: Procedure) -> int | None:
    """Which of the fixes is the missed approach point."""
    point = approach.missed_approach_point
    if point is None:
        return len(approach.legs)
    later = reversed(list(enumerate(approach.fixes))[1:])
    return next((index for index, fix in later if fix.name == point.name and distance_m(fix, point) < M_PER_NM), None)
