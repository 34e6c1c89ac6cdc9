"""The least fuel in which a point mass can fly a plan's path, under the same rules and from the same entry.

It is an energy-state optimum, found by dynamic programming over the energy height and the stage of flap. It is a lower
bound because it takes liberties that the aircraft lacks: height and speed trade at no cost, the engines and the
drag of the gear answer at once, and there are no gusts.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rnp_envs.errors import InputError
from rnp_envs.flight.performance import Forces, forces_of
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip, energy_height_ft
from rnp_envs.flight.wind import Wind
from rnp_envs.guidance.allowances import Allowance, allowances
from rnp_envs.guidance.plan import FlightPlan

_ENERGIES = 120  # tried at each station
_SPLITS = np.linspace(0, 1, 4)  # of an energy into height and speed, from the slowest allowed to the fastest
_POWERS = np.array([0.0, 0.08, 0.2, 0.45, 1.0])  # shares of the thrust that costs more than idle
_LB_PER_MISSED_FT = 2e-6  # of the weight: about ten times what a foot of energy is worth
_TOLERATED_MISS_FT = 25.0  # the grid finds the edge of what is possible to about this
_FLARE_M = 300.0  # from the threshold to the earliest usual touchdown


@dataclass(frozen=True)
class Optimum:
    """The least fuel, and the profile that burns it. `thrust_lb` and `stage` hold from each station to the next."""

    along_m: Series
    altitude_ft: Series
    airspeed_fps: Series
    thrust_lb: Series
    stage: Series
    fuel_used_lb: Series

    @property
    def fuel_lb(self) -> float:
        return float(self.fuel_used_lb[-1])


class CostToGo(NamedTuple):
    """At one station: the least fuel to the end, for each stage that has been reached and each energy."""

    energies_ft: Series
    fuel_lb: Series


class _Moves(NamedTuple):
    """Ways to fly from one station to the next, which broadcast to (stages, energies, splits, thrusts)."""

    altitude_ft: Series
    airspeed_fps: Series
    thrust_lb: Series
    fuel_lb: Series
    next_energy_ft: Series
    missed_ft: Series  # the energy that would have to appear or vanish
    total_lb: Series  # to the end


def least_fuel(
    plan: FlightPlan, wind: Wind | None = None, to_gate: bool = False, spacing_m: float = 350.0, flown: bool = False
) -> Optimum:
    """A lower bound on the fuel of a compliant flight.

    Args:
        plan: The procedure, aircraft, weight and entry.
        wind: The steady wind that blows; by default the plan's.
        to_gate: Stop at the stabilised gate instead of at touchdown.
        spacing_m: The greatest distance between stations.
        flown: A compliant flight exists, so where it must have used the rules' tolerances, get as near as possible.

    Raises:
        InputError: No flight along the path can keep to the limits.
    """
    stations = allowances(plan, wind or plan.wind, spacing_m, to_gate)
    programme = Programme(plan, stations)

    assert plan.entry.altitude_ft is not None and plan.entry.airspeed_fps is not None
    energy_ft = energy_height_ft(float(plan.atmosphere.true_ft(plan.entry.altitude_ft)), plan.entry.airspeed_fps)
    rows: list[tuple[Any, ...]] = []
    stage = 0 if plan.aircraft.is_stock else plan.schedule.entry_stage
    used_lb = missed_ft = 0.0
    for station, after, cost in zip(stations[:-1], stations[1:], programme.costs_to_go(), strict=True):
        moves = _Moves(*np.broadcast_arrays(*programme.moves(station, after, np.array([energy_ft]), cost)))
        reached = slice(stage, stage + programme.stages_within(station, after) + 1)
        best = np.unravel_index(moves.total_lb[reached].argmin(), moves.total_lb[reached].shape)
        move = _Moves(*(field[reached][best] for field in moves))
        stage += int(best[0])
        missed_ft += float(move.missed_ft)
        if missed_ft > _TOLERATED_MISS_FT and not flown:
            raise InputError(
                f"{plan.procedure.name} cannot be flown: the {plan.aircraft.title} cannot lose or gain enough "
                f"height and speed by {after.fix}"
            )
        rows.append((station.along_m, move.altitude_ft, move.airspeed_fps, move.thrust_lb, stage, used_lb))
        used_lb += float(move.fuel_lb)
        energy_ft = float(move.next_energy_ft)
    _, _, airspeed_fps, thrust_lb, _, _ = rows[-1]
    if plan.procedure.runway and not to_gate:
        used_lb += float(move.fuel_lb) * _FLARE_M / (after.along_m - station.along_m)
    last = stations[-1]
    altitude_ft = clip(energy_ft - energy_height_ft(0.0, airspeed_fps), last.floor_ft, last.ceiling_ft)
    airspeed_fps = math.sqrt(2 * GRAVITY_FPS2 * (energy_ft - altitude_ft))
    rows.append((last.along_m, altitude_ft, airspeed_fps, thrust_lb, stage, used_lb))
    if to_gate:  # only the fuel that is surely burnt before it, so that the bound holds
        rows = rows[: max(sum(not station.configured for station in stations), 1)]
    return Optimum(*np.array(rows, dtype=np.float64).T)


class Programme:
    """The dynamic programme.

    Args:
        energies: How many are tried at each station.
        lb_per_missed_ft: The price of energy that would have to appear or vanish, as a share of the weight.
    """

    def __init__(
        self,
        plan: FlightPlan,
        stations: list[Allowance],
        energies: int = _ENERGIES,
        lb_per_missed_ft: float = _LB_PER_MISSED_FT,
    ) -> None:
        self._plan = plan
        self._stations = stations
        self._energies = energies
        self._lb_per_missed_ft = lb_per_missed_ft
        ceiling_ft = max(station.ceiling_ft for station in stations)
        self._forces = forces_of(plan.aircraft, plan.weight_lb, plan.atmosphere, ceiling_ft)

    def costs_to_go(self) -> list[CostToGo]:
        """For each station after the first, found backwards from the last."""
        stations = self._stations
        last = self._stations[-1]
        energies_ft = np.linspace(*last.energy_range_ft, self._energies)
        costs = [CostToGo(energies_ft, np.zeros((len(last.allowed), self._energies)))]
        for station, after in zip(stations[-2:0:-1], stations[:1:-1], strict=True):
            costs.append(self._cost_to_go(station, after, costs[-1]))
        return costs[::-1]

    def _cost_to_go(self, station: Allowance, after: Allowance, next_cost: CostToGo) -> CostToGo:
        energies_ft = np.linspace(*station.energy_range_ft, self._energies)
        by_stage = self.moves(station, after, energies_ft, next_cost).total_lb.min(axis=(2, 3))
        steps = range(self.stages_within(station, after) + 1)
        return CostToGo(
            energies_ft,
            np.min([by_stage.take(np.arange(len(by_stage)) + step, axis=0, mode="clip") for step in steps], axis=0),
        )

    def stages_within(self, station: Allowance, after: Allowance) -> int:
        """How many stages can run out between two stations, rounded up."""
        speed_fps = float(station.slowest_fps[0, -1]) + station.tailwind_fps
        return math.ceil(
            (after.along_m - station.along_m) / M_PER_FT / max(speed_fps, 1.0) / self._plan.aircraft.stage_s
        )

    def moves(self, station: Allowance, after: Allowance, energies_ft: Series, next_cost: CostToGo) -> _Moves:
        weight_lb = self._plan.weight_lb
        energies_ft = energies_ft[None, :, None, None]
        slowest_ft = _kinetic_limit_ft(station, station.slowest_fps, energies_ft)
        fastest_ft = _kinetic_limit_ft(station, station.fastest_fps, energies_ft)
        least_ft = (energies_ft - station.ceiling_ft).clip(slowest_ft, fastest_ft)
        most_ft = (energies_ft - station.floor_ft).clip(slowest_ft, fastest_ft)
        kinetic_ft = least_ft + (most_ft - least_ft) * _SPLITS[:, None]
        altitude_ft = (energies_ft - kinetic_ft).clip(station.floor_ft, station.ceiling_ft)
        airspeed_fps = np.sqrt(2 * GRAVITY_FPS2 * kinetic_ft)
        outside_ft = (
            np.abs(energies_ft - kinetic_ft - altitude_ft)
            + np.where(station.allowed, 0.0, math.inf)[:, None, None, None]
        )

        ground_fps = np.maximum(airspeed_fps + station.tailwind_fps, airspeed_fps / 2)
        seconds = (after.along_m - station.along_m) / M_PER_FT / ground_fps
        load_g = np.hypot(1.0, ground_fps**2 * station.curvature_per_ft / GRAVITY_FPS2)
        at: Forces = self._forces(altitude_ft, airspeed_fps, load_g, station.configured)
        ft_per_lb = airspeed_fps * seconds / weight_lb
        powered_lb = at.free_thrust_lb + _POWERS * (at.full_thrust_lb - at.free_thrust_lb)
        reached_ft = energies_ft + ft_per_lb * np.concatenate(
            [at.idle_thrust_lb - at.most_drag_lb, powered_lb - at.least_drag_lb], axis=-1
        )
        next_energy_ft = reached_ft.clip(next_cost.energies_ft[0], next_cost.energies_ft[-1])
        missed_ft = outside_ft + np.abs(next_energy_ft - next_energy_ft.clip(reached_ft[..., :1], reached_ft[..., -1:]))
        thrust_lb = np.maximum(at.least_drag_lb + (next_energy_ft - energies_ft) / ft_per_lb, at.idle_thrust_lb)
        fuel_lb = seconds * (
            at.idle_flow_lb_s + at.flow_per_thrust_per_s * np.maximum(thrust_lb - at.free_thrust_lb, 0.0)
        )
        rest_lb = np.stack(
            [
                np.interp(each, next_cost.energies_ft, cost)
                for each, cost in zip(next_energy_ft, next_cost.fuel_lb, strict=True)
            ]
        )
        total_lb = fuel_lb + rest_lb + self._lb_per_missed_ft * weight_lb * missed_ft
        return _Moves(altitude_ft, airspeed_fps, thrust_lb, fuel_lb, next_energy_ft, missed_ft, total_lb)


def _kinetic_limit_ft(station: Allowance, limits_fps: Series, energies_ft: Series) -> Series:
    """A speed limit as a height, at the altitude where each energy would be flown at it."""
    at_floor_ft, at_ceiling_ft = limits_fps[:, :, None, None, None] ** 2 / (2 * GRAVITY_FPS2)
    span_ft = station.ceiling_ft + at_ceiling_ft - station.floor_ft - at_floor_ft
    share = (energies_ft - station.floor_ft - at_floor_ft) / np.maximum(span_ft, 1.0)
    return at_floor_ft + share.clip(0.0, 1.0) * (at_ceiling_ft - at_floor_ft)
