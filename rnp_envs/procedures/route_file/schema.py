"""The keys of a route file, and the spellings that their values may have."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, field_validator

from rnp_envs.errors import InputError
from rnp_envs.procedures.leg_kinds import LegKind
from rnp_envs.procedures.procedure import Guidance, Limits, Segment, Side
from rnp_envs.procedures.quantities import parse_height_ft, parse_latitude_deg, parse_longitude_deg

FORMAT_VERSION = 2

_NUMBER = r"[0-9]+(?:[.,][0-9]*)?(?:E-[0-9]+)?"
_COURSE = re.compile(rf"({_NUMBER}) ?[°º]? ?\(?(T|TRUE|M|MAG|)\)?")
_VARIATION = re.compile(rf"([-+EW]?) ?({_NUMBER}) ?[°º]? ?([EW]?)")


class Course(NamedTuple):
    degrees: float
    north: str  # "T" or "M", or "" if it is not said


def _course(text: str) -> Course:
    parts = _COURSE.fullmatch(text.strip().upper())
    if not parts or (degrees := float(parts[1].replace(",", "."))) > 360:
        raise InputError(f"{text[:40]!r} is not a direction from 0 to 360, such as 334, 334M or 327.4T")
    return Course(degrees, parts[2][:1])


def _variation_deg(text: str) -> float:
    parts = _VARIATION.fullmatch(text.strip().upper())
    if not parts or (parts[1] and parts[3]) or (degrees := float(parts[2].replace(",", "."))) > 180:
        raise InputError(f"{text[:40]!r} is not a magnetic variation, such as 7W, 12E or -7")
    return -degrees if parts[1] + parts[3] in ("-", "W") else degrees


def _without_unit(unit: str, text: str) -> str:
    return re.sub(rf"(?i) ?({unit})$", "", text.strip()).replace(",", ".")


def _from_text(parse: Callable[[str], Any]) -> Callable[[object], Any]:
    def parse_value(value: object) -> Any:
        if not isinstance(value, str):
            raise InputError("should be a single value")
        return parse(value)

    return parse_value


Latitude = Annotated[float, BeforeValidator(_from_text(parse_latitude_deg))]
Longitude = Annotated[float, BeforeValidator(_from_text(parse_longitude_deg))]
Height = Annotated[float, BeforeValidator(_from_text(parse_height_ft))]
SmallHeight = Annotated[float, BeforeValidator(_from_text(partial(parse_height_ft, decimal_mark=".")))]
Speed = Annotated[float, BeforeValidator(_from_text(partial(_without_unit, "kts?|kias|k")))]
Distance = Annotated[float, BeforeValidator(_from_text(partial(_without_unit, "nm")))]
Minutes = Annotated[float, BeforeValidator(_from_text(partial(_without_unit, "min")))]
Angle = Annotated[float, BeforeValidator(_from_text(partial(_without_unit, "°|º|deg")))]
Direction = Annotated[Course, PlainValidator(_from_text(_course))]
Variation = Annotated[float, BeforeValidator(_from_text(_variation_deg))]


class RouteSection(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class OffsetSection(RouteSection):
    """A place by its course and distance from another, or to it."""

    start: str | None = Field(None, alias="from")
    to: str | None = None
    course_deg: Direction
    distance_nm: Distance


class PlaceSection(RouteSection):
    """With only a name, it is the place of that name elsewhere in the file."""

    name: str | None = None
    lat_deg: Latitude | None = None
    lon_deg: Longitude | None = None
    at: OffsetSection | None = None


Place = Annotated[PlaceSection, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)]


class ArcSection(RouteSection):
    centre_lat_deg: Latitude | None = None
    centre_lon_deg: Longitude | None = None
    centre: Place | None = None
    radius_nm: Distance | None = None
    turn: Side


class FixSection(PlaceSection):
    """A fix, and the leg that ends at it."""

    altitude_ft: Height | None = None
    min_altitude_ft: Height | None = None
    max_altitude_ft: Height | None = None
    speed_kt: Speed | None = None
    min_speed_kt: Speed | None = None
    max_speed_kt: Speed | None = None
    segment: Segment | None = None
    rnp_nm: Distance | None = None
    arc: ArcSection | None = None
    leg: LegKind = "TF"
    course_deg: Direction | None = None
    distance_nm: Distance | None = None
    time_min: Minutes | None = None
    turn: Side | None = None
    navaid: Place | None = None
    radial_deg: Direction | None = None
    fly_over: bool = False
    hold: bool = False


class RunwaySection(RouteSection):
    """The runway whose threshold is the last fix."""

    name: str | None = None
    elevation_ft: Height
    heading_deg: Direction | None = None
    length_ft: Height | None = None
    far_end: Place | None = None
    width_ft: SmallHeight | None = None
    glide_angle_deg: Angle | None = None
    crossing_height_ft: SmallHeight | None = None
    straight_slope: bool | None = None


class EntrySection(RouteSection):
    altitude_ft: Height | None = None
    airspeed_fps: float | None = None
    heading_deg: Direction | None = None


class RouteFile(RouteSection):
    format_version: float
    name: str | None = None
    source: str = ""
    notes: tuple[str, ...] = ()
    guidance: Guidance | None = None
    rnp_ar: bool | None = None
    category: str | None = None
    decision_altitude_ft: Height | None = None
    rnp_lines_nm: tuple[Distance, ...] = ()
    terrain_ft: Height | None = None
    variation_deg: Variation | None = None
    places: list[PlaceSection] = []
    fixes: list[FixSection]
    runway: RunwaySection | None = None
    missed_approach_point: Place | None = None
    missed: list[FixSection] = []
    entry: EntrySection = EntrySection()
    limits: Limits = Limits()

    @field_validator("limits", mode="before")
    @classmethod
    def _read_altitudes(cls, limits: object) -> object:
        if not isinstance(limits, dict):
            return limits
        altitudes = limits.keys() & {"min_altitude_ft", "max_altitude_ft"}
        return limits | {key: _from_text(parse_height_ft)(limits[key]) for key in altitudes}


_SECTIONS: dict[str | None, type[RouteSection]] = {
    None: RouteFile,
    **dict.fromkeys(("fixes", "missed"), FixSection),
    **dict.fromkeys(("places", "navaid", "centre", "far_end", "missed_approach_point"), PlaceSection),
    "at": OffsetSection,
    "arc": ArcSection,
    "runway": RunwaySection,
    "entry": EntrySection,
}
KEYS = {
    name: [field.alias or key for key, field in section.model_fields.items()] for name, section in _SECTIONS.items()
} | {"limits": list(Limits.__annotations__)}
