"""`python -m experiments.reproduce`: measure the results and rebuild their page. See conf/reproduce.yaml."""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from experiments import cli
from experiments.cli.presets import leaves
from experiments.reproduce.settings import SECTIONS, ReproduceSettings
from rnp_envs.errors import InputError

_FLY_THE_BUNDLE = ("pilot", "routes", "cifp")
_SOURCES = {"cifp": "FOLDER", "cycle": "FILE"}


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("reproduce", reproduce, argv)


def reproduce(config: DictConfig, folder: Path) -> None:
    if config.get("resume") is not None and not (folder / cli.SETTINGS).exists():
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a run")
    defaults = OmegaConf.load(cli.CONF / "reproduce.yaml")
    settings = _read(OmegaConf.merge(defaults, config))  # a resumed run is given only the keys typed
    chosen = _chosen(settings)
    commands = {name: _command(name, settings, _read(defaults), "bundle" in chosen) for name in chosen}

    # Imported only now: Matplotlib is slow to import.
    from experiments.reproduce import (
        comparisons,
        cycle,
        descent,
        fleet,
        page,
        pilots,
        portrait,
        published,
        reference,
        routes,
        runs,
    )
    from experiments.reproduce.bench import Bench

    bench = Bench(settings, folder, settings.out or folder)
    _check_inputs(settings)
    transitions = published.find_transitions(settings.cifp) if settings.cifp else []
    measures = {
        "bundle": runs.retrain_bundle,
        "flight": portrait.measure,
        "pilot": pilots.measure,
        "routes": routes.measure,
        "cifp": lambda bench: published.measure(bench, transitions),
        "fleet": lambda bench: fleet.measure(bench, transitions),
        "cycle": cycle.measure,
        "descent": descent.measure,
        "route_reference": lambda bench: reference.measure(bench, "route_reference"),
        "descent_reference": lambda bench: reference.measure(bench, "descent_reference"),
        "multitask": comparisons.multitask,
        "hierarchy": comparisons.hierarchy,
        "fuel_reward": comparisons.fuel_reward,
    }
    bench.results.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        began_s = time.monotonic()
        page.store(bench, name, measures[name](bench), commands[name])
        page.write(bench)
        cli.console.print(f"Section {name}: {time.monotonic() - began_s:.0f} s")
    cli.console.print(f"Results: {page.write(bench)}", soft_wrap=True)


def _read(config: Any) -> ReproduceSettings:
    settings = ReproduceSettings.read(OmegaConf.to_container(config, resolve=True))
    if len(settings.comparisons["fuel_reward"]) % 2:
        raise InputError("comparisons.fuel_reward must come in pairs: without the fuel reward, and with it")
    return settings


def _chosen(settings: ReproduceSettings) -> list[str]:
    possible = [name for name, section in SECTIONS.items() if not section.source or getattr(settings, section.source)]
    if settings.only is None:
        return [name for name in possible if name != "bundle" and (settings.retrain or not SECTIONS[name].trains)]
    names = [name.lower() for name in settings.only]
    cli.require_keys("section", names, list(SECTIONS))
    for name in names:
        if name not in possible:
            source = str(SECTIONS[name].source)
            raise InputError(f"the section {name} needs {source}={_SOURCES[source]}")
    if "bundle" in names:
        names += _FLY_THE_BUNDLE
    return [name for name in possible if name in names]


def _check_inputs(settings: ReproduceSettings) -> None:
    """Load whatever will fly, so that a bad name is refused before the long work."""
    from rnp_policies.evaluation.controllers import load_controller

    for role, policy in settings.policies.items():
        if role != "pilot":
            load_controller(policy, settings.policies["pilot"])
    for aircraft in settings.fleet.aircraft:
        load_controller("fms", aircraft=aircraft)
    if settings.cycle and not settings.cycle.is_file():
        raise InputError(f"cycle={settings.cycle} is not a file")


def _command(name: str, settings: ReproduceSettings, defaults: ReproduceSettings, retrained: bool) -> str:
    """What makes a section again, with every setting that bears on it and is not the default, and with no path."""
    section = SECTIONS[name]
    words = ["only=[bundle]" if retrained and name in _FLY_THE_BUNDLE else f"only=[{name}]"]
    if section.source:
        words.append(f"{section.source}={_SOURCES[section.source]}")
    usual = dict(leaves(defaults.model_dump()))
    for key, value in leaves(settings.model_dump()):
        if key.startswith(section.keys) and value != usual.get(key):
            words.append(f"{key}={Path(value).name if key.startswith('policies') else _typed(value)}")
    return " ".join(["python -m experiments.reproduce", *map(shlex.quote, words)])


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_typed, value))}]"
    return f'"{value}"' if "=" in str(value) else str(value)
