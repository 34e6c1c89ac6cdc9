"""Read KEY=VALUE arguments as users type them."""

import re
from collections.abc import Iterable
from contextlib import suppress

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from rnp_envs import InputError

# Names and paths. Hydra would read the airport 0E0 or the file 2026_04_16 as a number, and drop a backslash of \\host.
_TEXT_KEYS = re.compile(
    r"route|airport|approach|transition|aircraft|policy|pilot|obstacles|terrain|against|save_route|resume"
    r"|out|cifp|cycle|runs|policies\..+|hydra\.(run|sweep)\.dir"
)
_HYDRAS_OWN_SYNTAX = re.compile(r"^(choice|range|glob|sort|shuffle)\(|^\{|\$\{")
_QUOTED = r"""\s*(?:'(?:\\.|[^'])*'|"(?:\\.|[^"])*")\s*(?=[,\]]|$)"""
_ITEM_OF_SWEEP = re.compile(rf"({_QUOTED})|[^,]+")
_ITEM_OF_LIST = re.compile(rf"({_QUOTED})|[^,\[\]]+")


def parse(argument: str) -> Override:
    """Hydra's grammar has no place for many characters of file names, so such a value is tried again in quotes."""
    key, equals, value = argument.partition("=")
    if equals and not all(item.strip("'\" ") for item in value.split(",")):
        raise InputError(f"{argument} lacks a value; give one, or leave {key.lstrip('+')}= out")
    if _TEXT_KEYS.fullmatch(key.lstrip("+")) and not _HYDRAS_OWN_SYNTAX.search(value):
        value = (_ITEM_OF_LIST if value.startswith("[") else _ITEM_OF_SWEEP).sub(_as_text, value)
    for attempt in [value] if value.startswith(("{", "[")) else [value, quoted(value)]:
        with suppress(HydraException):
            return OverridesParser.create().parse_overrides([f"{key}{equals}{attempt}"])[0]
    raise InputError(f"cannot read {argument!r}; write KEY=VALUE, or KEY={{FIELD:VALUE,FIELD:VALUE}}")


def keys_of(overrides: Iterable[str]) -> list[str]:
    return [line.lstrip("+").partition("=")[0] for line in overrides]


def quoted(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()


def _as_text(item: re.Match[str]) -> str:
    text = item[0].strip()
    return text if item[1] or text in ("null", "") else quoted(text)
