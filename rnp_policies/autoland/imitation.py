"""A network learns a coupler's commands from its runs on the linear plant, by Levenberg-Marquardt."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

from rnp_envs.errors import InputError, require_number
from rnp_policies.autoland.couplers import SIGNALS, Array, Coupler, NetworkCoupler, signal_indices
from rnp_policies.autoland.laws import STEP_S
from rnp_policies.autoland.plant import Disturbances, Plant

PAPER_OFFSETS_M = tuple(float(offset_m) for offset_m in range(-100, 101, 10))
_SETTLING_S = 4.0

# The runs that enrich the paper's
_ENRICHING_RUNS = 21
_WIDEST_OFFSET_M = 130.0
_JOSTLE_DEG = 1.5
_GUST_MPS = 2.0
_STRONGEST_UPDRAUGHT_MPS = 1.5
_CAPTURE_S = 10.0
_CAPTURE_ODDS = 5.0

Layers = list[tuple[Array, Array]]


@dataclass(frozen=True)
class Recipe:
    """How to train one network.

    Attributes:
        inputs: Any of `SIGNALS`.
        hidden: The neurons in each hidden layer. None at all makes a linear fit.
        offsets_m: The teacher's runs start this far above the slope.
        enriched: Also learn from runs in gusts and with the teacher's commands jostled, which the paper does not.
        decay: The penalty on large weights, which keeps the network smooth between the samples.
        evaluations: The most steps that Levenberg-Marquardt may try.
    """

    inputs: tuple[str, ...]
    hidden: tuple[int, ...]
    offsets_m: tuple[float, ...] = PAPER_OFFSETS_M
    enriched: bool = True
    decay: float = 1e-6
    samples: int = 1500
    evaluations: int = 30

    def __post_init__(self) -> None:
        if not (signal_indices(self.inputs) and self.offsets_m):
            raise InputError("a network needs at least one input, and one offset to learn from")
        if len(self.hidden) > 4 or not all(isinstance(size, int) and 1 <= size <= 20 for size in self.hidden):
            raise InputError(f"hidden must be up to 4 layers of 1 to 20 neurons, not {list(self.hidden)}")
        if not isinstance(self.enriched, bool):
            raise InputError(f"enriched must be true or false, not {self.enriched!r}")
        for offset_m in self.offsets_m:
            require_number("each of offsets_m", offset_m, -300, 300)
        require_number("decay", self.decay, 0, 1)
        require_number("samples", self.samples, 100, 10_000)
        require_number("evaluations", self.evaluations, 1, 1000)


class Student(NamedTuple):
    coupler: NetworkCoupler
    mse: float  # over its samples, with the commands scaled to between -1 and 1


def imitate(plant: Plant, teacher: Coupler, recipe: Recipe, seed: int) -> Student:
    rng = np.random.default_rng(seed)
    signals, commands_deg = _lessons(plant, teacher, recipe, rng)
    # Scaling is a matrix that also picks the inputs out, so that it can be folded into the first layer.
    chosen = signal_indices(recipe.inputs)
    scaling = np.eye(len(SIGNALS))[:, chosen] / np.maximum(np.abs(signals[:, chosen]).max(axis=0), 1e-9)
    largest_deg = max(np.abs(commands_deg).max(), 1e-9)
    inputs = signals @ scaling
    targets = commands_deg / largest_deg

    layers = _fit(inputs, targets, (len(chosen), *recipe.hidden, 1), recipe, rng)
    mse = float(np.mean((_activations(layers, inputs)[-1][:, 0] - targets) ** 2))
    layers[0] = (scaling @ layers[0][0], layers[0][1])
    layers[-1] = (largest_deg * layers[-1][0], largest_deg * layers[-1][1])
    return Student(NetworkCoupler(tuple(layers)), mse)


def _lessons(plant: Plant, teacher: Coupler, recipe: Recipe, rng: np.random.Generator) -> tuple[Array, Array]:
    """Samples of the signals, and of the teacher's commands for them."""
    runs = plant.glide(teacher, recipe.offsets_m)
    signals = runs.signals
    commands_deg = runs.command_deg
    time_s = np.arange(plant.steps + 1) * STEP_S
    odds = np.ones_like(time_s)
    if recipe.enriched:
        shape = (len(time_s), _ENRICHING_RUNS)
        disturbances = Disturbances(
            command_deg=_wander(rng, shape, _JOSTLE_DEG),
            gust_mps=_wander(rng, shape, _GUST_MPS),
            updraught_mps=rng.uniform(-_STRONGEST_UPDRAUGHT_MPS, _STRONGEST_UPDRAUGHT_MPS, _ENRICHING_RUNS),
        )
        runs = plant.glide(teacher, np.linspace(-_WIDEST_OFFSET_M, _WIDEST_OFFSET_M, _ENRICHING_RUNS), disturbances)
        signals = np.hstack((signals, runs.signals))
        commands_deg = np.hstack((commands_deg, runs.command_deg))
        # Until the teacher's filter has settled, its command is no function of the signals, and a network that fits
        # it anyway is often unstable. After that the capture, which is brief, is sampled the most.
        odds = (time_s >= _SETTLING_S) * (1 + _CAPTURE_ODDS * np.exp(-time_s / _CAPTURE_S))
    odds = np.repeat(odds, signals.shape[1])
    picked = rng.choice(len(odds), int(recipe.samples), p=odds / odds.sum())
    return signals.reshape(-1, len(SIGNALS))[picked], commands_deg.ravel()[picked]


