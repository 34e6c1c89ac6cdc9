"""What every command shares: Hydra's overrides and sweeps, one-line errors, a folder of its own, and tables.

A command is `conf/NAME.yaml`, whose comments are its `--help`, and a job:

    def job(config: DictConfig, folder: Path) -> Row | None: ...

    def main(argv: Sequence[str] | None = None) -> None:
        cli.run("NAME", job, argv)

The job imports what is slow to import, and checks its input before it writes anything. The row that it returns is its
line in a sweep's table. The working directory never changes, so relative paths mean what the user meant.
"""

import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table

from experiments.spreadsheet import columns_of, write_table
from rnp_envs import InputError, Procedure, Wind, load_procedure
from rnp_envs.flight.wind import as_weather

Row = Mapping[str, Any]
Job = Callable[[DictConfig, Path], Row | None]

_HERE = Path(__file__).resolve().parent
CONF = _HERE / "conf" if (_HERE / "conf").is_dir() else _HERE.parent / "conf"
SETTINGS = Path(".hydra/config.yaml")  # within a run's folder
_SIGNS_OF_A_RUN = ("model.zip", "policy.npz", "metrics.json", "flights.csv", "report.html", "multirun.yaml")
# Hydra would write these before anyone could check that the folder is free.
_WRITE_NOTHING = ["hydra.output_subdir=null", "hydra/job_logging=none"]

