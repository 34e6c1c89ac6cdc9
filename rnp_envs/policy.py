"""The interface that every controller shares, and the frozen network that a `policy.npz` holds."""

import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError

FORMAT_VERSION = 2  # adds tanh networks, clipped actions and normalised observations to version 1
POLICY_FILE = "policy.npz"
MAX_POLICY_BYTES = 200_000_000  # unpacked; the paper's largest actor takes 4 MB

type Vector = NDArray[np.float32]

_ROLES = {
    "RNP/Approach-v0": "planner",
    "RNP/FlatApproach-v0": "flat",
    "RNP/Descent-v0": "descent",
    **{f"RNP/{task}-v0": "pilot" for task in ("Heading", "Altitude", "Velocity", "MultiTask")},
}
_ZERO = np.zeros((), np.float32)  # NumPy would convert a plain 0 at every call
_ACTIVATIONS: dict[str, Callable[..., Any]] = {"relu": lambda values: np.maximum(values, _ZERO), "tanh": np.tanh}
_HEADS: dict[str, Callable[..., Any]] = {
    "tanh": np.tanh,
    "clip": lambda values: values.clip(-1, 1),
    "argmax": lambda values: values.argmax(-1),
}


class Policy(Protocol):
    """SB3's `predict`: every SB3 model is one."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]:
        """The action, and the memory to pass next time.

        Args:
            observation: One from the env, or a batch of them.
            state: The memory that the last call returned. None starts an episode.
            episode_start: For each observation, whether to forget that memory.
            deterministic: False lets a learned model sample its action.
        """


class Normalisation(NamedTuple):
    """What SB3's `VecNormalize` does to an observation."""

    mean: Vector
    std: Vector
    limit: Vector  # in standard deviations

    def apply(self, observation: Vector) -> Vector:
        return np.clip((observation - self.mean) / self.std, -self.limit, self.limit)


@dataclass(frozen=True, eq=False)
class FrozenPolicy:
    """A trained actor in NumPy: dense layers with an activation between them. It always acts deterministically.

    Attributes:
        layers: (weights, biases) pairs, with weights shaped (outputs, inputs).
        head: "tanh" squashes the outputs into a continuous action, "clip" cuts them off at 1 and -1, and "argmax"
            picks a discrete action.
        features: The names of the observation that it was trained on.
        about: How it was made, as plain JSON values.
        activation: "relu" or "tanh".
        normalisation: Applied to each observation first, if it was trained under `VecNormalize`.
    """

    layers: tuple[tuple[Vector, Vector], ...]
    head: Literal["tanh", "clip", "argmax"]
    features: tuple[str, ...]
    about: dict[str, Any] = field(default_factory=dict)
    activation: Literal["relu", "tanh"] = "relu"
    normalisation: Normalisation | None = None

    @property
    def role(self) -> str | None:
        """What it does: "pilot", "planner", "flat" or "descent". None if whoever froze it did not say."""
        return self.about.get("role") or role_in(self.about.get("env_id"))

    @property
    def aircraft(self) -> str:
        """What it was trained in: a type, "fleet", or "aircraft.yaml" for the sheet in its run's folder."""
        return self.about.get("aircraft") or "paper"

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, None]:
        values = np.asarray(observation)
        if values.shape[-1:] != (len(self.features),):
            raise InputError(
                f"this policy takes {len(self.features)} features, starting with {self.features[0]}, "
                f"but the observation's shape is {values.shape}"
            )
        if self.normalisation:
            values = self.normalisation.apply(values)
        activation = _ACTIVATIONS[self.activation]
        for weights, biases in self.layers[:-1]:
            values = activation(values.dot(weights.T) + biases)
        weights, biases = self.layers[-1]
        return _HEADS[self.head](values.dot(weights.T) + biases), None

    def require(self, features: Sequence[str], role: str) -> None:
        """Refuse to act on an observation other than the one it was trained on."""
        if self.features != tuple(features):
            differing = sorted(set(self.features) ^ set(features)) or ["their order"]
            shown = differing if len(differing) <= 3 else [*differing[:3], "..."]
            raise InputError(
                f"the policy does not fit {role}: it takes {len(self.features)} features and is given "
                f"{len(features)}, which differ in {', '.join(shown)}"
            )

    def save(self, path: Path) -> None:
        arrays = self.normalisation._asdict() if self.normalisation else {}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{index}": weights, f"biases_{index}": biases}
        header = {"head": self.head, "activation": self.activation, "features": self.features, "about": self.about}
        write_arrays(path, header, arrays)

    @classmethod
    def load(cls, path: Path) -> FrozenPolicy:
        """Read a `policy.npz`, or the one in a run's folder."""
        header, arrays = read_arrays(path)
        try:
            normalisation = Normalisation(*map(arrays.pop, Normalisation._fields)) if "mean" in arrays else None
            policy = cls(
                tuple((arrays[f"weights_{index}"], arrays[f"biases_{index}"]) for index in range(len(arrays) // 2)),
                header["head"],
                tuple(header["features"]),
                dict(header["about"]),
                header.get("activation", "relu"),
                normalisation,
            )
            policy.predict(np.zeros(len(policy.features), np.float32))
        except LookupError, TypeError, ValueError:
            raise InputError(f"{path} does not hold a pilot's or a planner's network") from None
        return policy


def role_in(env_id: str | None) -> str | None:
    """The role of a policy that acts in this env."""
    return _ROLES.get(env_id or "")


class _Normalised:
    """A model that is given raw observations."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._statistics = model.get_vec_normalize_env()
        self.observation_space = model.observation_space
        self.action_space = model.action_space

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]:
        return self._model.predict(self._statistics.normalize_obs(observation), state, episode_start, deterministic)


def with_normalisation(model: Any) -> Policy:
    """A controller for raw observations: an SB3 model's `predict` does not apply its own `VecNormalize`.

    Args:
        model: Anything with `predict`. It is returned as it is unless it is attached to a `VecNormalize`.
    """
    if hasattr(model, "get_vec_normalize_env") and model.get_vec_normalize_env() is not None:
        return _Normalised(model)
    return model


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
            if "policy.pth" in archive.namelist():
                raise ValueError("it is an SB3 model, whose loading runs code; give its run's folder")
        with np.load(path, allow_pickle=False) as file:
            version = int(file["format_version"])
            header = dict(json.loads(str(file["header"])))
            arrays = {name: file[name] for name in file.files if name not in ("format_version", "header")}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("it holds weights that are not finite")
    except Exception as error:  # zipfile, its decompressors, NumPy and json each fail in ways of their own
        reason = str(error).partition("\n")[0]
        raise InputError(f"cannot read {path} as a {POLICY_FILE}: {reason}") from None
    if not 1 <= version <= FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}")
    return header, arrays
