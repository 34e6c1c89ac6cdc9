"""What a procedure is, whichever file it came from. Bearings are true; speeds in knots are calibrated."""

from dataclasses import dataclass, field, fields, replace
from typing import Literal, NamedTuple, get_args

from pyproj import Geod

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.units import M_PER_NM
from rnp_envs.procedures.categories import CATEGORIES
from rnp_envs.procedures.leg_kinds import HOLDS, NEEDS, TO_FIX, LegKind

Side = Literal["left", "right"]
Guidance = Literal["lnav", "lpv", "ils", "rnp_ar"]  # on final; "lnav" stands for any approach without its own slope
Segment = Literal["initial", "intermediate", "final", "missed"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
DEFAULT_RNP_NM: dict[Segment, float] = {"initial": 1.0, "intermediate": 1.0, "final": 0.3, "missed": 1.0}

WGS84 = Geod(ellps="WGS84")
MAX_LEGS = 500
MAX_REACH_NM = 300  # from the last fix; farther than that is a mistyped coordinate

LATITUDES = (-90, 90)
LONGITUDES = (-180, 180)
HEADINGS = (0, 360)
ALTITUDES_FT = (-1500, 60_000)
_SPEEDS_KT = (1, 600)


def check_ranges(owner: object, **ranges: tuple[float, float]) -> None:
    """Refuse any of the named fields that is set and lies outside its range, or is NaN."""
    for name, (low, high) in ranges.items():
        value = getattr(owner, name)
        if value is not None and not low <= value <= high:
            raise InputError(f"{name} must be from {low} to {high}, not {value:g}")


def _check_bounds(owner: object, *quantities: str) -> None:
    for quantity in quantities:
        low = getattr(owner, f"min_{quantity}")
        high = getattr(owner, f"max_{quantity}")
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

    def __post_init__(self) -> None:
        check_ranges(self, lat_deg=LATITUDES, lon_deg=LONGITUDES, min_speed_kt=_SPEEDS_KT, max_speed_kt=_SPEEDS_KT)
        check_ranges(self, min_altitude_ft=ALTITUDES_FT, max_altitude_ft=ALTITUDES_FT)
        _check_bounds(self, "altitude_ft", "speed_kt")

    @property
    def place(self) -> Fix:
        """The fix without its constraints."""
        return Fix(self.name, self.lat_deg, self.lon_deg)


@dataclass(frozen=True)
class Arc:
    """The circle of a radius-to-fix (RF) leg or a DME arc (AF)."""

    centre_lat_deg: float
    centre_lon_deg: float
    radius_nm: float
    turn: Side

    def __post_init__(self) -> None:
        check_ranges(self, centre_lat_deg=LATITUDES, centre_lon_deg=LONGITUDES, radius_nm=(0.01, MAX_REACH_NM))


class Origin(NamedTuple):
    """The published leg that a drawn leg is part of."""

    leg: int  # its index in `legs`, or in `missed`; -1 where a missed approach still follows the final's track
    kind: LegKind


@dataclass(frozen=True)
class Leg:
    """One leg as published. By default it is the way from the previous fix to `fix`: a geodesic, or an arc.

    A leg that does not end at a fix, such as a climb to an altitude, has as `fix` the last one passed. The constraints
    of `fix` always apply at the leg's end.
    """

    fix: Fix
    segment: Segment
    rnp_nm: float
    arc: Arc | None = None
    kind: LegKind = "TF"
    course_deg: float | None = None  # a heading for the V kinds; inbound for a hold; the 45 degree leg's for PI
    distance_nm: float | None = None  # the leg's length, the DME distance that ends it, or how far out PI may go
    time_min: float | None = None  # of a hold's inbound leg, where it has no distance
    turn: Side | None = None  # onto the leg, round the hold, or of PI's 180 degrees
    navaid: Fix | None = None  # that the DME distance or the radial is measured from
    radial_deg: float | None = None
    fly_over: bool = False  # the next turn starts only once `fix` is passed
    origin: Origin | None = field(default=None, compare=False)  # set by drawing

    def __post_init__(self) -> None:
        check_ranges(self, rnp_nm=(0.01, 10), course_deg=HEADINGS, radial_deg=HEADINGS)
        check_ranges(self, distance_nm=(0, MAX_REACH_NM), time_min=(0.1, 10))
        if self.kind in ("TF", "RF"):
            object.__setattr__(self, "kind", "RF" if self.arc else "TF")
        if self.kind not in NEEDS:
            raise InputError(f"unknown leg type {self.kind!r}; choose from {', '.join(NEEDS)}")
        for name in NEEDS[self.kind]:
            if getattr(self.fix if name == "min_altitude_ft" else self, name) is None:
                raise InputError(f"a leg of type {self.kind} needs {name}")
        if self.arc and "arc" not in NEEDS[self.kind]:
            raise InputError(f"a leg of type {self.kind} has no arc")

    @property
    def ends_at_fix(self) -> bool:
        return self.kind in TO_FIX or self.kind in HOLDS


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
    straight_slope: bool = False  # as an ILS beam is; a barometric path follows the curve of the Earth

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
    gate_height_ft: float | None = None  # by default the aircraft's
    gate_speed_kt: float | None = None  # the same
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
        ranges = dict.fromkeys((each.name for each in fields(self)), (0, 100_000))
        check_ranges(self, **ranges | {"min_altitude_ft": ALTITUDES_FT, "bank_deg": (1, 90)})
        _check_bounds(self, "altitude_ft", "airspeed_fps")


@dataclass(frozen=True)
class Procedure:
    """Fixes, legs and their limits.

    With a runway, the last fix is its threshold and the "final" legs follow its glide path.
    `drawing.draw` turns the legs into straight legs and arcs between fixes, which is what a path is made from.
    """

    name: str
    first_fix: Fix
    legs: tuple[Leg, ...]
    runway: Runway | None = None
    terrain_ft: float = 0.0  # the flat ground below; with a runway, its elevation
    guidance: Guidance = "lnav"
    entry: Entry = Entry()
    limits: Limits = Limits()
    source: str = ""
    notes: tuple[str, ...] = ()  # how it differs from what was published; reports print them
    missed: tuple[Leg, ...] = ()
    missed_approach_point: Fix | None = None  # where `missed` starts, if not at the last fix
    category: str | None = None  # the fastest aircraft category that it is for, A to E
    decision_altitude_ft: float | None = None  # the lowest that is published
    rnp_lines_nm: tuple[float, ...] = ()  # the final's RNP on each published line of minima

    @property
    def rnp_ar(self) -> bool:
        """Whether it is protected by 2 x RNP, with no secondary area."""
        return self.guidance == "rnp_ar"

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (self.first_fix, *(leg.fix for leg in self.legs))

    @property
    def faf_index(self) -> int:
        """Which of `fixes` is the final approach fix: the start of the first final leg or, with none, the last."""
        return next((index for index, leg in enumerate(self.legs) if leg.segment == "final"), len(self.legs))

    def leg_name(self, index: int) -> str:
        if self.legs[index].kind not in TO_FIX:
            return f"{self.legs[index].kind} from {self.legs[index].fix.name}"
        start = self.legs[index - 1].fix if index else self.first_fix
        return f"{start.name}-{self.legs[index].fix.name}"

    def __post_init__(self) -> None:
        if not self.legs or len(self.legs + self.missed) > MAX_LEGS:
            raise InputError(f"a procedure has 1 to {MAX_LEGS} legs, not {len(self.legs + self.missed)}")
        check_ranges(self, terrain_ft=ALTITUDES_FT, decision_altitude_ft=ALTITUDES_FT)
        if self.guidance not in get_args(Guidance):
            raise InputError(f"unknown guidance {self.guidance!r}; choose from {', '.join(get_args(Guidance))}")
        if self.category not in (None, *CATEGORIES):
            raise InputError(f"unknown category {self.category!r}; choose from {', '.join(CATEGORIES)}")
        if not all(0.01 <= rnp_nm <= 10 for rnp_nm in self.rnp_lines_nm):
            raise InputError("rnp_lines_nm must each be from 0.01 to 10")
        last = self.legs[-1]
        _check_sequence(self.first_fix, self.legs, last.fix)
        _check_sequence(self.missed_approach_point or last.fix, self.missed, last.fix)
        if any(leg.segment != "missed" for leg in self.missed):
            raise InputError("the legs of the missed approach are in segment missed")
        if self.runway and (
            last.segment != "final" or last.kind not in TO_FIX or distance_m(last.fix, self.runway) > 1
        ):
            raise InputError(f"fix {last.fix.name!r}: with a runway, the last fix is its threshold, in segment final")


def _check_sequence(start: Fix, legs: tuple[Leg, ...], end_of_approach: Fix) -> None:
    for fix in (start, *(leg.fix for leg in legs), *(leg.navaid for leg in legs if leg.navaid)):
        if distance_m(fix, end_of_approach) > MAX_REACH_NM * M_PER_NM:
            raise InputError(
                f"fix {fix.name!r} is over {MAX_REACH_NM} NM from {end_of_approach.name!r}; check their coordinates"
            )
    segment = SEGMENTS[0]
    for leg in legs:
        if leg.kind in ("TF", "RF", "AF") and distance_m(start, leg.fix) < 1:
            raise InputError(f"fixes {start.name!r} and {leg.fix.name!r} are at the same place")
        if SEGMENTS.index(leg.segment) < SEGMENTS.index(segment):
            raise InputError(f"fix {leg.fix.name!r}: segment {leg.segment} cannot follow {segment}")
        start = leg.fix
        segment = leg.segment


def with_rnp(procedure: Procedure, rnp_nm: float) -> Procedure:
    """The procedure as flown to one of its lines of minima.

    Args:
        procedure: One that publishes no lines, such as a draft, takes any RNP.
        rnp_nm: The RNP of the final legs, from `procedure.rnp_lines_nm`.
    """
    require_number("rnp_nm", rnp_nm, 0.01, 10)
    if procedure.rnp_lines_nm and round(rnp_nm, 6) not in procedure.rnp_lines_nm:
        choices = ", ".join(f"{line_nm:g}" for line_nm in procedure.rnp_lines_nm)
        raise InputError(f"{procedure.name} has no line of minima for rnp_nm={rnp_nm:g}; choose from {choices}")
    if procedure.faf_index == len(procedure.legs):
        raise InputError(f"rnp_nm applies to the final segment, and {procedure.name} has none")
    legs = tuple(replace(leg, rnp_nm=rnp_nm) if leg.segment == "final" else leg for leg in procedure.legs)
    return replace(procedure, legs=legs)


def distance_m(start: Fix | Runway, end: Fix | Runway) -> float:
    return WGS84.inv(start.lon_deg, start.lat_deg, end.lon_deg, end.lat_deg)[2]


def bearing_deg(start: Fix | Runway, end: Fix | Runway) -> float:
    """The true course on leaving `start`."""
    return WGS84.inv(start.lon_deg, start.lat_deg, end.lon_deg, end.lat_deg)[0] % 360
