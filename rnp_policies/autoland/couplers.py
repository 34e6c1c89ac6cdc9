"""Glide-slope couplers: the deviation from the path in, a pitch command in degrees out.

Each takes the five `SIGNALS`, of one flight or with a batch of flights in the leading axes, ten times a second.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import choose
from rnp_policies.autoland.laws import STEP_S

type Array = NDArray[np.float64]

# The paper's names: the change of airspeed (m/s), the change of path angle (rad), the height above the path (m), its
# first value, and its integral over time.
SIGNALS = ("u", "gamma", "d", "d0", "integral")
LEAK_PER_S = 0.001  # H-infinity synthesis cannot take a pure integrator, and a network must leak as its teacher does


def integrate(integral: Any, d_m: Any) -> Any:
    """The signal "integral", one step later."""
    return integral + STEP_S * (d_m - LEAK_PER_S * integral)


def signal_indices(names: Sequence[str]) -> list[int]:
    return [choose("network input", name, {signal: index for index, signal in enumerate(SIGNALS)}) for name in names]


@dataclass(frozen=True, eq=False)
class LinearCoupler:
    """A discrete state-space filter of d alone: `system` is [[A, B], [C, D]]."""

    system: Array

    def command(self, signals: Array, memory: Array | None) -> tuple[Any, Array | None]:
        if memory is None:
            memory = np.zeros((*signals.shape[:-1], len(self.system) - 1))
        result = np.concatenate((memory, signals[..., 2:3]), axis=-1).dot(self.system.T)
        return result[..., -1], result[..., :-1]

    def arrays(self) -> dict[str, Array]:
        return {"system": self.system}


@dataclass(frozen=True, eq=False)
class NetworkCoupler:
    """Dense layers with tanh between them, and no memory. With one layer it is a linear fit.

    Attributes:
        layers: (weights, biases) pairs, with weights shaped (inputs, outputs). The first takes all of `SIGNALS`, with
            zero weights for those that it was not trained on.
    """

    layers: tuple[tuple[Array, Array], ...]

    def command(self, signals: Array, memory: Array | None) -> tuple[Any, Array | None]:
        values = signals
        for weights, biases in self.layers[:-1]:
            values = np.tanh(values.dot(weights) + biases)
        weights, biases = self.layers[-1]
        return (values.dot(weights) + biases)[..., 0], None

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{index}": weights, f"biases_{index}": biases}
        return arrays


Coupler = LinearCoupler | NetworkCoupler


def coupler_from(arrays: dict[str, Array]) -> Coupler:
    """The inverse of a coupler's `arrays`."""
    if "system" in arrays:
        return LinearCoupler(arrays["system"])
    return NetworkCoupler(tuple((arrays[f"weights_{i}"], arrays[f"biases_{i}"]) for i in range(len(arrays) // 2)))
