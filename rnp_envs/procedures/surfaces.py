"""The formulas of the sloping surfaces. They follow the FAA's orders, so all is in feet.

`to_go_ft` runs back from the threshold along the final, and heights are above the threshold.
"""

import math
from dataclasses import dataclass

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.altitudes import EARTH_RADIUS_M
from rnp_envs.procedures.findings import CheckLimits
from rnp_envs.procedures.procedure import Runway
from rnp_envs.procedures.strips import Taper

FT_PER_NM = M_PER_NM / M_PER_FT
SURFACE_START_FT = 200.0  # before the threshold, for the visual and precision surfaces
VISUAL_TAPER = Taper((200 - 0.138 * SURFACE_START_FT) * M_PER_FT, -0.138)

# ILS and LPV: the edges of the W, X and Y surfaces. X and Y rise sideways.
W_TAPER = Taper(392.8 * M_PER_FT, -0.036)
_X_TAPER = Taper(678.496 * M_PER_FT, -0.10752)
Y_TAPER = Taper(969.696 * M_PER_FT, -0.15152)
_X_SLOPE = 4.0
_Y_SLOPE = 7.0
_W_ORIGIN_FT = 1154.0  # from where the glide path meets the ground

# RNP AR
_BUDGET_LOW_FT = 250.0  # the surface passes through the budget here and at the final approach fix
_LEAST_FAF_HEIGHT_FT = 500.0
_THREE_SIGMA_PER_RNP = 1.225
_FOUR_SIGMA = 4 / 3
_ANGLE_ERROR_DEG = 0.01


@dataclass(frozen=True)
class Slope:
    """A surface that is level with the threshold out to its origin, and rises from there."""

    origin_ft: float
    run_per_rise: float

    def height_ft(self, to_go_ft: np.ndarray | float) -> np.ndarray:
        return np.maximum(to_go_ft - self.origin_ft, 0.0) / self.run_per_rise

    def to_go_ft(self, height_ft: float) -> float:
        return self.origin_ft + height_ft * self.run_per_rise


def error_budget_ft(runway: Runway, height_ft: float, rnp_nm: float, deviation_c: float, limits: CheckLimits) -> float:
    """The clearance that an RNP AR final needs below its path, `deviation_c` from the standard temperature."""
    altitude_ft = runway.elevation_ft + height_ft
    gradient = _gradient(runway)
    along_track_ft = _THREE_SIGMA_PER_RNP * rnp_nm * FT_PER_NM * gradient
    waypoint_ft = limits.waypoint_error_ft * gradient
    altimeter_ft = -8.8e-8 * altitude_ft**2 + 6.5e-3 * altitude_ft + 50
    angle_ft = height_ft * (1 - math.tan(math.radians(runway.glide_angle_deg - _ANGLE_ERROR_DEG)) / gradient)
    temperature_ft = height_ft * deviation_c / (288 + deviation_c - 0.00099 * altitude_ft)
    random_ft = math.hypot(
        along_track_ft,
        waypoint_ft,
        limits.vertical_flight_error_ft,
        altimeter_ft,
        angle_ft,
        limits.altimeter_setting_error_ft,
    )
    return limits.body_geometry_ft - temperature_ft + _FOUR_SIGMA * random_ft


def rnp_ar_slope(runway: Runway, faf_height_ft: float, rnp_nm: float, deviation_c: float, limits: CheckLimits) -> Slope:
    high_ft = max(faf_height_ft, _LEAST_FAF_HEIGHT_FT)
    low_surface_ft, high_surface_ft = (
        height_ft - error_budget_ft(runway, height_ft, rnp_nm, deviation_c, limits)
        for height_ft in (_BUDGET_LOW_FT, high_ft)
    )
    run_per_rise = (high_ft - _BUDGET_LOW_FT) / _gradient(runway) / (high_surface_ft - low_surface_ft)
    low_to_go_ft = (_BUDGET_LOW_FT - runway.crossing_height_ft) / _gradient(runway)
    return Slope(low_to_go_ft - low_surface_ft * run_per_rise, run_per_rise)


def precision_slope(runway: Runway, limits: CheckLimits) -> Slope:
    """The W surface of an ILS or LPV final."""
    origin_ft = max(SURFACE_START_FT, _W_ORIGIN_FT - runway.crossing_height_ft / _gradient(runway))
    return Slope(origin_ft, limits.precision_slope_deg / runway.glide_angle_deg)


def side_rise_ft(to_go_ft: np.ndarray, aside_ft: np.ndarray) -> np.ndarray:
    """How far the X and Y surfaces are above the W surface."""
    w_edge_ft, x_edge_ft = (taper.half_width_m(-to_go_ft * M_PER_FT) / M_PER_FT for taper in (W_TAPER, _X_TAPER))
    in_x_ft = np.clip(aside_ft, w_edge_ft, x_edge_ft) - w_edge_ft
    return in_x_ft / _X_SLOPE + np.maximum(aside_ft - x_edge_ft, 0.0) / _Y_SLOPE


def earth_drop_ft(to_go_ft: np.ndarray) -> np.ndarray:
    """How far the Earth falls away below a straight surface."""
    return to_go_ft**2 * M_PER_FT / (2 * EARTH_RADIUS_M)


def flattening_deviation_c(faf_height_ft: float, angle_share: float) -> float:
    """The departure from the standard temperature at which a barometric path has only this share of its angle."""
    error_ft = (angle_share - 1) * faf_height_ft
    return (error_ft - 0.032 * faf_height_ft - 4.9) / (0.19 + 0.0038 * faf_height_ft)


def _gradient(runway: Runway) -> float:
    return math.tan(math.radians(runway.glide_angle_deg))
