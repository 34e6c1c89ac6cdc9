"""From a name, a run or a model to the controller that it stands for. Only arrays and JSON are read from a run."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from rnp_envs.assessment.controller import APPROACH, CONTROL, FLAT, Controller
from rnp_envs.errors import InputError
from rnp_envs.features import ObservationChoice
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import FLEET, AircraftChoice, is_fleet, load_aircraft, load_fleet
from rnp_envs.pilot.loading import BUNDLED_PILOTS, load_pilot
from rnp_envs.policy import POLICY_FILE, Policy, with_normalisation
from rnp_envs.procedures.loading import bundled_routes, load_procedure
from rnp_envs.procedures.procedure import Procedure
from rnp_policies.evaluation.fitting import fit
from rnp_policies.loading import BUNDLED, CLASSICAL, load

Name = str | os.PathLike[str]
Choice = Name | Policy

BASELINES = ("idle-descent", "continuous-descent", "level")  # in the paper's aircraft, from the best on

# The copies that a training run keeps in its folder
AIRCRAFT_FILE = "aircraft.yaml"
PILOT_FILE = "pilot.npz"
ROUTE_FILE = "route.yaml"

_PAPER_ROUTES = {"1": "planner-route1", "2": "planner-route2", "1-landing": "planner", "2-landing": "planner"}


def load_controller(
    policy: Choice,
    pilot: Choice | None = None,
    aircraft: AircraftChoice | None = None,
    observation: ObservationChoice | None = None,
) -> Controller:
    """A policy in the env that it fits.

    Args:
        policy: A name, a run's folder, a `policy.npz`, or anything with `predict`.
        pilot: Under a planner; by default the one that it was trained over.
        aircraft: By default the one that it was trained in. A pilot may also take "fleet".
        observation: The env's; by default the features that the policy names, or those that fit its space.
    """
    name = _name(policy)
    loaded = _load(policy)
    folder = _run_folder(policy)
    if aircraft is None:
        aircraft = _own_aircraft(loaded, folder)
    env_id, env_kwargs, flown = fit(name, loaded, None if aircraft is None else load_fleet(aircraft)[0], observation)
    if is_fleet(aircraft) and env_id != CONTROL:
        raise InputError("aircraft=fleet is for a pilot's tests; give one type, or a list of them to rnp-survey")
    autoland = None if env_id == CONTROL else load("autoland")
    controller = Controller(name, loaded, env_id, env_kwargs, autoland=autoland, folder=folder, aircraft=flown)
    if env_id in (CONTROL, FLAT):
        if pilot is not None:
            raise InputError(f"pilot={_name(pilot)} applies to a planner, but {name} moves the controls itself")
        return controller
    if pilot is None:
        pilot = _own_pilot(controller)
    return replace(controller, env_kwargs=env_kwargs | {"pilot": _load_pilot(pilot, flown)}, pilot_name=_name(pilot))


def default_controller(
    procedure: Procedure | None, pilot: Choice | None = None, aircraft: AircraftChoice | None = None
) -> Controller:
    """The paper's routes and their copies keep its aircraft and planners. `fms` flies any other procedure."""
    planner = _paper_planner(procedure)
    if aircraft is None and pilot is not None:
        aircraft = _own_aircraft(_load(pilot, "pilot"), _run_folder(pilot))
    is_stock = planner is not None if aircraft is None else load_aircraft(aircraft).is_stock
    return load_controller((planner or "planner") if is_stock else "fms", pilot, aircraft)


def baselines_for(controller: Controller) -> list[Controller]:
    """The paper's classical planners over the same pilot, or the airline's reference: `fms` over `pid`."""
    if controller.aircraft.is_stock:
        return [load_controller(name, controller.env_kwargs.get("pilot")) for name in BASELINES]
    pilot = controller.env_kwargs["pilot"] if controller.name.lower() == "fms" else "pid"
    return [load_controller("fms", pilot, controller.aircraft)]


def references_for(controller: Controller) -> list[Controller]:
    """A classical planner without what the baselines share with the controller: its pilot and the autoland."""
    if controller.aircraft.is_stock:
        others = [load_controller("continuous-descent", pilot) for pilot in ("pilot", "pid")]
    elif controller.name.lower() == "fms" and controller.pilot_name != "pid":
        others = [load_controller("fms", "pid", controller.aircraft)]
    else:
        others = []
    return [replace(each, autoland=None) for each in others]


