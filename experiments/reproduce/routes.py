"""The planners on the paper's two routes, beside the classical ones."""

from itertools import product
from pathlib import Path

from experiments.reproduce import plots
from experiments.reproduce.bench import CLASSICAL_PLANNERS, Bench, Figures, summary
from rnp_envs import load_procedure
from rnp_envs.assessment.statistics import fuel_ratio
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan

ROUTES = ("1", "2")
PAPER_WINDS = ("none", "light", "moderate", "severe")
WINDS = (*PAPER_WINDS, "mil_moderate")
LEVEL_LEG = Path(__file__).with_name("level-leg.yaml")


def episodes_in(bench: Bench, wind: str) -> int:
    """Nothing is random in calm air, so more flights would all be the same one."""
    return 1 if wind == "none" else bench.settings.episodes


def measure(bench: Bench) -> Figures:
    rows = bench.spread(_against_classical, [(bench, *case) for case in product(ROUTES, WINDS)], "Routes")
    first_flights = [
        {wind: bench.fly(f"planner-route{route}", route=route, wind=wind, episodes=1)[0] for wind in PAPER_WINDS}
        for route in ROUTES
    ]
    plots.save(plots.route_flights(first_flights), bench.results / "winds.png")
    return {
        "rows": rows,
        "bounds_lb": {route: least_fuel(FlightPlan(load_procedure(route))).fuel_lb for route in ROUTES},
        "level_leg_lb": {
            name: bench.fly(name, route=LEVEL_LEG, episodes=1)[0].fuel_lb for name in ("planner", "level")
        },
    }


def _against_classical(bench: Bench, route: str, wind: str) -> Figures:
    keys = {"route": route, "wind": wind, "episodes": episodes_in(bench, wind)}
    learned = bench.fly(f"planner-route{route}", **keys)
    baselines = {}
    for name in CLASSICAL_PLANNERS:
        flights = bench.fly(name, **keys)
        baselines[name] = summary(flights) | {"fuel_ratio": fuel_ratio(learned, flights)}
    return {"route": route, "wind": wind, **summary(learned), "baselines": baselines}
