"""The classical pilot. In the paper's aircraft it is the paper's five PID loops (Figs. 10 and 11): heading to roll to
aileron, altitude to pitch to elevator, and airspeed to throttle. In the others, fly-by-wire leaves it three gains."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from rnp_envs.features import Law
from rnp_envs.flight.units import GRAVITY_FPS2, clip, true_airspeed_fps
from rnp_envs.pilot.cockpit import PILOT_HZ
from rnp_envs.pilot.fleet_cockpit import FLEET_LAYOUT, PILOT_AUTHORITY
from rnp_envs.pilot.stock_cockpit import CLIMB_LIMITS_FPS, PILOT_LAYOUT, TURN_BANK_DEG

REFERENCE_FPS = 450.0  # the outer loops' gains hold as written at this true airspeed, and are scaled to others

_BANK_GAIN_PER_S = 0.8
_CLIMB_GAIN_PER_S = 0.6
_SPEED_GAIN_PER_S = 0.08


class Pid(NamedTuple):
    """One loop's gains: on the error, on its integral over seconds, and on its rate per second."""

    p: float
    i: float
    d: float

    def times(self, factor: float) -> Pid:
        return Pid(self.p * factor, self.i * factor, self.d * factor)

    def step(self, error: float, rate: float, integral: float, low: float, high: float) -> tuple[float, float]:
        """The output, within its limits, and the new integral term, which waits while the output is at a limit."""
        output = self.p * error + integral + self.d * rate
        if output > high:
            return high, integral + self.i * min(error, 0.0) / PILOT_HZ
        if output < low:
            return low, integral + self.i * max(error, 0.0) / PILOT_HZ
        return output, integral + self.i * error / PILOT_HZ


@dataclass(frozen=True)
class PidGains:
    """The five loops. Each opposes its error, so all gains are positive.

    Attributes:
        heading: Degrees of bank per degree.
        roll: Aileron action per degree.
        altitude: Degrees of pitch per foot.
        pitch: Elevator action per degree.
        speed: Throttle action per ft/s.
        trim_s: The time constant of the estimate of the pitch that flies level, which the altitude loop adds to.
        gust_s: The time constant with which the speed loop comes to believe a change of airspeed that no acceleration
            explains. It keeps gusts off the throttle, and adds no lag in calm air.
    """

    heading: Pid
    roll: Pid
    altitude: Pid
    pitch: Pid
    speed: Pid
    trim_s: float
    gust_s: float


# From `python -m experiments.tune_pid`
TUNED_GAINS = PidGains(
    heading=Pid(9.637, 0.003027, 0.3763),
    roll=Pid(0.04317, 0.001517, 0.01863),
    altitude=Pid(0.08273, 0.001292, 0.07931),
    pitch=Pid(0.4126, 0.01032, 0.08867),
    speed=Pid(0.1545, 0.01689, 0.0764),
    trim_s=0.5895,
    gust_s=2.788,
)

# Table 5 gives neither units nor signs. This reads it in radians, seconds and ft/s, with surfaces from -1 to 1 and a
# throttle from 0 to 1. The altitude loop is read in milliradians per foot, since in degrees per foot or per metre it
# never settles. The paper has neither filter. The divisors are how far one action moves each control at its start.
PAPER_GAINS = PidGains(
    heading=Pid(2.7, 0.17, 1.1),
    roll=Pid(1.3, 0.19, 1.9).times(math.radians(1) / 0.5),
    altitude=Pid(2.7, 0.0, 3.0).times(math.degrees(0.001)),
    pitch=Pid(2.9, 0.13, 0.3).times(math.radians(1) / 0.34),
    speed=Pid(2.1, 0.15, 5.0).times(1 / 0.5),
    trim_s=math.inf,
    gust_s=0.0,
)


class _Memory(NamedTuple):
    """The loops' integral terms, the pitch that flies level, and the airspeed without its gusts."""

    heading: float
    roll: float
    altitude: float
    pitch: float
    speed: float
    level_pitch_deg: float
    steady_fps: float


