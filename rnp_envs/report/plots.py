"""The pictures of flights along a procedure."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rnp_envs import charts
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.charts import FLOWN, INK, LIMIT, to_go_nm
from rnp_envs.envs.landing_rules import SAFE_LANDING
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.obstacle_file import Obstacle
from rnp_envs.procedures.procedure import Procedure, Runway
from rnp_envs.report.page import Picture, new_figure, picture

FAULTY = "#c62828"
MOST_TRACKS = 50


def finish(axes: Axes, caption: str) -> Picture:
    """Give a plot the report's look, with its legend underneath."""
    figure = cast(Figure, axes.figure)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return picture(figure, caption)


class Plots:
    """Of many flights, `MOST_TRACKS` are drawn, those with a fault first."""

    def __init__(self, procedure: Procedure, outcomes: Sequence[Outcome]) -> None:
        self._procedure, self._path = procedure, Path(procedure)
        self._outcomes = sorted((each for each in outcomes if each.track), key=lambda each: each.faultless)[
            :MOST_TRACKS
        ]

    def plan(self, obstacles: Sequence[Obstacle] = ()) -> Picture:
        axes = new_figure(4.8).subplots()
        charts.draw_plan(axes, self._procedure, self._path)
        self._draw_tracks(axes, lambda flight: charts.plan_nm(self._path, flight))
        if obstacles:
            points_nm = np.array([self._path.chart.point(each.lat_deg, each.lon_deg) for each in obstacles]) / M_PER_NM
            axes.plot(*points_nm.T, ls="", marker="^", color=INK, ms=5, zorder=4, label="Controlling obstacle (ft)")
            for obstacle, point_nm in zip(obstacles, points_nm, strict=True):
                charts.write_label(axes, f"{obstacle.top_ft:,.0f}", tuple(point_nm), (5, -6), ha="left", style="italic")
        return finish(axes, "Plan view with the protection area. North is up.")

    def profile(self) -> Picture:
        axes = new_figure(4.8).subplots()
        charts.draw_profile(axes, self._procedure, self._path)
        self._draw_along(axes, lambda flight: flight["altitude_ft"])
        for index in charts.labelled_fixes(self._procedure):
            fix, at_nm = self._procedure.fixes[index], float(to_go_nm(self._path, self._path.fix_along_m[index]))
            # Each label is on the side of its limit that the flights keep off.
            sides = {fix.min_altitude_ft: ((-5, -9), "right"), fix.max_altitude_ft: ((5, 9), "left")}
            for bound_ft, (offset_pt, side) in sides.items():
                if bound_ft is not None:
                    charts.write_label(axes, f"{bound_ft:,.0f}", (at_nm, bound_ft), offset_pt, ha=side, color=LIMIT)
        return finish(axes, "Profile: altitude above sea level, against the constraints.")

    def speed(self) -> Picture:
        limits = self._procedure.limits
        if limits.min_airspeed_fps is not None or limits.max_airspeed_fps is not None:
            axes = self._along("True airspeed (ft/s)", lambda flight: flight["airspeed_fps"])
            charts.draw_limits(axes, limits.min_airspeed_fps, limits.max_airspeed_fps)
        else:
            axes = self._along("Calibrated airspeed (kt)", lambda flight: flight["calibrated_kt"])
            charts.draw_constraints(axes, self._procedure, self._path, "speed_kt")
            if runway := self._procedure.runway:
                slope = np.tan(np.radians(runway.glide_angle_deg))
                gate_nm = (
                    ((limits.gate_height_ft or PAPER.gate_height_ft) - runway.crossing_height_ft)
                    * M_PER_FT
                    / slope
                    / M_PER_NM
                )
                axes.plot(
                    gate_nm,
                    limits.gate_speed_kt or PAPER.gate_speed_kt,
                    ls="",
                    marker=11,
                    ms=8,
                    color=INK,
                    label="Stabilised gate",
                )
        return finish(axes, "Airspeed against its limits.")

    def cross_track(self) -> Picture:
        axes = self._along("Right of the leg (NM)", lambda flight: flight["cross_track_m"] / M_PER_NM)
        rnps_nm = np.array([leg.rnp_nm for leg in self._procedure.legs])
        edges_nm = to_go_nm(self._path, self._path.fix_along_m)
        for share, style, label in ((1, "--", "RNP"), (0.5, ":", "Half the RNP"), (-0.5, ":", None), (-1, "--", None)):
            axes.stairs(share * rnps_nm, edges_nm, baseline=None, color=LIMIT, ls=style, label=label)
        return finish(axes, "Cross-track distance against the RNP. A fly-by turn cuts its corner by design.")

    def bank(self) -> Picture:
        axes = self._along("Bank to the right (deg)", lambda flight: flight["bank_deg"])
        charts.draw_limits(axes, -self._procedure.limits.bank_deg, self._procedure.limits.bank_deg)
        return finish(axes, "Bank against its limit.")

    def thrust(self) -> Picture:
        return finish(self._along("Thrust (lb)", lambda flight: flight["thrust_lb"]), "Thrust of all engines.")

    def fuel(self) -> Picture:
        return finish(self._along("Fuel used (lb)", lambda flight: flight["fuel_used_lb"]), "Where the fuel goes.")

    def vertical_path(self, runway: Runway) -> Picture:
        def above_path(flight: Flight) -> tuple[Series, Series]:
            to_go_m = self._path.length_m - flight["along_m"]
            judged = np.isfinite(flight.margins.get("vertical_path", np.nan))
            return to_go_m / M_PER_NM, np.where(judged, flight["altitude_ft"] - glide_path_ft(runway, to_go_m), np.nan)

        axes, limit_ft = new_figure().subplots(), self._procedure.limits.vertical_path_ft
        self._draw_tracks(axes, above_path)
        charts.draw_limits(axes, -limit_ft, limit_ft)
        final_nm = to_go_nm(self._path, self._path.fix_along_m[self._procedure.faf_index])
        axes.set(xlim=(final_nm, 0), xlabel="Distance to go (NM)", ylabel="Above the vertical path (ft)")
        return finish(axes, "The final, down to 200 ft.")

    def touchdowns(self, runway: Runway) -> Picture:
        axes, safe = new_figure().subplots(), SAFE_LANDING
        length_m, half_m = runway.length_ft * M_PER_FT, runway.width_ft * M_PER_FT / 2
        axes.add_patch(Rectangle((0, -half_m), length_m, 2 * half_m, fc=charts.PRIMARY_AREA, label="Runway"))
        box_m, side_m = min(safe.max_distance_m, length_m) - safe.min_distance_m, min(safe.offset_m, half_m)
        corner = (safe.min_distance_m, -side_m)
        axes.add_patch(Rectangle(corner, box_m, 2 * side_m, fill=False, ec=LIMIT, ls="--", label="Safe landing"))
        points = [(each.landing.touchdown, each.landed) for each in self._outcomes if each.landing]
        for touchdown, landed in points:
            if touchdown:
                axes.plot(touchdown.distance_m, touchdown.offset_m, "o", ms=4, color=FLOWN if landed else FAULTY)
        farthest_m = max((touchdown.distance_m for touchdown, _ in points if touchdown), default=0.0)
        axes.set(xlabel="Past the threshold (m)", ylabel="Right of the centreline (m)")
        axes.set_xlim(right=max(farthest_m, safe.max_distance_m) + 100)
        axes.invert_yaxis()
        return finish(axes, "Touchdown points, seen from above. Unsafe ones are red.")

    def _along(self, label: str, read: Callable[[Flight], Series]) -> Axes:
        axes = new_figure().subplots()
        charts.draw_distance_axis(axes, self._procedure, self._path)
        self._draw_along(axes, read)
        axes.set_ylabel(label)
        return axes

    def _draw_along(self, axes: Axes, read: Callable[[Flight], Series]) -> None:
        self._draw_tracks(axes, lambda flight: (to_go_nm(self._path, flight["along_m"]), read(flight)))

    def _draw_tracks(self, axes: Axes, read: Callable[[Flight], tuple[Series, Series]]) -> None:
        for faultless, colour, label in ((True, FLOWN, "Flights"), (False, FAULTY, "Flights with a fault")):
            tracks = [each.track for each in self._outcomes if each.track and each.faultless == faultless]
            for index, track in enumerate(tracks):
                alpha = max(0.45, 1 / len(tracks))
                axes.plot(*read(track), color=colour, lw=0.9, alpha=alpha, label=None if index else label)
