"""From the names that a user types to who flies, in which env. Only arrays and JSON are read from a run."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import rnp_policies
from experiments.train.airspace import PILOT_FILE, ROUTE_FILE
from rnp_envs.envs.approach_observations import VIEWS
from rnp_envs.envs.flat_approach import FlatApproachEnv
from rnp_envs.errors import InputError
from rnp_envs.pilot.cockpit import INSTRUMENTS
from rnp_envs.pilot.loading import load_pilot
from rnp_envs.pilot.manoeuvres import Manoeuvre
from rnp_envs.policy import FrozenPolicy, Policy
from rnp_envs.procedures.loading import bundled_routes
from rnp_policies.classical.pid_pilot import PidPilot
from rnp_policies.classical.planner import ClassicalPlanner
from rnp_policies.loading import BUNDLED, CLASSICAL

APPROACH, FLAT, CONTROL = "RNP/Approach-v0", "RNP/FlatApproach-v0", "RNP/MultiTask-v0"
Name = str | os.PathLike[str]

_TITLES = {name: f"the bundled {name}" for name in BUNDLED}
_TITLES |= {name: f"the classical {name} planner" for name in CLASSICAL} | {"pid": "the PID pilot"}


@dataclass(frozen=True)
class Crew:
    """A policy, the env that it fits, and the pilot under it if it is a planner.

    Attributes:
        folder: The run's; None for a bundled or classical policy.
    """

    name: str
    policy: Policy
    env_id: str = APPROACH
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    pilot_name: str | None = None
    folder: Path | None = None

    @property
    def about(self) -> dict[str, Any]:
        """What its file says of its training."""
        about = getattr(self.policy, "about", None)
        return about if isinstance(about, dict) else {}

    @property
    def description(self) -> str:
        return ", over ".join(_TITLES.get(name.lower(), name) for name in (self.name, self.pilot_name) if name)

    def own_route(self) -> str | None:
        """The route that it was trained on. A run can name only a bundled one, or the copy in its folder."""
        route = str(self.about.get("route"))
        if route == ROUTE_FILE and self.folder:
            return str(_copy(self.folder / ROUTE_FILE, "route"))
        return route if route in ("random", *bundled_routes()) else None


def default_planner(route: object) -> str:
    route = str(1 if route is None else route).strip()
    return f"planner-route{route}" if route in ("1", "2") else "planner"


def load_crew(policy: Name, pilot: Name | None = None) -> Crew:
    """What a policy is for is told by the observation that it takes. A run's planner brings its own pilot."""
    name, loaded = str(policy), rnp_policies.load(policy)
    env_id, observation = _fit(name, loaded)
    crew = Crew(name, loaded, env_id, {"observation": observation}, folder=_run_folder(policy))
    if env_id != APPROACH:
        if pilot is not None:
            raise InputError(f"pilot={pilot} applies to a planner, but {name} moves the controls itself")
        return crew
    if pilot is None and crew.folder and crew.about.get("pilot") == PILOT_FILE:
        pilot = _copy(crew.folder / PILOT_FILE, "pilot")
    elif pilot is None:
        pilot = "pid" if crew.about.get("pilot") == "pid" else "pilot"
    return replace(crew, env_kwargs=crew.env_kwargs | {"pilot": _load_pilot(pilot)}, pilot_name=str(pilot))


def _copy(path: Path, key: str) -> Path:
    if not path.is_file():
        raise InputError(f"the {key} that this policy was trained with is missing ({path}); give one with {key}=")
    return path


def _run_folder(policy: Name) -> Path | None:
    if isinstance(policy, str) and policy.lower() in (*BUNDLED, *CLASSICAL):
        return None
    path = Path(policy).expanduser()
    return path if path.is_dir() else path.parent


def _load_pilot(pilot: Name) -> Policy:
    if _run_folder(pilot) and not Path(pilot).expanduser().exists():
        raise InputError(f"unknown pilot {str(pilot)!r}; choose from pilot, pid, or give a run's folder or its npz")
    loaded = rnp_policies.load(pilot)
    if _fit(str(pilot), loaded)[0] != CONTROL:
        raise InputError(f"pilot={pilot} is not a pilot: it takes a planner's observation")
    return load_pilot(loaded).policy


def _fit(name: str, policy: Policy) -> tuple[str, str]:
    """The env, and its `observation`, that a policy was made for."""
    if isinstance(policy, ClassicalPlanner | PidPilot):
        return APPROACH if isinstance(policy, ClassicalPlanner) else CONTROL, "default"
    if not isinstance(policy, FrozenPolicy):
        raise InputError(f"{name} is neither a planner nor a pilot; to test an autoland, run rnp-autoland")
    layouts = {(APPROACH, key): view.layout for key, view in VIEWS.items()}
    layouts |= {(FLAT, key): FlatApproachEnv(key).layout for key in VIEWS}
    layouts |= {(CONTROL, key): instruments.layout for key, instruments in INSTRUMENTS.items()}
    env_id, observation = nearest = min(layouts, key=lambda key: len(set(layouts[key].names) ^ set(policy.features)))
    policy.require(layouts[nearest].names, env_id)
    head, outputs = ("argmax", len(Manoeuvre)) if env_id == APPROACH else ("tanh", 4)
    if (policy.head, len(policy.layers[-1][1])) != (head, outputs):
        raise InputError(
            f"the policy does not fit {env_id}: it ends in {policy.head} of {len(policy.layers[-1][1])} outputs, "
            f"not {head} of {outputs}"
        )
    return env_id, observation
