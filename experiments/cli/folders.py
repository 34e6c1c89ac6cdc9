"""A run's folder: claim one that no other run has, and start or resume a job in it."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from omegaconf import DictConfig, OmegaConf

from experiments.cli.overrides import keys_of
from experiments.cli.presets import GROUPS
from experiments.cli.terminal import Row
from rnp_envs import InputError

Job = Callable[[DictConfig, Path], Row | None]

SETTINGS = Path(".hydra/config.yaml")  # within a run's folder
_UNFINISHED = SETTINGS.with_name("unfinished")  # holds the command, until it ends well
_SIGNS_OF_A_RUN = {"model.zip", "policy.npz", "checkpoint.pt", "metrics.json", "flights.csv", "report.html"}


def start(job: Job, settings: DictConfig, folder: Path, overrides: list[str]) -> Row | None:
    """Run a job in a folder that is claimed. One that was stopped there keeps the settings that it stored."""
    if not (folder / SETTINGS).exists():
        OmegaConf.save(OmegaConf.create(overrides), folder / SETTINGS.with_name("overrides.yaml"))
        OmegaConf.save(settings, folder / SETTINGS)
    return job(settings, folder)


def resume(job: Job, settings: DictConfig, overrides: list[str]) -> Row | None:
    """With `resume=RUN_DIR` the job gets that folder, and only the keys that were typed: it has stored the rest."""
    folder = Path(str(settings.resume)).expanduser()
    if not (folder / SETTINGS).is_file():
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a run")
    OmegaConf.resolve(settings)
    typed = OmegaConf.create()
    for key in keys_of(overrides):
        for path in [f"{key}.name", f"{key}.class"] if key in GROUPS else [key]:
            value = OmegaConf.select(settings, path, default=...)
            if value is not ...:
                OmegaConf.update(typed, path, value)
    with _sole_use(folder):
        row = job(typed, folder)
        (folder / _UNFINISHED).unlink(missing_ok=True)
    return row


@contextmanager
def run_folder(name: str, config: DictConfig, key: str, overrides: Sequence[str]) -> Iterator[Path]:
    """Claim the folder that was typed as `key`, or else a new one. It is gone again if nothing was saved in it."""
    is_typed = key in keys_of(overrides)
    folder = Path(f"runs/{name}/{datetime.now():%Y-%m-%d_%H-%M-%S}")
    if is_typed:
        folder = Path(str(OmegaConf.select(config, key))).expanduser()
    made = [parent for parent in folder.parents if not parent.exists()]
    if not (is_typed and folder.exists()):
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder = folder if is_typed else _make_numbered(folder)
        made.insert(0, folder)
    try:
        with claimed(folder, [name, key, *overrides]):
            yield folder
    finally:
        with suppress(OSError):  # only empty ones go
            for path in made:
                path.rmdir()


@contextmanager
def claimed(folder: Path, command: Sequence[str]) -> Iterator[None]:
    """Sole use of a folder that holds no run, or in which this same command was stopped."""
    words = "\n".join(sorted(command)).encode()
    marker = folder / _UNFINISHED
    is_new = not (marker.exists() and marker.read_bytes() == words)
    # A run that was killed before it saved anything leaves only its settings, and is no loss.
    before = {path.name for path in folder.glob("*")}
    if is_new and (before & _SIGNS_OF_A_RUN or before > {marker.parent.name}):
        raise InputError(f"{folder} already holds a run; choose a new folder")
    marker.parent.mkdir(parents=True, exist_ok=True)
    with _sole_use(folder):
        try:
            if is_new:
                (folder / SETTINGS).unlink(missing_ok=True)
                marker.write_bytes(words)
            yield
            marker.unlink()
        finally:
            if is_new and {path.name for path in folder.iterdir()} <= before | {marker.parent.name}:
                shutil.rmtree(marker.parent, ignore_errors=True)


def _make_numbered(stem: Path) -> Path:
    """Making a directory is atomic, so of two runs that start together only one gets the name."""
    folder = stem
    for number in count(2):
        with suppress(FileExistsError):
            folder.mkdir()
            break
        folder = stem.with_name(f"{stem.name}_{number}")
    return folder


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / SETTINGS.with_name("lock"), timeout=0):
            yield
    except Timeout:
        raise InputError(f"another process is still running in {folder}") from None
