"""`python -m experiments.benchmark`: time each feature, beside its peers. Its settings are in conf/benchmark.yaml."""

import json
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from omegaconf import DictConfig

from experiments import cli
from experiments.benchmark.settings import SECTIONS, read_settings
from experiments.benchmark.tables import Readings, markdown, rounded

_PACKAGES = ("jsbsim", "gymnasium", "numpy", "torch", "stable-baselines3", "jsbgym", "tianshou", "sbx-rl")


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("benchmark", benchmark, argv)


def benchmark(config: DictConfig, folder: Path) -> cli.Row:
    settings = read_settings(config)
    machine = _machine()
    cli.console.print(machine)
    tables: dict[str, Readings] = {}
    for name in settings.only:
        section = SECTIONS[name]
        tables[name] = rounded(resolve_name(f"experiments.benchmark.{section.function}")(settings))
        cli.print_table(tables[name], section.title)
        _save(folder, machine, tables)  # so that an interrupted run keeps its finished sections
    verdicts = [row["met"] for table in tables.values() for row in table if "met" in row]
    met = verdicts.count("yes")
    cli.console.print(f"Met {met} of {len(verdicts)} targets. Saved as {folder / 'benchmark.md'}", soft_wrap=True)
    return {"targets": len(verdicts), "met": met}


def _machine() -> str:
    versions = [f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return f"{platform.system()} on {os.cpu_count()} {platform.machine()} cores; {', '.join(versions)}."


def _save(folder: Path, machine: str, tables: dict[str, Readings]) -> None:
    results: dict[str, Any] = {"machine": machine, **tables}
    (folder / "benchmark.json").write_text(json.dumps(results, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    parts = [machine, *(f"### {SECTIONS[name].title}\n\n{markdown(table)}" for name, table in tables.items())]
    (folder / "benchmark.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
