"""Joining a transition, the final route and the missed approach into a procedure."""

import re
from dataclasses import replace

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.arinc424.airport import Airport
from rnp_envs.procedures.arinc424.final import HIGHEST_CROSSING_FT, continue_to_runway, fit_vertical_path
from rnp_envs.procedures.arinc424.legs import CodedLeg, append, as_course, read_legs, rnp_nm
from rnp_envs.procedures.arinc424.records import Record
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.leg_kinds import HOLDS
from rnp_envs.procedures.procedure import (
    DEFAULT_RNP_NM,
    Fix,
    Guidance,
    Leg,
    Procedure,
    Runway,
    Segment,
    bearing_deg,
    distance_m,
)

_SAME_FIX_M = 0.1 * M_PER_NM  # a beacon and the fix that is named for it
_ON_FINAL_M = 0.3 * M_PER_NM  # the detour by which a fix still counts as lying between two others
_HIGHEST_DECISION_FT = 400.0  # above the airport; a first climb to any higher is for the turn that follows


def build_approach(
    name: str, airport: Airport, transition: list[Record], final_route: list[Record], minima: list[Record]
) -> Procedure:
    """The approach down to the threshold, with its missed approach."""
    final_route = _in_order(final_route)
    point = next((index for index, record in enumerate(final_route) if record.text(43) == "M"), None)
    if point is None:
        raise InputError("the final route has no missed approach point; the file may be cut short")
    runway_name = _runway_name(final_route[point])
    final = read_legs(final_route[: point + 1], airport)
    missed_point = final[-1].fix.place
    notes: list[str] = []
    missed = _missed_legs(final_route[point + 1 :], airport, missed_point, notes)
    coded = _join(read_legs(_in_order(transition), airport), final, notes)
    faf = _faf_index(coded)
    course_deg = None if coded[-1].leg.arc else (bearing_deg(coded[-1].fix, coded[-2].fix) + 180) % 360
    runway = airport.runway(runway_name, course_deg, notes)
    guidance = _guidance(final_route[0], minima)
    lowest_ft = _minimum_descent_ft(coded[-1], runway)
    if lowest_ft is not None:
        coded[-1] = coded[-1].changed(fix=replace(coded[-1].fix, min_altitude_ft=None, max_altitude_ft=None))
    coded = continue_to_runway(coded, runway, notes)
    coded, runway = fit_vertical_path(coded, faf, runway, guidance, notes)
    if not any(each.rnp_nm for each in coded):
        notes.append("No RNP is coded, so 1 NM is applied, and 0.3 NM on final.")
    legs = _approach_legs(coded)
    return Procedure(
        name,
        coded[0].fix,
        legs,
        runway,
        runway.elevation_ft,
        guidance,
        notes=tuple(dict.fromkeys(notes)),
        missed=missed,
        missed_approach_point=missed_point if distance_m(missed_point, runway) >= 1 else None,
        decision_altitude_ft=lowest_ft or _decision_altitude_ft(missed, airport, runway.elevation_ft),
        rnp_lines_nm=_rnp_lines_nm(minima) if guidance == "rnp_ar" else (),
    )


def _in_order(records: list[Record]) -> list[Record]:
    """A route's legs by sequence number, once each. A missed approach that is coded apart comes last."""
    legs: dict[tuple[bool, float], Record] = {}
    for record in records:
        first = legs.setdefault((record.text(20) == "Z", record.required_number("sequence number", 27, 29)), record)
        if first.text(14, 123) != record.text(14, 123):
            raise record.error(f"the leg has the same sequence number as line {first.line_number}, but differs")
    return [legs[key] for key in sorted(legs)]


def _runway_name(missed_point: Record) -> str:
    if missed_point.text(37, 38) == "PG":
        return missed_point.text(30, 34)
    if parts := re.fullmatch(r"[A-Z]([0-9]{2})([LRC]?)-?[A-Z]?", missed_point.text(14, 19)):
        return f"RW{parts[1]}{parts[2]}"
    raise InputError("circling and helicopter approaches are not supported, since they lead to no runway")


def _missed_legs(records: list[Record], airport: Airport, start: Fix, notes: list[str]) -> tuple[Leg, ...]:
    """An excerpt often lacks the missed approach's distant fixes, which must not cost the approach itself."""
    try:
        coded = read_legs(records, airport, CodedLeg(Leg(start, "missed", 1.0)))
        return tuple(_leg(each, "missed") for each in coded[1:])
    except InputError as error:
        notes.append(f"The missed approach is left out ({error}).")
        return ()


def _faf_index(coded: list[CodedLeg]) -> int:
    faf = max((index for index, each in enumerate(coded[:-1]) if "F" in each.roles), default=None)
    if faf is None:
        raise InputError("the route has no final approach fix")
    return faf


