"""How calmly a flight was flown, measured once a second as a flight recorder would."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnp_envs.assessment.wording import KG_PER_LB
from rnp_envs.flight.record import Flight

_LOWEST_FT = 100.0  # above the field; the flare moves everything on purpose


class Ride(NamedTuple):
    """A travel is the sum of a quantity's absolute changes."""

    minutes: float
    flow_travel_kg_h: float
    bank_travel_deg: float
    fastest_roll_deg_s: float


def each_second(flight: Flight) -> np.ndarray:
    """The indices of the first sample of each second."""
    return np.unique(np.floor(flight["time_s"] + 1e-6), return_index=True)[1]


def measure_ride(flight: Flight, field_ft: float) -> Ride:
    samples = each_second(flight)
    samples = samples[flight["altitude_ft"][samples] > field_ft + _LOWEST_FT]
    flow_changes_kg_h = np.abs(np.diff(flight["fuel_flow_lb_s"][samples])) * KG_PER_LB * 3600
    bank_changes_deg = np.abs(np.diff(flight["bank_deg"][samples]))
    return Ride(
        minutes=len(bank_changes_deg) / 60,
        flow_travel_kg_h=float(flow_changes_kg_h.sum()),
        bank_travel_deg=float(bank_changes_deg.sum()),
        fastest_roll_deg_s=float(bank_changes_deg.max(initial=0.0)),
    )


def summarise_rides(rides: Sequence[Ride]) -> dict[str, float] | None:
    """The travels for each minute flown, over all the flights together."""
    minutes = sum(ride.minutes for ride in rides)
    if not minutes:
        return None
    return {
        "flow_travel_kg_h_per_min": sum(ride.flow_travel_kg_h for ride in rides) / minutes,
        "bank_travel_deg_per_min": sum(ride.bank_travel_deg for ride in rides) / minutes,
        "fastest_roll_deg_s": max(ride.fastest_roll_deg_s for ride in rides),
    }
