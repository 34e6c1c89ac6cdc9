"""The sections, and conf/reproduce.yaml, checked before anything slow is imported."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rnp_envs.errors import InputError


class Section(NamedTuple):
    keys: tuple[str, ...] = ()  # the settings that bear on it, or the starts of their names
    source: str | None = None  # the key of the files that it reads
    trains: bool = False


SECTIONS = {  # in the order in which they run
    "bundle": Section(("bundle",), trains=True),
    "flight": Section(),
    "pilot": Section(("policies.pilot", "step_tests", "intervals_s")),
    "routes": Section(("policies", "episodes")),
    "cifp": Section(("policies", "published"), source="cifp"),
    "fleet": Section(("fleet",), source="cifp"),
    "cycle": Section(("sampled",), source="cycle"),
    "descent": Section(("sampled",), source="cycle"),
    "multitask": Section(("budgets.multitask", "comparisons.multitask", "step_tests", "intervals_s"), trains=True),
    "hierarchy": Section(("budgets.hierarchy", "comparisons.hierarchy"), trains=True),
    "fuel_reward": Section(("budgets.fuel_reward", "comparisons.fuel_reward", "episodes"), trains=True),
}


def _listed(value: Any) -> list[Any]:
    """One item needs no brackets."""
    return value if isinstance(value, list) else [value]


Count = Annotated[int, Field(ge=1, le=1000)]
Names = Annotated[list[str], BeforeValidator(_listed)]
Place = Annotated[Path, BeforeValidator(str), AfterValidator(Path.expanduser)]


class _Group(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Published(_Group):
    episodes: Count


class Fleet(_Group):
    aircraft: Names
    transitions: Count | None
    episodes: Count


class Sampled(_Group):
    transitions: Count
    episodes: Count
    shortest_runway_ft: float = Field(ge=0)


class Settings(_Group):
    only: Names | None
    out: Place | None
    cifp: Place | None
    cycle: Place | None
    retrain: bool
    resume: Place | None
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
    comparisons: dict[str, list[str]]

    @classmethod
    def read(cls, given: Any) -> "Settings":
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(part for part in first["loc"] if isinstance(part, str))
            raise InputError(f"{key}: {first['msg']}, not {first['input']!r}") from None
