"""The pictures of what the flights did along the way."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rnp_envs import charts
from rnp_envs.assessment.outcomes import Outcome, steps_m
from rnp_envs.assessment.ride import each_second
from rnp_envs.assessment.study import Study
from rnp_envs.charts import FLOWN, INK, LIMIT, to_go_nm
from rnp_envs.envs.landing_rules import SAFE_LANDING
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT, M_PER_NM
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.drawing import draw
from rnp_envs.procedures.procedure import Procedure, Runway
from rnp_envs.report.page import Picture, new_figure, picture
from rnp_envs.simulation import PHASES

FAULTY = "#c62828"
OTHER = "#e08e0b"
MISSED = "#7b3fa0"
MOST_TRACKS = 50

_LEAST_ALPHA = 0.45
_RNP_SHOWN_SHARE = 0.1  # beside the RNP, a smaller error would be a flat line
_PATH_ERRORS = {
    "cross_track_m": "Flight technical error: the distance from the path by the aircraft's own sensors.",
    "true_cross_track_m": "Total system error: the true distance from the path.",
}

Read = Callable[[Flight], Series]


def finish(axes: Axes, caption: str) -> Picture:
    """Give a plot the report's look, with its legend underneath."""
    figure = cast(Figure, axes.figure)
    axes.spines[["top", "right"]].set_visible(False)
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return picture(figure, caption)


class Plots:
    """Of many flights, `MOST_TRACKS` are drawn, those with a fault first. `other` is a draft to overlay.

    Attributes:
        procedure: As it was drawn for the first flight.
    """

    def __init__(self, procedure: Procedure, outcomes: Sequence[Outcome], other: Study | None = None) -> None:
        self._outcomes = _shown(outcomes)
        self._others = _shown(other.outcomes) if other else []
        self.procedure = outcomes[0].procedure if outcomes else draw(procedure)
        self.path = outcomes[0].path if outcomes and outcomes[0].path else Path(self.procedure)

    def speed(self) -> Picture:
        limits = self.procedure.limits
        bounds_fps = [bound for bound in (limits.min_airspeed_fps, limits.max_airspeed_fps) if bound is not None]
        if bounds_fps:
            axes = self._along("True airspeed (kt)", lambda flight: flight["airspeed_fps"] / FPS_PER_KT)
            charts.draw_limits(axes, *(bound_fps / FPS_PER_KT for bound_fps in bounds_fps))
        else:
            axes = self._along("Calibrated airspeed (kt)", lambda flight: flight["calibrated_kt"])
            charts.draw_constraints(axes, self.procedure, self.path, "speed_kt")
        self._mark_gate(axes)
        return finish(axes, "Airspeed against its limits.")

    def configuration(self) -> Picture:
        axes, gear, speedbrake = new_figure().subplots(3, sharex=True, height_ratios=(4, 1, 1))
        charts.draw_distance_axis(axes, self.procedure, self.path)
        self.draw_along(axes, lambda flight: flight["flaps_deg"])
        self.draw_along(gear, lambda flight: flight["gear"])
        self.draw_along(speedbrake, lambda flight: flight["speedbrake"])
        self._mark_gate(axes)
        axes.set(xlabel="", ylabel="Flaps (deg)")
        for strip, labels in ((gear, ("", "Gear")), (speedbrake, ("", "Brake"))):
            strip.set(ylim=(-0.2, 1.2), yticks=(0, 1), yticklabels=labels)
            strip.spines[["top", "right"]].set_visible(False)
        speedbrake.set_xlabel("Distance to go (NM)")
        return finish(axes, "Flaps, gear and speedbrake. A raised line is gear down, or speedbrake out.")

    def thrust(self) -> Picture:
        return finish(self._along("Thrust (lb)", lambda flight: flight["thrust_lb"]), "Thrust of all engines.")

    def bank(self) -> Picture:
        axes = self._along("Bank to the right (deg)", lambda flight: flight["bank_deg"])
        charts.draw_limits(axes, -self.procedure.limits.bank_deg, self.procedure.limits.bank_deg)
        return finish(axes, "Bank against its limit.")

    def path_error(self, column: str) -> Picture:
        axes = self._along("Right of the path (NM)", lambda flight: flight[column] / M_PER_NM)
        rnps_nm = np.array([leg.rnp_nm for leg in self.procedure.legs])
        if np.abs(axes.get_ylim()).max() > _RNP_SHOWN_SHARE * rnps_nm.min():
            edges_nm = to_go_nm(self.path, self.path.fix_along_m)
            axes.stairs(rnps_nm, edges_nm, baseline=None, color=LIMIT, ls="--", label="RNP")
            axes.stairs(-rnps_nm, edges_nm, baseline=None, color=LIMIT, ls="--")
        return finish(axes, _PATH_ERRORS[column])

    def vertical_path(self, runway: Runway) -> Picture:
        def above_path_ft(flight: Flight) -> Series:
            judged = np.isfinite(flight.margins.get("vertical_path", np.nan))
            return np.where(judged, flight["altitude_ft"] - glide_path_ft(runway, flight["to_go_m"]), np.nan)

        axes = new_figure().subplots()
        self.draw_along(axes, above_path_ft)
        limit_ft = self.procedure.limits.vertical_path_ft
        charts.draw_limits(axes, -limit_ft, limit_ft)
        final_nm = to_go_nm(self.path, self.path.fix_along_m[self.procedure.faf_index])
        axes.set(xlim=(final_nm, 0), xlabel="Distance to go (NM)", ylabel="Truly above the path (ft)")
        return finish(
            axes, "The final, down to 200 ft. The altimeter's error counts in this picture, but not in the rule."
        )

    def touchdowns(self, runway: Runway) -> Picture:
        axes = new_figure().subplots()
        half_ft = runway.width_ft / 2
        axes.add_patch(Rectangle((0, -half_ft), runway.length_ft, 2 * half_ft, fc=charts.PRIMARY_AREA, label="Runway"))
        near_ft = SAFE_LANDING.min_distance_m / M_PER_FT
        far_ft = min(SAFE_LANDING.max_distance_m / M_PER_FT, runway.length_ft)
        side_ft = min(SAFE_LANDING.offset_m / M_PER_FT, half_ft)
        box = Rectangle((near_ft, -side_ft), far_ft - near_ft, 2 * side_ft, fill=False, ec=LIMIT, ls="--")
        axes.add_patch(box).set_label("Safe landing")
        for each in self._outcomes:
            if each.landing and each.landing.touchdown:
                distance_ft = each.landing.touchdown.distance_m / M_PER_FT
                offset_ft = each.landing.touchdown.offset_m / M_PER_FT
                axes.plot(distance_ft, offset_ft, "o", ms=4, color=FLOWN if each.landed else FAULTY)
                far_ft = max(far_ft, distance_ft)
        axes.set(xlabel="Past the threshold (ft)", ylabel="Right of the centreline (ft)")
        axes.set_xlim(right=1.1 * far_ft)
        axes.invert_yaxis()
        return finish(axes, "Touchdown points, seen from above. Unsafe ones are red.")

    def draw_along(self, axes: Axes, read: Read) -> None:
        self.draw_tracks(axes, lambda flight: (flight["to_go_m"] / M_PER_NM, read(flight)))
        if self._others:  # the other draft may be the longer one
            axes.set_xlim(left=max(axes.get_xlim()[0], axes.dataLim.x1))

    def draw_tracks(self, axes: Axes, read: Callable[[Flight], tuple[Series, Series]]) -> None:
        for outcomes, colour, label in (
            (self._others, OTHER, "The other draft"),
            ([each for each in self._outcomes if each.faultless], FLOWN, "Flights"),
            ([each for each in self._outcomes if not each.faultless], FAULTY, "Flights with a fault"),
        ):
            for index, track in enumerate(each.track for each in outcomes if each.track):
                samples = np.append(each_second(track), -1)
                across, up = (series[samples] for series in read(track))
                alpha = max(_LEAST_ALPHA, 1 / len(outcomes))
                axes.plot(across, up, color=colour, lw=0.9, alpha=alpha, label=None if index else label)

    def _along(self, label: str, read: Read) -> Axes:
        axes = new_figure().subplots()
        charts.draw_distance_axis(axes, self.procedure, self.path)
        self.draw_along(axes, read)
        axes.set_ylabel(label)
        return axes

    def _mark_gate(self, axes: Axes) -> None:
        gates_nm = [each.worst["gate_speed"].to_go_nm for each in self._outcomes if "gate_speed" in each.worst]
        if gates_nm:
            axes.axvline(float(np.median(gates_nm)), color=INK, lw=0.9, ls=":", label="Stabilised gate")


