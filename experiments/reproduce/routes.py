"""The planners on the paper's two routes, and the picture of a flight to touchdown."""

from collections.abc import Sequence
from itertools import product

from experiments.reproduce import plots
from experiments.reproduce.bench import Bench, Figures
from rnp_envs import Procedure, load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio, summarise_flights
from rnp_envs.assessment.study import study_procedure
from rnp_envs.guidance.optimum import least_fuel
from rnp_envs.guidance.plan import FlightPlan
from rnp_policies.evaluation.controllers import BASELINES

ROUTES = ("1", "2")
PAPER_WINDS = ("none", "light", "moderate", "severe")

_WINDS = (*PAPER_WINDS, "mil_moderate")
_PORTRAYED = "kchs-h33z"
_KEPT = (
    *("episodes", "successes", "success_interval", "safe_landings", "within_half_rnp", "violations", "end_reasons"),
    *("fuel_lb_mean", "end_altitude_ft_mean", "end_airspeed_fps_mean"),
)


def fly_controller(
    procedure: Procedure, controller: Controller, conditions: Conditions, tracks: bool = False
) -> Sequence[Outcome]:
    return study_procedure(procedure, controller, conditions, baselines=(), keep_tracks=tracks, jobs=1).outcomes


def summary(outcomes: Sequence[Outcome]) -> Figures:
    figures = summarise_flights(outcomes)
    return {key: figures[key] for key in _KEPT}


def first_flight(procedure: Procedure, controller: Controller, wind: str | None) -> Outcome:
    """On the first test seed, with its track."""
    return fly_controller(procedure, controller, Conditions(1, wind), tracks=True)[0]


def measure(bench: Bench) -> Figures:
    procedures = {route: load_procedure(route) for route in ROUTES}
    planners = {route: bench.planner(f"planner-route{route}") for route in ROUTES}
    rivals, keys = {name: bench.planner(name) for name in BASELINES}, list(product(ROUTES, _WINDS))
    episodes = bench.settings["episodes"]
    cases = [(procedures[route], planners[route], rivals, Conditions(episodes, wind)) for route, wind in keys]
    rows = bench.spread(_against_rivals, cases, "Routes")
    flights = [
        {wind: first_flight(procedures[route], planners[route], wind) for wind in PAPER_WINDS} for route in ROUTES
    ]
    plots.save(plots.route_flights(flights), bench.results / "winds.png")
    return {
        "rows": [{"route": route, "wind": wind, **row} for (route, wind), row in zip(keys, rows, strict=True)],
        "bounds_lb": {route: least_fuel(FlightPlan(procedure)).fuel_lb for route, procedure in procedures.items()},
    }


def portray_flight(bench: Bench) -> Figures:
    procedure = load_procedure(_PORTRAYED)
    own, *others = (first_flight(procedure, bench.planner(name), None) for name in ("planner", *BASELINES))
    plots.save(plots.portrait(own, dict(zip(BASELINES, others, strict=True))), bench.results / "flight.png")
    return {
        "procedure": procedure.name,
        "compliant": own.compliant,
        "landed": own.landed,
        "weight_lb": own.weight_lb,
        "wind_kt": own.wind.speed_kt,
    }


def _against_rivals(
    procedure: Procedure, planner: Controller, rivals: dict[str, Controller], conditions: Conditions
) -> Figures:
    own = fly_controller(procedure, planner, conditions)
    flown = {name: fly_controller(procedure, rival, conditions) for name, rival in rivals.items()}
    return summary(own) | {
        "baselines": {name: summary(other) | {"fuel_ratio": fuel_ratio(own, other)} for name, other in flown.items()}
    }
