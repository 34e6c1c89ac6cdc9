"""What an assessment is handed to fly with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.fleet import PAPER, is_fleet
from rnp_envs.policy import Policy

APPROACH = "RNP/Approach-v0"
DESCENT = "RNP/Descent-v0"
FLAT = "RNP/FlatApproach-v0"
CONTROL = "RNP/MultiTask-v0"


@dataclass(frozen=True)
class Controller:
    """A policy, and the env that it acts in.

    Attributes:
        env_kwargs: The env's other arguments, such as its observation and the pilot under a planner.
        autoland: Takes the flight on to touchdown, where the procedure has a runway.
        folder: The run's; None for any other policy.
    """

    name: str
    policy: Policy
    env_id: str = APPROACH
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    pilot_name: str | None = None
    autoland: Policy | None = None
    folder: Path | None = None
    aircraft: AircraftType = PAPER

    @property
    def about(self) -> dict[str, Any]:
        """What its file says of its training."""
        about = getattr(self.policy, "about", None)
        return about if isinstance(about, dict) else {}

    @property
    def flies_fleet(self) -> bool:
        """Whether its env draws a type for each episode, whatever `aircraft` is."""
        return is_fleet(self.env_kwargs.get("aircraft"))

    @property
    def aircraft_title(self) -> str:
        return "fleet" if self.flies_fleet else self.aircraft.title

    @property
    def title(self) -> str:
        return f"{self.name} over {self.pilot_name}" if self.pilot_name else self.name
