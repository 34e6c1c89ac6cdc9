"""Two drafts flown from the same entry on the same seeds, and their paired differences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.outcomes import Outcome, Trial
from rnp_envs.assessment.statistics import mean, mean_interval, worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.wording import KG_PER_LB
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.errors import InputError
from rnp_envs.flight.units import energy_height_ft, standard_ratios
from rnp_envs.procedures.altitudes import lowest_altitudes_ft
from rnp_envs.procedures.drawing import draw
from rnp_envs.procedures.geometry import distances_to_go_m, draw_legs
from rnp_envs.procedures.procedure import Entry, Fix, Procedure, distance_m

CO2_PER_FUEL = 3.16  # by mass, for jet fuel

FIGURES: dict[str, Callable[[Outcome], float]] = {
    "fuel_lb": lambda each: each.fuel_lb,
    "co2_kg": lambda each: each.fuel_lb * KG_PER_LB * CO2_PER_FUEL,
    "time_s": lambda each: each.time_s,
    "track_nm": lambda each: each.track_nm,
    "level_nm": lambda each: each.level_nm,
}

_SAME_PLACE_M = 50.0


@dataclass(frozen=True)
class Comparison:
    """Every difference is the route's figure less that of the other draft."""

    route: Study
    other: Study

    @property
    def flown(self) -> list[tuple[Outcome, Outcome]]:
        """The flights of the seeds on which both drafts were flown compliantly."""
        others = {each.seed: each for each in self.other.outcomes if each.compliant}
        return [(own, others[own.seed]) for own in self.route.outcomes if own.compliant and own.seed in others]

    @property
    def pairs(self) -> list[tuple[Outcome, Outcome]]:
        """For each of those seeds, the cheapest flight that is known to keep each draft's rules.

        No controller flies for the least fuel, so a constraint can push it into a cheaper descent. That flight also
        keeps the rules of a draft that only relaxes constraints, and then stands for both.
        """
        route = self.route.procedure
        other = self.other.procedure
        assert route is not None and other is not None
        if self.route.conditions.entries and _relaxes(route, other):
            return [(min(pair, key=FIGURES["fuel_lb"]), pair[1]) for pair in self.flown]
        if self.route.conditions.entries and _relaxes(other, route):
            return [(pair[0], min(pair[::-1], key=FIGURES["fuel_lb"])) for pair in self.flown]
        return self.flown

    def metrics(self) -> dict[str, Any]:
        pairs = self.pairs
        metrics: dict[str, Any] = {
            "against": self.other.title,
            "pairs": len(pairs),
            "pairs_of_one_flight": sum(own is other for own, other in pairs),
            "fuel_lb_difference_as_flown": mean(own.fuel_lb - other.fuel_lb for own, other in self.flown),
            "same_entry": bool(self.route.conditions.entries),
        }
        for name, read in FIGURES.items():
            differences = [read(own) - read(other) for own, other in pairs]
            metrics[f"{name}_difference"] = mean(differences)
            metrics[f"{name}_interval"] = mean_interval(differences)
        desks = (self.route.desk, self.other.desk)
        own_ft, other_ft = (desk.minima.decision_altitude_ft if desk else None for desk in desks)
        metrics["decision_altitude_ft_difference"] = None if own_ft is None or other_ft is None else own_ft - other_ft
        return metrics | self._entry_energy() | {"margins": self._margins()}

    def _margins(self) -> dict[str, Any]:
        """Breaches count here, so the pairs are all the seeds on which a rule applied to both."""
        others = {each.seed: each.worst for each in self.other.outcomes}
        margins = {}
        for rule in worst_margins(self.route.outcomes):
            differences = [
                own.worst[rule].margin - others[own.seed][rule].margin
                for own in self.route.outcomes
                if rule in own.worst and rule in others.get(own.seed, {})
            ]
            if differences:
                interval = mean_interval(differences)
                margins[rule] = {"difference": mean(differences), "interval": interval, "unit": ALL_RULES[rule].unit}
        return margins

    def _entry_energy(self) -> dict[str, float | None]:
        """How much more energy the route's flights start with, and the fuel that the engines would burn to give it."""
        engine = self.route.controller.aircraft.engine
        heights_ft = []
        worths_lb = []
        for own, other in self.pairs:
            if own.track and other.track:
                starts = [(track["altitude_ft"][0], track["airspeed_fps"][0]) for track in (own.track, other.track)]
                heights_ft.append(energy_height_ft(*starts[0]) - energy_height_ft(*starts[1]))
                altitude_ft, speed_fps = np.mean(starts, axis=0)
                flow_per_thrust_per_s = engine.flow_per_thrust_per_s(speed_fps, standard_ratios(altitude_ft)[0])
                worths_lb.append(flow_per_thrust_per_s * own.weight_lb * heights_ft[-1] / speed_fps)
        return {"entry_energy_ft_difference": mean(heights_ft), "entry_energy_worth_lb": mean(worths_lb)}


