"""The YAML that people type, for route files and data sheets alike: reading it, and saying what is wrong with it."""

from collections.abc import Sequence
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rnp_envs.errors import InputError

_MAX_VALUES = 50_000  # with every alias written out
_BLANKS = ("", "~", "null")
_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
_EXPECTED = dict.fromkeys(("model_type", "dataclass_type"), "should be 'key: value' pairs")
_EXPECTED |= dict.fromkeys(("list_type", "tuple_type"), "should be a list, each item starting with '- '")


class TextLoader(yaml.BaseLoader):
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
            mapping[key] = value
            comma_index = value_node.end_mark.index if isinstance(value, str) and value[-1:].isdigit() else None
        return self.tidy(mapping)

    def tidy(self, mapping: dict[str, Any]) -> dict[str, Any]:
        """What one kind of file makes of a mapping as it was typed."""
        raise NotImplementedError


def parse_yaml(text: str, loader: type[TextLoader]) -> object:
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = "it has no-break spaces; retype them" if ":\N{NO-BREAK SPACE}" in text else error.problem
        raise InputError(f"line {line}: not valid YAML ({problem})") from None
    except yaml.YAMLError:
        raise InputError("not text: it has control codes") from None
    except RecursionError:
        raise InputError("nested too deeply") from None


def is_blank(value: object) -> bool:
    return isinstance(value, str) and value.lower() in _BLANKS


def check_value_count(document: object) -> None:
    if _count_values(document, {}) > _MAX_VALUES:
        raise InputError(f"over the limit of {_MAX_VALUES:,} values, with its aliases and tables written out")


def first_problem(error: ValidationError) -> ErrorDetails:
    """An unknown key comes first, since a misspelt key is also a missing one."""
    return min(error.errors(), key=lambda problem: problem["type"] not in _UNKNOWN)


def explain(problem: ErrorDetails, place: Sequence[str], valid_keys: Sequence[str]) -> str:
    """One line on a problem.

    Args:
        problem: From `first_problem`.
        place: The way to it through the file, in the file's own terms.
        valid_keys: Those of the section that it is in.
    """
    parts = list(place)
    if problem["type"] in _UNKNOWN:
        parts[-1] = f"unknown key {problem['loc'][-1]!r}; choose from {', '.join(valid_keys)}"
    elif problem["type"] == "missing":
        parts[-1] += " is missing"
    elif problem["type"] == "value_error":
        parts.append(str(problem["ctx"]["error"]))
    else:
        typed = f", not {problem['input'][:40]!r}" if isinstance(problem["input"], str) else ""
        expected = _EXPECTED.get(problem["type"]) or problem["msg"].removeprefix("Input ").partition(", unable")[0]
        parts.append(expected + typed)
    return ": ".join(parts)


def _count_values(value: object, counted: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in counted:
        items = value.values() if isinstance(value, dict) else value
        counted[id(value)] = 1 + sum(_count_values(item, counted) for item in items)
    return counted[id(value)]
