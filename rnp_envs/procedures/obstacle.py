"""What an obstacle is, whichever file it came from."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rnp_envs.errors import InputError
from rnp_envs.procedures.altitudes import EARTH_RADIUS_M

TERRAIN = "terrain"  # the kind of a cell of a terrain grid
DISMANTLED = ("D", "DISMANTLED")  # as an action code

# The FAA's accuracy codes. An unknown accuracy (9, I or blank) is taken as 4D, that of an obstacle not surveyed.
_HORIZONTAL_FT = {"1": 20, "2": 50, "3": 100, "4": 250, "5": 500, "6": 1000, "7": 3038, "8": 6076, "9": 250, "": 250}
_VERTICAL_FT = {"A": 3, "B": 10, "C": 20, "D": 50, "E": 125, "F": 250, "G": 500, "H": 1000, "I": 50, "": 50}


class Obstacle(NamedTuple):
    name: str
    kind: str
    lat_deg: float
    lon_deg: float
    top_ft: float  # above sea level, as listed
    horizontal_allowance_ft: float = 0.0  # how far from there it may really stand
    vertical_allowance_ft: float = 0.0  # how much higher it may really be

    @property
    def assessed_top_ft(self) -> float:
        return self.top_ft + self.vertical_allowance_ft

    @property
    def label(self) -> str:
        """How a sentence names it."""
        if self.kind == TERRAIN:
            return f"Terrain of {self.top_ft:,.0f} ft at {self.name}"
        kind = f"{self.kind.lower()}, " if self.kind else ""
        allowance = f" plus {self.vertical_allowance_ft:,.0f} for accuracy" if self.vertical_allowance_ft else ""
        return f"Obstacle {self.name} ({kind}{self.top_ft:,.0f} ft{allowance})"


def terrain_cell(lat_deg: float, lon_deg: float, top_ft: float) -> Obstacle:
    """A piece of ground, named for where it is."""
    latitude = f"{abs(lat_deg):.5f} {'S' if lat_deg < 0 else 'N'}"
    longitude = f"{abs(lon_deg):.5f} {'W' if lon_deg < 0 else 'E'}"
    return Obstacle(f"{latitude} {longitude}", TERRAIN, float(lat_deg), float(lon_deg), float(top_ft))


def places_deg(obstacles: Sequence[Obstacle]) -> tuple[np.ndarray, np.ndarray]:
    """Their latitudes and longitudes."""
    lats_deg = np.array([each.lat_deg for each in obstacles], dtype=float)
    return lats_deg, np.array([each.lon_deg for each in obstacles], dtype=float)


def rough_distances_m(lat_deg: float, lon_deg: float, lats_deg: np.ndarray, lons_deg: np.ndarray) -> np.ndarray:
    """From one place to many, on a sphere, which is quick enough to sift a whole country's obstacles."""
    lat_rad = np.radians(lat_deg)
    lats_rad = np.radians(lats_deg)
    across = np.cos(lat_rad) * np.cos(lats_rad) * np.cos(np.radians(lons_deg - lon_deg))
    return EARTH_RADIUS_M * np.arccos(np.clip(np.sin(lat_rad) * np.sin(lats_rad) + across, -1, 1))


@cache
def coded_allowances_ft(accuracy: str) -> tuple[float, float]:
    """The horizontal and vertical allowances of an accuracy code such as 4D."""
    code = "".join(accuracy.upper().split())
    letter = code.lstrip("123456789")
    digit = code.removesuffix(letter)
    if digit not in _HORIZONTAL_FT or letter not in _VERTICAL_FT:
        raise InputError(f"accuracy {accuracy[:20]!r} is not an FAA code such as 4D")
    return _HORIZONTAL_FT[digit], _VERTICAL_FT[letter]
