"""The flights, leg by leg and fix by fix. They are pooled by name, since the wind changes how a hold is drawn."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.wording import number, span
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.procedure import Fix, Leg
from rnp_envs.report.page import Cell, Table, TableRow
from rnp_envs.report.tables import margin_cell

_ALTITUDE_RULES = ("vertical_path", "segment_altitude", "min_altitude", "max_altitude")
_SPEED_RULES = ("min_airspeed", "max_airspeed", "speed_limit", "placard_speed", "least_speed", "gate_speed")


class _Samples:
    """Those of many flights on one leg."""

    def __init__(self, parts: Sequence[tuple[Flight, np.ndarray]]) -> None:
        self._parts = parts

    def __getitem__(self, column: str) -> Series:
        return np.concatenate([track[column][chosen] for track, chosen in self._parts])

    def place(self, sample: int | np.integer) -> str:
        return f"at {max(self['to_go_m'][sample], 0) / M_PER_NM:.1f} NM"

    def least_margin(self, *rules: str) -> Cell:
        """Of several rules, the one with the least room for its unit."""
        candidates = []
        for rule in rules:
            margins = np.concatenate([_margins(track, rule)[chosen] for track, chosen in self._parts])
            if np.isfinite(margins).any():
                sample = int(np.nanargmin(margins))
                candidates.append((margins[sample] / ALL_RULES[rule].thin, rule, margins[sample], self.place(sample)))
        return margin_cell(*min(candidates)[1:]) if candidates else Cell("no limit")


def legs(outcomes: Sequence[Outcome]) -> Table:
    """Every sample of every flight, to the end of the approach."""
    by_name: dict[str, Leg] = {}
    parts = defaultdict(list)
    for each in outcomes:
        assert each.track is not None
        judged = np.isfinite(each.track.margins["rnp"])
        for index, leg in enumerate(each.procedure.legs):
            name = each.procedure.leg_name(index)
            by_name.setdefault(name, leg)
            parts[name].append((each.track, judged & (each.track["leg"] == index)))
    rows = [_leg_row(name, leg, _Samples(parts[name])) for name, leg in by_name.items()]
    columns = ("Leg", "Total error, 95th percentile", "Total error, worst", "Vertical margin", "Speed margin")
    caption = "Places are distances to go."
    return Table((*columns, "Bank margin", "Fastest sink"), rows, caption)


def _leg_row(name: str, leg: Leg, samples: _Samples) -> TableRow:
    shape = "arc" if leg.arc else "straight"
    title = Cell(name, note=f"{leg.segment}, {shape}, RNP\N{NO-BREAK SPACE}{leg.rnp_nm:g}")
    off_nm = np.abs(samples["true_cross_track_m"]) / M_PER_NM
    if not off_nm.size:
        return [title, "not flown", *["-"] * 5]
    sink_fpm = -60 * samples["climb_fps"]
    return [
        title,
        _path_error(float(np.percentile(off_nm, 95)), leg.rnp_nm),
        _path_error(off_nm.max(), leg.rnp_nm, f", {samples.place(off_nm.argmax())}"),
        samples.least_margin(*_ALTITUDE_RULES),
        samples.least_margin(*_SPEED_RULES),
        samples.least_margin("bank"),
        Cell(number(sink_fpm.max(), 0, "ft/min"), note=samples.place(sink_fpm.argmax())),
    ]


def fixes(outcomes: Sequence[Outcome]) -> Table:
    """The fixes that have a constraint."""
    crossings: dict[Fix, list[tuple[Flight, int]]] = defaultdict(list)
    for each in outcomes:
        assert each.track is not None and each.path is not None
        for fix, along_m in zip(each.procedure.fixes, each.path.fix_along_m, strict=True):
            past = np.flatnonzero(each.track["along_m"] >= along_m - 1e-6) if along_m else [0]
            if any((fix.min_altitude_ft, fix.max_altitude_ft, fix.min_speed_kt, fix.max_speed_kt)):
                crossings[fix] += [(each.track, sample) for sample in past[:1]]
    rows: list[TableRow] = [
        [
            fix.name,
            _constraint(fix.min_altitude_ft, fix.max_altitude_ft, "ft"),
            _crossed(own, "altitude_ft", "fix_altitude", "ft"),
            _constraint(fix.min_speed_kt, fix.max_speed_kt, "kt"),
            _crossed(own, "calibrated_kt", "fix_speed", "kt"),
        ]
        for fix, own in crossings.items()
    ]
    limits = outcomes[0].procedure.limits
    tolerances = f"{limits.altitude_tolerance_ft:g} ft and {limits.speed_tolerance_kt:g} kt"
    caption = f"Altitudes flown are true. Margins include the tolerances of {tolerances}."
    return Table(("Fix", "Altitude constraint", "Altitude flown", "Speed constraint", "Speed flown"), rows, caption)


def _crossed(crossings: Sequence[tuple[Flight, int]], column: str, rule: str, unit: str) -> Cell:
    if not crossings:
        return Cell("not reached")
    flown = span((track[column][sample] for track, sample in crossings), unit)
    margins = np.array([_margins(track, rule)[sample] for track, sample in crossings])
    if np.isnan(margins).all():
        return Cell(flown)
    margin = margin_cell(rule, np.nanmin(margins))
    return Cell(flown, margin.tone, f"margin {margin.text}")


def _margins(track: Flight, rule: str) -> Series:
    return track.margins.get(rule, np.full(len(track["time_s"]), np.nan))


def _path_error(off_nm: float, rnp_nm: float, place: str = "") -> Cell:
    text = number(off_nm, 3, "NM")
    note = f"{off_nm / rnp_nm:.0%} of the RNP{place}"
    if off_nm > rnp_nm:
        return Cell(text, "bad", note)
    return Cell(text, "caution" if off_nm > rnp_nm / 2 else "plain", note)


def _constraint(low: float | None, high: float | None, unit: str) -> str:
    if low is not None and high is not None:
        return span((low, high), unit)
    if low is not None:
        return f"at least {low:,.0f} {unit}"
    return "none" if high is None else f"at most {high:,.0f} {unit}"
