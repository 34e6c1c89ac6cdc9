"""Design, train, test and fly the autoland. `conf/autoland.yaml` has the settings."""

from collections.abc import Sequence
from pathlib import Path

from omegaconf import DictConfig

from experiments import cli


def job(config: DictConfig, folder: Path) -> cli.Row:
    from experiments.autoland.settings import read_settings
    from experiments.autoland.study import run_study

    return run_study(read_settings(config), folder)


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("autoland", job, argv)