console = Console(markup=False, highlight=False, emoji=False)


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
            hydra.show_cfg(name, _checked(hydra, name, args.overrides), args.cfg, args.package, args.resolve)
        elif args.info:
            hydra.show_info(args.info, name, args.overrides)
        elif args.config_name or args.config_path or args.config_dir or args.shell_completion:
            raise InputError("of Hydra's flags, choose from --multirun, --cfg, --info, --help")
        else:
            (_sweep if args.multirun else _single)(hydra, name, job, _checked(hydra, name, args.overrides))
    except (InputError, HydraException, OmegaConfBaseException, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        sys.exit(f"error: {_one_line(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        GlobalHydra.instance().clear()


def read_wind(wind: object) -> str | Wind:
    """`wind=`: a name, checked and in lower case, or a mapping of `Wind`'s fields."""
    if not isinstance(wind, Mapping):
        as_weather(str(wind))
        return str(wind).strip().lower()
    require_keys("wind field", wind, [field.name for field in fields(Wind)])
    return Wind(**wind)


def read_route(config: Mapping[str, Any] | DictConfig, default: int | str = 1) -> Procedure | str:
    """The procedure that `route=`, `airport=`, `approach=` and `transition=` name, or "random"."""
    route, *choice = (config.get(key) for key in ("route", "airport", "approach", "transition"))
    route = str(default if route is None else route)
    if route.lower() == "random":
        return "random"
    return load_procedure(route, *(None if part is None else str(part) for part in choice))


def require_count(name: str, value: Any, low: int = 1, high: int = 10**9) -> int:
    """A whole number, which may be typed as 2e5."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high or value % 1:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def require_keys(kind: str, given: Iterable[Any], known: Sequence[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"unknown {kind} {key!r}; choose from {', '.join(known)}")


def print_table(rows: Sequence[Row], title: str | None = None) -> None:
    """One line a row and one column a key."""
    columns = columns_of(rows)
    table = Table(title=title)
    for column in columns:
        is_text = any(isinstance(row.get(column), str) for row in rows)
        table.add_column(column.replace("_", " "), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(column)) for column in columns))
    console.print(table)


def progress() -> Progress:
    """Use as `with progress() as bar: for item in bar.track(items, description="Flying"): ...`."""
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal, transient=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)


def _help(name: str) -> str:
    settings = (CONF / f"{name}.yaml").read_text(encoding="utf-8")
    return (
        f"usage: rnp-{name} [KEY=VALUE ...]         one run, in a new folder under runs/ or in hydra.run.dir=DIR\n"
        f"       rnp-{name} -m KEY=A,B [KEY=C,D]    a sweep over every combination\n"
        f"       rnp-{name} --cfg job [KEY=VALUE]   show every setting, and run nothing\n\n{settings}"
    )


def _one_line(error: BaseException) -> str:
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, option = error.missing_cfg_file.rpartition("/")
        return f"unknown {group} {option!r}; choose from {', '.join(error.options)}"
    lines = str(error).strip().splitlines() or [type(error).__name__]
    if lines[0].startswith("Ambiguous value"):
        return f"{lines[0]}: add -m to sweep over the values, or put the value in quotes"
    return lines[0]


def _checked(hydra: Hydra, name: str, arguments: list[str]) -> list[str]:
    """The overrides, with unknown keys refused. Alone, Hydra accepts `+rout=2` and refuses `+wind=severe`."""
    overrides = [_parse(argument) for argument in arguments]
    groups = [group for group in hydra.config_loader.list_groups("") if group != "hydra"]
    lines = [str(override.input_line) for override in overrides]
    choices = [
        f"{override.key_or_group}={override.value()}"
        for override in overrides
        if override.key_or_group in groups and not override.is_sweep_override()
    ]
    config = hydra.compose_config(name, [], RunMode.RUN)
    chosen = [group for group in config.hydra.runtime.choices if group in groups]
    keys = sorted({*map(str, config), *chosen} - {"hydra"})
    for index, override in enumerate(overrides):
        key, line = override.key_or_group, lines[index]
        if key.startswith(("hydra.", "hydra/")):
            continue
        require_keys("key", [key.split(".")[0]], keys)
        if override.is_delete():
            raise InputError(f"{key} cannot be removed; set it with {key}=VALUE")
        if key in groups and not override.is_sweep_override():
            require_keys(key, [override.get_value_element_as_str()], hydra.config_loader.get_group_options(key))
        if "." not in key:
            lines[index] = line.lstrip("+")
        elif line.startswith("+"):
            lines[index] = "++" + line.lstrip("+")
        else:
            parent, _, leaf = key.rpartition(".")
            siblings = OmegaConf.select(hydra.compose_config(name, choices, RunMode.RUN), parent)
            if isinstance(siblings, DictConfig) and leaf not in siblings.keys():  # noqa: SIM118 (null counts)
                known = ", ".join(f"{parent}.{sibling!s}" for sibling in siblings)
                raise InputError(f"unknown key {key!r}; {known and f'choose from {known}, or '}add it with +{key}=")
    return lines


def _parse(argument: str) -> Override:
    """Hydra's grammar has no place for many characters of file names, so such a value is tried again in quotes."""
    key, equals, value = argument.partition("=")
    attempts = [argument] if value.startswith(("{", "[")) else [argument, f"{key}{equals}{_quoted(value)}"]
    for attempt in attempts:
        with suppress(HydraException):
            return OverridesParser.create().parse_overrides([attempt])[0]
    raise InputError(f"cannot read {argument!r}; write KEY=VALUE, or KEY={{FIELD:VALUE,FIELD:VALUE}}")


def _quoted(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()


def _single(hydra: Hydra, name: str, job: Job, overrides: list[str]) -> None:
    config = hydra.compose_config(name, overrides, RunMode.RUN)
    new_folder = _new_folder(name, config.hydra, "run", overrides)
    config = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.set_struct(config, True)
    if config.get("resume") is not None:
        _resume(job, config, overrides)
        return
    with new_folder as folder:
        _start(job, config, folder, overrides)


def _start(job: Job, config: DictConfig, folder: Path, overrides: list[str]) -> Row | None:
    OmegaConf.save(config, folder / SETTINGS)
    OmegaConf.save(OmegaConf.create(overrides), folder / SETTINGS.with_name("overrides.yaml"))
    return job(config, folder)


def _resume(job: Job, config: DictConfig, overrides: list[str]) -> Row | None:
    """With `resume=RUN_DIR` the job gets that folder, and only the keys that were typed: it has stored the rest."""
    typed = {_parse(line).key_or_group.split(".")[0] for line in overrides}
    OmegaConf.resolve(config)
    return job(OmegaConf.masked_copy(config, list(typed)), Path(str(config.resume)).expanduser())


@contextmanager
def _new_folder(name: str, settings: DictConfig, mode: str, overrides: list[str]) -> Iterator[Path]:
    """A folder that no other run has, and that is gone again if nothing was saved in it."""
    if any(line.lstrip("+").startswith(f"hydra.{mode}.dir=") for line in overrides):
        candidates: Iterable[Path] = [Path(str(settings[mode].dir)).expanduser()]
    else:
        stem = f"runs/{name}/{datetime.now():%Y-%m-%d_%H-%M-%S}"
        candidates = (Path(stem if number == 1 else f"{stem}_{number}") for number in count(1))
    for folder in candidates:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        if _claim(folder):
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


def _claim(folder: Path) -> bool:
    """Making a directory is atomic, so of two runs that start together only one gets the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if any((folder / name).exists() for name in _SIGNS_OF_A_RUN):
        return False
    with suppress(FileExistsError):
        (folder / SETTINGS.parent).mkdir()
        return True
    return False


@dataclass(frozen=True)
class _Outcome:
    overrides: dict[str, str]
    folder: Path
    row: Row
    error: str | None = None


def _sweep(hydra: Hydra, name: str, job: Job, overrides: list[str]) -> None:
    config = hydra.compose_config(name, overrides, RunMode.MULTIRUN)
    with _new_folder(name, config.hydra, "sweep", overrides) as folder:
        settings = [*_WRITE_NOTHING, *overrides, f"hydra.sweep.dir={_quoted(folder)}", "hydra.mode=MULTIRUN"]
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
    claimed = _claim(folder)
    try:
        if not claimed:
            raise InputError(f"{folder} already holds a run")
        row = _start(job, config, folder, lines) if config.get("resume") is None else _resume(job, config, lines)
        scalars = {key: value for key, value in (row or {}).items() if isinstance(value, int | float | str | None)}
        return _Outcome(overrides, folder, scalars)
    except Exception as error:
        if not isinstance(error, InputError | OSError):
            traceback.print_exc()
        return _Outcome(overrides, folder, {}, _one_line(error))
    finally:
        if claimed and list(folder.iterdir()) == [folder / SETTINGS.parent]:
            shutil.rmtree(folder)
