"""The interface that every controller shares, and the frozen network that a `policy.npz` holds."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError

FORMAT_VERSION = 1
POLICY_FILE = "policy.npz"
MAX_POLICY_BYTES = 200_000_000  # unpacked; the paper's largest actor takes 4 MB

Vector = NDArray[np.float32]


class Policy(Protocol):
    """SB3's `predict`: every SB3 model is one. `state` is the controller's memory, and None starts an episode."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]: ...


@dataclass(frozen=True, eq=False)
class FrozenPolicy:
    """A trained actor in NumPy: dense layers with ReLU between them. It always acts deterministically.

    Attributes:
        layers: (weights, biases) pairs, with weights shaped (outputs, inputs).
        head: "tanh" squashes the outputs into a continuous action; "argmax" picks a discrete one.
        features: The names of the observation that it was trained on.
        about: How it was made, as plain JSON values.
    """

    layers: tuple[tuple[Vector, Vector], ...]
    head: Literal["tanh", "argmax"]
    features: tuple[str, ...]
    about: dict[str, Any] = field(default_factory=dict)

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, None]:
        hidden, (last_weights, last_biases) = self._transposed
        values = np.asarray(observation)
        try:
            for weights, biases in hidden:
                values = values.dot(weights)
                values += biases
                np.maximum(values, _ZERO, out=values)
            values = values.dot(last_weights)
        except ValueError:
            raise InputError(
                f"this policy takes {len(self.features)} features, starting with {self.features[0]}, "
                f"but the observation's shape is {np.shape(observation)}"
            ) from None
        values += last_biases
        return (np.tanh(values, values) if self.head == "tanh" else values.argmax(-1)), None

    @cached_property
    def _transposed(self) -> tuple[list[tuple[Vector, Vector]], tuple[Vector, Vector]]:
        """The hidden layers, and the last."""
        *hidden, last = ((weights.T, biases) for weights, biases in self.layers)
        return hidden, last

    def require(self, features: Sequence[str], role: str) -> None:
        """Refuse to act on an observation other than the one it was trained on."""
        if self.features != tuple(features):
            differing = sorted(set(self.features) ^ set(features)) or ["their order"]
            raise InputError(
                f"the policy does not fit {role}: it takes {len(self.features)} features and is given "
                f"{len(features)}, which differ in {', '.join(differing[:3])}{', ...' * (len(differing) > 3)}"
            )

    def save(self, path: Path) -> None:
        arrays: dict[str, Vector] = {}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{index}": weights, f"biases_{index}": biases}
        write_arrays(path, {"head": self.head, "features": self.features, "about": self.about}, arrays)

    @classmethod
    def load(cls, path: Path) -> "FrozenPolicy":
        """Read a `policy.npz`, or the one in a run's folder."""
        header, arrays = read_arrays(path)
        try:
            layers = tuple((arrays[f"weights_{index}"], arrays[f"biases_{index}"]) for index in range(len(arrays) // 2))
            policy = cls(layers, header["head"], tuple(header["features"]), header["about"])
            policy.predict(np.zeros(len(policy.features), np.float32))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path} does not hold a pilot's or a planner's network") from None
        return policy


_ZERO = np.zeros((), np.float32)


def write_arrays(path: Path, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Write a versioned file of arrays and a JSON header, with no pickle in it."""
    with path.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, header=json.dumps(header), **arrays)


def read_arrays(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inverse of `write_arrays`. A folder stands for the `policy.npz` in it."""
    path = path / POLICY_FILE if path.is_dir() else path
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_POLICY_BYTES:
                raise ValueError(f"it unpacks to over {MAX_POLICY_BYTES // 10**6} MB")
        with np.load(path, allow_pickle=False) as file:
            version, header = int(file["format_version"]), json.loads(str(file["header"]))
            arrays = {name: file[name] for name in file.files if name not in ("format_version", "header")}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("it holds weights that are not finite")
    except (OSError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path} as a {POLICY_FILE}: {error}") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and this release reads version {FORMAT_VERSION}")
    return header, arrays
