"""Defaults that depend on the value of another key.

Hydra can choose a file only by a config group, and `reward=` or `aircraft=` is a plain key. So a config may say

    when:
      reward:
        r1: {task: {steps: 150000}}
      route, algo.name:
        1|2, discrete_sac: {task: {steps: 48000}}

Commas join conditions that must all hold, and bars part the values that each allows. A key that is null has the value
"none". Later presets win over earlier ones, and what the user types wins over all.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf, open_dict

PRESETS = "when"
GROUPS = ("algo", "task", "recipe")  # typing one of these chooses a file, and sets none of its keys


def apply_presets(config: DictConfig, typed_keys: Sequence[str]) -> None:
    """Apply the presets that match, and remove them all. An argument that this `algo` lacks is skipped."""
    with open_dict(config):
        presets: Any = config.pop(PRESETS, None)
    matching = [
        preset
        for keys, choices in (presets or {}).items()
        for values, preset in choices.items()
        if _holds(config, keys, values)
    ]
    for preset in matching:
        for path, value in leaves(preset):
            is_typed = any(f"{path}.".startswith(f"{typed}.") for typed in typed_keys if typed not in GROUPS)
            group, _, argument = path.partition(".")
            if not is_typed and (group != "algo" or argument.split(".")[0] in config.algo):
                OmegaConf.update(config, path, value, force_add=True)


def _holds(config: DictConfig, keys: str, values: object) -> bool:
    return all(
        str(OmegaConf.select(config, key.strip())).strip().lower() in allowed.strip().split("|")
        for key, allowed in zip(keys.split(","), str(values).split(","), strict=True)
    )


def leaves(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no mapping, with its dotted key."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
