"""The descent that an FMS plans: backwards from the gate, near idle, as high and clean as it can."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.record import Series
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip
from rnp_envs.guidance.constraints import or_else
from rnp_envs.guidance.envelope import STEEPEST_GRADIENT, Envelope
from rnp_envs.guidance.profile import STATION_M, StationTable
from rnp_envs.guidance.routing import Routing
from rnp_envs.procedures.procedure import Entry

_STRIDE = 6  # stations in a step of the backward pass
_IDLE_SHARE = 0.98  # of the energy that idle loses; the rest is in hand for an unforecast tailwind
_BRAKED_SHARE = 0.95  # of what it loses with the speedbrake
_DESCENDING_SHARE = 0.35  # of that energy, while slowing: the descent goes on, but shallower
# Where idle cannot give this much slowing, the speedbrake does. Each is tried.
_LEAST_SLOWINGS_G = (0.012, 0.022, 0.04, 0.055)
_MOST_SLOWING_G = 0.055  # any more would outrun the flaps
_STEEP_WINDOW_M = 3000.0  # a steeper stretch that is shorter than this may gain a little speed instead
_STILL_SLOWING_KT = 5.0  # over the approach speed, just above the gate
_SETTLING_M = 1200.0  # so that the gate is passed in the middle of its band of speeds
_UNDER_LIMIT_KT = 1.0
_UNDER_PLACARD_KT = 12.0  # on a slope that needs a stage's drag
_MINIMUM_SLACK_KT = 2.0


class _Point(NamedTuple):
    altitude_ft: float
    speed_kt: float
    fuel_lb: float  # from here to the gate


class _Descent(NamedTuple):
    altitudes_ft: Series
    speeds_kt: Series
    fuel_lb: float


class Schedule:
    """The planned altitude, calibrated speed and stage of flap along the path, and the entry that they start from."""

    def __init__(self, routing: Routing, envelope: Envelope) -> None:
        self._routing = routing
        self._envelope = envelope
        aircraft = routing.aircraft
        stated = routing.procedure.entry
        self._selection_kt = aircraft.selection_speeds_kt(routing.weight_lb)
        self._drag_stages = self._stages_for_drag()

        cruise_kt = (
            aircraft.entry_speed_kt if stated.airspeed_fps is None else envelope.calibrated_kt(stated.airspeed_fps)
        )
        placards_kt = np.array([math.inf, *(stage.max_speed_kt - _UNDER_PLACARD_KT for stage in aircraft.stages[1:])])
        caps_kt = np.minimum(
            np.minimum(envelope.fastest_kt - _UNDER_LIMIT_KT, cruise_kt), placards_kt[self._drag_stages]
        )
        caps_kt = np.maximum(np.minimum.accumulate(caps_kt), envelope.slowest_kt)  # once slowed, it stays slow
        altitudes_ft, speeds_kt, _ = self._cheapest(caps_kt)
        needed_kt = np.maximum(envelope.slowest_kt - _MINIMUM_SLACK_KT, routing.approach_speed_kt)
        speeds_kt = np.maximum(np.minimum.accumulate(speeds_kt), needed_kt)

        fastest_ahead_kt = np.maximum.accumulate(speeds_kt[::-1])[::-1]
        stages = np.maximum(self._usual_stages(fastest_ahead_kt), self._drag_stages)
        self.altitude_ft = StationTable(altitudes_ft)
        self.speed_kt = StationTable(speeds_kt)
        self.stage = StationTable(stages.astype(float))

        entry_fps = or_else(
            stated.airspeed_fps, routing.atmosphere.true_airspeed_fps(float(speeds_kt[0]), envelope.entry_ft)
        )
        self.entry_stage = aircraft.stage_for(envelope.calibrated_kt(entry_fps), routing.weight_lb)
        crab_deg = math.degrees(math.asin(clip(routing.crosswind_fps[0] / entry_fps, -0.9, 0.9)))
        heading_deg = or_else(stated.heading_deg, float(routing.courses_deg[0] + crab_deg) % 360)
        self.entry = Entry(envelope.entry_ft, entry_fps, heading_deg)

    def _usual_stages(self, speeds_kt: Series) -> NDArray[np.intp]:
        return (speeds_kt[:, None] < self._selection_kt).sum(axis=1)

    def _stages_for_drag(self) -> NDArray[np.intp]:
        """The stage that a steep descent needs, so that the speedbrake can hold the speed. It then stays out."""
        routing = self._routing
        envelope = self._envelope
        aircraft = self._routing.aircraft
        window = round(_STEEP_WINDOW_M / STATION_M)
        ahead_ft = np.pad(envelope.steady_ft, (0, window), mode="edge")[window:]
        slopes = (envelope.steady_ft - ahead_ft) * M_PER_FT / _STEEP_WINDOW_M
        stages = np.zeros(len(slopes), np.intp)
        for index, stage in enumerate(aircraft.stages[:-1]):
            speeds_kt = np.minimum(
                envelope.fastest_kt, min(stage.max_speed_kt - _UNDER_PLACARD_KT, aircraft.entry_speed_kt)
            )
            zero_drag = aircraft.zero_drag(index, index >= aircraft.gear_stage, speedbrake=1.0)
            gradients = aircraft.idle_gradient(zero_drag, speeds_kt, envelope.steady_ft, routing.weight_lb)
            too_steep = slopes * (1 + routing.tailwind_fps / (speeds_kt * envelope.fps_per_kt)) > gradients
            stages[too_steep & (stages == index)] += 1
        allowed = np.array([stage.max_speed_kt - _UNDER_PLACARD_KT for stage in aircraft.stages[1:]])
        needed_ahead_kt = np.maximum.accumulate(envelope.slowest_kt[::-1])[::-1]
        return np.minimum(np.maximum.accumulate(stages), (needed_ahead_kt[:, None] < allowed).sum(axis=1))

    def _cheapest(self, caps_kt: Series) -> _Descent:
        """Of the descents that cope with the entry speed, the one on least fuel; or else the one that brakes most."""
        entry_kt = caps_kt[: 2 * _STRIDE].min() - _UNDER_LIMIT_KT
        descents = [self._backwards(caps_kt, slowing_g) for slowing_g in _LEAST_SLOWINGS_G]
        coping = [descent for descent in descents if descent.speeds_kt[0] >= entry_kt]
        return min(coping or descents[-1:], key=lambda descent: descent.fuel_lb)

    def _backwards(self, caps_kt: Series, least_slowing_g: float) -> _Descent:
        routing = self._routing
        envelope = self._envelope
        altitudes_ft = envelope.steady_ft.copy()
        if routing.procedure.runway:
            past_gate_m = routing.profile.along_m - envelope.gate * STATION_M
            speeds_kt = routing.approach_speed_kt + np.interp(past_gate_m, (0, _SETTLING_M), (_STILL_SLOWING_KT, 0))
        else:
            speeds_kt = np.full(len(caps_kt), self._slowest_clean_kt())
        stations = [*range(envelope.gate, 0, -_STRIDE), 0]
        caps = caps_kt.tolist()
        points = [
            _Point(float(altitudes_ft[envelope.gate]), min(float(speeds_kt[envelope.gate]), caps[envelope.gate]), 0.0)
        ]
        for after, station in pairwise(stations):
            points.append(self._step_back(points[-1], station, after, min(caps[station : after + 1]), least_slowing_g))
        before_gate = np.arange(envelope.gate + 1)
        planned = _Point(*np.array(points[::-1]).T)
        altitudes_ft[before_gate] = np.interp(before_gate, stations[::-1], planned.altitude_ft)
        speeds_kt[before_gate] = np.interp(before_gate, stations[::-1], planned.speed_kt)
        altitudes_ft[0] = envelope.entry_ft
        return _Descent(altitudes_ft, speeds_kt, points[-1].fuel_lb)

    def _step_back(self, point: _Point, station: int, after: int, cap_kt: float, least_slowing_g: float) -> _Point:
        """It gains the energy that idle would lose, as speed first and then as height."""
        routing = self._routing
        envelope = self._envelope
        aircraft = self._routing.aircraft
        altitude_ft, speed_kt, fuel_lb = point
        step_ft = (after - station) * STATION_M / M_PER_FT
        fps_per_kt = envelope.fps_per_kt.item(station)
        airspeed_fps = speed_kt * fps_per_kt
        seconds = step_ft / max(airspeed_fps + routing.tailwind_fps.item(station), airspeed_fps / 2)
        through_air_ft = airspeed_fps * seconds
        stage = max(sum(speed_kt < each for each in self._selection_kt), self._drag_stages.item(station))
        zero_drag = aircraft.zero_drag(stage, stage >= aircraft.gear_stage)
        idle_ft = aircraft.idle_gradient(zero_drag, speed_kt, altitude_ft, routing.weight_lb) * through_air_ft
        brake_ft = aircraft.drag_lb(aircraft.speedbrake_drag, speed_kt, 0.0) / routing.weight_lb * through_air_ft
        gain_ft = _IDLE_SHARE * idle_ft

        # The same calibrated speed is a faster true one higher up, which takes a share of the energy.
        thinning_ft = speed_kt**2 * (fps_per_kt**2 - envelope.fps_per_kt.item(after) ** 2) / (2 * GRAVITY_FPS2)
        room_ft = (cap_kt**2 - speed_kt**2) * fps_per_kt**2 / (2 * GRAVITY_FPS2)
        rise_ft = clip(
            gain_ft - thinning_ft - max(room_ft, 0.0), _DESCENDING_SHARE * gain_ft, STEEPEST_GRADIENT * step_ft
        )
        higher_ft = clip(altitude_ft + rise_ft, envelope.steady_ft.item(station), envelope.highest_ft.item(station))
        spent_ft = (higher_ft - altitude_ft) * routing.atmosphere.stretch(altitude_ft) + thinning_ft
        with_brake_ft = min(least_slowing_g * through_air_ft, _BRAKED_SHARE * (idle_ft + brake_ft) - spent_ft)
        kinetic_ft = min(clip(max(gain_ft - spent_ft, with_brake_ft), 0.0, _MOST_SLOWING_G * through_air_ft), room_ft)

        thrust_lb = max(idle_ft - spent_ft - kinetic_ft, 0.0) / through_air_ft * routing.weight_lb
        flow_lb_s = (
            aircraft.engine.idle_flow_lb_s(min(stage, 1.0))
            + aircraft.engine.flow_per_thrust_per_s(airspeed_fps, 1.0) * thrust_lb
        )
        faster_kt = math.sqrt(airspeed_fps**2 + 2 * GRAVITY_FPS2 * kinetic_ft) / fps_per_kt
        return _Point(higher_ft, faster_kt, fuel_lb + flow_lb_s * seconds)

    def _slowest_clean_kt(self) -> float:
        """Where a route without a runway ends."""
        return max(self._selection_kt[0] + _UNDER_LIMIT_KT, float(self._envelope.slowest_kt[-1]))
