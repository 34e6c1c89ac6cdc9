"""What is found out about a procedure without flying it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT
from rnp_envs.procedures.checks import check_geometry
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding
from rnp_envs.procedures.minima import Minima, assess_site
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.obstacle_file import read_obstacles
from rnp_envs.procedures.obstacles import ObstacleAssessment, assess_legs
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.site import Site
from rnp_envs.procedures.terrain import Terrain, read_terrain

_AIMING_POINT_M = 290.0  # past the threshold, where a 3-degree path from 50 ft meets the runway
_FLARE_S = 2.0  # floated on from there
_TURN_OVER_APPROACH_KT = 5.0


@dataclass(frozen=True)
class Surroundings:
    """What lies under a procedure. What is None is not assessed."""

    obstacles: Sequence[Obstacle] | None = None
    terrain: Terrain | None = None

    @classmethod
    def read(cls, obstacles: Path | None, terrain: Path | None) -> Surroundings:
        return cls(read_obstacles(obstacles) if obstacles else None, read_terrain(terrain) if terrain else None)


@dataclass(frozen=True)
class DeskCheck:
    """`findings` holds all of them, those on the clearance and the minima included."""

    limits: CheckLimits
    surroundings: Surroundings
    findings: Sequence[Finding]
    clearance: ObstacleAssessment
    minima: Minima


def check_at_desk(
    procedure: Procedure,
    aircraft: AircraftType,
    surroundings: Surroundings,
    conditions: Conditions,
    limits: CheckLimits = DEFAULT_LIMITS,
) -> DeskCheck:
    """Check the geometry and the constraints, clear the ground, and estimate the minima.

    Args:
        procedure: As published.
        aircraft: It fills the limits that are None.
        surroundings: The obstacles and the terrain.
        conditions: Their temperature and their heaviest weight count.
        limits: Of the checks.
    """
    own = _abilities(aircraft, conditions.weight_lb or aircraft.max_landing_weight_lb)
    limits = replace(limits, **{name: value for name, value in own.items() if getattr(limits, name) is None})
    site = Site(procedure, surroundings.obstacles, surroundings.terrain, limits, conditions.temperature_c)
    clearance = assess_legs(site)
    minima = assess_site(site)
    findings = [*check_geometry(procedure, limits), *clearance.findings, *minima.findings]
    return DeskCheck(limits, surroundings, findings, clearance, minima)


def _abilities(aircraft: AircraftType, weight_lb: float) -> dict[str, Any]:
    """The most that a type can do, so that a check which it fails is evidence."""
    slowest_kt, fastest_kt = aircraft.speed_range_kt(weight_lb)
    most_drag = aircraft.zero_drag(aircraft.landing_stage, gear=1.0, speedbrake=1.0)
    return {
        "aircraft_category": aircraft.category,
        "slowest_speed_kt": round(slowest_kt, 1),
        "fastest_speed_kt": fastest_kt,
        "turn_speed_kt": round(slowest_kt + _TURN_OVER_APPROACH_KT, 1),
        "idle_descent_percent": round(100 * float(aircraft.idle_gradient(most_drag, slowest_kt, 0.0, weight_lb)), 1),
        "glide_angle_deg": aircraft.max_glide_angle_deg,
        "touchdown_distance_m": round(_AIMING_POINT_M + _FLARE_S * slowest_kt * FPS_PER_KT * M_PER_FT),
        "braking_mps2": aircraft.braking_mps2,
        "pilot_ceiling_ft": aircraft.ceiling_ft,
    }
