"""What the planner of `RNP/Descent-v0` sees: limits and margins. Only the FMS is also shown its own schedule."""

import math
from typing import NamedTuple

from rnp_envs.features import Feature, Layout
from rnp_envs.flight.state import State
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, energy_height_ft
from rnp_envs.guidance.autoflight import PLACARD_MARGIN_KT, Autoflight, Orders
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.profile import STATION_M
from rnp_envs.simulation import Simulation

DECISION_S = 2

_LOOK_AHEAD_M = 2500.0
_LOOK_AHEAD_STATIONS = round(_LOOK_AHEAD_M / STATION_M)
_STAGE_LEAD_S = 2.0


class DescentSituation(NamedTuple):
    """What observations and rewards are made from. Speeds in knots are calibrated, and free of the gusts."""

    simulation: Simulation
    plan: FlightPlan
    autoflight: Autoflight
    orders: Orders
    state: State
    along_m: float
    steady_kt: float
    energy_ft: float

    @classmethod
    def of(cls, simulation: Simulation, autoflight: Autoflight) -> DescentSituation:
        state = simulation.cockpit.state
        energy_ft = energy_height_ft(state.altitude_ft, simulation.cockpit.steady_fps)
        return cls(
            simulation,
            simulation.plan,
            autoflight,
            autoflight.orders,
            state,
            simulation.position.along_m,
            simulation.cockpit.steady_kt,
            energy_ft,
        )

    @property
    def station(self) -> int:
        return min(max(round(self.along_m / STATION_M), 0), len(self.plan.profile.along_m) - 1)

    @property
    def to_gate_m(self) -> float:
        return self.plan.envelope.gate * STATION_M - self.along_m

    def ahead_m(self, seconds: float) -> float:
        return self.along_m + seconds * self.state.ground_speed_fps * M_PER_FT

    def above_line_ft(self, stage: int) -> float:
        """The energy beyond what idle can lose in a stage."""
        lines = self.plan.envelope.energy_lines.by_stage
        return self.energy_ft - lines[min(stage, len(lines) - 1)].at(self.along_m)

    @property
    def above_most_drag_ft(self) -> float:
        return self.energy_ft - self.plan.envelope.energy_lines.most_drag.at(self.along_m)

    @property
    def above_braked_ft(self) -> float:
        return self.energy_ft - self.plan.envelope.energy_lines.braked.at(self.along_m)

    def idle_kt_s(self, speedbrake: float) -> float:
        """The acceleration at idle, on the present descent."""
        climb_gradient = self.simulation.cockpit.targets.climb_fps / self.state.airspeed_fps
        return -(self._idle_gradient(speedbrake) + climb_gradient) * self._kt_s_per_g

    def idle_descent_deg(self, speedbrake: float, acceleration_kt_s: float) -> float:
        """The descent over the ground on which idle gives an acceleration."""
        gradient = self._idle_gradient(speedbrake) + acceleration_kt_s / self._kt_s_per_g
        return math.degrees(math.atan2(gradient * self.state.airspeed_fps, self.state.ground_speed_fps))

    def _idle_gradient(self, speedbrake: float) -> float:
        aircraft = self.plan.aircraft
        state = self.state
        zero_drag = aircraft.zero_drag(state.stage, state.gear, speedbrake)
        return aircraft.idle_gradient(zero_drag, self.steady_kt, state.altitude_ft, state.weight_lb)

    @property
    def _kt_s_per_g(self) -> float:
        return GRAVITY_FPS2 * self.state.calibrated_kt / self.state.airspeed_fps


def _stage(now: DescentSituation) -> int:
    return now.orders.levers.stage


def _below_next_placard_kt(now: DescentSituation) -> float:
    aircraft = now.plan.aircraft
    return aircraft.stages[min(_stage(now) + 1, aircraft.landing_stage)].max_speed_kt - now.steady_kt


def _below_fastest_kt(now: DescentSituation) -> float:
    return min(now.autoflight.placard_kt, now.autoflight.fastest_kt.at(now.along_m)) - now.steady_kt


