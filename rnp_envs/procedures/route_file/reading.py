"""From a file's text to a checked document, with messages in the file's own terms."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rnp_envs.documents import TextLoader, check_value_count, explain, first_problem, is_blank, parse_yaml
from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame, read_text
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.route_file.drafting import Draft
from rnp_envs.procedures.route_file.fix_table import read_fix_table
from rnp_envs.procedures.route_file.schema import FORMAT_VERSION, KEYS, RouteFile

MAX_BYTES = 500_000

_KNOWN_KEYS = {key for keys in KEYS.values() for key in keys}
_LISTS = ("fixes", "missed", "places")  # each may instead name a table
_LETTER_CASE = dict.fromkeys(("segment", "turn", "guidance"), str.lower) | dict.fromkeys(("leg", "category"), str.upper)


def read_route(path: Path) -> Procedure:
    """The procedure in a route file, or in a table of fixes."""
    with blame(str(path)):
        document: object = {"format_version": FORMAT_VERSION, "fixes": path.name}
        if path.suffix.lower() != ".csv":
            document = parse_yaml(read_text(path, MAX_BYTES), _RouteLoader)
        if not isinstance(document, dict):
            raise InputError("not a route file, which has the keys format_version and fixes")
        if not re.fullmatch(rf"[1-{FORMAT_VERSION}](\.0)?", str(document.get("format_version"))):
            raise InputError(f"this release reads route files that say 'format_version: {FORMAT_VERSION}', or 1")
        for key in _LISTS:
            if isinstance(document.get(key), str):
                with blame(f"{key}: {document[key]!r}"):
                    rows = read_fix_table(path.parent / document[key], KEYS[key], MAX_BYTES)
                document[key] = [{column: _in_case(column, cell) for column, cell in row.items()} for row in rows]
        check_value_count(document)
        try:
            return Draft(RouteFile.model_validate(document)).procedure(path.stem)
        except ValidationError as error:
            raise InputError(_explain(error, document)) from None


class _RouteLoader(TextLoader):
    def tidy(self, mapping: dict[str, Any]) -> dict[str, Any]:
        return {key: _in_case(key, value) for key, value in mapping.items() if not _is_left_out(key, value)}


def _in_case(key: str, value: Any) -> Any:
    return _LETTER_CASE[key](value) if key in _LETTER_CASE and isinstance(value, str) else value


def _is_left_out(key: str, value: object) -> bool:
    """An unknown key is kept even without a value, to be refused."""
    return key != "name" and key in _KNOWN_KEYS and is_blank(value)


def _explain(error: ValidationError, document: dict[str, Any]) -> str:
    problem = first_problem(error)
    keys = [key for key in problem["loc"] if isinstance(key, str)]
    place = list(keys)
    match problem["loc"]:
        case (str(key), int(index), *_) if key in _LISTS:
            section = document[key][index]
            name = section.get("name") if isinstance(section, dict) else None
            place[0] = f"fix {name!r}" if isinstance(name, str) else f"{key}: number {index + 1}"
    return explain(problem, place, KEYS.get(keys[-2] if len(keys) > 1 else None, []))
