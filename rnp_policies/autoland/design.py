"""The conventional and the H-infinity coupler. This module alone needs the optional python-control and slycot."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from rnp_envs.errors import InputError, require_number
from rnp_policies.autoland.couplers import LEAK_PER_S, LinearCoupler
from rnp_policies.autoland.laws import STEP_S
from rnp_policies.autoland.plant import STATES, Plant

try:
    import control
    import slycot
except ImportError:
    raise InputError(
        "designing a coupler needs python-control and slycot; in a clone, pip install '.[design]'"
    ) from None

_GAMMA_RANGE = (0.01, 1000.0)
_GAMMA_SLACK = 1.15  # at the optimum itself, one of the controller's poles runs off to infinity


@dataclass(frozen=True)
class Weights:
    """The H-infinity problem. d is measured with unit noise, and penalised with unit weight.

    Attributes:
        disturbance_deg: The size of a disturbance at the pitch command. More makes the coupler faster.
        integral_rad_s: Below this frequency the disturbance grows, which gives the coupler integral action.
        effort_per_deg: The penalty on the command, which grows tenfold above 1 rad/s.
    """

    disturbance_deg: float = 0.4
    integral_rad_s: float = 0.1
    effort_per_deg: float = 3.0

    def __post_init__(self) -> None:
        for weight in fields(self):  # a weight of zero makes the problem singular
            require_number(f"the H-infinity weight {weight.name}", getattr(self, weight.name), 0.01, 100)


class Design(NamedTuple):
    coupler: LinearCoupler
    order: int
    crossover_rad_s: float
    gain_margin_db: float
    phase_margin_deg: float
    gamma: float | None = None  # the bound on the closed loop's H-infinity norm


def conventional(plant: Plant, gain_deg_per_m: float = 0.25, integral_rad_s: float = 0.05) -> Design:
    """The textbook coupler: proportional and integral action, and a lead."""
    s = control.tf("s")
    return _assess(plant, control.ss(-gain_deg_per_m * (1 + integral_rad_s / s) * (1 + 2.5 * s) / (1 + 0.5 * s)))


def h_infinity(plant: Plant, weights: Weights) -> Design:
    """Bisect for the least gamma that has a controller, and return the central controller a little above it.

    The bisection is done here because slycot's own, which `control.hinfsyn` uses, can run for ever.
    """
    problem = generalised_plant(plant, weights)
    low, high = _GAMMA_RANGE
    while high > 1.001 * low:
        gamma = (low * high) ** 0.5
        low, high = (gamma, high) if _central_controller(problem, gamma) is None else (low, gamma)
    controller = _central_controller(problem, _GAMMA_SLACK * high)
    if controller is None:
        raise InputError(f"the H-infinity design is ill-posed: no stabilising coupler has a norm under {high:,.0f}")
    return _assess(plant, controller)._replace(gamma=_GAMMA_SLACK * high)


def generalised_plant(plant: Plant, weights: Weights) -> control.StateSpace:
    """From the disturbance, the noise and the command, to d, the weighted effort and the measurement."""
    s = control.tf("s")
    drift = weights.disturbance_deg * (weights.integral_rad_s - LEAK_PER_S) / (s + LEAK_PER_S)
    effort = weights.effort_per_deg * (s + 1) / (0.1 * s + 1)
    blocks = [
        control.ss(_path(plant), inputs="pitch", outputs="d"),
        control.ss(drift, inputs="disturbance", outputs="drift"),
        control.ss([], [], [], [[1, weights.disturbance_deg]], inputs=["net", "disturbance"], outputs="pitch"),
        control.summing_junction(["command", "drift"], "net"),  # cancelling the drift costs no effort
        control.ss(effort, inputs="net", outputs="effort"),
        control.summing_junction(["d", "noise"], "measured"),
    ]
    return control.interconnect(blocks, inputs=["disturbance", "noise", "command"], outputs=["d", "effort", "measured"])


def _path(plant: Plant) -> control.StateSpace:
    """From the pitch command (deg) to d (m)."""
    a, b = plant.closed
    return control.ss(a, b[:, :1], np.eye(len(STATES))[STATES.index("d")], 0)


def _central_controller(problem: control.StateSpace, gamma: float) -> control.StateSpace | None:
    try:
        _, *matrices = slycot.sb10ad(problem.nstates, 3, 3, 1, 1, gamma, *control.ssdata(problem), job=4)
    except slycot.exceptions.SlycotArithmeticError:
        return None
    controller = control.ss(*matrices[:4])
    closed = problem.lft(controller)
    return controller if closed.poles().real.max() < 0 and control.linfnorm(closed)[0] <= gamma else None


def _assess(plant: Plant, controller: control.StateSpace) -> Design:
    loop = -controller * _path(plant)
    if control.feedback(loop).poles().real.max() >= 0:
        raise InputError("this coupler does not stabilise the glide")
    gain_margin, phase_margin_deg, _, crossover_rad_s = control.margin(control.frd(loop, np.logspace(-1.5, 1, 300)))
    a, b, c, d = control.ssdata(controller.sample(STEP_S, "bilinear"))
    coupler = LinearCoupler(np.block([[a, b], [c, d]]))
    return Design(coupler, len(a), float(crossover_rad_s), float(20 * np.log10(gain_margin)), float(phase_margin_deg))
