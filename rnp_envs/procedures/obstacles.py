"""Clearance of obstacles and terrain: what controls each leg, and whether the procedure's altitudes clear it.

The minimum obstacle clearance (MOC) is full in the primary area and falls to zero across the secondary area (the
paper's Eq. 9). The obstacle clearance altitude (OCA) is the obstacle's top plus its MOC, rounded up.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft, published_floors_ft
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding, Grade, worst_verdict
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.procedure import SEGMENTS, Procedure, Runway, Segment
from rnp_envs.procedures.site import Site, Tops
from rnp_envs.procedures.surfaces import VISUAL_TAPER, side_rise_ft
from rnp_envs.procedures.terrain import Terrain

_OBSTACLE_CHECK = "obstacle clearance"
_TERRAIN_CHECK = "terrain clearance"
_ROUNDING_FT = 100  # before the final


@dataclass(frozen=True)
class Clearance:
    """The obstacle or terrain that asks for the highest altitude on a leg."""

    leg: str
    segment: Segment
    obstacle: Obstacle
    in_primary_area: bool
    required_ft: float  # the MOC where it stands
    clearance_ft: float | None  # below the leg's minimum altitude; None without one, or on a glide path
    oca_ft: float
    och_ft: float  # above the threshold or, without a runway, the terrain

    @property
    def needs_ft(self) -> float:
        """The OCA before rounding."""
        return self.obstacle.assessed_top_ft + self.required_ft


@dataclass(frozen=True)
class ObstacleAssessment:
    legs: tuple[Clearance, ...]  # those with an obstacle or terrain in their area
    findings: tuple[Finding, ...]  # for each leg, one on obstacles and one on terrain
    obstacles_read: int = 0
    obstacles_near: int = 0  # within `site.NEAR_NM` of the approach

    @property
    def segments(self) -> tuple[Clearance, ...]:
        """The controlling obstacle of each segment that has one."""
        return _highest([leg for leg in self.legs if leg.segment == segment] for segment in SEGMENTS)


class Beneath(NamedTuple):
    """What a flight on a leg may pass over blind, with the altitude that it then has and the tolerance on that."""

    points: np.ndarray
    top_ft: np.ndarray
    indicated_ft: np.ndarray
    tolerance_ft: np.ndarray


def assess_obstacles(
    procedure: Procedure,
    obstacles: Sequence[Obstacle] | None,
    limits: CheckLimits = DEFAULT_LIMITS,
    terrain: Terrain | None = None,
    temperature_c: float | None = None,
) -> ObstacleAssessment:
    """Judge each leg of the approach. Whatever there is no data for is "not assessed", never "pass".

    Args:
        procedure: As published or drawn.
        obstacles: From `read_obstacles`.
        limits: The clearances needed.
        terrain: From `read_terrain`.
        temperature_c: At the airport. Cold air lowers a barometric altitude.
    """
    return assess_legs(Site(procedure, obstacles, terrain, limits, temperature_c))


def assess_legs(site: Site) -> ObstacleAssessment:
    published_legs = [list(group) for _, group in groupby(range(len(site.procedure.legs)), key=site.leg_name)]
    findings: list[Finding] = []
    for check, is_given, missing in (
        (_OBSTACLE_CHECK, bool(site.obstacles), "No obstacle data was given."),
        (_TERRAIN_CHECK, site.terrain is not None, "No terrain was given."),
    ):
        if is_given:
            findings += [_worst([_judge_leg(site, index, check) for index in drawn]) for drawn in published_legs]
        else:
            findings.append(Finding(check, "all legs", "not assessed", None, None, "ft", missing))
    findings += _judge_terrain_data(site)
    groups = (filter(None, (controlling(site, index) for index in drawn)) for drawn in published_legs if site.has_data)
    return ObstacleAssessment(_highest(groups), tuple(findings), len(site.obstacles), site.obstacles_near)


def controlling(site: Site, index: int, tops: Tops | None = None) -> Clearance | None:
    """What a level surface over a leg's area must clear, among all that is there or the given part."""
    points = (tops or site.tops_in(site.strips[index])).points
    if not len(points):
        return None
    segment = site.procedure.legs[index].segment
    full_ft = getattr(site.limits, f"{segment}_clearance_m") / M_PER_FT
    required_ft = full_ft * site.area.clearance_share(points["offset_share"])
    at = np.argmax(points["top_ft"] + required_ft)
    top_ft = float(points["top_ft"][at])
    step_ft = site.limits.final_rounding_ft if segment == "final" else _ROUNDING_FT
    oca_ft = float(math.ceil(round(top_ft + required_ft[at], 6) / step_ft) * step_ft)
    floor_ft = _floor_ft(site, index)
    return Clearance(
        site.leg_name(index),
        segment,
        site.obstacle(points[at]),
        in_primary_area=bool(points["offset_share"][at] <= site.area.primary_share),
        required_ft=float(required_ft[at]),
        clearance_ft=None if floor_ft is None else floor_ft - top_ft,
        oca_ft=oca_ft,
        och_ft=oca_ft - site.field_ft,
    )


