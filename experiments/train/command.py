"""`python -m experiments.train`: train, keep the best checkpoint, and test it. Its settings are in conf/train.yaml."""

import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from filelock import FileLock, Timeout
from omegaconf import DictConfig, OmegaConf

from experiments import cli
from experiments.train.plan import Plan
from rnp_envs.errors import InputError
from rnp_envs.files import replacing

CHANGEABLE = ("steps", "minutes", "episodes", "device", "checkpoint_s")  # when a run resumes
HEADLINE = ["episodes", "success_rate", "fuel_lb_mean"]  # in a sweep's table


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("train", train, argv)


def train(config: DictConfig, folder: Path) -> cli.Row:
    settings = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    resuming = settings["resume"] is not None
    if resuming:
        settings = _stored_settings(folder, settings)
    plan = Plan.read(settings, folder if resuming else None)

    # Imported only now: torch and Matplotlib take seconds.
    from experiments.train.final_test import assess_policy
    from experiments.train.trainer import Trainer

    with _sole_use(folder):
        trainer = Trainer(plan, folder)
        plan.airspace.keep_copies(folder)
        with replacing(folder / cli.SETTINGS) as draft:
            OmegaConf.save(OmegaConf.create(settings), draft)
        cli.console.print(
            f"{'Resuming' if resuming else 'Training'} task={plan.about['task']} in {folder}", soft_wrap=True
        )

        resume = f"python -m experiments.train {shlex.quote(f'resume={folder}')}"
        caught: list[int] = []

        def stop(number: int, _frame: object = None) -> None:
            print(f"Stopped at step {trainer.steps:,}. To go on: {resume}", file=sys.stderr)
            sys.exit(128 + number)

        try:
            with _on_signals(lambda number, _: caught.append(number)):
                trainer.train(interrupted=lambda: caught)
        except OSError as error:
            raise OSError(f"{error}. To go on from the last checkpoint: {resume}") from error
        if caught:
            stop(caught[0])

        best = trainer.history.best_policy
        assert best is not None
        cli.console.print(f"Testing the best checkpoint, from step {best.about['steps']:,}")
        with _on_signals(stop):
            metrics = assess_policy(best, plan.airspace.env_id, plan.airspace.kwargs, folder, plan.episodes)
    results = {key: metrics[key] for key in HEADLINE if key in metrics}
    return {"steps": trainer.steps, "seconds": round(trainer.history.seconds), **results}


def _stored_settings(folder: Path, typed: dict[str, Any]) -> dict[str, Any]:
    try:
        stored = yaml.safe_load((folder / cli.SETTINGS).read_text(encoding="utf-8"))
    except (OSError, ValueError, yaml.YAMLError):
        stored = None
    if not (isinstance(stored, dict) and "algo" in stored):
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a training run")
    for key, value in typed.items():
        if key not in ("resume", *CHANGEABLE) and value != stored.get(key):
            raise InputError(f"a resumed run keeps its {key}; only {', '.join(CHANGEABLE)} can change")
    if "steps" in typed or "minutes" in typed:  # a new budget replaces the whole of the old one
        stored |= {"steps": None, "minutes": None}
    return stored | {key: value for key, value in typed.items() if key in CHANGEABLE}


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / cli.SETTINGS.with_name("lock"), timeout=0):
            yield
    except Timeout:
        raise InputError(f"another process is still training in {folder}") from None


@contextmanager
def _on_signals(handler: Callable[[int, Any], None]) -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, action in previous.items():
            signal.signal(number, action)
