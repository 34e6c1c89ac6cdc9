"""The tables about flights along a procedure."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import fuel_ratio, summarise_flights, worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.findings import Finding, Verdict
from rnp_envs.procedures.obstacles import Clearance
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.report.page import Cell, Table, Tone, number

_VERDICT_TONES: dict[Verdict, Tone] = {"fail": "bad", "caution": "caution", "not assessed": "plain", "pass": "plain"}
_DIGITS = {"%": 2, "m/s": 2, "deg": 1, "kt": 1, "ft/s": 1}
_ALTITUDE_RULES = ("vertical_path", "segment_altitude", "min_altitude", "max_altitude")
_SPEED_RULES = ("min_airspeed", "max_airspeed", "fix_speed", "gate_speed")


def planners(study: Study) -> Table:
    """Success and fuel, beside the classical planners and the bound."""
    others = {name: flights for name, flights in study.baselines.items() if flights is not study.outcomes}
    lands = any(each.landing for each in study.outcomes)
    columns = {"this run" if study.controller.folder else study.controller.name: study.outcomes, **others}
    figures = {name: _figures(flights, study.outcomes) for name, flights in columns.items()}
    hidden = {"Safe landings": not lands, "Relative fuel": not others}
    titles = [title for title in next(iter(figures.values())) if not hidden.get(title)]

    caption = "Below the interval, only compliant flights count. "
    if others:
        caption += "All fly the same seeds; relative fuel is against the first column, where both were compliant. "
    if study.bound_lb is not None:
        figures["lower bound"] = {"Fuel": number(study.bound_lb, 1, "lb")}
        caption += "The bound is a point mass in calm air, at the lightest weight" + ", down to 200 ft" * lands + ". "
    caption += "This A320 burns about 1.7 times what a real one does, so trust ratios rather than pounds."
    rows = [[title, *(column.get(title, "") for column in figures.values())] for title in titles]
    return Table(["Flown by", *figures], rows, caption)


def _figures(flights: Sequence[Outcome], reference: Sequence[Outcome]) -> dict[str, str]:
    summary, ratio = summarise_flights(flights), fuel_ratio(flights, reference)
    return {
        "Compliant": f"{summary['successes']} of {summary['episodes']}",
        "95% interval": "{:.0%} to {:.0%}".format(*summary["success_interval"]),
        "Safe landings": f"{summary['safe_landings']} of {summary['landings']}",
        "Fuel": number(summary["fuel_lb_mean"], 1, "lb"),
        "Relative fuel": "-" if ratio is None else f"{ratio:.0%}",
        "End altitude": number(summary["end_altitude_ft_mean"], 0, "ft"),
        "End airspeed": number(summary["end_airspeed_fps_mean"], 0, "ft/s"),
    }


def margins(outcomes: Sequence[Outcome]) -> Table:
    rows = []
    for rule, worst in worst_margins(outcomes).items():
        broken, margin = sum(rule in each.violations for each in outcomes), _margin(rule, worst.margin)
        to_go = f" at {number(worst.to_go_nm, 1, 'NM')}" if worst.to_go_nm else ""
        place = Cell(worst.place + to_go, note="" if margin.tone == "plain" else f"seed {worst.seed}")
        share = f", broken in {broken} of {len(outcomes)}" if broken else ""
        rows.append((ALL_RULES[rule].title, Cell(margin.text + share, margin.tone), place))
    caption = "A margin is the room left to the limit: amber is thin, and red is a breach. Distances are to go."
    return Table(("Rule", "Least margin", "Where"), rows, caption)


def legs(procedure: Procedure, tracks: Sequence[Flight]) -> Table:
    """Every sample of every flight, leg by leg, to the end of the approach."""
    judged = _pooled(tracks, lambda track: np.isfinite(track.margins["rnp"]))
    leg_of = _pooled(tracks, lambda track: track["leg"])
    path = Path(procedure)
    to_go_nm = (path.length_m - _pooled(tracks, lambda track: track["along_m"])) / M_PER_NM
    off_nm = np.abs(_pooled(tracks, lambda track: track["cross_track_m"])) / M_PER_NM
    sink_fpm = -60 * _pooled(tracks, lambda track: track["climb_fps"])
    rules = {rule: _pooled_margins(tracks, rule) for rule in (*_ALTITUDE_RULES, *_SPEED_RULES, "bank", "gate_sink")}

    def where(sample: int) -> str:
        return f"at {max(to_go_nm[sample], 0):.1f} NM"

    def least(on_leg: NDArray[np.intp], *names: str) -> Cell:
        """Of several rules, the one with the least room for its unit."""
        found = [(rule, on_leg[np.nanargmin(rules[rule][on_leg])]) for rule in names if _any(rules[rule][on_leg])]
        if not found:
            return Cell("no limit")
        rule, sample = min(found, key=lambda pair: rules[pair[0]][pair[1]] / ALL_RULES[pair[0]].thin)
        return _margin(rule, rules[rule][sample], where(sample))

    rows: list[list[str | Cell]] = []
    for index, leg in enumerate(procedure.legs):
        length = number(path.legs[index].length_m / M_PER_NM, 1, "NM")
        about = f"{leg.segment}, {length}{' arc' * bool(leg.arc)}, RNP\N{NO-BREAK SPACE}{leg.rnp_nm:g}"
        name, on_leg = Cell(procedure.leg_name(index), note=about), np.flatnonzero((leg_of == index) & judged)
        if not on_leg.size:
            rows.append([name, "not flown", *["-"] * 6])
            continue
        widest, steepest = on_leg[off_nm[on_leg].argmax()], on_leg[sink_fpm[on_leg].argmax()]
        sink = least(on_leg, "gate_sink")
        gate = f"; {sink.text} of margin at the gate" if sink.note else ""
        rows.append(
            [
                name,
                _cross_track(float(np.percentile(off_nm[on_leg], 95)), leg.rnp_nm),
                _cross_track(off_nm[widest], leg.rnp_nm, f", {where(widest)}"),
                f"{np.mean(off_nm[on_leg] <= leg.rnp_nm / 2):.0%}",
                least(on_leg, *_ALTITUDE_RULES),
                least(on_leg, *_SPEED_RULES),
                least(on_leg, "bank"),
                Cell(number(sink_fpm[steepest], 0, "ft/min"), sink.tone, where(steepest) + gate),
            ]
        )
    columns = ("Leg", "Cross-track, 95th percentile", "Cross-track, worst", "Time within half the RNP")
    caption = "Places are distances to go. A fix's speed constraint counts towards the leg that starts there."
    return Table((*columns, "Vertical margin", "Speed margin", "Bank margin", "Fastest sink"), rows, caption)


def fixes(procedure: Procedure, tracks: Sequence[Flight]) -> Table:
    rows: list[list[str | Cell]] = []
    for fix, along_m in zip(procedure.fixes, Path(procedure).fix_along_m, strict=True):
        reached = [(track, track["along_m"] >= along_m - 1e-6) for track in tracks]
        crossings = [(track, int(past.argmax()) if along_m else 0) for track, past in reached if past.any()]
        row: list[str | Cell] = [fix.name]
        for low, high, column, rule, unit in (
            (fix.min_altitude_ft, fix.max_altitude_ft, "altitude_ft", "fix_altitude", "ft"),
            (fix.min_speed_kt, fix.max_speed_kt, "calibrated_kt", "fix_speed", "kt"),
        ):
            flown = span((track[column][sample] for track, sample in crossings), unit) if crossings else "not reached"
            judged = np.array([track.margins[rule][sample] for track, sample in crossings if rule in track.margins])
            margin = _margin(rule, np.nanmin(judged)) if _any(judged) else None
            row += [
                _constraint(low, high, unit),
                Cell(flown, margin.tone, f"margin {margin.text}") if margin else flown,
            ]
        rows.append(row)
    limits = procedure.limits
    caption = (
        f"Margins include the tolerances of {limits.altitude_tolerance_ft:g} ft and {limits.speed_tolerance_kt:g} kt."
    )
    return Table(("Fix", "Altitude constraint", "Altitude flown", "Speed constraint", "Speed flown"), rows, caption)


def touchdowns(outcomes: Sequence[Outcome]) -> Table:
    landings = [each.landing for each in outcomes if each.landing]
    points = [landing.touchdown for landing in landings if landing.touchdown]
    rows = [
        ("Safe landings", f"{sum(each.landed for each in outcomes)} of {len(landings)}"),
        ("The autoland took over at", span((landing.handover_ft for landing in landings), "ft above the threshold")),
        ("Past the threshold", span((point.distance_m for point in points), "m")),
        ("Right of the centreline", span((point.offset_m for point in points), "m", 1)),
        ("Sink rate", span((point.sink_mps for point in points), "m/s", 2)),
        ("Bank", span((point.bank_deg for point in points), "deg", 1)),
    ]
    return Table(("Touchdown", "Flown"), rows)


def findings(checks: Iterable[Finding]) -> Table:
    rows = [
        (
            Cell(each.where, note=each.check),
            Cell(
                f"{each.verdict.capitalize()}. {each.reason}",
                _VERDICT_TONES[each.verdict],
                "" if each.limit is None else f"Limit: {round(each.limit, 2 * (each.limit < 10)):,g} {each.unit}",
            ),
        )
        for each in sorted(checks, key=lambda each: list(_VERDICT_TONES).index(each.verdict))
    ]
    return Table(("Check", "Result"), rows)


def obstacles(clearances: Sequence[Clearance]) -> Table:
    rows: list[Sequence[str | Cell]] = [
        (
            Cell(each.segment, note=each.leg),
            Cell(each.obstacle.name, note=f"{'primary' if each.in_primary_area else 'secondary'} area"),
            *(number(ft, 0, "ft") for ft in (each.obstacle.top_ft, each.required_ft, each.clearance_ft)),
            f"{each.oca_ft:,.0f} / {each.och_ft:,.0f} ft",
        )
        for each in clearances
    ]
    caption = "Clearance is below the leg's minimum altitude. On a glide path, the OCA is that of a level surface."
    return Table(
        ("Segment", "Controlling obstacle", "Top", "Clearance needed", "Clearance", "OCA / OCH"), rows, caption
    )


def flights(outcomes: Sequence[Outcome]) -> Table:
    rows = []
    for each in outcomes:
        ending = (each.landing.end_reason if each.landing else each.end_reason).replace("_", " ")
        broken = "; ".join(f"{ALL_RULES[rule].title} ({each.worst[rule].place})" for rule in each.violations)
        wind = f"{each.wind.from_deg:03.0f}° at {each.wind.speed_kt:.0f} kt" if each.wind.speed_kt else "none"
        result = Cell(ending + ", with a breach" * bool(broken), "good" if each.faultless else "bad", broken)
        rows.append((str(each.seed), result, wind, number(each.weight_lb, 0, "lb"), number(each.fuel_lb, 1, "lb")))
    return Table(("Seed", "Result", "Steady wind", "Weight", "Fuel"), rows)


def settings(key: str, limits: object, caption: str) -> Table:
    """A dataclass of limits, each under the key that changes it."""
    values = asdict(limits)  # type: ignore[call-overload]
    rows = [(f"{key}.{name}", f"{value:,g}") for name, value in values.items() if value is not None]
    return Table(("Setting", "Value"), rows, caption)


def span(values: Iterable[float], unit: str, digits: int = 0) -> str:
    """From the least to the greatest."""
    ordered = sorted(values)
    ends = dict.fromkeys(number(value, digits) for value in ordered[:1] + ordered[-1:])
    return f"{' to '.join(ends)} {unit}" if ends else "-"


def _margin(rule: str, margin: float, note: str = "") -> Cell:
    _, unit, thin, *_ = ALL_RULES[rule]
    if not thin and not margin:  # a rule with no room to spare, like the gear being down
        return Cell("met", note=note)
    tone: Tone = "bad" if margin < 0 else "caution" if margin < thin else "plain"
    return Cell(number(margin, _DIGITS.get(unit, int(abs(margin) < 10)), unit), tone, note)


def _cross_track(off_nm: float, rnp_nm: float, place: str = "") -> Cell:
    tone: Tone = "bad" if off_nm > rnp_nm else "caution" if off_nm > rnp_nm / 2 else "plain"
    return Cell(number(off_nm, 3, "NM"), tone, f"{off_nm / rnp_nm:.0%} of the RNP{place}")


def _constraint(low: float | None, high: float | None, unit: str) -> str:
    if low is not None and high is not None:
        return span((low, high), unit)
    if low is not None:
        return f"at least {low:,.0f} {unit}"
    return "none" if high is None else f"at most {high:,.0f} {unit}"


def _pooled(tracks: Sequence[Flight], read: Callable[[Flight], Series]) -> Series:
    return np.concatenate([read(track) for track in tracks])


def _pooled_margins(tracks: Sequence[Flight], rule: str) -> Series:
    return _pooled(tracks, lambda track: track.margins.get(rule, np.full(len(track["leg"]), np.nan)))


def _any(margins: Series) -> bool:
    return bool(np.isfinite(margins).any())