def _below_slowing_line_kt(now: DescentSituation) -> float:
    return now.plan.envelope.slowing_kt.at(now.along_m) - now.steady_kt


def _below_fastest_ahead_kt(now: DescentSituation) -> float:
    return float(now.plan.envelope.fastest_kt[now.station :][:_LOOK_AHEAD_STATIONS].min()) - now.steady_kt


def _to_glide_path_m(now: DescentSituation) -> float:
    return max(now.plan.path.fix_along_m[now.plan.procedure.faf_index] - now.along_m, 0.0)


def _slope_to_gate_deg(now: DescentSituation) -> float:
    above_ft = now.state.altitude_ft - float(now.plan.envelope.highest_ft[now.plan.envelope.gate])
    return math.degrees(math.atan2(above_ft * M_PER_FT, now.to_gate_m)) if now.to_gate_m > _LOOK_AHEAD_M / 10 else 0.0


def _mean_tailwind_fps(now: DescentSituation) -> float:
    return float(now.plan.tailwind_fps[now.station :].mean())


DESCENT_LAYOUT = Layout(
    Feature("to_gate_fine_m", 2000.0, lambda now: now.to_gate_m),
    Feature("to_gate_m", 15_000.0, lambda now: now.to_gate_m),
    Feature("to_glide_path_m", 4000.0, _to_glide_path_m),
    Feature(
        "above_gate_ft",
        200.0,
        lambda now: now.state.altitude_ft - now.plan.procedure.terrain_ft - now.plan.gate_height_ft,
    ),
    Feature("slope_to_gate_deg", 4.0, _slope_to_gate_deg),
    Feature(
        "above_lowest_ft", 400.0, lambda now: now.autoflight.altitude_ft - now.autoflight.lowest_ft.at(now.along_m)
    ),
    Feature(
        "below_highest_ft", 400.0, lambda now: now.autoflight.highest_ft.at(now.along_m) - now.autoflight.altitude_ft
    ),
    Feature(
        "below_highest_ahead_ft",
        600.0,
        lambda now: now.autoflight.highest_ft.at(now.along_m + _LOOK_AHEAD_M) - now.autoflight.altitude_ft,
    ),
    Feature("ordered_descent_deg", 4.0, lambda now: now.orders.descent_deg),
    Feature(
        "descent_deg",
        4.0,
        lambda now: -math.degrees(now.simulation.cockpit.targets.climb_fps / now.state.ground_speed_fps),
    ),
    Feature("ordered_acceleration_kt_s", 2.0, lambda now: now.orders.acceleration_kt_s),
    Feature("idle_acceleration_kt_s", 1.0, lambda now: now.idle_kt_s(now.state.speedbrake)),
    Feature("power", 0.3, lambda now: (now.state.n2_percent - 60.0) / 40.0),
    Feature("over_approach_speed_fine_kt", 15.0, lambda now: now.steady_kt - now.plan.approach_speed_kt),
    Feature("over_approach_speed_kt", 80.0, lambda now: now.steady_kt - now.plan.approach_speed_kt),
    Feature(
        "above_least_speed_kt",
        30.0,
        lambda now: now.steady_kt - now.plan.aircraft.min_speed_kt(_stage(now), now.state.weight_lb),
    ),
    Feature("above_slowest_kt", 15.0, lambda now: now.steady_kt - now.autoflight.slowest_kt.at(now.along_m)),
    Feature("below_fastest_kt", 12.0, _below_fastest_kt),
    Feature("below_slowing_line_kt", 10.0, _below_slowing_line_kt),
    Feature("below_fastest_ahead_kt", 25.0, _below_fastest_ahead_kt),
    Feature("below_next_placard_kt", 15.0, _below_next_placard_kt),
    Feature("stage_share", 1.0, lambda now: _stage(now) / now.plan.aircraft.landing_stage),
    Feature("stages_to_go", 1.5, lambda now: now.plan.aircraft.landing_stage - now.state.stage),
    Feature("gear", 1.5, lambda now: now.orders.levers.gear_down + now.state.gear),
    Feature("speedbrake", 1.0, lambda now: now.orders.levers.speedbrake),
    Feature("above_clean_line_fine_ft", 200.0, lambda now: now.above_line_ft(0)),
    Feature("above_clean_line_ft", 1200.0, lambda now: now.above_line_ft(0)),
    Feature("above_stage_line_ft", 300.0, lambda now: now.above_line_ft(_stage(now))),
    Feature("above_gear_line_ft", 500.0, lambda now: now.above_line_ft(now.plan.aircraft.gear_stage)),
    Feature("above_landing_line_fine_ft", 120.0, lambda now: now.above_line_ft(now.plan.aircraft.landing_stage)),
    Feature("above_most_drag_line_fine_ft", 120.0, lambda now: now.above_most_drag_ft),
    Feature("above_most_drag_line_ft", 600.0, lambda now: now.above_most_drag_ft),
    Feature("above_braked_line_ft", 300.0, lambda now: now.above_braked_ft),
    Feature("tailwind_fps", 50.0, lambda now: now.state.ground_speed_fps - now.simulation.cockpit.steady_fps),
    Feature("mean_tailwind_ahead_fps", 50.0, _mean_tailwind_fps),
    Feature(
        "weight_under_maximum", 0.25, lambda now: 1 - now.state.weight_lb / now.plan.aircraft.max_landing_weight_lb
    ),
    Feature(
        "glide_angle_over_3_deg", 1.0, lambda now: getattr(now.plan.procedure.runway, "glide_angle_deg", 3.0) - 3.0
    ),
)


