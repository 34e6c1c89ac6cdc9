"""The learned descent beside the FMS, on a random draw of published transitions."""

from collections.abc import Sequence
from typing import NamedTuple

import gymnasium as gym

from experiments.reproduce.bench import Bench, Figures, assess, over_optimum
from experiments.reproduce.published import failed_check, without_track
from rnp_envs import InputError, Procedure
from rnp_envs.assessment.flights import TEST_SEED, fly
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio, summarise_flights
from rnp_envs.assessment.survey.selection import select_transitions
from rnp_envs.guidance.rules import is_stabilised
from rnp_envs.procedures.arinc424 import Cycle
from rnp_policies.evaluation.controllers import load_controller

_PLANNERS = ("descent", "fms")
_KEPT = ("episodes", "successes", "stabilised", "ride", "violations", "end_reasons")


class _Flown(NamedTuple):
    """One planner's three flights of one transition."""

    windy: Outcome
    calm: Outcome
    optimum_lb: float | None
    hard_stabilised: bool


def measure(bench: Bench) -> Figures:
    settings = bench.settings
    assert settings.cycle is not None
    cycle = Cycle(settings.cycle)
    drawn = select_transitions(cycle, (), settings.sampled.shortest_runway_ft, settings.sampled.transitions)
    cases = []
    for seed, names in enumerate(drawn):
        try:
            cases.append((cycle.procedure(*names), seed))
        except InputError:
            continue
    flown = [each for each in bench.spread(_fly, cases, "Descents") if each]
    rows = {name: _total([each[name] for each in flown], [each["fms"] for each in flown]) for name in _PLANNERS}
    return {"file": settings.cycle.name, "drawn": len(drawn), "refused": len(drawn) - len(cases), "planners": rows}


def _fly(procedure: Procedure, seed: int) -> dict[str, _Flown] | None:
    """None if it fails a check for the type."""
    windy = {name: assess(name, route=procedure, episodes=1, seed=seed) for name in _PLANNERS}
    if failed_check(windy["fms"]):
        return None
    calm = assess("descent", route=procedure, episodes=1, seed=seed, wind="none", baselines=True).study
    calm_flights = {"descent": calm.outcomes, **calm.baselines}
    (optimum_lb,) = calm.optimum_lb.values()
    return {
        name: _Flown(
            without_track(windy[name].flights[0]),
            without_track(calm_flights[name][0]),
            optimum_lb,
            _is_stabilised_when_hard(name, procedure, windy[name].flights[0], seed),
        )
        for name in _PLANNERS
    }


def _is_stabilised_when_hard(name: str, procedure: Procedure, usual: Outcome, seed: int) -> bool:
    controller = load_controller(name)
    env = gym.make(controller.env_id, route=procedure, hard=True, **controller.env_kwargs)
    flight, _ = fly(controller.policy, env, TEST_SEED + seed, {"wind": usual.wind, "weight_lb": usual.weight_lb})
    return is_stabilised(flight.worst_margins)


def _total(flown: Sequence[_Flown], by_fms: Sequence[_Flown]) -> Figures:
    windy = [each.windy for each in flown]
    figures = summarise_flights(windy)
    pairs_lb = [(each.calm.fuel_lb, each.optimum_lb) for each in flown if each.calm.compliant and each.optimum_lb]
    return {key: figures[key] for key in _KEPT} | {
        "fuel_over_fms": fuel_ratio(windy, [each.windy for each in by_fms]),
        **over_optimum(pairs_lb),
        "hard_stabilised": sum(each.hard_stabilised for each in flown),
    }
