"""Gymnasium envs for RNP approaches in JSBSim. Importing the package registers them."""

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

for _name in ("Heading", "Altitude", "Velocity", "MultiTask"):
    register(f"RNP/{_name}-v0", "rnp_envs.envs.control:ControlEnv", kwargs={"task": _name.lower()})
register("RNP/Approach-v0", "rnp_envs.envs.approach:ApproachEnv")
register("RNP/FlatApproach-v0", "rnp_envs.envs.approach:FlatApproachEnv")
register("RNP/Descent-v0", "rnp_envs.envs.descent:DescentEnv")
register("RNP/Landing-v0", "rnp_envs.envs.landing:LandingEnv")
