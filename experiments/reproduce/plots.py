"""The pictures of the results page."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import SymmetricalLogLocator

from experiments.reproduce.bench import Figures
from experiments.reproduce.runs import Contender
from rnp_envs import charts
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.step_tests import STEP_AT_S, STEPS
from rnp_envs.charts import FLOWN, INK, PRIMARY_AREA, plan_nm, to_go_nm
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.guidance import path as paths
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.stock_cockpit import TOLERANCES

CHANNELS = {"heading_deg": ("Heading", "deg"), "altitude_ft": ("Altitude", "ft"), "airspeed_fps": ("Airspeed", "ft/s")}

WIDTH_IN = 11.0
DPI = 100
COLOURS = (FLOWN, "#e08214", "#1b9e77", "#8e44ad")
_MEANS = (("bank_deg", "Bank (deg)"), ("pitch_deg", "Pitch (deg)"), ("thrust_lb", "Thrust (lb)"))  # of each channel
_LINEAR_RETURNS = 1.0  # beyond this size, their axis is logarithmic
_RESPONSE_S = (-2.0, 40.0)


def save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Software": None}, pil_kwargs={"optimize": True})


def step_responses(flights: Mapping[str, Sequence[Flight]]) -> Figure:
    """Each pilot's flights are in the order of the channels."""
    figure, (tops, bottoms) = _grid(2, 3, 5.4, sharex=True)
    for index, (channel, (title, unit)) in enumerate(CHANNELS.items()):
        column, label = _MEANS[index]
        step = STEPS[channel]
        tops[index].axhspan(step - TOLERANCES[channel], step + TOLERANCES[channel], fc=PRIMARY_AREA, label="Tolerance")
        for rank, ((name, own), colour) in enumerate(zip(flights.items(), cycle(COLOURS))):
            since_s = own[index]["time_s"] - STEP_AT_S
            errors = own[index][f"error_{channel}"]
            after = since_s > 0.1
            style = {"color": colour, "lw": 1.8 - 0.45 * rank, "zorder": 5 - rank}
            made = step - errors[after] * np.sign(errors[after][:1])
            tops[index].plot(since_s[after], made, label=name, **style)
            bottoms[index].plot(since_s, own[index][column], **style)
        tops[index].set(title=f"{title} step", ylabel=f"Change made ({unit})")
        bottoms[index].set(xlabel="Time since the step (s)", ylabel=label, xlim=_RESPONSE_S)
    return with_legend(figure, tops[0])


def intervals(figures: Figures) -> Figure:
    figure, (row,) = _grid(1, 3, 3.3, sharey=True)
    for axes, (channel, (title, _)) in zip(row, CHANNELS.items(), strict=True):
        for (name, rates), colour, marker in zip(figures["rates"].items(), cycle(COLOURS), cycle("oxxx")):
            if channel in rates:
                axes.plot(figures["intervals_s"], np.multiply(rates[channel], 100), marker=marker, c=colour, label=name)
        axes.set(title=title, xlabel="Time between tasks (s)", ylim=(-4, 104))
    row[0].set_ylabel("Tasks met (%)")
    return with_legend(figure, *row)


def coupling(flights: Mapping[str, Flight]) -> Figure:
    figure, rows = _grid(3, 3, 5.4, sharex=True)
    for column, (moved, flight) in zip(rows.T, flights.items(), strict=True):
        for axes, (channel, (title, unit)) in zip(column, CHANNELS.items(), strict=True):
            start = flight[channel][0]
            tolerance = TOLERANCES[channel]
            if channel != moved:
                axes.axhspan(start - tolerance, start + tolerance, fc=PRIMARY_AREA, label="Tolerance")
            target = flight[channel] + flight[f"error_{channel}"]
            axes.plot(flight["time_s"], target, color=INK, lw=0.8, ls="--", label="Target")
            axes.plot(flight["time_s"], flight[channel], color=FLOWN, lw=1.3, label="Flown")
            axes.ticklabel_format(useOffset=False)
            axes.set_ylabel(f"{title} ({unit})" if column[0] is rows[0, 0] else "")
        column[0].set_title(f"{CHANNELS[moved][0]} steps")
        column[-1].set_xlabel("Time (s)")
    return with_legend(figure, rows[0, 1])


