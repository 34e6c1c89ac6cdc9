"""An arc's centre, where a draft gives only its radius or leaves it to tangency."""

import math

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.geometry import SIGNS, Map, corner_rad, leg_shape, line_between
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Side

_ROUNDING_M = 0.01 * M_PER_NM  # by which a half circle's radius may fall short
_LEAST_BEND_RAD = math.radians(0.5)


def course_at_end(start: Fix, leg: Leg, chart: Map) -> float:
    shape = leg_shape(chart, leg, *(chart.point(fix.lat_deg, fix.lon_deg) for fix in (start, leg.fix)))
    return shape.course_rad(shape.length_m)


def fit_arc(
    start: Fix, end: Fix, turn: Side, radius_nm: float | None, before: tuple[Fix, Leg] | None, after: Fix | None
) -> Arc:
    """The arc between two fixes.

    Args:
        start, end: Its fixes.
        turn: Its direction.
        radius_nm: If given, of the two arcs that have it, the one more nearly tangent, or else the shorter.
        before: The leg into `start`, with that leg's own start. Without a radius, the arc is tangent to it.
        after: Where a straight leg from `end` leads, for tangency where no leg comes before.
    """
    chart = Map(end.lat_deg, end.lon_deg)
    chord = line_between(chart.point(start.lat_deg, start.lon_deg), (0.0, 0.0))
    half_m = chord.length_m / 2
    sign = SIGNS[turn]
    # Half of the angle that a tangent arc sweeps
    bend_rad = None
    if before:
        bend_rad = sign * math.remainder(chord.start_course_rad - course_at_end(*before, chart), math.tau)
    elif after:
        bend_rad = sign * corner_rad(chord, line_between((0.0, 0.0), chart.point(after.lat_deg, after.lon_deg)))

    if radius_nm is not None:
        if radius_nm * M_PER_NM < half_m - _ROUNDING_M:
            raise InputError(f"no arc of {radius_nm:g} NM joins fixes that are {2 * half_m / M_PER_NM:.2f} NM apart")
        inside_m = math.sqrt(max((radius_nm * M_PER_NM) ** 2 - half_m**2, 0.0))
        if bend_rad and bend_rad > math.pi / 2:
            inside_m = -inside_m
    elif bend_rad is None:
        raise InputError("the arc needs a centre or a radius_nm, since it has no leg beside it to be tangent to")
    elif bend_rad < _LEAST_BEND_RAD:
        raise InputError(f"no arc to the {turn} is tangent to the leg beside it")
    else:
        inside_m = half_m / math.tan(bend_rad)
        radius_nm = math.hypot(half_m, inside_m) / M_PER_NM
    return Arc(*chart.lat_lon_deg(*chord.point(half_m, sign * inside_m)), radius_nm, turn)
