"""A procedure among its obstacles and terrain: what stands in each strip of ground, and how well that is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from rnp_envs.errors import InputError
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.drawing import draw
from rnp_envs.procedures.findings import CheckLimits
from rnp_envs.procedures.geometry import Shape, distances_to_go_m, draw_legs
from rnp_envs.procedures.obstacle import Obstacle, places_deg, rough_distances_m, terrain_cell
from rnp_envs.procedures.procedure import Fix, Procedure
from rnp_envs.procedures.strips import Strip, polygon
from rnp_envs.procedures.surfaces import Y_TAPER
from rnp_envs.procedures.terrain import Terrain

NEAR_NM = 5.0  # from the approach's path

_ALONG_TRACK_SHARE = 0.8  # of the RNP: how early a fix may be passed, and so how early a leg's area starts
_PATH_STEP_M = 500.0
_LOCAL_M = 400 * M_PER_NM  # from the last fix; no area reaches farther
_OTHER_TOWN_M = 20 * M_PER_NM
_OTHER_REGION_M = 1000 * M_PER_NM
_NOT_AN_OBSTACLE = -1

# What is known of each obstacle or terrain cell in a strip
_POINT = np.dtype(
    [
        ("point_m", np.float32, 2),
        ("station_m", float),  # negative before the last fix
        ("aside_m", np.float32),  # at the nearest that it may be
        ("offset_share", float),  # of the half-width
        ("slack_m", np.float32),  # how far from there it may be
        ("top_ft", float),  # with its allowance
        ("doubt_ft", np.float32),  # how much lower it may be: that allowance, or a grid's error
        ("index", np.int32),  # among the obstacles
    ]
)


@dataclass(frozen=True)
class Tops:
    """The obstacles and terrain cells in an area."""

    points: np.ndarray  # of `_POINT`
    has_obstacles: bool  # whether the obstacle file covers all of it
    has_terrain: bool

    @staticmethod
    def joined(parts: Sequence[Tops]) -> Tops:
        if len(parts) == 1:
            return parts[0]
        return Tops(
            np.concatenate([part.points for part in parts]),
            has_obstacles=all(part.has_obstacles for part in parts),
            has_terrain=all(part.has_terrain for part in parts),
        )

    @property
    def is_terrain(self) -> np.ndarray:
        return self.points["index"] == _NOT_AN_OBSTACLE

    @property
    def to_go_ft(self) -> np.ndarray:
        """To the last fix, at the nearest that each may be."""
        return np.maximum(-self.points["station_m"] - self.points["slack_m"], 0.0) / M_PER_FT

    def where(self, mask: np.ndarray) -> Tops:
        return replace(self, points=self.points[mask])


class Site:
    def __init__(
        self,
        procedure: Procedure,
        obstacles: Sequence[Obstacle] | None,
        terrain: Terrain | None,
        limits: CheckLimits,
        temperature_c: float | None = None,
    ) -> None:
        self._published = procedure
        self.procedure = draw(procedure)
        self.obstacles = obstacles or ()
        self.terrain = terrain
        self.limits = limits
        self.temperature_c = temperature_c
        self.field_ft = procedure.runway.elevation_ft if procedure.runway else procedure.terrain_ft
        self.air = Atmosphere.reported(temperature_c, self.field_ft)
        self.chart, self.shapes = draw_legs(self.procedure)
        self.area = ProtectionArea(self.procedure, self.shapes)
        self.strips = self.area.strips(_ALONG_TRACK_SHARE)
        self.faf_to_go_m = distances_to_go_m(self.shapes)[self.procedure.faf_index]
        self._tops: dict[Strip, Tops] = {}

        self._path_m = KDTree(np.concatenate([_along(shape) for shape in self.shapes]))
        lats_deg, lons_deg = places_deg(self.obstacles)
        local = np.flatnonzero(self._distances_m(lats_deg, lons_deg) < _LOCAL_M)
        self._listed = np.zeros(len(local), _POINT)
        self._listed["index"] = local
        self._listed["point_m"] = self.chart.points(lats_deg[local], lons_deg[local])
        listed = [self.obstacles[index] for index in local.tolist()]
        self._listed["top_ft"] = [each.assessed_top_ft for each in listed]
        self._listed["doubt_ft"] = [each.vertical_allowance_ft for each in listed]
        self._listed["slack_m"] = [each.horizontal_allowance_ft * M_PER_FT for each in listed]
        self._tree = KDTree(self._listed["point_m"])
        is_near = self._is_near(lats_deg, lons_deg)
        self.obstacles_near = int(is_near.sum())
        self._refuse_mirrored(lats_deg, lons_deg, is_near)

    @property
    def has_data(self) -> bool:
        return bool(self.obstacles) or self.terrain is not None

    @property
    def has_own_slope(self) -> bool:
        """Whether the final is an ILS or LPV one, which narrows towards the runway and ignores the temperature."""
        return self.procedure.guidance in ("ils", "lpv")

    @property
    def stated_decision_ft(self) -> float:
        """Where the visual segment starts. It must not follow the obstacles, or a hazard would excuse itself."""
        return max(self.field_ft + self.limits.decision_height_ft, self.procedure.decision_altitude_ft or -math.inf)

    @property
    def final_indices(self) -> range:
        return range(self.procedure.faf_index, len(self.procedure.legs))

    def leg_name(self, index: int) -> str:
        """That of the published leg which a drawn one is part of."""
        origin = self.procedure.legs[index].origin
        return self._published.leg_name(origin.leg if origin and self.procedure is not self._published else index)

    def is_on_glide_path(self, index: int) -> bool:
        return self.procedure.runway is not None and index in self.final_indices

    def final_strip(self, index: int) -> Strip:
        """The area of a final leg's sloping surface."""
        strip = self.strips[index]
        return replace(strip, taper=Y_TAPER, lead_m=0.0) if self.has_own_slope else strip

    def station_m(self, fix: Fix) -> float:
        """Where on the final a fix is abeam. One past the threshold counts as at it."""
        point_m = np.array([self.chart.point(fix.lat_deg, fix.lon_deg)])
        places = [replace(self.strips[index], lead_m=1.0).locate(point_m) for index in self.final_indices]
        aside_m, station_m = min((aside_m[0], station_m[0]) for station_m, aside_m in places)
        return float(station_m) if np.isfinite(aside_m) else 0.0

    def tops_in(self, *strips: Strip) -> Tops:
        """What is in an area. It is kept for the next call."""
        for strip in strips:
            if strip not in self._tops:
                self._tops[strip] = self.find_tops(strip)
        return Tops.joined([self._tops[strip] for strip in strips])

    def obstacle(self, point: np.void) -> Obstacle:
        """What a point of `Tops` stands for."""
        if point["index"] == _NOT_AN_OBSTACLE:
            return terrain_cell(*self.chart.lat_lon_deg(*point["point_m"]), point["top_ft"])
        return self.obstacles[point["index"]]

    def is_covered(self, tops: Tops) -> bool:
        """Whether there is data, and each kind that was given covers the area."""
        lacks_obstacles = bool(self.obstacles) and not tops.has_obstacles
        lacks_terrain = self.terrain is not None and not tops.has_terrain
        return self.has_data and not (lacks_obstacles or lacks_terrain)

    def find_tops(self, strip: Strip) -> Tops:
        points = _inside(strip, self._listed.copy())
        # Files do not say what ground they cover, so it is taken to be that near their obstacles.
        gaps_m, _ = self._tree.query(_along(strip.shape))
        has_obstacles = bool(gaps_m.max() <= self.limits.obstacle_coverage_nm * M_PER_NM)
        if self.terrain is None:
            return Tops(points, has_obstacles, has_terrain=False)
        cells = self.terrain.cells(self.chart, polygon([strip]))
        ground = np.zeros(len(cells.top_ft), _POINT)
        ground["point_m"] = cells.points_m
        ground["top_ft"] = cells.top_ft
        ground["slack_m"] = cells.reach_m
        ground["doubt_ft"] = self.limits.terrain_error_ft
        ground["index"] = _NOT_AN_OBSTACLE
        return Tops(np.concatenate([points, _inside(strip, ground)]), has_obstacles, cells.is_complete)

    def _distances_m(self, lats_deg: np.ndarray, lons_deg: np.ndarray) -> np.ndarray:
        last = self.procedure.fixes[-1]
        return rough_distances_m(last.lat_deg, last.lon_deg, lats_deg, lons_deg)

    def _is_near(self, lats_deg: np.ndarray, lons_deg: np.ndarray) -> np.ndarray:
        is_near = (np.abs(lats_deg) <= 90) & (self._distances_m(lats_deg, lons_deg) < _LOCAL_M)
        points_m = self.chart.points(lats_deg[is_near], lons_deg[is_near])
        is_near[is_near] = np.isfinite(self._path_m.query(points_m, distance_upper_bound=NEAR_NM * M_PER_NM)[0])
        return is_near

    def _refuse_mirrored(self, lats_deg: np.ndarray, lons_deg: np.ndarray, is_near: np.ndarray) -> None:
        """Refuse an obstacle that is far away, but would be near with a sign changed or its coordinates swapped.

        By Greenwich or the equator a wide file has such obstacles honestly, among many more that are just far away.
        """
        far = np.flatnonzero(~is_near)
        lats_deg = lats_deg[far]
        lons_deg = lons_deg[far]
        distances_m = self._distances_m(lats_deg, lons_deg)
        for mistake, mended_deg in (
            ("the sign of its longitude is wrong", (lats_deg, -lons_deg)),
            ("the sign of its latitude is wrong", (-lats_deg, lons_deg)),
            ("the signs of its coordinates are wrong", (-lats_deg, -lons_deg)),
            ("its latitude and longitude are swapped", (lons_deg, lats_deg)),
            ("its coordinates are swapped and lack a sign", (lons_deg, -lats_deg)),
        ):
            is_suspect = self._is_near(*mended_deg)
            is_few = 2 * is_suspect.sum() <= len(far) and is_near.any()
            is_suspect &= distances_m > (_OTHER_REGION_M if is_few else _OTHER_TOWN_M)
            if is_suspect.any():
                at = is_suspect.argmax()
                raise InputError(
                    f"obstacle {self.obstacles[far[at]].name[:40]!r} at {lats_deg[at]:g}, {lons_deg[at]:g} is "
                    f"{distances_m[at] / M_PER_NM:,.0f} NM away, but beside the procedure if {mistake}; "
                    "correct or remove it"
                )


def _along(shape: Shape) -> np.ndarray:
    alongs_m = np.linspace(0.0, shape.length_m, 2 + int(shape.length_m / _PATH_STEP_M))
    return np.array([shape.point(along_m) for along_m in alongs_m])


def _inside(strip: Strip, points: np.ndarray) -> np.ndarray:
    points["station_m"], points["aside_m"] = strip.locate(points["point_m"], points["slack_m"])
    points["offset_share"] = points["aside_m"] / strip.taper.half_width_m(points["station_m"])
    return points[points["offset_share"] <= 1]
