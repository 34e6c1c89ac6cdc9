"""The missed approach's surface: the climb that it asks for, and the decision altitude that would do instead."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.drawing import decision_point, draw_missed
from rnp_envs.procedures.drawing.missed import FINAL_TRACK
from rnp_envs.procedures.findings import Finding, Grade
from rnp_envs.procedures.geometry import distances_to_go_m, leg_shape
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM
from rnp_envs.procedures.site import Site, Tops
from rnp_envs.procedures.strips import Strip, Taper, strips_along
from rnp_envs.procedures.surfaces import FT_PER_NM

_CHECK = "missed approach clearance"
_SPLAY = math.tan(math.radians(15))
_HALF_WIDTH_PER_RNP = 2
_RESOLUTION_FT = 0.001

# After an ILS or LPV final, the surface is steeper at first.
_PRECISION_SLOPE = 28.5
_PRECISION_LENGTH_FT = 8401.0


@dataclass(frozen=True)
class ClimbStart:
    """Where the surface starts for one decision altitude. Stations are negative before the threshold."""

    decision_station_ft: float  # the area opens from here
    half_width_ft: float
    station_ft: float
    surface_ft: float  # above sea level


@dataclass(frozen=True)
class MissedSurface:
    method: str
    decision_altitude_ft: float  # the final's, unless even the steepest climb would not do from there
    climb_ft_per_nm: float  # needed from there
    standard_climb_decision_altitude_ft: float  # from which the standard climb would do
    controlling: Obstacle | None  # None if nothing pierces the surface
    finding: Finding


class MissedArea:
    """What lies under a missed approach. `climb_start` says where its surface starts for a decision altitude."""

    def __init__(self, site: Site, decision_ft: float, climb_start: Callable[[float], ClimbStart]) -> None:
        self._site = site
        self._decision_ft = decision_ft
        self._climb_start = climb_start
        altitudes_ft = [leg.fix.min_altitude_ft for leg in site.procedure.missed]
        self._top_ft = max((altitude_ft for altitude_ft in altitudes_ft if altitude_ft is not None), default=math.inf)
        self._level_ft = self._top_ft - site.limits.missed_clearance_m / M_PER_FT
        self._tops = Tops.joined([self._high(site.find_tops(strip)) for strip in _strips(site, decision_ft)])

    def assess(self, highest_decision_ft: float) -> MissedSurface:
        limits = self._site.limits
        standard = limits.missed_climb_ft_per_nm
        points = self._tops.points
        decision_ft = self._lowest_decision_ft(points, limits.steepest_missed_climb_ft_per_nm, highest_decision_ft)
        standard_ft = self._lowest_decision_ft(points, standard, highest_decision_ft)
        climbs = self._climbs_ft_per_nm(points, decision_ft)
        climb = float(climbs.max(initial=standard))
        method = f"Estimate by the FAA's {limits.missed_slope:g}:1 missed approach surface, along the drawn path"
        verdict: Grade = "pass"
        obstacle = None
        reason = "Nothing pierces the missed approach surface."
        if climb > standard:
            obstacle = self._site.obstacle(points[climbs.argmax()])
            verdict = "caution"
            reason = f"{obstacle.label} asks for a climb of about {climb:,.0f} ft/NM from {decision_ft:,.0f} ft"
            if standard_ft < highest_decision_ft:
                reason += f", or a decision at {standard_ft:,.0f} ft"
            reason += "."
        elif not self._site.procedure.missed:
            verdict = "not assessed"
            reason = "The procedure gives no missed approach."
        elif not self._site.is_covered(self._tops):
            verdict = "not assessed"
            reason = "Nothing known pierces the missed approach surface, but the data does not cover its whole area."
        finding = self._hazard() or Finding(_CHECK, "missed approach", verdict, climb, standard, "ft/NM", reason)
        return MissedSurface(method, decision_ft, climb, standard_ft, obstacle, finding)

    def _high(self, tops: Tops) -> Tops:
        """The few points that can matter, since a higher decision only lifts the surface."""
        is_piercing = self._climbs_ft_per_nm(tops.points, self._decision_ft, is_area_open=True) > 0
        return tops.where(is_piercing | (tops.points["top_ft"] > self._level_ft))

    def _hazard(self) -> Finding | None:
        """What no climb would clear from the final's decision altitude, or stands too near the top of the climb."""
        site = self._site
        decision_ft = max(site.stated_decision_ft, self._decision_ft)
        points = self._tops.points
        run_ft = self._runs_ft(points, self._climb_start(decision_ft))
        points = points[run_ft > 0]
        run_ft = run_ft[run_ft > 0]
        steepest = site.limits.steepest_missed_climb_ft_per_nm
        climbing_ft = decision_ft + steepest * run_ft / FT_PER_NM - site.procedure.limits.vertical_path_ft
        excess_ft = points["top_ft"] - np.minimum(climbing_ft, self._level_ft)
        if excess_ft.max(initial=0.0) <= 0:
            return None
        at = excess_ft.argmax()
        cause = f"a climb of {steepest:g} ft/NM from {decision_ft:,.0f} ft"
        if self._level_ft < climbing_ft[at]:
            cause = f"the missed approach's altitude of {self._top_ft:,.0f} ft"
        reason = f"{site.obstacle(points[at]).label} is {excess_ft[at]:,.0f} ft too high for {cause}."
        return Finding(_CHECK, "missed approach", "fail", float(excess_ft[at]), 0.0, "ft", reason)

    def _runs_ft(self, points: np.ndarray, start: ClimbStart, is_area_open: bool = False) -> np.ndarray:
        """How far past the start of the climb each point is; zero outside the area."""
        station_ft = points["station_m"] / M_PER_FT
        half_width_ft = start.half_width_ft + _SPLAY * (station_ft - start.decision_station_ft)
        is_inside = (station_ft > start.station_ft) & (is_area_open | (points["aside_m"] / M_PER_FT <= half_width_ft))
        return np.where(is_inside, np.maximum(station_ft - points["slack_m"] / M_PER_FT - start.station_ft, 1.0), 0.0)

    def _climbs_ft_per_nm(self, points: np.ndarray, decision_ft: float, is_area_open: bool = False) -> np.ndarray:
        """What each point asks for. The surface rises by 76% of the climb, as 40:1 does at 200 ft/NM."""
        limits = self._site.limits
        start = self._climb_start(decision_ft)
        run_ft = self._runs_ft(points, start, is_area_open)
        surface_ft = run_ft / limits.missed_slope
        if self._site.has_own_slope:
            surface_ft += np.minimum(run_ft, _PRECISION_LENGTH_FT) * (1 / _PRECISION_SLOPE - 1 / limits.missed_slope)
        rise_ft = points["top_ft"] - start.surface_ft
        is_piercing = (run_ft > 0) & (rise_ft > surface_ft)
        needed = limits.missed_climb_ft_per_nm * limits.missed_slope * rise_ft / np.maximum(run_ft, 1.0)
        return np.where(is_piercing, needed, 0.0)

    def _lowest_decision_ft(self, points: np.ndarray, climb_ft_per_nm: float, highest_ft: float) -> float:
        low_ft = high_ft = self._decision_ft
        if self._climbs_ft_per_nm(points, low_ft).max(initial=0.0) > climb_ft_per_nm:
            high_ft = max(highest_ft, low_ft)
        while high_ft - low_ft > _RESOLUTION_FT:
            middle_ft = (low_ft + high_ft) / 2
            if self._climbs_ft_per_nm(points, middle_ft).max() > climb_ft_per_nm:
                low_ft = middle_ft
            else:
                high_ft = middle_ft
        return high_ft


def _strips(site: Site, decision_ft: float) -> list[Strip]:
    """The area at its full width. It takes in the final, where it would start from a higher decision altitude."""
    procedure = site.procedure
    first_nm = procedure.missed[0].rnp_nm if procedure.missed else DEFAULT_RNP_NM["missed"]
    final = [replace(site.strips[index], taper=_taper(first_nm), lead_m=0.0) for index in site.final_indices]
    if not procedure.missed:
        return final
    missed = draw_missed(procedure, start=decision_point(procedure, decision_ft))
    points = [site.chart.point(fix.lat_deg, fix.lon_deg) for fix in missed.fixes]
    shapes = [leg_shape(site.chart, leg, *ends) for leg, ends in zip(missed.legs, pairwise(points), strict=True)]
    tapers = [_taper(first_nm if leg.origin and leg.origin.leg == FINAL_TRACK else leg.rnp_nm) for leg in missed.legs]
    return final + strips_along(shapes, tapers, site.station_m(missed.first_fix) + distances_to_go_m(shapes)[0])


def _taper(rnp_nm: float) -> Taper:
    return Taper(_HALF_WIDTH_PER_RNP * rnp_nm * M_PER_NM)