def route_flights(routes: Sequence[Mapping[str, Outcome]], plan: bool = False) -> Figure:
    """A row for each route: the plan or the cross-track distance, the altitude and the airspeed."""
    figure, rows = _grid(len(routes), 3, 0.4 + 3.1 * len(routes))
    for (lateral, profile, speed), flights in zip(rows, routes, strict=True):
        procedure = next(iter(flights.values())).procedure
        path = paths.Path(procedure)
        limits = procedure.limits
        (charts.draw_plan if plan else charts.draw_distance_axis)(lateral, procedure, path)
        charts.draw_profile(profile, procedure, path)
        charts.draw_distance_axis(speed, procedure, path)
        charts.draw_limits(speed, limits.min_airspeed_fps, limits.max_airspeed_fps)
        for (name, outcome), colour in zip(flights.items(), cycle(COLOURS)):
            track = track_of(outcome)
            style = {"color": colour, "lw": 1.2}
            at_nm = to_go_nm(path, track["along_m"])
            lateral.plot(*(plan_nm(path, track) if plan else (at_nm, track["cross_track_m"] / M_PER_NM)), **style)
            profile.plot(at_nm, track["altitude_ft"], **style)
            speed.plot(at_nm, track["airspeed_fps"], label=name, **style)
        lateral.set_ylabel(f"{procedure.name}\n{'North' if plan else 'Right of the leg'} (NM)")
        speed.set_ylabel("True airspeed (ft/s)")
    return with_legend(figure, rows[0, 2])


def learning_curves(sides: Sequence[Contender], across: Literal["steps", "hours"]) -> Figure:
    """The mean of each side's seeds, and their range. Pilots of different tasks earn returns that do not compare."""
    is_pilot = "step_test_rate" in sides[0].runs[0]["curve"][0]
    scores = {"success_rate": "Compliant flights (%)", "return": "Mean return"}
    if is_pilot:
        scores = {"step_test_rate": "Step tests passed (%)"}
    figure, (row,) = _grid(1, len(scores), 3.6, width_in=6.5 if is_pilot else WIDTH_IN)
    for axes, (score, label) in zip(row, scores.items(), strict=True):
        if score == "return":
            axes.set_yscale("symlog", linthresh=_LINEAR_RETURNS)
            axes.yaxis.set_major_locator(SymmetricalLogLocator(base=10, linthresh=_LINEAR_RETURNS, subs=(1, 3)))
            axes.yaxis.set_major_formatter("{x:,.0f}")
        for side, colour, marker in zip(sides, cycle(COLOURS), cycle("osx+")):
            points = list(zip(*(run["curve"] for run in side.runs), strict=False))  # a budget in minutes may differ
            x = np.array([by_seed[0]["steps"] for by_seed in points])
            y = np.array([[each[score] for each in by_seed] for by_seed in points]) * (1 if score == "return" else 100)
            if across == "hours":
                x /= 3600 * (PILOT_HZ if side.runs[0]["task"] == "flat" else 1)
            axes.plot(x, y.mean(axis=1), marker=marker, ms=5, color=colour, label=side.name)
            axes.fill_between(x, y.min(axis=1), y.max(axis=1), color=colour, alpha=0.12, lw=0)
        axes.set(xlabel="Training steps" if across == "steps" else "Hours flown in training", ylabel=label)
        axes.set_xlim(left=0)
    row[0].set_ylim(-4, 104)
    return with_legend(figure, row[0])


def track_of(outcome: Outcome) -> Flight:
    assert outcome.track is not None
    return outcome.track


def _grid(rows: int, columns: int, height_in: float, width_in: float = WIDTH_IN, **shared: Any) -> tuple[Figure, Any]:
    figure = Figure((width_in, height_in), DPI, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def with_legend(figure: Figure, *sources: Axes) -> Figure:
    entries = {label: line for axes in sources for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries), frameon=False, fontsize=9)
    return figure
