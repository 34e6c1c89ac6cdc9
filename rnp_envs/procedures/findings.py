"""What a check without flying concludes, and the limits that it applies."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args

from rnp_envs.errors import InputError
from rnp_envs.procedures.categories import CATEGORIES
from rnp_envs.procedures.procedure import check_ranges

Grade = Literal["pass", "not assessed", "caution", "fail"]  # from best to worst


@dataclass(frozen=True)
class Finding:
    """A "fail" cannot be flown, or not clear of obstacles. A "caution" exceeds a design guideline."""

    check: str
    where: str  # a leg, a fix or the runway
    verdict: Grade
    value: float | None
    limit: float | None  # the one that decided the verdict
    unit: str
    reason: str
    blames: Literal["procedure", "aircraft"] = "procedure"  # a procedure's fault holds for all its category


@dataclass(frozen=True)
class CheckLimits:
    """Speeds are calibrated, and heights are above the threshold."""

    # What one aircraft can do. Past these a check fails and blames the aircraft; None is not checked.
    aircraft_category: str | None = None
    slowest_speed_kt: float | None = None  # also the speed that it lands at
    fastest_speed_kt: float | None = None
    turn_speed_kt: float | None = None
    idle_descent_percent: float | None = None  # before the final
    glide_angle_deg: float | None = None
    touchdown_distance_m: float | None = None
    braking_mps2: float | None = None
    pilot_ceiling_ft: float | None = None  # above sea level; this one only cautions

    # What no aircraft of the procedure's category can do. Past these a check fails and blames the procedure.
    bank_deg: float = 25.0
    steepest_descent_percent: float = 10.0  # before the final
    final_offset_deg: float = 30.0
    wings_level_height_ft: float = 100.0

    # Design guidelines. Past these a check cautions.
    design_speed_kt: float | None = None  # where no constraint is lower; by default the category's
    design_final_speed_kt: float | None = None
    design_tailwind_kt: float = 50.0  # from 1,500 ft up; half of it at 500 ft
    design_roll_time_s: float = 5.0
    design_initial_turn_deg: float = 120.0
    design_intermediate_turn_deg: float = 90.0
    design_final_turn_deg: float = 30.0
    design_radius_error_nm: float = 0.02
    design_tangency_deg: float = 3.0
    design_initial_descent_percent: float = 8.0
    design_intermediate_descent_percent: float = 5.2
    design_final_descent_percent: float = 6.1
    design_glide_angle_deg: float = 3.5
    design_final_offset_deg: float = 1.0
    design_wings_level_height_ft: float = 500.0
    design_runway_factor: float = 1.15
    design_runway_width_ft: float = 148.0

    # Obstacles: the minimum obstacle clearance (MOC) in the primary area, from the paper's Table 2
    initial_clearance_m: float = 300.0
    intermediate_clearance_m: float = 150.0
    final_clearance_m: float = 75.0
    decision_height_ft: float = 250.0  # the lowest for RNP approaches; below it the area narrows
    obstacle_coverage_nm: float = 3.0  # a file covers the ground this near to an obstacle that it lists
    final_rounding_ft: float = 10.0  # of a level surface's minimum
    terrain_error_ft: float = 50.0  # near the runway, a grid that pierces by less may only be wrong

    # Minima. A slope is its run for each unit of rise.
    design_cold_c: float = 20.0  # below the standard temperature; an RNP AR minimum holds down to it
    design_minimum_height_ft: float = 600.0  # a higher minimum cautions, where none is published
    body_geometry_ft: float = 25.0
    vertical_flight_error_ft: float = 75.0
    waypoint_error_ft: float = 60.0
    altimeter_setting_error_ft: float = 20.0
    precision_decision_height_ft: float = 200.0  # the lowest for ILS and LPV
    precision_slope_deg: float = 102.0  # divided by the glide angle
    coldest_angle_share: float = 0.917  # of the glide angle
    visual_slope: float = 34.0
    night_visual_slope: float = 20.0
    height_loss_ft: float = 50.0
    missed_slope: float = 40.0
    missed_climb_ft_per_nm: float = 200.0
    steepest_missed_climb_ft_per_nm: float = 425.0
    missed_clearance_m: float = 50.0  # below the altitude that the missed approach climbs to

    def __post_init__(self) -> None:
        if self.aircraft_category not in (None, *CATEGORIES):
            raise InputError(
                f"unknown aircraft_category {self.aircraft_category!r}; choose from {', '.join(CATEGORIES)}"
            )
        ranges = {field.name: (0.0, 100_000.0) for field in fields(self) if field.name != "aircraft_category"}
        ranges |= {field.name: (1, 600) for field in fields(self) if field.name.endswith("speed_kt")}
        ranges |= {field.name: (1, 1000) for field in fields(self) if re.search("slope|rounding|per_nm", field.name)}
        ranges |= {"design_cold_c": (0, 80), "coldest_angle_share": (0.5, 1)}
        check_ranges(self, **ranges | {"bank_deg": (1, 80), "braking_mps2": (0.1, 10), "pilot_ceiling_ft": (0, 60_000)})


DEFAULT_LIMITS = CheckLimits()


def grade(value: float, caution_above: float, fail_above: float) -> tuple[Grade, float]:
    """A verdict on a value that should be small, and the limit that decided it."""
    if value > fail_above:
        return "fail", fail_above
    return "caution" if value > caution_above else "pass", min(caution_above, fail_above)


def with_aircraft(of_procedure: Finding, of_aircraft: Finding | None) -> Finding:
    """One check, made for the procedure's category and for one aircraft: the aircraft's only if it alone fails."""
    if of_aircraft and of_aircraft.verdict == "fail" and of_procedure.verdict != "fail":
        return replace(of_aircraft, blames="aircraft")
    return of_procedure


def worst_verdict(findings: Iterable[Finding]) -> Grade:
    return max((finding.verdict for finding in findings), key=get_args(Grade).index, default="not assessed")
