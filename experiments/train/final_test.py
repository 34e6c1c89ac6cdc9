"""How a training run ends: its policy is flown on test seeds, and the results go in its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rnp_envs.policy import Policy
from rnp_policies.evaluation.entry import evaluate_in_env


def assess_policy(
    policy: Policy, env_id: str, env_kwargs: Mapping[str, Any], folder: Path, episodes: int
) -> dict[str, Any]:
    """Print a short table, write `metrics.json`, `flights.csv` and `report.html`, and return the metrics."""
    assessment = evaluate_in_env(policy, env_id, env_kwargs, episodes)
    assessment.save(folder)
    assessment.show()
    return assessment.metrics
