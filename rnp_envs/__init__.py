"""Gymnasium envs for RNP approaches in JSBSim. Importing the package registers them."""

from functools import partial

from gymnasium import register

from rnp_envs.envs.reward_terms import RewardTerm
from rnp_envs.errors import InputError
from rnp_envs.features import Feature
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import load_aircraft
from rnp_envs.flight.record import Flight
from rnp_envs.flight.wind import Wind
from rnp_envs.procedures.loading import load_procedure, save_procedure
from rnp_envs.procedures.procedure import Procedure, Runway

__all__ = [
    "AircraftType",
    "Feature",
    "Flight",
    "InputError",
    "Procedure",
    "RewardTerm",
    "Runway",
    "Wind",
    "load_aircraft",
    "load_procedure",
    "save_procedure",
]

# The envs check their own actions and order of calls, so Gymnasium's two wrappers would only cost time.
_register = partial(register, order_enforce=False, disable_env_checker=True)

for _name in ("Heading", "Altitude", "Velocity", "MultiTask"):
    _register(f"RNP/{_name}-v0", "rnp_envs.envs.control:ControlEnv", kwargs={"task": _name.lower()})
_register("RNP/Approach-v0", "rnp_envs.envs.approach:ApproachEnv")
_register("RNP/FlatApproach-v0", "rnp_envs.envs.approach:FlatApproachEnv")
_register("RNP/Descent-v0", "rnp_envs.envs.descent:DescentEnv")
_register("RNP/Landing-v0", "rnp_envs.envs.landing:LandingEnv")
