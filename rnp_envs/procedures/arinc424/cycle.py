"""A file's airports, approaches and transitions, and choosing among them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from rnp_envs.errors import InputError, choose
from rnp_envs.procedures.arinc424.airport import Airport, index_places
from rnp_envs.procedures.arinc424.approach import build_approach
from rnp_envs.procedures.arinc424.records import APPROACH_LEG, MINIMA, Record, read_records
from rnp_envs.procedures.files import blame
from rnp_envs.procedures.procedure import Procedure

NO_TRANSITION = "none"  # start at the final route's first fix

_AIRPORTS_LISTED = 20
_TRANSITION_TYPES = ("A", "Y")  # column 20
_HELICOPTERS = "H"
# The aircraft categories that each code of column 26 stands for
_CATEGORIES = {"F": "AB", "G": "CD", "I": "ABC", "J": "ABCD", "K": "ABCDE", "L": "DE", "M": "BC", "N": "CDE"}
_CATEGORIES |= {"O": "BCDE"} | {letter: letter for letter in "ABCDE" + _HELICOPTERS}


class _Route(NamedTuple):
    is_final: bool
    categories: str  # empty if they are not stated
    records: list[Record]


class Cycle:
    """An ARINC 424 file, read once. It then gives any transition quickly, and fastest airport by airport.

    Args:
        path: The file, or the zip that holds it.
        airport: Keep only this airport's records.
    """

    def __init__(self, path: str | os.PathLike[str], airport: str | None = None) -> None:
        self._path = Path(path)
        self._records: dict[str, list[Record]] = defaultdict(list)
        shared = []
        with blame(str(path)):
            for record in read_records(self._path, airport and _plain(airport)):
                if record.line[4] == "P" and record.section != "PN":
                    self._records[record.airport].append(record)
                else:
                    shared.append(record)
        self._shared = index_places(shared)
        self._airport: Airport | None = None

    def airports(self) -> list[str]:
        """Those with approaches."""
        return sorted(name for name in self._records if self._has_approaches(name))

    def transitions(self) -> list[tuple[str, str, str]]:
        """Every (airport, approach, transition), sorted. An approach without transitions has `NO_TRANSITION`."""
        found = []
        for airport in self.airports():
            for approach, records in sorted(_approaches(self._records[airport]).items()):
                routes = _routes(records)
                names = [name for name, route in routes.items() if not route.is_final] or list(routes)
                found += [(airport, approach, name) for name in sorted(names)]
        return found

    def procedure(self, airport: str | None, approach: str | None, transition: str | None = None) -> Procedure:
        """One approach with its missed approach. Names are in any case; one left out is an error listing the choices.

        Args:
            airport: May be None if the file has only one.
            approach: As coded, such as H33-Z.
            transition: May be None if the approach has none. `NO_TRANSITION` starts at the final route's first fix.
        """
        with blame(str(self._path)):
            place = self._choose_airport(airport)
            approaches = _approaches(place.legs)
            with blame(place.name):
                approach = _pick("approach", approach, approaches)
            with blame(f"{place.name} {approach}"):
                procedure = _procedure(place, approach, approaches[approach], transition)
        return replace(procedure, source=f"ARINC 424 file {self._path.name}")

    def _has_approaches(self, airport: str) -> bool:
        return any(record.section == APPROACH_LEG for record in self._records.get(airport, ()))

    def _choose_airport(self, name: str | None) -> Airport:
        name = "" if name is None else _plain(name)
        if not self._has_approaches(name):
            name = self._only_airport(name)
        if self._airport is None or self._airport.name != name:
            self._airport = Airport(name, self._records[name], self._shared)
        return self._airport

    def _only_airport(self, asked: str) -> str:
        names = self.airports()
        if not names:
            raise InputError("neither a route file nor an ARINC 424 file with approaches")
        if len(names) == 1 and not asked:
            return names[0]
        choices = ", ".join(names)
        if len(names) > _AIRPORTS_LISTED:
            choices = f"{len(names):,} airports, such as {', '.join(get_close_matches(asked, names, 5) or names[:5])}"
        fault = f"no approaches for airport {asked!r}" if asked else "airport= is needed"
        raise InputError(f"{fault}; choose from {choices}")


def list_approaches(path: str | os.PathLike[str]) -> list[tuple[str, str, str]]:
    """Every (airport, approach, transition) in the file. An approach without transitions has `NO_TRANSITION`.

    Args:
        path: An ARINC 424 file, zipped or not.
    """
    return Cycle(path).transitions()


def read_approach(path: Path, airport: str | None, approach: str | None, transition: str | None) -> Procedure:
    """One approach, as `Cycle.procedure` gives it."""
    cycle = Cycle(path, airport)
    if airport and not cycle.airports():
        cycle = Cycle(path)  # to list the choices
    return cycle.procedure(airport, approach, transition)


def _plain(name: object) -> str:
    return str(name).strip().upper()


def _pick(kind: str, name: str | None, choices: Iterable[str]) -> str:
    names = {choice: choice for choice in sorted(choices)}
    if name is None:
        raise InputError(f"{kind}= is needed; choose from {', '.join(names)}")
    return choose(kind, name, names)


def _approaches(records: list[Record]) -> dict[str, list[Record]]:
    approaches = defaultdict(list)
    for record in records:
        if record.section in (APPROACH_LEG, MINIMA):
            approaches[record.text(14, 19)].append(record)
    return approaches


def _routes(records: list[Record]) -> dict[str, _Route]:
    """By name. Of routes that share a name, all but the fastest aircraft's have their categories added: VNO-AB."""
    groups: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        if record.section == APPROACH_LEG:
            name = record.text(21, 25) if record.text(20) in _TRANSITION_TYPES else NO_TRANSITION
            groups[name, _CATEGORIES.get(record.text(26), "")].append(record)
    routes: dict[str, _Route] = {}
    for name, categories in sorted(groups, key=lambda key: key[1].strip(_HELICOPTERS)[-1:], reverse=True):
        route = _Route(name == NO_TRANSITION, categories, groups[name, categories])
        routes[f"{name}-{categories or 'ALL'}" if name in routes else name] = route
    return routes


def _procedure(airport: Airport, approach: str, records: list[Record], transition: str | None) -> Procedure:
    routes = _routes(records)
    finals = [route for route in routes.values() if route.is_final]
    if not finals:
        raise InputError("the approach has transitions but its final route is not in the file")
    if any(route.records[0].text(120) == "C" for route in finals):
        raise InputError("circling approaches are not supported, since they lead to no runway")
    transition = _pick("transition", transition or (NO_TRANSITION if len(routes) == len(finals) else None), routes)
    chosen = routes[transition]
    final = chosen if chosen.is_final else next((r for r in finals if _common(r, chosen)), finals[0])
    categories = _common(final, chosen) or chosen.categories or final.categories
    if _HELICOPTERS in (categories, final.records[0].text(120)):
        raise InputError("helicopter approaches are not supported")
    name = f"{airport.name} {approach}" + ("" if chosen.is_final else f" from {transition}")
    minima = [record for record in records if record.section == MINIMA]
    procedure = build_approach(name, airport, [] if chosen.is_final else chosen.records, final.records, minima)
    return replace(procedure, category=categories[-1:] or None)


def _common(first: _Route, second: _Route) -> str:
    return "".join(letter for letter in first.categories if letter in second.categories)
