"""The README's picture: one flight to touchdown."""

import numpy as np
from matplotlib.figure import Figure

from experiments.reproduce import plots
from experiments.reproduce.bench import Bench, Figures, assess
from rnp_envs import charts
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.guidance.path import Path

_ROUTE = "kchs-h33z"
_HEIGHT_IN = 6.4
_STRIPS = {"calibrated_kt": "Speed (kt)", "thrust_lb": "Thrust (lb)", "bank_deg": "Bank (deg)"}


def measure(bench: Bench) -> Figures:
    assessment = assess(None, route=_ROUTE, episodes=1)
    flight = assessment.flights[0]
    plots.save(_draw(flight), bench.results / "flight.png")
    return {
        "procedure": flight.procedure.name,
        "aircraft": assessment.metrics["aircraft"],
        "policy": assessment.metrics["policy"],
        "pilot": assessment.metrics["pilot"],
        "compliant": flight.compliant,
        "landed": flight.landed,
        "weight_lb": flight.weight_lb,
        "wind_kt": flight.wind.speed_kt,
        "fuel_lb": flight.fuel_lb,
    }


def _draw(flight: Outcome) -> Figure:
    """Its plan, beside its altitude, speed, thrust and bank."""
    procedure = flight.procedure
    track = plots.track_of(flight)
    path = Path(procedure)
    figure = Figure((plots.WIDTH_IN, _HEIGHT_IN), plots.DPI, layout="constrained")
    panels = figure.subplot_mosaic("ab\nac\nad\nae", width_ratios=(1, 1.15), height_ratios=(2, 1, 1, 1))
    plan, profile, *strips = panels.values()
    charts.draw_plan(plan, procedure, path)
    charts.draw_profile(profile, procedure, path)
    at_nm = charts.to_go_nm(path, track["along_m"])
    profile.fill_between(at_nm, procedure.terrain_ft, track["altitude_ft"], fc=charts.FLOWN, alpha=0.07)

    parts = {"Approach": np.s_[:]}
    if flight.landing and flight.landing.touchdown:
        above = track["altitude_ft"] >= procedure.terrain_ft + flight.landing.handover_ft - 1
        parts["Autoland"] = np.s_[np.flatnonzero(above)[-1] :]
    east_nm, north_nm = charts.plan_nm(path, track)
    for (name, part), colour in zip(parts.items(), plots.COLOURS[::2], strict=False):
        plan.plot(east_nm[part], north_nm[part], color=colour, lw=2.4, zorder=4, label=name)
        profile.plot(at_nm[part], track["altitude_ft"][part], color=colour, lw=2.4, zorder=4)
        for column, axes in zip(_STRIPS, strips, strict=True):
            axes.plot(at_nm[part], track[column][part], color=colour, lw=1.4)

    for label, axes in zip(_STRIPS.values(), strips, strict=True):
        axes.set(xlim=profile.get_xlim(), ylabel=label)
    strips[1].set_ylim(bottom=0)
    strips[-1].set_xlabel(profile.get_xlabel())
    for axes in (profile, *strips[:-1]):
        axes.set(xlabel="", xticklabels=[])
    plan.set_xlabel("East of the threshold (NM)")
    figure.align_ylabels([profile, *strips])
    figure.suptitle(f"An A320 flies {procedure.name}", color=charts.INK, fontweight="bold")
    return plots.with_legend(figure, plan, profile)
