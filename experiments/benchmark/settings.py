"""The benchmark's sections, and its settings, checked before anything slow is imported."""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from omegaconf import DictConfig, OmegaConf

from experiments.cli import require_count, require_keys
from rnp_envs.errors import InputError, require_number


class Measurement(NamedTuple):
    title: str
    function: str  # within this package; it takes `BenchmarkSettings` and returns a `Table`
    by_default: bool = True


SECTIONS = {
    "control": Measurement("The control env, beside jsbgym", "envs:control"),
    "approach": Measurement("The approach env, beside bare JSBSim", "envs:approach"),
    "envs": Measurement("Every env, in steps per second", "envs:every_env"),
    "learners": Measurement("The learners", "learners:speed"),
    "evaluation": Measurement("Evaluation", "jobs:evaluation"),
    "files": Measurement("Reading files", "files:reading"),
    "start_up": Measurement("Start-up", "jobs:start_up"),
    "scores": Measurement("DiscreteSAC on Gymnasium's tasks", "learners:scores", by_default=False),
    "soak": Measurement("Random actions", "soak:soak", by_default=False),
}


@dataclass(frozen=True)
class BenchmarkSettings:
    """conf/benchmark.yaml."""

    only: list[str]
    rounds: int
    size: float
    seeds: list[int]

    def scaled(self, count: int) -> int:
        return max(round(count * self.size), 1)


def read_settings(config: DictConfig) -> BenchmarkSettings:
    given = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    only = [str(name).lower() for name in _listed(given["only"])]
    require_keys("section", only, list(SECTIONS))
    require_number("size", given["size"], 0.001, 10)
    if not (seeds := [require_count("each of seeds", seed, 0) for seed in _listed(given["seeds"])]):
        raise InputError("seeds must list at least one seed")
    return BenchmarkSettings(
        only=only or [name for name, section in SECTIONS.items() if section.by_default],
        rounds=require_count("rounds", given["rounds"], high=1000),
        size=given["size"],
        seeds=list(dict.fromkeys(seeds)),
    )


def _listed(value: Any) -> list[Any]:
    """One item needs no brackets."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
