"""From a name, a run or a model to the controller that it stands for. Only arrays and JSON are read from a run."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym

from rnp_envs.assessment.controller import APPROACH, CONTROL, FLAT, Controller
from rnp_envs.envs.approach_features import PLANNER_LAYOUTS
from rnp_envs.errors import InputError
from rnp_envs.pilot.loading import load_pilot
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.pilot.stock_cockpit import StockCockpit
from rnp_envs.policy import POLICY_FILE, FrozenPolicy, Policy
from rnp_envs.procedures.loading import bundled_routes
from rnp_policies.loading import BUNDLED, CLASSICAL, load

Name = str | os.PathLike[str]
Choice = Name | Policy

BASELINES = ("continuous-descent", "level")

# The copies that a training run keeps in its folder
PILOT_FILE = "pilot.npz"
ROUTE_FILE = "route.yaml"


def load_controller(policy: Choice, pilot: Choice | None = None) -> Controller:
    """A policy in the env that it fits. A run's planner brings its own pilot."""
    name = _name(policy)
    loaded = _load(policy)
    env_id, observation = _fit(name, loaded)
    controller = Controller(name, loaded, env_id, {"observation": observation}, folder=_run_folder(policy))
    if env_id != CONTROL:
        controller = replace(controller, autoland=load("autoland"))
    if env_id in (CONTROL, FLAT):
        if pilot is not None:
            raise InputError(f"pilot={_name(pilot)} applies to a planner, but {name} moves the controls itself")
        return controller
    if pilot is None:
        pilot = _own_pilot(controller)
    env_kwargs = controller.env_kwargs | {"pilot": _load_pilot(pilot)}
    return replace(controller, env_kwargs=env_kwargs, pilot_name=_name(pilot))


def baselines_for(controller: Controller) -> list[Controller]:
    """The classical planners, over the same pilot."""
    pilot = controller.env_kwargs.get("pilot")
    return [load_controller(name, pilot) for name in BASELINES]


def references() -> list[Controller]:
    """The best classical planner without what the others share: over each pilot in turn, and with no autoland."""
    return [replace(load_controller(BASELINES[0], pilot), autoland=None) for pilot in ("pilot", "pid")]


def own_route(controller: Controller) -> str | None:
    """The route that it was trained on. A run can name only a bundled one, or the copy in its folder."""
    route = str(controller.about.get("route"))
    if route == ROUTE_FILE and controller.folder:
        return str(_copy(controller.folder / ROUTE_FILE, "route"))
    return route if route in ("random", *bundled_routes()) else None


def is_name(choice: object) -> bool:
    return isinstance(choice, str | os.PathLike)


def _name(choice: Choice) -> str:
    return str(choice) if is_name(choice) else type(choice).__name__


def _load(choice: Any) -> Policy:
    if not is_name(choice):
        if not hasattr(choice, "predict"):
            raise InputError(f"a policy is a name, a run's folder or an object with a predict method, not {choice!r}")
        return choice
    path = Path(choice).expanduser()
    if path.suffix.lower() != ".zip":
        return load(choice)
    raise InputError(
        f"{choice} is not opened, since an SB3 model's file can run code; give its run's folder or {POLICY_FILE}, "
        "or load the model in Python and pass it to rnp_policies.evaluate"
    )


def _run_folder(choice: Any) -> Path | None:
    if not is_name(choice) or (isinstance(choice, str) and choice.lower() in (*BUNDLED, *CLASSICAL)):
        return None
    path = Path(choice).expanduser()
    return path if path.is_dir() else path.parent


def _own_pilot(controller: Controller) -> Name:
    trained_over = controller.about.get("pilot")
    if trained_over == PILOT_FILE and controller.folder:
        return _copy(controller.folder / PILOT_FILE, "pilot")
    return "pid" if trained_over == "pid" else "pilot"


def _copy(path: Path, key: str) -> Path:
    if not path.is_file():
        raise InputError(f"the {key} that this policy was trained with is missing ({path}); give one with {key}=")
    return path


def _load_pilot(pilot: Any) -> Policy:
    if not is_name(pilot):
        return load_pilot(pilot).policy
    if _run_folder(pilot) and not Path(pilot).expanduser().exists():
        raise InputError(f"unknown pilot {str(pilot)!r}; choose from pilot, pid, or give a run's folder or its npz")
    loaded = _load(pilot)
    if _fit(str(pilot), loaded)[0] != CONTROL:
        raise InputError(f"pilot={pilot} is not a pilot: it takes a planner's observation")
    return load_pilot(loaded).policy


def _fit(name: str, policy: Any) -> tuple[str, str]:
    """The env, and its `observation`, that a policy was made for."""
    if isinstance(policy, PidPilot):
        return CONTROL, "default"
    if type(policy).__name__ == "Autoland":
        raise InputError(f"{name} is neither a planner nor a pilot; to test an autoland, run rnp-autoland")
    if not isinstance(policy, FrozenPolicy) and not hasattr(policy, "observation_space"):
        return APPROACH, "default"
    keys = [(env_id, key) for env_id in (APPROACH, FLAT) for key in PLANNER_LAYOUTS] + [
        (CONTROL, key) for key in StockCockpit.layouts
    ]
    envs: dict[tuple[str, str], Any] = {key: gym.make(key[0], observation=key[1]).unwrapped for key in keys}
    if not isinstance(policy, FrozenPolicy):
        for key, env in envs.items():
            if (env.observation_space.shape, env.action_space) == (policy.observation_space.shape, policy.action_space):
                return key
        raise InputError(f"{name} fits no env: it takes {policy.observation_space} and gives {policy.action_space}")
    nearest = min(envs, key=lambda key: len(set(envs[key].layout.names) ^ set(policy.features)))
    env_id = nearest[0]
    policy.require(envs[nearest].layout.names, env_id)
    head, outputs = ("argmax", envs[nearest].action_space.n) if env_id == APPROACH else ("tanh", 4)
    if (policy.head, len(policy.layers[-1][1])) != (head, outputs):
        raise InputError(
            f"the policy does not fit {env_id}: it ends in {policy.head} of {len(policy.layers[-1][1])} outputs, "
            f"not {head} of {outputs}"
        )
    return nearest
