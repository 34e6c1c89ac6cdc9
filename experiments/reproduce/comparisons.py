"""The paper's comparisons, each side of which is trained with several seeds."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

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


def multitask(bench: Bench) -> Figures:
    sides = runs.train_sides(bench, "multitask", "{task}")
    rates = {}
    for side in sides:
        channels = _OWN_CHANNELS.get(side.name, list(STEPS))
        pilots = {folder.name: (load_controller(folder), channels) for folder in side.folders}
        intervals = success_by_interval(bench, pilots)
        by_seed = intervals["rates"].values()
        rates[side.name] = {channel: np.mean([each[channel] for each in by_seed], 0).tolist() for channel in channels}
    intervals |= {"rates": rates}
    plots.save(plots.learning_curves(sides, "steps"), bench.results / "multitask.png")
    plots.save(plots.intervals(intervals), bench.results / "multitask-intervals.png")
    return runs.figures_of(bench, "multitask", sides) | {"intervals": intervals}


def hierarchy(bench: Bench) -> Figures:
    sides = runs.train_sides(bench, "hierarchy", "{task}, route {route}")
    plots.save(plots.learning_curves(sides, "hours"), bench.results / "hierarchy.png")
    return runs.figures_of(bench, "hierarchy", sides)


def fuel_reward(bench: Bench) -> Figures:
    """The sides come in pairs: without the fuel reward, and with it."""
    sides = runs.train_sides(bench, "fuel_reward", "{reward}")
    pairs = zip(sides[::2], sides[1::2], strict=True)
    cases = [(*pair, wind, episodes_in(bench, wind)) for pair, wind in product(pairs, PAPER_WINDS)]
    rows = bench.spread(_without_and_with, cases, "With and without the fuel reward")
    paths: dict[str, dict[str, Outcome]] = {}
    for side in sides:
        flight = assess(side.folders[0], wind="none", episodes=1).flights[0]
        paths.setdefault(side.runs[0]["route"], {})[side.name] = flight
    plots.save(plots.route_flights(list(paths.values()), plan=True), bench.results / "fuel-reward.png")
    return runs.figures_of(bench, "fuel_reward", sides) | {"rows": rows}


def keeps_paper_limits(flight: Outcome) -> bool:
    """It arrived inside the protection area and within the limits of altitude and speed."""
    broken = [rule for limit in PAPER_LIMITS for rule in limit if rule in flight.violations]
    return flight.end_reason == "arrived" and not broken


def _without_and_with(plain: runs.Contender, thrifty: runs.Contender, wind: str, episodes: int) -> Figures:
    return {
        "route": plain.runs[0]["route"],
        "wind": wind,
        "episodes": episodes,
        "without": _by_paper_limits(plain.folders, wind, episodes),
        "with": _by_paper_limits(thrifty.folders, wind, episodes),
    }


def _by_paper_limits(folders: Sequence[Path], wind: str, episodes: int) -> Figures:
    """A count for each training seed, and the fuel of them all."""
    flown = [assess(folder, wind=wind, episodes=episodes).flights for folder in folders]
    within = [[each for each in flights if keeps_paper_limits(each)] for flights in flown]
    return {
        "within_limits": [len(flights) for flights in within],
        "compliant": [sum(each.compliant for each in flights) for flights in flown],
        "fuel_lb_mean": mean(each.fuel_lb for flights in within for each in flights),
    }
