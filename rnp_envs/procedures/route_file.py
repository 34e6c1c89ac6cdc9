"""Route files: a procedure as YAML that is easy to type. docs/procedures.md describes the format."""

from dataclasses import MISSING, asdict, fields
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame, check_size
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM, Arc, Entry, Fix, Leg, Limits, Procedure, Runway, Segment

FORMAT_VERSION = 1
MAX_BYTES = 500_000

_LEG_KEYS = {"segment", "rnp_nm", "arc"}


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _FixSection(_Section):
    """A fix, and the leg that ends at it."""

    name: str
    lat_deg: float
    lon_deg: float
    altitude_ft: float | None = None
    min_altitude_ft: float | None = None
    max_altitude_ft: float | None = None
    speed_kt: float | None = None
    min_speed_kt: float | None = None
    max_speed_kt: float | None = None
    hold: bool = False
    segment: Segment | None = None
    rnp_nm: float | None = None
    arc: Arc | None = None

    def fix(self) -> Fix:
        values = self.model_dump(exclude=_LEG_KEYS, exclude_none=True)
        for quantity in ("altitude_ft", "speed_kt"):
            if quantity in values:
                bounds = f"min_{quantity}", f"max_{quantity}"
                if values.keys() & bounds:
                    raise InputError(f"give either {quantity} or {' and '.join(bounds)}")
                values |= dict.fromkeys(bounds, values.pop(quantity))
        return Fix(**values)

    def leg(self, previous_segment: Segment) -> Leg:
        segment = self.segment or previous_segment
        return Leg(self.fix(), segment, DEFAULT_RNP_NM[segment] if self.rnp_nm is None else self.rnp_nm, self.arc)


class _RunwaySection(_Section):
    """The runway whose threshold is the last fix."""

    name: str | None = None
    elevation_ft: float
    heading_deg: float
    length_ft: float
    width_ft: float | None = None
    glide_angle_deg: float | None = None
    crossing_height_ft: float | None = None

    def runway(self, threshold: Fix) -> Runway:
        values: dict[str, Any] = {"name": threshold.name} | self.model_dump(exclude_none=True)
        return Runway(lat_deg=threshold.lat_deg, lon_deg=threshold.lon_deg, **values)


class _RouteFile(_Section):
    format_version: int
    name: str | None = None
    source: str = ""
    notes: tuple[str, ...] = ()
    rnp_ar: bool = False
    terrain_ft: float | None = None
    fixes: list[_FixSection]
    runway: _RunwaySection | None = None
    entry: Entry = Entry()
    limits: Limits = Limits()

    def procedure(self, default_name: str) -> Procedure:
        if len(self.fixes) < 2:
            raise InputError("fixes: a route needs at least two")
        first, *later = self.fixes
        with blame(f"fix {first.name!r}"):
            if first.arc:
                raise InputError("an arc belongs to the fix at which it ends, so the first fix has none")
            first_fix = first.fix()
        legs: list[Leg] = []
        for section in later:
            with blame(f"fix {section.name!r}"):
                legs.append(section.leg(legs[-1].segment if legs else first.segment or "initial"))
        with blame("runway"):
            runway = self.runway.runway(legs[-1].fix) if self.runway else None
        terrain_ft = _default_terrain_ft(runway) if self.terrain_ft is None else self.terrain_ft
        rest = {key: getattr(self, key) for key in ("rnp_ar", "entry", "limits", "source", "notes")}
        return Procedure(self.name or default_name, first_fix, tuple(legs), runway, terrain_ft, **rest)


_SECTIONS: dict[object, Any] = {"fixes": _FixSection, "runway": _RunwaySection}
_SECTIONS |= {"arc": Arc, "entry": Entry, "limits": Limits}


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for pydantic to convert, so a fix named NO or 007 keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"line {line}: a key must be a word")
            key, value = key_node.value.lower(), self.construct_object(value_node, deep)
            if key in mapping:
                raise InputError(f"line {line}: {key!r} is given twice")
            mapping[key] = value.lower() if key in ("segment", "turn") and isinstance(value, str) else value
        return {key: value for key, value in mapping.items() if key == "name" or not self._is_blank(key, value)}

    @staticmethod
    def _is_blank(key: str, value: object) -> bool:
        # "49,2" inside braces reads as an empty key "2", which must be refused rather than dropped.
        return value in ("", "~", "null") and any(key in _keys(name) for name in (None, *_SECTIONS))


