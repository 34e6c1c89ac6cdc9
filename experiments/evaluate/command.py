"""`python -m experiments.evaluate`: fly a policy on test seeds, and report. Its settings are in conf/evaluate.yaml."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from omegaconf import DictConfig, OmegaConf

from experiments import cli
from experiments.evaluation.conditions import Conditions
from experiments.evaluation.crew import CONTROL, Crew, default_planner, load_crew
from rnp_envs import InputError, Procedure, save_procedure
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.errors import require_number
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits
from rnp_envs.procedures.obstacle_file import read_obstacles
from rnp_envs.procedures.procedure import Limits

MAX_EPISODES = 10_000
_STEP_TESTS = 100
_PROCEDURE_KEYS = ("airport", "approach", "transition", "obstacles", "limits", "checks", "save_route")
_FLIGHT_KEYS = ("route", "wind", "steady_wind_kt", "weight_lb", *_PROCEDURE_KEYS)

Settings = dict[str, Any]
AnyLimits = TypeVar("AnyLimits", Limits, CheckLimits)


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("evaluate", evaluate, argv)


def evaluate(config: DictConfig, folder: Path) -> cli.Row:
    settings = cast(Settings, OmegaConf.to_container(config, resolve=True))
    settings["seed"] = TEST_SEED + cli.require_count("seed", settings["seed"], 0)
    for key, most in (("episodes", MAX_EPISODES), ("jobs", 1024)):
        if settings[key] is not None:
            settings[key] = cli.require_count(key, settings[key], high=most)
    policy, pilot = (None if settings[key] is None else str(settings[key]) for key in ("policy", "pilot"))
    crew = load_crew(policy or default_planner(settings["route"]), pilot)
    row = (_test_pilot if crew.env_id == CONTROL else _fly_procedure)(crew, settings, folder)
    cli.console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)
    return row


def _test_pilot(crew: Crew, settings: Settings, folder: Path) -> cli.Row:
    _refuse(settings, _FLIGHT_KEYS, f"the step tests of a pilot; to fly over it, give pilot={crew.name}, not policy=")
    if not isinstance(settings["whole_envelope"], bool):
        raise InputError(f"whole_envelope must be true or false, not {settings['whole_envelope']!r}")
    from experiments.evaluation.assess import assess_pilot  # Matplotlib is slow to import

    episodes, options = settings["episodes"] or _STEP_TESTS, {key: settings[key] for key in ("whole_envelope", "jobs")}
    env_id = str(crew.about.get("env_id"))
    metrics = assess_pilot(crew.policy, crew.name, env_id, folder, episodes, first_seed=settings["seed"], **options)
    settling = {f"{name.split('_')[0]}_settling_s": row["settling_s"] for name, row in metrics["step_tests"].items()}
    return {"episodes": metrics["episodes"], "success_rate": metrics["success_rate"], **settling}


def _fly_procedure(crew: Crew, settings: Settings, folder: Path) -> cli.Row:
    _refuse(settings, ["whole_envelope"], "a planner; it is for a pilot's step tests")
    if settings["route"] is None:
        own_wind = crew.about.get("wind") if settings["wind"] is None and crew.folder else settings["wind"]
        settings |= {"route": crew.own_route(), "wind": own_wind}
    procedure = _procedure(settings)
    wind = None if settings["wind"] is None else cli.read_wind(settings["wind"])
    conditions = Conditions(
        settings["episodes"], wind, settings["steady_wind_kt"], settings["weight_lb"], settings["seed"]
    )
    check_limits = _changed("checks", DEFAULT_LIMITS, settings["checks"])
    obstacles = None if settings["obstacles"] is None else read_obstacles(Path(str(settings["obstacles"])).expanduser())
    if procedure and settings["save_route"] is not None:
        _save(procedure, Path(str(settings["save_route"])).expanduser())

    # Imported only now: SciPy and Matplotlib are slow to import.
    from experiments.evaluation.study import study_procedure
    from experiments.report.approach import report_study

    study = study_procedure(
        procedure, crew, conditions, obstacles=obstacles, check_limits=check_limits, jobs=settings["jobs"]
    )
    metrics = report_study(study, folder)
    row = {key: metrics[key] for key in ("episodes", "success_rate", "fuel_lb_mean")}
    classical = metrics["baselines"]["continuous-descent"]
    return row | {"classical_fuel_lb": classical["fuel_lb_mean"], "verdict": metrics["verdict"]["kind"]}


def _procedure(settings: Settings) -> Procedure | None:
    """None for random ones."""
    route = cli.read_route(settings)
    if isinstance(route, str):
        _refuse(settings, _PROCEDURE_KEYS, "route=random")
        return None
    return replace(route, limits=_changed("limits", route.limits, settings["limits"]))


def _changed(key: str, limits: AnyLimits, changes: object) -> AnyLimits:
    """Null lifts a limit that is optional."""
    if not isinstance(changes, dict):
        raise InputError(f"{key} takes names and values, like +{key}.bank_deg=25, not {changes!r}")
    defaults = {field.name: field.default for field in fields(limits)}
    cli.require_keys(f"key under {key}", changes, list(defaults))
    for name, value in changes.items():
        if value is not None or defaults[name] is not None:
            require_number(f"{key}.{name}", value)
    return replace(limits, **changes)


def _refuse(settings: Settings, keys: Sequence[str], subject: str) -> None:
    for key in keys:
        if settings[key] is not None and settings[key] is not False and settings[key] != {}:
            raise InputError(f"{key}= does not apply to {subject}")


def _save(procedure: Procedure, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists; give save_route a new file")
    save_procedure(procedure, path)
    cli.console.print(f"Saved the procedure as {path}", soft_wrap=True)
