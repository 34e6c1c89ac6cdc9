"""The wall time to a pilot that passes 95% of the validation step tests: the train command's, and the peers'."""

import csv
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import yaml

from experiments import cli
from experiments.benchmark.meters import in_new_process
from experiments.benchmark.settings import PEERS, Settings
from experiments.benchmark.tables import Row, Table, judged
from experiments.train.checkpoint import CURVE_FILE
from experiments.train.command import main as train
from experiments.train.plan import Plan
from experiments.train.validation import validate
from rnp_envs.envs.control import ControlEnv
from rnp_envs.errors import InputError

PASS_RATE = 0.95
_PEER_VALIDATIONS = 16
_PEER_ROUND_STEPS = 50

Curve = list[tuple[float, float]]  # seconds, and the share of step tests passed


class Attempt(NamedTuple):
    seconds: float  # until it passed, or else until it was stopped
    pass_rate: float  # then, or else at its best

    @classmethod
    def of(cls, curve: Curve) -> "Attempt":
        unfinished = curve[-1][0], max(rate for _, rate in curve)
        return cls(*next((point for point in curve if point[1] >= PASS_RATE), unfinished))

    @property
    def passed(self) -> bool:
        return self.pass_rate >= PASS_RATE


def race(settings: Settings) -> Table:
    """Our time includes validation and checkpoints. The peers' is learning alone."""
    runs = [_read_run(folder) for folder in settings.runs or [_train(seed, settings) for seed in settings.seeds]]
    plans, ours = [plan for plan, _ in runs], [Attempt.of(curve) for _, curve in runs]
    our_s = median(each.seconds if each.passed else math.inf for each in ours)
    table = [_row("rnp-train", ours)]
    for peer in (peer for peer in settings.peers if find_spec(PEERS[peer])):
        limit_s = settings.patience * min(our_s, max(each.seconds for each in ours))
        theirs = [Attempt.of(_peer_curve(peer, plan, limit_s)) for plan in plans]
        ratio = median(each.seconds for each in theirs) / our_s  # a lower bound, where a peer was stopped
        table.append(_row(f"{peer.upper()}'s SAC", theirs) | {"times ours": ratio} | judged("≥ 2", ratio >= 2))
    return table


def _row(name: str, attempts: list[Attempt]) -> Row:
    texts = [f"{each.seconds:.0f} s" + f", stopped at {each.pass_rate:.0%}" * (not each.passed) for each in attempts]
    return {"learner": name, "each seed": "; ".join(texts), "median s": median(each.seconds for each in attempts)}


def _train(seed: int, settings: Settings) -> Path:
    folder = settings.folder / f"pilot-{seed}"
    changes = [f"{key}={value}" for key, value in _dotted(settings.train)]
    in_new_process(train, ["task=multitask", *changes, f"seed={seed}", f"hydra.run.dir={folder}"])
    return folder


def _dotted(changes: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in changes.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _read_run(folder: Path) -> tuple[Plan, Curve]:
    try:
        stored = yaml.safe_load((folder / cli.SETTINGS).read_text(encoding="utf-8"))
        with (folder / CURVE_FILE).open(encoding="utf-8", newline="") as file:
            curve = [(float(row["seconds"]), float(row["step_test_rate"])) for row in csv.DictReader(file)]
    except (OSError, KeyError):
        raise InputError(f"{folder} is not the folder of a pilot's run with a validation curve") from None
    return Plan.read(stored, folder), curve


def _peer_curve(peer: str, plan: Plan, limit_s: float) -> Curve:
    """A peer's SAC with no setting changed, on one of the run's envs, until it passes or its time is up."""
    model = import_module(PEERS[peer]).SAC("MlpPolicy", plan.airspace.make(), seed=plan.seed)
    step_test_env = ControlEnv(**{key: plan.about[key] for key in ("observation", "physics_hz")})
    curve, seconds = [], 0.0
    for share in range(1, _PEER_VALIDATIONS + 1):
        if seconds >= (due_s := limit_s * share / _PEER_VALIDATIONS):
            continue
        began_s = time.perf_counter() - seconds
        while (seconds := time.perf_counter() - began_s) < due_s:
            model.learn(_PEER_ROUND_STEPS, reset_num_timesteps=False)
        rate = validate(model, plan.airspace.make(), replace(plan.validation, episodes=1), step_test_env)[
            "step_test_rate"
        ]
        curve.append((seconds, rate))
        cli.console.print(f"{peer} seed {plan.seed}: step {model.num_timesteps:,}, {seconds:.0f} s, passes {rate:.0%}")
        if rate >= PASS_RATE:
            break
    return curve
