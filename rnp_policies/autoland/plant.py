"""The linear, longitudinal plant on the glide slope: JSBSim's A320 with the basic autopilot closed around it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import expm

from rnp_envs.envs.landing_rules import Final
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09, LandingStart
from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.stock_model import linearise
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.flight.wind import Wind
from rnp_policies.autoland.couplers import SIGNALS, Array, Coupler, integrate
from rnp_policies.autoland.laws import STEP_S, Autopilot, Flare

STATES = ("u", "alpha", "theta", "q", "pitch_integral", "speed_integral", "d")
INPUTS = ("command_deg", "extra_elevator", "gust", "updraught")

# A linear quantity is a row of coefficients over the states and the inputs.
_ROWS = dict(zip(STATES + INPUTS, np.eye(len(STATES + INPUTS)), strict=True))
_AIRSPEED = _ROWS["u"] + _ROWS["gust"]


@dataclass(frozen=True)
class Disturbances:
    """What upsets a batch of runs. Each is a number, or an array that broadcasts to (steps, runs)."""

    command_deg: ArrayLike = 0.0  # added to the coupler's command
    elevator_share: ArrayLike = 0.0  # of the elevator's whole deflection, trim included
    gust_mps: ArrayLike = 0.0  # a headwind
    updraught_mps: ArrayLike = 0.0
    noise_m: ArrayLike = 0.0  # on the measurement of d


class Runs(NamedTuple):
    """A batch of runs down the slope, each array shaped (steps, runs, ...)."""

    d_m: Array
    signals: Array
    command_deg: Array

    @property
    def gaps_m(self) -> Array:
        """The paper's measure: the distance from the slope where the slope meets the ground."""
        return self.d_m[-1]


