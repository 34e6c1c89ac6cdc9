"""One transition and one aircraft, from its records to its row."""

import re
import shlex
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import stream
from rnp_envs.assessment.desk_check import Surroundings, check_at_desk
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.metrics import study_metrics
from rnp_envs.assessment.study import study_procedure
from rnp_envs.assessment.survey.selection import TransitionNames
from rnp_envs.assessment.verdict import judge
from rnp_envs.errors import InputError
from rnp_envs.procedures.arinc424 import Cycle
from rnp_envs.procedures.findings import DEFAULT_LIMITS, CheckLimits
from rnp_envs.procedures.procedure import Procedure

SurveyRow = dict[str, Any]

# From worst to best. The last stands for a transition that fails no check and was not flown.
VERDICTS = ("procedure_fault", "error", "controller_fault", "aircraft_limit", "refused", "flyable", "not_flown")
_FIGURES = ("episodes", "successes", "stabilised", "safe_landings", "fuel_lb_mean", "track_nm_mean")
COLUMNS = (
    *("airport", "approach", "transition", "aircraft", "verdict", "reason", "cautions", "guidance", "runway_ft"),
    *("decision_altitude_ft", "coded_ft", *_FIGURES, "missed_approaches", "missed_success_rate"),
    *("flight_error_p95_m", "flow_travel_kg_h_per_min", "bank_travel_deg_per_min", "fastest_roll_deg_s", "command"),
)

_SEEDS = 1_000_000  # that transitions are spread over
_PLAIN_VALUE = re.compile(r"[\w./:~ -]+")  # needs no quotes of Hydra's


@dataclass(frozen=True)
class SurveyPlan:
    """What every transition is assessed with.

    Attributes:
        controllers: One for each aircraft, by the name or the file that the user gave for it, if any.
        typed: The keys of `rnp-evaluate` that every row's command has.
    """

    controllers: Mapping[str, Controller]
    conditions: Conditions
    check_limits: CheckLimits = DEFAULT_LIMITS
    obstacles: Path | None = None
    terrain: Path | None = None
    typed: Mapping[str, Any] = field(default_factory=dict)

    def cases(self, transitions: Sequence[TransitionNames]) -> list[tuple[TransitionNames, str]]:
        """In the order of the rows."""
        return [(names, aircraft) for names in transitions for aircraft in self.controllers]


def survey_rows(
    cycle: Cycle, cases: Sequence[tuple[TransitionNames, str]], plan: SurveyPlan, jobs: int | None
) -> Iterator[SurveyRow]:
    """A row for each case, in order and as it is done. Only this process reads the file."""
    work = ((names, aircraft, _read(cycle, names), plan) for names, aircraft in cases)
    return stream(_row, work, jobs)


@lru_cache(maxsize=1)
def read_surroundings(obstacles: Path | None, terrain: Path | None) -> Surroundings:
    """Once in each process, since a list of obstacles is slower to send than to keep."""
    return Surroundings.read(obstacles, terrain)


def _read(cycle: Cycle, names: TransitionNames) -> Procedure | SurveyRow:
    try:
        return cycle.procedure(*names)
    except Exception as error:  # one bad transition is a row
        row = _failure(error)
        return row | {"reason": row["reason"].rpartition(f"{names[0]} {names[1]}: ")[2]}


def _failure(error: Exception) -> SurveyRow:
    if isinstance(error, InputError):
        return {"verdict": "refused", "reason": str(error)}
    return {"verdict": "error", "reason": f"{type(error).__name__}: {error}"}


def _row(work: tuple[TransitionNames, str, Procedure | SurveyRow, SurveyPlan]) -> SurveyRow:
    names, aircraft, procedure, plan = work
    controller = plan.controllers[aircraft]
    # The seed follows from the names, so that a row is the same in any survey that holds it.
    seed = plan.conditions.first_seed + zlib.crc32(" ".join(names).encode()) % _SEEDS
    chosen = dict(zip(("airport", "approach", "transition"), names, strict=True))
    command = _command({**plan.typed, **chosen, "aircraft": aircraft or None, "seed": seed - TEST_SEED})
    row = chosen | {"aircraft": controller.aircraft.name, "command": command}
    if not isinstance(procedure, Procedure):
        return row | procedure
    try:
        return row | _assess(procedure, controller, replace(plan.conditions, first_seed=seed), plan)
    except Exception as error:  # one bad transition is a row
        return row | _failure(error)


def _assess(procedure: Procedure, controller: Controller, conditions: Conditions, plan: SurveyPlan) -> SurveyRow:
    surroundings = read_surroundings(plan.obstacles, plan.terrain)
    desk = check_at_desk(procedure, controller.aircraft, surroundings, conditions, plan.check_limits)
    study = study_procedure(procedure, controller, conditions, desk=desk, jobs=1)
    verdict = judge(study)
    metrics = study_metrics(study)
    row = {
        "verdict": verdict.kind,
        "reason": " ".join(verdict.causes) or verdict.headline,
        "cautions": sum(finding.verdict == "caution" for finding in desk.findings),
        "guidance": procedure.guidance,
        "runway_ft": procedure.runway.length_ft if procedure.runway else None,
        "decision_altitude_ft": desk.minima.decision_altitude_ft if desk.minima.is_assessed else None,
        "coded_ft": desk.minima.coded_ft,
    }
    if not study.outcomes:
        return row | ({"verdict": "not_flown", "reason": "No check fails."} if verdict.kind == "flyable" else {})
    return row | {
        **{name: metrics[name] for name in _FIGURES},
        **(metrics["ride"] or {}),
        "missed_approaches": metrics["missed_approach"]["episodes"],
        "missed_success_rate": metrics["missed_approach"]["success_rate"],
        "flight_error_p95_m": metrics["flight_technical_error"]["p95_m"],
    }


def _command(keys: Mapping[str, Any]) -> str:
    """For a POSIX shell, whatever the names hold."""
    return shlex.join(["rnp-evaluate", *(word for key, value in keys.items() for word in _overrides(key, value))])


def _overrides(key: str, value: Any) -> list[str]:
    if isinstance(value, Mapping) and key == "checks":
        return [word for name, own in value.items() for word in _overrides(f"+{key}.{name}", own)]
    if isinstance(value, Mapping):
        return [f"{key}={{{','.join(f'{name}:{own}' for name, own in value.items())}}}"]
    if value is None:
        return []
    text = str(value)
    if not _PLAIN_VALUE.fullmatch(text):
        text = re.sub(r"(\\*)('|\$\{)", r"\1\1\\\2", text)  # Hydra's escapes, for a quote and an interpolation
        text = "'" + re.sub(r"(\\+)$", r"\1\1", text) + "'"
    return [f"{key}={text}"]
