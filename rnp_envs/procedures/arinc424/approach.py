"""Choosing an approach and a transition, and joining them into a procedure that ends at the runway."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from rnp_envs.errors import InputError, choose
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.arinc424.airport import Airport
from rnp_envs.procedures.arinc424.records import APPROACH_LEG, Record, read_records
from rnp_envs.procedures.arinc424.waypoints import Waypoint, read_waypoints
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.geometry import Line, Map, distances_to_go_m, draw_legs
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM, Fix, Leg, Procedure, Runway, Segment, bearing_deg, distance_m

NO_TRANSITION = "none"  # start at the final route's first fix

_AIRPORTS_LISTED = 20
_SHORTEST_VISUAL_LEG_M, _ON_CENTRELINE_M = 500.0, 10.0


def list_approaches(path: str | os.PathLike[str]) -> list[tuple[str, str, str]]:
    """Every (airport, approach, transition) in the file. An approach without transitions has `NO_TRANSITION`."""
    routes: dict[tuple[str, str], set[str]] = defaultdict(set)
    with blame(str(path)):
        for record in read_records(Path(path)):
            if record.section == APPROACH_LEG:
                routes[record.airport, record.text(14, 19)].add(_route_name(record))
    return sorted((*key, name) for key, names in routes.items() for name in names - {NO_TRANSITION} or names)


def read_approach(path: Path, airport: str | None, approach: str | None, transition: str | None) -> Procedure:
    """One approach, up to its runway. A name that is left out is an error that lists the choices."""
    with blame(str(path)):
        place = _read_airport(path, airport)
        approaches: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
        for record in place.legs:
            approaches[record.text(14, 19)][_route_name(record)].append(record)
        with blame(place.name):
            approach = _pick("approach", approach, approaches)
        with blame(f"{place.name} {approach}"):
            routes = approaches[approach]
            if NO_TRANSITION not in routes:
                raise InputError("the approach has transitions but its final route is not in the file")
            runway_name = _runway_name(approach, routes[NO_TRANSITION])
            transition = _pick("transition", transition or (NO_TRANSITION if len(routes) == 1 else None), routes)
            name = f"{place.name} {approach}" + ("" if transition == NO_TRANSITION else f" from {transition}")
            lead_in = [] if transition == NO_TRANSITION else routes[transition]
            procedure = _procedure(name, place, runway_name, _in_order(lead_in), _in_order(routes[NO_TRANSITION]))
            return replace(procedure, source=f"ARINC 424 file {path.name}")


def _read_airport(path: Path, name: str | None) -> Airport:
    name = "" if name is None else str(name).strip().upper()
    if name:
        airport = Airport(name, read_records(path, name))
        if airport.legs:
            return airport
    names = sorted({record.airport for record in read_records(path) if record.section == APPROACH_LEG})
    if not names:
        raise InputError("neither a route file nor an ARINC 424 file with approaches")
    if len(names) == 1 and not name:
        return Airport(names[0], read_records(path, names[0]))
    choices = ", ".join(names)
    if len(names) > _AIRPORTS_LISTED:
        choices = f"{len(names):,} airports, such as {', '.join(get_close_matches(name, names, 5) or names[:5])}"
    raise InputError(
        f"{f'no approaches for airport {name!r}' if name else 'airport= is needed'}; choose from {choices}"
    )


def _pick(kind: str, name: str | None, choices: Iterable[str]) -> str:
    names = {choice: choice for choice in sorted(choices)}
    if name is None:
        raise InputError(f"{kind}= is needed; choose from {', '.join(names)}")
    return choose(kind, name, names)


def _route_name(record: Record) -> str:
    return record.text(21, 25) if record.text(20) == "A" else NO_TRANSITION


def _in_order(records: list[Record]) -> list[Record]:
    """A route's legs by sequence number, once each, and without a missed approach that is coded apart."""
    legs: dict[float, Record] = {}
    for record in records:
        if record.text(20) != "Z":
            first = legs.setdefault(record.required_number("sequence number", 27, 29), record)
            if first.text(14, 123) != record.text(14, 123):
                raise record.error(f"the leg has the same sequence number as line {first.line_number}, but differs")
    return [legs[number] for number in sorted(legs)]


def _runway_name(approach: str, final_route: list[Record]) -> str:
    for record in final_route:
        if record.text(43) == "M" and record.text(37, 38) == "PG":
            return record.text(30, 34)
    if parts := re.fullmatch(r"[A-Z]([0-9]{2})([LRC]?)-?[A-Z]?", approach):
        return f"RW{parts[1]}{parts[2]}"
    raise InputError("circling and helicopter approaches are not supported, since they lead to no runway")