def read_route(path: Path) -> Procedure:
    with blame(str(path)):
        check_size(path, MAX_BYTES)
        document = _parse(path)
        if not isinstance(document, dict):
            raise InputError("not a route file, which has the keys format_version and fixes")
        if document.get("format_version") not in (str(FORMAT_VERSION), f"{FORMAT_VERSION}.0"):
            raise InputError(f"this release reads only route files that say 'format_version: {FORMAT_VERSION}'")
        try:
            return _RouteFile.model_validate(document).procedure(path.stem)
        except ValidationError as error:
            raise InputError(_explain(error, document)) from None


def route_text(procedure: Procedure) -> str:
    """The YAML that reads back as `procedure`."""
    first_fix, runway = _fix_values(procedure.first_fix), procedure.runway
    document = {"format_version": FORMAT_VERSION} | _changed_values(procedure)
    for key in ("first_fix", "legs", "runway", "terrain_ft", "entry", "limits"):
        document.pop(key, None)
    if procedure.terrain_ft != _default_terrain_ft(runway):
        document["terrain_ft"] = procedure.terrain_ft
    document["fixes"] = [first_fix, *(_fix_values(leg.fix) | _leg_values(leg) for leg in procedure.legs)]
    if runway:
        document["runway"] = {key: value for key, value in asdict(runway).items() if key in _keys("runway")}
    document |= {key: values for key in ("entry", "limits") if (values := _changed_values(getattr(procedure, key)))}
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    """Also writes NumPy's floats and strings, which are subclasses of Python's."""

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_multi_representer(float, lambda dumper, value: dumper.represent_float(float(value)))
_Dumper.add_multi_representer(str, lambda dumper, value: dumper.represent_str(str(value)))


def _parse(path: Path) -> object:
    try:
        return yaml.load(path.read_bytes(), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line}: not valid YAML ({error.problem})") from None
    except yaml.YAMLError:
        raise InputError("not UTF-8 text") from None
    except RecursionError:
        raise InputError("nested too deeply for a route file") from None


def _explain(error: ValidationError, document: dict[str, Any]) -> str:
    """One problem, in the file's own terms. An unknown key comes first, since a misspelt key is also a missing one."""
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    problem = min(error.errors(), key=lambda problem: problem["type"] not in unknown)
    keys = [key for key in problem["loc"] if isinstance(key, str)]
    place = list(keys)
    match problem["loc"]:
        case ("fixes", int(index), *_):
            section = document["fixes"][index]
            name = section.get("name") if isinstance(section, dict) else None
            place[0] = f"fix {name!r}" if isinstance(name, str) else f"fix number {index + 1}"
    if problem["type"] in unknown:
        valid = ", ".join(_keys(keys[-2] if len(keys) > 1 else None))
        place[-1] = f"unknown key {keys[-1]!r}; choose from {valid}"
    elif problem["type"] == "missing":
        place[-1] += " is missing"
    elif problem["type"] == "value_error":
        place.append(str(problem["ctx"]["error"]))
    else:
        typed = f", not {problem['input'][:40]!r}" if isinstance(problem["input"], str) else ""
        expected = _EXPECTED.get(problem["type"]) or problem["msg"].removeprefix("Input ").partition(", unable")[0]
        place.append(expected + typed)
    return ": ".join(place)


_EXPECTED = dict.fromkeys(("model_type", "dataclass_type"), "should be 'key: value' pairs")
_EXPECTED |= dict.fromkeys(("list_type", "tuple_type"), "should be a list, each item starting with '- '")


def _keys(section_name: object) -> list[str]:
    return list(_SECTIONS.get(section_name, _RouteFile).__annotations__)


def _default_terrain_ft(runway: Runway | None) -> float:
    return runway.elevation_ft if runway else 0.0


def _changed_values(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    values = {field: getattr(instance, field.name) for field in fields(instance)}
    return {field.name: value for field, value in values.items() if field.default is MISSING or value != field.default}


def _fix_values(fix: Fix) -> dict[str, Any]:
    values = _changed_values(fix)
    for quantity in ("altitude_ft", "speed_kt"):
        if (low := values.get(f"min_{quantity}")) is not None and low == values.get(f"max_{quantity}"):
            del values[f"min_{quantity}"]
            values[quantity] = values.pop(f"max_{quantity}")
    return values


def _leg_values(leg: Leg) -> dict[str, Any]:
    return {"segment": leg.segment, "rnp_nm": leg.rnp_nm} | ({"arc": asdict(leg.arc)} if leg.arc else {})