def _join(transition: list[CodedLeg], final: list[CodedLeg], notes: list[str]) -> list[CodedLeg]:
    """A transition joins the final route at one of its fixes, no later than the final approach fix."""
    if not transition:
        return final
    end = transition[-1]
    index = _joining_index(end, final[: _faf_index(final) + 1], final[-1].fix)
    joining = final[index]
    is_there = distance_m(end.fix, joining.fix) < _SAME_FIX_M
    if end.leg.ends_at_fix and (is_there or end.leg.kind not in HOLDS):
        joining = joining.changed(kind="TF", arc=None, course_deg=None, turn=None)
        if not is_there:
            notes.append(f"The transition ends at {end.fix.name}; a track to {joining.fix.name} is added.")
    elif index == 0:
        joining = joining.changed(kind="CF", course_deg=bearing_deg(joining.fix, final[1].fix))
    elif joining.leg.kind == "TF":
        joining = as_course(joining, final[index - 1].fix)
    joined = list(transition)
    append(joined, joining, _SAME_FIX_M)
    return joined + final[index + 1 :]


def _joining_index(end: CodedLeg, candidates: list[CodedLeg], missed_point: Fix) -> int:
    apart_m = [distance_m(end.fix, each.fix) for each in candidates]
    if end.leg.kind in ("PI", *HOLDS):  # it comes back along the final, to the first fix that is not behind it
        to_go_m = distance_m(end.fix, missed_point) + _SAME_FIX_M
        ahead = (index for index, each in enumerate(candidates) if distance_m(each.fix, missed_point) <= to_go_m)
        if min(apart_m) >= _SAME_FIX_M:
            return next(ahead, len(candidates) - 1)
    elif not end.leg.ends_at_fix:
        return 0
    if min(apart_m) < _SAME_FIX_M:
        return apart_m.index(min(apart_m))
    for index in range(1, len(candidates)):
        leg_m = distance_m(candidates[index - 1].fix, candidates[index].fix)
        if apart_m[index] < leg_m and apart_m[index - 1] + apart_m[index] - leg_m < _ON_FINAL_M:
            return index
    return 0


def _approach_legs(coded: list[CodedLeg]) -> tuple[Leg, ...]:
    faf = _faf_index(coded)
    reversal = max((index for index, each in enumerate(coded[:faf]) if each.leg.kind in ("PI", *HOLDS)), default=0)
    marked = (index for index, each in enumerate(coded[:faf]) if {"B", "D", "I"} & set(each.roles))
    intermediate = max(next(marked, faf - 1), reversal)
    segments: list[Segment] = ["final"] * (len(coded) - 1)
    for index in range(faf):
        segments[index] = "intermediate" if index >= intermediate else "initial"
    return tuple(map(_leg, coded[1:], segments, strict=True))


def _leg(coded: CodedLeg, segment: Segment) -> Leg:
    with blame(f"fix {coded.fix.name!r}"):
        return replace(coded.leg, segment=segment, rnp_nm=coded.rnp_nm or DEFAULT_RNP_NM[segment])


def _guidance(final: Record, minima: list[Record]) -> Guidance:
    route_type = final.text(20)
    # Where column 121 is filled, route type H only means that the title says RNP.
    if final.text(121) == "F" or (not final.text(121) and (route_type == "H" or final.text(119) == "F")):
        return "rnp_ar"
    if route_type in ("I", "J"):  # GLS shares the ILS's surfaces
        return "ils"
    return "lpv" if any(record.text(41, 44) == "ALPV" for record in minima) else "lnav"


def _rnp_lines_nm(minima: list[Record]) -> tuple[float, ...]:
    lines = [(record, first) for record in minima for first in range(89, 105, 4) if record.text(first) == "A"]
    digits = {record.required_number("RNP", first + 1, first + 3) for record, first in lines}
    return tuple(sorted(map(rnp_nm, digits), reverse=True))


def _minimum_descent_ft(missed_point: CodedLeg, runway: Runway) -> float | None:
    """The altitude at the missed approach point is how low the approach goes, unless it is that of a vertical path."""
    altitude_ft = missed_point.fix.min_altitude_ft
    if altitude_ft is None or altitude_ft - runway.elevation_ft <= HIGHEST_CROSSING_FT:
        return None
    is_on_path = missed_point.glide_angle_deg and distance_m(missed_point.fix, runway) >= 1
    return None if is_on_path else altitude_ft


def _decision_altitude_ft(missed: tuple[Leg, ...], airport: Airport, threshold_ft: float) -> float | None:
    """A first climb to a low altitude that is not a round figure is coded with the lowest decision altitude."""
    altitude_ft = missed[0].fix.min_altitude_ft if missed and missed[0].kind == "CA" else None
    if altitude_ft is None or altitude_ft % 100 == 0 or altitude_ft - threshold_ft <= HIGHEST_CROSSING_FT:
        return None
    return altitude_ft if altitude_ft - (airport.elevation_ft or threshold_ft) < _HIGHEST_DECISION_FT else None
