"""Turns a planner's orders into a pilot's targets. It steers along the path, and keeps the aircraft in the envelope."""

import math
from typing import NamedTuple

from rnp_envs.flight.state import Levers
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.guidance.path import Position
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.profile import StationTable
from rnp_envs.guidance.steering import Steering
from rnp_envs.pilot.cockpit import PILOT_HZ, Cockpit, Targets

CAPTURE_PER_S = 0.15
CLIMB_LAG_S = 2.0  # the pilot's climb rate follows its target about this much later
SLOPE_WINDOW_S = 4.0  # corners of the vertical path are rounded over this long
PLACARD_MARGIN_KT = 4.0

_SPEED_CAPTURE_PER_S = 0.15
_SPEED_REACH_KT = 3.0  # the selected speed stays this near to the actual one
_FREE_EXCESS_KT = 1.0  # beyond a speed limit
_PROTECTION_PER_S = 0.5  # enough for a light aircraft in a long vertical gust
_THINNING_PER_FT = 1.5e-5  # how the true airspeed grows with height, at one calibrated speed


class Orders(NamedTuple):
    """What a planner asks for."""

    descent_deg: float  # over the ground
    acceleration_kt_s: float  # calibrated; any more slowing than idle gives is idle
    levers: Levers


class Autoflight:
    """It captures floors, ceilings and the glide path, never climbs unless a floor rises, refuses flap and gear above
    their speeds, only extends them, and protects the least speed. What becomes of the energy is the planner's affair.

    Attributes:
        altitude_ft, speed_kt: The selected values, which the orders move.
    """

    def __init__(self, plan: FlightPlan, cockpit: Cockpit) -> None:
        self._plan = plan
        self._cockpit = cockpit
        self._steering = Steering(StationTable(plan.courses_deg), plan.limits.bank_deg)
        envelope = plan.envelope
        self.lowest_ft = StationTable(envelope.lowest_ft)
        self.highest_ft = StationTable(envelope.highest_ft)
        self.slowest_kt = StationTable(envelope.slowest_kt)
        self.fastest_kt = StationTable(envelope.fastest_kt)

        state = cockpit.state
        cockpit.flaps_follow_speed = False
        cockpit.task = (True, True, True)
        self.altitude_ft = state.altitude_ft
        self.speed_kt = state.calibrated_kt
        self._climb_fps = state.climb_fps
        descent_deg = -math.degrees(math.atan2(state.climb_fps, state.ground_speed_fps))
        self.order(Orders(descent_deg, 0.0, cockpit.aircraft.levers))

    def order(self, orders: Orders) -> None:
        aircraft = self._cockpit.aircraft
        sheet = aircraft.type
        speed_kt = self._cockpit.steady_kt + PLACARD_MARGIN_KT
        stage, gear_down, _ = aircraft.levers
        gear_allowed = speed_kt <= sheet.gear_speed_kt
        while (
            stage < min(orders.levers.stage, sheet.landing_stage) and speed_kt <= sheet.stages[stage + 1].max_speed_kt
        ):
            stage += 1
        gear_down = gear_down or (gear_allowed and (orders.levers.gear_down or stage >= sheet.gear_stage))
        aircraft.levers = Levers(stage, gear_down, orders.levers.speedbrake)
        self.orders = orders._replace(levers=aircraft.levers)
        self.placard_kt = min(sheet.stages[stage].max_speed_kt, sheet.gear_speed_kt if gear_down else math.inf)

    def targets(self, position: Position) -> Targets:
        """For the next pilot step."""
        state = self._cockpit.state
        ground_fps = state.ground_speed_fps
        climb_fps = self._follow_descent(position.along_m, ground_fps)
        acceleration_kt_s = self._follow_speed(position.along_m)
        fps_per_kt = state.airspeed_fps / state.calibrated_kt
        return Targets(
            state.heading_deg,
            self.altitude_ft,
            self.speed_kt * fps_per_kt,
            climb_fps * self._plan.atmosphere.stretch(state.altitude_ft),
            self._steering.bank_deg(state, position),
            acceleration_kt_s * fps_per_kt + _THINNING_PER_FT * climb_fps * state.airspeed_fps,
        )

    def _follow_descent(self, along_m: float, ground_fps: float) -> float:
        ordered_fps = -ground_fps * math.tan(math.radians(self.orders.descent_deg))
        climb_fps = min(ordered_fps, 0.0, self.joining_fps(self.highest_ft, along_m, ground_fps))
        climb_fps = max(climb_fps, self.joining_fps(self.lowest_ft, along_m, ground_fps))
        self._climb_fps += (climb_fps - self._climb_fps) / (CLIMB_LAG_S * PILOT_HZ)
        self.altitude_ft += self._climb_fps / PILOT_HZ
        return climb_fps

    def joining_fps(self, path_ft: StationTable, along_m: float, ground_fps: float, lead_s: float = 0.0) -> float:
        """The climb rate that brings the selected altitude onto a vertical path, and keeps it there."""
        ground_mps = ground_fps * M_PER_FT
        start_m = along_m + lead_s * ground_mps
        slope_fps = (path_ft.at(start_m + SLOPE_WINDOW_S * ground_mps) - path_ft.at(start_m)) / SLOPE_WINDOW_S
        return slope_fps + CAPTURE_PER_S * (path_ft.at(along_m) - self.altitude_ft)

    def _follow_speed(self, along_m: float) -> float:
        state = self._cockpit.state
        protected_kt = self._plan.aircraft.min_speed_kt(state.stage, self._plan.weight_lb)
        slowest_kt = max(protected_kt, self.slowest_kt.at(along_m))
        fastest_kt = min(self.placard_kt - PLACARD_MARGIN_KT, self.fastest_kt.at(along_m))
        acceleration_kt_s = min(self.orders.acceleration_kt_s, _SPEED_CAPTURE_PER_S * (fastest_kt - self.speed_kt))
        acceleration_kt_s = max(acceleration_kt_s, _SPEED_CAPTURE_PER_S * (slowest_kt - self.speed_kt))
        steady_kt = self._cockpit.steady_kt
        self.speed_kt = max(self.speed_kt + acceleration_kt_s / PILOT_HZ, steady_kt - _SPEED_REACH_KT)
        safe_kt = max(min(steady_kt, fastest_kt + _FREE_EXCESS_KT), protected_kt - _FREE_EXCESS_KT)
        return acceleration_kt_s + _PROTECTION_PER_S * (safe_kt - steady_kt)  # moves the thrust, with any pilot
