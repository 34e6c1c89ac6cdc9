"""Holds with their three entries, and procedure turns."""

import math
from typing import Literal

from rnp_envs.procedures.drawing.flyer import WindTriangle
from rnp_envs.procedures.drawing.joins import links
from rnp_envs.procedures.drawing.pen import Pen
from rnp_envs.procedures.geometry import Line

HoldEntry = Literal["direct", "teardrop", "parallel"]

_TEARDROP_FROM_DEG = 110.0
_PARALLEL_FROM_DEG = 180.0
_DIRECT_FROM_DEG = 290.0
_SHORTEST_LEG_RADII = 2.0
_PARALLEL_RETURN_RADII = 2.4  # to come back across the hold at 60 degrees to the inbound course
_MOST_LAPS = 10

_BARB_RAD = math.radians(45)
_OUTBOUND_S = 60.0
_BARB_S = 45.0


def hold_entry(heading_rad: float, inbound_rad: float, sign: int) -> HoldEntry:
    """The entry for a heading over the fix."""
    off_deg = math.degrees(sign * (heading_rad - inbound_rad)) % 360
    if _TEARDROP_FROM_DEG <= off_deg < _PARALLEL_FROM_DEG:
        return "teardrop"
    return "parallel" if _PARALLEL_FROM_DEG <= off_deg < _DIRECT_FROM_DEG else "direct"


def draw_hold(pen: Pen, inbound: Line, sign: int, wind: WindTriangle, least_m: float, inbound_m: float) -> HoldEntry:
    """From over the fix, enter the hold and come round onto its inbound course.

    Args:
        pen: At the fix. If it has no course yet, it arrives on the teardrop's.
        inbound: Starts at the fix on the inbound course, and is as long as the hold's straight legs.
        sign: The direction of the hold's turns.
        wind: For the heading, which decides the entry.
        least_m: Laps are added until this much has been flown.
        inbound_m: How far before the fix, at least, the last turn must end.
    """
    radius_m = pen.sizes[0].radius_m
    leg_m = max(inbound.length_m, _SHORTEST_LEG_RADII * radius_m, inbound_m)
    inbound_rad = inbound.start_course_rad
    if pen.course_rad is None:
        pen.course_rad = inbound_rad + sign * (math.pi - 2 * math.atan2(radius_m, leg_m))
        entry: HoldEntry = "teardrop"
    else:
        entry = hold_entry(wind.heading_rad(pen.course_rad), inbound_rad, sign)

    start_m = pen.length_m
    roll_out_m = leg_m
    if entry == "parallel":
        roll_out_m = inbound_m
        pen.turn_to(inbound_rad + math.pi)
        out_m = max(leg_m, roll_out_m + _PARALLEL_RETURN_RADII * radius_m)
        pen.straight(out_m + inbound.locate(*pen.point)[0])
    roll_out = Line(inbound.point(-roll_out_m), inbound_rad, 0.0)
    pen.fly(min(links(pen.pose, roll_out, radius_m, (sign,)), key=lambda way: way.turning_rad))

    lap_m = 2 * leg_m + math.tau * radius_m
    laps = math.ceil((least_m - (pen.length_m - start_m + roll_out_m)) / lap_m)
    for _ in range(min(laps, _MOST_LAPS)):
        pen.straight(roll_out_m)
        pen.turn(sign * math.pi)
        pen.straight(leg_m)
        pen.turn(sign * math.pi)
        roll_out_m = leg_m
    return entry


def draw_procedure_turn(pen: Pen, barb: Line, sign: int, wind: WindTriangle, least_m: float, inbound_m: float) -> None:
    """Out from the fix, 45 degrees off, and 180 degrees round, ready to intercept the inbound course.

    Args:
        pen: At the fix.
        barb: Starts at the fix on the course of the 45 degree leg, and is as long as the turn may reach out.
        sign: The direction of the 180 degree turn.
        wind: For the timing.
        least_m: The outbound leg is stretched, within the reach, until this much is flown back to the fix.
        inbound_m: How far before the fix, at least, the turn onto the inbound course must end.
    """
    radius_m = pen.sizes[0].radius_m
    outbound_rad = barb.start_course_rad + sign * _BARB_RAD
    barb_m = _BARB_S * wind.ground_speed_mps(barb.start_course_rad)
    # Each is counted from the start of the 45 degree turn.
    reach_m = (barb_m + 2 * radius_m) * math.sin(_BARB_RAD) + radius_m
    rejoin_m = 2 * radius_m / math.sin(_BARB_RAD)
    turn_m = 2 * barb_m + (2 + math.pi) * radius_m + rejoin_m

    wanted_m = max(_OUTBOUND_S * wind.ground_speed_mps(outbound_rad), (least_m - turn_m) / 2)
    out_m = max(min(wanted_m, barb.length_m - reach_m), inbound_m + radius_m - rejoin_m, radius_m)
    outbound = Line(barb.start, outbound_rad, out_m)
    pen.join(outbound, overrun_m=barb.length_m)
    pen.follow(outbound)
    pen.turn_to(barb.start_course_rad)
    pen.straight(barb_m)
    pen.turn(sign * math.pi)
