"""`python -m experiments.reproduce`: measure the results and rebuild their page. See conf/reproduce.yaml."""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf

from experiments import cli
from experiments.reproduce.bench import Bench, Settings
from rnp_envs.assessment.controller import CONTROL
from rnp_envs.errors import InputError, require_number

FLOWN = ("pilot", "routes", "flight", "cifp", "cycle")
COMPARED = ("multitask", "hierarchy", "fuel_reward", "pilot_algorithms", "planner_algorithms")
SECTIONS = ("bundle", *FLOWN, *COMPARED, "seeds")  # in the order in which they run

_MOST_FLIGHTS, _LONGEST_INTERVAL_S = 1000, 300
_FROM_FILES = {"cifp": "FOLDER", "cycle": "FILE"}  # each reads the key of its own name
_POLICIES_FLOWN = {"routes": ("planner-route1", "planner-route2")} | dict.fromkeys(
    ("flight", *_FROM_FILES), ("planner",)
)
_SIZES = {
    **dict.fromkeys(("pilot", "multitask"), ("step_tests", "intervals_s")),
    **dict.fromkeys(("routes", "fuel_reward"), ("episodes",)),
    "cifp": ("published",),
    "cycle": ("sampled",),
}


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("reproduce", reproduce, argv)


def reproduce(config: DictConfig, folder: Path) -> None:
    if config.get("resume") is not None and not (folder / cli.SETTINGS).exists():
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a run")
    defaults = OmegaConf.load(cli.CONF / "reproduce.yaml")
    settings = _checked(_plain(OmegaConf.merge(defaults, config)))  # a resumed run is given only the keys typed
    bench = Bench(settings, folder, Path(str(settings["out"] or folder)).expanduser())
    chosen = _chosen(settings)

    # Imported only now: Matplotlib is slow to import.
    from experiments.reproduce import comparisons, page, pilots, published, routes, runs

    _check_inputs(bench, chosen)
    cifp, cycle = (Path(str(settings[name])).expanduser() for name in _FROM_FILES)
    transitions = published.find_transitions(cifp) if "cifp" in chosen else []
    sample = published.sample_transitions(cycle, settings["sampled"]["transitions"]) if "cycle" in chosen else []
    given = [runs.describe(Path(str(run)).expanduser()) for run in settings["runs"]]
    measures = {
        "bundle": lambda: runs.retrain_bundle(bench),
        "pilot": lambda: pilots.measure(bench),
        "routes": lambda: routes.measure(bench),
        "flight": lambda: routes.portray_flight(bench),
        "cifp": lambda: published.measure(bench, transitions, settings["published"]),
        "cycle": lambda: published.measure_sample(bench, sample),
        "seeds": lambda: {"runs": given or runs.train_seeds(bench)},
    }
    bench.results.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        if name in COMPARED:  # all at once, so that no core idles at the end of each comparison
            runs.train(bench, [line for each in chosen if each in COMPARED for line in comparisons.lines(bench, each)])
        began_s = time.monotonic()
        figures = comparisons.measure(bench, name) if name in COMPARED else measures[name]()
        page.store(bench, name, figures, _command(name, bench.settings, _plain(defaults), "bundle" in chosen))
        page.write(bench)
        cli.console.print(f"Section {name}: {time.monotonic() - began_s:.0f} s")
    cli.console.print(f"Results: {page.write(bench)}", soft_wrap=True)


def _plain(config: Any) -> Settings:
    return cast(Settings, OmegaConf.to_container(config, resolve=True))


def _checked(settings: Settings) -> Settings:
    if not isinstance(settings["retrain"], bool):
        raise InputError(f"retrain must be true or false, not {settings['retrain']!r}")
    for key in ("only", "runs", "intervals_s"):
        if not isinstance(settings[key], list) and (key, settings[key]) != ("only", None):
            settings[key] = [settings[key]]
    for interval_s in settings["intervals_s"]:
        require_number("each of intervals_s", interval_s, 1, _LONGEST_INTERVAL_S)
    if settings["jobs"] is not None:
        settings["jobs"] = cli.require_count("jobs", settings["jobs"], high=1024)
    for key in ("step_tests", "episodes"):
        settings[key] = cli.require_count(key, settings[key], high=_MOST_FLIGHTS)
    for group in ("published", "sampled"):
        for key in settings[group].keys() - {"closer_look"}:
            settings[group][key] = cli.require_count(f"{group}.{key}", settings[group][key], high=_MOST_FLIGHTS)
    published = settings["published"]
    if not isinstance(published["closer_look"], list):
        published["closer_look"] = [published["closer_look"]]
    if len(settings["comparisons"]["fuel_reward"]["runs"]) % 2:
        raise InputError("comparisons.fuel_reward.runs must come in pairs: without the fuel reward, and with it")
    return settings


def _chosen(settings: Settings) -> list[str]:
    flown = [name for name in FLOWN if name not in _FROM_FILES or settings[name] is not None]
    if settings["only"] is None:
        names = [*flown, *COMPARED * settings["retrain"], *["seeds"] * bool(settings["runs"])]
    else:
        names = [str(name).lower() for name in settings["only"]]
    cli.require_keys("section", names, SECTIONS)
    for name, source in _FROM_FILES.items():
        if name in names and settings[name] is None:
            raise InputError(f"the section {name} needs {name}={source}")
    if "seeds" in names and not (settings["runs"] or settings["retrain"]):
        raise InputError("the section seeds needs runs=[RUN_DIR,...], or retrain=true to train them")
    return [name for name in SECTIONS if name in names or ("bundle" in names and name in flown)]


def _check_inputs(bench: Bench, chosen: Sequence[str]) -> None:
    """Load whatever will fly, so that a bad name is refused before the long work."""
    if "bundle" in chosen:
        return
    if "pilot" in chosen and bench.pilot().env_id != CONTROL:
        raise InputError(f"policies.pilot={bench.pilot().name} is not a pilot")
    for section in chosen:
        for role in _POLICIES_FLOWN.get(section, ()):
            bench.planner(role)


def _command(name: str, settings: Settings, defaults: Settings, retrained: bool) -> str:
    """What makes a section again, with every setting that bears on it and is not the default, and with no path."""
    words = [f"only=[{'bundle' if retrained and name in FLOWN else name}]"]
    if name in _FROM_FILES:
        words.append(f"{name}={_FROM_FILES[name]}")
    if name == "seeds":
        words.append("runs=[RUN_DIR,...]" if settings["runs"] else "retrain=true")
    if name in FLOWN and not retrained:
        roles = {role: str(settings["policies"][role]) for role in ("pilot", *_POLICIES_FLOWN.get(name, ()))}
        words += [f"policies.{role}={Path(policy).name}" for role, policy in roles.items() if policy != role]
    words += [f"{key}={_typed(settings[key])}" for key in _SIZES.get(name, ()) if settings[key] != defaults[key]]
    return " ".join(["python -m experiments.reproduce", *map(shlex.quote, words)])


def _typed(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{_typed(each)}' for key, each in value.items())}}}"
    return f"[{','.join(map(_typed, value))}]" if isinstance(value, list) else str(value)
