"""Run a job for every combination, through Hydra's launcher, and end with one table."""

import shutil
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hydra._internal.hydra import Hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from experiments.cli.folders import SETTINGS, Job, claim, new_folder, resume, start
from experiments.cli.overrides import quoted
from experiments.cli.terminal import Row, console, one_line, print_table
from rnp_envs import InputError
from rnp_envs.spreadsheet import write_table

# Hydra would write these before anyone could check that the folder is free.
_WRITE_NOTHING = ["hydra.output_subdir=null", "hydra/job_logging=none"]


@dataclass(frozen=True)
class _Outcome:
    overrides: dict[str, str]
    folder: Path
    row: Row
    error: str | None = None


def sweep(hydra: Hydra, name: str, job: Job, overrides: list[str]) -> None:
    config = hydra.compose_config(name, overrides, RunMode.MULTIRUN)
    with new_folder(name, config.hydra, "sweep", overrides) as folder:
        settings = [*_WRITE_NOTHING, *overrides, f"hydra.sweep.dir={quoted(folder)}", "hydra.mode=MULTIRUN"]
        try:
            batches = hydra.multirun(name, partial(_sweep_job, job), settings)
        finally:
            with suppress(FileNotFoundError):
                (folder / "multirun.yaml").replace(folder / SETTINGS.with_name("multirun.yaml"))
    outcomes: list[_Outcome] = [returned.return_value for batch in batches for returned in batch]
    swept = [key for key in outcomes[0].overrides if len({outcome.overrides[key] for outcome in outcomes}) > 1]
    rows = [
        {"job": outcome.folder.name, **{key: outcome.overrides[key] for key in swept}}
        | {key: value for key, value in outcome.row.items() if key not in swept}
        | ({"error": outcome.error} if outcome.error else {})
        for outcome in outcomes
    ]
    folder.mkdir(parents=True, exist_ok=True)
    write_table(rows, folder / "sweep.csv")
    print_table([{**row, "error": "failed"} if "error" in row else row for row in rows])
    console.print(f"Saved as {folder / 'sweep.csv'}", soft_wrap=True)
    failures = [
        f"error: job {row['job']} ({' '.join(f'{key}={row[key]}' for key in swept)}): {row['error']}"
        for row in rows
        if "error" in row
    ]
    if failures:
        sys.exit("\n".join(failures))


def _sweep_job(job: Job, config: DictConfig) -> _Outcome:
    """Runs wherever the launcher puts it. A failure is returned, since raising it would discard the others' rows."""
    settings = HydraConfig.get()
    folder, lines = Path(settings.sweep.dir, str(settings.sweep.subdir)), list(settings.overrides.task)
    overrides = dict(line.lstrip("+").partition("=")[::2] for line in lines)
    claimed = claim(folder)
    try:
        if not claimed:
            raise InputError(f"{folder} already holds a run")
        row = start(job, config, folder, lines) if config.get("resume") is None else resume(job, config, lines)
        scalars = {key: value for key, value in (row or {}).items() if isinstance(value, int | float | str | None)}
        return _Outcome(overrides, folder, scalars)
    except Exception as error:
        if not isinstance(error, InputError | OSError):
            traceback.print_exc()
        return _Outcome(overrides, folder, {}, one_line(error))
    finally:
        if claimed and list(folder.iterdir()) == [folder / SETTINGS.parent]:
            shutil.rmtree(folder)