@dataclass(frozen=True, eq=False)
class Plant:
    """Small motions about a trimmed glide, in metres, seconds and radians.

    Attributes:
        a, b: The bare airframe. Its states are u, alpha, theta and q; its inputs, elevator and throttle.
        height_m: The height of the slope at the start of a run.
    """

    a: Array
    b: Array
    airspeed_mps: float
    glide_rad: float
    height_m: float
    trim_elevator: float
    autopilot: Autopilot = field(default_factory=Autopilot)

    @classmethod
    def from_jsbsim(
        cls,
        weight_lb: float = LandingStart.weight_lb,
        speed_kt: float | None = None,
        glide_angle_deg: float = 3.0,
        height_m: float = 450.0,
    ) -> Plant:
        """Linearise the A320 halfway down the slope to a runway at sea level."""
        require_number("glide_angle_deg", glide_angle_deg, 1, 6)
        require_number("height_m", height_m, 150, 1500)
        final = Final(replace(SAARBRUECKEN_09, elevation_ft=0.0, glide_angle_deg=glide_angle_deg))
        landing = LandingStart(weight_lb, speed_kt, height_ft=height_m / 2 / M_PER_FT)
        start = landing.on(final, Wind())
        trim = Aircraft(start, Wind(), np.random.default_rng(0), control_hz=1).trim
        landing.require_flare(trim.elevator)
        a, b = linearise(start)
        to_si = np.array([[M_PER_FT], [1.0], [1.0], [1.0]])
        airspeed_mps = start.airspeed_fps * M_PER_FT
        glide_rad = math.radians(glide_angle_deg)
        return cls(to_si * a / to_si.T, to_si * b, airspeed_mps, glide_rad, height_m, trim.elevator)

    def scaled(self, percent: float) -> Plant:
        """The paper's model error: every element of the airframe's A changes by `percent`."""
        return replace(self, a=self.a * (1 + percent / 100))

    @property
    def sink_mps(self) -> float:
        return self.airspeed_mps * math.sin(self.glide_rad)

    @property
    def steps(self) -> int:
        return round(self.height_m / self.sink_mps / STEP_S)

    @cached_property
    def closed(self) -> tuple[Array, Array]:
        """A and B of the closed autopilot loops, over `STATES` and `INPUTS`."""
        gains = self.autopilot
        row = _ROWS
        throttle = -gains.throttle_per_speed * _AIRSPEED - gains.throttle_per_speed_integral * row["speed_integral"]
        motion = (_AIRSPEED, row["alpha"], row["theta"], row["q"])
        airframe = self.a @ motion + self.b @ np.array((self._elevator + row["extra_elevator"], throttle))
        rates = np.vstack((airframe, self._pitch_error, _AIRSPEED, self.airspeed_mps * self._gamma))
        return rates[:, : len(STATES)], rates[:, len(STATES) :]

    @cached_property
    def _gamma(self) -> Array:
        return _ROWS["theta"] - _ROWS["alpha"] + _ROWS["updraught"] / self.airspeed_mps

    @cached_property
    def _pitch_error(self) -> Array:
        damping = self.autopilot.pitch_per_speed * _AIRSPEED + self.autopilot.pitch_per_path * self._gamma
        return math.radians(1) * _ROWS["command_deg"] - damping - _ROWS["theta"]

    @cached_property
    def _elevator(self) -> Array:
        gains = self.autopilot
        return (
            gains.elevator_per_pitch_rate * _ROWS["q"]
            - gains.elevator_per_pitch * self._pitch_error
            - gains.elevator_per_pitch_integral * _ROWS["pitch_integral"]
        )

    @cached_property
    def _transition(self) -> Array:
        """What turns the states and the held inputs into the same, one step later."""
        return expm(STEP_S * np.pad(np.hstack(self.closed), ((0, len(INPUTS)), (0, 0)))).T

    def glide(self, coupler: Coupler, d0_m: ArrayLike, disturbances: Disturbances | None = None) -> Runs:
        """Fly one run from each initial offset until the slope meets the ground."""
        first_m = np.atleast_1d(np.asarray(d0_m, np.float64))
        shape = (self.steps + 1, len(first_m))
        jostle_deg, share, gust_mps, updraught_mps, noise_m = (
            np.broadcast_to(series, shape) for series in vars(disturbances or Disturbances()).values()
        )
        runs = Runs(np.empty(shape), np.empty((*shape, len(SIGNALS))), np.empty(shape))
        values = np.outer(first_m, _ROWS["d"])
        *_, d_m, command_deg, extra_elevator, gust, updraught = values.T  # views of its columns
        integral = np.zeros(len(first_m))
        memory = None
        for step, signals in enumerate(runs.signals):
            gust[:] = gust_mps[step]
            updraught[:] = updraught_mps[step]
            measured_m = d_m + noise_m[step]
            signals.T[:] = values @ _AIRSPEED, values @ self._gamma, measured_m, first_m, integral
            runs.command_deg[step], memory = coupler.command(signals, memory)
            runs.d_m[step] = d_m
            integral = integrate(integral, measured_m)
            command_deg[:] = runs.command_deg[step] + jostle_deg[step]
            extra_elevator[:] = share[step] * (self.trim_elevator + values @ self._elevator)
            values[:] = values @ self._transition
        return runs

    def flare(self, law: Flare, crossing_m: float = 12.6) -> tuple[float, float]:
        """The distance and the sink rate at touchdown, if the wheels cross the threshold `crossing_m` high."""
        plant = replace(self, autopilot=replace(self.autopilot, pitch_per_path=0.0))  # the flare has its own damping
        first_m = law.time_constant_s * (self.sink_mps - law.touchdown_sink_mps)
        values = np.zeros(len(_ROWS))
        for time_s in np.arange(0, 60, STEP_S):
            height_m = first_m - self.sink_mps * time_s + values @ _ROWS["d"]
            distance_m = (crossing_m - first_m) / math.tan(self.glide_rad) + self.airspeed_mps * time_s
            sink_mps = self.sink_mps - self.airspeed_mps * float(values @ self._gamma)
            if height_m <= 0:
                return float(distance_m), sink_mps
            path_rad = law.path_rad(law.sink_mps(height_m, distance_m), sink_mps, self.airspeed_mps)
            values[len(STATES)] = math.degrees(path_rad + self.glide_rad)
            values = values @ plant._transition
        raise InputError("this flare does not touch down within a minute")
