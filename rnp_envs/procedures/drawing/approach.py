"""Drawing the legs down to the runway."""

import math
from dataclasses import replace

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.altitudes import lowest_altitudes_ft
from rnp_envs.procedures.drawing.flyer import Flyer
from rnp_envs.procedures.drawing.legs import LegDrawer
from rnp_envs.procedures.drawing.pen import Pen, is_gentle
from rnp_envs.procedures.drawing.strokes import drawn_legs
from rnp_envs.procedures.geometry import Map, corner_rad, distances_to_go_m, draw_legs
from rnp_envs.procedures.procedure import Procedure

_KINK_RAD = math.radians(3)  # between an arc and its neighbour


def draw(procedure: Procedure, flyer: Flyer | None = None) -> Procedure:
    """The procedure with only straight legs and arcs between fixes.

    One that is drawn already is returned as it is, and so is one of TF and RF legs whose corners can all be turned.
    Gentle corners between straight legs are left for the path to round. Each new leg has its `origin`. The missed
    approach stays as published. If radar vectors come before the runway, the result ends there and has no runway.

    Args:
        procedure: As published.
        flyer: The aircraft and the wind; by default the design values of the procedure's category, in calm air.
    """
    if procedure.legs[0].origin or _is_plain(procedure):
        return procedure
    first = procedure.first_fix
    last = procedure.legs[-1].fix
    chart = Map(last.lat_deg, last.lon_deg)
    heading_deg = procedure.entry.heading_deg
    course_rad = None if heading_deg is None else chart.course_rad(first.lat_deg, first.lon_deg, heading_deg)
    pen = Pen(chart, chart.point(first.lat_deg, first.lon_deg), course_rad)
    flyer = flyer or Flyer.of_category(procedure.category)
    drawer = LegDrawer(pen, first, procedure.legs, flyer, _entry_ft(procedure), procedure.runway)
    is_whole = drawer.draw()
    first, legs = drawn_legs(pen, first, dict(enumerate(procedure.legs)))
    if not legs:
        raise InputError(f"{procedure.name} has nothing to fly: its legs end where they start, or in radar vectors")
    notes = (*procedure.notes, *drawer.notes)
    if is_whole:
        return replace(procedure, first_fix=first, legs=legs, notes=notes)
    return replace(procedure, first_fix=first, legs=legs, notes=notes, runway=None, missed=())


def _is_plain(procedure: Procedure) -> bool:
    """Whether the legs can be flown as they are published, at the slowest speed of the procedure's category."""
    legs = procedure.legs
    if any(leg.kind not in ("TF", "RF") or leg.turn or leg.fly_over for leg in legs):
        return False
    flyer = Flyer.of_category(procedure.category)
    _, shapes = draw_legs(procedure)
    altitudes_ft = lowest_altitudes_ft(procedure, distances_to_go_m(shapes))
    for fix in range(1, len(legs)):
        angle_rad = abs(corner_rad(*shapes[fix - 1 : fix + 1]))
        radius_m = flyer.turn_sizes(altitudes_ft[fix], 0.0, flyer.slowest_speed_kt)[0].radius_m
        rnp_m = M_PER_NM * min(legs[fix - 1].rnp_nm, legs[fix].rnp_nm)
        is_kinked = angle_rad > _KINK_RAD and (legs[fix - 1].arc or legs[fix].arc)
        if is_kinked or not is_gentle(angle_rad, radius_m, rnp_m):
            return False
    return True


def _entry_ft(procedure: Procedure) -> float:
    """Where a flight starts: as the procedure says, or else as high as its first fix allows, or as low as it can."""
    floors_ft = [fix.min_altitude_ft for fix in procedure.fixes if fix.min_altitude_ft is not None]
    stated_ft = procedure.entry.altitude_ft or procedure.first_fix.max_altitude_ft
    return stated_ft or max(floors_ft, default=procedure.terrain_ft)
