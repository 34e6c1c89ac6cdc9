"""Where a run flies: its env, and the route and the pilot that the run keeps copies of."""

import inspect
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

import rnp_policies
from experiments import cli
from rnp_envs import InputError, Procedure, Wind, load_procedure, save_procedure
from rnp_envs.envs.base import FlightEnv
from rnp_envs.files import replacing
from rnp_envs.policy import Policy, role_in
from rnp_envs.procedures.loading import bundled_routes
from rnp_policies.evaluation.controllers import PILOT_FILE, ROUTE_FILE
from rnp_policies.loading import BUNDLED

AIRCRAFT_FILE = "aircraft.yaml"

# Set at the top of the settings, not under `env`.
_OWN_KEYS = ("aircraft", "route", "wind", "pilot", "reward", "fuel_weight", "physics_hz")


@dataclass(frozen=True)
class Airspace:
    """An env's id and arguments.

    Attributes:
        about: The same as plain values. A route or a pilot is a name, or the name of its copy in the run's folder.
    """

    env_id: str
    kwargs: dict[str, Any]
    about: dict[str, Any]

    @classmethod
    def read(cls, settings: dict[str, Any], copies: Path | None = None) -> "Airspace":
        """`copies` is the folder of a run that goes on, whose route and pilot win over the files they came from."""
        env_id = settings["task"]["env_id"]
        defaults = _arguments(env_id)
        kwargs = without_nulls("env", settings["env"])
        cli.require_keys("env argument", kwargs, [name for name in defaults if name not in _OWN_KEYS])
        for key in _OWN_KEYS:
            if settings.get(key) is not None and key in defaults:
                kwargs[key] = settings[key]
            elif settings.get(key) is not None:
                cli.console.print(f"{key}= has no effect on task={settings['task']['name']}")

        about = defaults | kwargs
        if "aircraft" in kwargs:
            kwargs["aircraft"], about["aircraft"] = _aircraft(str(kwargs["aircraft"]), copies)
        if "route" in defaults:
            kwargs["route"], about["route"] = _route(settings | {"route": about["route"]}, copies)
        if "pilot" in defaults:
            kwargs["pilot"], about["pilot"] = _pilot(about["pilot"], copies)
        wind = cli.read_wind(kwargs.get("wind", "random" if about.get("route") == "random" else "mixed"))
        kwargs["wind"], about["wind"] = wind, asdict(wind) if isinstance(wind, Wind) else wind
        return cls(env_id, kwargs, {"env_id": env_id, "role": role_in(env_id), "aircraft": "paper", **about})

    def make(self) -> FlightEnv:
        return cast(FlightEnv, gym.make(self.env_id, **self.kwargs).unwrapped)

    def keep_copies(self, folder: Path) -> None:
        if self.about["aircraft"] == AIRCRAFT_FILE:
            with replacing(folder / AIRCRAFT_FILE) as draft:
                draft.write_bytes(Path(self.kwargs["aircraft"]).read_bytes())
        if self.about.get("route") == ROUTE_FILE:
            with replacing(folder / ROUTE_FILE) as draft:
                save_procedure(self.kwargs["route"], draft)
        if self.about.get("pilot") == PILOT_FILE:
            with replacing(folder / PILOT_FILE) as draft:
                self.kwargs["pilot"].save(draft)


def without_nulls(name: str, arguments: Any) -> dict[str, Any]:
    if not isinstance(arguments, dict):
        raise InputError(f"{name} must be a mapping, not {arguments!r}")
    return {key: value for key, value in arguments.items() if value is not None}


def _arguments(env_id: str) -> dict[str, Any]:
    """The arguments that a user may give an env, with their defaults."""
    spec = gym.spec(env_id)
    env_class: Any = load_env_creator(str(spec.entry_point))
    parameters = (each for base in reversed(env_class.mro()) for each in _parameters(base))
    fixed = ("render_mode", *spec.kwargs)
    return {each.name: each.default for each in parameters if each.default is not each.empty and each.name not in fixed}


def _parameters(base: type) -> list[inspect.Parameter]:
    return list(inspect.signature(base).parameters.values()) if issubclass(base, FlightEnv) else []


def _aircraft(choice: str, copies: Path | None) -> tuple[str, str]:
    sheet = copies / AIRCRAFT_FILE if copies else Path(choice).expanduser()
    if sheet.is_file():
        return str(sheet), AIRCRAFT_FILE
    return choice, choice.strip().lower()


def _route(settings: dict[str, Any], copies: Path | None) -> tuple[Procedure | str, str]:
    if copies and (copies / ROUTE_FILE).exists():
        return load_procedure(copies / ROUTE_FILE), ROUTE_FILE
    route = cli.read_route(settings)
    name = str(settings["route"] or 1).strip().lower()
    return route, name if name in ("random", *bundled_routes()) else ROUTE_FILE


def _pilot(choice: object, copies: Path | None) -> tuple[Policy, str]:
    name = "pilot" if choice is None else str(choice)
    if name.lower() == "pid":
        return rnp_policies.load("pid"), "pid"
    if copies and (copies / PILOT_FILE).exists():
        name = str(copies / PILOT_FILE)
    if name.lower() not in BUNDLED and not Path(name).expanduser().exists():
        choices = ", ".join(each for each in BUNDLED if each.endswith("pilot"))
        raise InputError(f"unknown pilot {name!r}; choose from {choices}, pid, or give a run's folder or a policy.npz")
    return rnp_policies.load(name), PILOT_FILE
