"""The least fuel in which a point mass can fly a procedure's centreline in calm air.

It is an energy-state optimum, found by dynamic programming over the energy height. It is a lower bound because it
takes every liberty that the aircraft lacks: height and speed trade at no cost, the engines, flaps and gear answer at
once, turns add no drag, fuel flow follows its convex hull, and the rules' tolerances are used to the full. The weight
stays as it starts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.guidance.corridor import Corridor, energy_height_ft
from rnp_envs.pilot.envelope import GEAR_SPEED_KT, MAX_FLAPS_SPEED_KT, MAX_SPEED_KT
from rnp_envs.procedures.procedure import Procedure
from rnp_policies.classical.performance import PerformanceTable
from rnp_policies.classical.stations import Station, lay_stations

_ENERGIES = 250  # tried at each station
_BURSTS = np.array([0.0, 0.1, 0.25, 0.5, 1.0])  # shares of the thrust that costs more than idle


@dataclass(frozen=True)
class FuelBound:
    """The least fuel, and the profile that burns it. `thrust_lb` is held from each station to the next."""

    along_m: Series
    altitude_ft: Series
    airspeed_fps: Series
    thrust_lb: Series
    fuel_used_lb: Series

    @property
    def fuel_lb(self) -> float:
        return float(self.fuel_used_lb[-1])


class _CostToGo(NamedTuple):
    """At one station: the energies from which the end can be reached, and the least fuel from each."""

    energies_ft: Series
    fuel_lb: Series


class _Moves(NamedTuple):
    """Ways to fly from one station to the next, shaped (energies, heights, thrusts)."""

    altitude_ft: Series
    airspeed_fps: Series
    thrust_lb: Series
    fuel_lb: Series
    next_energy_ft: Series
    total_lb: Series  # to the end


def fuel_bound(
    procedure: Procedure,
    weight_lb: float = DEFAULT_WEIGHT_LB,
    flaps_kt: float = MAX_FLAPS_SPEED_KT,
    spacing_m: float = 150.0,
) -> FuelBound:
    """A lower bound on the fuel of a compliant flight, from the entry that `RNP/Approach-v0` starts at.

    Args:
        flaps_kt: The fastest that the flaps may be down. The default is the cockpit's own limit, where this model
            glides farther with full flaps than clean. 175 bounds the flights that use them only to fly slowly.
        spacing_m: The greatest distance between stations.

    Raises:
        InputError: No flight along the centreline can keep to the procedure's limits.
    """
    require_number("flaps_kt", flaps_kt, GEAR_SPEED_KT, MAX_SPEED_KT)
    corridor = Corridor(procedure)
    entry_ft, entry_fps = corridor.entry.altitude_ft, corridor.entry.airspeed_fps
    assert entry_ft is not None and entry_fps is not None
    stations = lay_stations(procedure, corridor.path, entry_ft, spacing_m)
    table = PerformanceTable(weight_lb, max(station.ceiling_ft for station in stations), flaps_kt)
    energy_ft = energy_height_ft(entry_ft, entry_fps)
    costs = _costs_to_go(procedure, table, stations, energy_ft)

    rows, used_lb = [], 0.0
    for station, after, cost in zip(stations, stations[1:], costs[1:], strict=False):
        moves = _moves(table, station, np.array([energy_ft]), after.along_m - station.along_m, cost)
        best = moves.total_lb.argmin()
        altitude_ft, airspeed_fps, thrust_lb, fuel_lb, energy_ft, _ = (
            field.flat[best] for field in np.broadcast_arrays(*moves)
        )
        rows.append((station.along_m, altitude_ft, airspeed_fps, thrust_lb, used_lb))
        used_lb += fuel_lb
    altitudes_ft, airspeeds_fps = stations[-1].split(np.array([energy_ft]), flaps_kt)
    rows.append((stations[-1].along_m, altitudes_ft[0, 0], airspeeds_fps[0, 0], rows[-1][3], used_lb))
    return FuelBound(*np.array(rows).T)


def _costs_to_go(
    procedure: Procedure, table: PerformanceTable, stations: list[Station], entry_ft: float
) -> list[_CostToGo]:
    """Work back from the end. `entry_ft` is the energy height at the start."""
    low_ft, high_ft = stations[-1].energy_range_ft
    costs = [_CostToGo(np.linspace(low_ft, high_ft, _ENERGIES), np.zeros(_ENERGIES))]
    low_at = high_at = stations[-1]  # whose limits set the two edges
    for station, after in zip(stations[-2::-1], stations[:0:-1], strict=True):
        length_m = after.along_m - station.along_m
        lowest_ft, highest_ft = station.energy_range_ft
        low_ft -= _energy_changes_ft(table, station, min(max(low_ft, lowest_ft), highest_ft), length_m)[1]
        high_ft -= _energy_changes_ft(table, station, min(max(high_ft, lowest_ft), highest_ft), length_m)[0]
        if station is stations[0]:
            lowest_ft = highest_ft = entry_ft
        if lowest_ft > high_ft:
            raise InputError(
                f"{procedure.name} cannot be flown: even at idle the A320 is too high or too fast by {high_at.fix}"
            )
        if highest_ft < low_ft:
            raise InputError(
                f"{procedure.name} cannot be flown: even at full thrust the A320 is too low or too slow by {low_at.fix}"
            )
        if lowest_ft > low_ft:
            low_ft, low_at = lowest_ft, station
        if highest_ft < high_ft:
            high_ft, high_at = highest_ft, station
        energies_ft = np.linspace(low_ft, high_ft, _ENERGIES)
        total_lb = _moves(table, station, energies_ft, length_m, costs[-1]).total_lb
        costs.append(_CostToGo(energies_ft, total_lb.min(axis=(1, 2))))
    return costs[::-1]


def _energy_changes_ft(
    table: PerformanceTable, station: Station, energy_ft: float, length_m: float
) -> tuple[float, float]:
    """The most that can be lost, as a negative number, and gained."""
    at = table.at(*station.split(np.array([energy_ft]), table.flaps_kt))
    ft_per_lb = length_m / M_PER_FT / table.weight_lb
    return (
        (at.idle_thrust_lb - at.most_drag_lb).min() * ft_per_lb,
        (at.full_thrust_lb - (at.most_drag_lb if station.configured else at.least_drag_lb)).max() * ft_per_lb,
    )


def _moves(table: PerformanceTable, station: Station, energies_ft: Series, length_m: float, after: _CostToGo) -> _Moves:
    altitude_ft, airspeed_fps = (values[..., None] for values in station.split(energies_ft, table.flaps_kt))
    at = table.at(altitude_ft, airspeed_fps)
    drag_lb = at.most_drag_lb if station.configured else at.least_drag_lb
    powered_lb = at.free_thrust_lb + _BURSTS * (at.full_thrust_lb - at.free_thrust_lb)
    forces_lb = np.concatenate([at.idle_thrust_lb - at.most_drag_lb, powered_lb - drag_lb], axis=-1)

    length_ft, energies_ft = length_m / M_PER_FT, energies_ft[:, None, None]
    reached_ft = energies_ft + forces_lb * length_ft / table.weight_lb
    next_energy_ft = reached_ft.clip(after.energies_ft[0], after.energies_ft[-1])
    thrust_lb = np.maximum(drag_lb + (next_energy_ft - energies_ft) * table.weight_lb / length_ft, at.idle_thrust_lb)
    fuel_lb = at.flow_lb_s(thrust_lb) * length_ft / airspeed_fps
    total_lb = fuel_lb + np.interp(next_energy_ft, *after)

    # The edges of the feasible energies are found to within a step, so the nearest miss counts as a hit.
    miss_ft = np.abs(next_energy_ft - next_energy_ft.clip(reached_ft[..., :1], reached_ft[..., -1:]))
    total_lb[miss_ft > miss_ft.min(axis=(1, 2), keepdims=True) + 0.01] = np.inf
    return _Moves(altitude_ft, airspeed_fps, thrust_lb, fuel_lb, next_energy_ft, total_lb)
