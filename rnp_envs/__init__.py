"""Gymnasium envs for RNP approaches in JSBSim's A320. Importing the package registers them."""

from gymnasium import register

from rnp_envs.errors import InputError
from rnp_envs.flight.record import Flight
from rnp_envs.flight.wind import Wind
from rnp_envs.procedures.loading import load_procedure, save_procedure
from rnp_envs.procedures.procedure import Procedure, Runway

__all__ = ["Flight", "InputError", "Procedure", "Runway", "Wind", "load_procedure", "save_procedure"]

for _name in ("Heading", "Altitude", "Velocity", "MultiTask"):
    register(f"RNP/{_name}-v0", "rnp_envs.envs.control:ControlEnv", kwargs={"task": _name.lower()})
register("RNP/Approach-v0", "rnp_envs.envs.approach:ApproachEnv")
register("RNP/FlatApproach-v0", "rnp_envs.envs.flat_approach:FlatApproachEnv")
register("RNP/Landing-v0", "rnp_envs.envs.landing:LandingEnv")
