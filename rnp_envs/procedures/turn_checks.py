"""Checks on the plan view: whether the arcs are well drawn, and whether an A320 can turn as the legs do."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rnp_envs.flight.units import FPS_PER_KT, GRAVITY_FPS2, M_PER_FT, M_PER_NM, true_airspeed_fps
from rnp_envs.procedures.altitudes import lowest_altitudes_ft
from rnp_envs.procedures.findings import CheckLimits, Finding, Verdict, grade
from rnp_envs.procedures.geometry import Shape, corner_rad, distances_to_go_m
from rnp_envs.procedures.procedure import Arc, Fix, Procedure, distance_m

STRAIGHT_DEG = 3.0  # a smaller change of course is not a turn
COURSE_REVERSAL = "course reversal"  # the check whose failure does not blame the procedure

_FT_PER_NM = M_PER_NM / M_PER_FT
_TAILWIND_HEIGHTS_FT, _TAILWIND_SHARES = (500.0, 1500.0), (0.5, 1.0)


class TurnChecks:
    """Failures are judged at the slowest speed allowed in calm air, and cautions at the design speed."""

    def __init__(self, procedure: Procedure, shapes: Sequence[Shape], limits: CheckLimits) -> None:
        self._procedure, self._shapes, self._limits = procedure, shapes, limits
        self._fixes = procedure.fixes
        self._altitudes_ft = lowest_altitudes_ft(procedure, distances_to_go_m(shapes))
        self._turns_deg = [0.0, *(abs(math.degrees(turn)) for turn in map(corner_rad, shapes, shapes[1:])), 0.0]

        self._slowest_kt = [max(limits.turn_speed_kt, fix.min_speed_kt or 0.0) for fix in self._fixes]
        self._design_kt = []
        ceiling_kt, faf = limits.design_speed_kt, procedure.faf_index
        for index, fix in enumerate(self._fixes):
            is_on_final = procedure.runway is not None and index >= faf
            ceiling_kt = min(ceiling_kt, fix.max_speed_kt or math.inf)
            ceiling_kt = min(ceiling_kt, limits.design_final_speed_kt) if is_on_final else ceiling_kt
            self._design_kt.append(max(ceiling_kt, self._slowest_kt[index]))

    def __iter__(self) -> Iterator[Finding]:
        for index, leg in enumerate(self._procedure.legs):
            if leg.arc:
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
        reason = f"The {arc.radius_nm:g} NM arc has its ends {start_nm:.2f} and {end_nm:.2f} NM from its centre."
        return Finding("arc radius", self._procedure.leg_name(index), verdict, error_nm, limit, "NM", reason)

    def _arc_tangency(self, index: int) -> Finding:
        end = max((index, index + 1), key=self._turns_deg.__getitem__)
        kink_deg = self._turns_deg[end]
        verdict, limit = grade(kink_deg, self._limits.design_tangency_deg, math.inf)
        reason = f"The arc meets its neighbour at {self._fixes[end].name} at {kink_deg:.1f}°."
        return Finding("arc tangency", self._procedure.leg_name(index), verdict, kink_deg, limit, "deg", reason)

    def _arc_bank(self, index: int, arc: Arc) -> Finding:
        limits, altitude_ft = self._limits, self._altitudes_ft[index]
        radius_nm = min(arc.radius_nm, 1 / abs(self._shapes[index].curvature_per_m) / M_PER_NM)
        speed_kt = max(self._slowest_kt[index : index + 2])
        bank_deg = _bank_deg(true_airspeed_fps(speed_kt, altitude_ft), radius_nm)
        verdict: Verdict = "fail"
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
        turn_deg, segment = self._turns_deg[fix], self._procedure.legs[fix].segment
        guideline_deg = getattr(self._limits, f"design_{segment}_turn_deg")
        verdict, limit = grade(round(turn_deg), guideline_deg, self._sharpest_turn_deg(fix))
        check, reason = "turn", f"The track turns {turn_deg:.0f}° onto a leg of the {segment} segment."
        if verdict == "fail":
            reason = (
                f"The {turn_deg:.0f}° turn is too sharp: even at {self._slowest_kt[fix]:.0f} kt, "
                "a fly-by turn misses the fix by more than the RNP."
            )
            if self._fixes[fix].hold:
                check = COURSE_REVERSAL
                reason += " The procedure turns round in the hold there, which is not simulated."
        return Finding(check, self._fixes[fix].name, verdict, turn_deg, limit, "deg", reason)

    def _leg_length(self, index: int) -> Finding:
        length_nm, rnp_nm = self._shapes[index].length_m / M_PER_NM, self._procedure.legs[index].rnp_nm
        # A turn that is too sharp has its own finding, and would need any length.
        ends = [
            end for end in (index, index + 1) if STRAIGHT_DEG < self._turns_deg[end] <= self._sharpest_turn_deg(end)
        ]
        needed_nm = sum(self._lead_nm(end, self._slowest_kt[end], 0.0) for end in ends)
        verdict: Verdict = "fail"
        speed = "even at the slowest speed"
        if needed_nm <= length_nm + rnp_nm:  # turns that overlap by less can be blended within the RNP
            needed_nm = sum(self._lead_nm(end, self._design_kt[end], self._limits.design_roll_time_s) for end in ends)
            verdict, speed = "caution" if needed_nm > length_nm else "pass", "at the design speed"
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
        return speed_fps**2 / (GRAVITY_FPS2 * math.tan(math.radians(self._limits.bank_deg))) / _FT_PER_NM


def _bank_deg(ground_speed_fps: float, radius_nm: float) -> float:
    return math.degrees(math.atan2(ground_speed_fps**2, GRAVITY_FPS2 * radius_nm * _FT_PER_NM))
