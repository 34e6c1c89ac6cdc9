"""How much track a descent needs, which decides how long a hold or a procedure turn must be."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.drawing.flyer import Flyer
from rnp_envs.procedures.geometry import Point
from rnp_envs.procedures.procedure import Fix, Leg, Runway


class DescentRoom:
    """What the constraints ask of the descent, with distances straight from fix to fix."""

    def __init__(
        self,
        fixes: list[Fix],
        points: list[Point],
        legs: Sequence[Leg],
        runway: Runway | None,
        entry_ft: float,
        flyer: Flyer,
    ) -> None:
        self._m_per_ft = M_PER_NM / flyer.descent_ft_per_nm
        self._along_m = list(accumulate((math.dist(*pair) for pair in pairwise(points)), initial=0.0))
        self._floors_ft = [entry_ft, *(fix.min_altitude_ft or -math.inf for fix in fixes[1:])]
        self._ceilings_ft = [fix.max_altitude_ft or math.inf for fix in fixes]
        if runway:
            faf = [leg.segment for leg in legs].index("final")
            path_ft = glide_path_ft(runway, self._along_m[-1] - self._along_m[faf])
            self._ceilings_ft[faf:] = [path_ft] + [math.inf] * (len(legs) - faf)

    def shortfall_m(self, start: int, end: int, since: int = 0) -> float:
        """The least distance from one fix to another, given the minimums from fix `since` on and the maximums after."""
        before = zip(self._floors_ft[since : start + 1], self._along_m[since:], strict=False)
        after = zip(self._ceilings_ft[end:], self._along_m[end:], strict=True)
        lowest_m = max(low_ft * self._m_per_ft + at_m - self._along_m[start] for low_ft, at_m in before)
        highest_m = min(high_ft * self._m_per_ft + at_m - self._along_m[end] for high_ft, at_m in after)
        return max(lowest_m - highest_m, 0.0)
