"""What the columns of an obstacle table mean. One that could change a position or a height is read or refused."""

import re
from collections.abc import Iterable

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.obstacle import DISMANTLED, Obstacle, coded_allowances_ft
from rnp_envs.procedures.quantities import HeightUnit, parse_height_ft, parse_latitude_deg, parse_longitude_deg
from rnp_envs.text import printable

_TOPS_FT = (-1500, 35_000)
_MAX_ALLOWANCE_FT = 10_000

_UNITS: dict[str, HeightUnit] = {
    **dict.fromkeys(("ft", "feet", "foot"), "ft"),
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), "m"),
}
_UNIT = f"(?:in)?(?P<unit>{'|'.join(_UNITS)})?"
_LAT = "lat(itude)?"
_LON = "(lon|long|lng|longitude)"
_DEGREES = "(d|dd|dms|dec|decimal)?(deg|degrees)?(wgs84)?"

# The titles of each role, in lower case and without punctuation
_ROLES = {
    "lat": _LAT + _DEGREES,
    "lat minutes": _LAT + "(m|min|minutes)",
    "lat seconds": _LAT + "(s|sec|seconds)",
    "lat hemisphere": _LAT + "(h|hem|hemi|hemisphere|dir|ns)|ns",
    "lon": _LON + _DEGREES,
    "lon minutes": _LON + "(m|min|minutes)",
    "lon seconds": _LON + "(s|sec|seconds)",
    "lon hemisphere": _LON + "(h|hem|hemi|hemisphere|dir|ew)|ew",
    "top": f"(top(elev|elevation|altitude)?|(top|elev|elevation|height|altitude)?a?msl){_UNIT}",
    "top in": f"(top|elev|elevation|height|altitude){_UNIT}a?msl",
    "elevation": f"(elev|elevation){_UNIT}",  # of the top in some tables, and of the ground in others
    "part of the top": f"(height|hgt|(height)?agl|(ground|base|site)(elev|elevation)?){_UNIT}(agl)?",
    "unit": "(top|amsl|elev|elevation|vertical)?(units?|uom)",
    "datum": "(horizontal|vertical)?datum|crs|epsg",
    "accuracy": "accuracy(code)?",
    "horizontal accuracy": f"horizontalaccuracy{_UNIT}",
    "vertical accuracy": f"verticalaccuracy{_UNIT}",
    "action": "action(code)?",
    "name": "oas|oasnumber|name|id",
    "kind": "type|kind",
    "harmless": "dmslat|dmslon|verifiedstatus|country|state|city|quantity|lighting|lit|marking|faastudy|jdate",
}
_MAY_REPEAT = ("top", "part of the top", "datum", "name", "kind", "harmless", "unknown")
_ANGLE_PARTS = ("", " minutes", " seconds", " hemisphere")

_TELLING_TITLE = re.compile(
    r"\b(lat|lon|lng|latitude|longitude|min|minutes|sec|seconds|hemisphere|top|height|hgt|elev\w*|alt|altitude|agl"
    r"|a?msl|units?|uom|datum|ellipsoid\w*|geoid\w*|offset|radius|extension|accuracy|tolerance)\b"
)
_TELLING_CELLS = {*_UNITS, "agl", "s", "w", "south", "west"}
_KNOWN_DATUM = re.compile(r"|wgs(19)?84|nad(19)?83|etrs89|(epsg)?(4326|4269)|a?msl|egm\d+|navd88|ngvd29")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_SPLIT_THOUSANDS = re.compile(r"1?\d,\d{3}(\.\d+)? ?[a-z']*", re.IGNORECASE)
_SURE_DECIMAL = re.compile(r"(?:\d{3}|\b0)([.,])\d{3}|([.,])\d{4}")


def plain_titles(row: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in row]


def is_header(row: list[str]) -> bool:
    return {"lat", "lon"} <= {_role(title)[0] for title in plain_titles(row)}