def _wander(rng: np.random.Generator, shape: tuple[int, int], sigma: float, time_s: float = 3.0) -> Array:
    """First-order noise down each column."""
    keep = np.exp(-STEP_S / time_s)
    return lfilter([sigma * np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal(shape), axis=0)


def _fit(inputs: Array, targets: Array, sizes: tuple[int, ...], recipe: Recipe, rng: np.random.Generator) -> Layers:
    shapes = [(fan_in + 1, fan_out) for fan_in, fan_out in pairwise(sizes)]  # the last row is the biases
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    decay = np.sqrt(recipe.decay * len(targets))

    def unpack(weights: Array) -> Layers:
        blocks = (block.reshape(shape) for block, shape in zip(np.split(weights, ends[:-1]), shapes, strict=True))
        return [(block[:-1], block[-1]) for block in blocks]

    def residuals(weights: Array) -> Array:
        return np.concatenate((_activations(unpack(weights), inputs)[-1][:, 0] - targets, decay * weights))

    def jacobian(weights: Array) -> Array:
        return np.vstack((_jacobian(unpack(weights), inputs), decay * np.eye(len(weights))))

    first = np.concatenate([rng.normal(0, 0.5 / np.sqrt(rows), rows * columns) for rows, columns in shapes])
    return unpack(
        least_squares(residuals, first, jacobian, method="lm", x_scale=1.0, max_nfev=int(recipe.evaluations)).x
    )


def _activations(layers: Layers, inputs: Array) -> list[Array]:
    values = [inputs]
    for weights, biases in layers[:-1]:
        values.append(np.tanh(values[-1] @ weights + biases))
    weights, biases = layers[-1]
    return [*values, values[-1] @ weights + biases]


def _jacobian(layers: Layers, inputs: Array) -> Array:
    """The output's derivative by every weight, for every sample, by backpropagation."""
    blocks: list[Array] = []
    slopes = np.ones((len(inputs), 1))
    for (weights, _), values in zip(layers[::-1], _activations(layers, inputs)[-2::-1], strict=True):
        blocks[:0] = (values[:, :, None] * slopes[:, None, :]).reshape(len(inputs), -1), slopes
        slopes = slopes @ weights.T * (1 - values**2)
    return np.hstack(blocks)
