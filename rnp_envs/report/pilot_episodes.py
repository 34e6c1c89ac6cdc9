"""The report on a real aircraft's pilot."""

from pathlib import Path

from rnp_envs.assessment.pilot_episodes import PilotEpisode, PilotEpisodes
from rnp_envs.assessment.wording import number
from rnp_envs.report.page import Banner, Section, Table, print_blocks, write_page
from rnp_envs.spreadsheet import write_csv


def write_report(flown: PilotEpisodes, name: str, folder: Path) -> None:
    write_csv(folder / "flights.csv", PilotEpisode._fields[:-1], (each[:-1] for each in flown.episodes))
    subtitle = f"Seeds {flown.episodes[0].seed} to {flown.episodes[-1].seed}."
    write_page(folder / "report.html", f"Episodes of {name}", [Section("", _blocks(flown))], subtitle)


def print_report(flown: PilotEpisodes) -> None:
    print_blocks(*_blocks(flown))


def _blocks(flown: PilotEpisodes) -> tuple[Banner, Table]:
    metrics = flown.metrics()
    headline = f"{metrics['successes']} of {metrics['episodes']} episodes ended within the tolerances of their targets"
    rows = [
        (
            name,
            f"{own['successes']} of {own['episodes']}",
            str(own["episodes"] - own["end_reasons"].get("time_limit", 0)),
            number(own["return_mean"], 1),
            number((own["ride"] or {}).get("flow_travel_kg_h_per_min")),
        )
        for name, own in metrics["types"].items()
    ]
    columns = ("Aircraft", "Successes", "Lost", "Mean return", "Flow travel (kg/h a minute)")
    return Banner(headline, "good" if metrics["success_rate"] == 1 else "caution"), Table(columns, rows)
