"""A procedure as the text of a route file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, asdict, fields
from typing import Any

import yaml

from rnp_envs.procedures.leg_kinds import TO_FIX
from rnp_envs.procedures.procedure import Fix, Leg, Procedure
from rnp_envs.procedures.route_file.drafting import default_terrain_ft
from rnp_envs.procedures.route_file.schema import FORMAT_VERSION, KEYS

_PLAIN_KEYS = ("name", "source", "notes", "guidance", "category", "decision_altitude_ft", "rnp_lines_nm")


def route_text(procedure: Procedure) -> str:
    """The YAML that reads back as `procedure`."""
    document: dict[str, Any] = {"format_version": FORMAT_VERSION}
    document |= {key: value for key, value in _changed_values(procedure).items() if key in _PLAIN_KEYS}
    if procedure.terrain_ft != default_terrain_ft(procedure.runway):
        document["terrain_ft"] = procedure.terrain_ft
    document["fixes"] = [_fix_values(procedure.first_fix), *_legs_values(procedure.first_fix, procedure.legs)]
    if runway := procedure.runway:
        document["runway"] = {key: value for key, value in asdict(runway).items() if key in KEYS["runway"]}
    if point := procedure.missed_approach_point:
        document["missed_approach_point"] = _fix_values(point.place)
    if procedure.missed:
        document["missed"] = list(_legs_values(point or procedure.legs[-1].fix, procedure.missed))
    document |= {key: values for key in ("entry", "limits") if (values := _changed_values(getattr(procedure, key)))}
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    """Also writes NumPy's floats and strings, which are subclasses of Python's."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_number(self, value: float) -> yaml.ScalarNode:
        node = self.represent_float(float(value))
        if re.fullmatch(r"-?[1-9][0-9]?\.[0-9]{3}", node.value):  # or it could be taken for thousands
            node.value += "0"
        return node


_Dumper.add_representer(float, _Dumper.represent_number)
_Dumper.add_multi_representer(float, _Dumper.represent_number)
_Dumper.add_multi_representer(str, lambda dumper, value: dumper.represent_str(str(value)))


def _changed_values(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    values = {field: getattr(instance, field.name) for field in fields(instance) if field.compare}
    return {field.name: value for field, value in values.items() if field.default is MISSING or value != field.default}


def _fix_values(fix: Fix) -> dict[str, Any]:
    values = _changed_values(fix)
    for quantity in ("altitude_ft", "speed_kt"):
        if (low := values.get(f"min_{quantity}")) is not None and low == values.get(f"max_{quantity}"):
            del values[f"min_{quantity}"]
            values[quantity] = values.pop(f"max_{quantity}")
    return values


def _legs_values(last: Fix, legs: Sequence[Leg]) -> Iterator[dict[str, Any]]:
    for leg in legs:
        values: dict[str, Any] = {} if leg.kind in ("TF", "RF") else {"leg": leg.kind}
        values |= _fix_values(leg.fix) | _changed_values(leg)
        left_out = ["fix", "kind"]
        if leg.kind not in TO_FIX and leg.fix.place == last.place:
            left_out += ["name", "lat_deg", "lon_deg"]
        if leg.arc:
            values["arc"] = asdict(leg.arc)
        if leg.navaid:
            values["navaid"] = _fix_values(leg.navaid.place)
        yield {key: value for key, value in values.items() if key not in left_out}
        last = leg.fix
