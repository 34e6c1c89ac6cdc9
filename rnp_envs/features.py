"""What a controller sees: named features, and the classical laws that read them in their own units."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Space

from rnp_envs.errors import InputError, choose, require_number
from rnp_envs.policy import Policy, Vector

_SATURATION = 0.999998  # the tanh of seven


class Feature(NamedTuple):
    """One number of an observation.

    Attributes:
        name: With its unit.
        scale: The value is divided by this, and then squashed by tanh.
        read: Takes the env's situation, and returns the value.
    """

    name: str
    scale: float
    read: Callable[[Any], float]


ObservationChoice = str | Sequence[str | Feature]


class Layout:
    """The features of an observation, in order."""

    def __init__(self, *features: Feature) -> None:
        self.features = features
        self.names = tuple(feature.name for feature in features)
        self._readers = [feature.read for feature in features]
        self._gains = 1 / np.array([feature.scale for feature in features], dtype=np.float32)

    def space(self) -> Space[Any]:
        return Box(-1.0, 1.0, (len(self.names),), np.float32)

    def read(self, situation: Any) -> dict[str, float]:
        """The features in their own units."""
        return {name: read(situation) for name, _, read in self.features}

    def observe(self, situation: Any) -> Vector:
        return self.encode([read(situation) for read in self._readers])

    def encode(self, values: Sequence[float]) -> Vector:
        observation = np.fromiter(values, np.float32, len(values))
        observation *= self._gains
        return np.tanh(observation, observation)

    def decode(self, observation: Vector) -> dict[str, Any]:
        """The features of one observation, or of a batch, in their own units. They saturate at seven scales."""
        values = np.arctanh(np.clip(observation, -_SATURATION, _SATURATION), dtype=np.float64) / self._gains
        return dict(zip(self.names, values.tolist() if values.ndim == 1 else values.T, strict=True))


def choose_layout(observation: ObservationChoice, layouts: Mapping[str, Layout]) -> Layout:
    """One of an env's `layouts` by name, or a list of features and of the names of features in them."""
    if isinstance(observation, str):
        return choose("observation", observation, layouts)
    if not isinstance(observation, Sequence) or not observation:
        raise InputError(f"observation must be one of {', '.join(layouts)}, or a list of features, not {observation!r}")
    for layout in layouts.values():  # two layouts may scale the same name differently
        if tuple(observation) == layout.names:
            return layout
    known = {each.name: each for layout in reversed(list(layouts.values())) for each in layout.features}
    features = [each if isinstance(each, Feature) else choose("feature", each, known) for each in observation]
    for feature in features:
        require_number(f"the scale of {feature.name}", feature.scale, 1e-9)
    return Layout(*features)


class Law:
    """A classical controller. `act` is the law, and `predict` lets it stand wherever an SB3 model can."""

    role: ClassVar[str]
    layouts: ClassVar[tuple[Layout, ...]]  # the observations that it can act on
    needs: ClassVar[str]  # where they come from, for the message to one who gives it another

    @property
    def features(self) -> tuple[str, ...]:
        return self.layouts[0].names

    def act(self, seen: dict[str, float], memory: Any) -> tuple[Sequence[float], Any]:
        """The action for features in their own units, and what to remember. A memory of None starts a flight."""
        raise NotImplementedError

    def predict(
        self, observation: Vector, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Vector, Any]:
        """SB3's `predict`, for one observation or a batch. `state` is the memory, or a list of them."""
        observation = np.asarray(observation)
        fitting = [layout for layout in self.layouts if observation.shape[-1:] == (len(layout.names),)]
        if not fitting or observation.ndim > 2:
            raise InputError(f"{self.needs}, but the observation's shape is {observation.shape}")
        if observation.ndim == 2:
            memories = state or [None] * len(observation)
            starts = np.broadcast_to(False if episode_start is None else episode_start, len(observation))
            actions, memories = zip(*map(self.predict, observation, memories, starts, strict=True), strict=True)
            return np.stack(actions), list(memories)
        action, memory = self.act(fitting[0].decode(observation), None if np.any(episode_start) else state)
        return np.array(action, np.float32), memory


def act(policy: Policy, layout: Layout, situation: Any, memory: Any) -> tuple[Sequence[float], Any]:
    """One continuous action of a controller inside an env. A law is spared the squashing of its features."""
    if isinstance(policy, Law):
        return policy.act(layout.read(situation), memory)
    action, memory = policy.predict(layout.observe(situation), memory, None, True)
    return action.tolist(), memory
