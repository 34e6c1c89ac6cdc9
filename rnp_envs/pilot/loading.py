"""From what a user calls a pilot to one that can fly."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rnp_envs.errors import InputError
from rnp_envs.features import Layout, choose_layout
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import PAPER
from rnp_envs.pilot.boarding import cockpit_of
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.policy import FrozenPolicy, Policy, with_normalisation

BUNDLED_PILOTS = {name: Path(__file__).parent / f"{name}.npz" for name in ("pilot", "fleet-pilot")}

PilotChoice = str | os.PathLike[str] | Policy | None


class Pilot(NamedTuple):
    policy: Policy
    layout: Layout  # the observation that it was made for


def load_pilot(pilot: PilotChoice = None, aircraft: AircraftType = PAPER) -> Pilot:
    """A pilot that fits a type's cockpit.

    Args:
        pilot: "pilot", "fleet-pilot" or "pid"; a run's folder or a `policy.npz`; or any object with SB3's `predict`.
            None is the bundled one for the type.
        aircraft: The type that it is to fly.
    """
    if pilot is None:
        pilot = "pilot" if aircraft.is_stock else "fleet-pilot"
    policy = _read(pilot) if isinstance(pilot, str | os.PathLike) else with_normalisation(pilot)
    if not hasattr(policy, "predict"):
        raise InputError(f"a pilot is a run's folder, a policy.npz or a model with a predict method, not {pilot!r}")
    layouts = cockpit_of(aircraft).layouts
    default = layouts["default"]
    if isinstance(policy, FrozenPolicy):
        if policy.role == "pilot" and (policy.aircraft == PAPER.name) != aircraft.is_stock:
            fitting = "pilot" if aircraft.is_stock else "fleet-pilot"
            raise InputError(
                f"a pilot of aircraft={policy.aircraft} cannot fly the {aircraft.name}; try {fitting} or pid"
            )
        layout = _named_layout(policy.features, layouts)
        policy.require(layout.names, "the pilot's observation")
        return Pilot(policy, layout)
    space = getattr(policy, "observation_space", default.space())
    for layout in layouts.values():
        if space.shape == layout.space().shape:
            return Pilot(policy, layout)
    raise InputError(f"the model does not fit the pilot's observation: it takes {space}, not {default.space()}")


def _named_layout(names: tuple[str, ...], layouts: dict[str, Layout]) -> Layout:
    """The features that a stored pilot names, or the default ones if some are not a pilot's."""
    try:
        return choose_layout(names, layouts)
    except InputError:
        return layouts["default"]


def _read(pilot: str | os.PathLike[str]) -> Policy:
    name = pilot.lower() if isinstance(pilot, str) else None
    if name == "pid":
        return PidPilot()
    if name in BUNDLED_PILOTS:
        return _bundled(name)
    path = Path(pilot).expanduser()
    if not path.exists():
        choices = ", ".join([*BUNDLED_PILOTS, "pid"])
        raise InputError(f"unknown pilot {str(pilot)!r}; choose from {choices}, or give a run's folder or a policy.npz")
    return FrozenPolicy.load(path)


@cache
def _bundled(name: str) -> FrozenPolicy:
    return FrozenPolicy.load(BUNDLED_PILOTS[name])
