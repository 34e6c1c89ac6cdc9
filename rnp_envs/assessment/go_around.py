"""One flight from the first fix down to the decision altitude, and then round the missed approach."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np

from rnp_envs.assessment.flights import fly
from rnp_envs.envs.descent import DescentEnv
from rnp_envs.envs.procedure_env import ProcedureEnv
from rnp_envs.errors import InputError
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.guidance.missed_approach import MissedApproach
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.pilot.fleet_cockpit import FleetCockpit
from rnp_envs.pilot.loading import Pilot, load_pilot
from rnp_envs.policy import Policy
from rnp_envs.simulation import PHASES, Simulation

_FT_PER_NM = M_PER_NM / M_PER_FT
_LEAST_HEIGHT_FT = 20.0  # of the centre of gravity; any lower and the wheels touch
_LONGEST_S = 3600.0
_LEVELLING_FT = 300.0  # below the top, where the climb is eased
_ENGINE_OUT_DRAG = 0.012  # an estimate, of the windmilling engine and the rudder that balances the other


class GoAround(NamedTuple):
    """What came of a missed approach.

    Attributes:
        success: It reached the end, within the RNP and the bank limit all the way.
        end_reason: "completed", "outside_rnp", "overbanked", "ground", "lost_control", "time_limit", or how the
            approach ended if it never came down to the decision altitude.
        height_loss_ft: Below the altitude at which it was begun.
        climb_ft_per_nm: Over the ground, from the decision point until it begins to level off.
        engine_out_ft_per_nm: An estimate in still air, not flown. None for a type with one engine.
        rnp_margin_m: The least room left to the RNP, by the true position.
    """

    success: bool
    end_reason: str
    height_loss_ft: float | None = None
    climb_ft_per_nm: float | None = None
    engine_out_ft_per_nm: float | None = None
    rnp_margin_m: float | None = None


def fly_missed_approach(
    planner: Policy, env: gym.Env[Any, Any], seed: int, options: dict[str, Any] | None, decision_altitude_ft: float
) -> tuple[Flight, GoAround]:
    """Like `fly`, but it goes around when the altimeter shows the decision altitude on final.

    It ends back over the fix after the entry to the hold, or where radar vectors begin.
    """
    flying = cast(ProcedureEnv, env.unwrapped)

    def is_due() -> bool:
        simulation = flying.simulation
        is_on_final = simulation.plan.legs[simulation.position.leg].on_glide_path
        return is_on_final and simulation.cockpit.state.altitude_ft <= decision_altitude_ft

    fly(planner, env, seed, options, until=is_due)
    simulation = flying.simulation
    if not isinstance(simulation.cockpit, FleetCockpit):
        raise InputError("the paper's aircraft does not fly missed approaches; give another aircraft=")
    if isinstance(flying, DescentEnv):
        flying.fly_final(until=is_due)
    if simulation.end_reason not in (None, "arrived"):
        return simulation.flight(), GoAround(False, str(simulation.end_reason))

    guidance = MissedApproach(simulation.plan, simulation.cockpit)
    pilot = getattr(flying, "pilot", None) or load_pilot("pid", simulation.plan.aircraft)
    end_reason, rnp_margin_m = _go_around(simulation, guidance, pilot)
    flight = replace(simulation.flight(), end_reason=end_reason, is_success=end_reason == "completed")
    first = max(int(np.argmax(flight["phase"] == PHASES.index("missed"))) - 1, 0)
    climbed_ft = flight["altitude_ft"][first:] - flight["altitude_ft"][first]
    flown_nm = (flight["along_m"][first:] - flight["along_m"][first]) / M_PER_NM
    levelling = max(int(np.argmax(climbed_ft >= max(climbed_ft.max() - _LEVELLING_FT, climbed_ft.max() / 2))), 1)
    return flight, GoAround(
        flight.is_success,
        end_reason,
        height_loss_ft=float(-climbed_ft.min()),
        climb_ft_per_nm=float(climbed_ft[levelling] / flown_nm[levelling]),
        engine_out_ft_per_nm=engine_out_ft_per_nm(simulation.plan, decision_altitude_ft),
        rnp_margin_m=rnp_margin_m,
    )


def engine_out_ft_per_nm(plan: FlightPlan, altitude_ft: float) -> float | None:
    """The steady climb on the other engines' go-around thrust, with the gear up and one stage less flap."""
    aircraft = plan.aircraft
    engine = plan.aircraft.engine
    if engine.count == 1:
        return None
    stage = aircraft.landing_stage - 1
    speed_kt = aircraft.min_speed_kt(stage, plan.weight_lb)
    idle_lb, climb_lb = engine.thrusts_lb(speed_kt, altitude_ft, plan.atmosphere.deviation_c)
    thrust_lb = (idle_lb + engine.go_around_share * (climb_lb - idle_lb)) * (engine.count - 1) / engine.count
    drag_lb = aircraft.drag_lb(aircraft.zero_drag(stage, 0.0) + _ENGINE_OUT_DRAG, speed_kt, plan.weight_lb)
    return float(_FT_PER_NM * (thrust_lb - drag_lb) / plan.weight_lb)


def _go_around(simulation: Simulation, guidance: MissedApproach, pilot: Pilot) -> tuple[str, float]:
    """How it ended, and the least margin to the RNP."""
    aircraft = simulation.aircraft
    simulation.cockpit.flaps_follow_speed = False
    simulation.divert(guidance.path)
    time_limit_s = aircraft.state.time_s + _LONGEST_S
    rnp_margin_m = np.inf
    while simulation.position.along_m < guidance.path.length_m or rnp_margin_m == np.inf:
        if guidance.redraw(simulation.position):
            simulation.divert(guidance.path)
        simulation.fly(pilot, guidance.targets(simulation.position))
        truth = simulation.true_position
        rnp_margin_m = min(rnp_margin_m, guidance.procedure.legs[truth.leg].rnp_nm * M_PER_NM - abs(truth.offset_m))
        if upset := aircraft.upset(_LEAST_HEIGHT_FT):
            return upset, rnp_margin_m
        if rnp_margin_m < 0:
            return "outside_rnp", rnp_margin_m
        if abs(aircraft.state.bank_deg) > simulation.plan.limits.bank_deg:
            return "overbanked", rnp_margin_m
        if aircraft.state.time_s >= time_limit_s:
            return "time_limit", rnp_margin_m
    return "completed", rnp_margin_m
