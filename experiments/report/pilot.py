"""The report on a pilot."""

from pathlib import Path
from typing import Any

import numpy as np

from experiments.evaluation.pilot_tests import PilotResults
from experiments.report.exports import write_json
from experiments.report.page import Banner, Cell, Picture, Section, Table, new_figure, number, print_blocks, write_page
from experiments.report.plots import FAULTY, MOST_TRACKS, finish
from rnp_envs.assessment.step_tests import SETTLE_BY_S, STEP_AT_S, STEPS, WATCH_S, StepTest, summarise
from rnp_envs.envs.control import TOLERANCES
from rnp_envs.envs.rendering import FLOWN, LIMIT
from rnp_envs.spreadsheet import write_csv

_CHANNELS = {"heading_deg": ("Heading", "deg"), "altitude_ft": ("Altitude", "ft"), "airspeed_fps": ("Airspeed", "ft/s")}


def report_pilot(results: PilotResults, metrics: dict[str, Any], name: str, folder: Path) -> None:
    """Print the tables, and write `metrics.json`, `flights.csv` and `report.html`."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "metrics.json", metrics)
    rows = (
        (seed, test.channel, test.passed, test.settling_s, *map(test.coupling.get, STEPS))
        for seed, test in zip(list(results.seeds) * len(STEPS), results.tests, strict=True)
    )
    columns = ("seed", "channel", "is_success", "settling_s", *(f"coupling_{channel}" for channel in STEPS))
    write_csv(folder / "flights.csv", columns, rows)

    passed, checks_passed = sum(test.passed for test in results.tests), sum(check.passed for check in results.checks)
    banner = Banner(
        f"{passed} of {len(results.tests)} step tests passed, and {checks_passed} of {len(results.checks)} "
        "manoeuvre checks",
        "good" if (passed, checks_passed) == (len(results.tests), len(results.checks)) else "caution",
    )
    steps, checks = _step_table(results), _check_table(results)
    print_blocks(banner, steps, checks)
    starts = "anywhere in the envelope" if results.whole_envelope else "2,500 to 6,000 ft and 350 to 460 ft/s"
    sections = [
        Section("", [banner]),
        Section("Step tests", [steps, *(_responses(results.tests, channel) for channel in STEPS)]),
        Section("Manoeuvres", [checks]),
    ]
    subtitle = f"Calm air, from {starts}. Seeds {results.seeds[0]} to {results.seeds[-1]}."
    write_page(folder / "report.html", f"Step tests of {name}", sections, subtitle)


def _step_table(results: PilotResults) -> Table:
    rows = []
    for channel, row in summarise(results.tests).items():
        title, unit = _CHANNELS[channel]
        passed = Cell(f"{row['passed']} of {row['tests']}", "good" if row["passed"] == row["tests"] else "bad")
        step = Cell(title, note=f"a step of {STEPS[channel]:g} {unit}, held within {TOLERANCES[channel]:g}")
        rows.append((step, passed, number(row["settling_s"], 1, "s"), number(row["coupling"], 2, unit)))
    caption = (
        f"A test passes if all three errors stay within their tolerances from {SETTLE_BY_S:g} s to {WATCH_S:g} s after "
        "the step. Coupling is a channel's largest error while another one is stepped."
    )
    return Table(("Channel", "Passed", "Mean settling time", "Worst coupling"), rows, caption)


def _check_table(results: PilotResults) -> Table:
    rows = [
        (
            check.title,
            "lost control" if check.value is None else number(check.value, 2),
            f"{check.low:g} to {check.high:g}" if check.low else f"at most {check.high:g}",
            Cell("pass", "good") if check.passed else Cell("fail", "bad"),
        )
        for check in results.checks
    ]
    return Table(("Manoeuvre", "Measured", "Wanted", "Result"), rows, "Each is flown as a planner would order it.")


def _responses(tests: list[StepTest], channel: str) -> Picture:
    axes, (title, unit) = new_figure().subplots(), _CHANNELS[channel]
    for test in sorted((test for test in tests if test.channel == channel), key=lambda test: test.passed)[:MOST_TRACKS]:
        since_s = test.flight["time_s"] - STEP_AT_S
        errors = test.flight[f"error_{channel}"][since_s > 0]
        colour = FLOWN if test.passed else FAULTY
        axes.plot(since_s[since_s > 0], errors * np.sign(errors[:1]), color=colour, lw=0.9, alpha=0.45)
    tolerance = TOLERANCES[channel]
    axes.hlines((-tolerance, tolerance), SETTLE_BY_S, WATCH_S, LIMIT, "dashed", label="Tolerance")
    axes.set(xlabel="Time since the step (s)", ylabel=f"{title} error ({unit})")
    return finish(axes, f"{title} steps, all drawn in one direction. Failed tests are red.")
