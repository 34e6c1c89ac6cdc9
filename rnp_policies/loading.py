"""From a controller's name, or a run's folder, to the controller."""

import os
from collections.abc import Callable
from pathlib import Path

from rnp_envs.errors import InputError
from rnp_envs.pilot.loading import BUNDLED_PILOTS
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.policy import FrozenPolicy, Policy, read_arrays
from rnp_policies.classical.fms import Fms
from rnp_policies.classical.idle_descent import IdleDescent
from rnp_policies.classical.planner import ClassicalPlanner

_PRETRAINED = Path(__file__).parent / "pretrained"
_PRETRAINED_NAMES = ("planner", "planner-route1", "planner-route2", "descent", "autoland")

BUNDLED = BUNDLED_PILOTS | {name: _PRETRAINED / f"{name}.npz" for name in _PRETRAINED_NAMES}
CLASSICAL: dict[str, Callable[[], Policy]] = {
    "pid": PidPilot,
    "fms": Fms,
    "idle-descent": IdleDescent,
    "continuous-descent": lambda: ClassicalPlanner(continuous=True),
    "level": lambda: ClassicalPlanner(continuous=False),
}


def load(name: str | os.PathLike[str]) -> Policy:
    """A bundled or classical controller by name, or the one in a run's folder or a `policy.npz`.

    It needs NumPy only, and runs no code from the file.
    """
    key = name.lower() if isinstance(name, str) else None
    if key in CLASSICAL:
        return CLASSICAL[key]()
    path = BUNDLED[key] if key in BUNDLED else Path(name).expanduser()
    if not path.exists():
        choices = ", ".join([*BUNDLED, *CLASSICAL])
        raise InputError(f"unknown policy {str(name)!r}; choose from {choices}, or give a run's folder")
    if read_arrays(path)[0].get("kind") == "autoland":
        from rnp_policies.autoland import Autoland

        return Autoland.load(path)
    return FrozenPolicy.load(path)
