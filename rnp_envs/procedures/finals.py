"""The lowest altitude that each kind of final allows, and where its missed approach surface starts."""

from dataclasses import dataclass, replace

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft, glide_path_to_go_m, published_floors_ft
from rnp_envs.procedures.missed_surface import ClimbStart
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.obstacles import controlling
from rnp_envs.procedures.procedure import Runway
from rnp_envs.procedures.site import Site, Tops
from rnp_envs.procedures.strips import Taper
from rnp_envs.procedures.surfaces import (
    SURFACE_START_FT,
    W_TAPER,
    Slope,
    earth_drop_ft,
    precision_slope,
    rnp_ar_slope,
    side_rise_ft,
)

_PRECISION_LEVEL_FT = 1460.0  # flown past the decision before the climb starts
_NOMINAL_ANGLE_DEG = 3.0


@dataclass(frozen=True)
class Minimum:
    """One line of minima."""

    name: str  # such as "RNP 0.23", "ILS", "LPV" or "LNAV"
    method: str
    altitude_ft: float
    height_ft: float  # above the threshold
    controlling: Obstacle | None  # None where the method's floor controls
    is_assessed: bool  # whether the data that was given covers the whole area
    is_within_grid_error: bool = False  # terrain controls, by less than a grid can be trusted
    coded_ft: float | None = None


class LevelFinal:
    """LNAV: a level surface. What lies before a step-down fix that clears it does not count."""

    def __init__(self, site: Site, runway: Runway) -> None:
        self._site = site
        self._runway = runway

    def minimum(self) -> Minimum:
        site = self._site
        floors_ft = [*published_floors_ft(site.procedure)[1:-1], None]
        altitude_ft = self._runway.elevation_ft + site.limits.decision_height_ft
        obstacle = None
        for index in site.final_indices:
            found = controlling(site, index)
            floor_ft = floors_ft[index]
            if found and found.oca_ft > altitude_ft and (floor_ft is None or floor_ft < found.needs_ft):
                altitude_ft = found.oca_ft
                obstacle = found.obstacle
        method = f"Estimate by a level surface {site.limits.final_clearance_m:g} m below the minimum, as for LNAV"
        is_assessed = site.is_covered(site.tops_in(*site.strips[site.procedure.faf_index :]))
        return Minimum("LNAV", method, altitude_ft, altitude_ft - self._runway.elevation_ft, obstacle, is_assessed)

    def climb_start(self, decision_ft: float) -> ClimbStart:
        site = self._site
        station_m = site.station_m(site.procedure.missed_approach_point or site.procedure.fixes[-1])
        half_width_ft = float(site.strips[-1].taper.half_width_m(station_m)) / M_PER_FT
        surface_ft = decision_ft - site.limits.final_clearance_m / M_PER_FT
        return ClimbStart(station_m / M_PER_FT, half_width_ft, station_m / M_PER_FT, surface_ft)


class RnpArFinal:
    """One line of an RNP AR approach: the surface of the vertical error budget, on the coldest day that it is for."""

    def __init__(self, site: Site, runway: Runway, rnp_nm: float) -> None:
        self._site = site
        self._runway = runway
        self._rnp_nm = rnp_nm
        self._half_width_m = 2 * rnp_nm * M_PER_NM
        self._deviation_c = min(-site.limits.design_cold_c, site.air.deviation_c)
        self.slope = rnp_ar_slope(runway, faf_height_ft(site, runway), rnp_nm, self._deviation_c, site.limits)

    def minimum(self) -> Minimum:
        site = self._site
        first, *rest = (
            replace(site.strips[index], taper=Taper(self._half_width_m), lead_m=0.0) for index in site.final_indices
        )
        tops = site.tops_in(replace(first, lead_m=self._rnp_nm * M_PER_NM), *rest)
        method = (
            f"Estimate by the FAA's RNP AR vertical error budget, down to {-self._deviation_c:.0f} °C below standard"
        )
        floor = _floor(site, f"RNP {self._rnp_nm:g}", method, site.limits.decision_height_ft, tops)
        # What stands past the start of even the lowest decision's climb belongs to the missed approach.
        tops = tops.where(tops.to_go_ft >= -self.climb_start(floor.altitude_ft).station_ft)
        return _slide(site, self._runway, self.slope, tops, tops.points["top_ft"], floor)

    def climb_start(self, decision_ft: float) -> ClimbStart:
        decision_to_go_ft = _to_go_ft(self._runway, decision_ft)
        to_go_ft = _to_go_ft(self._runway, decision_ft - self._site.limits.height_loss_ft)
        surface_ft = self._runway.elevation_ft + float(self.slope.height_ft(to_go_ft))
        return ClimbStart(-decision_to_go_ft, self._half_width_m / M_PER_FT, -to_go_ft, surface_ft)


