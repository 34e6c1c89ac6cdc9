"""The tables about whole flights."""

from collections.abc import Sequence

from rnp_envs.assessment.comparison import FIGURES, Comparison
from rnp_envs.assessment.metrics import optimum_lb_mean
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.ride import summarise_rides
from rnp_envs.assessment.statistics import fuel_ratio, mean, summarise_flights, worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.verdict import judge
from rnp_envs.assessment.wording import KG_PER_LB, margin_text, mass, number, span
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT, M_PER_NM
from rnp_envs.report.page import Cell, Table, TableRow, Tone

# The title, the unit, its size in the figure's own unit, and the digits
_DIFFERENCES = (
    ("fuel_lb", "Fuel", "lb", 1.0, 1),
    ("fuel_lb", "Fuel", "kg", 1 / KG_PER_LB, 1),
    ("co2_kg", "CO₂", "kg", 1.0, 1),
    ("time_s", "Time", "s", 1.0, 1),
    ("track_nm", "Track miles", "NM", 1.0, 2),
    ("level_nm", "Level flight", "NM", 1.0, 2),
)


def planners(study: Study) -> Table:
    """Success and fuel, beside the classical planners and the optimum."""
    flyers = _flyers(study)
    columns = {name: _figures(flights, study) for name, flights in flyers.items()}
    titles = list(next(iter(columns.values())))
    caption = "Fuel and what follows it count only compliant flights. "
    if len(flyers) > 1:
        caption += "All fly the same seeds; relative fuel is against the first column, where both were compliant. "
    optimum_lb = optimum_lb_mean(study)
    if optimum_lb is not None:
        columns["optimum"] = {"Fuel (lb)": number(optimum_lb, 1), "Fuel (kg)": number(optimum_lb * KG_PER_LB, 1)}
        caption += "The optimum is a point mass in calm air, at the same weights. "
    if study.controller.aircraft.is_stock:
        caption += "The paper's aircraft burns over twice what a real A320 does, so trust ratios rather than pounds."
    rows = [[title, *(column.get(title, "") for column in columns.values())] for title in titles]
    return Table(["Flown by", *columns], rows, caption)


def _flyers(study: Study) -> dict[str, Sequence[Outcome]]:
    others = {name: flights for name, flights in study.baselines.items() if flights is not study.outcomes}
    return {"this run" if study.controller.folder else study.controller.name: study.outcomes, **others}


def _figures(flights: Sequence[Outcome], study: Study) -> dict[str, str]:
    summary = summarise_flights(flights)
    fuel_lb = summary["fuel_lb_mean"]
    has_runway = any(each.procedure.runway for each in study.outcomes)
    figures = {
        "Compliant": f"{summary['successes']} of {summary['episodes']}",
        "95% interval": "{:.0%} to {:.0%}".format(*summary["success_interval"]),
    }
    if has_runway:
        figures["Stabilised"] = f"{summary['stabilised']} of {summary['episodes']}"
    if any(each.landing for each in study.outcomes):
        figures["Safe landings"] = f"{summary['safe_landings']} of {summary['landings']}"
    figures["Fuel (lb)"] = number(fuel_lb, 1)
    figures["Fuel (kg)"] = "-" if fuel_lb is None else number(fuel_lb * KG_PER_LB, 1)
    if len(_flyers(study)) > 1:
        ratio = fuel_ratio(flights, study.outcomes)
        figures["Relative fuel"] = "-" if ratio is None else f"{ratio:.0%}"
    figures["Time (s)"] = number(summary["time_s_mean"])
    if not has_runway:
        end_fps = summary["end_airspeed_fps_mean"]
        figures["End altitude (ft)"] = number(summary["end_altitude_ft_mean"])
        figures["End true airspeed (kt)"] = "-" if end_fps is None else number(end_fps / FPS_PER_KT)
    return figures


