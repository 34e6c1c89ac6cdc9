"""`rnp_policies.survey`: check and fly the transitions of an ARINC 424 file, into one table and its index page."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rnp_envs.assessment.controller import CONTROL, Controller
from rnp_envs.assessment.survey.rows import SurveyPlan, SurveyRow, read_surroundings, survey_rows
from rnp_envs.assessment.survey.selection import select_transitions
from rnp_envs.assessment.survey.table import TABLE_FILE, append_rows, merge_tables, rows_done
from rnp_envs.errors import InputError, require_number
from rnp_envs.procedures.arinc424 import Cycle
from rnp_envs.procedures.loading import is_arinc_file
from rnp_envs.report.exports import write_json
from rnp_envs.report.survey import write_index
from rnp_policies.evaluation.controllers import default_controller, is_name, load_controller
from rnp_policies.evaluation.settings import EvaluationKeys, File, as_path, whole_number

Patterns = str | Sequence[str] | None

_RECORD_FILE = "survey.json"  # what the table is of
_MOST = 1_000_000
_SHARED_KEYS = (
    *("pilot", "obstacles", "terrain", "checks", "wind", "steady_wind_kt", "temperature_c"),
    *("weight_lb", "seed", "jobs"),
)
_FILE_KEYS = ("route", "obstacles", "terrain")


def survey(
    folder: File,
    route: File,
    *,
    airport: Patterns = None,
    approach: Patterns = None,
    transition: Patterns = None,
    min_runway_ft: float = 0.0,
    sample: int | None = None,
    aircraft: Patterns = None,
    policy: File | None = None,
    episodes: int = 1,
    missed_approaches: int = 0,
    shard: int = 0,
    shards: int = 1,
    track: Callable[[Iterable[SurveyRow], int], Iterable[SurveyRow]] = lambda rows, count: rows,
    **keys: Any,
) -> Path:
    """Write `survey.csv`, a row at a time, and then `index.html`. Called again, it goes on from the last row.

    Args:
        folder: It is made if need be.
        route: An ARINC 424 file, or the zip that holds it.
        airport, approach, transition: Names or shell patterns, such as "H*"; by default all.
        min_runway_ft: Leaves out the approaches to shorter runways.
        sample: Draws this many transitions at random, by `seed`.
        aircraft: One or several types or sheets; by default the policy's own, or the a320.
        policy: A controller's name or a run's folder; by default `fms`, or `planner` in the paper's aircraft.
        episodes: The flights of each row. 0 only checks.
        missed_approaches: The flights more of each row that go around.
        shard, shards: Do one of so many equal parts, counting from 0. `merge_surveys` joins them.
        track: Takes the rows still to come and their count, and passes them on: for a progress bar.
        **keys: As for `evaluate`: pilot, obstacles, terrain, checks, wind, steady_wind_kt,
            temperature_c, weight_lb, seed and jobs.

    Returns:
        The table's file.
    """
    for key in keys.keys() - _SHARED_KEYS:
        raise InputError(f"unknown key {key!r} of a survey")
    if not is_arinc_file(route):
        raise InputError(f"a survey needs an ARINC 424 file as route=, such as the FAA's FAACIFP18, not {route}")
    keys["missed_approaches"] = missed_approaches
    settings = EvaluationKeys.read(keys)
    episodes = whole_number("episodes", episodes, 0, _MOST)
    shards = whole_number("shards", shards, 1, _MOST)
    shard = whole_number("shard", shard, 0, shards - 1)
    sample = None if sample is None else whole_number("sample", sample, 1, _MOST)
    require_number("min_runway_ft", min_runway_ft, 0)
    typed = {"route": route, "policy": policy, "episodes": episodes or None, **keys, "seed": None, "jobs": None}
    plan = _plan(settings, episodes, _controllers(policy, settings, _listed(aircraft)), typed)

    cycle = Cycle(Path(route).expanduser())
    patterns = [_listed(part) for part in (airport, approach, transition)]
    transitions = select_transitions(cycle, patterns, min_runway_ft, sample, settings.seed)
    cases = plan.cases(transitions[len(transitions) * shard // shards : len(transitions) * (shard + 1) // shards])
    record = {**plan.typed, "aircraft": list(plan.controllers), "seed": settings.seed, "patterns": patterns}
    record |= {"min_runway_ft": min_runway_ft, "sample": sample, "transitions": len(transitions), "shards": shards}
    table = _claim(Path(folder).expanduser(), {"survey": record, "shard": shard, "rows": len(cases)})

    rest = cases[rows_done(table) :]
    append_rows(table, track(survey_rows(cycle, rest, plan, settings.jobs), len(rest)))
    write_index(table, f"Survey of {Path(route).name}")
    return table


def merge_surveys(folder: File, parts: File) -> Path:
    """Join the shards of a survey into the table that it would have given whole, and return its file.

    Args:
        folder: Where the table and its index page go.
        parts: The folder that holds each shard's own, as a sweep's does.
    """
    records = {path.parent: _read_record(path) for path in Path(parts).expanduser().glob(f"*/{_RECORD_FILE}")}
    shards = sorted(records, key=lambda shard: records[shard]["shard"])
    if not shards:
        raise InputError(f"{parts} holds no shard of a survey")
    whole = records[shards[0]]["survey"]
    if any(record["survey"] != whole for record in records.values()):
        raise InputError(f"the folders in {parts} are not shards of one survey: their settings differ")
    found = [records[shard]["shard"] for shard in shards]
    if found != list(range(whole["shards"])):
        raise InputError(f"{parts} holds the shards {found}, of a survey in {whole['shards']}")
    table = Path(folder).expanduser() / TABLE_FILE
    merge_tables({shard / TABLE_FILE: records[shard]["rows"] for shard in shards}, table)
    write_index(table, f"Survey of {Path(whole['route']).name}")
    return table


def _listed(patterns: Any) -> list[str]:
    if patterns is None:
        return []
    return [str(patterns)] if is_name(patterns) or not isinstance(patterns, Iterable) else list(map(str, patterns))


def _controllers(policy: File | None, settings: EvaluationKeys, types: list[str]) -> dict[str, Controller]:
    if not all(choice is None or is_name(choice) for choice in (policy, settings.pilot)):
        raise InputError(
            "a survey takes its policy and its pilot as names or runs' folders, so that each row has a command"
        )
    controllers = {}
    choices: Sequence[str | None] = [*types] or [None]
    for aircraft in choices:
        if policy is None:
            controller = default_controller(None, settings.pilot, aircraft)
        else:
            controller = load_controller(policy, settings.pilot, aircraft)
        if controller.env_id == CONTROL:
            raise InputError(f"{policy} is a pilot; to fly over it, give pilot={policy}, not policy=")
        # No row shows the reward, which would take a fifth of the time.
        unrewarded: dict[str, Any] = controller.env_kwargs | {"reward": []}
        controllers[aircraft or ""] = replace(controller, env_kwargs=unrewarded)
    return controllers


def _plan(
    settings: EvaluationKeys, episodes: int, controllers: dict[str, Controller], typed: Mapping[str, Any]
) -> SurveyPlan:
    conditions = replace(settings.conditions(), episodes=episodes)
    if not episodes:
        conditions = replace(conditions, missed_approaches=0)
    if settings.weight_lb is not None:
        for controller in controllers.values():
            controller.aircraft.require_weight(settings.weight_lb)
    obstacles = as_path(settings.obstacles)
    terrain = as_path(settings.terrain)
    read_surroundings(obstacles, terrain)  # a bad file is refused once, and not in every row
    # A row's command works from any directory.
    given = {key: value for key, value in typed.items() if value is not None}
    given |= {key: os.path.abspath(Path(given[key]).expanduser()) for key in _FILE_KEYS if key in given}  # noqa: PTH100
    if not isinstance(conditions.wind, str | None) and not isinstance(given["wind"], Mapping):
        given["wind"] = vars(conditions.wind)
    return SurveyPlan(controllers, conditions, settings.check_limits(), obstacles, terrain, given)


def _claim(folder: Path, record: dict[str, Any]) -> Path:
    """Rows are added only to the table of this same survey."""
    record = json.loads(json.dumps(record, default=str))
    path = folder / _RECORD_FILE
    if not (folder / TABLE_FILE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_json(path, record)
    elif _read_record(path) != record:
        raise InputError(f"{folder} holds a survey with other settings or of another file; choose a new folder")
    return folder / TABLE_FILE


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        return {"survey": dict(record["survey"]), "shard": int(record["shard"]), "rows": int(record["rows"])}
    except OSError, LookupError, TypeError, ValueError:
        raise InputError(f"cannot read {path}, which says what the survey beside it covers") from None
