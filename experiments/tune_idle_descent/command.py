"""Tune `idle-descent`: `python -m experiments.tune_idle_descent` ends by printing the values that `IdleDescent` holds.

It minimises fuel on what the learned planners are trained on: the paper's two routes and random procedures. Whole
manoeuvres make fuel jump with every value, so the optimiser is CMA-ES, which needs no slope.
"""

import math
from collections.abc import Sequence
from statistics import fmean

import cma
import numpy as np

from rnp_envs.assessment.flights import VALIDATION_SEED, fly
from rnp_envs.assessment.surges import count_surges
from rnp_envs.envs.approach import ApproachEnv
from rnp_envs.flight.record import Series
from rnp_policies.classical.idle_descent import IdleDescent

# Each value's first guess, and the spread of the first tries around it
SEARCHED = {
    "start_ft": (50.0, 80.0),
    "start_per_gust": (0.0, 15.0),
    "give_up_ft": (400.0, 150.0),
    "accelerate_ft": (50.0, 80.0),
    "accelerate_room_ft": (380.0, 80.0),
    "renew_fps": (7.0, 2.0),
    "renew_per_gust": (1.0, 0.5),
    "over_fastest_fps": (0.0, 3.0),
    "over_fastest_per_gust": (1.0, 0.8),
    "dive_over_fastest_fps": (5.0, 4.0),
    "under_slowest_fps": (8.0, 4.0),
    "under_slowest_per_gust": (1.0, 0.8),
    "floor_margin_ft": (14.0, 8.0),
    "ceiling_margin_ft": (30.0, 20.0),
    "energy_margin_ft": (130.0, 50.0),
    "wide_intercept": (0.2, 0.08),
    "wide_turn_gain": (0.7, 0.15),
    "wide_11_s_share": (0.3, 0.2),
    "wide_22_s_share": (0.2, 0.2),
}

# A route, a wind, and how many flights of them each candidate makes
FLOWN = ((1, "none", 1), (2, "none", 1), (1, "mixed", 3), (2, "mixed", 3), ("random", "random", 3))

SURGE_COST = 0.01  # 1% of the fuel, or it would learn to pump the throttle on long approaches
BROKEN_RULE_COST = 0.7  # as bad as burning twice the fuel
ABANDONED_COST = 5.0

SeededEnv = tuple[ApproachEnv, int]  # and its seed


def cost(planner: IdleDescent, trials: Sequence[SeededEnv]) -> float:
    """The mean logarithm of the fuel, so that short and long flights count alike, and the costs of failing."""
    costs = []
    for env, seed in trials:
        flight, _ = fly(planner, env, seed)
        costs.append(math.log(flight.fuel_lb) + SURGE_COST * count_surges(flight["thrust_lb"]))
        if not flight.is_success:
            costs[-1] += BROKEN_RULE_COST if flight.end_reason == "arrived" else ABANDONED_COST
    return fmean(costs)


def tune(generations: int = 50, candidates: int = 10) -> IdleDescent:
    """Each generation flies fresh training seeds, the same for all of its candidates."""
    rng = np.random.default_rng(0)
    envs = [(ApproachEnv(route=route, wind=wind), flights) for route, wind, flights in FLOWN]
    options = {"popsize": candidates, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(len(SEARCHED)), 1.0, options)
    means = []
    for generation in range(generations):
        trials = [(env, int(rng.integers(VALIDATION_SEED))) for env, flights in envs for _ in range(flights)]
        tries = search.ask()
        costs = [cost(_planner(spreads), trials) for spreads in tries]
        search.tell(tries, costs)
        means.append(search.mean.copy())
        tuned = _planner(np.mean(means[3 * len(means) // 4 :], axis=0))  # the last quarter's mean evens out luck
        print(f"Generation {generation + 1} of {generations}: {tuned}", flush=True)
    return tuned


def _planner(spreads: Series) -> IdleDescent:
    """Each value, so many spreads from its first guess."""
    guesses, sizes = np.transpose(list(SEARCHED.values()))
    return IdleDescent(**dict(zip(SEARCHED, np.round(guesses + sizes * spreads, 2).tolist(), strict=True)))