def ride(study: Study) -> Table:
    rides = {name: summarise_rides([each.ride for each in flights]) or {} for name, flights in _flyers(study).items()}
    rows = [
        [title, *(number(own.get(key), digits) for own in rides.values())]
        for title, key, digits in (
            ("Flow travel (kg/h a minute)", "flow_travel_kg_h_per_min", 0),
            ("Bank travel (deg a minute)", "bank_travel_deg_per_min", 0),
            ("Fastest roll (deg/s)", "fastest_roll_deg_s", 1),
        )
    ]
    caption = "A travel is the sum of the changes from second to second, above 100 ft. Less is calmer."
    return Table(["Ride", *rides], rows, caption)


def navigation(study: Study) -> Table:
    summary = summarise_flights(study.outcomes)
    rows: list[TableRow] = [
        (Cell(title, note=note), *(number(error_m / M_PER_NM, 3, "NM") for error_m in summary[key].values()))
        for title, note, key in (
            ("Flight technical error", "by the aircraft's sensors", "flight_technical_error"),
            ("Total system error", "in truth", "total_system_error"),
        )
    ]
    caption = "Every flight kept within these. "
    caption += f"In truth, {summary['within_half_rnp']:.1%} of the time was within half the RNP."
    if study.clearances:
        closest = min(study.clearances.values())
        caption += f" The least true clearance was {closest.clearance_ft:,.0f} ft: {closest.obstacle.label}."
    return Table(("Off the path", "95% of the time", "Always"), rows, caption)


def missed_approaches(study: Study) -> Table:
    needed = study.needed_climb_ft_per_nm

    def climb(ft_per_nm: float | None, short: Tone) -> Cell:
        is_short = needed is not None and ft_per_nm is not None and ft_per_nm < needed
        return Cell(number(ft_per_nm, 0, "ft/NM"), short if is_short else "plain")

    rows: list[TableRow] = [
        (
            Cell(str(each.seed), note=number(each.weight_lb, 0, "lb")),
            Cell(each.go_around.end_reason.replace("_", " "), "good" if each.go_around.success else "bad"),
            number(each.go_around.height_loss_ft, 0, "ft"),
            climb(each.go_around.climb_ft_per_nm, "bad"),
            climb(each.go_around.engine_out_ft_per_nm, "caution"),
            "-" if each.go_around.rnp_margin_m is None else margin_cell("rnp", each.go_around.rnp_margin_m),
        )
        for each in study.missed
    ]
    caption = (
        f"Begun at {study.missed[0].decision_altitude_ft:,.0f} ft, with a climb of {needed:,.0f} ft/NM needed. "
        "The climb with an engine out is an estimate, and is not flown."
    )
    return Table(("Seed", "Result", "Height loss", "Climb", "One engine out", "Within the RNP by"), rows, caption)


def margins(outcomes: Sequence[Outcome]) -> Table:
    rows = []
    for rule, worst in worst_margins(outcomes).items():
        broken = sum(rule in each.violations for each in outcomes)
        margin = margin_cell(rule, worst.margin)
        to_go = f" at {number(worst.to_go_nm, 1, 'NM')}" if worst.to_go_nm else ""
        place = Cell(worst.place + to_go, note="" if margin.tone == "plain" else f"seed {worst.seed}")
        share = f", broken in {broken} of {len(outcomes)}" if broken else ""
        rows.append((ALL_RULES[rule].title, Cell(margin.text + share, margin.tone), place))
    caption = "A margin is the room left to the limit: amber is thin, and red is a breach. Distances are to go."
    return Table(("Rule", "Least margin", "Where"), rows, caption)


def margin_cell(rule: str, margin: float, note: str = "") -> Cell:
    thin = ALL_RULES[rule].thin
    if margin < 0:
        return Cell(margin_text(rule, margin), "bad", note)
    if not thin and not margin:  # a rule with no room to spare, like the gear being down
        return Cell("met", note=note)
    return Cell(margin_text(rule, margin), "caution" if margin < thin else "plain", note)


