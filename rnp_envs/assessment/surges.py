"""How often the throttle of the paper's aircraft is slammed open."""

import numpy as np

from rnp_envs.flight.record import Series

IDLE_LB = 2000.0  # under this, both engines burn their idle flow
SURGE_LB = 25_000.0


def count_surges(thrust_lb: Series) -> int:
    """The times that the thrust goes from idle to over 25,000 lb, however long it takes."""
    at_an_end = thrust_lb[(thrust_lb < IDLE_LB) | (thrust_lb > SURGE_LB)]
    return int(np.sum(np.diff(at_an_end) > SURGE_LB - IDLE_LB))
