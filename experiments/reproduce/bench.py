"""What every section works with: the settings, the policies, the cores and the folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from experiments import cli
from experiments.evaluation.crew import Crew, load_crew
from rnp_envs.assessment.flights import serve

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

    def pilot(self) -> Crew:
        return load_crew(str(self.settings["policies"]["pilot"]))

    def planner(self, name: str) -> Crew:
        """A classical planner, or whichever stands for a bundled one, over the one pilot that all share."""
        policies = self.settings["policies"]
        return load_crew(str(policies.get(name, name)), str(policies["pilot"]))

    def spread(self, function: Callable[..., Result], cases: Sequence[Sequence[Any]], doing: str) -> list[Result]:
        """`function(*case)` for each case, in order, behind a progress bar."""
        with cli.progress() as bar:
            return list(bar.track(self.stream(function, cases), len(cases), description=doing))

    def stream(self, function: Callable[..., Result], cases: Sequence[Sequence[Any]]) -> Iterator[Result]:
        """The same, as the results come: a case at a time on each core, with one thread."""
        from joblib import Parallel, delayed, parallel_config  # slow to import

        with parallel_config("loky", inner_max_num_threads=1, initializer=serve, initargs=(os.getpid(),)):
            pool = Parallel(self.settings["jobs"] or -1, return_as="generator", batch_size=1)
            yield from pool(delayed(function)(*case) for case in cases)
