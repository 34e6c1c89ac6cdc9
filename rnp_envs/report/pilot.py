"""The report on a pilot."""

from pathlib import Path

import numpy as np

from rnp_envs.assessment.pilot_tests import PilotResults
from rnp_envs.assessment.step_tests import SETTLE_BY_S, STEP_AT_S, STEPS, WATCH_S, StepTest, summarise
from rnp_envs.assessment.wording import number
from rnp_envs.charts import FLOWN, LIMIT
from rnp_envs.pilot.stock_cockpit import TOLERANCES
from rnp_envs.report.page import Banner, Cell, Picture, Section, Table, new_figure, print_blocks, write_page
from rnp_envs.report.plots import FAULTY, MOST_TRACKS, finish
from rnp_envs.spreadsheet import write_csv

_CHANNELS = {"heading_deg": ("Heading", "deg"), "altitude_ft": ("Altitude", "ft"), "airspeed_fps": ("Airspeed", "ft/s")}


def write_report(results: PilotResults, name: str, folder: Path) -> None:
    rows = (
        (seed, test.channel, test.passed, test.settling_s, *map(test.coupling.get, STEPS))
        for seed, test in zip(list(results.seeds) * len(STEPS), results.tests, strict=True)
    )
    columns = ("seed", "channel", "is_success", "settling_s", *(f"coupling_{channel}" for channel in STEPS))
    write_csv(folder / "flights.csv", columns, rows)

    starts = "anywhere in the envelope" if results.whole_envelope else "2,500 to 6,000 ft and 350 to 460 ft/s"
    sections = [
        Section("", [_banner(results)]),
        Section("Step tests", [_step_table(results), *(_responses(results.tests, channel) for channel in STEPS)]),
        Section("Manoeuvres", [_check_table(results)]),
    ]
    subtitle = f"Calm air, from {starts}. Seeds {results.seeds[0]} to {results.seeds[-1]}."
    write_page(folder / "report.html", f"Step tests of {name}", sections, subtitle)


def print_report(results: PilotResults) -> None:
    print_blocks(_banner(results), _step_table(results), _check_table(results))


def _banner(results: PilotResults) -> Banner:
    tests = [test.passed for test in results.tests]
    checks = [check.passed for check in results.checks]
    headline = f"{sum(tests)} of {len(tests)} step tests passed, and {sum(checks)} of {len(checks)} manoeuvre checks"
    return Banner(headline, "good" if all(tests) and all(checks) else "caution")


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
    axes = new_figure().subplots()
    title, unit = _CHANNELS[channel]
    for test in sorted((test for test in tests if test.channel == channel), key=lambda test: test.passed)[:MOST_TRACKS]:
        since_s = test.flight["time_s"] - STEP_AT_S
        errors = test.flight[f"error_{channel}"][since_s > 0]
        colour = FLOWN if test.passed else FAULTY
        axes.plot(since_s[since_s > 0], errors * np.sign(errors[:1]), color=colour, lw=0.9, alpha=0.45)
    tolerance = TOLERANCES[channel]
    axes.hlines((-tolerance, tolerance), SETTLE_BY_S, WATCH_S, LIMIT, "dashed", label="Tolerance")
    axes.set(xlabel="Time since the step (s)", ylabel=f"{title} error ({unit})")
    return finish(axes, f"{title} steps, all drawn in one direction. Failed tests are red.")
