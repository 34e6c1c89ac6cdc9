"""A run's folder: claim one that no other run has, and start or resume a job in it."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from omegaconf import DictConfig, OmegaConf

from experiments.cli.overrides import parse
from experiments.cli.presets import apply_presets
from experiments.cli.terminal import Row
from rnp_envs import InputError

Job = Callable[[DictConfig, Path], Row | None]

SETTINGS = Path(".hydra/config.yaml")  # within a run's folder
_SIGNS_OF_A_RUN = ("model.zip", "policy.npz", "metrics.json", "flights.csv", "report.html", "multirun.yaml")


def start(job: Job, config: DictConfig, folder: Path, overrides: list[str]) -> Row | None:
    apply_presets(config, [parse(line).key_or_group for line in overrides])
    OmegaConf.save(config, folder / SETTINGS)
    OmegaConf.save(OmegaConf.create(overrides), folder / SETTINGS.with_name("overrides.yaml"))
    return job(config, folder)


def resume(job: Job, config: DictConfig, overrides: list[str]) -> Row | None:
    """With `resume=RUN_DIR` the job gets that folder, and only the keys that were typed: it has stored the rest."""
    typed = {parse(line).key_or_group.split(".")[0] for line in overrides}
    OmegaConf.resolve(config)
    return job(OmegaConf.masked_copy(config, list(typed)), Path(str(config.resume)).expanduser())


@contextmanager
def new_folder(name: str, settings: DictConfig, mode: str, overrides: list[str]) -> Iterator[Path]:
    """A folder that no other run has, and that is gone again if nothing was saved in it."""
    if any(line.lstrip("+").startswith(f"hydra.{mode}.dir=") for line in overrides):
        candidates: Iterable[Path] = [Path(str(settings[mode].dir)).expanduser()]
    else:
        stem = f"runs/{name}/{datetime.now():%Y-%m-%d_%H-%M-%S}"
        candidates = (Path(stem if number == 1 else f"{stem}_{number}") for number in count(1))
    for folder in candidates:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        if claim(folder):
            break
    else:
        raise InputError(f"{folder} already holds a run; give hydra.{mode}.dir a new folder")
    before = set(folder.iterdir())
    try:
        yield folder
    finally:
        if set(folder.iterdir()) <= before:
            shutil.rmtree(folder / SETTINGS.parent)
            with suppress(OSError):
                for path in made:
                    path.rmdir()


def claim(folder: Path) -> bool:
    """Making a directory is atomic, so of two runs that start together only one gets the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if any((folder / name).exists() for name in _SIGNS_OF_A_RUN):
        return False
    with suppress(FileExistsError):
        (folder / SETTINGS.parent).mkdir()
        return True
    return False
