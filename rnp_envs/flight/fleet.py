"""From what a user calls an aircraft to its type: a bundled name, or a data sheet that has been checked."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import cast

import yaml

from rnp_envs.errors import InputError
from rnp_envs.flight.aircraft_type import APPROACH_ADDITIVE_KT, AircraftType, StockType
from rnp_envs.flight.sheet_file import read_sheet

AircraftChoice = str | os.PathLike[str] | AircraftType

FLEET = ("a320", "b738", "e190", "a333", "b77w", "at72", "c208")

_SHEETS = Path(__file__).parent / "sheets"
_MOST_LIFT = 4.0  # no wing without blown flaps has a greater coefficient
_LEAST_LIFT = 1.2
_LEAST_CLIMB_GRADIENT = 0.032  # what certification asks of a go-around with landing flap
_LEAST_IDLE_GRADIENT = 0.06  # to hold its speed on a 3-degree slope


def load_aircraft(aircraft: AircraftChoice) -> AircraftType:
    """A bundled type by name, or the one in a data sheet.

    Args:
        aircraft: "a320", "b738", "e190", "a333", "b77w", "at72", "c208", "paper", or a YAML file.
    """
    if isinstance(aircraft, AircraftType):
        return aircraft
    name = str(aircraft).strip().lower()
    if name in (*FLEET, "paper") and not isinstance(aircraft, os.PathLike):
        return _bundled(name)
    path = Path(str(aircraft)).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        raise InputError(
            f"unknown aircraft {str(aircraft)!r}; choose from {', '.join(FLEET)}, paper, or give a YAML sheet"
        )
    try:
        sheet = read_sheet(path, AircraftType)
        for fault in _faults(sheet):
            raise InputError(f"this aircraft cannot fly: {fault}")
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {error}") from None
    return _named_apart(sheet)


def load_fleet(aircraft: AircraftChoice) -> tuple[AircraftType, ...]:
    """The types that an env draws from: all seven for "fleet", and otherwise the one."""
    if is_fleet(aircraft):
        return tuple(map(load_aircraft, FLEET))
    return (load_aircraft(aircraft),)


def is_fleet(aircraft: object) -> bool:
    return isinstance(aircraft, str) and aircraft.strip().lower() == "fleet"


def sheet_text(aircraft: AircraftType) -> str:
    """The YAML that reads back as `aircraft`."""
    return yaml.safe_dump(aircraft.model_dump(mode="json", exclude_none=True), sort_keys=False, allow_unicode=True)


@cache
def _bundled(name: str) -> AircraftType:
    return read_sheet(_SHEETS / f"{name}.yaml", StockType if name == "paper" else AircraftType)


def _named_apart(sheet: AircraftType) -> AircraftType:
    """An edited copy that kept a bundled name gets its own, since runs and reports know a type by its name."""
    name = sheet.name.strip().lower()
    if name in ("paper", "fleet") or (name in FLEET and sheet != _bundled(name)):
        return sheet.model_copy(update={"name": f"custom-{name}"})
    return sheet


def _faults(sheet: AircraftType) -> Iterator[str]:
    """What the ranges of single fields cannot catch."""
    weight_lb = sheet.max_landing_weight_lb
    if sheet.min_weight_lb > weight_lb:
        yield "min_weight_lb is above max_landing_weight_lb"
    if sheet.stages[-1].lift_share != 1:
        yield "the last stage is the one for landing, so its lift_share must be 1"
    if not _LEAST_LIFT <= sheet.max_lifts[-1] <= _MOST_LIFT:
        yield (
            f"its weight, wing area and reference speed need a lift coefficient of {sheet.max_lifts[-1]:.1f}, "
            f"outside {_LEAST_LIFT:g} to {_MOST_LIFT:g}; check their units"
        )
    for index, (before, after) in enumerate(pairwise(sheet.stages)):
        if after.lift_share <= before.lift_share or after.drag < before.drag:
            yield f"stage {after.name} must have more lift than stage {before.name}, and no less drag"
        slowest_kt = sheet.min_speed_kt(index, weight_lb)
        if sheet.selection_speeds_kt(weight_lb)[index] < slowest_kt:
            yield f"stage {before.name} cannot slow below {slowest_kt:.0f} kt, too fast to select stage {after.name}"
    if sheet.gear_speed_kt < sheet.selection_speeds_kt(weight_lb)[sheet.gear_stage - 1] + APPROACH_ADDITIVE_KT:
        yield f"gear_speed_kt is too low for the gear to go down with stage {sheet.stages[sheet.gear_stage].name}"
    if not sheet.approach_speed_kt(weight_lb) <= sheet.entry_speed_kt <= sheet.max_speed_kt:
        yield "entry_speed_kt must lie between the approach speed and the clean stage's max_speed_kt"

    speed_kt = sheet.approach_speed_kt(weight_lb)
    for at_kt, at_ft in product((speed_kt, sheet.max_speed_kt), (0.0, sheet.ceiling_ft)):
        idle_lb, climb_lb = sheet.engine.thrusts_lb(at_kt, at_ft)
        if climb_lb <= abs(idle_lb):
            yield (
                f"at {at_kt:.0f} kt and {at_ft:,.0f} ft its engines give {climb_lb:,.0f} lb to climb and "
                f"{idle_lb:,.0f} lb at idle; check their fits"
            )
    landing_drag = sheet.zero_drag(sheet.landing_stage, gear=1.0)
    thrust_lb = sheet.engine.go_around_share * sheet.engine.thrusts_lb(speed_kt, 0.0)[1]
    if (thrust_lb - sheet.drag_lb(landing_drag, speed_kt, weight_lb)) / weight_lb < _LEAST_CLIMB_GRADIENT:
        yield f"its engines are too weak to climb at {_LEAST_CLIMB_GRADIENT:.1%} with landing flap"
    if sheet.idle_gradient(landing_drag, speed_kt, 0.0, weight_lb) < _LEAST_IDLE_GRADIENT:
        yield "at idle it has too little drag to hold its speed on the glide path"


PAPER = cast(StockType, _bundled("paper"))
