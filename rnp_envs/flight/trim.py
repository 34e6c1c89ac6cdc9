"""Steady, wings-level flight by Newton's method. JSBSim's own trim would double the cost of a reset."""

from typing import Any

import numpy as np

_UNKNOWNS = ("ic/theta-deg", "fcs/elevator-cmd-norm", "fcs/throttle-cmd-norm[0]", "fcs/throttle-cmd-norm[1]")
_ACCELERATIONS = ("accelerations/udot-ft_sec2", "accelerations/wdot-ft_sec2", "accelerations/qdot-rad_sec2")
_NUDGE = 1e-4
_TOLERANCES = np.array([1e-3, 1e-3, 1e-5])
_STEP_SHARES = [1.0] * 4 + [0.5] * 30  # full steps can jump to and fro across a kink in the lift curve


def trim(fdm: Any, path_angle_deg: float) -> tuple[float, float] | None:
    """Leave a JSBSim model unaccelerated at its initial velocity.

    Returns the elevator and the throttle that hold it there, or None if they would be past their stops.
    """
    node = fdm.get_property_manager().get_node
    setters = [node(name).set_double_value for name in _UNKNOWNS]
    getters = [node(name).get_double_value for name in _ACCELERATIONS]

    def accelerations(pitch_deg: float, elevator: float, thrust_share: float) -> list[float]:
        throttle = thrust_share**0.5
        for setter, value in zip(setters, (pitch_deg, elevator, throttle, throttle), strict=True):
            setter(value)
        fdm.run_ic()
        fdm.run_ic()  # again, since the pitching moment reads the last pass's accelerations
        return [getter() for getter in getters]

    fdm.set_trim_status(True)  # the flaps, the gear and the engines answer at once
    guess = np.array([path_angle_deg + 3.0, -0.4, 0.3])
    lowest = (path_angle_deg - 5.0, -1 + _NUDGE, 0.0)
    highest = (path_angle_deg + 14.0, 1 - _NUDGE, 1 - _NUDGE)
    for share in _STEP_SHARES:
        residual = np.array(accelerations(*guess.tolist()))
        if (np.abs(residual) < _TOLERANCES).all():
            fdm.set_trim_status(False)
            return float(guess[1]), float(guess[2]) ** 0.5
        nudged = np.array([accelerations(*row) for row in (guess + _NUDGE * np.eye(3)).tolist()])
        guess = np.clip(guess - share * np.linalg.solve((nudged - residual).T / _NUDGE, residual), lowest, highest)
    return None
