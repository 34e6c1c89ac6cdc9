"""Training runs: making them with the train command, and reading what they left."""

import csv
import hashlib
import json
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from experiments import cli
from experiments.cli.overrides import quoted
from experiments.reproduce.bench import Bench, Figures
from experiments.train import command as train_command
from rnp_envs.errors import InputError
from rnp_envs.policy import POLICY_FILE, FrozenPolicy

_METRICS_FILE = "metrics.json"
_CURVE_FILE = "validation.csv"
_ABOUT = ("task", "algo", "recipe", "route", "wind", "reward", "fuel_weight", "seed")
_SCORES = ("episodes", "successes", "success_interval", "fuel_lb_mean", "return_mean", "end_reasons", "step_tests")


class Contender(NamedTuple):
    """One line of a comparison, with a run for each seed."""

    name: str
    line: str
    folders: list[Path]
    runs: list[Figures]


def train_sides(bench: Bench, comparison: str, label: str) -> list[Contender]:
    """`label` names a side from its line, or from what `describe` says of its runs."""
    settings = bench.settings
    lines = settings.comparisons[comparison]
    budget = settings.budgets.get(comparison, "")
    seeds = range(settings.seeds[comparison])
    folders = iter(train(bench, [f"{line} {budget} seed={seed}" for line in lines for seed in seeds]))
    sides = []
    for line in lines:
        own = [next(folders) for _ in seeds]
        described = [describe(folder) for folder in own]
        sides.append(Contender(label.format(line=line, **described[0]), line, own, described))
    return sides


def figures_of(bench: Bench, comparison: str, sides: Sequence[Contender]) -> Figures:
    rows = [{"name": side.name, "line": side.line, "runs": side.runs} for side in sides]
    return {"budget": bench.settings.budgets.get(comparison), "sides": rows}


def train(bench: Bench, lines: Sequence[str], pilot: Path | None = None) -> list[Path]:
    """The folder of each line of arguments, trained unless it is finished. `pilot` is a run to train them over."""
    folders = [bench.folder / "trainings" / _name(line, pilot) for line in lines]
    wanted = {folder: line for folder, line in zip(folders, lines, strict=True) if not _finished(folder)}
    if wanted:
        again = shlex.quote(f"resume={bench.folder}")
        cli.console.print(f"Trainings to go: {len(wanted)}. To go on after a stop, add {again}", soft_wrap=True)
    cases = [(line, folder, pilot) for folder, line in wanted.items()]
    for done, folder in enumerate(bench.stream(_train, cases), 1):
        cli.console.print(f"Trained {done} of {len(cases)}: {folder.name}", soft_wrap=True)
    return folders


def describe(folder: Path) -> Figures:
    """A finished run: what was trained, for how long, its validations and its test. No path is among them."""
    if not _finished(folder):
        raise InputError(f"{str(folder)!r} is not the folder of a finished training run")
    about = FrozenPolicy.load(folder).about
    try:
        metrics = json.loads((folder / _METRICS_FILE).read_text(encoding="utf-8"))
        with (folder / _CURVE_FILE).open(encoding="utf-8", newline="") as file:
            curve = [{key: float(value) for key, value in row.items() if value} for row in csv.DictReader(file)]
        length = {key: curve[-1][key] for key in ("steps", "seconds")}
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"cannot read the results in {str(folder)!r}: {error}") from None
    scores = {key: metrics.get(key) for key in _SCORES}
    return {key: about.get(key) for key in _ABOUT} | length | scores | {"curve": curve}


def retrain_bundle(bench: Bench) -> Figures:
    """Train the pilot and then the planners over it. From here on, the bench flies these."""
    lines = bench.settings.bundle
    planners = [name for name in lines if name != "pilot"]
    folders = {"pilot": train(bench, [lines["pilot"]])[0]}
    folders |= zip(planners, train(bench, [lines[name] for name in planners], folders["pilot"]), strict=True)
    weights = bench.folder / "bundle"
    weights.mkdir(exist_ok=True)
    for name, folder in folders.items():
        bench.settings.policies[name] = str(shutil.copy(folder / POLICY_FILE, weights / f"{name}.npz"))
    cli.console.print(f"The new weights are in {weights}", soft_wrap=True)
    return {"sides": [{"name": name, "line": lines[name], "runs": [describe(run)]} for name, run in folders.items()]}


def _finished(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (_METRICS_FILE, _CURVE_FILE, POLICY_FILE))


def _name(line: str, pilot: Path | None) -> str:
    """Equal for lines that differ only in order."""
    words = sorted(word.lstrip("+") for word in line.split())
    digest = hashlib.sha256(repr((words, pilot and pilot.name)).encode()).hexdigest()[:8]
    readable = re.sub(r"\W+", "-", " ".join(word for word in words if not word.startswith("validation.")))
    return f"{readable[:60]}-{digest}"


def _train(line: str, folder: Path, pilot: Path | None) -> Path:
    arguments = shlex.split(line)
    if pilot:
        arguments.append(f"pilot={pilot}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".log").open("a", encoding="utf-8") as log, redirect_stdout(log):
        try:
            if (folder / cli.SETTINGS).exists():
                cli.call("train", train_command.job, [f"resume={quoted(folder)}"])
            else:
                train_command.train(folder, *arguments)
        except InputError as error:
            raise InputError(f"rnp-train {line}: {error}") from None
    return folder
