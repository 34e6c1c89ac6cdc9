"""The ground under a procedure's path or a flown track, for reports."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.findings import DEFAULT_LIMITS
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.obstacle import Obstacle, places_deg, rough_distances_m, terrain_cell
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.site import Site
from rnp_envs.procedures.terrain import Terrain

TRACK_HALF_WIDTH_M = 50.0  # a wing's length, and some more

_PROFILE_STEP_M = 200.0
_TRACK_STEP_M = 10.0
_MAX_ALLOWANCE_M = 5000.0


class GroundProfile(NamedTuple):
    """NaN where there is no data."""

    to_go_m: np.ndarray  # to the last fix, along the drawn legs, from the first fix on
    highest_ft: np.ndarray  # across the primary area
    beneath_ft: np.ndarray  # on the path itself


class TrackClearance(NamedTuple):
    clearance_ft: float  # negative if the track passes below the top
    obstacle: Obstacle  # of the kind "terrain" where that is closest
    sample: int  # the nearest of the track's
    is_complete: bool  # whether terrain was given, and had a height under all of the track


def highest_ground(procedure: Procedure, terrain: Terrain) -> GroundProfile:
    """The terrain along an approach, for its profile.

    Args:
        procedure: As published or drawn.
        terrain: From `read_terrain`.
    """
    site = Site(procedure, None, terrain, DEFAULT_LIMITS)
    strips = site.area.strips()
    starts_m = [strip.start_m for strip in strips]
    stations_m = np.linspace(starts_m[0], 0.0, 2 + int(-starts_m[0] / _PROFILE_STEP_M))
    highest_ft = np.full(len(stations_m), np.nan)
    for strip in strips:
        points = site.tops_in(strip).points
        points = points[points["offset_share"] <= site.area.primary_share]
        nearest = np.rint(np.interp(points["station_m"], stations_m, np.arange(len(stations_m)))).astype(int)
        np.fmax.at(highest_ft, nearest, points["top_ft"])
    legs = np.searchsorted(starts_m, stations_m, side="right") - 1
    path_m = [strips[leg].shape.point(at_m - starts_m[leg]) for leg, at_m in zip(legs, stations_m, strict=True)]
    beneath_ft = terrain.elevations_ft(*site.chart.lat_lon_deg(*np.transpose(path_m)))
    return GroundProfile(-stations_m, np.fmax(highest_ft, beneath_ft), beneath_ft)


def least_clearance(
    lat_deg: ArrayLike,
    lon_deg: ArrayLike,
    altitude_ft: ArrayLike,
    obstacles: Sequence[Obstacle] | None = None,
    terrain: Terrain | None = None,
) -> TrackClearance | None:
    """Where a track comes closest to what it passes over, or None if nothing is known to be under it.

    Leave out the landing, which comes close to the ground on purpose.

    Args:
        lat_deg: The track's latitudes. It is taken to be straight between them.
        lon_deg: Its longitudes.
        altitude_ft: Its true altitudes.
        obstacles: Those within `TRACK_HALF_WIDTH_M` of the track count, with their allowances.
        terrain: The cells under the track count.
    """
    lats_deg = np.ravel(lat_deg)
    lons_deg = np.ravel(lon_deg)
    if not len(lats_deg) or not (obstacles or terrain):
        return None
    chart = Map(float(lats_deg[0]), float(lons_deg[0]))
    samples = np.column_stack([chart.points(lats_deg, lons_deg), np.ravel(altitude_ft), np.arange(len(lats_deg))])
    flown_m = np.cumsum(np.hypot(*np.diff(samples[:, :2], axis=0, prepend=samples[:1, :2]).T))
    stations_m = np.union1d(np.arange(0.0, flown_m[-1], _TRACK_STEP_M), flown_m)
    east_m, north_m, altitudes_ft, indices = (np.interp(stations_m, flown_m, column) for column in samples.T)

    passes: list[tuple[float, Obstacle, int]] = []
    is_complete = False
    if terrain:
        under_deg = chart.lat_lon_deg(east_m, north_m)
        ground_ft = terrain.elevations_ft(*under_deg)
        is_complete = bool(np.isfinite(ground_ft).all())
        if np.isfinite(ground_ft).any():
            at = int(np.nanargmin(altitudes_ft - ground_ft))
            cell = terrain_cell(under_deg[0][at], under_deg[1][at], ground_ft[at])
            passes.append((altitudes_ft[at] - cell.top_ft, cell, at))
    if obstacles:
        reach_m = math.hypot(np.ptp(east_m), np.ptp(north_m)) + _MAX_ALLOWANCE_M
        distances_m = rough_distances_m(lats_deg[0], lons_deg[0], *places_deg(obstacles))
        near = [obstacles[index] for index in np.flatnonzero(distances_m <= reach_m).tolist()]
        radii_m = [TRACK_HALF_WIDTH_M + each.horizontal_allowance_ft * M_PER_FT for each in near]
        track = KDTree(np.column_stack([east_m, north_m]))
        for obstacle, over in zip(near, track.query_ball_point(chart.points(*places_deg(near)), radii_m), strict=True):
            if over:
                at = over[altitudes_ft[over].argmin()]
                passes.append((altitudes_ft[at] - obstacle.assessed_top_ft, obstacle, at))
    if not passes:
        return None
    clearance_ft, obstacle, at = min(passes)
    return TrackClearance(float(clearance_ft), obstacle, round(indices[at]), is_complete)
