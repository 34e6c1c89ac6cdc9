"""Checks without flying: what the geometry and the constraints alone say about a procedure."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rnp_envs.flight.units import M_PER_FT, true_airspeed_fps, wrap_deg
from rnp_envs.procedures.altitudes import glide_path_ft, lowest_altitudes_ft
from rnp_envs.procedures.categories import design_speeds
from rnp_envs.procedures.drawing import draw
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding, Grade, grade, with_aircraft
from rnp_envs.procedures.geometry import Shape, corner_rad, distances_to_go_m, draw_legs
from rnp_envs.procedures.minima import assess_site
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.obstacles import assess_legs
from rnp_envs.procedures.procedure import Fix, Procedure, Runway, Segment
from rnp_envs.procedures.site import Site
from rnp_envs.procedures.terrain import Terrain
from rnp_envs.procedures.turn_checks import STRAIGHT_DEG, check_turns

_FASTEST_KT = 350.0  # that any category can be asked to fly


class _Descent(NamedTuple):
    percent: float
    span: str


def check_procedure(
    procedure: Procedure,
    limits: CheckLimits = DEFAULT_LIMITS,
    obstacles: Sequence[Obstacle] | None = None,
    terrain: Terrain | None = None,
    temperature_c: float | None = None,
) -> list[Finding]:
    """Every check that applies, passed or not.

    Args:
        procedure: As published. It is drawn here, for the design speeds of its category.
        limits: Those of an aircraft are checked only if they are given.
        obstacles: Without them, clearance is reported as not assessed.
        terrain: Likewise.
        temperature_c: At the airport; by default the standard day's.
    """
    site = Site(procedure, obstacles, terrain, limits, temperature_c)
    return [*check_geometry(procedure, limits), *assess_legs(site).findings, *assess_site(site).findings]


def check_geometry(procedure: Procedure, limits: CheckLimits) -> list[Finding]:
    """The checks that need nothing of the ground."""
    drawn = draw(procedure)
    _, shapes = draw_legs(drawn)
    to_go_m = distances_to_go_m(shapes)
    findings = [
        *check_turns(procedure, limits),
        *_by_published_leg(procedure, drawn, _descents(drawn, to_go_m, limits)),
        *_speeds(procedure, limits),
        *_aircraft(drawn, to_go_m, limits),
    ]
    if runway := drawn.runway:
        findings += [
            _glide_angle(procedure, runway, limits),
            *_constraints_on_glide_path(drawn, runway, to_go_m),
            _alignment(procedure, runway, shapes[-1], limits),
            _straight_final(procedure, runway, shapes, limits),
            *_runway_size(runway, limits),
        ]
    return findings


def _by_published_leg(procedure: Procedure, drawn: Procedure, found: Iterable[tuple[int, Finding]]) -> list[Finding]:
    """Of each check on the drawn legs, the worst finding for each published one."""
    groups = defaultdict(list)
    for index, finding in found:
        origin = drawn.legs[index].origin
        groups[origin.leg if origin and drawn is not procedure else index, finding.check].append(finding)
    return [
        replace(max(group, key=lambda finding: finding.value or 0.0), where=procedure.leg_name(index))
        for (index, _), group in groups.items()
    ]


def _descents(procedure: Procedure, to_go_m: list[float], limits: CheckLimits) -> Iterator[tuple[int, Finding]]:
    """Each leg before the glide path. It fails on the descent that is forced, and cautions on the one drawn."""
    fixes = procedure.fixes
    runway = procedure.runway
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

    capped = [index for index in range(last + 1) if highs_ft[index] < math.inf]
    forced_to: dict[int, _Descent] = {}  # for each maximum ahead, the steepest descent to it from any fix so far
    for index, leg in enumerate(procedure.legs[:last]):
        if leg.segment == "missed":
            return
        drops_ft = {end: lows_ft[index] - highs_ft[end] - tolerance_ft for end in capped if end > index}
        from_here = {end: descent(index, end, drop_ft) for end, drop_ft in drops_ft.items()}
        forced_to = {end: max(here, forced_to.get(end, here)) for end, here in from_here.items()}
        start = max(fix for fix in drawn if fix <= index)
        end = min((fix for fix in drawn if fix > index), default=start)
        stepped = descent(start, end, lows_ft[start] - lows_ft[end])
        yield index, _gradient(max(forced_to.values(), default=_Descent(0.0, "")), stepped, leg.segment, limits)

        if (climb_ft := lows_ft[index + 1] - highs_ft[index]) > tolerance_ft:
            reason = f"The approach has to climb {climb_ft:,.0f} ft above the maximum at {fixes[index].name}."
            yield index, Finding("climb", "", "caution", climb_ft, tolerance_ft, "ft", reason)


def _gradient(forced: _Descent, stepped: _Descent, segment: Segment, limits: CheckLimits) -> Finding:
    """`stepped` is the descent from one minimum altitude to the next."""
    cause = f"the constraints force at least {forced.percent:.1f}% {forced.span}."
    if forced.percent > (limit := limits.steepest_descent_percent):
        reason = f"The descent is too steep: {cause}"
        return Finding("descent gradient", "", "fail", forced.percent, limit, "%", reason)
    if forced.percent > (limit := limits.idle_descent_percent or math.inf):
        reason = f"The descent is too steep for this aircraft at idle thrust: {cause}"
        return Finding("descent gradient", "", "fail", forced.percent, limit, "%", reason, "aircraft")
    percent, span = max(forced, stepped)
    verdict, limit = grade(round(percent, 1), getattr(limits, f"design_{segment}_descent_percent"), math.inf)
    reason = f"The lowest altitudes allowed fall by {percent:.1f}% {span}." if percent else "The leg may be level."
    return Finding("descent gradient", "", verdict, percent, limit, "%", reason)


def _speeds(procedure: Procedure, limits: CheckLimits) -> Iterator[Finding]:
    category = procedure.category or "A"  # a low speed limit is how a procedure says that it is for slow aircraft
    tolerance_kt = procedure.limits.speed_tolerance_kt

    def check(fix: Fix, speed_kt: float, sign: int, limit_kt: float, who: str) -> Finding:
        """`sign` is 1 for a minimum speed, and -1 for a maximum."""
        verdict, _ = grade(sign * (speed_kt - limit_kt), 0.0, tolerance_kt)
        bound, ability = ("at least", "no faster") if sign > 0 else ("at most", "no slower")
        reason = f"The speed must be {bound} {speed_kt:.0f} kt; {who} flies {ability} than {limit_kt:.0f}."
        return Finding("speed constraint", fix.name, verdict, speed_kt, limit_kt, "kt", reason)

    for fix in (*procedure.fixes, *(leg.fix for leg in procedure.missed)):
        for speed_kt, sign, design_kt, aircraft_kt in (
            (fix.max_speed_kt, -1, design_speeds(category).slowest_final_kt, limits.slowest_speed_kt),
            (fix.min_speed_kt, 1, _FASTEST_KT, limits.fastest_speed_kt),
        ):
            if speed_kt is not None:
                finding = check(fix, speed_kt, sign, design_kt, f"category {category}")
                if aircraft_kt and finding.verdict != "fail":
                    finding = replace(check(fix, speed_kt, sign, aircraft_kt, "this aircraft"), blames="aircraft")
                yield finding


def _aircraft(procedure: Procedure, to_go_m: list[float], limits: CheckLimits) -> Iterator[Finding]:
    where = procedure.first_fix.name
    if procedure.category and limits.aircraft_category:
        verdict: Grade = "fail" if limits.aircraft_category > procedure.category else "pass"
        reason = f"It is for categories up to {procedure.category}, and this aircraft is in {limits.aircraft_category}."
        yield Finding("category", where, verdict, None, None, "", reason, "aircraft")
    if limits.pilot_ceiling_ft is not None:
        altitude_ft = lowest_altitudes_ft(procedure, to_go_m)[0]
        verdict, limit_ft = grade(altitude_ft, limits.pilot_ceiling_ft, math.inf)
        reason = f"It starts at {altitude_ft:,.0f} ft or above; the pilot is trained up to {limit_ft:,.0f} ft."
        yield Finding("altitude", where, verdict, altitude_ft, limit_ft, "ft", reason, "aircraft")


def _glide_angle(procedure: Procedure, runway: Runway, limits: CheckLimits) -> Finding:
    angle_deg = runway.glide_angle_deg
    category = design_speeds(procedure.category)
    speed_kt = limits.slowest_speed_kt or category.slowest_final_kt
    sink_fpm = 60 * true_airspeed_fps(speed_kt, runway.elevation_ft) * math.sin(math.radians(angle_deg))

    def check(steepest_deg: float) -> Finding:
        verdict, limit = grade(angle_deg, limits.design_glide_angle_deg, steepest_deg)
        cause = "The descent is too steep to land from: the" if verdict == "fail" else "The"
        reason = f"{cause} {angle_deg:g}° glide path needs {sink_fpm:,.0f} ft/min at {speed_kt:.0f} kt."
        where = procedure.leg_name(len(procedure.legs) - 1)
        return Finding("glide angle", where, verdict, angle_deg, limit, "deg", reason)

    return with_aircraft(check(category.steepest_glide_deg), check(limits.glide_angle_deg or math.inf))


def _constraints_on_glide_path(procedure: Procedure, runway: Runway, to_go_m: list[float]) -> Iterator[Finding]:
    """Past both tolerances together, no altitude satisfies the constraint and the glide path."""
    faf = procedure.faf_index
    tolerance_ft = procedure.limits.altitude_tolerance_ft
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
    most_deg = math.inf if _ends_by_eye(procedure) else limits.final_offset_deg
    verdict, limit = grade(offset_deg, limits.design_final_offset_deg, most_deg)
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
    least_ft = 0.0 if _ends_by_eye(procedure) else limits.wings_level_height_ft
    verdict, limit = grade(-height_ft, -limits.design_wings_level_height_ft, -least_ft)
    reason = f"The last {straight_m:,.0f} m are straight, from {height_ft:,.0f} ft above the threshold."
    where = procedure.leg_name(len(procedure.legs) - 1)
    return Finding("straight final", where, verdict, height_ft, -limit, "ft", reason)


def _ends_by_eye(procedure: Procedure) -> bool:
    """Whether the way to the threshold is left to the pilot, so that the one drawn cannot fail the procedure."""
    return procedure.missed_approach_point is not None


def _runway_size(runway: Runway, limits: CheckLimits) -> Iterator[Finding]:
    if limits.slowest_speed_kt and limits.braking_mps2:
        speed_mps = true_airspeed_fps(limits.slowest_speed_kt, runway.elevation_ft) * M_PER_FT
        needed_ft = ((limits.touchdown_distance_m or 0.0) + speed_mps**2 / (2 * limits.braking_mps2)) / M_PER_FT
        verdict, limit = grade(-runway.length_ft, -needed_ft * limits.design_runway_factor, -needed_ft)
        cause = "The runway is too short: it" if verdict == "fail" else "The runway"
        reason = (
            f"{cause} has {runway.length_ft:,.0f} ft past the threshold, "
            f"and stopping from {limits.slowest_speed_kt:.0f} kt takes {needed_ft:,.0f} ft."
        )
        yield Finding("runway length", runway.name, verdict, runway.length_ft, -limit, "ft", reason, "aircraft")

    verdict, limit = grade(-runway.width_ft, -limits.design_runway_width_ft, math.inf)
    reason = f"The runway is {runway.width_ft:.0f} ft wide."
    yield Finding("runway width", runway.name, verdict, runway.width_ft, -limit, "ft", reason)
