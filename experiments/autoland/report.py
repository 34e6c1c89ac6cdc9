"""The autoland's tables and pictures, as a page, as files and in the terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from experiments.autoland.monte_carlo import TRACKS, SampledLanding
from experiments.autoland.paper_tests import MAX_GAP_M, Couplers, Rows
from experiments.autoland.settings import AutolandSettings
from rnp_envs.charts import FLOWN, LIMIT
from rnp_envs.envs.landing_rules import SAFE_LANDING, Final
from rnp_envs.report.page import Banner, Block, Picture, Section, Table, new_figure, print_blocks, write_page
from rnp_envs.report.plots import FAULTY, finish
from rnp_envs.spreadsheet import write_table
from rnp_policies.autoland.laws import STEP_S
from rnp_policies.autoland.plant import Plant

_LANDING_TABLES = {
    "landings": "Landings in JSBSim. Distances are past the threshold.",
    "jsbsim_gaps": "The largest gap in JSBSim: calm air, no flare, from 100 m either side of a slope 450 m high.",
}
_LINEAR_TABLES = {
    "designs": "The designed couplers, and their loops around the linear plant.",
    "accuracy": "The gap where the slope meets the ground, from 21 offsets between -100 and 100 m.",
    "model_error": "The largest gap (m), with every stability derivative scaled.",
    "valid_range": f"The scalings that keep the gap under {MAX_GAP_M} m, tried in steps of 10 from -90% to +200%.",
    "disturbance": "The spread (m) about the clean path from 50 m above, with a disturbed elevator or a noisy d.",
    "seeds": "Each training seed: its gap, the same from -40% to +50%, and its five spreads over the teacher's.",
    "input_sets": "Which inputs work. A low training error does not make a loop stable.",
    "flare": "The exponential flare on the linear plant.",
}
_PRINTED = ("case", "landings", "safe", "worst_sink_mps", "failures")


def write_report(
    folder: Path,
    settings: AutolandSettings,
    tables: Mapping[str, Rows],
    couplers: Couplers,
    landings: Sequence[SampledLanding],
) -> None:
    for name, rows in tables.items():
        write_table(rows, folder / f"{name}.csv")
    safe = sum(each.is_safe for each in landings)
    banner = Banner(
        f"{safe:,} of {len(landings):,} landings were safe",
        "good" if safe == len(landings) else "caution",
        [
            f"Safe is {SAFE_LANDING.min_distance_m:g} to {SAFE_LANDING.max_distance_m:g} m past the threshold, within "
            f"{SAFE_LANDING.offset_m:g} m of the centreline, at most {SAFE_LANDING.sink_mps:g} m/s of sink and "
            f"{SAFE_LANDING.bank_deg:g} degrees of bank, main wheels first.",
        ],
    )
    pictures = {
        "footprint": (_footprint(landings), "Every touchdown in the default winds, and the limits."),
        "sink": (_sink(landings), "The sink rate at each touchdown."),
        "profile": (_profile(landings, Final(settings.runway)), f"The flares of the first {TRACKS} landings."),
        "vertical": (_paths(landings, "path_error_m", "Above the glide path (m)"), "Their height errors."),
        "lateral": (_paths(landings, "offset_m", "Right of the centreline (m)"), "Their tracks."),
    }
    landed = [_picture(folder / f"{name}.png", *drawn) for name, drawn in pictures.items()]
    landing_tables, linear_tables = (
        [_table(tables[name], caption) for name, caption in group.items() if name in tables]
        for group in (_LANDING_TABLES, _LINEAR_TABLES)
    )
    sections = [Section("Landings", [banner, *landing_tables, *landed])]
    if couplers:
        blocks: list[Block] = [
            "The plant is JSBSim's A320, not the paper's aircraft, whose derivatives are not printed. The paper's rows "
            "show the scale of its results, and are no ranking.",
            _picture(folder / "capture.png", _capture(settings.plant, couplers), "Each coupler, from 100 m above."),
            *linear_tables,
        ]
        sections.append(Section("The paper's tests, on the linear plant", blocks))
    write_page(folder / "report.html", "Autoland", sections, "A simulation, with perfect sensors. Not for navigation.")
    if couplers:
        print_blocks(_LINEAR_TABLES["accuracy"], _table(tables["accuracy"]))
    print_blocks(_table([{column: row.get(column) for column in _PRINTED} for row in tables["landings"]]))
    print_blocks(banner, f"Report: {folder / 'report.html'}")


def _table(rows: Rows, caption: str = "") -> Table:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[_text(column, row.get(column)) for column in columns] for row in rows]
    return Table([column.replace("_", " ") for column in columns], cells, caption)


def _text(column: str, value: Any) -> str:
    if column == "training_mse":
        return f"{value:.0e}"
    if isinstance(value, float):
        digits = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2 if abs(value) >= 2 else 3
        return f"{value:z,.{digits}f}"
    return "-" if value in (None, "") else str(value)


def _picture(path: Path, axes: Axes, caption: str) -> Picture:
    picture = finish(axes, caption)
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(path, dpi=90)
    return picture


def _axes(x_label: str, y_label: str) -> Axes:
    return new_figure(3.0).add_subplot(xlabel=x_label, ylabel=y_label)


def _scatter(landings: Sequence[SampledLanding], quantity: str, label: str) -> Axes:
    axes = _axes("Past the threshold (m)", label)
    for is_safe, name, colour, size in ((True, "safe", FLOWN, 4), (False, "unsafe", FAULTY, 20)):
        if points := [each.touchdown for each in landings if each.touchdown and each.is_safe == is_safe]:
            values = [getattr(point, quantity) for point in points]
            distances_m = [point.distance_m for point in points]
            axes.scatter(distances_m, values, size, colour, linewidths=0, label=name, rasterized=len(points) > 5000)
    return axes


def _limits(axes: Axes, low: float, high: float) -> Axes:
    first_m = SAFE_LANDING.min_distance_m
    last_m = SAFE_LANDING.max_distance_m
    box = Rectangle((first_m, low), last_m - first_m, high - low, fill=False, color=LIMIT, ls="--", label="limits")
    axes.add_patch(box)
    axes.autoscale_view()
    return axes


def _footprint(landings: Sequence[SampledLanding]) -> Axes:
    axes = _scatter(landings, "offset_m", "Right of the centreline (m)")
    return _limits(axes, -SAFE_LANDING.offset_m, SAFE_LANDING.offset_m)


def _sink(landings: Sequence[SampledLanding]) -> Axes:
    return _limits(_scatter(landings, "sink_mps", "Sink rate (m/s)"), 0.0, SAFE_LANDING.sink_mps)


def _paths(landings: Sequence[SampledLanding], column: str, label: str) -> Axes:
    axes = _axes("Past the threshold (m)", label)
    for each in landings:
        if each.track:
            axes.plot(each.track["distance_m"], each.track[column], FLOWN if each.is_safe else FAULTY, lw=0.6)
    return axes


def _profile(landings: Sequence[SampledLanding], final: Final) -> Axes:
    axes = _paths(landings, "wheel_height_m", "Height of the wheels (m)")
    ends_m = [final.distance_m(35.0), final.distance_m(0.0)]
    axes.plot(ends_m, [35.0, 0.0], LIMIT, ls="--", label="glide path")
    axes.set(xlim=(ends_m[0], SAFE_LANDING.max_distance_m), ylim=(0, 35))
    return axes


def _capture(plant: Plant, couplers: Couplers) -> Axes:
    axes = _axes("Time (s)", "Above the slope (m)")
    for name, coupler in couplers.items():
        d_m = plant.glide(coupler, 100.0).d_m
        axes.plot(STEP_S * np.arange(len(d_m)), d_m, lw=1.0, label=name)
    return axes
