"""The last legs of a coded approach: leading them to the threshold, and the vertical path along them."""

import math
from dataclasses import replace
from itertools import pairwise

from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.altitudes import glide_path_ft, glide_path_to_go_m
from rnp_envs.procedures.arinc424.legs import CodedLeg
from rnp_envs.procedures.geometry import Line, Map, distances_to_go_m, leg_shape
from rnp_envs.procedures.procedure import Fix, Guidance, Leg, Runway, distance_m

HIGHEST_CROSSING_FT = 100.0  # over the threshold

_SHORTEST_VISUAL_LEG_M = 500.0
_ON_CENTRELINE_M = 10.0
_SLOPE_ROUNDING_FT = 50.0  # a crossing altitude this near the coded slope confirms it
_MOST_REFIT_DEG = 0.3  # farther off, both altitudes are the intercept's
_LEVEL_TOLERANCE_FT = 75.0
_SHORTEST_FINAL_M = 3000.0


def continue_to_runway(coded: list[CodedLeg], runway: Runway, notes: list[str]) -> list[CodedLeg]:
    """Lead to the threshold from a missed approach point that is elsewhere, as a pilot would by eye."""
    *earlier, last = coded
    if distance_m(last.fix, runway) < 1:
        return [*earlier, last.changed(fix=replace(last.fix, lat_deg=runway.lat_deg, lon_deg=runway.lon_deg))]
    threshold = replace(last, leg=Leg(Fix(runway.name, runway.lat_deg, runway.lon_deg), "final", 1.0), roles="")
    chart = Map(runway.lat_deg, runway.lon_deg)
    outbound = Line((0.0, 0.0), math.radians(runway.heading_deg + 180), 0.0)
    start_m, start_offset_m = outbound.locate(*chart.point(earlier[-1].fix.lat_deg, earlier[-1].fix.lon_deg))
    end_m, end_offset_m = outbound.locate(*chart.point(last.fix.lat_deg, last.fix.lon_deg))
    if end_m >= max(_SHORTEST_VISUAL_LEG_M, abs(end_offset_m)) or last.leg.arc:
        notes.append(f"A visual leg is added from the missed approach point, {last.fix.name}, to the threshold.")
        # Its altitude is only that of the vertical path there.
        point = replace(last.fix, min_altitude_ft=None, max_altitude_ft=None)
        return [*earlier, last.changed(fix=point), threshold]
    if start_offset_m * end_offset_m < 0 and min(abs(start_offset_m), abs(end_offset_m)) > _ON_CENTRELINE_M:
        crossing_m = start_m + (end_m - start_m) * start_offset_m / (start_offset_m - end_offset_m)
        if crossing_m >= _SHORTEST_VISUAL_LEG_M:
            crossing = Fix(runway.name.replace("RW", "CL"), *chart.lat_lon_deg(*outbound.point(crossing_m)))
            notes.append(f"The offset final to {last.fix.name} is left on the centreline, at {crossing.name}.")
            return [*earlier, threshold.changed(fix=crossing), threshold]
    notes.append(f"The final leg ends at the threshold instead of the missed approach point, {last.fix.name}.")
    return [*earlier, threshold]