def _procedure(name: str, airport: Airport, runway_name: str, lead_in: list[Record], final: list[Record]) -> Procedure:
    notes: list[str] = []
    waypoints = _join(read_waypoints(lead_in, airport, notes), read_waypoints(final, airport, notes), notes)
    if not waypoints or "M" not in waypoints[-1].roles:
        raise InputError("the final route has no missed approach point; the file may be cut short")
    faf = max((index for index, waypoint in enumerate(waypoints[:-1]) if "F" in waypoint.roles), default=None)
    if faf is None:
        raise InputError("the route has no final approach fix")

    before, last = waypoints[-2:]
    course_deg = None if last.arc else (bearing_deg(last.fix, before.fix) + 180) % 360
    runway = airport.runway(runway_name, course_deg, notes)
    if distance_m(last.fix, runway) >= 1:
        waypoints = _continue_to(runway, Waypoint(airport.threshold(runway_name), rnp_nm=last.rnp_nm), waypoints, notes)
    elif last.fix.min_altitude_ft is not None and 0 < last.fix.min_altitude_ft - runway.elevation_ft <= 100:
        runway = replace(runway, crossing_height_ft=last.fix.min_altitude_ft - runway.elevation_ft)

    legs = _legs(waypoints, faf)
    if not any(waypoint.rnp_nm for waypoint in waypoints):
        notes.append("No RNP is coded, so 1 NM is applied, and 0.3 NM on final.")
    notes.append("The missed approach is left out.")
    rnp_ar = final[0].text(20) == "H" or final[0].text(119) == "F"
    procedure = Procedure(name, waypoints[0].fix, legs, runway, runway.elevation_ft, rnp_ar)

    if not (angle_deg := next((w.glide_angle_deg for w in reversed(waypoints[faf + 1 :]) if w.glide_angle_deg), None)):
        angle_deg = _angle_over_minimums_deg(procedure, runway, faf)
        notes.append(f"No vertical path is published; one of {angle_deg:g} degrees clears the final's minimums.")
    return replace(procedure, runway=replace(runway, glide_angle_deg=angle_deg), notes=tuple(dict.fromkeys(notes)))


def _join(lead_in: list[Waypoint], final: list[Waypoint], notes: list[str]) -> list[Waypoint]:
    """A transition joins the final route at its first fix or at a later one."""
    if not (lead_in and final):
        return final
    for index, waypoint in enumerate(final):
        if waypoint.is_at(lead_in[-1]):
            return [*lead_in[:-1], lead_in[-1].merged(waypoint), *final[index + 1 :]]
    notes.append(f"The transition ends at {lead_in[-1].fix.name}; a track to {final[0].fix.name} is added.")
    return lead_in + final


def _continue_to(runway: Runway, threshold: Waypoint, waypoints: list[Waypoint], notes: list[str]) -> list[Waypoint]:
    """Lead to the threshold from a missed approach point that is elsewhere, as a pilot would by eye."""
    *earlier, last = waypoints
    threshold = replace(threshold, glide_angle_deg=last.glide_angle_deg)
    chart, outbound = Map(runway.lat_deg, runway.lon_deg), Line((0.0, 0.0), math.radians(runway.heading_deg + 180), 0.0)
    (start_m, start_offset_m), (end_m, end_offset_m) = (
        outbound.locate(*chart.point(waypoint.fix.lat_deg, waypoint.fix.lon_deg)) for waypoint in waypoints[-2:]
    )
    if end_m >= _SHORTEST_VISUAL_LEG_M or last.arc:
        notes.append(f"A visual leg is added from the missed approach point, {last.fix.name}, to the threshold.")
        return [*waypoints, threshold]
    if start_offset_m * end_offset_m < 0 and min(abs(start_offset_m), abs(end_offset_m)) > _ON_CENTRELINE_M:
        crossing_m = start_m + (end_m - start_m) * start_offset_m / (start_offset_m - end_offset_m)
        if crossing_m >= _SHORTEST_VISUAL_LEG_M:
            crossing = Fix(runway.name.replace("RW", "CL"), *chart.lat_lon_deg(*outbound.point(crossing_m)))
            notes.append(f"The offset final to {last.fix.name} is left on the centreline, at {crossing.name}.")
            return [*earlier, Waypoint(crossing, rnp_nm=last.rnp_nm), threshold]
    notes.append(f"The final leg ends at the threshold instead of the missed approach point, {last.fix.name}.")
    return [*earlier, threshold]


def _legs(waypoints: list[Waypoint], faf: int) -> tuple[Leg, ...]:
    marked = (index for index, waypoint in enumerate(waypoints[:faf]) if {"B", "I"} & set(waypoint.roles))
    intermediate = next(marked, faf - 1)
    legs = []
    for start, end in enumerate(waypoints[1:]):
        segment: Segment = "final" if start >= faf else "intermediate" if start >= intermediate else "initial"
        with blame(f"fix {end.fix.name!r}"):
            legs.append(Leg(end.fix, segment, end.rnp_nm or DEFAULT_RNP_NM[segment], end.arc))
    return tuple(legs)


def _angle_over_minimums_deg(procedure: Procedure, runway: Runway, faf: int) -> float:
    """The standard glide angle, or the steeper one that passes over every minimum altitude from the FAF on."""
    origin_ft = runway.elevation_ft + runway.crossing_height_ft
    to_go_m = distances_to_go_m(draw_legs(procedure)[1])
    angles_deg = [
        math.degrees(math.atan2((fix.min_altitude_ft - origin_ft) * M_PER_FT, fix_to_go_m))
        for fix, fix_to_go_m in zip(procedure.fixes[faf:-1], to_go_m[faf:-1], strict=True)
        if fix.min_altitude_ft is not None
    ]
    return math.ceil(100 * max([Runway.glide_angle_deg, *angles_deg])) / 100
