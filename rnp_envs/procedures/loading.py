"""From what a user calls a route to a `Procedure`, and back to a file."""

import os
import re
import zipfile
from functools import cache
from pathlib import Path

from rnp_envs.errors import InputError
from rnp_envs.files import replacing
from rnp_envs.procedures.arinc424 import read_approach
from rnp_envs.procedures.files import blame, read_text
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.route_file import MAX_BYTES, read_route, route_text

Route = int | str | os.PathLike[str] | Procedure

_ROUTES = Path(__file__).parent / "routes"


def load_procedure(
    route: Route, airport: str | None = None, approach: str | None = None, transition: str | None = None
) -> Procedure:
    """A bundled route by name, or the procedure in a file, with its legs as published.

    Args:
        route: The name; or the path of a route file, a CSV table of fixes or an ARINC 424 file; or a procedure.
        airport, approach, transition: They choose within an ARINC 424 file. Leaving one out lists the choices.
    """
    if isinstance(route, Procedure):
        procedure = route
    elif (name := str(route).strip().lower()) in bundled_routes() and not isinstance(route, os.PathLike):
        procedure = _read_bundled(name)
    elif not os.path.isfile(path := Path(os.path.expanduser(str(route)))):  # noqa: PTH111, PTH113 (these never raise)
        choices = ", ".join(bundled_routes())
        raise InputError(f"unknown route {str(route)!r}; choose from {choices}, or give a YAML or ARINC 424 file")
    elif _is_route_file(path):
        procedure = read_route(path)
    else:
        return read_approach(path, airport, approach, transition)
    if (airport, approach, transition) != (None, None, None):
        raise InputError(f"airport, approach and transition apply to ARINC 424 files, not to {procedure.name!r}")
    return procedure


def is_arinc_file(route: object) -> bool:
    """Whether `load_procedure` would read a route as an ARINC 424 file."""
    path = Path(os.path.expanduser(str(route)))  # noqa: PTH111 (it never raises)
    return isinstance(route, str | os.PathLike) and os.path.isfile(path) and not _is_route_file(path)  # noqa: PTH113


def save_procedure(procedure: Procedure, path: str | os.PathLike[str]) -> None:
    """Write a route file that `load_procedure` reads back unchanged.

    Args:
        procedure: As published, or drawn.
        path: The file. If the writing fails, what was there is kept.
    """
    text = route_text(procedure)
    with blame(str(path)), replacing(Path(path)) as draft:
        draft.write_text(text, encoding="utf-8")


@cache
def bundled_routes() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _ROUTES.glob("*.yaml")))


@cache
def _read_bundled(name: str) -> Procedure:
    return read_route(_ROUTES / f"{name}.yaml")


def _is_route_file(path: Path) -> bool:
    if path.suffix.lower() in (".yaml", ".yml", ".csv"):
        return True
    with blame(str(path)):
        if path.stat().st_size > MAX_BYTES or zipfile.is_zipfile(path):
            return False
        return re.search(r"(format_version|fixes)\W? *:", read_text(path, MAX_BYTES)) is not None
