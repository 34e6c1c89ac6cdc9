"""What a procedure is, whichever file it came from. Bearings are true; speeds in knots are calibrated."""

from dataclasses import dataclass
from typing import Literal

Segment = Literal["initial", "intermediate", "final"]


@dataclass(frozen=True)
class Fix:
    """A named point and the constraints on crossing it. An "at" constraint has equal bounds."""

    name: str
    lat_deg: float
    lon_deg: float
    min_altitude_ft: float | None = None
    max_altitude_ft: float | None = None
    min_speed_kt: float | None = None
    max_speed_kt: float | None = None


@dataclass(frozen=True)
class Arc:
    """The circle of a radius-to-fix (RF) leg."""

    centre_lat_deg: float
    centre_lon_deg: float
    radius_nm: float
    turn: Literal["left", "right"]


@dataclass(frozen=True)
class Leg:
    """The way from the previous fix to `fix`: a geodesic, or an arc."""

    fix: Fix
    segment: Segment
    rnp_nm: float
    arc: Arc | None = None


@dataclass(frozen=True)
class Runway:
    """A landing threshold, and the vertical path that leads down to it."""

    name: str
    lat_deg: float
    lon_deg: float
    elevation_ft: float
    heading_deg: float
    length_ft: float  # available for landing, from the threshold
    width_ft: float = 148.0
    glide_angle_deg: float = 3.0
    crossing_height_ft: float = 50.0


@dataclass(frozen=True)
class Entry:
    """The state at the first fix. What is left out is chosen to suit the procedure."""

    altitude_ft: float | None = None
    airspeed_fps: float | None = None  # true
    heading_deg: float | None = None


@dataclass(frozen=True)
class Limits:
    """What a compliant flight keeps to, besides each leg's RNP. A limit of None is not applied."""

    bank_deg: float = 30.0
    altitude_tolerance_ft: float = 75.0  # on a fix's altitude constraint
    speed_tolerance_kt: float = 5.0  # on a fix's speed constraint
    vertical_path_ft: float = 75.0  # either side of the glide path, on final

    # The stabilised-approach gate, on procedures that end at a runway
    gate_height_ft: float = 500.0
    gate_speed_kt: float = 165.0
    gate_sink_tolerance_fpm: float = 300.0  # either side of the rate that the glide angle asks for

    # Over the whole flight
    min_altitude_ft: float | None = None
    max_altitude_ft: float | None = None
    min_airspeed_fps: float | None = None  # true
    max_airspeed_fps: float | None = None

    # The mean descent over a leg
    initial_gradient_percent: float | None = None
    intermediate_gradient_percent: float | None = None

    # Abeam the last fix
    end_cross_track_nm: float | None = None
    end_track_deg: float | None = None


@dataclass(frozen=True)
class Procedure:
    """Fixes, legs and their limits.

    With a runway, the last fix is its threshold and the "final" legs follow its glide path.
    """

    name: str
    first_fix: Fix
    legs: tuple[Leg, ...]
    runway: Runway | None = None
    terrain_ft: float = 0.0  # the flat ground below; with a runway, its elevation
    rnp_ar: bool = False  # protected by 2 x RNP, with no secondary area
    entry: Entry = Entry()
    limits: Limits = Limits()
    source: str = ""
    notes: tuple[str, ...] = ()  # how it differs from what was published; reports print them

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (self.first_fix, *(leg.fix for leg in self.legs))
