"""Judges one flight by the rules, sample by sample. It alone is told the truth."""

import math
from collections import deque
from statistics import fmean

import numpy as np

from rnp_envs.flight.record import Series
from rnp_envs.flight.state import State
from rnp_envs.guidance.path import Position
from rnp_envs.guidance.routing import Routing
from rnp_envs.guidance.rules import NOT_JUDGED, RULES, Moment, Sample

END_HEIGHT_FT = 200.0  # above the threshold, where an approach to a runway ends

_SHORT_FINAL_M = 2500.0  # to be that low any farther out is not to arrive
_SINK_SAMPLES = 15  # 3 s: the gate judges the sustained sink rate, not a gust


class Referee:
    """It keeps every margin of one flight.

    Attributes:
        sample: The last one judged.
        gate_passed, arrived: Whether the flight has come down to the gate, and to the end of the approach.
        left_area: Whether the last sample was outside the protection area.
    """

    def __init__(self, routing: Routing, state: State, position: Position) -> None:
        self._rules = {name: rule for name, rule in RULES.items() if rule.applies(routing)}
        self._always = [name for name, rule in self._rules.items() if rule.moment == "always"]
        self._margins = [self._rules[name].margin for name in self._always]
        self._judged: list[float] = []  # sample after sample; a list for each would keep the garbage collector busy
        self._events: list[tuple[int, str, float]] = []  # sample, rule, margin
        self._climbs_fps: deque[float] = deque(maxlen=_SINK_SAMPLES)
        self._fixes_m = [-math.inf, *routing.path.fix_along_m[1:], math.inf]
        self._length_m = routing.path.length_m
        runway = routing.procedure.runway
        self._gate_ft = runway.elevation_ft + routing.gate_height_ft if runway else -math.inf
        self._end_ft = runway.elevation_ft + END_HEIGHT_FT if runway else -math.inf
        self.sample = Sample(routing, state, position, math.nan, math.nan)
        self.gate_passed = self.arrived = self.left_area = False

    def judge(self, state: State, position: Position, indicated_ft: float, steady_kt: float) -> None:
        sample = self.sample
        sample.state = state
        sample.position = position
        sample.altitude_ft = indicated_ft
        sample.steady_kt = steady_kt
        if indicated_ft < sample.lowest_ft:
            sample.lowest_ft = indicated_ft
        self._climbs_fps.append(state.climb_fps)
        margins = [margin(sample) for margin in self._margins]
        self._judged += margins
        self.left_area = margins[self._always.index("protection_area")] < 0

        while position.along_m >= self._fixes_m[sample.fix]:
            self._note("fix")
            sample.fix += 1
            sample.leg_entry_ft = indicated_ft
        if not self.gate_passed and state.altitude_ft <= self._gate_ft:
            self.gate_passed = True
            sample.sink_fps = -fmean(self._climbs_fps)
            self._note("gate")
        at_end_height = state.altitude_ft <= self._end_ft and position.along_m >= self._length_m - _SHORT_FINAL_M
        if not self.arrived and (at_end_height or position.along_m >= self._length_m):
            self.arrived = True
            self._note("end")

    @property
    def samples(self) -> int:
        return len(self._judged) // len(self._always)

    def worst(self, since: int = 0) -> dict[str, float]:
        """Each rule's least margin, from sample number `since` on. It is infinite for a rule that was not judged."""
        rules = len(self._always)
        worst = dict.fromkeys(self._rules, NOT_JUDGED)
        for first, name in enumerate(self._always, since * rules):
            worst[name] = min(self._judged[first::rules], default=NOT_JUDGED)
        for sample, name, margin in reversed(self._events):
            if sample < since:
                break
            worst[name] = min(margin, worst[name])
        return worst

    def margins(self, samples: int) -> dict[str, Series]:
        """The margins of the rules that were judged, as `Flight` keeps them for a record of so many samples."""
        margins = {name: np.full(samples, NOT_JUDGED) for name in self._rules}
        for name, series in zip(self._always, np.reshape(self._judged, (-1, len(self._always))).T, strict=True):
            margins[name][: len(series)] = series
        for sample, name, margin in self._events:
            margins[name][sample] = min(margins[name][sample], margin)
        return {
            name: np.where(np.isinf(series), np.nan, series)
            for name, series in margins.items()
            if np.isfinite(series).any()
        }

    def _note(self, moment: Moment) -> None:
        for name, rule in self._rules.items():
            if rule.moment == moment:
                self._events.append((self.samples - 1, name, rule.margin(self.sample)))