def differences(comparison: Comparison) -> Table:
    metrics = comparison.metrics()
    studies = (comparison.route, comparison.other)
    rows: list[TableRow] = [("Verdict", *(judge(study).kind.replace("_", " ") for study in studies), "", "")]
    for name, title, unit, size, digits in _DIFFERENCES if comparison.pairs else ():
        means = [mean(FIGURES[name](pair[side]) / size for pair in comparison.pairs) for side in (0, 1)]
        figures = [number(value, digits) for value in (*means, metrics[f"{name}_difference"] / size)]
        interval = " to ".join(number(end / size, digits) for end in metrics[f"{name}_interval"] or ())
        rows.append((f"{title} ({unit})", *figures, interval))
    if metrics["decision_altitude_ft_difference"] is not None:
        minima = [number(study.desk.minima.decision_altitude_ft) for study in studies if study.desk]
        is_assessed = all(study.desk and study.desk.minima.is_assessed for study in studies)
        title = "Minimum (ft)" if is_assessed else "Minimum, at least (ft)"
        rows.append((title, *minima, number(metrics["decision_altitude_ft_difference"]), ""))
    caption = f"This draft less the other, over the {metrics['pairs']} seeds on which both were flown compliantly."
    return Table(("Figure", "This draft", "The other", "Difference", "95% interval"), rows, caption)


def margin_differences(comparison: Comparison) -> Table:
    worsts = [worst_margins(study.outcomes) for study in (comparison.route, comparison.other)]
    rows: list[TableRow] = [
        (
            ALL_RULES[rule].title,
            *(margin_cell(rule, own[rule].margin) for own in worsts),
            margin_text(rule, paired["difference"]),
            " to ".join(margin_text(rule, end) for end in paired["interval"] or ()),
        )
        for rule, paired in comparison.metrics()["margins"].items()
    ]
    caption = "The least margin of all flights, and the mean difference of each seed's least margin."
    return Table(("Rule", "This draft", "The other", "Difference", "95% interval"), rows, caption)


def touchdowns(outcomes: Sequence[Outcome]) -> Table:
    landings = [each.landing for each in outcomes if each.landing]
    points = [landing.touchdown for landing in landings if landing.touchdown]
    spare_m = [each.worst["touchdown_stop_m"].margin for each in outcomes if "touchdown_stop_m" in each.worst]
    rows = [
        ("Safe landings", f"{sum(each.landed for each in outcomes)} of {len(landings)}"),
        ("The autoland took over at", span((landing.handover_ft for landing in landings), "ft above the threshold")),
        ("Past the threshold", span((point.distance_m / M_PER_FT for point in points), "ft")),
        ("Right of the centreline", span((point.offset_m / M_PER_FT for point in points), "ft")),
        ("Sink rate", span((60 * point.sink_mps / M_PER_FT for point in points), "ft/min")),
        ("Bank", span((point.bank_deg for point in points), "deg", 1)),
        ("Runway left after the roll-out", span((left_m / M_PER_FT for left_m in spare_m), "ft")),
    ]
    return Table(("Touchdown", "Flown"), rows)


def flights(outcomes: Sequence[Outcome]) -> Table:
    rows = []
    for each in outcomes:
        ending = (each.landing.end_reason if each.landing else each.end_reason).replace("_", " ")
        broken = "; ".join(f"{ALL_RULES[rule].title} ({each.worst[rule].place})" for rule in each.violations)
        wind = f"{each.wind.from_deg:03.0f}° at {each.wind.speed_kt:.0f} kt" if each.wind.speed_kt else "none"
        result = Cell(f"{ending}, with a breach" if broken else ending, "good" if each.faultless else "bad", broken)
        rows.append((str(each.seed), result, wind, mass(each.weight_lb), mass(each.fuel_lb)))
    return Table(("Seed", "Result", "Steady wind", "Weight", "Fuel"), rows)
