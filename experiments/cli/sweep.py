"""Run a job for every combination, through Hydra's sweeper and launcher, and end with one table."""

import json
import math
import sys
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.experimental.callback import Callback
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from experiments.cli.composition import checked, configs_of, job_settings
from experiments.cli.folders import SETTINGS, Job, claimed, resume, run_folder, start
from experiments.cli.overrides import parse, quoted
from experiments.cli.terminal import Row, console, one_line, print_any_text, print_table
from rnp_envs import InputError
from rnp_envs.files import replacing
from rnp_envs.spreadsheet import columns_of, write_table

SCORE = "validation_score"  # the entry of a job's row that a sweeper such as Optuna's optimises

_OUTCOMES = SETTINGS.with_name("jobs")  # within a sweep's folder, since not every sweeper returns its jobs' results
# Hydra would write these before anyone could check that the folder is free, and would move relative paths.
_WRITE_NOTHING = ["hydra.output_subdir=null", "hydra/job_logging=none", "hydra.job.chdir=false"]


@dataclass(frozen=True)
class _Outcome:
    job: str
    overrides: dict[str, str]
    row: dict[str, Any]
    error: str | None = None

    @classmethod
    def read(cls, path: Path) -> _Outcome:
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def sweep(name: str, job: Job, arguments: list[str]) -> None:
    """The same command in the same folder finishes a sweep that was stopped, and tries its failed jobs again."""
    with configs_of(name) as loader:
        overrides = checked(name, arguments, is_sweep=True)
        config = loader.load_configuration(name, overrides, RunMode.MULTIRUN)
        if "direction" in config.hydra.sweeper:  # Optuna's own default would seek the worst return
            overrides.insert(0, "hydra.sweeper.direction=maximize")
        with run_folder(name, config, "hydra.sweep.dir", overrides) as folder:
            settings = [*overrides, *_WRITE_NOTHING, f"hydra.sweep.dir={quoted(folder)}", "hydra.mode=MULTIRUN"]
            config = loader.load_configuration(name, settings, RunMode.MULTIRUN)
            context = HydraContext(config_loader=loader, callbacks=cast(Any, Callback()))
            sweeper = Plugins.instance().instantiate_sweeper(
                config=config, hydra_context=context, task_function=partial(_sweep_job, job)
            )
            try:
                sweeper.sweep(arguments=list(config.hydra.overrides.task))
            finally:
                with suppress(FileNotFoundError):
                    (folder / "multirun.yaml").replace(folder / SETTINGS.with_name("multirun.yaml"))
            failures = _tabulate(folder)
            if failures:
                sys.exit("\n".join(failures))


def _sweep_job(job: Job, config: DictConfig) -> float:
    """Runs wherever the launcher puts it. A failure is noted, since raising it would end the other jobs."""
    print_any_text()
    hydra = HydraConfig.get()
    folder = Path(hydra.sweep.dir, str(hydra.sweep.subdir))
    lines = list(hydra.overrides.task)
    overrides = {override.key_or_group: str(override.value()) for override in map(parse, lines)}
    note = Path(hydra.sweep.dir) / _OUTCOMES / f"{hydra.job.num}.json"
    outcome = _Outcome.read(note) if note.exists() else None
    if outcome is None or outcome.error or outcome.overrides != overrides:
        try:
            outcome = _Outcome(folder.name, overrides, _row(job, job_settings(config, lines), folder, lines))
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            outcome = _Outcome(folder.name, overrides, {}, one_line(error))
        note.parent.mkdir(exist_ok=True)
        with replacing(note) as draft:
            draft.write_text(json.dumps(asdict(outcome)), encoding="utf-8")
    with suppress(OSError):  # Hydra made it, and it goes if the job left it empty
        folder.rmdir()
    score = outcome.row.get(SCORE)
    is_minimised = "minimize" in str(hydra.sweeper.get("direction"))
    worst = math.inf if is_minimised else -math.inf  # Optuna's sweeper would stop at a NaN
    return worst if score is None else score


def _row(job: Job, settings: DictConfig, folder: Path, overrides: list[str]) -> dict[str, Any]:
    if settings.get("resume") is not None:
        row = resume(job, settings, overrides)
    else:
        with claimed(folder, overrides):
            row = start(job, settings, folder, overrides)
    return {key: value for key, value in (row or {}).items() if isinstance(value, int | float | str | None)}


def _tabulate(folder: Path) -> list[str]:
    """Print and save the tables. Returns a line for each job that failed."""
    notes = sorted((folder / _OUTCOMES).glob("*.json"), key=lambda note: int(note.stem))
    outcomes = [_Outcome.read(note) for note in notes]
    keys = columns_of([outcome.overrides for outcome in outcomes])
    swept = [key for key in keys if len({outcome.overrides.get(key) for outcome in outcomes}) > 1]
    rows = []
    failures = []
    for outcome in outcomes:
        choice = {key: outcome.overrides.get(key) for key in swept}
        rows.append({"job": outcome.job, **choice, **outcome.row} | choice)
        if outcome.error:
            rows[-1]["error"] = outcome.error
            words = " ".join(f"{key}={value}" for key, value in choice.items())
            failures.append(f"error: job {outcome.job} ({words}): {outcome.error}")
    _publish(rows, folder / "sweep.csv")
    if "seed" in swept:
        _publish(_over_seeds(outcomes, [key for key in swept if key != "seed"]), folder / "seeds.csv")
    return failures


def _over_seeds(outcomes: list[_Outcome], swept: list[str]) -> list[dict[str, Any]]:
    """The mean and the sample standard deviation of each figure, over the jobs that differ only in their seed."""
    groups: dict[tuple[str | None, ...], list[Row]] = {}
    for outcome in outcomes:
        groups.setdefault(tuple(map(outcome.overrides.get, swept)), []).append(outcome.row)
    summary = []
    for choice, rows in groups.items():
        for figure in columns_of(rows):
            values = [row[figure] for row in rows if isinstance(row.get(figure), int | float)]
            if values and figure not in swept:
                spread = stdev(values) if len(values) > 1 else None
                figures = {"figure": figure, "mean": fmean(values), "std": spread, "seeds": len(values)}
                summary.append(dict(zip(swept, choice, strict=True)) | figures)
    return summary


def _publish(rows: list[dict[str, Any]], path: Path) -> None:
    write_table(rows, path)
    print_table([{**row, "error": "failed"} if "error" in row else row for row in rows])
    console.print(f"Saved as {path}", soft_wrap=True)
