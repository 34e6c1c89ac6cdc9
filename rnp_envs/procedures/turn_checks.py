"""Checks on the published plan view: whether the arcs are well drawn, and whether the corners can be turned.

They cover the legs whose place is fixed. The others are drawn to suit the aircraft.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, M_PER_FT, M_PER_NM, true_airspeed_fps
from rnp_envs.procedures.altitudes import lowest_altitudes_ft
from rnp_envs.procedures.categories import design_speeds
from rnp_envs.procedures.drawing.flyer import turn_radius_m
from rnp_envs.procedures.drawing.legs import is_on_course
from rnp_envs.procedures.findings import CheckLimits, Finding, Grade, grade, with_aircraft
from rnp_envs.procedures.geometry import Line, Map, Shape, corner_rad, distances_to_go_m, draw_legs
from rnp_envs.procedures.procedure import Arc, Entry, Fix, Procedure, distance_m

STRAIGHT_DEG = 3.0  # a smaller change of course is not a turn

_FT_PER_NM = M_PER_NM / M_PER_FT
_TAILWIND_HEIGHTS_FT = (500.0, 1500.0)
_TAILWIND_SHARES = (0.5, 1.0)


def check_turns(procedure: Procedure, limits: CheckLimits) -> list[Finding]:
    """The approach's arcs and corners, and then the missed approach's."""
    parts = [procedure]
    if any(leg.kind in ("TF", "RF") for leg in procedure.missed):
        start = procedure.missed_approach_point or procedure.legs[-1].fix.place
        parts.append(replace(procedure, first_fix=start, legs=procedure.missed, runway=None, entry=Entry(), missed=()))
    findings = []
    for part in parts:
        own = list(_TurnChecks(part, limits, None))
        if limits.turn_speed_kt is not None:
            own = list(map(with_aircraft, own, _TurnChecks(part, limits, limits.turn_speed_kt), strict=True))
        findings += own
    return findings


class _TurnChecks:
    """Failures are judged at the slowest speed in calm air, and cautions at the design speed.

    The slowest speed is `aircraft_kt` or, without one, that of the procedure's category.
    """

    def __init__(self, procedure: Procedure, limits: CheckLimits, aircraft_kt: float | None) -> None:
        self._procedure = procedure
        self._limits = limits
        self._fixes = procedure.fixes
        chart, self._shapes = draw_legs(procedure)
        self._altitudes_ft = lowest_altitudes_ft(procedure, distances_to_go_m(self._shapes))
        legs = procedure.legs
        is_fixed = [_is_fixed(procedure, index, chart, shape) for index, shape in enumerate(self._shapes)]
        self._turns_deg = [0.0] * len(self._fixes)
        for fix in range(1, len(legs)):
            if is_fixed[fix - 1] and is_fixed[fix] and not (legs[fix - 1].fly_over or legs[fix].turn):
                self._turns_deg[fix] = abs(math.degrees(corner_rad(*self._shapes[fix - 1 : fix + 1])))

        self._slowest_kt, self._design_kt = zip(*_speeds_kt(procedure, limits, aircraft_kt), strict=True)

    def __iter__(self) -> Iterator[Finding]:
        for index, leg in enumerate(self._procedure.legs):
            if leg.arc and leg.kind == "RF":
                yield self._arc_radius(index, leg.arc)
                yield self._arc_tangency(index)
                yield self._arc_bank(index, leg.arc)
            if max(self._turns_deg[index : index + 2]) > STRAIGHT_DEG:
                yield self._leg_length(index)
            if self._turns_deg[index + 1] > STRAIGHT_DEG:
                yield self._turn(index + 1)

    def _arc_radius(self, index: int, arc: Arc) -> Finding:
        centre = Fix("", arc.centre_lat_deg, arc.centre_lon_deg)
        start_nm, end_nm = (distance_m(centre, fix) / M_PER_NM for fix in self._fixes[index : index + 2])
        error_nm = max(abs(start_nm - arc.radius_nm), abs(end_nm - arc.radius_nm))
        verdict, limit = grade(error_nm, self._limits.design_radius_error_nm, self._procedure.legs[index].rnp_nm)
        reason = f"The {arc.radius_nm:.3g} NM arc has its ends {start_nm:.2f} and {end_nm:.2f} NM from its centre."
        return Finding("arc radius", self._procedure.leg_name(index), verdict, error_nm, limit, "NM", reason)

    def _arc_tangency(self, index: int) -> Finding:
        end = max((index, index + 1), key=self._turns_deg.__getitem__)
        kink_deg = self._turns_deg[end]
        verdict, limit = grade(kink_deg, self._limits.design_tangency_deg, math.inf)
        reason = f"The arc meets its neighbour at {self._fixes[end].name} at {kink_deg:.1f}°."
        return Finding("arc tangency", self._procedure.leg_name(index), verdict, kink_deg, limit, "deg", reason)

    def _arc_bank(self, index: int, arc: Arc) -> Finding:
        limits = self._limits
        altitude_ft = self._altitudes_ft[index]
        radius_nm = min(arc.radius_nm, 1 / abs(self._shapes[index].curvature_per_m) / M_PER_NM)
        speed_kt = max(self._slowest_kt[index : index + 2])
        bank_deg = _bank_deg(true_airspeed_fps(speed_kt, altitude_ft), radius_nm)
        verdict: Grade = "fail"
        reason = f"The arc is too tight: {radius_nm:.2f} NM needs {bank_deg:.0f}° of bank even at {speed_kt:.0f} kt."
        if bank_deg <= limits.bank_deg:
            is_before_faf = index + 1 == self._procedure.faf_index
            speed_kt = max(speed_kt, self._design_kt[index if is_before_faf else index + 1])
            share = np.interp(altitude_ft - self._procedure.terrain_ft, _TAILWIND_HEIGHTS_FT, _TAILWIND_SHARES)
            tailwind_kt = limits.design_tailwind_kt * float(share)
            bank_deg = _bank_deg(true_airspeed_fps(speed_kt, altitude_ft) + tailwind_kt * FPS_PER_KT, radius_nm)
            verdict, _ = grade(bank_deg, limits.bank_deg, math.inf)
            reason = f"The arc needs {bank_deg:.1f}° of bank at {speed_kt:.0f} kt with a {tailwind_kt:.0f} kt tailwind."
        return Finding("arc bank", self._procedure.leg_name(index), verdict, bank_deg, limits.bank_deg, "deg", reason)

    def _turn(self, fix: int) -> Finding:
        turn_deg = self._turns_deg[fix]
        segment = self._procedure.legs[fix].segment
        guideline_deg = getattr(self._limits, f"design_{segment}_turn_deg", self._limits.design_initial_turn_deg)
        verdict, limit = grade(round(turn_deg), guideline_deg, max(guideline_deg, self._sharpest_turn_deg(fix)))
        reason = f"The track turns {turn_deg:.0f}° onto a leg of the {segment} segment."
        if verdict == "fail":
            reason = (
                f"The {turn_deg:.0f}° turn is too sharp: even at {self._slowest_kt[fix]:.0f} kt, "
                "a fly-by turn misses the fix by more than the RNP."
            )
        return Finding("turn", self._fixes[fix].name, verdict, turn_deg, limit, "deg", reason)

    def _leg_length(self, index: int) -> Finding:
        length_nm = self._shapes[index].length_m / M_PER_NM
        rnp_nm = self._procedure.legs[index].rnp_nm
        # A turn that is too sharp has its own finding, and would need any length.
        ends = [
            end for end in (index, index + 1) if STRAIGHT_DEG < self._turns_deg[end] <= self._sharpest_turn_deg(end)
        ]
        needed_nm = sum(self._lead_nm(end, self._slowest_kt[end], 0.0) for end in ends)
        verdict: Grade = "fail"
        speed = "even at the slowest speed"
        if needed_nm <= length_nm + rnp_nm:  # turns that overlap by less can be blended within the RNP
            needed_nm = sum(self._lead_nm(end, self._design_kt[end], self._limits.design_roll_time_s) for end in ends)
            verdict = "caution" if needed_nm > length_nm else "pass"
            speed = "at the design speed"
        reason = f"The leg is {length_nm:.2f} NM long, and its turns take {needed_nm:.2f} NM {speed}."
        return Finding("leg length", self._procedure.leg_name(index), verdict, length_nm, needed_nm, "NM", reason)

    def _sharpest_turn_deg(self, fix: int) -> float:
        """The fly-by turn that passes one RNP inside the fix, at the slowest speed."""
        rnp_nm = max(leg.rnp_nm for leg in self._procedure.legs[fix - 1 : fix + 1])
        radius_nm = self._radius_nm(true_airspeed_fps(self._slowest_kt[fix], self._altitudes_ft[fix]))
        return 2 * math.degrees(math.acos(radius_nm / (radius_nm + rnp_nm)))

    def _lead_nm(self, fix: int, speed_kt: float, roll_time_s: float) -> float:
        """How much of each adjoining leg a fly-by turn takes."""
        speed_fps = true_airspeed_fps(speed_kt, self._altitudes_ft[fix])
        turn_nm = self._radius_nm(speed_fps) * math.tan(math.radians(self._turns_deg[fix]) / 2)
        return turn_nm + speed_fps * roll_time_s / _FT_PER_NM

    def _radius_nm(self, speed_fps: float) -> float:
        return turn_radius_m(speed_fps, self._limits.bank_deg) / M_PER_NM


def _is_fixed(procedure: Procedure, index: int, chart: Map, shape: Shape) -> bool:
    """Whether a leg is `shape`, from the fix before it to its own."""
    leg = procedure.legs[index]
    if shape.length_m < 1 or (index and not procedure.legs[index - 1].ends_at_fix):
        return False
    if leg.kind == "CF" and leg.course_deg is not None and leg.segment != "final":
        course_rad = chart.course_rad(leg.fix.lat_deg, leg.fix.lon_deg, leg.course_deg)
        return is_on_course(shape.point(0.0), Line(shape.point(shape.length_m), course_rad, 0.0))
    return leg.kind in ("TF", "RF", "CF")


def _speeds_kt(procedure: Procedure, limits: CheckLimits, aircraft_kt: float | None) -> Iterator[tuple[float, float]]:
    """At each fix, the slowest speed and the design speed."""
    category = design_speeds(procedure.category)
    ceiling_kt = limits.design_speed_kt or category.fastest_initial_kt
    faf = procedure.faf_index if procedure.runway else math.inf
    for index, fix in enumerate(procedure.fixes):
        ceiling_kt = min(ceiling_kt, fix.max_speed_kt or math.inf)
        if index >= faf:
            ceiling_kt = min(ceiling_kt, limits.design_final_speed_kt or category.fastest_final_kt)
        slowest_kt = aircraft_kt or category.slowest_initial_kt
        # An aircraft slows below its turning speed, as far as its landing speed, on final or where it is told to.
        landing_kt = limits.slowest_speed_kt if aircraft_kt else category.slowest_final_kt
        if landing_kt:
            slowest_kt = min(slowest_kt, landing_kt if index >= faf else max(ceiling_kt, landing_kt))
        slowest_kt = max(slowest_kt, fix.min_speed_kt or 0.0)
        yield slowest_kt, max(ceiling_kt, slowest_kt)


def _bank_deg(ground_speed_fps: float, radius_nm: float) -> float:
    return math.degrees(math.atan2(ground_speed_fps**2, GRAVITY_FPS2 * radius_nm * _FT_PER_NM))
