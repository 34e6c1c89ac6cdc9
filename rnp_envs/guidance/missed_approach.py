"""Guidance for a go-around: full thrust, clean up, and climb along the published legs to the hold."""

import math

import numpy as np

from rnp_envs.flight.state import Levers
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip
from rnp_envs.guidance.autoflight import PLACARD_MARGIN_KT
from rnp_envs.guidance.constraints import leg_limits, or_else
from rnp_envs.guidance.path import Path, Position
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.profile import STATION_M, StationTable
from rnp_envs.guidance.routing import reachable
from rnp_envs.guidance.steering import Steering
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.pilot.fleet_cockpit import FleetCockpit
from rnp_envs.procedures.drawing import Pose, draw_missed
from rnp_envs.procedures.leg_kinds import TO_ALTITUDE

_ACCELERATION_HEIGHT_FT = 1000.0  # above the airport: climb thrust, and the rest of the flaps
_LEAST_TURN_HEIGHT_FT = 400.0
_LEAST_CLIMB_FT = 1500.0  # above the airport, where no altitude is published
_ACCELERATING_SHARE = 0.5  # of the excess thrust
_FASTEST_CLIMB_FPS = 50.0
_FASTEST_DESCENT_FPS = 15.0
_CAPTURE_PER_S = 0.08
_SPEED_GAIN_PER_S = 0.1
_SLOWING_KT_PER_M = 0.004  # ahead of a turn or a speed limit


