"""The rules of a compliant flight. Each is written once, as a margin, for the reward and the report alike."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rnp_envs.flight.aircraft import FULL_FLAPS_DEG, State
from rnp_envs.flight.record import Series
from rnp_envs.flight.units import M_PER_FT, M_PER_NM, wrap_deg
from rnp_envs.guidance.path import Path, Position
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.procedure import Fix, Procedure

END_HEIGHT_FT = 200.0  # above the threshold, where an approach to a runway ends
_SHORT_FINAL_M = 2500.0  # to be that low any farther out is not to arrive
NOT_JUDGED = math.inf
_SINK_SAMPLES = 15  # 3 s: the gate judges the sustained sink rate, not a gust


class Rule(NamedTuple):
    title: str
    unit: str
    thin: float  # a margin under this is a close call


RULES = {
    "protection_area": Rule("Inside the protection area", "m", 300.0),
    "rnp": Rule("Within the leg's RNP", "m", 150.0),
    "bank": Rule("Bank angle", "deg", 2.0),
    "min_altitude": Rule("Lowest altitude", "ft", 10.0),
    "max_altitude": Rule("Highest altitude", "ft", 10.0),
    "min_airspeed": Rule("Lowest true airspeed", "ft/s", 3.0),
    "max_airspeed": Rule("Highest true airspeed", "ft/s", 3.0),
    "segment_altitude": Rule("Above the next fix's lowest altitude", "ft", 20.0),
    "vertical_path": Rule("On the vertical path, on final", "ft", 20.0),
    "fix_altitude": Rule("Altitude constraint at a fix", "ft", 20.0),
    "fix_speed": Rule("Speed constraint at a fix", "kt", 2.0),
    "gradient": Rule("Mean descent gradient of a leg", "%", 0.1),
    "end_cross_track": Rule("Distance from the last fix", "m", 150.0),
    "end_track": Rule("Track at the last fix", "deg", 3.0),
    "gate_speed": Rule("Speed at the stabilised gate", "kt", 2.0),
    "gate_sink": Rule("Sink rate at the stabilised gate", "ft/min", 80.0),
    "gate_configuration": Rule("Flaps and gear down at the stabilised gate", "%", 0.0),
}

Margin = Callable[[State, Position], float]


def gradient_limit_percent(procedure: Procedure, leg: int) -> float | None:
    limits = procedure.limits
    by_segment = {"initial": limits.initial_gradient_percent, "intermediate": limits.intermediate_gradient_percent}
    return by_segment.get(procedure.legs[leg].segment)


class Referee:
    """Judges one flight, sample by sample.

    Attributes:
        arrived: Whether the last sample was at the end of the approach.
        leg_entry_ft: The altitude at which the present leg began.
    """

    def __init__(self, procedure: Procedure, path: Path, area: ProtectionArea) -> None:
        self._procedure, self._path = procedure, path
        self._always = dict(_continuous_rules(procedure, path, area))
        self._judged: list[float] = []  # sample after sample; a list for each would keep the garbage collector busy
        self._events: list[tuple[int, str, float]] = []  # sample, rule, margin
        self._recent: deque[State] = deque(maxlen=_SINK_SAMPLES)
        self._fixes_crossed, self._gate_passed = 0, False
        self._next_fix_m = -math.inf
        runway = procedure.runway
        self._gate_ft = runway.elevation_ft + procedure.limits.gate_height_ft if runway else -math.inf
        self._end_ft = runway.elevation_ft + END_HEIGHT_FT if runway else -math.inf
        self._short_final_m = path.length_m - _SHORT_FINAL_M
        self.arrived, self.leg_entry_ft = False, math.nan

    def judge(self, state: State, position: Position) -> None:
        self._recent.append(state)
        self._judged += [margin(state, position) for margin in self._always.values()]
        while position.along_m >= self._next_fix_m:
            self._note(self._cross_fix(state))
        if not self._gate_passed and state.altitude_ft <= self._gate_ft:
            self._gate_passed = True
            self._note(self._pass_gate(state))
        at_end_height = state.altitude_ft <= self._end_ft and position.along_m >= self._short_final_m
        if not self.arrived and (at_end_height or position.along_m >= self._path.length_m):
            self.arrived = True
            self._note(self._arrive(state, position))

    @property
    def left_area(self) -> bool:
        return self._judged[-len(self._always)] < 0  # the protection area is the first rule

    def worst(self, since: int = 0) -> dict[str, float]:
        """Each rule's least margin, from sample number `since` on."""
        judged, rules = self._judged, len(self._always)
        worst = {rule: min(judged[first::rules]) for first, rule in enumerate(self._always, since * rules)}
        for sample, rule, margin in reversed(self._events):
            if sample < since:
                break
            worst[rule] = min(margin, worst.get(rule, NOT_JUDGED))
        return worst

    def margins(self) -> dict[str, Series]:
        """The margins of the rules that applied, as `Flight` keeps them."""
        table = np.reshape(self._judged, (-1, len(self._always)))
        margins = dict(zip(self._always, table.T, strict=True))
        for sample, rule, margin in self._events:
            series = margins.setdefault(rule, np.full(len(table), NOT_JUDGED))
            series[sample] = min(series[sample], margin)
        applied = [rule for rule in RULES if rule in margins and np.isfinite(margins[rule]).any()]
        return {rule: np.where(np.isinf(margins[rule]), np.nan, margins[rule]) for rule in applied}

    def _note(self, margins: Iterator[tuple[str, float]]) -> None:
        sample = len(self._judged) // len(self._always) - 1
        self._events += [(sample, rule, margin) for rule, margin in margins]

    def _cross_fix(self, state: State) -> Iterator[tuple[str, float]]:
        index, limits = self._fixes_crossed, self._procedure.limits
        fix = self._procedure.legs[index - 1].fix if index else self._procedure.first_fix
        inside_ft = _inside(state.altitude_ft, fix.min_altitude_ft, fix.max_altitude_ft)
        yield "fix_altitude", inside_ft + limits.altitude_tolerance_ft
        yield "fix_speed", _inside(state.calibrated_kt, fix.min_speed_kt, fix.max_speed_kt) + limits.speed_tolerance_kt
        if index and (limit_percent := gradient_limit_percent(self._procedure, index - 1)) is not None:
            descent_m = (self.leg_entry_ft - state.altitude_ft) * M_PER_FT
            yield "gradient", limit_percent - 100 * descent_m / self._path.legs[index - 1].length_m
        self._fixes_crossed, self.leg_entry_ft = index + 1, state.altitude_ft
        self._next_fix_m = [*self._path.fix_along_m, math.inf][index + 1]

    def _pass_gate(self, state: State) -> Iterator[tuple[str, float]]:
        limits, runway = self._procedure.limits, self._procedure.runway
        assert runway is not None
        wanted_sink_fps = state.ground_speed_fps * math.tan(math.radians(runway.glide_angle_deg))
        sink_fps = -fmean(recent.climb_fps for recent in self._recent)
        yield "gate_speed", limits.gate_speed_kt - state.calibrated_kt
        yield "gate_sink", limits.gate_sink_tolerance_fpm - 60 * abs(sink_fps - wanted_sink_fps)
        yield "gate_configuration", 100 * (min(state.flaps_deg / FULL_FLAPS_DEG, state.gear) - 1)

    def _arrive(self, state: State, position: Position) -> Iterator[tuple[str, float]]:
        limits = self._procedure.limits
        if limits.end_cross_track_nm is not None:
            yield "end_cross_track", limits.end_cross_track_nm * M_PER_NM - abs(position.cross_track_m)
        if limits.end_track_deg is not None:
            course_deg = float(self._path.courses_deg(np.array(position.along_m)))
            yield "end_track", limits.end_track_deg - abs(wrap_deg(state.track_deg - course_deg))


