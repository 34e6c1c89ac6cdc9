"""From a data sheet's YAML, as people type it, to an `AircraftType`."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rnp_envs.documents import TextLoader, check_value_count, explain, first_problem, is_blank, parse_yaml
from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft_type import AircraftType, Derivatives, Stage
from rnp_envs.flight.engine import Engine, SheetSection, ThrustFit
from rnp_envs.text import decode

MAX_SHEET_BYTES = 20_000

_SECTIONS: dict[str | None, type[SheetSection]] = {
    None: AircraftType,
    "stages": Stage,
    "engine": Engine,
    "idle": ThrustFit,
    "climb": ThrustFit,
    "derivatives": Derivatives,
}
_KNOWN_KEYS = {key for section in _SECTIONS.values() for key in section.model_fields}
_TEXT_KEYS = ("name", "title", "category")
_UNITS = {"lb": "lbs?|lbf", "kt": "kts?|kias", "ft": "ft", "m": "m", "m2": "m2|m²", "deg": "deg|°", "s": "s"}
_GROUPED_KEYS = ("_lb", "_ft")  # nothing else runs into the thousands, so elsewhere a comma is a decimal mark
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d+)?")
_DOT_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_sheet(path: Path, kind: type[AircraftType]) -> AircraftType:
    """A sheet whose fields are each within their range. Whether it can fly is for the caller to check."""
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise InputError(f"larger than the limit of {MAX_SHEET_BYTES // 1000} kB")
    document = parse_yaml(decode(path.read_bytes()), _SheetLoader)
    if not isinstance(document, dict):
        raise InputError("not a data sheet, which has keys such as name, stages and engine")
    check_value_count(document)
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        problem = first_problem(error)
        place = [f"number {part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
        sections = [None, *(part for part in problem["loc"][:-1] if isinstance(part, str))]
        raise InputError(explain(problem, place, list(_SECTIONS[sections[-1]].model_fields))) from None


class _SheetLoader(TextLoader):
    def tidy(self, mapping: dict[str, Any]) -> dict[str, Any]:
        """An unknown key is kept even without a value, to be refused."""
        return {
            key: _plain(key, value) for key, value in mapping.items() if not (key in _KNOWN_KEYS and is_blank(value))
        }


def _plain(key: str, value: Any) -> Any:
    """A value as pydantic reads it: a number without its own unit, its grouping or a decimal comma."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.split())  # text copied from a page has no-break spaces
    if key in _TEXT_KEYS:
        return text.upper() if key == "category" else text
    text = text.replace("\N{MINUS SIGN}", "-")
    if key.startswith("per_"):
        return text.replace(",", ".")
    if unit := _UNITS.get(key.rpartition("_")[2]):
        text = re.sub(rf"(?i)(?<=\d)\s?({unit})$", "", text)
    if key.endswith(_GROUPED_KEYS):
        if _DOT_GROUPED.fullmatch(text):
            thousands = text.replace(".", "")
            raise InputError(f"{key}: {text!r} is ambiguous: write {thousands} for thousands, or {text}0 for a decimal")
        if _GROUPED.fullmatch(text):
            return re.sub(r"[,'\s]", "", text)
    return text.replace(",", ".")
