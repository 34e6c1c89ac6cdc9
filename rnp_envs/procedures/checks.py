"""Checks without flying: what the geometry and the constraints alone say about a procedure."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rnp_envs.flight.units import M_PER_FT, true_airspeed_fps, wrap_deg
from rnp_envs.procedures.altitudes import glide_path_ft, lowest_altitudes_ft
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding, Verdict, grade
from rnp_envs.procedures.geometry import Shape, corner_rad, distances_to_go_m, draw_legs
from rnp_envs.procedures.obstacle_file import Obstacle
from rnp_envs.procedures.obstacles import assess_obstacles
from rnp_envs.procedures.procedure import Procedure, Runway
from rnp_envs.procedures.turn_checks import STRAIGHT_DEG, TurnChecks


class _Descent(NamedTuple):
    percent: float
    span: str


def check_procedure(
    procedure: Procedure, limits: CheckLimits = DEFAULT_LIMITS, obstacles: Sequence[Obstacle] | None = None
) -> list[Finding]:
    """Every check that applies, passed or not. Without `obstacles`, clearance is reported as not assessed."""
    _, shapes = draw_legs(procedure)
    to_go_m = distances_to_go_m(shapes)
    findings = [
        *TurnChecks(procedure, shapes, limits),
        *_descents(procedure, to_go_m, limits),
        *_speeds(procedure, limits),
        _ceiling(procedure, to_go_m, limits),
    ]
    if runway := procedure.runway:
        findings += [
            _glide_angle(procedure, runway, limits),
            *_constraints_on_glide_path(procedure, runway, to_go_m),
            _alignment(procedure, runway, shapes[-1], limits),
            _straight_final(procedure, runway, shapes, limits),
            *_runway_size(runway, limits),
        ]
    return findings + list(assess_obstacles(procedure, obstacles, limits).findings)


def _descents(procedure: Procedure, to_go_m: list[float], limits: CheckLimits) -> Iterator[Finding]:
    """Each leg before the glide path. It fails on the descent that is forced, and cautions on the one drawn."""
    fixes, runway = procedure.fixes, procedure.runway
    last = procedure.faf_index if runway else len(procedure.legs)
    lows_ft = lowest_altitudes_ft(procedure, to_go_m)
    highs_ft = [math.inf if fix.max_altitude_ft is None else fix.max_altitude_ft for fix in fixes]
    drawn = [index for index in range(last + 1) if index == 0 or fixes[index].min_altitude_ft is not None]
    if runway:
        highs_ft[last] = min(highs_ft[last], glide_path_ft(runway, to_go_m[last]))
        drawn.append(last)
    tolerance_ft = 2 * procedure.limits.altitude_tolerance_ft

    def descent(start: int, end: int, drop_ft: float) -> _Descent:
        percent = 100 * drop_ft * M_PER_FT / max(to_go_m[start] - to_go_m[end], 1.0)
        return _Descent(max(percent, 0.0), f"from {fixes[start].name} to {fixes[end].name}")

    forced_to: dict[int, _Descent] = {}  # for each fix ahead, the steepest descent to it from any fix so far
    for index, leg in enumerate(procedure.legs[:last]):
        from_here = {
            end: descent(index, end, lows_ft[index] - highs_ft[end] - tolerance_ft)
            for end in range(index + 1, last + 1)
        }
        forced_to = {end: max(here, forced_to.get(end, here)) for end, here in from_here.items()}
        steepest, limit = max(forced_to.values()), limits.idle_descent_percent
        verdict: Verdict = "fail"
        cause = "The descent is too steep for idle thrust: the constraints force at least"
        if steepest.percent <= limit:
            start = max(fix for fix in drawn if fix <= index)
            end = min((fix for fix in drawn if fix > index), default=start)
            steepest = max(steepest, descent(start, end, lows_ft[start] - lows_ft[end]))
            guideline = getattr(limits, f"design_{leg.segment}_descent_percent")
            verdict, limit = grade(round(steepest.percent, 1), guideline, math.inf)
            cause = "The lowest altitudes allowed fall by"
        reason = f"{cause} {steepest.percent:.1f}% {steepest.span}." if steepest.percent else "The leg may be level."
        yield Finding("descent gradient", procedure.leg_name(index), verdict, steepest.percent, limit, "%", reason)

        if (climb_ft := lows_ft[index + 1] - highs_ft[index]) > tolerance_ft:
            reason = f"The approach has to climb {climb_ft:,.0f} ft above the maximum at {fixes[index].name}."
            yield Finding("climb", procedure.leg_name(index), "caution", climb_ft, tolerance_ft, "ft", reason)


def _speeds(procedure: Procedure, limits: CheckLimits) -> Iterator[Finding]:
    slowest_kt, fastest_kt = limits.slowest_speed_kt, limits.fastest_speed_kt
    for fix in procedure.fixes:
        for speed_kt, limit_kt, sign, bound, ability in (
            (fix.max_speed_kt, slowest_kt, -1, "at most", "no slower"),
            (fix.min_speed_kt, fastest_kt, 1, "at least", "no faster"),
        ):
            if speed_kt is not None:
                verdict, _ = grade(sign * (speed_kt - limit_kt), 0.0, procedure.limits.speed_tolerance_kt)
                reason = f"The speed must be {bound} {speed_kt:.0f} kt; this A320 flies {ability} than {limit_kt:.0f}."
                yield Finding("speed constraint", fix.name, verdict, speed_kt, limit_kt, "kt", reason)


def _ceiling(procedure: Procedure, to_go_m: list[float], limits: CheckLimits) -> Finding:
    altitude_ft = lowest_altitudes_ft(procedure, to_go_m)[0]
    verdict, limit_ft = grade(altitude_ft, limits.pilot_ceiling_ft, math.inf)
    reason = f"The procedure starts at {altitude_ft:,.0f} ft or above; the pilot is trained up to {limit_ft:,.0f} ft."
    return Finding("altitude", procedure.first_fix.name, verdict, altitude_ft, limit_ft, "ft", reason)


def _glide_angle(procedure: Procedure, runway: Runway, limits: CheckLimits) -> Finding:
    angle_deg = runway.glide_angle_deg
    verdict, limit = grade(angle_deg, limits.design_glide_angle_deg, limits.glide_angle_deg)
    speed_fps = true_airspeed_fps(limits.slowest_speed_kt, runway.elevation_ft)
    sink_fpm = 60 * speed_fps * math.sin(math.radians(angle_deg))
    cause = "The descent is too steep to land from: the" if verdict == "fail" else "The"
    reason = f"{cause} {angle_deg:g}° glide path needs {sink_fpm:,.0f} ft/min at {limits.slowest_speed_kt:.0f} kt."
    return Finding("glide angle", procedure.leg_name(len(procedure.legs) - 1), verdict, angle_deg, limit, "deg", reason)


def _constraints_on_glide_path(procedure: Procedure, runway: Runway, to_go_m: list[float]) -> Iterator[Finding]:
    """Past both tolerances together, no altitude satisfies the constraint and the glide path."""
    faf, tolerance_ft = procedure.faf_index, procedure.limits.altitude_tolerance_ft
    for fix, fix_to_go_m in zip(procedure.fixes[faf:], to_go_m[faf:], strict=True):
        path_ft = glide_path_ft(runway, fix_to_go_m)
        misses = [
            (sign * (bound_ft - path_ft), bound_ft, side)
            for bound_ft, sign, side in ((fix.min_altitude_ft, 1, "minimum"), (fix.max_altitude_ft, -1, "maximum"))
            if bound_ft is not None
        ]
        if misses:
            miss_ft, bound_ft, side = max(misses)
            verdict, limit = grade(miss_ft, tolerance_ft, tolerance_ft + procedure.limits.vertical_path_ft)
            reason = f"The glide path crosses {fix.name} at {path_ft:,.0f} ft, and its {side} is {bound_ft:,.0f} ft."
            yield Finding("constraint on the glide path", fix.name, verdict, max(miss_ft, 0.0), limit, "ft", reason)


def _alignment(procedure: Procedure, runway: Runway, last: Shape, limits: CheckLimits) -> Finding:
    offset_deg = abs(wrap_deg(math.degrees(last.course_rad(last.length_m)) - runway.heading_deg))
    verdict, limit = grade(offset_deg, limits.design_final_offset_deg, limits.final_offset_deg)
    reason = f"The final reaches the threshold {offset_deg:.1f}° off the heading of {runway.name}."
    where = procedure.leg_name(len(procedure.legs) - 1)
    return Finding("final alignment", where, verdict, offset_deg, limit, "deg", reason)


def _straight_final(procedure: Procedure, runway: Runway, shapes: list[Shape], limits: CheckLimits) -> Finding:
    straight_m = 0.0
    for index, shape in reversed(list(enumerate(shapes))):
        if shape.curvature_per_m:
            break
        straight_m += shape.length_m
        if index and abs(math.degrees(corner_rad(shapes[index - 1], shape))) > STRAIGHT_DEG:
            break
    height_ft = glide_path_ft(runway, straight_m) - runway.elevation_ft
    verdict, limit = grade(-height_ft, -limits.design_wings_level_height_ft, -limits.wings_level_height_ft)
    reason = f"The last {straight_m:,.0f} m are straight, from {height_ft:,.0f} ft above the threshold."
    where = procedure.leg_name(len(procedure.legs) - 1)
    return Finding("straight final", where, verdict, height_ft, -limit, "ft", reason)


def _runway_size(runway: Runway, limits: CheckLimits) -> Iterator[Finding]:
    speed_mps = true_airspeed_fps(limits.slowest_speed_kt, runway.elevation_ft) * M_PER_FT
    needed_ft = (limits.touchdown_distance_m + speed_mps**2 / (2 * limits.braking_mps2)) / M_PER_FT
    verdict, limit = grade(-runway.length_ft, -needed_ft * limits.design_runway_factor, -needed_ft)
    cause = "The runway is too short: it" if verdict == "fail" else "The runway"
    reason = (
        f"{cause} has {runway.length_ft:,.0f} ft past the threshold, "
        f"and stopping from {limits.slowest_speed_kt:.0f} kt takes {needed_ft:,.0f} ft."
    )
    yield Finding("runway length", runway.name, verdict, runway.length_ft, -limit, "ft", reason)

    verdict, limit = grade(-runway.width_ft, -limits.design_runway_width_ft, math.inf)
    reason = f"The runway is {runway.width_ft:.0f} ft wide."
    yield Finding("runway width", runway.name, verdict, runway.width_ft, -limit, "ft", reason)
