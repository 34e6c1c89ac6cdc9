"""The hand-designed laws around the coupler. The linear plant and the flying autoland share them.

Angles are in radians, and everything else is in metres and seconds.
"""

import math
from dataclasses import dataclass

from rnp_envs.envs.landing_flight import LANDING_HZ
from rnp_envs.flight.units import clip

STEP_S = 1 / LANDING_HZ


@dataclass(frozen=True)
class Autopilot:
    """The paper's basic autopilot: the elevator holds a pitch, and the throttle holds the airspeed."""

    elevator_per_pitch: float = 16.0
    elevator_per_pitch_integral: float = 3.0
    elevator_per_pitch_rate: float = 8.0
    pitch_per_speed: float = 0.004  # lowers the nose in a gust, so that the lift stays the same
    pitch_per_path: float = 1.0  # damps the path angle on the glide, which halves the swings of sink in turbulence
    throttle_per_speed: float = 0.05
    throttle_per_speed_integral: float = 0.005
    speed_per_wind: float = 0.2  # extra speed buys elevator for the gusts of a strong wind
    speed_per_gust: float = 1.5
    max_extra_speed_mps: float = 4.0
    extra_speed_below_m: float = 140.0  # which is past the stabilised-approach gate

    def extra_speed_mps(self, wind_mps: float, gust_mps: float, height_m: float) -> float:
        if height_m > self.extra_speed_below_m:
            return 0.0
        return min(self.speed_per_wind * wind_mps + self.speed_per_gust * gust_mps, self.max_extra_speed_mps)


@dataclass(frozen=True)
class Flare:
    """The exponential flare: the wanted sink rate falls in proportion to the height of the wheels."""

    time_constant_s: float = 3.5
    touchdown_sink_mps: float = 0.65
    lead_s: float = 1.5  # the path follows the pitch about this much later
    pitch_per_sink: float = 0.025
    float_from_m: float = 550.0  # past this distance from the threshold, the wanted sink grows
    sink_per_float: float = 0.004

    def sink_mps(self, height_m: float, distance_m: float) -> float:
        floated_m = max(distance_m - self.float_from_m, 0.0)
        return height_m / self.time_constant_s + self.touchdown_sink_mps + self.sink_per_float * floated_m

    def path_rad(self, wanted_sink_mps: float, sink_mps: float, airspeed_mps: float) -> float:
        """The pitch to command, less the trim's angle of attack."""
        slowing_mps2 = sink_mps / self.time_constant_s
        path_rad = (self.lead_s * slowing_mps2 - wanted_sink_mps) / airspeed_mps
        return path_rad + self.pitch_per_sink * (sink_mps - wanted_sink_mps)


@dataclass(frozen=True)
class Lateral:
    """Localizer tracking by bank, in a crab, and a decrab by rudder just before touchdown."""

    closing_time_s: float = 5.0
    closing_mps2: float = 1.6  # far out, close no faster than this much braking can stop
    bank_per_drift: float = 0.06
    max_bank_rad: float = math.radians(22.0)
    ground_bank_rad: float = math.radians(5.0)
    bank_per_height: float = math.radians(0.35)  # how the limit opens from the one to the other
    aileron_per_bank: float = 6.0
    aileron_per_roll_rate: float = 2.5
    decrab_height_m: float = 3.0
    rudder_per_heading: float = 10.0
    max_rudder: float = 0.45  # about 4 degrees of sideslip: the side force of more needs too much bank
    bank_per_rudder: float = 0.15

    def rudder(self, heading_error_rad: float, height_m: float) -> float:
        if height_m > self.decrab_height_m:
            return 0.0
        return clip(self.rudder_per_heading * heading_error_rad, -self.max_rudder, self.max_rudder)

    def bank_rad(self, offset_m: float, offset_rate_mps: float, height_m: float, rudder: float) -> float:
        gap_m = abs(offset_m)
        closing_mps = min(gap_m / self.closing_time_s, math.sqrt(2 * self.closing_mps2 * gap_m))
        drift_mps = offset_rate_mps + math.copysign(closing_mps, offset_m)
        limit_rad = min(self.ground_bank_rad + self.bank_per_height * height_m, self.max_bank_rad)
        return clip(self.bank_per_rudder * rudder - self.bank_per_drift * drift_mps, -limit_rad, limit_rad)

    def aileron(self, bank_error_rad: float, roll_rate_rad_s: float) -> float:
        return clip(self.aileron_per_bank * bank_error_rad - self.aileron_per_roll_rate * roll_rate_rad_s, -1.0, 1.0)