class PrecisionFinal:
    """ILS and LPV: the W surface under the path, and the X and Y surfaces beside it."""

    def __init__(self, site: Site, runway: Runway) -> None:
        self._site = site
        self._runway = runway
        self.slope = precision_slope(runway, site.limits)

    def minimum(self) -> Minimum:
        site = self._site
        tops = site.tops_in(*map(site.final_strip, site.final_indices))
        tops = tops.where(-tops.points["station_m"] / M_PER_FT >= SURFACE_START_FT)
        to_go_ft = tops.to_go_ft
        lowering_ft = side_rise_ft(to_go_ft, tops.points["aside_m"] / M_PER_FT) + earth_drop_ft(to_go_ft)
        method = "Estimate by the FAA's W, X and Y surfaces"
        floor = _floor(site, site.procedure.guidance.upper(), method, site.limits.precision_decision_height_ft, tops)
        pierced_height_ft = site.limits.decision_height_ft * self._runway.glide_angle_deg / _NOMINAL_ANGLE_DEG
        tops_ft = tops.points["top_ft"] - lowering_ft
        return _slide(site, self._runway, self.slope, tops, tops_ft, floor, pierced_height_ft)

    def climb_start(self, decision_ft: float) -> ClimbStart:
        decision_to_go_ft = _to_go_ft(self._runway, decision_ft)
        to_go_ft = decision_to_go_ft - _PRECISION_LEVEL_FT
        half_width_ft = float(W_TAPER.half_width_m(-decision_to_go_ft * M_PER_FT)) / M_PER_FT
        surface_ft = self._runway.elevation_ft + float(self.slope.height_ft(to_go_ft))
        return ClimbStart(-decision_to_go_ft, half_width_ft, -to_go_ft, surface_ft)


FinalSurfaces = LevelFinal | RnpArFinal | PrecisionFinal


def faf_height_ft(site: Site, runway: Runway) -> float:
    """Of the final approach fix, above the threshold."""
    path_ft = glide_path_ft(runway, site.faf_to_go_m)
    return path_ft - runway.elevation_ft


def _to_go_ft(runway: Runway, altitude_ft: float) -> float:
    return glide_path_to_go_m(runway, altitude_ft) / M_PER_FT


def _floor(site: Site, name: str, method: str, height_ft: float, tops: Tops) -> Minimum:
    return Minimum(name, method, site.field_ft + height_ft, height_ft, None, site.is_covered(tops))


def _slide(
    site: Site,
    runway: Runway,
    slope: Slope,
    tops: Tops,
    tops_ft: np.ndarray,
    floor: Minimum,
    pierced_height_ft: float = 0.0,
) -> Minimum:
    """Move the decision up the path, to where the surface is as high as the highest thing that pierces it.

    Once anything surely pierces, the decision is also no lower than `pierced_height_ft`.
    """
    heights_ft = tops_ft - runway.elevation_ft
    pierces_ft = heights_ft - slope.height_ft(tops.to_go_ft)
    if pierces_ft.max(initial=0.0) <= 0:
        return floor
    at = np.where(pierces_ft > 0, heights_ft, -np.inf).argmax()
    altitude_ft = glide_path_ft(runway, slope.to_go_ft(float(heights_ft[at])) * M_PER_FT)
    is_sure = (pierces_ft > np.where(tops.is_terrain, site.limits.terrain_error_ft, 0.0)).any()
    if is_sure:
        altitude_ft = max(altitude_ft, runway.elevation_ft + pierced_height_ft)
    if altitude_ft <= floor.altitude_ft:
        return floor
    return replace(
        floor,
        altitude_ft=altitude_ft,
        height_ft=altitude_ft - runway.elevation_ft,
        controlling=site.obstacle(tops.points[at]),
        is_within_grid_error=not is_sure,
    )
