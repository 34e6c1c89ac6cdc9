"""From overrides to a job's settings, through Hydra's Compose API."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra import compose, initialize_config_dir
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from experiments.cli.overrides import keys_of, parse
from experiments.cli.presets import PRESETS, apply_presets
from experiments.cli.terminal import one_line
from experiments.cli.values import require_keys
from rnp_envs import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


@contextmanager
def configs_of(name: str) -> Iterator[ConfigLoader]:
    """Point Hydra at `conf/`."""
    GlobalHydra.instance().clear()  # one command may run within another's job
    with initialize_config_dir(str(CONF), job_name=name, version_base="1.3"):
        yield GlobalHydra.instance().config_loader()


def compose_job(name: str, overrides: Sequence[str]) -> DictConfig:
    """One job's config, with Hydra's own settings."""
    try:
        return compose(name, list(overrides), return_hydra_config=True)
    except HydraException as error:
        raise InputError(one_line(error)) from error


def job_settings(config: DictConfig, overrides: Sequence[str]) -> DictConfig:
    """What a job is given: the config without Hydra's own settings, and with its presets applied."""
    settings = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.set_struct(settings, True)
    apply_presets(settings, keys_of(overrides))
    return settings


def checked(name: str, arguments: Sequence[str], is_sweep: bool = False) -> list[str]:
    """The overrides, with unknown keys refused. Alone, Hydra accepts `+rout=2` and refuses `+wind=severe`."""
    loader = GlobalHydra.instance().config_loader()
    overrides = [parse(argument) for argument in arguments]
    lines = [str(override.input_line) for override in overrides]
    search_path = [line for line in lines if line.startswith("hydra.searchpath=")]
    config = compose_job(name, [])
    groups = [group for group in config.hydra.runtime.choices if not group.startswith("hydra/")]
    keys = sorted({*map(str, config), *groups} - {"hydra", PRESETS})
    choices = [
        f"{override.key_or_group}={override.value()}"
        for override in overrides
        if override.key_or_group in groups and not override.is_sweep_override()
    ]
    for index, override in enumerate(overrides):
        key = override.key_or_group
        if override.is_sweep_override() and not is_sweep:
            raise InputError(f"{arguments[index]} has several values: add -m to sweep over them, or put it in quotes")
        if key.startswith(("hydra.", "hydra/")):
            continue
        require_keys("key", [key.split(".")[0]], keys)
        if override.is_delete():
            raise InputError(f"{key} cannot be removed; set it with {key}=VALUE")
        if key in groups and not override.is_sweep_override():
            options = loader.get_group_options(key, config_name=name, overrides=search_path)
            require_keys(key, [override.get_value_element_as_str()], options)
        if "." not in key:
            lines[index] = lines[index].lstrip("+")
        elif lines[index].startswith("+"):
            lines[index] = "++" + lines[index].lstrip("+")
        else:
            _require_existing(key, compose_job(name, [*choices, *search_path]))
    return lines


def _require_existing(key: str, config: DictConfig) -> None:
    parent, _, leaf = key.rpartition(".")
    siblings = OmegaConf.select(config, parent)
    if isinstance(siblings, DictConfig) and leaf not in siblings.keys():  # noqa: SIM118 (null counts)
        known = ", ".join(f"{parent}.{sibling!s}" for sibling in siblings)
        choose = f"choose from {known}, or " if known else ""
        raise InputError(f"unknown key {key!r}; {choose}add it with +{key}=")