def own_route(controller: Controller) -> str | None:
    """The route that it was trained on. A run can name only a bundled one, or the copy in its folder."""
    route = controller.about.get("route")
    if isinstance(route, list):
        raise InputError(f"{controller.name} was trained on {len(route)} routes; choose one with route=")
    if route == ROUTE_FILE and controller.folder:
        return str(_copy(controller.folder / ROUTE_FILE, "route"))
    return str(route) if str(route) in ("random", *bundled_routes()) else None


def is_name(choice: object) -> bool:
    return isinstance(choice, str | os.PathLike)


def _paper_planner(procedure: Procedure | None) -> str | None:
    """A copy that was edited is known by its name, and is for the general planner."""
    if procedure is None:
        return None
    originals = {route: load_procedure(route) for route in _PAPER_ROUTES}
    for route, original in originals.items():
        if procedure.fixes == original.fixes:
            return _PAPER_ROUTES[route]
    return "planner" if any(procedure.name == original.name for original in originals.values()) else None


def _name(choice: Choice) -> str:
    return str(choice) if is_name(choice) else type(choice).__name__


def _load(choice: Any, key: str = "policy") -> Policy:
    if not is_name(choice):
        if not hasattr(choice, "predict") or isinstance(choice, type):
            raise InputError(f"a {key} is a name, a run's folder or an object with a predict method, not {choice!r}")
        return with_normalisation(choice)
    path = Path(choice).expanduser()
    if path.suffix.lower() == ".zip":
        raise InputError(
            f"{choice} is not opened, since an SB3 model's file can run code; give its run's folder or {POLICY_FILE}, "
            "or load the model in Python and pass it to rnp_policies.evaluate"
        )
    if key == "pilot" and _run_folder(choice) and not path.exists():
        choices = ", ".join([*BUNDLED_PILOTS, "pid"])
        raise InputError(f"unknown pilot {str(choice)!r}; choose from {choices}, or give a run's folder or its npz")
    return load(choice)


def _run_folder(choice: Any) -> Path | None:
    if not is_name(choice) or (isinstance(choice, str) and choice.lower() in (*BUNDLED, *CLASSICAL)):
        return None
    path = Path(choice).expanduser()
    return path if path.is_dir() else path.parent


def _own_aircraft(policy: Policy, folder: Path | None) -> AircraftChoice | None:
    """A run can name only a bundled type, or the copy in its folder."""
    trained_in = getattr(policy, "aircraft", None)
    if trained_in is None or trained_in in (*FLEET, "paper"):
        return trained_in
    if trained_in == "fleet":
        return FLEET[0]
    if trained_in == AIRCRAFT_FILE and folder:
        return _copy(folder / AIRCRAFT_FILE, "aircraft")
    raise InputError(
        f"the policy was trained in an aircraft that it does not hold ({trained_in}); give it as aircraft="
    )


def _own_pilot(controller: Controller) -> Name:
    trained_over = controller.about.get("pilot")
    if trained_over == PILOT_FILE and controller.folder:
        return _copy(controller.folder / PILOT_FILE, "pilot")
    if trained_over == "pid" or controller.name.lower() == "fms":
        return "pid"
    if trained_over not in (None, PILOT_FILE, *BUNDLED_PILOTS):
        raise InputError(
            f"the policy was trained over a pilot that it does not hold ({trained_over}); give it as pilot="
        )
    return "pilot" if controller.env_id == APPROACH and controller.aircraft.is_stock else "fleet-pilot"


def _copy(path: Path, key: str) -> Path:
    if not path.is_file():
        raise InputError(f"the {key} that this policy was trained with is missing ({path}); give one with {key}=")
    return path


def _load_pilot(pilot: Choice, aircraft: AircraftType) -> Policy:
    loaded = _load(pilot, "pilot")
    role = getattr(loaded, "role", None)
    if role not in (None, "pilot"):
        raise InputError(f"pilot={_name(pilot)} is not a pilot: its role is {role}")
    return load_pilot(loaded, aircraft).policy