def fit_vertical_path(
    coded: list[CodedLeg], faf: int, runway: Runway, guidance: Guidance, notes: list[str]
) -> tuple[list[CodedLeg], Runway]:
    """The runway with the approach's own crossing height and angle, and the legs with their altitudes on it."""
    final = coded[faf:]
    chart = Map(runway.lat_deg, runway.lon_deg)
    points = [chart.point(each.fix.lat_deg, each.fix.lon_deg) for each in final]
    shapes = [leg_shape(chart, each.leg, *ends) for each, ends in zip(final[1:], pairwise(points), strict=True)]
    to_go_m = distances_to_go_m(shapes)
    crossing_ft = (final[-1].fix.min_altitude_ft or -math.inf) - runway.elevation_ft
    if 0 < crossing_ft <= HIGHEST_CROSSING_FT:
        runway = replace(runway, crossing_height_ft=crossing_ft)

    if angle_deg := next((each.glide_angle_deg for each in reversed(final) if each.glide_angle_deg), None):
        runway = replace(runway, glide_angle_deg=angle_deg)
    else:
        runway = replace(runway, glide_angle_deg=_angle_over_minimums_deg(final, to_go_m, runway))
        notes.append(f"No vertical path is published; one of {runway.glide_angle_deg:g}° clears the final's minimums.")
    if guidance == "ils" or (guidance == "lpv" and _is_on_straight_slope(final[0].fix, to_go_m[0], runway)):
        runway = replace(runway, straight_slope=True)
    if angle_deg and final[0].slope_altitudes_ft:
        final[0], runway = _through_crossing(final[0], to_go_m[0], runway, notes)

    ceiling_ft = final[0].fix.max_altitude_ft or math.inf
    if glide_path_ft(runway, to_go_m[0]) > ceiling_ft + _LEVEL_TOLERANCE_FT > glide_path_ft(runway, _SHORTEST_FINAL_M):
        # The path is above the final approach fix, so the flight goes on level until it meets it.
        descent_m = glide_path_to_go_m(runway, ceiling_ft)
        index = next(index for index in range(len(shapes)) if to_go_m[index + 1] <= descent_m)
        place = chart.lat_lon_deg(*shapes[index].point(to_go_m[index] - descent_m))
        descent = final[index + 1].changed(fix=Fix("(descent)", *place, ceiling_ft, ceiling_ft), fly_over=False)
        final.insert(index + 1, replace(descent, roles="F"))
        notes.append(f"The final descent starts after {final[0].fix.name}, where its altitude meets the path.")
    return coded[:faf] + final, runway


def _angle_over_minimums_deg(final: list[CodedLeg], to_go_m: list[float], runway: Runway) -> float:
    """The standard glide angle, or the steeper one that passes over every minimum altitude."""
    angles_deg = [
        _angle_deg(runway, each.fix.min_altitude_ft, each_to_go_m)
        for each, each_to_go_m in zip(final[:-1], to_go_m, strict=False)
        if each.fix.min_altitude_ft is not None
    ]
    return math.ceil(100 * max([Runway.glide_angle_deg, *angles_deg])) / 100


def _is_on_straight_slope(faf: Fix, to_go_m: float, runway: Runway) -> bool:
    """An LPV's final approach fix is placed either for its own straight slope or for the barometric path."""
    curved_ft = glide_path_ft(runway, to_go_m)
    straight_ft = glide_path_ft(replace(runway, straight_slope=True), to_go_m)
    return (faf.min_altitude_ft or curved_ft) > (curved_ft + straight_ft) / 2


def _through_crossing(faf: CodedLeg, to_go_m: float, runway: Runway, notes: list[str]) -> tuple[CodedLeg, Runway]:
    """Supplements disagree on which altitude is the slope's crossing, so it is the one nearer the slope."""
    path_ft = glide_path_ft(runway, to_go_m)
    crossing_ft = min(faf.slope_altitudes_ft, key=lambda altitude_ft: abs(altitude_ft - path_ft))
    angle_deg = round(_angle_deg(runway, crossing_ft, to_go_m), 2)
    if angle_deg > runway.glide_angle_deg + _MOST_REFIT_DEG:
        notes.append(f"The slope is intercepted at {crossing_ft:,.0f} ft, before {faf.fix.name}, and passes it lower.")
        return faf.changed(fix=replace(faf.fix, min_altitude_ft=None, max_altitude_ft=None)), runway
    if abs(crossing_ft - path_ft) > _SLOPE_ROUNDING_FT and angle_deg >= runway.glide_angle_deg - _MOST_REFIT_DEG:
        notes.append(
            f"The {runway.glide_angle_deg:g}° slope is taken as {angle_deg:g}°, "
            f"to cross {faf.fix.name} at its coded {crossing_ft:,.0f} ft."
        )
        runway = replace(runway, glide_angle_deg=angle_deg)
    ceiling_ft = None if faf.fix.max_altitude_ft is None else crossing_ft
    return faf.changed(fix=replace(faf.fix, min_altitude_ft=crossing_ft, max_altitude_ft=ceiling_ft)), runway


def _angle_deg(runway: Runway, altitude_ft: float, to_go_m: float) -> float:
    """The glide angle that passes through an altitude."""
    rise_m = (altitude_ft - glide_path_ft(runway, to_go_m)) * M_PER_FT
    return math.degrees(math.atan(math.tan(math.radians(runway.glide_angle_deg)) + rise_m / max(to_go_m, 1.0)))
