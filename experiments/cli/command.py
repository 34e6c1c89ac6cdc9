"""From the command line to a job."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.cli.folders import Job, new_folder, resume, start
from experiments.cli.overrides import checked
from experiments.cli.sweep import sweep
from experiments.cli.terminal import one_line
from rnp_envs import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def run(name: str, job: Job, argv: Sequence[str] | None = None) -> None:
    """Run `job` once, or once for each job of a sweep. Bad input ends the program with one line."""
    parser = get_args_parser()
    parser.error = lambda message: sys.exit(f"error: {message}; see --help")  # type: ignore[method-assign]
    args = parser.parse_intermixed_args(argv)
    version.setbase("1.3")
    GlobalHydra.instance().clear()
    hydra = Hydra.create_main_hydra2(name, create_config_search_path(str(CONF)))
    try:
        if args.help or args.hydra_help:
            print(_help(name))
        elif args.cfg:
            hydra.show_cfg(name, checked(hydra, name, args.overrides), args.cfg, args.package, args.resolve)
        elif args.info:
            hydra.show_info(args.info, name, args.overrides)
        elif args.config_name or args.config_path or args.config_dir or args.shell_completion:
            raise InputError("of Hydra's flags, choose from --multirun, --cfg, --info, --help")
        else:
            (sweep if args.multirun else _single)(hydra, name, job, checked(hydra, name, args.overrides))
    except (InputError, HydraException, OmegaConfBaseException, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        sys.exit(f"error: {one_line(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        GlobalHydra.instance().clear()


def _help(name: str) -> str:
    settings = (CONF / f"{name}.yaml").read_text(encoding="utf-8")
    return (
        f"usage: rnp-{name} [KEY=VALUE ...]         one run, in a new folder under runs/ or in hydra.run.dir=DIR\n"
        f"       rnp-{name} -m KEY=A,B [KEY=C,D]    a sweep over every combination\n"
        f"       rnp-{name} --cfg job [KEY=VALUE]   show every setting, and run nothing\n\n{settings}"
    )


def _single(hydra: Hydra, name: str, job: Job, overrides: list[str]) -> None:
    config = hydra.compose_config(name, overrides, RunMode.RUN)
    unclaimed = new_folder(name, config.hydra, "run", overrides)
    config = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.set_struct(config, True)
    if config.get("resume") is not None:
        resume(job, config, overrides)
        return
    with unclaimed as folder:
        start(job, config, folder, overrides)
