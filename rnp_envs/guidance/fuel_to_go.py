"""The optimum's fuel to touchdown from any point of a flight, for a reward to read."""

from bisect import bisect
from functools import cached_property

import numpy as np

from rnp_envs.errors import InputError
from rnp_envs.flight.record import Series
from rnp_envs.flight.wind import Wind
from rnp_envs.guidance.allowances import allowances
from rnp_envs.guidance.optimum import CostToGo, Programme
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.profile import StationTable

_SPACING_M = 600.0
_ENERGIES = 50
# As shares of the weight
_LB_PER_LACKING_FT = 1.5e-7  # about what thrust takes to make up for it
_LB_PER_EXCESS_FT = 6e-7  # gentler than the optimum's own, so that gusts do not swamp the reward
_WRONG_STAGE_LB = 4e-5  # where the flaps rule out any compliant flight
_FAR_FT = 10_000.0


class FuelToGo:
    """A coarse solution, found when it is first read. Without any solution, it is zero everywhere."""

    def __init__(self, plan: FlightPlan, wind: Wind) -> None:
        self._plan = plan
        self._wind = wind

    def lb(self, along_m: float, energy_ft: float, stage: int) -> float:
        """Between two stations, each is read at the same energy above the steady descent."""
        stations_m, costs = self._solution
        if not costs:
            return 0.0
        after = min(max(bisect(stations_m, along_m), 1), len(costs) - 1)
        above_ft = energy_ft - self._steady_ft.at(along_m)
        behind_lb, ahead_lb = (
            float(np.interp(above_ft, cost.energies_ft, cost.fuel_lb[stage])) for cost in costs[after - 1 : after + 1]
        )
        share = (along_m - stations_m[after - 1]) / (stations_m[after] - stations_m[after - 1])
        return behind_lb + share * (ahead_lb - behind_lb)

    @cached_property
    def _steady_ft(self) -> StationTable:
        return StationTable(self._plan.envelope.steady_ft)

    @cached_property
    def _solution(self) -> tuple[list[float], list[CostToGo]]:
        try:
            stations = allowances(self._plan, self._wind, _SPACING_M, to_gate=False)
        except InputError:
            return [], []
        costs = Programme(self._plan, stations, _ENERGIES, _LB_PER_EXCESS_FT).costs_to_go()
        stations_m = [station.along_m for station in stations[1:]]
        return stations_m, [self._extended(cost, at_m) for cost, at_m in zip(costs, stations_m, strict=True)]

    def _extended(self, cost: CostToGo, along_m: float) -> CostToGo:
        """To every stage, and to energies far outside the limits."""
        weight_lb = self._plan.weight_lb
        energies_ft = cost.energies_ft - self._steady_ft.at(along_m)
        best_lb: Series = cost.fuel_lb.min(axis=0)
        fuel_lb = np.where(np.isfinite(cost.fuel_lb), cost.fuel_lb, best_lb + _WRONG_STAGE_LB * weight_lb)
        lacking_lb = fuel_lb[:, :1] + _LB_PER_LACKING_FT * weight_lb * _FAR_FT
        excess_lb = fuel_lb[:, -1:] + _LB_PER_EXCESS_FT * weight_lb * _FAR_FT
        return CostToGo(
            np.concatenate([energies_ft[:1] - _FAR_FT, energies_ft, energies_ft[-1:] + _FAR_FT]),
            np.hstack([lacking_lb, fuel_lb, excess_lb]),
        )
