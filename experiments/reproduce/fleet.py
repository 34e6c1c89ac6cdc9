"""The real aircraft types on published approaches."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from experiments.reproduce.bench import Bench, Figures, assess, over_optimum
from experiments.reproduce.published import FiledTransition, failed_check, without_track
from rnp_envs import InputError
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import summarise_flights

_KEPT = ("episodes", "successes", "stabilised", "ride", "violations", "end_reasons")
_ON_PATH_M = 40.0


class _Entrant(NamedTuple):
    aircraft: str
    policy: str
    pilot: str


_LEARNED = _Entrant("a320", "fms", "fleet-pilot")


class _Flown(NamedTuple):
    """One transition. Its fuel is that of one more flight, in calm air, and is None unless that was compliant."""

    flights: Sequence[Outcome]
    fuel_lb: float | None
    optimum_lb: float | None


def measure(bench: Bench, transitions: Sequence[FiledTransition]) -> Figures:
    settings = bench.settings.fleet
    count = min(settings.transitions or len(transitions), len(transitions))
    drawn = sorted(random.Random(0).sample(transitions, count))
    entrants = [_Entrant(aircraft, "fms", "pid") for aircraft in settings.aircraft]
    if _LEARNED.aircraft in settings.aircraft:
        entrants.append(_LEARNED)
    rows = []
    for entrant in entrants:
        cases = [(entrant, each, settings.episodes, index * settings.episodes) for index, each in enumerate(drawn)]
        results = bench.spread(_fly, cases, " ".join(entrant))
        rows.append(entrant._asdict() | _total([each for each in results if each is not None]))
    return {"found": len(transitions), "drawn": count, "episodes": settings.episodes, "rows": rows}


def _fly(entrant: _Entrant, transition: FiledTransition, episodes: int, seed: int) -> _Flown | None:
    """None if the reader refuses the transition, or it fails a check for this type."""
    keys: dict[str, Any] = entrant._asdict() | transition._asdict() | {"seed": seed}
    try:
        windy = assess(**keys, episodes=episodes)
    except InputError:
        return None
    if failed_check(windy):
        return None
    calm = assess(**keys, episodes=1, wind="none", baselines=True).metrics  # the optimum comes with the baselines
    return _Flown([without_track(each) for each in windy.flights], calm["fuel_lb_mean"], calm["optimum_fuel_lb_mean"])


def _total(flown: Sequence[_Flown]) -> Figures:
    flights = [flight for each in flown for flight in each.flights]
    figures = summarise_flights(flights)
    pairs_lb = [(each.fuel_lb, each.optimum_lb) for each in flown if each.fuel_lb and each.optimum_lb]
    return {key: figures[key] for key in _KEPT} | {
        "transitions": len(flown),
        "landed": sum(each.landed for each in flights),
        "on_path": sum(each.flight_error.p95_m <= _ON_PATH_M for each in flights),
        **over_optimum(pairs_lb),
    }
