"""The flight plan: a routing, with its entry and with what each kind of planner is shown of it."""

from functools import cached_property

from rnp_envs.guidance.corridor import Corridor
from rnp_envs.guidance.envelope import Envelope
from rnp_envs.guidance.routing import Routing
from rnp_envs.guidance.schedule import Schedule
from rnp_envs.procedures.procedure import Entry


class FlightPlan(Routing):
    """Each part is worked out when it is first asked for."""

    @cached_property
    def corridor(self) -> Corridor:
        """For a planner that steers by manoeuvres."""
        return Corridor(self)

    @cached_property
    def envelope(self) -> Envelope:
        """For the autoflight, and for a planner that manages energy."""
        return Envelope(self)

    @cached_property
    def schedule(self) -> Schedule:
        """For the flight management system."""
        return Schedule(self, self.envelope)

    @cached_property
    def entry(self) -> Entry:
        """The procedure's own, with what it leaves open filled in."""
        return self.corridor.entry if self.aircraft.is_stock else self.schedule.entry
