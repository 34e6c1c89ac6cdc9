"""A procedure from above and from the side, for the reports and for the frames that an env renders."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.geometry import Line
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.text import printable

FLOWN = "#1769aa"
INK = "#22282e"
LIMIT = "#b3541e"
AREA = "#edf1f5"
PRIMARY_AREA = "#d8e1ea"
GROUND = "#d9cdb8"

_MOST_LABELS = 16  # more fix names than this would hide each other


def write_label(axes: Axes, text: str, at: tuple[float, float], offset_pt: tuple[float, float], **style: Any) -> None:
    """Users' text at a point, never read as mathtext."""
    halo = [withStroke(linewidth=2, foreground="white")]
    style = {"fontsize": 8, "color": INK, "ha": "center", "va": "center", "zorder": 6, "path_effects": halo, **style}
    axes.annotate(
        printable(text)[:24], at, offset_pt, textcoords="offset points", parse_math=False, annotation_clip=True, **style
    )


def plan_nm(path: Path, flight: Flight) -> tuple[Series, Series]:
    """East and north of the last fix."""
    east_nm, north_nm = path.chart.points(flight["lat_deg"].tolist(), flight["lon_deg"].tolist()).T / M_PER_NM
    return east_nm, north_nm


def to_go_nm(path: Path, along_m: Any) -> Any:
    return (path.length_m - np.asarray(along_m)) / M_PER_NM


def draw_plan(axes: Axes, procedure: Procedure, path: Path) -> None:
    """The protection area, the legs, the fixes and the runway."""
    area = ProtectionArea(procedure, path.legs)
    if not procedure.rnp_ar:
        axes.fill(
            *np.transpose(area.outline()) / M_PER_NM, fc=AREA, alpha=0.6, ec="#b8c4d0", lw=0.6, label="Secondary area"
        )
    axes.fill(*np.transpose(area.primary_outline()) / M_PER_NM, fc=PRIMARY_AREA, alpha=0.75, label="Primary area")
    legs = [leg.point(along_m) for leg in path.legs for along_m in np.linspace(0, leg.length_m, 40)]
    axes.plot(*np.transpose(legs) / M_PER_NM, color=INK, lw=0.8, ls="--", zorder=3, label="Legs")
    fixes_nm = np.array([path.chart.point(fix.lat_deg, fix.lon_deg) for fix in procedure.fixes]) / M_PER_NM
    axes.plot(
        *fixes_nm[labelled_fixes(procedure)].T,
        ls="",
        marker=(4, 1, 0),
        ms=10,
        color=INK,
        mfc="white",
        mew=0.9,
        zorder=5,
    )
    for index in labelled_fixes(procedure):
        leg = path.legs[max(index - 1, 0)]
        course_rad = leg.course_rad(leg.length_m if index else 0.0)
        side = (-1 if leg.curvature_per_m > 0 else 1) if leg.curvature_per_m else (-1) ** index  # outside an arc
        offset_pt = (24 * side * np.cos(course_rad), -13 * side * np.sin(course_rad))
        write_label(axes, procedure.fixes[index].name, tuple(fixes_nm[index]), offset_pt)
    if runway := procedure.runway:
        strip = Line((0.0, 0.0), np.radians(runway.heading_deg), runway.length_ft * M_PER_FT)
        axes.plot(*np.transpose([strip.start, strip.point(strip.length_m)]) / M_PER_NM, color=INK, lw=3.5)
    axes.set(xlabel="East of the last fix (NM)", ylabel="North (NM)")
    axes.set_aspect("equal", adjustable="datalim")


def draw_distance_axis(axes: Axes, procedure: Procedure, path: Path) -> None:
    """Distance to go, from left to right, with the fixes named above."""
    fixes_nm = to_go_nm(path, path.fix_along_m)
    for index in labelled_fixes(procedure):
        axes.axvline(fixes_nm[index], color="#c8d0d8", lw=0.6, zorder=0.5)
        name = procedure.fixes[index].name
        at = (fixes_nm[index], 1.0)
        write_label(axes, name, at, (0, 3), xycoords=("data", "axes fraction"), va="bottom", rotation=90)
    beyond_nm = 0.5 if procedure.runway else 0.0
    axes.set(xlim=(1.03 * fixes_nm[0], -0.03 * fixes_nm[0] - beyond_nm), xlabel="Distance to go (NM)")


def draw_constraints(axes: Axes, procedure: Procedure, path: Path, quantity: str) -> None:
    """The fixes' bounds on "altitude_ft" or "speed_kt", as triangles that point to the side allowed."""
    for bound, marker, label in (("min", 10, "At or above"), ("max", 11, "At or below")):
        values = np.array([getattr(fix, f"{bound}_{quantity}") for fix in procedure.fixes], dtype=float)
        if np.isfinite(values).any():
            at_nm = to_go_nm(path, path.fix_along_m)
            axes.plot(at_nm, values, ls="", marker=marker, ms=8, color=LIMIT, zorder=5, label=label)


def draw_limits(axes: Axes, *limits: float | None) -> None:
    for index, limit in enumerate(limit for limit in limits if limit is not None):
        axes.axhline(limit, color=LIMIT, lw=1, ls="--", label=None if index else "Limit")


def draw_profile(axes: Axes, procedure: Procedure, path: Path) -> None:
    """The altitude limits, the constraints, the vertical path and the ground."""
    draw_distance_axis(axes, procedure, path)
    draw_constraints(axes, procedure, path, "altitude_ft")
    draw_limits(axes, procedure.limits.min_altitude_ft, procedure.limits.max_altitude_ft)
    if runway := procedure.runway:
        final_m = np.array([path.length_m - path.fix_along_m[procedure.faf_index], 0.0])
        path_ft = glide_path_ft(runway, final_m)
        band_ft = procedure.limits.vertical_path_ft
        axes.fill_between(
            final_m / M_PER_NM, path_ft - band_ft, path_ft + band_ft, fc=LIMIT, alpha=0.25, label="Vertical path"
        )
        axes.hlines(runway.elevation_ft, 0, -runway.length_ft * M_PER_FT / M_PER_NM, color=INK, lw=3)
    axes.set_ylabel("Altitude (ft)")


def labelled_fixes(procedure: Procedure) -> list[int]:
    """The published ones, or some of them. A fix that drawing added has its name in brackets."""
    published = [index for index, fix in enumerate(procedure.fixes) if not fix.name.startswith("(")]
    return sorted({published[round(share * (len(published) - 1))] for share in np.linspace(0, 1, _MOST_LABELS)})