def beneath_barometric_legs(site: Site) -> Iterator[Beneath]:
    """What cold air brings nearer."""
    for index in range(len(site.procedure.legs)):
        if not (site.is_on_glide_path(index) and site.has_own_slope):
            yield _beneath(site, index, site.tops_in(site.strips[index]))


def _highest(groups: Iterable[Iterable[Clearance]]) -> tuple[Clearance, ...]:
    return tuple(filter(None, (max(group, key=lambda each: each.needs_ft, default=None) for group in groups)))


def _worst(findings: list[Finding]) -> Finding:
    verdict = worst_verdict(findings)
    worst = (finding for finding in findings if finding.verdict == verdict)
    return min(worst, key=lambda finding: (finding.value or 0.0) - (finding.limit or 0.0))


def _judge_terrain_data(site: Site) -> list[Finding]:
    """Heights in the wrong unit, or above the ellipsoid, show at the threshold, whose elevation is known."""
    runway = site.procedure.runway
    if not (runway and site.terrain):
        return []
    ground_ft = float(site.terrain.elevations_ft(runway.lat_deg, runway.lon_deg))
    error_ft = abs(ground_ft - runway.elevation_ft)
    limit_ft = 2 * site.limits.terrain_error_ft
    if math.isnan(error_ft) or error_ft <= limit_ft:
        return []
    reason = (
        f"The terrain has {ground_ft:,.0f} ft at the threshold, whose elevation is {runway.elevation_ft:,.0f} ft; "
        "check that its heights are in metres above sea level."
    )
    return [Finding("terrain data", runway.name, "caution", error_ft, limit_ft, "ft", reason)]


def _judge_leg(site: Site, index: int, check: str) -> Finding:
    runway = site.procedure.runway if site.is_on_glide_path(index) else None
    tops = site.tops_in(site.final_strip(index) if runway else site.strips[index])
    is_terrain = check == _TERRAIN_CHECK
    is_covered = tops.has_terrain if is_terrain else tops.has_obstacles
    tops = tops.where(tops.is_terrain == is_terrain)
    unassessed = Finding(check, site.leg_name(index), "not assessed", None, None, "ft", "")
    if not len(tops.points):
        reason = "The terrain files do not reach" if is_terrain else "The file lists no obstacle in"
        return replace(unassessed, reason=f"{reason} this leg's area.")
    if runway:
        finding = _judge_glide_path(site, index, runway, tops, unassessed)
    else:
        finding = _judge_floor(site, index, tops, unassessed)
    if finding.verdict == "pass" and not is_covered:
        gap = "The terrain has voids or ends in" if is_terrain else "The file may not cover all of"
        return replace(finding, verdict="not assessed", reason=f"{finding.reason} {gap} this leg's area.")
    return finding


def _judge_floor(site: Site, index: int, tops: Tops, unassessed: Finding) -> Finding:
    found = controlling(site, index, tops)
    floor_ft = _floor_ft(site, index)
    assert found is not None
    label = found.obstacle.label
    if floor_ft is None or found.clearance_ft is None:
        return replace(unassessed, reason=f"{label} gives an OCA of {found.oca_ft:,.0f} ft; the leg has no minimum.")
    finding = replace(unassessed, value=found.clearance_ft, limit=found.required_ft)
    cause = f"gives an OCA of {found.oca_ft:,.0f} ft, against the leg's minimum of {floor_ft:,.0f} ft."
    if found.clearance_ft < found.required_ft:
        return replace(finding, verdict="fail", reason=f"{label} is too high: it {cause}")
    hazard = _closest(site, _beneath(site, index, tops), unassessed, "the leg's minimum", is_barometric=True)
    if hazard and hazard.verdict == "fail":
        return hazard
    loss_ft = floor_ft - float(site.air.true_ft(floor_ft))
    if loss_ft > 0 and found.clearance_ft - loss_ft < found.required_ft:
        reason = f"{label} {cause} Uncorrected, the cold takes {loss_ft:,.0f} ft of the clearance."
        return replace(finding, verdict="caution", value=found.clearance_ft - loss_ft, reason=reason)
    return replace(finding, verdict="pass", reason=f"{label} {cause}")


