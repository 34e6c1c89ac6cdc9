"""Where a flight starts, its state at any moment, and its controls."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rnp_envs.errors import require_number
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import STANDARD, Atmosphere
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.units import GRAVITY_FPS2


class State(NamedTuple):
    time_s: float
    lat_deg: float
    lon_deg: float
    altitude_ft: float  # above sea level
    airspeed_fps: float  # true
    calibrated_kt: float
    north_fps: float  # over the ground
    east_fps: float
    climb_fps: float
    heading_deg: float
    bank_deg: float
    pitch_deg: float
    roll_rate_rad_s: float
    pitch_rate_rad_s: float
    yaw_rate_rad_s: float
    alpha_deg: float
    sideslip_deg: float
    weight_lb: float
    drag_lb: float
    n2_percent: float  # 60 at idle, 100 at climb power
    flaps_deg: float
    gear: float  # 0 up, 1 down
    stage: float  # of the flaps; between two while they move
    speedbrake: float  # 0 in, 1 out
    thrust_lb: float  # all engines
    fuel_flow_lb_s: float
    fuel_used_lb: float

    @property
    def ground_speed_fps(self) -> float:
        return math.hypot(self.north_fps, self.east_fps)

    @property
    def track_deg(self) -> float:
        return math.degrees(math.atan2(self.east_fps, self.north_fps)) % 360

    @property
    def acceleration_fps2(self) -> float:
        """Along the flight path, from the forces, so free of gusts."""
        return GRAVITY_FPS2 * ((self.thrust_lb - self.drag_lb) / self.weight_lb - self.climb_fps / self.airspeed_fps)

    def info(self) -> dict[str, float]:
        """What every env reports at every step."""
        return {
            "time_s": self.time_s,
            "lat_deg": self.lat_deg,
            "lon_deg": self.lon_deg,
            "altitude_ft": self.altitude_ft,
            "airspeed_fps": self.airspeed_fps,
            "heading_deg": self.heading_deg,
            "bank_deg": self.bank_deg,
            "thrust_lb": self.thrust_lb,
            "fuel_used_lb": self.fuel_used_lb,
        }


IDLE_N2_PERCENT = 60.0
N2_SPAN_PERCENT = 40.0


class Controls(NamedTuple):
    elevator: float  # -1 to 1, positive pitches down
    aileron: float  # -1 to 1, positive rolls right
    rudder: float  # -1 to 1, positive yaws left
    throttle: float  # 0 at idle, 1 at climb power


class Levers(NamedTuple):
    """The configuration that is selected. The surfaces take their time to follow."""

    stage: int = 0
    gear_down: bool = False
    speedbrake: float = 0.0


@dataclass(frozen=True)
class Start:
    """Where a flight begins, trimmed and with its wings level. The defaults are the paper's Table 3.

    Attributes:
        flaps_down: How many stages of flap are down. The paper's aircraft has one.
    """

    lat_deg: float = 49.392057
    lon_deg: float = 7.057191
    altitude_ft: float = 5000.0  # true
    airspeed_fps: float = 450.0  # true
    heading_deg: float = 100.0
    climb_fps: float = 0.0
    terrain_ft: float = 1022.0
    weight_lb: float = PAPER.default_weight_lb
    flaps_down: int = 0
    gear_down: bool = False
    aircraft: AircraftType = PAPER
    atmosphere: Atmosphere = STANDARD

    def __post_init__(self) -> None:
        require_number("altitude_ft", self.altitude_ft, self.terrain_ft, 36_000)
        require_number("airspeed_fps", self.airspeed_fps, 50, 900)
        require_number("heading_deg", self.heading_deg)
        require_number("weight_lb", self.weight_lb, *self.aircraft.flying_weights_lb)
