"""What every section works with: the settings, the policies, the cores and the folders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from experiments import cli
from rnp_envs.assessment.controller import Controller
from rnp_envs.assessment.cores import stream
from rnp_policies.evaluation.controllers import load_controller

Settings = dict[str, Any]
Figures = dict[str, Any]  # plain JSON values
Result = TypeVar("Result")


@dataclass(frozen=True)
class Bench:
    """`folder` is the run's, and holds its trainings. `out` holds the page."""

    settings: Settings
    folder: Path
    out: Path

    @property
    def results(self) -> Path:
        return self.out / "results"

    def pilot(self) -> Controller:
        return load_controller(str(self.settings["policies"]["pilot"]))

    def planner(self, name: str) -> Controller:
        """A classical planner, or whichever stands for a bundled one, over the one pilot that all share."""
        policies = self.settings["policies"]
        return load_controller(str(policies.get(name, name)), str(policies["pilot"]))

    def spread(self, function: Callable[..., Result], cases: Sequence[Sequence[Any]], doing: str) -> list[Result]:
        """`function(*case)` for each case, in order, behind a progress bar."""
        with cli.progress() as bar:
            return list(bar.track(self.stream(function, cases), len(cases), description=doing))

    def stream(self, function: Callable[..., Result], cases: Sequence[Sequence[Any]]) -> Iterator[Result]:
        """The same, as the results come: a case at a time on each core, with one thread."""
        return stream(lambda case: function(*case), cases, self.settings["jobs"])
