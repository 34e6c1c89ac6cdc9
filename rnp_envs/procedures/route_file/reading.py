"""From a file's text to a checked document, with messages in the file's own terms."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import blame, read_text
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.route_file.drafting import Draft
from rnp_envs.procedures.route_file.fix_table import read_fix_table
from rnp_envs.procedures.route_file.schema import FORMAT_VERSION, KEYS, RouteFile

MAX_BYTES = 500_000
_MAX_VALUES = 50_000  # with every alias written out

_KNOWN_KEYS = {key for keys in KEYS.values() for key in keys}
_LISTS = ("fixes", "missed", "places")  # each may instead name a table
_LETTER_CASE = dict.fromkeys(("segment", "turn", "guidance"), str.lower) | dict.fromkeys(("leg", "category"), str.upper)
_EXPECTED = dict.fromkeys(("model_type", "dataclass_type"), "should be 'key: value' pairs")
_EXPECTED |= dict.fromkeys(("list_type", "tuple_type"), "should be a list, each item starting with '- '")


def read_route(path: Path) -> Procedure:
    """The procedure in a route file, or in a table of fixes."""
    with blame(str(path)):
        is_table = path.suffix.lower() == ".csv"
        document = (
            {"format_version": FORMAT_VERSION, "fixes": path.name} if is_table else _parse(read_text(path, MAX_BYTES))
        )
        if not isinstance(document, dict):
            raise InputError("not a route file, which has the keys format_version and fixes")
        if not re.fullmatch(rf"[1-{FORMAT_VERSION}](\.0)?", str(document.get("format_version"))):
            raise InputError(f"this release reads route files that say 'format_version: {FORMAT_VERSION}', or 1")
        for key in _LISTS:
            if isinstance(document.get(key), str):
                with blame(f"{key}: {document[key]!r}"):
                    rows = read_fix_table(path.parent / document[key], KEYS[key], MAX_BYTES)
                document[key] = [{column: _in_case(column, cell) for column, cell in row.items()} for row in rows]
        if _count_values(document, {}) > _MAX_VALUES:
            raise InputError(f"over the limit of {_MAX_VALUES:,} values, with its aliases and tables written out")
        try:
            return Draft(RouteFile.model_validate(document)).procedure(path.stem)
        except ValidationError as error:
            raise InputError(_explain(error, document)) from None


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for pydantic to convert, so a fix named NO or 007 keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[str, Any] = {}
        key = ""
        comma_index = None  # where the comma after the last scalar is
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"line {line}: a key must be a word")
            value = self.construct_object(value_node, deep)
            # Inside braces, YAML splits 4,000 into a value and an empty key.
            if key_node.start_mark.index - 1 == comma_index and key_node.value[:1].isdigit() and value == "":
                mapping[key] += f",{key_node.value}"
                comma_index = key_node.end_mark.index
                continue
            key = key_node.value.lower()
            if key in mapping:
                raise InputError(f"line {line}: {key!r} is given twice")
            mapping[key] = _in_case(key, value)
            comma_index = value_node.end_mark.index if isinstance(value, str) and value[-1:].isdigit() else None
        return {key: value for key, value in mapping.items() if not _is_blank(key, value)}


def _in_case(key: str, value: Any) -> Any:
    return _LETTER_CASE[key](value) if key in _LETTER_CASE and isinstance(value, str) else value


def _is_blank(key: str, value: object) -> bool:
    """An unknown key is kept even without a value, to be refused."""
    return key != "name" and key in _KNOWN_KEYS and isinstance(value, str) and value.lower() in ("", "~", "null")


def _parse(text: str) -> object:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = "it has no-break spaces; retype them" if ":\N{NO-BREAK SPACE}" in text else error.problem
        raise InputError(f"line {line}: not valid YAML ({problem})") from None
    except yaml.YAMLError:
        raise InputError("not text: it has control codes") from None
    except RecursionError:
        raise InputError("nested too deeply for a route file") from None


def _count_values(value: object, counted: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in counted:
        items = value.values() if isinstance(value, dict) else value
        counted[id(value)] = 1 + sum(_count_values(item, counted) for item in items)
    return counted[id(value)]


def _explain(error: ValidationError, document: dict[str, Any]) -> str:
    """One problem. An unknown key comes first, since a misspelt key is also a missing one."""
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    problem = min(error.errors(), key=lambda problem: problem["type"] not in unknown)
    keys = [key for key in problem["loc"] if isinstance(key, str)]
    place = list(keys)
    match problem["loc"]:
        case (str(key), int(index), *_) if key in _LISTS:
            section = document[key][index]
            name = section.get("name") if isinstance(section, dict) else None
            place[0] = f"fix {name!r}" if isinstance(name, str) else f"{key}: number {index + 1}"
    if problem["type"] in unknown:
        valid = ", ".join(KEYS[keys[-2] if len(keys) > 1 else None])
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
