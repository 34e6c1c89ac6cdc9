"""All that a run needs to go on, in one file, so that its parts can never be of different ages."""

import io
import pickle
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch as th
from stable_baselines3.common.base_class import BaseAlgorithm

from experiments.train.curves import Scalars
from experiments.train.resuming import CHECKPOINT_FILE
from rnp_envs.errors import InputError
from rnp_envs.files import replacing
from rnp_envs.policy import POLICY_FILE, FrozenPolicy
from rnp_envs.spreadsheet import write_table

MODEL_FILE = "model.zip"
CURVE_FILE = "validation.csv"
FORMAT_VERSION = 1

_TEST_FILES = ("metrics.json", "report.html", "flights.csv", "tracks.csv", "flights.kml", "flights.acmi")
_COUNTERS = ("num_timesteps", "learning_starts", "_n_updates", "_episode_num", "_n_calls")


@dataclass
class History:
    """What a run has done so far.

    Attributes:
        curve: One row for each validation.
        best_model: The `model.zip` of the best row, and `best_policy` its frozen actor.
    """

    seconds: float = 0.0
    curve: list[Scalars] = field(default_factory=list)
    best_model: bytes = b""
    best_policy: FrozenPolicy | None = None

    @property
    def best_row(self) -> Scalars:
        assert self.best_policy is not None
        return next(row for row in self.curve if row["steps"] == self.best_policy.about["steps"])

    def keep_best(self, model: BaseAlgorithm, policy: FrozenPolicy) -> None:
        with io.BytesIO() as file:
            # `load` derives the buffer's class from n_steps again, and would warn if it found one.
            model.save(file, exclude=["replay_buffer_class", "replay_buffer_kwargs"])
            self.best_model = file.getvalue()
        self.best_policy = policy

    def publish(self, folder: Path) -> None:
        """Write the files that users read. Neither the model nor the policy is replaced until both are written."""
        if self.best_policy is None:
            return
        with replacing(folder / MODEL_FILE) as model_draft, replacing(folder / POLICY_FILE) as policy_draft:
            model_draft.write_bytes(self.best_model)
            self.best_policy.save(policy_draft)
            if (folder / MODEL_FILE).exists() and (folder / MODEL_FILE).read_bytes() != self.best_model:
                for name in _TEST_FILES:  # they are of the policy that is being replaced
                    (folder / name).unlink(missing_ok=True)
        with replacing(folder / CURVE_FILE) as draft:
            write_table(self.curve, draft)


def save_checkpoint(folder: Path, model: Any, history: History) -> None:
    best = history.best_policy
    state = {
        "format_version": FORMAT_VERSION,
        "parameters": model.get_parameters(),
        "log_ent_coef": getattr(model, "log_ent_coef", None),
        "counters": {name: getattr(model, name) for name in _COUNTERS if hasattr(model, name)},
        "seconds": history.seconds,
        "curve": history.curve,
        "best_model": th.from_numpy(np.frombuffer(history.best_model, np.uint8).copy()),
        "best_policy": best and asdict(best) | {"layers": [[th.tensor(part) for part in pair] for pair in best.layers]},
    }
    buffer = getattr(model, "replay_buffer", None)
    if buffer is not None:
        state["buffer"] = {name: th.from_numpy(array[: buffer.size()]) for name, array in _arrays(buffer).items()}
        state["buffer_position"] = buffer.pos, buffer.full
    path = folder / CHECKPOINT_FILE
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            th.save(state, file)
    except (OSError, RuntimeError) as error:  # torch may bury the OSError under one of its own
        raise OSError(f"cannot write {path}: {error.__context__ or error}") from error


def load_checkpoint(folder: Path, model: Any) -> History:
    """Restore a new model from the folder's checkpoint, if it has one yet. No code from the file is run."""
    path = folder / CHECKPOINT_FILE
    if not path.exists():
        if (folder / POLICY_FILE).exists():
            raise InputError(f"{folder} has lost its {CHECKPOINT_FILE}, so it cannot be resumed")
        return History()
    try:
        state = th.load(path, map_location="cpu", weights_only=True)
        if state["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format version is {state['format_version']}, not {FORMAT_VERSION}")
        _restore(model, state)
    except (RuntimeError, OSError, EOFError, KeyError, ValueError, pickle.UnpicklingError) as error:
        raise InputError(f"cannot resume from {path}: {error}") from error
    best = state["best_policy"]
    if best:
        best = FrozenPolicy(**best | {"layers": tuple(tuple(part.numpy() for part in pair) for pair in best["layers"])})
    return History(state["seconds"], state["curve"], state["best_model"].numpy().tobytes(), best)


def _restore(model: Any, state: dict[str, Any]) -> None:
    model.set_parameters(state["parameters"])
    if state["log_ent_coef"] is not None:
        model.log_ent_coef.data.copy_(state["log_ent_coef"])
    vars(model).update(state["counters"])
    if hasattr(model, "replay_buffer"):
        _refill(model.replay_buffer, state)


def _refill(buffer: Any, state: dict[str, Any]) -> None:
    buffer.pos, buffer.full = state["buffer_position"]
    for name, array in _arrays(buffer).items():
        array[: buffer.size()] = state["buffer"][name].numpy()
    # The flights under way are gone, and no n-step return may run on into the new ones.
    unfinished = buffer.dones[buffer.pos - 1] == 0
    buffer.dones[buffer.pos - 1, unfinished] = buffer.timeouts[buffer.pos - 1, unfinished] = 1


def _arrays(buffer: object) -> dict[str, np.ndarray]:
    return {name: value for name, value in vars(buffer).items() if isinstance(value, np.ndarray)}
