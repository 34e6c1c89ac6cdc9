"""The benchmark's sections, and its settings, checked before anything slow is imported."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from omegaconf import DictConfig, OmegaConf

from experiments.cli import require_count, require_keys
from rnp_envs.errors import InputError, require_number


class Section(NamedTuple):
    title: str
    function: str  # within this package; it takes `Settings` and returns a `Table`
    by_default: bool = True


SECTIONS = {
    "control": Section("The control env, beside jsbgym", "envs:control"),
    "approach": Section("The approach env, beside bare JSBSim", "envs:approach"),
    "envs": Section("Every env, in steps per second", "envs:every_env"),
    "learners": Section("The learners", "learners:speed"),
    "evaluation": Section("Evaluation", "jobs:evaluation"),
    "autoland": Section("Autoland", "jobs:autoland"),
    "files": Section("Reading files", "files:reading"),
    "reports": Section("Reports", "jobs:reports"),
    "start_up": Section("Start-up", "jobs:start_up"),
    "scaling": Section("Ten times the work", "scaling:tenfold"),
    "scores": Section("DiscreteSAC on Gymnasium's tasks", "learners:scores", by_default=False),
    "soak": Section("Random actions", "soak:soak", by_default=False),
    "time_to_pilot": Section("Time to a pilot", "time_to_pilot:race", by_default=False),
}
PEERS = {"sb3": "stable_baselines3", "sbx": "sbx"}  # the modules whose SAC `time_to_pilot` races


@dataclass(frozen=True)
class Settings:
    """conf/benchmark.yaml, and the run's folder."""

    folder: Path
    only: list[str]
    rounds: int
    size: float
    seeds: list[int]
    train: dict[str, Any]
    runs: list[Path]
    peers: list[str]
    patience: float

    def scaled(self, count: int) -> int:
        return max(round(count * self.size), 1)


def read_settings(config: DictConfig, folder: Path) -> Settings:
    given = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    only, peers = ([str(name).lower() for name in _listed(given[key])] for key in ("only", "peers"))
    require_keys("section", only, list(SECTIONS))
    require_keys("peer", peers, list(PEERS))
    require_number("size", given["size"], 0.001, 10)
    require_number("patience", given["patience"], 0.001, 100)
    if not isinstance(given["train"], dict):
        raise InputError(f"train takes names and values, like +train.steps=400000, not {given['train']!r}")
    if not (seeds := [require_count("each of seeds", seed, 0) for seed in _listed(given["seeds"])]):
        raise InputError("seeds must list at least one seed")
    return Settings(
        folder,
        only=only or [name for name, section in SECTIONS.items() if section.by_default],
        rounds=require_count("rounds", given["rounds"], high=1000),
        size=given["size"],
        seeds=list(dict.fromkeys(seeds)),
        train=given["train"],
        runs=[Path(str(run)).expanduser() for run in _listed(given["runs"])],
        peers=peers,
        patience=given["patience"],
    )


def _listed(value: Any) -> list[Any]:
    """One item needs no brackets."""
    return value if isinstance(value, list) else [] if value is None else [value]
