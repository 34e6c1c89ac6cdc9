"""What every section works with: the settings, the policies, the cores and the folders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import rnp_policies
from experiments import cli
from experiments.reproduce.settings import ReproduceSettings
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import stream
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.statistics import summarise_flights
from rnp_envs.report.results import ApproachAssessment
from rnp_policies.evaluation.controllers import load_controller

CLASSICAL_PLANNERS = ("idle-descent", "continuous-descent", "level")

Figures = dict[str, Any]  # plain JSON values

_KEPT = (
    *("episodes", "successes", "success_interval", "safe_landings", "violations", "end_reasons"),
    *("fuel_lb_mean", "end_altitude_ft_mean", "end_airspeed_fps_mean"),
)


@dataclass(frozen=True)
class Bench:
    """`folder` is the run's, and holds its trainings. `out` holds the page."""

    settings: ReproduceSettings
    folder: Path
    out: Path

    @property
    def results(self) -> Path:
        return self.out / "results"

    def pilot(self) -> Controller:
        return load_controller(self.settings.policies["pilot"])

    def assess(self, planner: str, **keys: Any) -> ApproachAssessment:
        """One of the paper's planners, or whichever stands for it, over the pilot that all share."""
        policies = self.settings.policies
        return assess(policies.get(planner, planner), pilot=policies["pilot"], **keys)

    def fly(self, planner: str, **keys: Any) -> Sequence[Outcome]:
        return self.assess(planner, **keys).flights

    def spread[Result](
        self, function: Callable[..., Result], cases: Sequence[Sequence[Any]], doing: str
    ) -> list[Result]:
        """`function(*case)` for each case, in order, behind a progress bar."""
        with cli.progress() as bar:
            return list(bar.track(self.stream(function, cases), len(cases), description=doing))

    def stream[Result](self, function: Callable[..., Result], cases: Sequence[Sequence[Any]]) -> Iterator[Result]:
        """The same, as the results come: a case at a time on each core, with one thread."""
        return stream(lambda case: function(*case), cases, self.settings.jobs)


def assess(policy: str | Path | None, **keys: Any) -> ApproachAssessment:
    """One policy on one core, since the sections spread their own work."""
    keys = {"baselines": False, "missed_approaches": 0, "jobs": 1} | keys
    return cast(ApproachAssessment, rnp_policies.evaluate(policy, **keys))


def over_optimum(pairs_lb: Sequence[tuple[float, float]]) -> Figures:
    """From the fuel of each calm flight, and its optimum's."""
    ratio = sum(own for own, _ in pairs_lb) / sum(best for _, best in pairs_lb) if pairs_lb else None
    return {"calm_flights": len(pairs_lb), "fuel_over_optimum": ratio}


def summary(outcomes: Sequence[Outcome]) -> Figures:
    figures = summarise_flights(outcomes)
    return {key: figures[key] for key in _KEPT}
