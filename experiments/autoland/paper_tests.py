"""The paper's tests on the linear plant, with its printed figures beside ours. Each returns the rows of a table."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from rnp_policies.autoland.couplers import Array, Coupler
from rnp_policies.autoland.imitation import PAPER_OFFSETS_M, Recipe, Student
from rnp_policies.autoland.laws import STEP_S
from rnp_policies.autoland.plant import Disturbances, Plant

Rows = list[dict[str, Any]]
Couplers = Mapping[str, Coupler]

MAX_GAP_M = 0.5  # the paper's "net"
SCALINGS_PERCENT = (-40, -17, -16, -15, -10, 0, 5, 8, 10, 11, 50)
ELEVATOR_PERCENTS = (10, 25, 50)
NOISES_M = (0.25, 1.0)

_DISTURBED_RUNS = 20
_DISTURBED_FROM_M = 50.0
_ELEVATOR_HOLD_STEPS = round(0.5 / STEP_S)

# Anavatti, Choi and Pischery (2004), sections 4.1 to 4.3
_PAPER_GAPS_M = {"H-infinity": (0.272, -0.042, 0.101), "NN10": (0.346, 0.038, 0.146), "NN11": (0.209, -0.148, 0.078)}
_PAPER_SCALED_GAPS_M = {
    "H-infinity": (None, None, 0.427, 0.468, 0.516, 0.272, 0.506, 0.897, 1.278, 1.508, None),
    "NN10": (None, None, 7.541, 5.986, 2.166, 0.346, 0.239, 0.809, 1.404, 1.697, None),
    "NN11": (None, 24.406, 0.101, 0.109, 0.140, 0.209, 0.136, 0.477, 1.036, 1.457, None),
}
_PAPER_DEVIATIONS_M = {"H-infinity": (0.124, 0.294, 0.832), "NN11": (0.098, 0.329, 0.836)}


def gaps_m(plant: Plant, coupler: Coupler, offsets_m: Sequence[float] = PAPER_OFFSETS_M) -> Array:
    return plant.glide(coupler, offsets_m).gaps_m


def largest_gap_m(plant: Plant, coupler: Coupler, offsets_m: Sequence[float] = PAPER_OFFSETS_M) -> float:
    return float(np.abs(gaps_m(plant, coupler, offsets_m)).max())


def accuracy(plant: Plant, couplers: Couplers) -> Rows:
    gaps = {name: gaps_m(plant, coupler) for name, coupler in couplers.items()}
    ours = {name: (np.abs(each).max(), each.mean(), each.std(ddof=1)) for name, each in gaps.items()}
    return _beside(ours, _PAPER_GAPS_M, ("largest_m", "mean_m", "std_m"))


def model_error(plant: Plant, couplers: Couplers) -> Rows:
    plants = [plant.scaled(percent) for percent in SCALINGS_PERCENT]
    ours = {name: [largest_gap_m(scaled, coupler) for scaled in plants] for name, coupler in couplers.items()}
    return _beside(ours, _PAPER_SCALED_GAPS_M, [f"{percent:+}%" for percent in SCALINGS_PERCENT])


def valid_range(plant: Plant, couplers: Couplers) -> Rows:
    """How far the derivatives can be scaled with the gap under `MAX_GAP_M`, in steps of 10 from -90% to +200%."""

    def reach(coupler: Coupler, percents: range) -> int | None:
        held = list(takewhile(lambda percent: largest_gap_m(plant.scaled(percent), coupler) < MAX_GAP_M, percents))
        return held[-1] if held else None

    ours = {name: (reach(each, range(0, -91, -10)), reach(each, range(0, 201, 10))) for name, each in couplers.items()}
    return _beside(ours, {"NN11": (-16, 8)}, ("from_percent", "to_percent"))


def deviations_m(plant: Plant, coupler: Coupler) -> list[float]:
    """The spread about the clean path, for each of `ELEVATOR_PERCENTS` and `NOISES_M`, always with the same draws."""
    rng = np.random.default_rng(1_000_000)
    shape = (plant.steps + 1, _DISTURBED_RUNS)
    shares = np.repeat(rng.uniform(-1, 1, shape), _ELEVATOR_HOLD_STEPS, axis=0)[: shape[0]]
    noise = rng.standard_normal(shape)
    cases = [Disturbances(elevator_share=percent / 100 * shares) for percent in ELEVATOR_PERCENTS]
    cases += [Disturbances(noise_m=sigma_m * noise) for sigma_m in NOISES_M]
    clean_m = plant.glide(coupler, _DISTURBED_FROM_M).d_m
    starts_m = [_DISTURBED_FROM_M] * _DISTURBED_RUNS
    return [float(np.std(plant.glide(coupler, starts_m, case).d_m - clean_m)) for case in cases]


def disturbance(plant: Plant, couplers: Couplers) -> Rows:
    columns = [f"elevator_{percent}%" for percent in ELEVATOR_PERCENTS] + [f"noise_{sigma:g}_m" for sigma in NOISES_M]
    paper = {name: (*figures, None, None) for name, figures in _PAPER_DEVIATIONS_M.items()}
    return _beside({name: deviations_m(plant, coupler) for name, coupler in couplers.items()}, paper, columns)


def training_seeds(plant: Plant, teacher: Coupler, students: Mapping[int, Student]) -> Rows:
    """Whether the result depends on the luck of the training."""
    plants = [plant.scaled(percent) for percent in range(-40, 51, 10)]
    teacher_m = deviations_m(plant, teacher)
    rows = []
    for seed, (coupler, mse) in students.items():
        ratios = np.divide(deviations_m(plant, coupler), teacher_m)
        rows.append(
            {
                "seed": seed,
                "training_mse": mse,
                "largest_gap_m": largest_gap_m(plant, coupler),
                "scaled_gap_m": max(largest_gap_m(scaled, coupler) for scaled in plants),
                "least_deviation_ratio": float(ratios.min()),
                "most_deviation_ratio": float(ratios.max()),
            }
        )
    return rows


def input_sets(plant: Plant, students: Mapping[str, tuple[Recipe, Student]]) -> Rows:
    return [
        {
            "network": name,
            "inputs": " ".join(recipe.inputs),
            "hidden": " ".join(map(str, recipe.hidden)),
            "data": "enriched" if recipe.enriched else "plain",
            "training_mse": student.mse,
            "gap_where_taught_m": largest_gap_m(plant, student.coupler, recipe.offsets_m),
            "largest_gap_m": largest_gap_m(plant, student.coupler),
        }
        for name, (recipe, student) in students.items()
    ]


def _beside(ours: Mapping[str, Sequence[Any]], paper: Mapping[str, Sequence[Any]], columns: Sequence[str]) -> Rows:
    figures = {**ours, **{f"paper's {name}": values for name, values in paper.items()}}
    return [{"coupler": name, **dict(zip(columns, values, strict=True))} for name, values in figures.items()]
