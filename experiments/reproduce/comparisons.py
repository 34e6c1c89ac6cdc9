"""The paper's comparisons, each side of which is a training."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from experiments.reproduce import plots, runs
from experiments.reproduce.bench import Bench, Figures, assess
from experiments.reproduce.pilots import success_by_interval
from experiments.reproduce.routes import PAPER_WINDS, episodes_in
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import mean
from rnp_envs.assessment.step_tests import STEPS
from rnp_envs.envs.approach_rewards import PAPER_LIMITS
from rnp_policies.evaluation.controllers import load_controller

_OWN_CHANNELS = {"heading": ["heading_deg"], "altitude": ["altitude_ft"], "velocity": ["airspeed_fps"]}


def lines(bench: Bench, name: str) -> list[str]:
    """The arguments of a comparison's trainings."""
    return [f"{run} {bench.settings.budgets.get(name, '')}".strip() for run in bench.settings.comparisons[name]]


def multitask(bench: Bench) -> Figures:
    folders, figures = _trained(bench, "multitask", "{task}")
    pilots = {
        run["name"]: (load_controller(folder), _OWN_CHANNELS.get(run["task"], list(STEPS)))
        for run, folder in zip(figures["runs"], folders, strict=True)
    }
    intervals = success_by_interval(bench, pilots)
    plots.save(plots.learning_curves(figures["runs"], "steps"), bench.results / "multitask.png")
    plots.save(plots.intervals(intervals), bench.results / "multitask-intervals.png")
    return figures | {"intervals": intervals}


def hierarchy(bench: Bench) -> Figures:
    _, figures = _trained(bench, "hierarchy", "{task}, route {route}")
    plots.save(plots.learning_curves(figures["runs"], "seconds"), bench.results / "hierarchy.png")
    return figures


def fuel_reward(bench: Bench) -> Figures:
    """The runs come in pairs: without the fuel reward, and with it."""
    folders, figures = _trained(bench, "fuel_reward", "{reward}")
    pairs = zip(folders[::2], folders[1::2], strict=True)
    cases = [(*pair, wind, episodes_in(bench, wind)) for pair, wind in product(pairs, PAPER_WINDS)]
    rows = bench.spread(_without_and_with, cases, "With and without the fuel reward")
    paths: dict[str, dict[str, Outcome]] = {}
    for run, folder in zip(figures["runs"], folders, strict=True):
        paths.setdefault(run["route"], {})[run["name"]] = assess(folder, wind="none", episodes=1).flights[0]
    plots.save(plots.route_flights(list(paths.values()), plan=True), bench.results / "fuel-reward.png")
    return figures | {"rows": rows}


def keeps_paper_limits(flight: Outcome) -> bool:
    """It arrived inside the protection area and within the limits of altitude and speed."""
    broken = [rule for limit in PAPER_LIMITS for rule in limit if rule in flight.violations]
    return flight.end_reason == "arrived" and not broken


def _trained(bench: Bench, name: str, label: str) -> tuple[list[Path], Figures]:
    folders = runs.train(bench, lines(bench, name))
    rows = []
    for folder, line in zip(folders, bench.settings.comparisons[name], strict=True):
        run = runs.describe(folder)
        rows.append(run | {"line": line, "name": label.format(**run)})
    return folders, {"budget": bench.settings.budgets.get(name), "runs": rows}


def _without_and_with(plain_run: Path, thrifty_run: Path, wind: str, episodes: int) -> Figures:
    return {
        "route": runs.describe(plain_run)["route"],
        "wind": wind,
        "episodes": episodes,
        "without": _by_paper_limits(assess(plain_run, wind=wind, episodes=episodes).flights),
        "with": _by_paper_limits(assess(thrifty_run, wind=wind, episodes=episodes).flights),
    }


def _by_paper_limits(flights: Sequence[Outcome]) -> Figures:
    within = [each for each in flights if keeps_paper_limits(each)]
    return {
        "within_limits": len(within),
        "compliant": sum(each.compliant for each in flights),
        "fuel_lb_mean": mean(each.fuel_lb for each in within),
    }
