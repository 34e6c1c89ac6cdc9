"""Reference results: several learners on one task, beside its best classical planner and the optimum."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym

from experiments.reproduce import plots, runs
from experiments.reproduce.bench import Bench, Figures
from rnp_envs.assessment.flights import TEST_SEED, fly
from rnp_envs.assessment.statistics import mean, mean_interval
from rnp_envs.guidance.optimum import least_fuel
from rnp_policies.evaluation.controllers import load_controller


class _Test(NamedTuple):
    classical: str
    env_kwargs: dict[str, Any]


_TESTS = {
    "route_reference": _Test("idle-descent", {"route": 2, "wind": "severe"}),
    "descent_reference": _Test("fms", {"route": "random", "wind": "random"}),
}


def measure(bench: Bench, name: str) -> Figures:
    test = _TESTS[name]
    episodes = bench.settings.episodes
    sides = runs.train_sides(bench, name, "{line}")
    plots.save(plots.learning_curves(sides, "steps"), bench.results / f"{name.replace('_', '-')}.png")

    optima_lb = _optima_lb(test, episodes)
    cases = [(folder, test, optima_lb) for side in sides for folder in side.folders]
    scores = iter(bench.spread(_score, cases, "Reference flights"))
    rows = {side.name: _over_seeds([next(scores) for _ in side.folders]) for side in sides}
    rows[test.classical] = _over_seeds([_score(test.classical, test, optima_lb)])
    return runs.figures_of(bench, name, sides) | {"episodes": episodes, "rows": rows, "optimum_lb": mean(optima_lb)}


def _make_env(policy: str | Path, test: _Test) -> tuple[Any, Any]:
    controller = load_controller(policy)
    return controller.policy, gym.make(controller.env_id, **controller.env_kwargs | test.env_kwargs).unwrapped


def _optima_lb(test: _Test, episodes: int) -> list[float]:
    """Of each test flight, in its steady wind, as far as the env flies."""
    _, env = _make_env(test.classical, test)
    optima_lb = []
    for index in range(episodes):
        env.reset(seed=TEST_SEED + index)
        optima_lb.append(least_fuel(env.simulation.plan, env.aircraft.wind, to_gate=True, flown=True).fuel_lb)
    return optima_lb


def _score(policy: str | Path, test: _Test, optima_lb: Sequence[float]) -> dict[str, float | None]:
    planner, env = _make_env(policy, test)
    flights = [fly(planner, env, TEST_SEED + index)[0] for index in range(len(optima_lb))]
    pairs_lb = [(each.fuel_lb, best_lb) for each, best_lb in zip(flights, optima_lb, strict=True) if each.is_success]
    return {
        "successes": len(pairs_lb),
        "fuel_lb": mean(own_lb for own_lb, _ in pairs_lb),
        "score": sum(best_lb / own_lb for own_lb, best_lb in pairs_lb) / len(flights),
    }


def _over_seeds(scores: Sequence[dict[str, float | None]]) -> Figures:
    """A seed with no compliant flight has no fuel, and is left out of that figure alone."""
    figures = {}
    for key in scores[0]:
        values = [value for each in scores if (value := each[key]) is not None]
        figures[key] = {"values": values, "mean": mean(values), "interval": mean_interval(values)}
    return figures
