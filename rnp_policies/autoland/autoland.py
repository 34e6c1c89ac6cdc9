"""The policy that lands: a glide-slope coupler, the flare, localizer tracking and the decrab."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rnp_envs.envs.landing_flight import FLEET_LANDING_LAYOUT, STOCK_LANDING_LAYOUT
from rnp_envs.errors import InputError
from rnp_envs.features import Law
from rnp_envs.flight.units import clip
from rnp_envs.policy import read_arrays, write_arrays
from rnp_policies.autoland import fleet_laws
from rnp_policies.autoland.couplers import Array, Coupler, coupler_from, integrate
from rnp_policies.autoland.laws import STEP_S, Autopilot, Flare, Lateral

KIND = "autoland"

_CAPTURE_SHARE = 0.75  # of the way to the ground
_PITCH_PER_LOAD = 0.2  # rad of alpha for one more g
_MOST_COMPENSATED_BANK_RAD = 0.6
_WIND_AVERAGE_S = 8.0


@dataclass(slots=True)
class Memory:
    """What the autoland remembers of one flight."""

    first_error_m: float
    first_distance_m: float
    capture_m: float  # the length over which the first error is faded out
    wind_mps: float  # a running mean of the wind's speed
    gust_mps: float = 0.0  # and of its distance from that mean
    path_integral: float = 0.0
    pitch_integral: float = 0.0
    speed_integral: float = 0.0
    coupler: Array | None = None
    flaring: bool = False


@dataclass(frozen=True, eq=False)
class Autoland(Law):
    """Lands every type. Only a network coupler is learned; the laws around it are designed by hand.

    Attributes:
        flare: None follows the glide path into the ground, as the paper's tests do.
        smooth_capture: Join the path along a gentle curve. Otherwise the coupler gets the whole first error as a step.
        capture_lead: The share of that curve's rate that bypasses the coupler. At 0 the coupler alone closes the error.
        about: How the coupler was made, as plain JSON values.
    """

    coupler: Coupler
    autopilot: Autopilot = field(default_factory=Autopilot)
    flare: Flare | None = field(default_factory=Flare)
    lateral: Lateral = field(default_factory=Lateral)
    smooth_capture: bool = True
    capture_lead: float = 0.0
    about: dict[str, Any] = field(default_factory=dict)

    role = "autoland"
    layouts = (STOCK_LANDING_LAYOUT, FLEET_LANDING_LAYOUT)
    needs = f"the autoland flies RNP/Landing-v0, which by default has {len(STOCK_LANDING_LAYOUT.names)} features"

    def act(self, seen: dict[str, float], memory: Memory | None) -> tuple[tuple[float, ...], Memory]:
        """The memory is updated in place."""
        memory = memory or self._begin(seen)
        if "trim_elevator" in seen:
            return self._surfaces(seen, memory), memory
        speed_share = seen["airspeed_mps"] / fleet_laws.DESIGN_SPEED_MPS  # a slow type would land on its nose wheel
        speed_error_mps = seen["steady_speed_error_mps"] - speed_share * self._extra_speed_mps(seen, memory)
        wanted_sink_mps = self._flare_sink_mps(seen, memory)
        if self.flare and wanted_sink_mps is not None:
            return fleet_laws.flare(seen, wanted_sink_mps, self.flare.time_constant_s, speed_error_mps), memory
        command_deg, _, lead_mps = self._couple(seen, memory, fleet_laws.DESIGN_SPEED_MPS)
        path_rad = math.radians(command_deg) / (1 + self.autopilot.pitch_per_path)  # as the basic autopilot settles
        return fleet_laws.glide(seen, lead_mps + fleet_laws.DESIGN_SPEED_MPS * path_rad, speed_error_mps), memory

    def _surfaces(self, seen: dict[str, float], memory: Memory) -> tuple[float, ...]:
        """For the paper's aircraft, which has no fly-by-wire."""
        height_m = seen["wheel_height_m"]
        rudder = self.lateral.rudder(math.radians(seen["heading_error_deg"]), height_m)
        bank_rad = self.lateral.bank_rad(seen["offset_m"], seen["offset_rate_mps"], height_m, rudder)
        aileron = self.lateral.aileron(bank_rad - math.radians(seen["bank_deg"]), seen["roll_rate_rad_s"])
        elevator = self._elevator(self._path_rad(seen, memory), seen, memory)
        return clip(elevator, -1.0, 1.0), aileron, rudder, 2 * self._throttle(seen, memory) - 1

    def _begin(self, seen: dict[str, float]) -> Memory:
        slope = (seen["path_error_rate_mps"] - seen["climb_mps"]) / max(seen["ground_speed_mps"], 1.0)
        to_ground_m = (seen["wheel_height_m"] - seen["path_error_m"]) / max(slope, 0.01)
        return Memory(seen["path_error_m"], seen["distance_m"], max(_CAPTURE_SHARE * to_ground_m, 1.0), _wind_mps(seen))

    def _path_rad(self, seen: dict[str, float], memory: Memory) -> float:
        """The path angle to ask of the autopilot: the flare's, or the slope's and the coupler's correction."""
        airspeed_mps = max(seen["airspeed_mps"], 1.0)
        sink_mps = -seen["climb_mps"]
        slope_sink_mps = seen["path_error_rate_mps"] + sink_mps
        wanted_sink_mps = self._flare_sink_mps(seen, memory)
        if self.flare and wanted_sink_mps is not None:
            return self.flare.path_rad(wanted_sink_mps, sink_mps, airspeed_mps)
        command_deg, gamma_rad, lead_mps = self._couple(seen, memory, airspeed_mps)
        correction_rad = math.radians(command_deg) - self.autopilot.pitch_per_path * gamma_rad
        return (lead_mps - slope_sink_mps) / airspeed_mps + correction_rad

    def _flare_sink_mps(self, seen: dict[str, float], memory: Memory) -> float | None:
        """The sink rate that the flare wants, once it has begun."""
        if self.flare is None:
            return None
        wanted_mps = self.flare.sink_mps(seen["wheel_height_m"], seen["distance_m"])
        sink_mps = -seen["climb_mps"]
        memory.flaring = memory.flaring or wanted_mps < max(seen["path_error_rate_mps"] + sink_mps, sink_mps)
        return wanted_mps if memory.flaring else None

    def _couple(self, seen: dict[str, float], memory: Memory, airspeed_mps: float) -> tuple[float, float, float]:
        """The coupler's pitch command in degrees, the path angle that it was shown, and the climb that bypasses it."""
        aim_m, aim_rate_mps = _capture(seen, memory) if self.smooth_capture else (0.0, 0.0)
        lead_mps = self.capture_lead * aim_rate_mps
        d_m = seen["path_error_m"] - aim_m
        gamma_rad = (seen["path_error_rate_mps"] - lead_mps) / airspeed_mps
        d0_m = 0.0 if self.smooth_capture else memory.first_error_m
        signals = np.array((seen["speed_error_mps"], gamma_rad, d_m, d0_m, memory.path_integral))
        command_deg, memory.coupler = self.coupler.command(signals, memory.coupler)
        memory.path_integral = integrate(memory.path_integral, d_m)
        return float(command_deg), gamma_rad, lead_mps

    def _elevator(self, path_rad: float, seen: dict[str, float], memory: Memory) -> float:
        gains = self.autopilot
        bank_rad = math.radians(seen["bank_deg"])
        load_g = 1 / math.cos(clip(bank_rad, -_MOST_COMPENSATED_BANK_RAD, _MOST_COMPENSATED_BANK_RAD))
        turn_rad = _PITCH_PER_LOAD * (load_g - 1)
        lift_rad = turn_rad - gains.pitch_per_speed * seen["speed_error_mps"]
        error_rad = path_rad + lift_rad + math.radians(seen["trim_alpha_deg"] - seen["pitch_deg"])
        pitching_rad_s = seen["pitch_rate_rad_s"] * math.cos(bank_rad) - seen["yaw_rate_rad_s"] * math.sin(bank_rad)
        wanted = (
            gains.elevator_per_pitch_rate * pitching_rad_s
            - gains.elevator_per_pitch * error_rad
            - gains.elevator_per_pitch_integral * memory.pitch_integral
        )
        elevator = clip(wanted, -1.0 - seen["trim_elevator"], 1.0)
        if elevator == wanted:
            memory.pitch_integral += STEP_S * error_rad
        return elevator

    def _extra_speed_mps(self, seen: dict[str, float], memory: Memory) -> float:
        gust_mps = _wind_mps(seen) - memory.wind_mps
        memory.wind_mps += gust_mps * STEP_S / _WIND_AVERAGE_S
        memory.gust_mps += (abs(gust_mps) - memory.gust_mps) * STEP_S / _WIND_AVERAGE_S
        return self.autopilot.extra_speed_mps(memory.wind_mps, memory.gust_mps, seen["wheel_height_m"])

    def _throttle(self, seen: dict[str, float], memory: Memory) -> float:
        gains = self.autopilot
        error_mps = seen["speed_error_mps"] - self._extra_speed_mps(seen, memory)
        correction = gains.throttle_per_speed * error_mps + gains.throttle_per_speed_integral * memory.speed_integral
        wanted = seen["trim_throttle"] - correction
        if 0.0 < wanted < 1.0:
            memory.speed_integral += STEP_S * error_mps
        return clip(wanted, 0.0, 1.0)

    def save(self, path: Path) -> None:
        laws = {name: asdict(law) for name in _LAWS if (law := getattr(self, name))}
        header = {
            "kind": KIND,
            "features": self.features,
            "smooth_capture": self.smooth_capture,
            "capture_lead": self.capture_lead,
        }
        write_arrays(path, header | laws | {"about": self.about}, self.coupler.arrays())

    @classmethod
    def load(cls, path: Path | str) -> Autoland:
        """Read an autoland's `policy.npz`, or the one in a run's folder."""
        header, arrays = read_arrays(Path(path))
        try:
            if header["kind"] != KIND or tuple(header["features"]) != STOCK_LANDING_LAYOUT.names:
                raise ValueError("another kind of policy")
            laws: dict[str, Any] = {name: law(**header[name]) for name, law in _LAWS.items() if name in header}
            laws |= {"flare": laws.get("flare"), "smooth_capture": header["smooth_capture"]}
            laws["capture_lead"] = header.get("capture_lead", 1.0)  # version 1 has no such field, and a full lead
            autoland = cls(coupler_from(arrays), **laws, about=header["about"])
            autoland.predict(np.full(len(STOCK_LANDING_LAYOUT.names), 0.5, np.float32))
        except ArithmeticError, IndexError, KeyError, TypeError, ValueError:
            raise InputError(f"{path} does not hold an autoland for RNP/Landing-v0") from None
        return autoland


_LAWS = {"autopilot": Autopilot, "flare": Flare, "lateral": Lateral}


def _capture(seen: dict[str, float], memory: Memory) -> tuple[float, float]:
    """The height above the path to aim for, and its rate: half a cosine wave from the first error down to none."""
    phase_rad = math.pi * clip((seen["distance_m"] - memory.first_distance_m) / memory.capture_m, 0.0, 1.0)
    phase_rate_rad_s = math.pi * seen["ground_speed_mps"] / memory.capture_m
    half_m = memory.first_error_m / 2
    return half_m * (1 + math.cos(phase_rad)), -half_m * math.sin(phase_rad) * phase_rate_rad_s


def _wind_mps(seen: dict[str, float]) -> float:
    heading_rad = math.radians(seen["heading_error_deg"] + seen["sideslip_deg"])
    airspeed_mps = seen["airspeed_mps"]
    along_mps = seen["ground_speed_mps"] - airspeed_mps * math.cos(heading_rad)
    return math.hypot(along_mps, seen["offset_rate_mps"] - airspeed_mps * math.sin(heading_rad))
