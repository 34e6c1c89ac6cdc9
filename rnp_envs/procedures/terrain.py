"""The height of the ground, from GeoTIFF or SRTM files. Heights are a cell's own, never interpolated."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.terrain_file import DRIVERS, Tile, driver_for, heights_ft, open_tile, touched_cells

MAX_FILES = 1000
MAX_CELLS_READ = 600_000_000  # in the files that one area touches

_PROBE_STEP_M = 300.0  # between the places where an area is tried for missing tiles
_EXACT_EVERY_M = 1000.0  # cells this far apart are projected, and those between are placed to a few centimetres


class Cells(NamedTuple):
    points_m: np.ndarray  # their centres on the map, a row each
    top_ft: np.ndarray
    reach_m: np.ndarray  # from the centre to a corner
    is_complete: bool  # whether the area has no void and no missing tile


class Grid(NamedTuple):
    east_m: np.ndarray
    north_m: np.ndarray
    elevations_ft: np.ndarray  # a row for each of `north_m`; NaN where unknown


@dataclass(frozen=True)
class Terrain:
    """Files are read when first needed. Where they overlap, the higher counts."""

    tiles: tuple[Tile, ...]

    def elevations_ft(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> np.ndarray:
        """The ground above sea level, and NaN at a void or off the files.

        Args:
            lat_deg: Latitudes, in an array of any shape.
            lon_deg: Longitudes, in the same shape.
        """
        lats_deg = np.ravel(lat_deg).astype(float)
        lons_deg = np.ravel(lon_deg).astype(float)
        found_ft = np.full(lats_deg.shape, np.nan)
        for tile in self._tiles_near(lats_deg, lons_deg):
            columns, rows = tile.columns_and_rows(lats_deg, lons_deg)
            inside = (rows >= 0) & (rows < tile.shape[0]) & (columns >= 0) & (columns < tile.shape[1])
            if inside.any():
                tile_ft = heights_ft(tile)[rows[inside].astype(int), columns[inside].astype(int)]
                found_ft[inside] = np.fmax(found_ft[inside], tile_ft)
        return found_ft.reshape(np.shape(lat_deg))

    def grid(self, chart: Map, bounds_m: Sequence[float], size: int = 300) -> Grid:
        """Samples for drawing a plan. They can miss a peak, so judge no clearance by them.

        Args:
            chart: The plan's map.
            bounds_m: Its west, south, east and north edges.
            size: The number of samples along each side.
        """
        west_m, south_m, east_m, north_m = bounds_m
        easts_m = np.linspace(west_m, east_m, size)
        norths_m = np.linspace(south_m, north_m, size)
        return Grid(easts_m, norths_m, self.elevations_ft(*chart.lat_lon_deg(*np.meshgrid(easts_m, norths_m))))

    def cells(self, chart: Map, area: shapely.Geometry) -> Cells:
        """Every cell that touches an area.

        Args:
            chart: The map that the area is drawn on.
            area: A polygon, or several.
        """
        area = area.segmentize(_PROBE_STEP_M)
        probes_deg = chart.lat_lon_deg(*_probes_m(area).T)
        is_complete = bool(np.isfinite(self.elevations_ft(*probes_deg)).all())
        points_m = [np.empty((0, 2))]
        tops_ft = [np.empty(0)]
        reaches_m = [np.empty(0)]
        for tile in self._tiles_near(*probes_deg):
            columns, rows = touched_cells(_on_grid(tile, chart, area), tile.shape)
            if not len(rows):
                continue
            top_ft = heights_ft(tile)[rows, columns]
            is_void = np.isnan(top_ft)
            if is_complete and is_void.any():
                voids_deg = tile.lat_lon_deg(columns[is_void] + 0.5, rows[is_void] + 0.5)
                is_complete = bool(np.isfinite(self.elevations_ft(*voids_deg)).all())
            points_m.append(_centres_m(tile, chart, columns, rows)[~is_void])
            tops_ft.append(top_ft[~is_void])
            reaches_m.append(np.full(len(tops_ft[-1]), tile.cell_m / math.sqrt(2)))
        return Cells(np.concatenate(points_m), np.concatenate(tops_ft), np.concatenate(reaches_m), is_complete)

    def _tiles_near(self, lat_deg: np.ndarray, lon_deg: np.ndarray) -> list[Tile]:
        tiles = [tile for tile in self.tiles if len(lat_deg) and tile.is_near(lat_deg, lon_deg)]
        if (cells := sum(tile.file_cells for tile in tiles)) > MAX_CELLS_READ:
            raise InputError(
                f"the terrain files under the procedure have {cells:,} cells, over the limit of {MAX_CELLS_READ:,}; "
                "use a coarser grid"
            )
        return tiles


def read_terrain(file_or_folder: str | os.PathLike[str]) -> Terrain:
    """Open terrain on this computer. It needs the `terrain` extra.

    Args:
        file_or_folder: A GeoTIFF or an SRTM tile, or a folder with such files in it or in its own folders.
    """
    path = Path(file_or_folder).expanduser()
    endings = ", ".join(DRIVERS)
    with blame(str(file_or_folder)):
        if path.is_dir():
            found = (each for pattern in ("[!.]*", "[!.]*/[!.]*") for each in path.glob(pattern))
            paths = list(islice((each for each in found if driver_for(each) and each.is_file()), MAX_FILES + 1))
            if not paths:
                raise InputError(f"the folder has no terrain file ({endings})")
            if len(paths) > MAX_FILES:
                raise InputError(f"the folder has more than the limit of {MAX_FILES:,} terrain files")
        elif not path.is_file():
            raise InputError("no such file or folder on this computer")
        elif not driver_for(path):
            raise InputError(f"not a terrain file ({endings})")
        else:
            paths = [path]
    return Terrain(tuple(map(open_tile, sorted(paths))))


def _probes_m(area: shapely.Geometry) -> np.ndarray:
    """Points on the area's edge, and a lattice inside it."""
    west_m, south_m, east_m, north_m = area.bounds
    lattice_m = np.mgrid[west_m:east_m:_PROBE_STEP_M, south_m:north_m:_PROBE_STEP_M].reshape(2, -1)
    return np.concatenate([shapely.get_coordinates(area), lattice_m.T[shapely.contains_xy(area, *lattice_m)]])


def _on_grid(tile: Tile, chart: Map, area: shapely.Geometry) -> shapely.Geometry:
    return shapely.transform(
        area, lambda east_m, north_m: tile.columns_and_rows(*chart.lat_lon_deg(east_m, north_m)), interleaved=False
    )


def _centres_m(tile: Tile, chart: Map, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where cells lie on the map. Projecting each of a million would take seconds."""
    step = max(1, int(_EXACT_EVERY_M / tile.cell_m))
    left = columns.min()
    top = rows.min()
    knot_rows, knot_columns = np.mgrid[top : rows.max() + step + 1 : step, left : columns.max() + step + 1 : step] + 0.5
    knots_m = chart.points(*tile.lat_lon_deg(knot_columns.ravel(), knot_rows.ravel()))
    between = np.array([rows - top, columns - left]) / step
    return np.column_stack([map_coordinates(axis.reshape(knot_rows.shape), between, order=1) for axis in knots_m.T])
