"""Read KEY=VALUE arguments as users type them."""

from contextlib import suppress

from hydra._internal.hydra import Hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from experiments.cli.values import require_keys
from rnp_envs import InputError


def checked(hydra: Hydra, name: str, arguments: list[str]) -> list[str]:
    """The overrides, with unknown keys refused. Alone, Hydra accepts `+rout=2` and refuses `+wind=severe`."""
    overrides = [parse(argument) for argument in arguments]
    groups = [group for group in hydra.config_loader.list_groups("") if group != "hydra"]
    lines = [str(override.input_line) for override in overrides]
    choices = [
        f"{override.key_or_group}={override.value()}"
        for override in overrides
        if override.key_or_group in groups and not override.is_sweep_override()
    ]
    config = hydra.compose_config(name, [], RunMode.RUN)
    chosen = [group for group in config.hydra.runtime.choices if group in groups]
    keys = sorted({*map(str, config), *chosen} - {"hydra", "when"})
    for index, override in enumerate(overrides):
        key, line = override.key_or_group, lines[index]
        if key.startswith(("hydra.", "hydra/")):
            continue
        require_keys("key", [key.split(".")[0]], keys)
        if override.is_delete():
            raise InputError(f"{key} cannot be removed; set it with {key}=VALUE")
        if key in groups and not override.is_sweep_override():
            require_keys(key, [override.get_value_element_as_str()], hydra.config_loader.get_group_options(key))
        if "." not in key:
            lines[index] = line.lstrip("+")
        elif line.startswith("+"):
            lines[index] = "++" + line.lstrip("+")
        else:
            parent, _, leaf = key.rpartition(".")
            siblings = OmegaConf.select(hydra.compose_config(name, choices, RunMode.RUN), parent)
            if isinstance(siblings, DictConfig) and leaf not in siblings.keys():  # noqa: SIM118 (null counts)
                known = ", ".join(f"{parent}.{sibling!s}" for sibling in siblings)
                raise InputError(f"unknown key {key!r}; {known and f'choose from {known}, or '}add it with +{key}=")
    return lines


def parse(argument: str) -> Override:
    """Hydra's grammar has no place for many characters of file names, so such a value is tried again in quotes."""
    key, equals, value = argument.partition("=")
    attempts = [argument] if value.startswith(("{", "[")) else [argument, f"{key}{equals}{quoted(value)}"]
    for attempt in attempts:
        with suppress(HydraException):
            return OverridesParser.create().parse_overrides([attempt])[0]
    raise InputError(f"cannot read {argument!r}; write KEY=VALUE, or KEY={{FIELD:VALUE,FIELD:VALUE}}")


def quoted(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()
