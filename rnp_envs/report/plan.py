"""The plan and the profile, as a chart has them: over the terrain, with the constraints at their fixes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from rnp_envs import charts
from rnp_envs.assessment.study import Study
from rnp_envs.charts import GROUND, INK, LIMIT
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.ground import GroundProfile, highest_ground
from rnp_envs.procedures.terrain import Terrain
from rnp_envs.report.geojson import controlling_obstacles, missed_path_deg
from rnp_envs.report.page import Picture, new_figure
from rnp_envs.report.plots import MISSED, MOST_TRACKS, Plots, finish, missed_part

_HEIGHT_IN = 5.4
_TERRAIN_TINTS = LinearSegmentedColormap.from_list("terrain", ("#f7f5ec", "#eadcbc", "#d3b184", "#b08a5e"))
_TERRAIN_BANDS = 7
_TERRAIN_SAMPLES = 140  # along each side
_MARGIN_SHARE = 0.1  # around what a plan shows
_CLOSE_UP_NM = 10.0
_CROWDED_NM = 25.0  # a plan wider than this gets a close-up too
_AROUND_RUNWAY_NM = 2.0
_HEADROOM_FT = 1000.0


def plan_and_profile(plots: Plots, study: Study) -> list[Picture]:
    """Of the whole procedure and then, if that leaves the final small, of its last miles."""
    terrain = study.desk.surroundings.terrain if study.desk else None
    ground = highest_ground(plots.procedure, terrain) if terrain else None
    whole = _plan(plots, study)
    corners_nm = whole.dataLim.get_points()
    pictures = [
        finish(
            whole, f"Plan view with the protection area. True north is up. {_frame(whole, plots, corners_nm, terrain)}"
        ),
        finish(_profile(plots, study, ground), "Profile: true altitude. The constraints apply to the altimeter's."),
    ]
    runway = plots.procedure.runway
    if runway is None or np.ptp(corners_nm, axis=0).max() < _CROWDED_NM:
        return pictures
    close = _plan(plots, study)
    side = _profile(plots, study, ground)
    shown_nm = min(_CLOSE_UP_NM, plots.path.length_m / M_PER_NM)
    top_ft = glide_path_ft(runway, shown_nm * M_PER_NM) + _HEADROOM_FT
    side.set(xlim=(shown_nm, -0.1 * shown_nm), ylim=(runway.elevation_ft - 0.1 * _HEADROOM_FT, top_ft))
    return [
        *pictures,
        finish(close, f"The last {shown_nm:.0f} NM. {_frame(close, plots, _last_miles_nm(plots), terrain)}"),
        finish(side, f"The profile of the last {shown_nm:.0f} NM."),
    ]


def _plan(plots: Plots, study: Study) -> Axes:
    axes = new_figure(_HEIGHT_IN).subplots()
    chart = plots.path.chart
    charts.draw_plan(axes, plots.procedure, plots.path)
    plots.draw_tracks(axes, lambda flight: charts.plan_nm(plots.path, flight))
    if missed_deg := missed_path_deg(study):
        missed_nm = chart.points(*np.transpose(missed_deg)) / M_PER_NM
        axes.plot(*missed_nm.T, color=MISSED, lw=1, ls=":", label="Missed approach")
    for each in study.missed[:MOST_TRACKS]:
        track = missed_part(each.track)
        if len(track["time_s"]):
            axes.plot(*charts.plan_nm(plots.path, track), color=MISSED, lw=0.9, alpha=0.7)
    for index, obstacle in enumerate(controlling_obstacles(study)):
        east_nm, north_nm = np.divide(chart.point(obstacle.lat_deg, obstacle.lon_deg), M_PER_NM)
        label = None if index else "Controlling top (ft)"
        axes.plot(east_nm, north_nm, ls="", marker="^", color=INK, ms=5, zorder=4, label=label)
        charts.write_label(axes, f"{obstacle.top_ft:,.0f}", (east_nm, north_nm), (5, -6), ha="left", style="italic")
    return axes


def _profile(plots: Plots, study: Study, ground: GroundProfile | None) -> Axes:
    axes = new_figure(_HEIGHT_IN).subplots()
    procedure = plots.procedure
    charts.draw_profile(axes, procedure, plots.path)
    plots.draw_along(axes, lambda flight: flight["altitude_ft"])
    for index in charts.labelled_fixes(procedure):
        fix = procedure.fixes[index]
        at_nm = float(charts.to_go_nm(plots.path, plots.path.fix_along_m[index]))
        # Each label is on the side of its limit that the flights keep off.
        sides = {fix.max_altitude_ft: ((5, 9), "left"), fix.min_altitude_ft: ((-5, -9), "right")}
        if index == 0:  # to its left is the axis
            sides[fix.min_altitude_ft] = ((7, 9), "left")
        for bound_ft, (offset_pt, side) in sides.items():
            if bound_ft is not None:
                charts.write_label(axes, f"{bound_ft:,.0f}", (at_nm, bound_ft), offset_pt, ha=side, color=LIMIT)
    desk = study.desk
    if desk and desk.minima.is_assessed and desk.minima.decision_altitude_ft is not None:
        axes.axhline(desk.minima.decision_altitude_ft, color=MISSED, lw=0.9, ls=":", label="Minimum")
    if ground:
        to_go_nm = ground.to_go_m / M_PER_NM
        base_ft = np.nanmin([procedure.terrain_ft, *ground.beneath_ft])
        axes.fill_between(to_go_nm, base_ft, ground.highest_ft, fc=GROUND, alpha=0.5, label="Highest in the area")
        axes.fill_between(to_go_nm, base_ft, ground.beneath_ft, fc=_TERRAIN_TINTS(0.8), label="Ground beneath")
    return axes


def _last_miles_nm(plots: Plots) -> np.ndarray:
    points_m = [shape.point(along_m) for shape in plots.path.legs for along_m in np.linspace(0, shape.length_m, 50)]
    backwards_nm = np.array(points_m[::-1]) / M_PER_NM
    to_go_nm = np.cumsum(np.hypot(*np.diff(backwards_nm, axis=0, prepend=backwards_nm[:1]).T))
    around_nm = np.array([[-1, -1], [1, 1]]) * _AROUND_RUNWAY_NM
    return np.vstack([backwards_nm[to_go_nm <= _CLOSE_UP_NM], around_nm])


def _frame(axes: Axes, plots: Plots, points_nm: np.ndarray, terrain: Terrain | None) -> str:
    """Show the square around some points, over its terrain. Returns what the caption must add."""
    centre_nm = (points_nm.min(axis=0) + points_nm.max(axis=0)) / 2
    half_nm = (0.5 + _MARGIN_SHARE) * np.ptp(points_nm, axis=0).max()
    west_nm, south_nm = centre_nm - half_nm
    east_nm, north_nm = centre_nm + half_nm
    axes.set_aspect("equal", adjustable="box")
    axes.set(xlim=(west_nm, east_nm), ylim=(south_nm, north_nm))
    bounds_m = [edge_nm * M_PER_NM for edge_nm in (west_nm, south_nm, east_nm, north_nm)]
    if terrain and not _draw_terrain(axes, plots.path.chart, bounds_m, terrain):
        return "Ground without a tint is not in the terrain files."
    return ""


def _draw_terrain(axes: Axes, chart: Map, bounds_m: list[float], terrain: Terrain) -> bool:
    """Returns whether there is data for all of it."""
    grid = terrain.grid(chart, bounds_m, _TERRAIN_SAMPLES)
    known_ft = grid.elevations_ft[np.isfinite(grid.elevations_ft)]
    if known_ft.size:
        levels_ft = MaxNLocator(_TERRAIN_BANDS).tick_values(known_ft.min(), known_ft.max() + 1)
        east_nm = grid.east_m / M_PER_NM
        north_nm = grid.north_m / M_PER_NM
        bands = axes.contourf(east_nm, north_nm, grid.elevations_ft, levels_ft, cmap=_TERRAIN_TINTS, zorder=0)
        axes.figure.colorbar(bands, ax=axes, label="Terrain (ft)", shrink=0.6, aspect=30, pad=0.02)
    return known_ft.size == grid.elevations_ft.size
