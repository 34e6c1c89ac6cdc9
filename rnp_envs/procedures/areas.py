"""Protection areas: the ground either side of the legs that must be clear of obstacles.

The half-width is 1.5 x RNP plus a buffer (the paper's Eq. 8), and its outer half is the secondary area. Around the
final approach fix (FAF) the edge closes at 30 degrees to the track. RNP AR has 2 x RNP and no secondary area.
The outside of a corner is rounded, which approximates the wind spirals of a full design.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.geometry import Point, Shape, distances_to_go_m
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM, Procedure
from rnp_envs.procedures.strips import Strip, Taper, polygon, strips_along

_BUFFER_NM = 1.0
_FINAL_BUFFER_NM = 0.5
_TAPER = math.tan(math.radians(30))


class ProtectionArea:
    """The area around `shapes`, the procedure's legs as `draw_legs` gives them."""

    def __init__(self, procedure: Procedure, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        self._legs = procedure.legs
        self.primary_share = 1.0 if procedure.rnp_ar else 0.5  # of the half-width

        legs = procedure.legs
        to_go_m = distances_to_go_m(shapes)
        faf = procedure.faf_index
        faf_width_m = _width_m(legs[faf].rnp_nm if faf < len(legs) else DEFAULT_RNP_NM["final"], _BUFFER_NM)

        # For each leg: the tapering edge's half-width at its start, and the least and most that the leg allows.
        self._widths_m: list[tuple[float, float, float]] = []
        for index, leg in enumerate(legs):
            if procedure.rnp_ar:
                least_m = most_m = 2 * leg.rnp_nm * M_PER_NM
            elif index < faf:
                most_m = _width_m(leg.rnp_nm, _BUFFER_NM)
                least_m = min(most_m, faf_width_m)
            else:
                least_m = _width_m(leg.rnp_nm, _FINAL_BUFFER_NM)
                most_m = max(least_m, faf_width_m)
            self._widths_m.append((faf_width_m + (to_go_m[index] - to_go_m[faf]) * _TAPER, least_m, most_m))

    def half_width_m(self, leg_index: int, along_leg_m: float) -> float:
        """From the track to the outer edge."""
        start_m, least_m, most_m = self._widths_m[leg_index]
        width_m = start_m - along_leg_m * _TAPER
        return most_m if width_m > most_m else least_m if width_m < least_m else width_m

    def margin_m(self, leg_index: int, along_leg_m: float, cross_track_m: float) -> float:
        """How far a point is inside the outer edge. Behind its leg's start, it may be in an earlier leg's area."""
        half_width_m = self.half_width_m(leg_index, along_leg_m)
        if along_leg_m >= 0:
            return half_width_m - abs(cross_track_m)
        margin_m = half_width_m - math.hypot(along_leg_m, cross_track_m)
        if leg_index:
            earlier = self._shapes[leg_index - 1]
            along_m, offset_m = earlier.locate(*self._shapes[leg_index].point(along_leg_m, cross_track_m))
            if along_m <= earlier.length_m:
                return max(margin_m, self.margin_m(leg_index - 1, along_m, offset_m))
        return margin_m

    def strips(self, lead_share: float = 0.0) -> list[Strip]:
        """Each leg's area, starting `lead_share` of its RNP before its first fix."""
        tapers = [
            Taper(start_m - to_go_m * _TAPER, -_TAPER, least_m, most_m)
            for (start_m, least_m, most_m), to_go_m in zip(
                self._widths_m, distances_to_go_m(self._shapes), strict=False
            )
        ]
        return [
            replace(strip, lead_m=lead_share * leg.rnp_nm * M_PER_NM)
            for strip, leg in zip(strips_along(self._shapes, tapers), self._legs, strict=True)
        ]

    def outline(self) -> list[Point]:
        """The outer edge of the whole area: a closed ring on the map."""
        return list(polygon(self.strips()).exterior.coords)

    def primary_outline(self) -> list[Point]:
        """The outer edge of the primary area. For RNP AR it is the whole area's."""
        return list(polygon(self.strips(), self.primary_share).exterior.coords)

    def clearance_share(self, offset_share: np.ndarray) -> np.ndarray:
        """How much of the clearance is needed, this far towards the edge: all in the primary area, then less."""
        return np.where(offset_share <= self.primary_share, 1.0, 2 * (1 - offset_share))


def _width_m(rnp_nm: float, buffer_nm: float) -> float:
    return (1.5 * rnp_nm + buffer_nm) * M_PER_NM
