"""Where a run flies: its env, and the aircraft, routes and pilot that the run keeps copies of."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from experiments import cli
from rnp_envs import InputError, Wind, load_procedure, save_procedure
from rnp_envs.envs.base import FlightEnv
from rnp_envs.files import replacing
from rnp_envs.policy import FrozenPolicy, role_in
from rnp_envs.procedures.loading import bundled_routes
from rnp_policies.evaluation.controllers import AIRCRAFT_FILE, PILOT_FILE, ROUTE_FILE

_LISTED_ROUTE_FILE = "route-{}.yaml"
# Set at the top of the settings, not under `env`.
_OWN_KEYS = ("aircraft", "route", "wind", "pilot", "reward", "fuel_weight", "physics_hz")


@dataclass(frozen=True)
class Airspace:
    """An env's id and arguments.

    Attributes:
        about: The same as plain values. A file is given by the name of its copy, and an object as `module:name`.
        copies: What writes each of those copies.
    """

    env_id: str
    kwargs: dict[str, Any]
    about: dict[str, Any]
    copies: dict[str, Callable[[Path], object]] = field(default_factory=dict)

    @classmethod
    def read(cls, settings: dict[str, Any], resumed: Path | None = None) -> Airspace:
        """`resumed` is the folder of a run that goes on, whose copies win over the files that they came from."""
        env_id = settings["task"]["env_id"]
        defaults = _arguments(env_id)
        given = without_nulls("env", settings["env"])
        cli.require_keys("env argument", given, [name for name in defaults if name not in _OWN_KEYS])
        for key in _OWN_KEYS:
            if settings.get(key) is not None and key in defaults:
                given[key] = settings[key]
            elif settings.get(key) is not None:
                cli.console.print(f"{key}= has no effect on task={settings['task']['name']}")

        kwargs = {key: cli.read_object(key, value) for key, value in given.items()}
        about = {"env_id": env_id, "role": role_in(env_id), "aircraft": "paper"} | defaults | given
        airspace = cls(env_id, kwargs, about)
        if "aircraft" in given:
            airspace._choose_aircraft(resumed)
        if "route" in defaults:
            airspace._choose_route(settings, resumed)
        if "pilot" in defaults:
            airspace._choose_pilot(resumed)
        usual_wind = "random" if about.get("route") == "random" else "mixed"
        wind = kwargs["wind"] = cli.read_wind(given.get("wind", usual_wind))
        about["wind"] = asdict(wind) if isinstance(wind, Wind) else wind
        return airspace

    def make(self) -> FlightEnv:
        return cast(FlightEnv, gym.make(self.env_id, **self.kwargs).unwrapped)

    def keep_copies(self, folder: Path) -> None:
        for name, write in self.copies.items():
            with replacing(folder / name) as draft:
                write(draft)

    def _choose_aircraft(self, resumed: Path | None) -> None:
        choice = str(self.about["aircraft"])
        sheet = _copy(resumed, AIRCRAFT_FILE) or Path(choice).expanduser()
        if sheet.is_file():
            self.kwargs["aircraft"] = str(sheet)
            self.about["aircraft"] = AIRCRAFT_FILE
            self.copies[AIRCRAFT_FILE] = lambda draft: draft.write_bytes(sheet.read_bytes())
        elif isinstance(self.kwargs["aircraft"], str):
            self.about["aircraft"] = choice.strip().lower()

    def _choose_route(self, settings: dict[str, Any], resumed: Path | None) -> None:
        choice = self.kwargs.get("route", self.about["route"])
        if isinstance(choice, list | tuple):
            names = [_LISTED_ROUTE_FILE.format(number + 1) for number in range(len(choice))]
            routes = [_route(each, settings, _copy(resumed, name)) for each, name in zip(choice, names, strict=True)]
            if not routes or "random" in routes:
                raise InputError("a list of routes needs at least one, and random cannot be among them")
            self.kwargs["route"] = routes
            self.about["route"] = names
            self.copies.update({name: partial(save_procedure, each) for name, each in zip(names, routes, strict=True)})
            return
        route = self.kwargs["route"] = _route(choice, settings, _copy(resumed, ROUTE_FILE))
        self.about["route"] = str(choice).strip().lower()
        if self.about["route"] not in ("random", *bundled_routes()):
            self.about["route"] = ROUTE_FILE
            self.copies[ROUTE_FILE] = partial(save_procedure, route)

    def _choose_pilot(self, resumed: Path | None) -> None:
        """The env knows which one suits its aircraft."""
        self.kwargs["pilot"] = _copy(resumed, PILOT_FILE) or self.kwargs.get("pilot")
        pilot = self.kwargs["pilot"] = cast(Any, self.make()).pilot.policy
        if isinstance(pilot, FrozenPolicy):
            self.about["pilot"] = PILOT_FILE
            self.copies[PILOT_FILE] = pilot.save


def without_nulls(name: str, arguments: Any) -> dict[str, Any]:
    if not isinstance(arguments, dict):
        raise InputError(f"{name} must be a mapping, not {arguments!r}")
    return {key: value for key, value in arguments.items() if value is not None}


def _arguments(env_id: str) -> dict[str, Any]:
    """The arguments that a user may give an env, with their defaults."""
    cli.require_keys("task.env_id", [env_id], [each for each in gym.registry if role_in(each)])
    spec = gym.spec(env_id)
    env_class: Any = load_env_creator(str(spec.entry_point))
    parameters = inspect.signature(env_class).parameters
    return {name: each.default for name, each in parameters.items() if name not in ("render_mode", *spec.kwargs)}


def _copy(resumed: Path | None, name: str) -> Path | None:
    return resumed / name if resumed and (resumed / name).exists() else None


def _route(choice: Any, settings: dict[str, Any], copy: Path | None) -> Any:
    return load_procedure(copy) if copy else cli.read_route(settings | {"route": choice})
