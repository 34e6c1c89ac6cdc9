"""Coordinates and heights as people type them, for route files and obstacle tables alike."""

import math
import re
from typing import Literal

from rnp_envs.errors import InputError
from rnp_envs.flight.units import M_PER_FT

Axis = Literal["latitude", "longitude"]
HeightUnit = Literal["ft", "m"]

_HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}
_LIMITS_DEG = {"latitude": 90, "longitude": 180}
_DEGREE_DIGITS = {"latitude": 2, "longitude": 3}
_FT_PER_FLIGHT_LEVEL = 100
_MAX_CHARACTERS = 60

# What word processors and charts print for the minus sign and the marks of degrees, minutes and seconds
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2013\u2014", "-")
    | dict.fromkeys("\u00ba\u02da", "°")
    | dict.fromkeys("\u2018\u2019\u2032\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
)
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(E[-+]?\d+)?")
_ANGLE = re.compile(r"(?P<before>[-+NSEW]?) ?(?P<body>\d.*?) ?(?P<after>[NSEW]?)")
_LETTERED_MARKS = re.compile(r"(\d) ?D ?(\d+) ?M ?([\d.]+) ?S")  # 32d46m12s, whose last letter is not south
_PARTS = re.compile(
    r"(\d{1,3}(?:\.\d+)?)(?: ?(?:°|DEG))?"
    r"(?:(?:(?<=[°G]) ?|[-: ])(\d{1,2}(?:\.\d+)?)(?: ?')?"
    r"(?:(?:(?<=') ?|[-: ])(\d{1,2}(?:\.\d+)?)(?: ?(?:\"|''))?)?)?"
)
_FLIGHT_LEVEL = re.compile(r"FL? ?(\d{2,3})")
_HEIGHT = re.compile(
    r"(?P<number>-?[\d.,' ]*\d\.?(?:E[-+]?\d+)?) ?(?:(?P<ft>FT|FEET|FOOT|')|(?P<m>M|METRES?|METERS?))?\.? ?(?:A?MSL)?"
)
_BOUND = re.compile(r"\+.*|.*\d ?[-+AB]")
_EITHER_MARK = re.compile(r"-?[1-9]\d?([.,])\d{3}")
_GROUPED = re.compile(r"-?[1-9]\d?([.,' ])\d{3}(?!\1)([.,]\d+)?")


def parse_latitude_deg(value: str | float) -> float:
    """Degrees north, from spellings such as 32.77, 32.77N, N32°46.2', 32 46 12 N or 324612N.

    Args:
        value: The text, or a number of degrees.
    """
    return _parse_angle_deg("latitude", value)


def parse_longitude_deg(value: str | float) -> float:
    """Degrees east, from spellings such as -80.04, 80.04W, W080°02.4', 80-02-24W or 0800224W.

    Args:
        value: The text, or a number of degrees.
    """
    return _parse_angle_deg("longitude", value)


def parse_height_ft(value: str | float, unit: HeightUnit = "ft", decimal_mark: str | None = None) -> float:
    """Feet, from spellings such as 4000, 4,000 ft, 1219 m or FL040. The range is for the caller to check.

    Args:
        value: The text as it was typed, or a number.
        unit: That of a value which names none.
        decimal_mark: "." or ",", if known. Otherwise 4,000 is four thousand, and 4.000 is refused.
    """
    if not isinstance(value, str):
        height = float(value)
    elif level := _FLIGHT_LEVEL.fullmatch(text := _plain(value)):
        return float(level[1]) * _FT_PER_FLIGHT_LEVEL
    elif _BOUND.fullmatch(text):
        raise InputError(f"{_quote(value)} is ambiguous: it may mean a minimum or a maximum; give the height alone")
    elif parts := _HEIGHT.fullmatch(text):
        height = _parse_number(parts["number"], decimal_mark)
        if parts["ft"] or parts["m"]:
            unit = "ft" if parts["ft"] else "m"
    else:
        height = math.nan
    if not math.isfinite(height):
        raise InputError(f"{_quote(value)} is not a height such as 4000, 4000 ft, 1219 m or FL040")
    return height / M_PER_FT if unit == "m" else height


