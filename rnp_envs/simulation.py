"""One aircraft, one clock and one record, from the first fix to touchdown or to the end of a go-around."""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

from rnp_envs.features import act
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.record import Flight, Log
from rnp_envs.flight.sensors import Sensors
from rnp_envs.flight.state import Start, State
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT
from rnp_envs.guidance.path import Path, Position
from rnp_envs.guidance.plan import FlightPlan
from rnp_envs.guidance.referee import Referee
from rnp_envs.pilot.boarding import cockpit_of, configured
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.pilot.loading import Pilot

Phase = Literal["approach", "landing", "missed"]
PHASES: tuple[Phase, ...] = get_args(Phase)

_SPARE_TIME_S = 60.0
_SLOWEST_PROGRESS_SHARE = 0.5  # of the reference speed; it sets the time limit
_ENTRY_SLOPE_M = 300.0


class Simulation:
    """Whoever flies moves the cockpit, and `follow` then locates, judges and records the new state.

    Controllers get `cockpit.state` and `position`, which are what the sensors say. Only the referee gets the truth.

    Attributes:
        phase: Who is flying. The rules are judged until the approach ends, whatever the phase.
        end_reason: The approach's: "arrived", "left_area", "ground", "lost_control", "time_limit", or None as yet.
        mean_airspeed_fps: The true airspeed relative to the steady wind, so free of the gusts.
    """

    def __init__(self, plan: FlightPlan, aircraft: Aircraft, sensors: Sensors) -> None:
        self.plan = plan
        self.procedure = plan.procedure
        self.path = plan.path
        self.aircraft = aircraft
        self.cockpit = cockpit_of(plan.aircraft)(aircraft, sensors)
        self.phase: Phase = "approach"
        self.end_reason: str | None = None
        self.position = self.true_position = self.path.locate(aircraft.state.lat_deg, aircraft.state.lon_deg)
        self.referee = Referee(plan, aircraft.state, self.position)
        slowest_mps = _SLOWEST_PROGRESS_SHARE * plan.aircraft.reference_speed_kt * FPS_PER_KT * M_PER_FT
        self._time_limit_s = _SPARE_TIME_S + self.path.length_m / slowest_mps
        self._followed = self.path
        self._pilot_memory: Any = None
        self._log = Log(*State._fields, "phase", "leg", "along_m", "along_leg_m", "cross_track_m", "true_cross_track_m")
        self._logged = (0.0, 0.0)  # the last time and distance
        self.follow()

    @property
    def compliant(self) -> bool:
        return self.end_reason == "arrived" and not self.violations

    @property
    def violations(self) -> tuple[str, ...]:
        return tuple(rule for rule, margin in self.referee.worst().items() if margin < 0)

    def fly(self, pilot: Pilot, targets: Targets) -> None:
        """Have a pilot fly one step towards `targets`."""
        self.cockpit.aim(targets)
        action, self._pilot_memory = act(pilot.policy, pilot.layout, self.cockpit, self._pilot_memory)
        self.step(action)

    def step(self, action: Sequence[float]) -> None:
        """Hold a pilot's action for one step."""
        self.cockpit.fly(action)
        self.follow()

    def follow(self, state: State | None = None) -> None:
        """Take in the aircraft's state, or the `state` at which it touched down."""
        state = state or self.aircraft.state
        sensed = self.cockpit.state
        truth = self.true_position = self._followed.locate(state.lat_deg, state.lon_deg, self.true_position.piece)
        is_exact = sensed is self.aircraft.state
        self.position = (
            truth if is_exact else self._followed.locate(sensed.lat_deg, sensed.lon_deg, self.position.piece)
        )
        north_fps, east_fps = self.aircraft.wind.steady_fps(state.altitude_ft - self.procedure.terrain_ft)
        self.mean_airspeed_fps = math.hypot(state.north_fps - north_fps, state.east_fps - east_fps, state.climb_fps)
        self._record(state, truth)
        if self.end_reason is None and self.phase != "missed":
            steady_kt = self.mean_airspeed_fps * state.calibrated_kt / state.airspeed_fps
            self.referee.judge(state, truth, sensed.altitude_ft, steady_kt)
            self.end_reason = self._ending()

    def divert(self, path: Path) -> None:
        """Leave the approach for a path of the missed approach, which starts where the aircraft is."""
        self.phase = "missed"
        self._followed = path
        self.position = self.true_position = path.locate(self.cockpit.state.lat_deg, self.cockpit.state.lon_deg)

    def flight(self) -> Flight:
        """The record so far. `cross_track_m` is the flight technical error, and `true_cross_track_m` the total."""
        columns = self._log.columns()
        margins = self.referee.margins(len(columns["time_s"]))
        return Flight(columns, self.aircraft.wind, self.end_reason, self.compliant, margins)

    def _record(self, state: State, truth: Position) -> None:
        leg = truth.leg
        along_m = truth.along_m
        if self.phase == "missed":  # distances go on from where the approach was left
            time_s, along_m = self._logged
            along_m += state.ground_speed_fps * M_PER_FT * (state.time_s - time_s)
            leg = len(self.procedure.legs) - 1
        self._logged = (state.time_s, along_m)
        progress = (PHASES.index(self.phase), leg, along_m, truth.along_leg_m, self.position.offset_m, truth.offset_m)
        self._log.add(state + progress)

    def _ending(self) -> str | None:
        if upset := self.aircraft.upset():
            return upset
        if self.referee.arrived:
            return "arrived"
        if self.referee.left_area:
            return "left_area"
        return "time_limit" if self.aircraft.state.time_s >= self._time_limit_s else None


def entry_start(plan: FlightPlan, sensors: Sensors) -> Start:
    """At the first fix, with the altimeter showing the entry altitude. An airliner is already on its planned slope."""
    entry = plan.entry
    fix = plan.procedure.first_fix
    assert entry.altitude_ft is not None and entry.airspeed_fps is not None and entry.heading_deg is not None
    climb_fps = 0.0
    if not plan.aircraft.is_stock:
        slope = (plan.schedule.altitude_ft.at(_ENTRY_SLOPE_M) - entry.altitude_ft) * M_PER_FT / _ENTRY_SLOPE_M
        climb_fps = min(slope, 0.0) * (entry.airspeed_fps + plan.tailwind_fps[0])
    start = Start(
        fix.lat_deg,
        fix.lon_deg,
        sensors.true_altitude_ft(entry.altitude_ft),
        entry.airspeed_fps,
        entry.heading_deg,
        float(climb_fps),
        plan.procedure.terrain_ft,
        plan.weight_lb,
        aircraft=plan.aircraft,
        atmosphere=plan.atmosphere,
    )
    return configured(start)