def _continuous_rules(procedure: Procedure, path: Path, area: ProtectionArea) -> Iterator[tuple[str, Margin]]:
    """The rules that are checked at every sample."""
    limits, legs = procedure.limits, procedure.legs
    rnps_m = [leg.rnp_nm * M_PER_NM for leg in legs]
    yield "protection_area", lambda _, at: area.margin_m(at.leg, at.along_leg_m, at.cross_track_m)
    yield "rnp", lambda _, at: rnps_m[at.leg] - abs(at.cross_track_m)
    yield "bank", lambda state, _: limits.bank_deg - abs(state.bank_deg)
    if (highest_ft := limits.max_altitude_ft) is not None:
        yield "max_altitude", lambda state, _: highest_ft - state.altitude_ft
    if (slowest_fps := limits.min_airspeed_fps) is not None:
        yield "min_airspeed", lambda state, _: state.airspeed_fps - slowest_fps
    if (fastest_fps := limits.max_airspeed_fps) is not None:
        yield "max_airspeed", lambda state, _: fastest_fps - state.airspeed_fps
    if (lowest_ft := limits.min_altitude_ft) is not None:
        yield "min_altitude", lambda state, _: state.altitude_ft - lowest_ft

    on_path = [procedure.runway is not None and leg.segment == "final" for leg in legs]
    floors_ft = [
        -math.inf if final else leg_floor_ft(start, leg.fix) - limits.altitude_tolerance_ft
        for start, leg, final in zip(procedure.fixes, legs, on_path, strict=False)
    ]
    if max(floors_ft) > (-math.inf if lowest_ft is None else lowest_ft):
        yield "segment_altitude", lambda state, at: state.altitude_ft - floors_ft[at.leg]
    if runway := procedure.runway:

        def vertical_path(state: State, at: Position) -> float:
            if not on_path[at.leg]:
                return NOT_JUDGED
            return limits.vertical_path_ft - abs(state.altitude_ft - glide_path_ft(runway, path.length_m - at.along_m))

        yield "vertical_path", vertical_path


def leg_floor_ft(start: Fix, end: Fix) -> float:
    """The lowest altitude at the end of a leg holds all along it, unless the leg has to climb there."""
    if end.min_altitude_ft is None:
        return -math.inf
    stated = (end.min_altitude_ft, start.min_altitude_ft, start.max_altitude_ft)
    return min(altitude_ft for altitude_ft in stated if altitude_ft is not None)


def _inside(value: float, low: float | None, high: float | None) -> float:
    return min(NOT_JUDGED if low is None else value - low, NOT_JUDGED if high is None else high - value)
