"""Defaults that depend on the value of another key.

Hydra can choose a file only by a config group, and `reward=` or `aircraft=` is a plain key. So a config may say

    when:
      reward:
        r1: {task: {steps: 150000}}

What the user types still wins.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf, open_dict

PRESETS = "when"


def apply_presets(config: DictConfig, typed_keys: Sequence[str]) -> None:
    """Apply the presets that match, and remove them all. An argument that this `algo` lacks is skipped."""
    with open_dict(config):
        presets = config.pop(PRESETS, None)
        for key, choices in (OmegaConf.to_container(presets) if presets else {}).items():  # type: ignore[union-attr]
            for path, value in _leaves(choices.get(str(config.get(key)).strip().lower(), {})):
                is_typed = any(f"{path}.".startswith(f"{typed}.") for typed in typed_keys if typed not in _GROUPS)
                group, _, argument = path.partition(".")
                if not is_typed and (group != "algo" or argument.split(".")[0] in config.algo):
                    OmegaConf.update(config, path, value)


_GROUPS = ("algo", "task", "recipe")  # typing one of these chooses a file, and sets none of its keys


def _leaves(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
