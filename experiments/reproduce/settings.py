"""The sections, and conf/reproduce.yaml, checked before anything slow is imported."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rnp_envs.errors import InputError


class ResultsSection(NamedTuple):
    keys: tuple[str, ...] = ()  # the settings that bear on it, or the starts of their names
    source: str | None = None  # the key of the files that it reads
    trains: bool = False


def _comparison(name: str, *keys: str) -> ResultsSection:
    return ResultsSection((f"comparisons.{name}", f"budgets.{name}", f"seeds.{name}", *keys), trains=True)


SECTIONS = {  # in the order in which they run
    "bundle": ResultsSection(("bundle",), trains=True),
    "flight": ResultsSection(),
    "pilot": ResultsSection(("policies.pilot", "step_tests", "intervals_s")),
    "routes": ResultsSection(("policies", "episodes")),
    "cifp": ResultsSection(("policies", "published"), source="cifp"),
    "fleet": ResultsSection(("fleet",), source="cifp"),
    "cycle": ResultsSection(("sampled",), source="cycle"),
    "descent": ResultsSection(("sampled",), source="cycle"),
    "route_reference": _comparison("route_reference", "episodes"),
    "descent_reference": _comparison("descent_reference", "episodes"),
    "multitask": _comparison("multitask", "step_tests", "intervals_s"),
    "hierarchy": _comparison("hierarchy"),
    "fuel_reward": _comparison("fuel_reward", "episodes"),
}


def _listed(value: Any) -> list[Any]:
    """One item needs no brackets."""
    return value if isinstance(value, list) else [value]


Count = Annotated[int, Field(ge=1, le=1000)]
NameList = Annotated[list[str], BeforeValidator(_listed)]
UserPath = Annotated[Path, BeforeValidator(str), AfterValidator(Path.expanduser)]


class _Group(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Published(_Group):
    episodes: Count


class Fleet(_Group):
    aircraft: NameList
    transitions: Count | None
    episodes: Count


class Sampled(_Group):
    transitions: Count
    episodes: Count
    shortest_runway_ft: float = Field(ge=0)


class ReproduceSettings(_Group):
    only: NameList | None
    out: UserPath | None
    cifp: UserPath | None
    cycle: UserPath | None
    retrain: bool
    resume: UserPath | None
    jobs: Count | None
    policies: dict[str, str]
    step_tests: Count
    intervals_s: Annotated[list[Annotated[float, Field(ge=1, le=300)]], BeforeValidator(_listed)]
    episodes: Count
    published: Published
    fleet: Fleet
    sampled: Sampled
    bundle: dict[str, str]
    budgets: dict[str, str]
    seeds: dict[str, Count]
    comparisons: dict[str, list[str]]

    @classmethod
    def read(cls, given: Any) -> ReproduceSettings:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(part for part in first["loc"] if isinstance(part, str))
            raise InputError(f"{key}: {first['msg']}, not {first['input']!r}") from None
