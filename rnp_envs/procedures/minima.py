"""How low an approach may go, and in what cold. Every result is an estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.altitudes import glide_path_ft, glide_path_to_go_m
from rnp_envs.procedures.finals import FinalSurfaces, LevelFinal, Minimum, PrecisionFinal, RnpArFinal, faf_height_ft
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits, Finding, Grade
from rnp_envs.procedures.missed_surface import MissedArea, MissedSurface
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.obstacles import beneath_barometric_legs
from rnp_envs.procedures.procedure import Procedure, Runway
from rnp_envs.procedures.site import Site
from rnp_envs.procedures.surfaces import SURFACE_START_FT, VISUAL_TAPER, Slope, flattening_deviation_c
from rnp_envs.procedures.terrain import Terrain

_CODED_AGREEMENT_FT = 20.0  # minima are rounded by up to this
_COLDEST_C = -60.0  # that any result is given for


@dataclass(frozen=True)
class VisualSegment:
    """The ground between the decision and the threshold, against the surfaces that visibility minima rest on."""

    method: str
    controlling: Obstacle | None  # None if nothing pierces the lower surface
    pierced_slope: float | None  # the steeper of the surfaces that it pierces
    finding: Finding


@dataclass(frozen=True)
class ColdLimit:
    method: str
    temperature_c: float  # at the airport
    controlled_by: str


@dataclass(frozen=True)
class Minima:
    """The first fields are those of the line that is flown. A procedure without a runway has none."""

    decision_altitude_ft: float | None = None  # for LNAV, the minimum descent altitude
    decision_height_ft: float | None = None
    controlled_by: str = "The procedure leads to no runway."
    controlling: Obstacle | None = None
    method: str = ""
    coded_ft: float | None = None
    is_assessed: bool = False
    lines: tuple[Minimum, ...] = ()  # each published RNP, or ILS, LPV and LNAV, before the missed approach
    visual: VisualSegment | None = None
    missed: MissedSurface | None = None
    cold: ColdLimit | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def lnav_minimum_ft(self) -> float | None:
        return next((line.altitude_ft for line in self.lines if line.name == "LNAV"), None)

    @property
    def coldest_safe_c(self) -> float | None:
        return self.cold.temperature_c if self.cold else None


def assess_minima(
    procedure: Procedure,
    obstacles: Sequence[Obstacle] | None = None,
    terrain: Terrain | None = None,
    limits: CheckLimits = DEFAULT_LIMITS,
    temperature_c: float | None = None,
) -> Minima:
    """Estimate the minima. With no data they are the method's floor, and are marked as not assessed.

    Args:
        procedure: As published or drawn. Its final's RNP chooses among its lines of minima.
        obstacles: From `read_obstacles`.
        terrain: From `read_terrain`.
        limits: The methods' constants.
        temperature_c: At the airport. An RNP AR minimum is for this or the design's cold day, whichever is colder.
    """
    return assess_site(Site(procedure, obstacles, terrain, limits, temperature_c))


def assess_site(site: Site) -> Minima:
    procedure = site.procedure
    runway = procedure.runway
    if runway is None:
        return Minima()
    finals, flown = _finals(site, runway)
    lowest, *others = (final.minimum() for final in finals)
    lines = (replace(lowest, coded_ft=procedure.decision_altitude_ft), *others)
    line = lines[flown]
    faf_ft = glide_path_ft(runway, site.faf_to_go_m)
    missed = None
    if site.has_data and line.altitude_ft < faf_ft:
        missed = MissedArea(site, line.altitude_ft, finals[flown].climb_start).assess(faf_ft)
        if missed.decision_altitude_ft > line.altitude_ft:
            line = replace(
                line,
                method=missed.method,
                altitude_ft=missed.decision_altitude_ft,
                height_ft=missed.decision_altitude_ft - runway.elevation_ft,
                controlling=missed.controlling,
                is_within_grid_error=False,
            )
    visual = _visual_segment(site, runway, line) if site.has_data else None
    cold = _cold_limit(site, runway)
    controlled_by = _controlled_by(site, line)
    findings = [_judge_minimum(site, runway, line, faf_ft, controlled_by)]
    findings += [part.finding for part in (visual, missed) if part]
    findings += _judge_cold(site, runway, cold)
    if site.has_data and procedure.guidance == "lnav":
        reason = "The sloping surface of an LNAV/VNAV line is not modelled; the minimum is that of LNAV."
        findings.append(Finding("Baro-VNAV surface", runway.name, "not assessed", None, None, "ft", reason))
    return Minima(
        line.altitude_ft,
        line.height_ft,
        controlled_by,
        line.controlling,
        line.method,
        line.coded_ft,
        line.is_assessed,
        lines,
        visual,
        missed,
        cold,
        tuple(findings),
    )


def _finals(site: Site, runway: Runway) -> tuple[list[FinalSurfaces], int]:
    """Each line of minima from the lowest, and which of them is flown."""
    procedure = site.procedure
    if procedure.rnp_ar:
        flown_nm = procedure.legs[-1].rnp_nm
        rnps_nm = sorted({flown_nm, *procedure.rnp_lines_nm})
        return [RnpArFinal(site, runway, rnp_nm) for rnp_nm in rnps_nm], rnps_nm.index(flown_nm)
    finals: list[FinalSurfaces] = [PrecisionFinal(site, runway)] if site.has_own_slope else []
    if procedure.guidance != "ils":
        finals.append(LevelFinal(site, runway))
    return finals, 0


def _controlled_by(site: Site, line: Minimum) -> str:
    if line.controlling:
        return line.controlling.label
    floor = f"The method's floor of {line.height_ft:,.0f} ft"
    return floor if site.has_data else f"{floor}; nothing was assessed, since no obstacles or terrain were given"


def _judge_minimum(site: Site, runway: Runway, line: Minimum, faf_ft: float, controlled_by: str) -> Finding:
    reason = f"The {line.name} minimum is estimated at {line.altitude_ft:,.0f} ft"
    limit_ft = runway.elevation_ft + site.limits.design_minimum_height_ft
    if line.coded_ft is not None:
        reason += f", against {line.coded_ft:,.0f} ft coded"
        limit_ft = line.coded_ft + _CODED_AGREEMENT_FT
    reason += f". What controls it: {controlled_by}."
    verdict: Grade = "pass"
    if line.controlling and line.altitude_ft >= faf_ft:
        verdict = "fail"
        limit_ft = faf_ft
        reason = f"{controlled_by} is too high: it leaves no {line.name} minimum below the final approach fix."
    elif line.is_within_grid_error:
        verdict = "caution"
        reason += " It pierces the surface by less than the grid's error."
    elif line.controlling and line.altitude_ft > limit_ft:
        verdict = "caution"
    elif not line.is_assessed:
        verdict = "not assessed"
        if site.has_data:
            reason += " The data does not cover the whole final."
    return Finding("minima", runway.name, verdict, line.altitude_ft, limit_ft, "ft", reason)


def _visual_segment(site: Site, runway: Runway, line: Minimum) -> VisualSegment:
    limits = site.limits
    tops = site.tops_in(*(replace(site.strips[index], taper=VISUAL_TAPER, lead_m=0.0) for index in site.final_indices))
    to_go_m = -tops.points["station_m"]
    tops = tops.where(
        (to_go_m >= SURFACE_START_FT * M_PER_FT) & (to_go_m <= glide_path_to_go_m(runway, line.altitude_ft))
    )
    heights_ft = tops.points["top_ft"] - runway.elevation_ft
    method = f"Estimate by the FAA's {limits.visual_slope:g}:1 and {limits.night_visual_slope:g}:1 visual surfaces"
    for run_per_rise, effect in (
        (limits.night_visual_slope, "may bar landings at night"),
        (limits.visual_slope, "raises the visibility needed"),
    ):
        pierces_ft = heights_ft - Slope(SURFACE_START_FT, run_per_rise).height_ft(tops.to_go_ft)
        if (pierce_ft := float(pierces_ft.max(initial=0.0))) > 0:
            at = pierces_ft.argmax()
            obstacle = site.obstacle(tops.points[at])
            if tops.is_terrain[at] and pierce_ft <= limits.terrain_error_ft:
                effect = "is less than the grid's error"
            reason = f"{obstacle.label} pierces the {run_per_rise:g}:1 surface by {pierce_ft:,.0f} ft, which {effect}."
            finding = Finding("visual segment", runway.name, "caution", pierce_ft, 0.0, "ft", reason)
            return VisualSegment(method, obstacle, run_per_rise, finding)
    verdict: Grade = "pass" if site.is_covered(tops) else "not assessed"
    reason = f"Nothing in the data pierces the {limits.visual_slope:g}:1 surface."
    return VisualSegment(method, None, None, Finding("visual segment", runway.name, verdict, None, 0.0, "ft", reason))


def _cold_limit(site: Site, runway: Runway) -> ColdLimit | None:
    """The warmest of the temperatures at which the path gets too flat, or something comes within its tolerance."""
    share = site.limits.coldest_angle_share
    deviations_c: list[tuple[float, str]] = []
    if not site.has_own_slope:
        cause = f"The glide angle falls to {share * runway.glide_angle_deg:.2f}°"
        deviations_c.append((flattening_deviation_c(faf_height_ft(site, runway), share), cause))
    one_degree_colder = Atmosphere(-1.0, runway.elevation_ft)
    for beneath in beneath_barometric_legs(site):
        if len(beneath.points):
            loss_ft_per_c = beneath.indicated_ft - one_degree_colder.true_ft(beneath.indicated_ft)
            spare_c = (beneath.indicated_ft - beneath.top_ft - beneath.tolerance_ft) / np.maximum(loss_ft_per_c, 1e-9)
            at = spare_c.argmin()
            cause = f"{site.obstacle(beneath.points[at]).label} comes within a flight's tolerance"
            deviations_c.append((-max(float(spare_c[at]), 0.0), cause))
    if not deviations_c:
        return None
    deviation_c, cause = max(deviations_c)
    temperature_c = _standard_c(runway) + deviation_c
    if temperature_c < _COLDEST_C:
        temperature_c = _COLDEST_C
        cause = "Nothing sets a limit above this"
    method = "Estimate for an altimeter that is not corrected for temperature"
    return ColdLimit(method if site.has_data else f"{method}; no clearance was assessed", temperature_c, cause)


def _judge_cold(site: Site, runway: Runway, cold: ColdLimit | None) -> list[Finding]:
    if cold is None or site.temperature_c is None:
        return []
    verdict: Grade = "caution" if site.temperature_c < cold.temperature_c else "pass"
    reason = f"The coldest safe temperature is estimated at {cold.temperature_c:.0f} °C. {cold.controlled_by}."
    return [Finding("temperature", runway.name, verdict, site.temperature_c, cold.temperature_c, "°C", reason)]


def _standard_c(runway: Runway) -> float:
    return -Atmosphere.reported(0.0, runway.elevation_ft).deviation_c