def _role(title: str) -> tuple[str, HeightUnit | None]:
    for role, pattern in _ROLES.items():
        if parts := re.fullmatch(pattern, title):
            return role.removesuffix(" in"), _UNITS.get(parts.groupdict().get("unit") or "")
    return "unknown", None


class Columns:
    """A table's header, which turns its rows into obstacles. `preamble` is the text above it."""

    def __init__(self, header: list[str], separator: str, preamble: str) -> None:
        self._header = [cell.strip() for cell in header]
        self._separator = separator
        self._decimal_mark: str | None = None
        self._units: list[HeightUnit | None] = []
        self._at: dict[str, list[int]] = {role: [] for role in (*_ROLES, "unknown")}
        for index, title in enumerate(plain_titles(header)):
            role, unit = _role(title)
            self._at[role].append(index)
            self._units.append(unit)
        self._tops = self._at["top"] or self._at["elevation"]
        # The FAA's title is in feet, unless a line above it says otherwise.
        is_faas = "amsl" in plain_titles(header) and not re.search(r"met(re|er)|\bm\b", preamble, re.IGNORECASE)
        self._default_unit: HeightUnit | None = "ft" if is_faas else None
        self._check_titles()

    def learn_decimal_mark(self, rows: Iterable[list[str]]) -> None:
        """A top such as 304.800 shows that 27.432 in the same column is no twenty-seven thousand."""
        for row in rows:
            for index in self._tops:
                if index < len(row) and (sure := _SURE_DECIMAL.search(row[index])):
                    self._decimal_mark = sure[1] or sure[2]
                    return

    def obstacle(self, row: list[str], default_name: str) -> Obstacle | None:
        """None if it has been dismantled."""
        cells = [cell.strip() for cell in row] + [""] * (len(self._header) - len(row))
        if self._cell(cells, "action").upper() in DISMANTLED:
            return None
        latitude = self._angle_text(cells, "lat")
        longitude = self._angle_text(cells, "lon")
        self._check_alignment(
            cells, is_whole_degrees=latitude.lstrip("-").isdigit() and longitude.lstrip("-").isdigit()
        )
        self._check_unread_cells(cells)
        return Obstacle(
            printable(self._cell(cells, "name")).strip() or default_name,
            printable(self._cell(cells, "kind")).strip(),
            parse_latitude_deg(latitude),
            parse_longitude_deg(longitude),
            self._top_ft(cells, has_decimal_comma="," in latitude + longitude),
            *self._allowances_ft(cells),
        )

    def _check_titles(self) -> None:
        if not self._tops:
            raise InputError("no column gives the top above sea level with its unit; call it top_ft, top_m or AMSL")
        for role, indices in self._at.items():
            if len(indices) > 1 and role not in _MAY_REPEAT:
                first, second, *_ = (self._header[index] for index in indices)
                raise InputError(f"the columns {first!r} and {second!r} give the same thing; remove one")
        if not self._at["top"] and self._at["part of the top"]:
            raise self._ambiguous_elevation(self._at["part of the top"][0])
        for index in self._at["unknown"]:
            words = re.sub(r"[\W_]|(?<=[a-z])(?=[A-Z])", " ", self._header[index]).lower()
            if _TELLING_TITLE.search(words):
                raise self._not_understood(index)

    def _check_alignment(self, cells: list[str], is_whole_degrees: bool) -> None:
        """A comma inside a number moves the cells after it, which empty columns would hide."""
        width = len(self._header)
        if any(cells[width:]):
            raise InputError(f"{len(cells)} cells under {width} titles; quote any that hold {self._separator!r}")
        if self._separator == ",":
            for index in range(self._tops[-1] + 1) if len(cells) > width else self._tops:
                if cells[index].isdigit() and _SPLIT_THOUSANDS.fullmatch(text := ",".join(cells[index : index + 2])):
                    raise InputError(
                        f"{text!r} in column {self._header[index]!r} may be one number split by its comma; "
                        f"write {text.replace(',', '')}, or {cells[index]}.0 if it is two"
                    )
        if is_whole_degrees:
            for index in self._at["unknown"] + self._at["harmless"] + self._at["kind"]:
                if _NUMBER.fullmatch(cells[index]):
                    raise InputError(f"the position is in whole degrees, and {self._header[index]!r} may hold the rest")

    def _check_unread_cells(self, cells: list[str]) -> None:
        for index in self._at["unknown"]:
            if cells[index].lower() in _TELLING_CELLS:
                raise self._not_understood(index)
            if not self._at["top"] and _NUMBER.fullmatch(cells[index]):
                raise self._ambiguous_elevation(index)
        for index in self._at["datum"]:
            if not _KNOWN_DATUM.fullmatch(plain_titles(cells)[index]):
                raise InputError(f"{self._header[index]} {cells[index][:40]!r} is neither WGS-84 nor sea level")

    def _cell(self, cells: list[str], role: str) -> str:
        indices = self._at[role]
        return cells[indices[0]] if indices else ""

    def _angle_text(self, cells: list[str], axis: str) -> str:
        degrees, minutes, seconds, hemisphere = (self._cell(cells, axis + part) for part in _ANGLE_PARTS)
        if seconds and not minutes:
            minutes = "0"
        return f"{degrees} {minutes} {seconds} {hemisphere}".strip()

    def _top_ft(self, cells: list[str], has_decimal_comma: bool) -> float:
        """The highest, where several columns give it."""
        tops_ft = []
        for index in [index for index in self._tops if cells[index]] or self._tops:
            text = cells[index]
            decimal_mark = "," if has_decimal_comma and "." in text else None
            with blame(self._header[index]):
                top_ft = parse_height_ft(text, self._unit(cells, index), self._decimal_mark or decimal_mark)
                if not _TOPS_FT[0] <= top_ft <= _TOPS_FT[1]:
                    raise InputError(f"{text!r} is out of range")
            tops_ft.append(top_ft)
        return max(tops_ft)

    def _allowances_ft(self, cells: list[str]) -> list[float]:
        allowances_ft = list(coded_allowances_ft(self._cell(cells, "accuracy"))) if self._at["accuracy"] else [0.0, 0.0]
        for axis, role in enumerate(("horizontal accuracy", "vertical accuracy")):
            if text := self._cell(cells, role).lstrip("± "):
                (index,) = self._at[role]
                with blame(self._header[index]):
                    allowances_ft[axis] = parse_height_ft(text, self._unit(cells, index), decimal_mark=".")
                    if not 0 <= allowances_ft[axis] <= _MAX_ALLOWANCE_FT:
                        raise InputError(f"{text!r} is out of range")
        return allowances_ft

    def _unit(self, cells: list[str], index: int) -> HeightUnit:
        """That of a cell which names none itself."""
        titled = self._units[index]
        if text := self._cell(cells, "unit"):
            stated = _UNITS.get(text.lower().rstrip("."))
            if stated is None or titled not in (None, stated):
                title = self._header[self._at["unit"][0]]
                raise InputError(f"column {title!r} says {text[:20]!r}, where {titled or 'ft or m'} is expected")
            return stated
        unit = titled or (None if self._at["unit"] else self._default_unit)
        if unit is None and _NUMBER.fullmatch(cells[index].replace(" ", "")):
            raise InputError("the unit is not given; end the column's title in _ft or _m")
        return unit or "ft"

    def _not_understood(self, index: int) -> InputError:
        column = repr(self._header[index]) if self._header[index] else index + 1
        return InputError(f"column {column} is not understood, and could change a position or a height; remove it")

    def _ambiguous_elevation(self, other: int) -> InputError:
        return InputError(
            f"beside {self._header[other]!r}, column {self._header[self._tops[0]]!r} may be the ground's or the top's; "
            "give the top above sea level as top_ft or top_m"
        )
