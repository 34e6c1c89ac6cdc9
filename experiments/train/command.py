"""`python -m experiments.train`: train, keep the best checkpoint, and test it. Its settings are in conf/train.yaml."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, cast

from omegaconf import DictConfig, OmegaConf

from experiments import cli
from experiments.cli.overrides import quoted
from experiments.train.plan import Plan
from experiments.train.resuming import CHECKPOINT_FILE, own_code, stored_settings
from rnp_envs.files import replacing

HEADLINE = ["episodes", "success_rate", "fuel_lb_mean"]  # in a sweep's table


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("train", job, argv)


def train(folder: str | os.PathLike[str], *settings: str) -> cli.Row:
    """Do what the command does, and return the run's line of a sweep's table. Bad input raises `InputError`.

    Args:
        folder: A new one, or one in which a run with the same settings was stopped, and now goes on.
        settings: KEY=VALUE, as on the command line.
    """
    return cli.call("train", job, [*settings, f"hydra.run.dir={quoted(folder)}"]) or {}


def job(config: DictConfig, folder: Path) -> cli.Row:
    settings = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    is_resuming = settings["resume"] is not None or (folder / CHECKPOINT_FILE).exists()
    if is_resuming:
        settings = stored_settings(folder, settings)
    plan = Plan.read(settings, folder if is_resuming else None)

    # Imported only now: torch and Matplotlib take seconds.
    from experiments.train.final_test import assess_policy
    from experiments.train.trainer import Trainer

    trainer = Trainer(plan, folder)
    plan.airspace.keep_copies(folder)
    with replacing(folder / cli.SETTINGS) as draft:
        OmegaConf.save(OmegaConf.create(settings), draft)
    doing = "Resuming" if is_resuming else "Training"
    cli.console.print(f"{doing} task={plan.about['task']} in {folder}", soft_wrap=True)
    resume = shlex.join(["python", "-m", "experiments.train", f"resume={folder}", *own_code(settings).values()])

    def stop(number: int) -> NoReturn:
        print(f"Stopped at step {trainer.steps:,}. To go on: {resume}", file=sys.stderr)
        sys.exit(128 + number)

    caught: list[int] = []
    try:
        with cli.on_signals(caught.append):
            trainer.train(interrupted=lambda: caught)
    except OSError as error:
        raise OSError(f"{error}. To go on from the last checkpoint: {resume}") from error
    if caught:
        stop(caught[0])

    history = trainer.history
    assert history.best_policy is not None
    cli.console.print(f"Testing the best checkpoint, from step {history.best_row['steps']:,}")
    with cli.on_signals(stop):
        metrics = assess_policy(history.best_policy, plan.airspace.env_id, plan.airspace.kwargs, folder, plan.episodes)
    return {
        "steps": trainer.steps,
        "seconds": round(history.seconds),
        cli.SCORE: history.best_row.get(plan.validation.score),
        **{key: metrics[key] for key in HEADLINE if key in metrics},
    }
