"""From a pen's strokes to the fixes and legs of a procedure."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.drawing.pen import Pen, Stroke
from rnp_envs.procedures.geometry import Map, Turn
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Origin

_SHORTEST_M = 50.0  # a shorter stroke becomes part of its neighbour


def drawn_legs(pen: Pen, first_fix: Fix, published: Mapping[int, Leg]) -> tuple[Fix, tuple[Leg, ...]]:
    """The first fix and the legs. A turn's speed becomes a maximum at the fix where it starts.

    An added fix is named after its published leg, in brackets: (SILEX 2) is the second on the way to or round SILEX.
    """
    strokes = _without_slivers(pen.strokes)
    fixes = [first_fix]
    added: Counter[str] = Counter()
    most_kt = first_fix.max_speed_kt
    for stroke in strokes:
        if stroke.speed_kt and (most_kt is None or stroke.speed_kt < most_kt):
            most_kt = max(stroke.speed_kt, fixes[-1].min_speed_kt or 0.0)
            fixes[-1] = replace(fixes[-1], max_speed_kt=most_kt)
        fix = stroke.fix
        if fix is None:
            name = published[stroke.leg].fix.name
            added[name] += 1
            fix = Fix(f"({name} {added[name]})", *pen.chart.lat_lon_deg(*stroke.shape.point(stroke.shape.length_m)))
        fixes.append(fix)
        most_kt = fix.max_speed_kt or most_kt

    legs = []
    for stroke, fix in zip(strokes, fixes[1:], strict=True):
        leg = published[stroke.leg]
        legs.append(Leg(fix, leg.segment, leg.rnp_nm, _arc(pen.chart, stroke), origin=Origin(stroke.leg, leg.kind)))
    return fixes[0], tuple(legs)


def _without_slivers(strokes: list[Stroke]) -> list[Stroke]:
    kept: list[Stroke] = []
    for stroke in strokes:
        if stroke.shape.length_m >= _SHORTEST_M:
            kept.append(stroke)
        elif stroke.fix and kept and kept[-1].fix is None:
            kept[-1] = replace(kept[-1], fix=stroke.fix)
        elif stroke.fix and stroke.shape.length_m > 2:  # a published leg, however short
            kept.append(stroke)
    return kept


def _arc(chart: Map, stroke: Stroke) -> Arc | None:
    shape = stroke.shape
    if stroke.arc or not isinstance(shape, Turn):
        return stroke.arc
    radius_nm = 1 / abs(shape.curvature_per_m) / M_PER_NM
    return Arc(*chart.lat_lon_deg(*shape.centre), radius_nm, "right" if shape.curvature_per_m > 0 else "left")
