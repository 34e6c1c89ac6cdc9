"""`python -m experiments.evaluate`: fly a policy on test seeds, and report. Its settings are in conf/evaluate.yaml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf

import rnp_policies
from experiments import cli


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("evaluate", evaluate, argv)


def evaluate(config: DictConfig, folder: Path) -> cli.Row:
    keys = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    for key in ("policy", "pilot", "aircraft", "observation", "route", "against"):
        keys[key] = cli.read_object(key, keys[key])
    assessment = rnp_policies.evaluate(**keys)
    assessment.save(folder)
    assessment.show()
    if keys["save_route"] is not None:
        cli.console.print(f"Saved the procedure as {keys['save_route']}", soft_wrap=True)
    cli.console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)
    return _sweep_row(assessment.metrics)


def _sweep_row(metrics: dict[str, Any]) -> cli.Row:
    row: dict[str, Any] = {key: metrics[key] for key in ("episodes", "success_rate", "fuel_lb_mean") if key in metrics}
    for channel, tests in metrics.get("step_tests", {}).items():
        row[f"{channel.split('_')[0]}_settling_s"] = tests["settling_s"]
    if metrics.get("baselines"):
        best = next(iter(metrics["baselines"].values()))
        row["classical_fuel_lb"] = best["fuel_lb_mean"]
    if "verdict" in metrics:
        row["verdict"] = metrics["verdict"]["kind"]
    return row