class MissedApproach:
    """A leg to an altitude ends in flight, so the legs after it are drawn again from there.

    Attributes:
        procedure, path: What is left of the missed approach, as last drawn.
        top_ft: The altitude to climb to.
    """

    def __init__(self, plan: FlightPlan, cockpit: FleetCockpit) -> None:
        self._plan = plan
        self._cockpit = cockpit
        self._published = plan.published.missed
        stated_ft = [
            or_else(leg.fix.min_altitude_ft, or_else(leg.fix.max_altitude_ft, -math.inf)) for leg in self._published
        ]
        self.top_ft = max(stated_ft) if max(stated_ft) > -math.inf else plan.procedure.terrain_ft + _LEAST_CLIMB_FT
        self.top_ft = max(self.top_ft, cockpit.state.altitude_ft)
        self._draw(0)

    def redraw(self, position: Position) -> bool:
        """If the leg being flown has reached its altitude, draw the rest from here. Returns whether it did."""
        origin = self.procedure.legs[position.leg].origin
        index = max(origin.leg if origin else 0, self._first_leg)
        if index + 1 >= len(self._published) or self._published[index].kind not in TO_ALTITUDE:
            return False
        turn_ft = min(self._plan.procedure.terrain_ft + _LEAST_TURN_HEIGHT_FT, self.top_ft)
        wanted_ft = max(or_else(self._published[index].fix.min_altitude_ft, 0.0), turn_ft)
        if self._cockpit.state.altitude_ft < min(wanted_ft, self.top_ft - self._plan.limits.altitude_tolerance_ft):
            return False
        self._draw(index + 1)
        return True

    def targets(self, position: Position) -> Targets:
        """For the next pilot step. It moves the levers too."""
        plan = self._plan
        cockpit = self._cockpit
        state = self._cockpit.state
        engine = plan.aircraft.engine
        is_low = state.altitude_ft < min(
            plan.procedure.terrain_ft + _ACCELERATION_HEIGHT_FT, self.top_ft - plan.limits.altitude_tolerance_ft
        )
        speed_kt = max(self._fastest_kt.at(position.along_m), plan.approach_speed_kt)
        if is_low:
            speed_kt = min(speed_kt, plan.aircraft.selection_speeds_kt(plan.weight_lb)[-1])
        fps_per_kt = state.airspeed_fps / state.calibrated_kt
        speed_kt = self._configure(speed_kt, cockpit.steady_kt, is_low)

        cockpit.most_lever = engine.go_around_share if is_low else 1.0
        idle_lb, climb_lb = engine.thrusts_lb(state.calibrated_kt, state.altitude_ft, plan.atmosphere.deviation_c)
        excess_g = (idle_lb + cockpit.most_lever * (climb_lb - idle_lb) - state.drag_lb) / state.weight_lb
        wanted_g = _SPEED_GAIN_PER_S * (speed_kt * fps_per_kt - cockpit.steady_fps) / GRAVITY_FPS2
        acceleration_g = min(wanted_g, max(_ACCELERATING_SHARE * excess_g, 0.0))
        to_climb_ft = min(self.top_ft, self._ceilings_ft[position.leg]) - state.altitude_ft
        climb_fps = min(_CAPTURE_PER_S * to_climb_ft, (excess_g - acceleration_g) * state.airspeed_fps)
        return Targets(
            state.heading_deg,
            state.altitude_ft,
            cockpit.steady_fps,
            clip(climb_fps, -_FASTEST_DESCENT_FPS, _FASTEST_CLIMB_FPS),
            self._steering.bank_deg(state, position),
            acceleration_g * GRAVITY_FPS2,
        )

    def _configure(self, speed_kt: float, steady_kt: float, is_low: bool) -> float:
        """Move the flaps one stage at a time, and the gear once climbing. Returns the speed that they allow."""
        aircraft = self._cockpit.aircraft
        state = self._cockpit.state
        sheet = aircraft.type
        stage, gear_down, _ = aircraft.levers

        def least_kt(stage: float) -> float:
            return sheet.min_speed_kt(stage, state.weight_lb)

        may_retract = stage > (sheet.landing_stage - 1 if is_low else 0) and state.stage == stage
        if may_retract and min(steady_kt, speed_kt) > least_kt(stage - 1):
            stage -= 1
        elif (
            stage < sheet.landing_stage
            and speed_kt < least_kt(stage)
            and steady_kt < sheet.stages[stage + 1].max_speed_kt
        ):
            stage += 1
        aircraft.levers = Levers(stage, gear_down and state.climb_fps <= 0)
        placard_kt = sheet.stages[math.ceil(max(state.stage, stage))].max_speed_kt - PLACARD_MARGIN_KT
        return clip(speed_kt, least_kt(min(state.stage, stage)), placard_kt)

    def _draw(self, first_leg: int) -> None:
        plan = self._plan
        state = self._cockpit.state
        self._first_leg = first_leg
        pose = Pose(state.lat_deg, state.lon_deg, state.altitude_ft, state.track_deg)
        self.procedure = draw_missed(plan.published, plan.flyer, pose, first_leg)
        self.path = Path(self.procedure, plan.turning(self.procedure))
        along_m = np.arange(round(self.path.length_m / STATION_M) + 2, dtype=np.float64) * STATION_M
        self._steering = Steering(StationTable(self.path.courses_deg(along_m)), plan.limits.bank_deg)
        ceilings_ft = [or_else(leg.fix.max_altitude_ft, math.inf) for leg in self.procedure.legs]
        self._ceilings_ft = np.minimum.accumulate(ceilings_ft[::-1])[::-1].tolist()

        # In a climb a maximum speed holds up to its fix; a drawn turn also states its speed at its start.
        maximums_kt = [
            min(limits.max_speed_kt if leg.arc else math.inf, or_else(leg.fix.max_speed_kt, math.inf))
            for limits, leg in zip(leg_limits(self.procedure, plan.aircraft), self.procedure.legs, strict=True)
        ]
        fastest_kt = np.minimum(maximums_kt, plan.flyer.speed_kt)[np.searchsorted(self.path.fix_along_m[1:-1], along_m)]
        fps_per_kt = plan.atmosphere.true_airspeed_fps(plan.flyer.speed_kt, self.top_ft) / plan.flyer.speed_kt
        turning_fps = plan.turning_fps(self.path.curvatures_per_m(along_m) * M_PER_FT)
        fastest_kt = np.minimum(fastest_kt, turning_fps / fps_per_kt)
        self._fastest_kt = StationTable(reachable(fastest_kt, _SLOWING_KT_PER_M * along_m))
