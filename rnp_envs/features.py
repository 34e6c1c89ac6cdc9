"""What an agent sees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space

from rnp_envs.policy import Vector


class Layout:
    """The named features of an observation. Each is divided by its scale and squashed by tanh."""

    def __init__(self, **scales: float) -> None:
        self.scales, self.names = scales, tuple(scales)
        self._gains = 1 / np.array(list(scales.values()), dtype=np.float32)

    def space(self) -> Space[Any]:
        return Box(-1.0, 1.0, (len(self.names),), np.float32)

    def encode(self, values: Sequence[float]) -> Vector:
        observation = np.fromiter(values, np.float32, len(values))
        observation *= self._gains
        return np.tanh(observation, observation)

    def decode(self, observation: Vector) -> dict[str, Any]:
        """The features of one observation, or of a batch, in their own units. They saturate at seven scales."""
        values = np.arctanh(np.clip(observation, -0.999998, 0.999998), dtype=np.float64) / self._gains
        return dict(zip(self.names, values.tolist() if values.ndim == 1 else values.T, strict=True))
