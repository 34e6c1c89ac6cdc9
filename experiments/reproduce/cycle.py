"""A random draw of each kind of approach from a whole cycle, surveyed with nothing dropped."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import rnp_policies
from experiments import cli
from experiments.reproduce.bench import Bench, Figures
from rnp_envs.assessment.survey.table import read_rows

KINDS = {"RNAV (GPS)": "R[0-9]*", "RNP AR": "H[0-9]*", "ILS": "I[0-9]*"}  # by the approach's coded name

_COUNTS = ("episodes", "successes", "stabilised", "safe_landings", "missed_approaches")
_NAMED = ("airport", "approach", "transition", "verdict", "reason")


def measure(bench: Bench) -> Figures:
    assert bench.settings.cycle is not None
    kinds = {kind: _total(_survey(bench, kind)) for kind in KINDS}
    return {"file": bench.settings.cycle.name, "settings": bench.settings.sampled.model_dump(), "kinds": kinds}


def _survey(bench: Bench, kind: str) -> list[dict[str, str]]:
    """The survey's own table and index page stay in the run's folder, and a resumed run goes on with them."""
    settings = bench.settings
    assert settings.cycle is not None
    with cli.progress() as bar:

        def track(rows: Iterable[Any], count: int) -> Iterable[Any]:
            return bar.track(rows, count, description=kind)

        table = rnp_policies.survey(
            bench.folder / "surveys" / kind.split()[0],
            settings.cycle,
            approach=KINDS[kind],
            min_runway_ft=settings.sampled.shortest_runway_ft,
            sample=settings.sampled.transitions,
            episodes=settings.sampled.episodes,
            missed_approaches=1,
            jobs=settings.jobs,
            track=track,
        )
    return list(read_rows(table))


def _total(rows: list[dict[str, str]]) -> Figures:
    missed = [row for row in rows if row["missed_success_rate"]]
    return {
        "transitions": len(rows),
        "verdicts": Counter(row["verdict"] for row in rows),
        **{name: sum(int(row[name] or 0) for row in rows) for name in _COUNTS},
        "safe_missed": sum(round(float(row["missed_success_rate"]) * int(row["missed_approaches"])) for row in missed),
        "not_flyable": [{name: row[name] for name in _NAMED} for row in rows if row["verdict"] != "flyable"],
    }
