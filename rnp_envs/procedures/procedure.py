"""What a procedure is, whichever file it came from. Bearings are true; speeds in knots are calibrated."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from pyproj import Geod

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_NM

Segment = Literal["initial", "intermediate", "final"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
DEFAULT_RNP_NM: dict[Segment, float] = {"initial": 1.0, "intermediate": 1.0, "final": 0.3}

WGS84 = Geod(ellps="WGS84")
MAX_LEGS = 500
MAX_REACH_NM = 300  # from the last fix; farther than that is a mistyped coordinate

LATITUDES, LONGITUDES, HEADINGS = (-90, 90), (-180, 180), (0, 360)
ALTITUDES_FT, _SPEEDS_KT = (-1500, 60_000), (1, 600)


def check_ranges(owner: object, **ranges: tuple[float, float]) -> None:
    """Refuse any of the named fields that is set and lies outside its range, or is NaN."""
    for name, (low, high) in ranges.items():
        value = getattr(owner, name)
        if value is not None and not low <= value <= high:
            raise InputError(f"{name} must be from {low} to {high}, not {value:g}")


def _check_bounds(owner: object, *quantities: str) -> None:
    for quantity in quantities:
        low, high = getattr(owner, f"min_{quantity}"), getattr(owner, f"max_{quantity}")
        if low is not None and high is not None and low > high:
            raise InputError(f"min_{quantity} ({low:g}) is above max_{quantity} ({high:g})")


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
    hold: bool = False  # a hold in lieu of a procedure turn is published here; it is never flown

    def __post_init__(self) -> None:
        check_ranges(self, lat_deg=LATITUDES, lon_deg=LONGITUDES, min_speed_kt=_SPEEDS_KT, max_speed_kt=_SPEEDS_KT)
        check_ranges(self, min_altitude_ft=ALTITUDES_FT, max_altitude_ft=ALTITUDES_FT)
        _check_bounds(self, "altitude_ft", "speed_kt")


@dataclass(frozen=True)
class Arc:
    """The circle of a radius-to-fix (RF) leg."""

    centre_lat_deg: float
    centre_lon_deg: float
    radius_nm: float
    turn: Literal["left", "right"]

    def __post_init__(self) -> None:
        check_ranges(self, centre_lat_deg=LATITUDES, centre_lon_deg=LONGITUDES, radius_nm=(0.01, MAX_REACH_NM))


@dataclass(frozen=True)
class Leg:
    """The way from the previous fix to `fix`: a geodesic, or an arc."""

    fix: Fix
    segment: Segment
    rnp_nm: float
    arc: Arc | None = None

    def __post_init__(self) -> None:
        check_ranges(self, rnp_nm=(0.01, 10))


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

    def __post_init__(self) -> None:
        check_ranges(self, lat_deg=LATITUDES, lon_deg=LONGITUDES, elevation_ft=ALTITUDES_FT, heading_deg=HEADINGS)
        check_ranges(self, length_ft=(100, 30_000), width_ft=(10, 3000))
        check_ranges(self, glide_angle_deg=(0.5, 30), crossing_height_ft=(0, 200))


@dataclass(frozen=True)
class Entry:
    """The state at the first fix. What is left out is chosen to suit the procedure."""

    altitude_ft: float | None = None
    airspeed_fps: float | None = None  # true
    heading_deg: float | None = None

    def __post_init__(self) -> None:
        check_ranges(self, altitude_ft=ALTITUDES_FT, airspeed_fps=(1, 1000), heading_deg=HEADINGS)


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

    def __post_init__(self) -> None:
        ranges = dict.fromkeys((field.name for field in fields(self)), (0, 100_000))
        check_ranges(self, **ranges | {"min_altitude_ft": ALTITUDES_FT, "bank_deg": (1, 90)})
        _check_bounds(self, "altitude_ft", "airspeed_fps")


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

    @property
    def faf_index(self) -> int:
        """Which of `fixes` is the final approach fix: the start of the first final leg or, with none, the last."""
        return next((index for index, leg in enumerate(self.legs) if leg.segment == "final"), len(self.legs))

    def leg_name(self, index: int) -> str:
        start = self.legs[index - 1].fix if index else self.first_fix
        return f"{start.name}-{self.legs[index].fix.name}"

    def __post_init__(self) -> None:
        if not 1 <= len(self.legs) <= MAX_LEGS:
            raise InputError(f"a procedure has 1 to {MAX_LEGS} legs, not {len(self.legs)}")
        check_ranges(self, terrain_ft=ALTITUDES_FT)
        last = self.legs[-1]
        segment = self.legs[0].segment
        for start, leg in zip(self.fixes, self.legs, strict=False):
            if distance_m(start, leg.fix) < 1:
                raise InputError(f"fixes {start.name!r} and {leg.fix.name!r} are at the same place")
            if distance_m(start, last.fix) > MAX_REACH_NM * M_PER_NM:
                raise InputError(
                    f"fix {start.name!r} is over {MAX_REACH_NM} NM from {last.fix.name!r}; check their coordinates"
                )
            if SEGMENTS.index(leg.segment) < SEGMENTS.index(segment):
                raise InputError(f"fix {leg.fix.name!r}: segment {leg.segment} cannot follow {segment}")
            segment = leg.segment
        if self.runway and (last.segment != "final" or distance_m(last.fix, self.runway) > 1):
            raise InputError(f"fix {last.fix.name!r}: with a runway, the last fix is its threshold, in segment final")


def distance_m(start: Fix | Runway, end: Fix | Runway) -> float:
    return WGS84.inv(start.lon_deg, start.lat_deg, end.lon_deg, end.lat_deg)[2]


def bearing_deg(start: Fix | Runway, end: Fix | Runway) -> float:
    """The true course on leaving `start`."""
    return WGS84.inv(start.lon_deg, start.lat_deg, end.lon_deg, end.lat_deg)[0] % 360
