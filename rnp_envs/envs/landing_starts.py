"""How a landing begins: its wind, its weight and speed, and its place on the final."""

import math
from dataclasses import dataclass

import numpy as np

from rnp_envs.envs.landing_rules import Final
from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import STANDARD, Atmosphere
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.state import Start, State
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.flight.wind import Wind
from rnp_envs.procedures.procedure import Runway

SAARBRUECKEN_09 = Runway("RW09", 49.214210, 7.097039, elevation_ft=1022.0, heading_deg=87.4, length_ft=6476.0)

MAX_HEADWIND_KT = 25.0
MAX_TAILWIND_KT = 10.0
MAX_CROSSWIND_KT = 15.0
MIN_HEIGHT_FT = 100.0
MAX_HEIGHT_FT = 5000.0
MAX_OFFSET_M = 1000.0  # beyond either of these, an aircraft has left the final
MAX_PATH_ERROR_M = 300.0
_SPEED_SHARES = (0.645, 1.13)  # of the reference speed: what may be asked for
_MAX_TRIM_ELEVATOR = 0.82  # of its nose-up travel; the flare needs the rest


def runway_wind(runway: Runway, headwind_kt: float, crosswind_kt: float) -> Wind:
    """A wind reported at 10 m, with its turbulence. A positive crosswind blows from the right."""
    require_number("headwind_kt", headwind_kt, -40, 40)
    require_number("crosswind_kt", crosswind_kt, -40, 40)
    from_deg = runway.heading_deg + math.degrees(math.atan2(crosswind_kt, headwind_kt))
    return Wind.reported(math.hypot(headwind_kt, crosswind_kt), from_deg % 360)


def draw_wind_components(rng: np.random.Generator) -> dict[str, float]:
    return {
        "headwind_kt": rng.uniform(-MAX_TAILWIND_KT, MAX_HEADWIND_KT),
        "crosswind_kt": rng.uniform(-MAX_CROSSWIND_KT, MAX_CROSSWIND_KT),
    }


@dataclass(frozen=True)
class LandingStart:
    """A place on the final, with the flaps and the gear down.

    Attributes:
        speed_kt: The calibrated speed to hold. None chooses it by weight.
        height_ft: The height of the glide path at the start, above the threshold.
        path_error_m, offset_m, track_error_deg: Above the path, right of the centreline, and turned to the right.
    """

    weight_lb: float = 121_000.0
    speed_kt: float | None = None
    height_ft: float = 1000.0
    path_error_m: float = 0.0
    offset_m: float = 0.0
    track_error_deg: float = 0.0
    aircraft: AircraftType = PAPER

    def __post_init__(self) -> None:
        require_number("weight_lb", self.weight_lb, *self.aircraft.flying_weights_lb)
        require_number(
            "speed_kt",
            self.calibrated_kt,
            *(round(share * self.aircraft.reference_speed_kt) for share in _SPEED_SHARES),
        )
        require_number("height_ft", self.height_ft, MIN_HEIGHT_FT, MAX_HEIGHT_FT)
        lowest_m = max(-MAX_PATH_ERROR_M, (MIN_HEIGHT_FT - self.height_ft) * M_PER_FT)
        require_number("path_error_m", self.path_error_m, lowest_m, MAX_PATH_ERROR_M)
        require_number("offset_m", self.offset_m, -MAX_OFFSET_M, MAX_OFFSET_M)
        require_number("track_error_deg", self.track_error_deg, -45, 45)

    @property
    def calibrated_kt(self) -> float:
        return self.aircraft.approach_speed_kt(self.weight_lb) if self.speed_kt is None else self.speed_kt

    @classmethod
    def drawn(cls, rng: np.random.Generator, aircraft: AircraftType, **given: float) -> LandingStart:
        """A random start, but for the fields given. A lower start has smaller offsets."""
        height_ft = given.get("height_ft", cls.height_ft)
        require_number("height_ft", height_ft, MIN_HEIGHT_FT, MAX_HEIGHT_FT)
        share = min((height_ft - MIN_HEIGHT_FT) / (cls.height_ft - MIN_HEIGHT_FT), 1.0)
        drawn = {
            "weight_lb": rng.uniform(aircraft.min_weight_lb, aircraft.max_landing_weight_lb),
            "path_error_m": share * rng.uniform(-30, 30),
            "offset_m": share * rng.uniform(-100, 100),
            "track_error_deg": share * rng.uniform(-5, 5),
        }
        return cls(aircraft=aircraft, **drawn | given)

    @classmethod
    def abeam(cls, state: State, final: Final, aircraft: AircraftType, speed_kt: float | None = None) -> LandingStart:
        """The start that is at the same place as a flight in progress."""
        if not (isinstance(state, State) and np.isfinite(state).all()):
            raise InputError("the reset option state must be a State of finite numbers")
        distance_m, offset_m, path_error_m = final.locate(state)
        height_ft = final.path_height_m(distance_m) / M_PER_FT
        weight_lb = max(state.weight_lb, aircraft.flying_weights_lb[0])  # it may have burned its reserve
        try:
            return cls(weight_lb, speed_kt, height_ft, path_error_m, offset_m, aircraft=aircraft)
        except InputError as error:
            raise InputError(f"this state cannot begin a landing on {final.runway.name}: {error}") from None

    def on(self, final: Final, wind: Wind, atmosphere: Atmosphere = STANDARD) -> Start:
        """The trimmed flight that parallels the glide path here, crabbed into the wind."""
        runway = final.runway
        height_ft = self.height_ft + self.path_error_m / M_PER_FT
        altitude_ft = runway.elevation_ft + height_ft
        airspeed_fps = atmosphere.true_airspeed_fps(self.calibrated_kt, atmosphere.indicated_ft(altitude_ft))
        track_deg = runway.heading_deg + self.track_error_deg
        wind_fps = complex(*wind.steady_fps(height_ft)) * np.exp(-1j * math.radians(track_deg))  # along and across
        crab_rad = math.asin(-wind_fps.imag / airspeed_fps)
        return Start(
            *final.lat_lon_deg(final.distance_m(self.height_ft * M_PER_FT), self.offset_m),
            altitude_ft=altitude_ft,
            airspeed_fps=airspeed_fps,
            heading_deg=track_deg + math.degrees(crab_rad),
            climb_fps=-final.slope * (airspeed_fps * math.cos(crab_rad) / math.hypot(1, final.slope) + wind_fps.real),
            terrain_ft=runway.elevation_ft,
            weight_lb=self.weight_lb,
            flaps_down=self.aircraft.landing_stage,
            gear_down=True,
            aircraft=self.aircraft,
            atmosphere=atmosphere,
        )

    def require_flare(self, trim_elevator: float) -> None:
        if self.aircraft.is_stock and -trim_elevator > _MAX_TRIM_ELEVATOR:
            raise InputError(
                f"the A320 cannot flare at {self.calibrated_kt:.0f} kt and {self.weight_lb:,.0f} lb: the glide alone "
                f"takes {-trim_elevator:.0%} of its elevator, over the {_MAX_TRIM_ELEVATOR:.0%} allowed; "
                "fly faster or lighter"
            )