def common_entries(drafts: Sequence[Procedure], controller: Controller, conditions: Conditions) -> dict[int, Entry]:
    """For each seed, one entry that both drafts allow. There are none if their first fixes differ or allow none.

    It is the lower and slower of the drafts' own, so that neither starts with more energy than it can lose.
    """
    fixes = [draft.first_fix for draft in drafts]
    if distance_m(*fixes) > _SAME_PLACE_M:
        return {}
    floors_ft = [_floor_ft(draft) for draft in drafts]
    ceilings_ft = [fix.max_altitude_ft for fix in fixes if fix.max_altitude_ft is not None]
    slowest_kt = max((fix.min_speed_kt or 0.0) for fix in fixes)
    fastest_kt = min((fix.max_speed_kt or np.inf) for fix in fixes)
    if max(floors_ft) > min(ceilings_ft, default=np.inf) or slowest_kt > fastest_kt:
        return {}

    envs: list[Any] = [
        Trial(controller, draft, 0, temperature_c=conditions.temperature_c).make_env().unwrapped for draft in drafts
    ]
    entries = {}
    for seed, options in conditions.reset_options(drafts[0], controller.aircraft).items():
        try:
            for env in envs:
                env.reset(seed=seed, options=options)
        except InputError:  # the study tells why it cannot start
            continue
        plans = [env.simulation.plan for env in envs]
        altitude_ft = max(min(plan.entry.altitude_ft for plan in plans), *floors_ft)
        speed_kt = max(min(env.cockpit.state.calibrated_kt for env in envs), slowest_kt)
        entries[seed] = Entry(altitude_ft, plans[0].atmosphere.true_airspeed_fps(speed_kt, altitude_ft))
    return entries


def _relaxes(loose: Procedure, strict: Procedure) -> bool:
    """Whether they differ only in the constraints at their fixes, with none tighter in `loose`."""
    if _unconstrained(loose) != _unconstrained(strict):
        return False
    return all(map(_allows_all, loose.fixes, strict.fixes, strict=True))


def _unconstrained(draft: Procedure) -> tuple[Any, ...]:
    first, *places = (Fix("", fix.lat_deg, fix.lon_deg) for fix in draft.fixes)
    legs = [replace(leg, fix=place) for leg, place in zip(draft.legs, places, strict=True)]
    return first, legs, draft.runway, draft.limits, draft.guidance, draft.terrain_ft


def _allows_all(loose: Fix, strict: Fix) -> bool:
    lows = ((loose.min_altitude_ft, strict.min_altitude_ft), (loose.min_speed_kt, strict.min_speed_kt))
    highs = ((loose.max_altitude_ft, strict.max_altitude_ft), (loose.max_speed_kt, strict.max_speed_kt))
    are_lower = all(own is None or (other is not None and own <= other) for own, other in lows)
    return are_lower and all(own is None or (other is not None and own >= other) for own, other in highs)


def _floor_ft(draft: Procedure) -> float:
    """The lowest start from which a draft needs no climb."""
    drawn = draw(draft)
    return lowest_altitudes_ft(drawn, distances_to_go_m(draw_legs(drawn)[1]))[0]