@dataclass(frozen=True)
class PidPilot(Law):
    """A classical pilot that sees what the learned one sees and moves what it moves. It leaves the rudder alone."""

    gains: PidGains = TUNED_GAINS

    role = "pilot"
    layouts = (PILOT_LAYOUT, FLEET_LAYOUT)
    needs = (
        f"the PID pilot takes the default observation, of {len(PILOT_LAYOUT.names)} features in the paper's aircraft"
    )

    def act(self, seen: dict[str, float], memory: Any) -> tuple[tuple[float, ...], Any]:
        if "last_thrust" in seen:
            return _fleet_action(seen), None
        return self._five_loops(seen, memory)

    def _five_loops(self, seen: dict[str, float], memory: _Memory | None) -> tuple[tuple[float, ...], _Memory]:
        gains = self.gains
        airspeed_fps = true_airspeed_fps(seen["calibrated_over_220_kt"] + 220, seen["altitude_over_5000_ft"] + 5000)
        speed_ratio = airspeed_fps / REFERENCE_FPS
        deg_per_fps = math.degrees(1 / airspeed_fps)
        level_pitch_deg = seen["pitch_deg"] - seen["climb_fps"] * deg_per_fps
        if memory is None:  # take over without a jolt
            memory = _Memory(0.0, 0.0, 0.0, 0.0, seen["last_throttle"], level_pitch_deg, airspeed_fps)
        level_pitch_deg = _lag(memory.level_pitch_deg, level_pitch_deg, gains.trim_s)
        steady_fps = _lag(memory.steady_fps + seen["acceleration_fps2"] / PILOT_HZ, airspeed_fps, gains.gust_s)

        # Every D term acts on a measured rate, so a step in a target gives it no kick.
        bank_rad = math.radians(seen["bank_deg"])
        sin = math.sin(bank_rad)
        cos = math.cos(bank_rad)
        nose_up_deg_s = math.degrees(seen["pitch_rate_rad_s"])
        nose_right_deg_s = math.degrees(seen["yaw_rate_rad_s"])
        turn_deg_s = nose_up_deg_s * sin + nose_right_deg_s * cos
        pitch_deg_s = nose_up_deg_s * cos - nose_right_deg_s * sin

        bank_deg, heading = gains.heading.step(
            seen["heading_error_deg"] * speed_ratio,
            -turn_deg_s * speed_ratio,
            memory.heading,
            -TURN_BANK_DEG,
            TURN_BANK_DEG,
        )
        aileron, roll = gains.roll.step(
            bank_deg - seen["bank_deg"], -math.degrees(seen["roll_rate_rad_s"]), memory.roll, -1.0, 1.0
        )

        target_climb_fps = seen["target_climb_fps"]
        lowest_fps, highest_fps = CLIMB_LIMITS_FPS
        correction_deg, altitude = gains.altitude.step(
            seen["altitude_error_ft"] / speed_ratio,
            (target_climb_fps - seen["climb_fps"]) / speed_ratio,
            memory.altitude,
            (lowest_fps - target_climb_fps) * deg_per_fps,
            (highest_fps - target_climb_fps) * deg_per_fps,
        )
        pitch_deg = level_pitch_deg + target_climb_fps * deg_per_fps + correction_deg
        nose_up, pitch = gains.pitch.step(pitch_deg - seen["pitch_deg"], -pitch_deg_s, memory.pitch, -1.0, 1.0)

        throttle, speed = gains.speed.step(
            seen["airspeed_error_fps"] + airspeed_fps - steady_fps, -seen["acceleration_fps2"], memory.speed, -1.0, 1.0
        )
        memory = _Memory(heading, roll, altitude, pitch, speed, level_pitch_deg, steady_fps)
        return (-nose_up, aileron, 0.0, throttle), memory


def _fleet_action(seen: dict[str, float]) -> tuple[float, ...]:
    load_g = _CLIMB_GAIN_PER_S * seen["climb_gap_fps"] / GRAVITY_FPS2
    acceleration_g = _SPEED_GAIN_PER_S * seen["airspeed_error_fps"] / GRAVITY_FPS2
    return (
        clip(-load_g / PILOT_AUTHORITY.load_g, -1.0, 1.0),
        clip(_BANK_GAIN_PER_S * seen["bank_gap_deg"] / PILOT_AUTHORITY.roll_rate_deg_s, -1.0, 1.0),
        clip(acceleration_g / PILOT_AUTHORITY.acceleration_g, -1.0, 1.0),
    )


def _lag(estimate: float, measured: float, time_constant_s: float) -> float:
    kept = math.exp(-1 / (PILOT_HZ * time_constant_s)) if time_constant_s else 0.0
    return measured + kept * (estimate - measured)
