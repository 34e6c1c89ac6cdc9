"""Drawing the legs down to the runway."""

from dataclasses import replace

from rnp_envs.errors import InputError
from rnp_envs.procedures.drawing.flyer import Flyer
from rnp_envs.procedures.drawing.legs import LegDrawer
from rnp_envs.procedures.drawing.pen import Pen
from rnp_envs.procedures.drawing.strokes import drawn_legs
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.procedure import Procedure


def draw(procedure: Procedure, flyer: Flyer | None = None) -> Procedure:
    """The procedure with only straight legs and arcs between fixes. One that has no others is returned as it is.

    Gentle corners between straight legs are left for the path to round. Each new leg has its `origin`. The missed
    approach stays as published. If radar vectors come before the runway, the result ends there and has no runway.

    Args:
        procedure: As published.
        flyer: The aircraft and the wind; by default the design values of the procedure's category, in calm air.
    """
    if all(leg.kind in ("TF", "RF") and not (leg.turn or leg.fly_over) for leg in procedure.legs):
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


def _entry_ft(procedure: Procedure) -> float:
    """Where a flight starts: as the procedure says, or else as high as its first fix allows, or as low as it can."""
    floors_ft = [fix.min_altitude_ft for fix in procedure.fixes if fix.min_altitude_ft is not None]
    stated_ft = procedure.entry.altitude_ft or procedure.first_fix.max_altitude_ft
    return stated_ft or max(floors_ft, default=procedure.terrain_ft)
