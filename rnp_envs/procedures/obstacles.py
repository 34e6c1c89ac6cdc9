"""Obstacle clearance: which obstacle controls each leg, and whether the procedure's altitudes clear it.

The minimum obstacle clearance (MOC) is full in the primary area and falls to zero across the secondary area (the
paper's Eq. 9). The obstacle clearance altitude (OCA) is the obstacle's top plus its MOC, rounded up.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft, published_floors_ft
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding, Verdict
from rnp_envs.procedures.geometry import Point, distances_to_go_m, draw_legs
from rnp_envs.procedures.obstacle_file import Obstacle
from rnp_envs.procedures.procedure import SEGMENTS, Procedure, Runway, Segment

_CHECK = "obstacle clearance"
_ROUNDING_FT: dict[Segment, int] = {"initial": 100, "intermediate": 100, "final": 10}
_ALONG_TRACK_SHARE = 0.8  # of the RNP: how early a fix may be passed, and so how early a leg's area starts
_COVERAGE_STEP_M = 1000.0

# Below the decision height the area is that of the visual segment: this wide at the threshold, and opening outwards.
_VISUAL_HALF_WIDTH_M, _VISUAL_SPLAY = 60.0, 0.15


@dataclass(frozen=True)
class Clearance:
    """The obstacle that asks for the highest altitude on a leg."""

    leg: str
    segment: Segment
    obstacle: Obstacle
    in_primary_area: bool
    required_ft: float  # the MOC where it stands
    clearance_ft: float | None  # below the leg's minimum altitude; None without one, or on a glide path
    oca_ft: float
    och_ft: float  # above the threshold or, without a runway, the terrain


@dataclass(frozen=True)
class ObstacleAssessment:
    legs: tuple[Clearance, ...]  # those with an obstacle in their area
    findings: tuple[Finding, ...]  # one for each leg, and one for the terrain

    @property
    def segments(self) -> tuple[Clearance, ...]:
        """The controlling obstacle of each segment that has one."""
        groups = ([leg for leg in self.legs if leg.segment == segment] for segment in SEGMENTS)
        return tuple(max(group, key=lambda leg: leg.obstacle.top_ft + leg.required_ft) for group in groups if group)


def assess_obstacles(
    procedure: Procedure, obstacles: Sequence[Obstacle] | None, limits: CheckLimits = DEFAULT_LIMITS
) -> ObstacleAssessment:
    """Whatever there is no data or no method for is "not assessed", never "pass"."""
    terrain = _unassessed(
        "all legs", "Obstacle files list no terrain, and none is modelled.", check="terrain clearance"
    )
    if not obstacles:
        return ObstacleAssessment((), (_unassessed("all legs", "No obstacle data was given."), terrain))
    survey = _Survey(procedure, obstacles, limits)
    clearances, findings = zip(*map(survey.assess, range(len(procedure.legs))), strict=True)
    return ObstacleAssessment(tuple(filter(None, clearances)), (*findings, terrain))


class _Survey:
    def __init__(self, procedure: Procedure, obstacles: Sequence[Obstacle], limits: CheckLimits) -> None:
        self._procedure, self._obstacles, self._limits = procedure, obstacles, limits
        chart, self._shapes = draw_legs(procedure)
        self._area = ProtectionArea(procedure, self._shapes)
        self._to_go_m = distances_to_go_m(self._shapes)
        self._floors_ft = published_floors_ft(procedure)
        self._points = chart.points([each.lat_deg for each in obstacles], [each.lon_deg for each in obstacles])

    def assess(self, index: int) -> tuple[Clearance | None, Finding]:
        leg, name, runway = self._procedure.legs[index], self._procedure.leg_name(index), self._procedure.runway
        inside = list(self._inside(index))
        if not inside:
            return None, _unassessed(name, "The file lists no obstacle in this leg's area.")

        moc_ft = getattr(self._limits, f"{leg.segment}_clearance_m") / M_PER_FT
        obstacle, _, share = max(inside, key=lambda found: found[0].top_ft + moc_ft * self._moc_share(found[2]))
        required_ft, step_ft = moc_ft * self._moc_share(share), _ROUNDING_FT[leg.segment]
        oca_ft = float(math.ceil((obstacle.top_ft + required_ft) / step_ft) * step_ft)
        on_glide_path = runway is not None and leg.segment == "final"
        floor_ft = None if on_glide_path else self._floor_ft(index)
        clearance = Clearance(
            name,
            leg.segment,
            obstacle,
            in_primary_area=share <= self._area.primary_share,
            required_ft=required_ft,
            clearance_ft=None if floor_ft is None else floor_ft - obstacle.top_ft,
            oca_ft=oca_ft,
            och_ft=oca_ft - (runway.elevation_ft if runway else self._procedure.terrain_ft),
        )
        if runway and on_glide_path:
            return clearance, self._judge_glide_path(index, runway, inside, clearance)
        return clearance, self._judge_floor(index, floor_ft, clearance)

    def _judge_floor(self, index: int, floor_ft: float | None, found: Clearance) -> Finding:
        if floor_ft is None or found.clearance_ft is None:
            reason = f"{_describe(found.obstacle)} gives an OCA of {found.oca_ft:,.0f} ft; the leg has no minimum."
            return _unassessed(found.leg, reason)
        verdict: Verdict = "pass"
        cause = f"gives an OCA of {found.oca_ft:,.0f} ft, against the leg's minimum of {floor_ft:,.0f} ft"
        if found.clearance_ft < found.required_ft:
            verdict, cause = "fail", f"is too high: it {cause}"
        elif not self._is_covered(index):
            verdict, cause = "not assessed", f"{cause}, but the file may not cover the whole leg"
        reason = f"{_describe(found.obstacle)} {cause}."
        return Finding(_CHECK, found.leg, verdict, found.clearance_ft, found.required_ft, "ft", reason)

    def _judge_glide_path(
        self, index: int, runway: Runway, inside: list[tuple[Obstacle, Point, float]], found: Clearance
    ) -> Finding:
        """There is no method here for sloping surfaces, but an obstacle that reaches the path itself needs none."""
        shape, gaps = self._shapes[index], []
        decision_ft = runway.elevation_ft + self._limits.decision_height_ft
        for obstacle, point, _ in inside:
            along_m, offset_m = shape.locate(*point)
            to_go_m = self._to_go_m[index] - min(max(along_m, 0.0), shape.length_m)
            path_ft = glide_path_ft(runway, to_go_m)
            if abs(offset_m) > _VISUAL_HALF_WIDTH_M + _VISUAL_SPLAY * to_go_m:
                path_ft = max(path_ft, decision_ft)
            gaps.append((path_ft - obstacle.top_ft, obstacle))
        gap_ft, obstacle = min(gaps)
        if gap_ft <= 0:
            reason = f"{_describe(obstacle)} is too high: it reaches {-gap_ft:,.0f} ft above the glide path."
            return Finding(_CHECK, found.leg, "fail", gap_ft, 0.0, "ft", reason)
        reason = (
            f"No listed obstacle reaches the glide path, but its sloping surfaces are not modelled; "
            f"without vertical guidance the OCA would be {found.oca_ft:,.0f} ft."
        )
        return Finding(_CHECK, found.leg, "not assessed", gap_ft, None, "ft", reason)

    def _floor_ft(self, index: int) -> float | None:
        """The lowest that a leg may be flown."""
        floors_ft = [self._floors_ft[index + 1], self._procedure.limits.min_altitude_ft]
        if runway := self._procedure.runway:
            faf = self._procedure.faf_index
            if self._procedure.fixes[faf].min_altitude_ft is None:
                floors_ft.append(glide_path_ft(runway, self._to_go_m[faf]))
        return max((floor_ft for floor_ft in floors_ft if floor_ft is not None), default=None)

    def _moc_share(self, offset_share: float) -> float:
        return 1.0 if offset_share <= self._area.primary_share else 2 * (1 - offset_share)

    def _inside(self, index: int) -> Iterator[tuple[Obstacle, Point, float]]:
        """Each obstacle in a leg's area, with where it is and how far out."""
        lead_m = _ALONG_TRACK_SHARE * self._procedure.legs[index].rnp_nm * M_PER_NM
        for near in self._near(index, self._area.half_width_m(index, -lead_m) + lead_m):
            point = tuple(self._points[near].tolist())
            if (share := self._area.offset_share(index, point, lead_m)) <= 1:
                yield self._obstacles[near], point, share

    def _is_covered(self, index: int) -> bool:
        """Files do not say what ground they cover, so it is taken to be that near their obstacles."""
        shape, reach_m = self._shapes[index], self._limits.obstacle_coverage_nm * M_PER_NM
        points = self._points[self._near(index, reach_m)]
        stations_m = np.linspace(0.0, shape.length_m, 2 + int(shape.length_m / _COVERAGE_STEP_M))
        return all((np.hypot(*(points - shape.point(along_m)).T) <= reach_m).any() for along_m in stations_m)

    def _near(self, index: int, reach_m: float) -> np.ndarray:
        """The indices of the obstacles that may be within `reach_m` of a leg."""
        shape = self._shapes[index]
        distances_m = np.hypot(*(self._points - shape.point(shape.length_m / 2)).T)
        return np.flatnonzero(distances_m <= shape.length_m / 2 + reach_m)


def _describe(obstacle: Obstacle) -> str:
    kind = f"{obstacle.kind.lower()}, " if obstacle.kind else ""
    return f"Obstacle {obstacle.name} ({kind}{obstacle.top_ft:,.0f} ft)"


def _unassessed(where: str, reason: str, check: str = _CHECK) -> Finding:
    return Finding(check, where, "not assessed", None, None, "ft", reason)
