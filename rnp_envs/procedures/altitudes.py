"""The altitudes that a procedure asks for at its fixes, which the checks without flying share."""

import math
from collections.abc import Sequence
from itertools import accumulate

from rnp_envs.flight.units import M_PER_FT, Amount
from rnp_envs.procedures.procedure import Procedure, Runway

EARTH_RADIUS_M = 6_371_000.0


def glide_path_ft(runway: Runway, to_go_m: Amount) -> Amount:
    """The altitude of the vertical path. A barometric one follows the Earth, which falls away under a straight one."""
    rise_ft = to_go_m / M_PER_FT * math.tan(math.radians(runway.glide_angle_deg))
    if runway.straight_slope:
        rise_ft = rise_ft + to_go_m**2 / (2 * EARTH_RADIUS_M) / M_PER_FT
    return runway.elevation_ft + runway.crossing_height_ft + rise_ft


def glide_path_to_go_m(runway: Runway, altitude_ft: float) -> float:
    """How far from the threshold the vertical path has an altitude; zero if that is below the crossing height."""
    rise_m = max(altitude_ft - glide_path_ft(runway, 0.0), 0.0) * M_PER_FT
    slope = math.tan(math.radians(runway.glide_angle_deg))
    curve = 2 * rise_m / EARTH_RADIUS_M if runway.straight_slope else 0.0
    return 2 * rise_m / (slope + math.sqrt(slope**2 + curve))


def published_floors_ft(procedure: Procedure) -> list[float | None]:
    """At each fix, the highest minimum altitude from there on, since an approach does not climb."""
    minimums_ft = [-math.inf if fix.min_altitude_ft is None else fix.min_altitude_ft for fix in procedure.fixes]
    return [None if math.isinf(floor_ft) else floor_ft for floor_ft in accumulate(minimums_ft[::-1], max)][::-1]


def lowest_altitudes_ft(procedure: Procedure, to_go_m: Sequence[float]) -> list[float]:
    """The lowest that each fix can be crossed: its floor, and no lower than the glide path or its start."""
    runway = procedure.runway
    faf = procedure.faf_index
    lowest_ft = [
        glide_path_ft(runway, to_go_m[max(index, faf)]) if runway else procedure.terrain_ft
        for index in range(len(to_go_m))
    ]
    lowest_ft[0] = max(lowest_ft[0], procedure.entry.altitude_ft or -math.inf)
    floors_ft = published_floors_ft(procedure)
    return [low if floor is None else max(low, floor) for low, floor in zip(lowest_ft, floors_ft, strict=True)]