def missed_part(track: Flight) -> Flight:
    """From the go-around on."""
    samples = track["phase"] == PHASES.index("missed")
    return Flight({name: values[samples] for name, values in track.columns.items()}, track.wind, None, False)


def go_arounds(study: Study) -> list[Picture]:
    climb = new_figure().subplots()
    speed = new_figure().subplots()
    for each in study.missed[:MOST_TRACKS]:
        track = missed_part(each.track)
        if len(track["time_s"]) > 1:
            flown_nm = np.cumsum([0.0, *steps_m(track)]) / M_PER_NM
            colour = MISSED if each.go_around.success else FAULTY
            climb.plot(flown_nm, track["altitude_ft"], color=colour, lw=1)
            speed.plot(flown_nm, track["calibrated_kt"], color=colour, lw=1)
    start = (0.0, study.missed[0].decision_altitude_ft)
    climb.axline(start, slope=study.needed_climb_ft_per_nm, color=LIMIT, lw=1, ls="--", label="Climb needed")
    climb.set(xlabel="Distance from the go-around (NM)", ylabel="True altitude (ft)")
    speed.set(xlabel="Distance from the go-around (NM)", ylabel="Calibrated airspeed (kt)")
    return [finish(climb, "The climb. Its track is on the plan."), finish(speed, "The acceleration and clean-up.")]


def _shown(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return sorted((each for each in outcomes if each.track), key=lambda each: each.faultless)[:MOST_TRACKS]
