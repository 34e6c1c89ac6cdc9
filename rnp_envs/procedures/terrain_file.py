"""One GeoTIFF or SRTM file: where it lies, and its heights. Only this module uses rasterio."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from pyproj import CRS, Transformer

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.files import blame

MAX_CELLS = 150_000_000  # a one-degree tile at a third of an arc-second has 117 million

# Naming the driver keeps out the formats that point to other files or to servers.
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".hgt": "SRTMHGT", ".hgt.zip": "SRTMHGT"}

_GDAL_SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",  # files beside the one named could point anywhere too
    "GDAL_CACHEMAX": 32_000_000,
}

_MAX_KEPT_CELLS = 16_000_000
_FINEST_CELL_M = 32.0  # a little over one arc-second
_CELLS_PER_READ = 2_000_000
_TILES_IN_MEMORY = 6
_EARTHS_HEIGHTS_FT = (-1500, 29_100)  # any other value marks a void
_M_PER_DEG = 60 * M_PER_NM
_US_SURVEY_FOOT_M = 1200 / 3937
_UNITS_M = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), M_PER_FT),
    **dict.fromkeys(("us survey foot", "us-ft", "ftus"), _US_SURVEY_FOOT_M),
}


@dataclass(frozen=True)
class Tile:
    """A file's grid as it is kept: `pooling` by `pooling` of its cells make one, as high as their highest."""

    path: Path
    shape: tuple[int, int]
    pooling: int
    cell_m: float  # the longer side
    unit_m: float
    bounds_deg: tuple[float, float, float, float]  # west, south, east, north; east may pass 180
    is_geographic: bool
    from_wgs84: Transformer = field(compare=False)
    from_grid: np.ndarray = field(compare=False)  # the affine map from columns and rows to the file's coordinates
    opening: UUID = field(default_factory=uuid4)  # so that a worker's copies share one grid in memory

    @property
    def file_cells(self) -> int:
        return math.prod(self.shape) * self.pooling**2

    def is_near(self, lat_deg: np.ndarray, lon_deg: np.ndarray) -> bool:
        """Whether the box around these places, which span less than a hemisphere, meets the tile's."""
        west, south, east, north = self.bounds_deg
        lon_deg = _near_deg(lon_deg, _near_deg(lon_deg[0], (west + east) / 2))
        return lat_deg.min() <= north and lat_deg.max() >= south and lon_deg.min() <= east and lon_deg.max() >= west

    def columns_and_rows(self, lat_deg: np.ndarray, lon_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whole numbers are the edges of cells."""
        x, y = self.from_wgs84.transform(lon_deg, lat_deg)
        if self.is_geographic:
            x = _near_deg(x, (self.bounds_deg[0] + self.bounds_deg[2]) / 2)
        return _mapped(np.linalg.inv(self.from_grid), x, y)

    def lat_lon_deg(self, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lon_deg, lat_deg = self.from_wgs84.transform(*_mapped(self.from_grid, columns, rows), direction="INVERSE")
        return lat_deg, lon_deg


def driver_for(path: Path) -> str | None:
    return next((driver for ending, driver in DRIVERS.items() if path.name.lower().endswith(ending)), None)


def open_tile(path: Path) -> Tile:
    """Read the header alone."""
    with _dataset(path) as dataset:
        cells = dataset.width * dataset.height
        if cells > MAX_CELLS:
            raise InputError(f"{cells:,} cells, over the limit of {MAX_CELLS:,}; crop it to the procedure")
        if dataset.count != 1 or dataset.dtypes[0] == "uint8" or "complex" in dataset.dtypes[0]:
            raise InputError("a picture, not a grid of elevations")
        crs = CRS.from_user_input(dataset.crs) if dataset.crs else None
        if crs is None or not crs.geodetic_crs or dataset.transform.is_identity or dataset.transform.is_degenerate:
            raise InputError("the file does not say where it lies; save it with its coordinate system")
        cell_m = max(dataset.res) * (_M_PER_DEG if crs.is_geographic else crs.axis_info[0].unit_conversion_factor)
        pooling = max(int(_FINEST_CELL_M / cell_m), math.ceil(math.sqrt(cells / _MAX_KEPT_CELLS)))
        pooling = min(pooling, max(dataset.shape))
        from_wgs84 = Transformer.from_crs("EPSG:4326", crs.to_2d(), always_xy=True)
        left, bottom, right, top = dataset.bounds
        box = min(left, right), min(bottom, top), max(left, right), max(bottom, top)
        west, south, east, north = from_wgs84.transform_bounds(*box, direction="INVERSE")
        return Tile(
            path,
            shape=(math.ceil(dataset.height / pooling), math.ceil(dataset.width / pooling)),
            pooling=pooling,
            cell_m=cell_m * pooling,
            unit_m=_vertical_unit_m(crs, dataset.units[0]),
            bounds_deg=(west, south, east if east > west else east + 360, north),
            is_geographic=crs.is_geographic,
            from_wgs84=from_wgs84,
            from_grid=np.reshape(tuple(dataset.transform), (3, 3)) @ np.diag([pooling, pooling, 1]),
        )


@lru_cache(maxsize=_TILES_IN_MEMORY)
def heights_ft(tile: Tile) -> np.ndarray:
    """The whole grid, with NaN for a void."""
    pooling = tile.pooling
    grid_ft = np.empty(tile.shape, dtype=np.float32)
    with _dataset(tile.path) as dataset:
        step = max(1, _CELLS_PER_READ // (dataset.width * pooling))
        for row in range(0, tile.shape[0], step):
            window = (row * pooling, min((row + step) * pooling, dataset.height)), (0, dataset.width)
            band = dataset.read(1, window=window, masked=True, out_dtype="float32").filled(np.nan)
            with np.errstate(over="ignore"):
                band = (band * dataset.scales[0] + dataset.offsets[0]) * (tile.unit_m / M_PER_FT)
            band[(band < _EARTHS_HEIGHTS_FT[0]) | (band > _EARTHS_HEIGHTS_FT[1])] = np.nan
            if pooling > 1:
                for axis, length in enumerate(band.shape):
                    band = np.maximum.reduceat(band, np.arange(0, length, pooling), axis=axis)
            grid_ft[row : row + step] = band
    return grid_ft


def touched_cells(outline: Any, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The columns and rows of the cells that a polygon, drawn in columns and rows, touches."""
    from rasterio import Affine, features

    left, top, right, bottom = np.clip(np.floor(outline.bounds) + np.array([0, 0, 1, 1]), 0, shape[::-1] * 2).astype(
        int
    )
    if left == right or top == bottom:
        return np.empty(0, dtype=int), np.empty(0, dtype=int)
    # With a spare row and column the map is never the identity, which rasterio warns of.
    corner = Affine.translation(left - 1, top - 1)
    mask = features.geometry_mask(
        [outline], (bottom - top + 1, right - left + 1), corner, all_touched=True, invert=True
    )
    rows, columns = np.nonzero(mask[1:, 1:])
    return columns + left, rows + top


@contextmanager
def _dataset(path: Path) -> Iterator[Any]:
    try:
        import rasterio
    except ImportError:
        raise InputError("terrain needs rasterio: pip install 'drl-rnp[terrain]'") from None
    with blame(str(path)), rasterio.Env(**_GDAL_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        try:
            with rasterio.open(path.resolve(), driver=driver_for(path)) as dataset:
                yield dataset
        except rasterio.errors.RasterioError:
            raise InputError("damaged, or neither a GeoTIFF nor an SRTM tile named like N46W115.hgt") from None


def _vertical_unit_m(crs: CRS, band_unit: str | None) -> float:
    if band_unit:
        if band_unit.lower() not in _UNITS_M:
            raise InputError(f"its heights are in {band_unit[:20]!r}, not metres or feet")
        return _UNITS_M[band_unit.lower()]
    if crs.is_compound:
        return crs.axis_info[-1].unit_conversion_factor
    if crs.is_projected and crs.axis_info[0].unit_conversion_factor != 1:
        raise InputError("its map is in feet and its heights have no unit; set the band's unit to ft or m")
    return 1.0


def _mapped(affine: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second, _ = affine @ [x, y, np.ones(len(x))]
    return first, second


def _near_deg(lon_deg: np.ndarray, centre_deg: float | np.ndarray) -> np.ndarray:
    """The same longitudes, within 180 degrees of a centre."""
    return lon_deg - 360 * np.round((lon_deg - centre_deg) / 360)
