"""The comparisons that need training, each on one budget."""

from pathlib import Path

from experiments.reproduce import plots, runs
from experiments.reproduce.bench import Bench, Figures
from experiments.reproduce.pilots import success_by_interval
from experiments.reproduce.routes import PAPER_WINDS, first_flight, fly_controller, summary
from rnp_envs import Procedure, load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio
from rnp_envs.assessment.step_tests import STEPS
from rnp_policies.evaluation.controllers import load_controller, own_route

_OWN_CHANNELS = {task: [channel] for task, channel in zip(("heading", "altitude", "velocity"), STEPS, strict=True)}
_LABELS = {"multitask": "{task}", "hierarchy": "{task}, route {route}"}


def lines(bench: Bench, name: str) -> list[str]:
    """The arguments of a comparison's trainings."""
    comparison = bench.settings["comparisons"][name]
    return [f"{run} {comparison['budget']}" for run in comparison["runs"]]


def measure(bench: Bench, name: str) -> Figures:
    comparison, folders = bench.settings["comparisons"][name], runs.train(bench, lines(bench, name))
    rows = [runs.describe(folder) | {"line": line} for folder, line in zip(folders, comparison["runs"], strict=True)]
    figures = {"budget": comparison["budget"], "runs": rows}
    if name == "fuel_reward":
        return figures | {"pairs": _fuel_pairs(bench, folders, rows)}
    for row in rows:
        row["name"] = _LABELS.get(name, "{algo}").format(**row)
    across = "steps" if name == "multitask" else "seconds"
    plots.save(plots.learning_curves(rows, across), bench.results / f"{name.replace('_', '-')}.png")
    if name == "multitask":
        pilots = {
            row["name"]: (load_controller(folder), _OWN_CHANNELS.get(row["task"], list(STEPS)))
            for row, folder in zip(rows, folders, strict=True)
        }
        figures["intervals"] = success_by_interval(bench, pilots)
        plots.save(plots.intervals(figures["intervals"]), bench.results / "multitask-intervals.png")
    return figures


def _fuel_pairs(bench: Bench, folders: list[Path], rows: list[Figures]) -> list[Figures]:
    procedures = [load_procedure(str(own_route(load_controller(folder)))) for folder in folders]
    starts, episodes = range(0, len(rows), 2), bench.settings["episodes"]
    cases = [
        (procedures[start], *folders[start : start + 2], Conditions(episodes, wind))
        for start in starts
        for wind in PAPER_WINDS
    ]
    results = iter(bench.spread(_without_and_with, cases, "With and without the fuel reward"))
    paths: dict[str, dict[str, Outcome]] = {}
    for row, folder, procedure in zip(rows, folders, procedures, strict=True):
        row["name"] = f"shaped, fuel_weight={row['fuel_weight']:g}" if row["reward"] == "shaped" else row["reward"]
        paths.setdefault(row["route"], {})[row["name"]] = first_flight(procedure, load_controller(folder), "none")
    plots.save(plots.route_flights(list(paths.values()), plan=True), bench.results / "fuel-reward.png")
    return [
        {
            "route": rows[start]["route"],
            "names": [row["name"] for row in rows[start : start + 2]],
            "winds": {wind: next(results) for wind in PAPER_WINDS},
        }
        for start in starts
    ]


def _without_and_with(procedure: Procedure, plain_run: Path, thrifty_run: Path, conditions: Conditions) -> Figures:
    """Fuel is compared only if both sides were compliant on at least half of the seeds."""
    plain, thrifty = (fly_controller(procedure, load_controller(run), conditions) for run in (plain_run, thrifty_run))
    both = sum(one.compliant and other.compliant for one, other in zip(plain, thrifty, strict=True))
    ratio = fuel_ratio(thrifty, plain) if 2 * both >= len(plain) else None
    return {"without": summary(plain), "with": summary(thrifty), "fuel_ratio": ratio}