def _judge_glide_path(site: Site, index: int, runway: Runway, tops: Tops, unassessed: Finding) -> Finding:
    """Whatever the surfaces allow, nothing may be within the flight's own tolerances until the pilot can see it.

    Elsewhere in the area only what surely reaches the path fails, since a higher minimum deals with the rest.
    """
    blind = _closest(site, _beneath(site, index, tops), unassessed, "the glide path", not site.has_own_slope)
    points = tops.points
    path_ft = _path_ft(site, runway, tops)
    doubt_ft = np.where(tops.is_terrain & (path_ft > site.stated_decision_ft), 0.0, points["doubt_ft"])
    is_ahead = points["aside_m"] <= VISUAL_TAPER.half_width_m(points["station_m"])
    path_ft = np.where(is_ahead, path_ft, np.maximum(path_ft, site.stated_decision_ft))
    sure = Beneath(points, _top_under_path_ft(site, tops) - doubt_ft, path_ft, np.zeros(len(points)))
    anywhere = _closest(site, sure, unassessed, "the glide path", is_barometric=False)
    assert anywhere is not None
    return blind if blind and anywhere.verdict != "fail" else anywhere


def _closest(site: Site, beneath: Beneath, unassessed: Finding, path: str, is_barometric: bool) -> Finding | None:
    if not len(beneath.points):
        return None
    true_ft = site.air.true_ft(beneath.indicated_ft) if is_barometric else beneath.indicated_ft
    gaps_ft = np.minimum(true_ft, beneath.indicated_ft) - beneath.top_ft
    at = np.argmin(gaps_ft - beneath.tolerance_ft)
    gap_ft = float(gaps_ft[at])
    tolerance_ft = float(beneath.tolerance_ft[at])
    obstacle = site.obstacle(beneath.points[at])
    place = f"{abs(gap_ft):,.0f} ft {'below' if gap_ft > 0 else 'above'} {path}"
    if true_ft[at] < beneath.indicated_ft[at]:
        place += " in this cold"
    verdict: Grade = "pass"
    reason = f"{obstacle.label} comes closest, {place}."
    if gap_ft <= tolerance_ft:
        verdict = "fail"
        margin = f", and a flight may be {tolerance_ft:,.0f} ft low" if gap_ft > 0 else ""
        reason = f"{obstacle.label} is too high: it reaches {place}{margin}."
    return replace(unassessed, verdict=verdict, value=gap_ft, limit=tolerance_ft, reason=reason)


def _beneath(site: Site, index: int, tops: Tops) -> Beneath:
    """What is within the leg's RNP of the track, and before the visual segment."""
    procedure = site.procedure
    tops = tops.where(tops.points["aside_m"] <= procedure.legs[index].rnp_nm * M_PER_NM)
    if procedure.runway and site.is_on_glide_path(index):
        tops = tops.where(_path_ft(site, procedure.runway, tops) >= site.stated_decision_ft)
        path_ft = _path_ft(site, procedure.runway, tops)
        tolerance_ft = np.full(len(path_ft), procedure.limits.vertical_path_ft)
        return Beneath(tops.points, _top_under_path_ft(site, tops), path_ft, tolerance_ft)
    floor_ft = _floor_ft(site, index)
    points = tops.points[:0] if floor_ft is None else tops.points
    tolerance_ft = np.full(len(points), procedure.limits.altitude_tolerance_ft)
    return Beneath(points, points["top_ft"], np.full(len(points), floor_ft, float), tolerance_ft)


def _path_ft(site: Site, runway: Runway, tops: Tops) -> np.ndarray:
    return glide_path_ft(runway, np.minimum(tops.to_go_ft * M_PER_FT, site.faf_to_go_m))


def _top_under_path_ft(site: Site, tops: Tops) -> np.ndarray:
    """Beside an ILS or LPV final, what stands on the side surfaces counts as that much lower."""
    tops_ft = tops.points["top_ft"]
    if site.has_own_slope:
        return tops_ft - side_rise_ft(tops.to_go_ft, tops.points["aside_m"] / M_PER_FT)
    return tops_ft


def _floor_ft(site: Site, index: int) -> float | None:
    """The lowest that a leg may be flown, unless it follows the glide path."""
    procedure = site.procedure
    if site.is_on_glide_path(index):
        return None
    floors_ft = [published_floors_ft(procedure)[index + 1], procedure.limits.min_altitude_ft]
    if procedure.runway and procedure.fixes[procedure.faf_index].min_altitude_ft is None:
        floors_ft.append(glide_path_ft(procedure.runway, site.faf_to_go_m))
    return max((floor_ft for floor_ft in floors_ft if floor_ft is not None), default=None)
