"""From the command line to a job."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.cli.composition import CONF, checked, compose_job, configs_of, job_settings
from experiments.cli.folders import Job, resume, run_folder, start
from experiments.cli.overrides import quoted
from experiments.cli.sweep import sweep
from experiments.cli.terminal import Row, on_signals, one_line, print_any_text
from rnp_envs import InputError

_USAGE = """\
usage: rnp-{name} [KEY=VALUE ...]         one run, in a new folder under runs/ or in hydra.run.dir=DIR
       rnp-{name} -m KEY=A,B [KEY=C,D]    a sweep over every combination
       rnp-{name} --cfg job [KEY=VALUE]   show every setting, and run nothing
       rnp-{name} --config-dir DIR ...    also look in DIR for config files, such as algo/NAME.yaml
"""


class _Parser(argparse.ArgumentParser):
    """The flags of Hydra's own parser, which is private and fails on Python 3.14."""

    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("overrides", nargs="*")
        self.add_argument("--help", "-h", action="store_true")
        self.add_argument("--multirun", "-m", action="store_true")
        self.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
        self.add_argument("--resolve", action="store_true")
        self.add_argument("--config-dir", "-cd", type=Path)

    def error(self, message: str) -> NoReturn:
        sys.exit(f"error: {message}; see --help")


def run(name: str, job: Job, argv: Sequence[str] | None = None) -> None:
    """Run `job` once, or once for each job of a sweep. Bad input ends the program with one line.

    Args:
        name: The command's, and that of its file in `conf/`.
        job: Takes the settings and the run's folder.
        argv: The arguments; by default the program's.
    """
    print_any_text()
    flags = _Parser().parse_intermixed_args(argv)
    try:
        arguments = [*flags.overrides, *_search_path(flags.config_dir)]
        with on_signals(lambda number: sys.exit(128 + number), [signal.SIGTERM]):
            if flags.help:
                print(_USAGE.format(name=name), (CONF / f"{name}.yaml").read_text(encoding="utf-8"), sep="\n")
            elif flags.cfg:
                _show(name, arguments, flags.cfg, flags.resolve)
            elif flags.multirun:
                sweep(name, job, arguments)
            else:
                call(name, job, arguments)
    except (InputError, HydraException, OmegaConfBaseException, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        sys.exit(f"error: {one_line(error)}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def call(name: str, job: Job, arguments: Sequence[str]) -> Row | None:
    """Run `job` once from Python, and return its row. Bad input raises `InputError`.

    Args:
        name: The command's, and that of its file in `conf/`.
        job: Takes the settings and the run's folder.
        arguments: KEY=VALUE, as on the command line.
    """
    with configs_of(name):
        overrides = checked(name, arguments)
        config = compose_job(name, overrides)
    settings = job_settings(config, overrides)
    if settings.get("resume") is not None:
        return resume(job, settings, overrides)
    with run_folder(name, config, "hydra.run.dir", overrides) as folder:
        return start(job, settings, folder, overrides)


def _search_path(folder: Path | None) -> list[str]:
    if folder is None:
        return []
    if not folder.expanduser().is_dir():
        raise InputError(f"--config-dir {folder} is not a folder")
    return [f"hydra.searchpath=[{quoted(f'file://{folder.expanduser().resolve()}')}]"]


def _show(name: str, arguments: list[str], part: str, resolve: bool) -> None:
    with configs_of(name):
        overrides = checked(name, arguments)
        config = compose_job(name, overrides)
    if part != "hydra":
        print(OmegaConf.to_yaml(job_settings(config, overrides), resolve=resolve), end="")
    if part != "job":
        print(OmegaConf.to_yaml(OmegaConf.masked_copy(config, ["hydra"])), end="")
