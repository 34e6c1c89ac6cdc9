"""What many flights add up to."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.special import stdtrit

from rnp_envs.assessment.outcomes import Outcome, PathError, Worst
from rnp_envs.assessment.ride import summarise_rides
from rnp_envs.envs.landing_rules import ALL_RULES

_Z_95 = 1.959964


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% confidence interval of a success rate. Unlike the normal one, it holds at 0 and at 100%."""
    centre = successes + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(successes * (trials - successes) / max(trials, 1) + _Z_95**2 / 4)
    total = trials + _Z_95**2
    low = (centre - spread) / total if successes else 0.0
    high = (centre + spread) / total if successes < trials else 1.0
    return low, high


def mean_interval(values: Sequence[float]) -> list[float] | None:
    """Student's 95% confidence interval of a mean. It takes two values."""
    if len(values) < 2:
        return None
    spread = stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(len(values))
    return [float(np.mean(values) - spread), float(np.mean(values) + spread)]


def mean(values: Iterable[float]) -> float | None:
    """None if there are no values, because JSON has no NaN."""
    values = list(values)
    return math.fsum(values) / len(values) if values else None


def worst_margins(outcomes: Sequence[Outcome]) -> dict[str, Worst]:
    """The least margin to each rule that applied."""
    found = {rule: [each.worst[rule] for each in outcomes if rule in each.worst] for rule in ALL_RULES}
    return {rule: min(worsts) for rule, worsts in found.items() if worsts}


def fuel_ratio(outcomes: Sequence[Outcome], baseline: Sequence[Outcome]) -> float | None:
    """Fuel as a share of the baseline's, over the seeds on which both were compliant."""
    pairs = [(own, other) for own, other in zip(outcomes, baseline, strict=True) if own.compliant and other.compliant]
    return sum(own.fuel_lb for own, _ in pairs) / sum(other.fuel_lb for _, other in pairs) if pairs else None


def summarise_flights(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Plain JSON values. Fuel, time, the end state and the landings are those of the compliant flights."""
    compliant = [each for each in outcomes if each.compliant]
    total_s = sum(each.time_s for each in outcomes)
    return {
        "episodes": len(outcomes),
        "successes": len(compliant),
        "success_rate": len(compliant) / max(len(outcomes), 1),
        "success_interval": list(wilson_interval(len(compliant), len(outcomes))),
        "stabilised": sum(each.stabilised for each in outcomes),
        "landings": sum(each.landing is not None for each in compliant),
        "safe_landings": sum(each.landed for each in compliant),
        "fuel_lb_mean": mean(each.fuel_lb for each in compliant),
        "fuel_lb_std": float(np.std([each.fuel_lb for each in compliant], ddof=1)) if len(compliant) > 1 else None,
        "track_nm_mean": mean(each.track_nm for each in compliant),
        "level_nm_mean": mean(each.level_nm for each in compliant),
        "time_s_mean": mean(each.time_s for each in compliant),
        "end_altitude_ft_mean": mean(each.end_altitude_ft for each in compliant),
        "end_airspeed_fps_mean": mean(each.end_airspeed_fps for each in compliant),
        "all_flights_fuel_lb_mean": mean(each.fuel_lb for each in outcomes),
        "return_mean": mean(each.episode_return for each in outcomes),
        "within_half_rnp": sum(each.within_half_rnp * each.time_s for each in outcomes) / total_s if total_s else None,
        "flight_technical_error": _largest([each.flight_error for each in outcomes]),
        "total_system_error": _largest([each.total_error for each in outcomes]),
        "ride": summarise_rides([each.ride for each in outcomes]),
        "end_reasons": dict(Counter(each.end_reason for each in outcomes)),
        "violations": dict(Counter(rule for each in outcomes for rule in each.violations)),
        "margins": {
            rule: {**worst._asdict(), "unit": ALL_RULES[rule].unit} for rule, worst in worst_margins(outcomes).items()
        },
    }


def _largest(errors: Sequence[PathError]) -> dict[str, float] | None:
    """What every flight kept within."""
    return PathError(*np.max(errors, axis=0).tolist())._asdict() if errors else None
