"""The autoland command's settings, checked before any long work starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf

import rnp_policies
from experiments.cli import require_count, require_keys
from rnp_envs import InputError, Runway, load_aircraft
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09
from rnp_envs.errors import require_number
from rnp_policies.autoland import Autoland
from rnp_policies.autoland.imitation import Recipe
from rnp_policies.autoland.plant import Plant

_MAX_LANDINGS = 1_000_000


@dataclass(frozen=True)
class AutolandSettings:
    """See `conf/autoland.yaml`."""

    policy: Autoland | None
    training_seeds: range
    landings: int
    side_landings: int
    aircraft: dict[str, int]  # how many landings each makes
    jobs: int | None
    runway: Runway
    plant: Plant
    hinf: dict[str, float]
    network: Recipe
    rivals: dict[str, Recipe]
    attempts: dict[str, Recipe]


def read_settings(config: DictConfig) -> AutolandSettings:
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    seed = require_count("seed", values["seed"], low=0)
    network = _given("network", values["network"])
    runway_fields = [field.name for field in fields(Runway)][1:]
    runway = replace(SAARBRUECKEN_09, **_numbers("runway", values["runway"], runway_fields))
    LandingEnv(runway).reset(options={"headwind_kt": -10.0})  # refuses a glide that is too steep to trim on
    return AutolandSettings(
        policy=None if values["policy"] is None else _load(str(values["policy"])),
        training_seeds=range(seed, seed + require_count("training_seeds", values["training_seeds"], high=1000)),
        landings=require_count("landings", values["landings"], high=_MAX_LANDINGS),
        side_landings=require_count("side_landings", values["side_landings"], 0, _MAX_LANDINGS),
        aircraft=_landings_by_type(values["aircraft"]),
        jobs=None if values["jobs"] is None else require_count("jobs", values["jobs"], high=1024),
        runway=runway,
        plant=Plant.from_jsbsim(
            **_numbers("plant", values["plant"], ("weight_lb", "speed_kt", "glide_angle_deg", "height_m"))
        ),
        hinf=_numbers("hinf", values["hinf"], ("disturbance_deg", "integral_rad_s", "effort_per_deg")),
        network=_recipe(network),
        rivals=_variants("rivals", values["rivals"], network),
        attempts=_variants("attempts", values["attempts"], network),
    )


def _landings_by_type(section: object) -> dict[str, int]:
    counts = _given("aircraft", section)
    for name in counts:
        load_aircraft(name)
    return {name: require_count(f"aircraft.{name}", count, high=_MAX_LANDINGS) for name, count in counts.items()}


def _load(name: str) -> Autoland:
    policy = rnp_policies.load(name)
    if not isinstance(policy, Autoland):
        raise InputError(f"the policy {name!r} is not an autoland")
    return policy


def _given(name: str, section: object) -> dict[str, Any]:
    """A section's entries that are not null."""
    if not isinstance(section, Mapping | None):
        raise InputError(f"{name} must be {{FIELD:VALUE,...}} or null, not {section!r}")
    return {str(key): value for key, value in (section or {}).items() if value is not None}


def _numbers(name: str, section: object, known: Sequence[str]) -> dict[str, Any]:
    given = _given(name, section)
    require_keys(f"{name} field", given, known)
    for key, value in given.items():
        require_number(f"{name}.{key}", value)
    return given


def _variants(name: str, section: object, network: dict[str, Any]) -> dict[str, Recipe]:
    return {key: _recipe(network | _given(f"{name}.{key}", changes)) for key, changes in _given(name, section).items()}


def _recipe(given: dict[str, Any]) -> Recipe:
    require_keys("network field", given, [field.name for field in fields(Recipe)])
    if missing := [name for name in ("inputs", "hidden") if name not in given]:
        raise InputError(f"a network needs its {missing[0]}")
    lists = {name: given[name] for name in ("inputs", "hidden", "offsets_m") if name in given}
    given = given | {name: tuple(each) if isinstance(each, list) else (each,) for name, each in lists.items()}
    return Recipe(**given)
