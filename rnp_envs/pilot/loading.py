"""From what a user calls a pilot to one that can fly."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rnp_envs.errors import InputError
from rnp_envs.pilot.cockpit import INSTRUMENTS, Instruments
from rnp_envs.policy import FrozenPolicy, Policy

BUNDLED_PILOT = Path(__file__).parent / "pilot.npz"

PilotChoice = str | os.PathLike[str] | Policy | None


class Pilot(NamedTuple):
    policy: Policy
    instruments: Instruments  # the observation that it was trained on


def load_pilot(pilot: PilotChoice = None) -> Pilot:
    """The bundled pilot, the one in a run's folder or a `policy.npz`, or any object with SB3's `predict`."""
    policy = _read(pilot) if pilot is None or isinstance(pilot, str | os.PathLike) else pilot
    if not hasattr(policy, "predict"):
        raise InputError(f"a pilot is a run's folder, a policy.npz or a model with a predict method, not {pilot!r}")
    default = INSTRUMENTS["default"]
    if isinstance(policy, FrozenPolicy):
        instruments = next((each for each in INSTRUMENTS.values() if each.layout.names == policy.features), default)
        policy.require(instruments.layout.names, "the pilot's observation")
        return Pilot(policy, instruments)
    space = getattr(policy, "observation_space", default.layout.space())
    for instruments in INSTRUMENTS.values():
        if space.shape == instruments.layout.space().shape:
            return Pilot(policy, instruments)
    raise InputError(f"the model does not fit the pilot's observation: it takes {space}, not {default.layout.space()}")


def _read(pilot: str | os.PathLike[str] | None) -> FrozenPolicy:
    if pilot is None or pilot == "pilot":
        return _bundled()
    path = Path(pilot).expanduser()
    if not path.exists():
        raise InputError(
            f"unknown pilot {str(pilot)!r}; give a run's folder or a policy.npz, or none for the bundled one"
        )
    return FrozenPolicy.load(path)


@cache
def _bundled() -> FrozenPolicy:
    return FrozenPolicy.load(BUNDLED_PILOT)
