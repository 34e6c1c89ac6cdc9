"""What `rnp_policies.evaluate` returns. The report's modules load only when asked, since Matplotlib is slow to."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rnp_envs.assessment.comparison import Comparison
from rnp_envs.assessment.metrics import study_metrics
from rnp_envs.assessment.outcomes import Outcome
from rnp_envs.assessment.pilot_episodes import PilotEpisodes
from rnp_envs.assessment.pilot_tests import PilotResults
from rnp_envs.assessment.study import Study
from rnp_envs.assessment.verdict import judge
from rnp_envs.report.exports import write_json


class Assessment(ABC):
    """What was found out about a policy or a procedure.

    Attributes:
        metrics: Plain values, as in `metrics.json`.
    """

    metrics: dict[str, Any]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `report.html`, `metrics.json` and the flights.

        Args:
            folder: It is made if need be. Files of the same names are replaced, each one whole or not at all.
        """
        path = Path(folder).expanduser()
        path.mkdir(parents=True, exist_ok=True)
        self._write_report(path)
        write_json(path / "metrics.json", self.metrics)

    @abstractmethod
    def show(self) -> None:
        """Print the headline and the main tables."""

    @abstractmethod
    def _write_report(self, folder: Path) -> None: ...


class ApproachAssessment(Assessment):
    """Of flights along a procedure.

    Attributes:
        study: All the evidence.
        verdict: What follows from it.
        flights: The outcome of each flight of the policy under test.
        comparison: With the draft given as `against`.
    """

    def __init__(self, study: Study, against: Study | None = None) -> None:
        self.study = study
        self.verdict = judge(study)
        self.flights: Sequence[Outcome] = study.outcomes
        self.metrics = study_metrics(study) | {"verdict": self.verdict._asdict()}
        self.comparison = None
        if against:
            self.comparison = Comparison(study, against)
            self.metrics["comparison"] = self.comparison.metrics() | {"verdict": judge(against)._asdict()}

    def show(self) -> None:
        from rnp_envs.report.approach import print_report

        print_report(self.study, self.verdict, self.comparison)

    def _write_report(self, folder: Path) -> None:
        from rnp_envs.report.approach import write_report

        write_report(self.study, self.verdict, self.comparison, folder)


class PilotAssessment(Assessment):
    """Of a pilot's step tests. The success rate counts those of `channels`."""

    def __init__(self, name: str, results: PilotResults, channels: Sequence[str]) -> None:
        self.name = name
        self.results = results
        self.metrics = results.metrics(channels)

    def show(self) -> None:
        from rnp_envs.report.pilot import print_report

        print_report(self.results)

    def _write_report(self, folder: Path) -> None:
        from rnp_envs.report.pilot import write_report

        write_report(self.results, self.name, folder)


class EpisodesAssessment(Assessment):
    """Of a real aircraft's pilot, in the episodes of its own env."""

    def __init__(self, name: str, episodes: PilotEpisodes) -> None:
        self.name = name
        self.episodes = episodes
        self.metrics = episodes.metrics()

    def show(self) -> None:
        from rnp_envs.report.pilot_episodes import print_report

        print_report(self.episodes)

    def _write_report(self, folder: Path) -> None:
        from rnp_envs.report.pilot_episodes import write_report

        write_report(self.episodes, self.name, folder)