def _planned_descent_deg(now: DescentSituation) -> float:
    """Led by half a decision, since the order stands for a whole one."""
    ground_fps = now.state.ground_speed_fps
    climb_fps = now.autoflight.joining_fps(now.plan.schedule.altitude_ft, now.along_m, ground_fps, DECISION_S / 2)
    return -math.degrees(math.atan2(climb_fps, ground_fps))


def _planned_acceleration_kt_s(now: DescentSituation) -> float:
    speed_kt = now.plan.schedule.speed_kt
    return (speed_kt.at(now.ahead_m(_STAGE_LEAD_S)) - speed_kt.at(now.along_m)) / _STAGE_LEAD_S


def _next_stage_share(now: DescentSituation) -> float:
    """One stage past the flaps' position, unless a speed ahead is too fast for it."""
    aircraft = now.plan.aircraft
    stage = min(int(now.state.stage) + 1, aircraft.landing_stage)
    if now.plan.envelope.slowest_kt[now.station :].max() + 2 * PLACARD_MARGIN_KT > aircraft.stages[stage].max_speed_kt:
        stage = _stage(now)
    return stage / aircraft.landing_stage


FMS_LAYOUT = Layout(
    Feature("planned_descent_deg", 10.0, _planned_descent_deg),
    Feature("planned_acceleration_kt_s", 2.0, _planned_acceleration_kt_s),
    Feature(
        "selected_above_plan_kt", 50.0, lambda now: now.autoflight.speed_kt - now.plan.schedule.speed_kt.at(now.along_m)
    ),
    Feature("above_plan_kt", 50.0, lambda now: now.steady_kt - now.plan.schedule.speed_kt.at(now.along_m)),
    Feature(
        "planned_stage_share",
        1.0,
        lambda now: now.plan.schedule.stage.at(now.ahead_m(_STAGE_LEAD_S)) / now.plan.aircraft.landing_stage,
    ),
    Feature("next_stage_share", 1.0, _next_stage_share),
    Feature("unbraked_acceleration_kt_s", 3.0, lambda now: now.idle_kt_s(0.0)),
    Feature("braked_acceleration_kt_s", 3.0, lambda now: now.idle_kt_s(1.0)),
    Feature("to_gate_m", 15_000.0, lambda now: now.to_gate_m),
)

DESCENT_LAYOUTS = {"default": DESCENT_LAYOUT, "fms": FMS_LAYOUT}
