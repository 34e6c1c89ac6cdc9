"""The settings with which a run goes on."""

from pathlib import Path
from typing import Any

import yaml

from experiments import cli
from experiments.cli.presets import leaves
from rnp_envs.errors import InputError

CHECKPOINT_FILE = "checkpoint.pt"
CHANGEABLE = ("steps", "minutes", "episodes", "device", "checkpoint_s")

_LEARNING_PACKAGES = ("stable_baselines3", "sb3_contrib", "rnp_policies")


def stored_settings(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    """The folder's settings, with the changes that a run allows.

    Args:
        folder: The run's.
        given: The keys that were typed with `resume=`; or all the settings, if the run's own command is repeated.
    """
    stored = _read(folder)
    given_values = dict(leaves(given))
    stored_values = dict(leaves(stored))
    if given["resume"] is not None:
        for key, value in given_values.items():
            if key not in ("resume", *CHANGEABLE) and str(value) != str(stored_values.get(key)):
                raise InputError(
                    f"a resumed run keeps its {key.removesuffix('.name')}; only {', '.join(CHANGEABLE)} can change"
                )
    for key, argument in own_code(stored).items():
        if given_values.get(key) != stored_values[key]:
            raise InputError(f"{folder} names code to import; if you trust it, add {argument}")
    if "steps" in given or "minutes" in given:  # a new budget replaces the whole of the old one
        stored |= {"steps": None, "minutes": None}
    return stored | {key: value for key, value in given.items() if key in CHANGEABLE}


def own_code(settings: dict[str, Any]) -> dict[str, str]:
    """The argument that gives each setting which imports the user's code. A folder alone never imports any."""
    arguments = {}
    for key, value in leaves(settings):
        items = value if isinstance(value, list) else [value]
        is_ours = key == "algo.class" and str(value).replace(":", ".").partition(".")[0] in _LEARNING_PACKAGES
        if any(map(cli.names_code, items)) and not is_ours:
            text = f"[{','.join(map(str, value))}]" if isinstance(value, list) else value
            arguments[key] = f"+{key}={text}"
    return arguments


def _read(folder: Path) -> dict[str, Any]:
    try:
        stored = yaml.safe_load((folder / cli.SETTINGS).read_text(encoding="utf-8"))
        algo = stored["algo"]
        if "class" not in algo:  # the first release stored only the name, and left train_freq at 1
            algo.setdefault("train_freq", 1)
            bundled = {path.stem: path for path in (cli.CONF / "algo").iterdir()}
            algo["class"] = yaml.safe_load(bundled[algo["name"]].read_text(encoding="utf-8"))["class"]
    except OSError, ValueError, TypeError, KeyError, yaml.YAMLError:
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a training run") from None
    return stored
