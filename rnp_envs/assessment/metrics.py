"""A study as the plain values of `metrics.json`."""

from collections import Counter
from typing import Any

from rnp_envs.assessment.desk_check import DeskCheck
from rnp_envs.assessment.statistics import fuel_ratio, mean, summarise_flights
from rnp_envs.assessment.study import Study
from rnp_envs.procedures.obstacle import Obstacle


def study_metrics(study: Study) -> dict[str, Any]:
    """A baseline's `fuel_ratio` is the fuel of the controller under test over its own."""
    optima_lb = [fuel_lb for fuel_lb in study.optimum_lb.values() if fuel_lb is not None]
    desk = study.desk
    return {
        "policy": study.controller.name,
        "pilot": study.controller.pilot_name,
        "aircraft": "fleet" if study.controller.flies_fleet else study.controller.aircraft.name,
        "procedure": study.procedure.name if study.procedure else "random",
        "temperature_c": study.conditions.temperature_c,
        **summarise_flights(study.outcomes),
        "unstarted": len(study.unstarted),
        "fuel_bound_lb": min(optima_lb, default=None),
        "optimum_fuel_lb_mean": optimum_lb_mean(study),
        "baselines": {
            name: summarise_flights(flights) | {"fuel_ratio": fuel_ratio(study.outcomes, flights)}
            for name, flights in study.baselines.items()
        },
        "missed_approach": _missed_approach(study),
        "minima": _minima(desk) if desk else None,
        "clearance": _clearance(study, desk) if desk else None,
        "checks": [vars(finding) for finding in desk.findings] if desk else [],
    }


def optimum_lb_mean(study: Study) -> float | None:
    """Over the weights of the compliant flights; None unless it is known for all of them."""
    optima_lb = [study.optimum_lb.get(each.weight_lb) for each in study.outcomes if each.compliant]
    return None if None in optima_lb else mean(filter(None, optima_lb))


def _missed_approach(study: Study) -> dict[str, Any]:
    """The worst of each figure."""
    flown = [each.go_around for each in study.missed]

    def figures(name: str) -> list[float]:
        return [getattr(each, name) for each in flown if getattr(each, name) is not None]

    return {
        "episodes": len(flown),
        "success_rate": mean(each.success for each in flown),
        "end_reasons": dict(Counter(each.end_reason for each in flown)),
        "decision_altitude_ft": study.missed[0].decision_altitude_ft if flown else None,
        "height_loss_ft": max(figures("height_loss_ft"), default=None),
        "climb_ft_per_nm": min(figures("climb_ft_per_nm"), default=None),
        "engine_out_ft_per_nm": min(figures("engine_out_ft_per_nm"), default=None),
        "rnp_margin_m": min(figures("rnp_margin_m"), default=None),
        "needed_ft_per_nm": study.needed_climb_ft_per_nm,
    }


def _minima(desk: DeskCheck) -> dict[str, Any]:
    minima = desk.minima
    return {
        "decision_altitude_ft": minima.decision_altitude_ft,
        "decision_height_ft": minima.decision_height_ft,
        "coded_ft": minima.coded_ft,
        "is_assessed": minima.is_assessed,
        "controlled_by": minima.controlled_by,
        "controlling": _obstacle(minima.controlling),
        "method": minima.method,
        "lines_ft": {line.name: line.altitude_ft for line in minima.lines},
        "coldest_safe_c": minima.coldest_safe_c,
    }


def _clearance(study: Study, desk: DeskCheck) -> dict[str, Any]:
    closest = min(study.clearances.values(), default=None)
    return {
        "obstacles_read": desk.clearance.obstacles_read,
        "obstacles_near": desk.clearance.obstacles_near,
        "has_terrain": desk.surroundings.terrain is not None,
        "least_flown_ft": closest.clearance_ft if closest else None,
        "least_flown_over": _obstacle(closest.obstacle) if closest else None,
    }


def _obstacle(obstacle: Obstacle | None) -> dict[str, Any] | None:
    return obstacle._asdict() if obstacle else None