def signed_angle_deg(axis: Axis, hemisphere: str, degrees: float, minutes: float, seconds: float) -> float | None:
    """A signed angle, or None if the parts do not make one."""
    hemispheres = _HEMISPHERES[axis]
    angle_deg = degrees + minutes / 60 + seconds / 3600
    if hemisphere not in hemispheres or minutes >= 60 or seconds > 60 or angle_deg > _LIMITS_DEG[axis]:
        return None
    return angle_deg if hemisphere == hemispheres[0] else -angle_deg


def _parse_angle_deg(axis: Axis, value: str | float) -> float:
    text = _plain(str(value)).replace(",", ".")
    angle_deg = float(text) if _PLAIN_NUMBER.fullmatch(text) else _spelled_angle_deg(axis, text, value)
    if angle_deg is None or abs(angle_deg) > _LIMITS_DEG[axis]:
        raise InputError(f"{axis} {_quote(value)} is out of range")
    return angle_deg


def _spelled_angle_deg(axis: Axis, text: str, typed: str | float) -> float | None:
    positive, negative = _HEMISPHERES[axis]
    angle = _ANGLE.fullmatch(_LETTERED_MARKS.sub(r"\1 \2 \3", text))
    parts = angle and _split(axis, angle["body"])
    if not angle or not parts:
        example = f"32.77, 32°46'12\"{positive} or {'324612'.zfill(_DEGREE_DIGITS[axis] + 4)}{positive}"
        raise InputError(f"{axis} {_quote(typed)} is not a coordinate such as {example}")
    mark = angle["before"] + angle["after"]
    hemisphere = {"": positive, "+": positive, "-": negative}.get(mark, mark)
    if hemisphere not in (positive, negative):
        raise InputError(f"{axis} {_quote(typed)} needs either a sign or one of {positive} and {negative}")
    return signed_angle_deg(axis, hemisphere, *parts)


def _split(axis: Axis, body: str) -> tuple[float, float, float] | None:
    """Degrees, minutes and seconds. Only the last that is given may have a fraction."""
    body = re.sub(r"(['\"])(\.\d+)$", r"\2\1", body)  # 46'.2, as on charts
    body = re.sub(r"^(\d+)\.(\d\d)\.(?=\d\d)", r"\1 \2 ", body)  # 32.46.12
    digits = _DEGREE_DIGITS[axis]
    if coded := re.fullmatch(rf"(\d{{{digits + 4}}})(\d\d)", body):  # ARINC 424 ends in hundredths of a second
        body = f"{coded[1]}.{coded[2]}"
    packed = re.fullmatch(rf"(\d{{{digits}}}|\d\d)(\d\d(?:\.\d+)?)(\d\d(?:\.\d+)?)?", body)
    parts = _PARTS.fullmatch(body) or packed
    if not parts:
        return None
    *leading, _ = filter(None, parts.groups())
    if "." in "".join(leading):
        return None
    degrees, minutes, seconds = map(float, parts.groups("0"))
    return degrees, minutes, seconds


def _parse_number(text: str, decimal_mark: str | None) -> float:
    """NaN if the text is no number."""
    either = _EITHER_MARK.fullmatch(text)
    if either and either[1] == "." and decimal_mark is None:
        thousands = text.replace(".", "")
        raise InputError(f"{text!r} is ambiguous: write {thousands} for thousands, or {text}0 for a decimal")
    is_decimal = either and either[1] == decimal_mark
    if not is_decimal and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else math.nan


def _plain(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        return ""
    return " ".join(text.translate(_PLAIN_MARKS).upper().split())


def _quote(value: str | float) -> str:
    return repr(str(value)[:_MAX_CHARACTERS])
