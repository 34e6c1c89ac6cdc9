"""Flights for other tools: JSON, tables for spreadsheets, KML for Google Earth and ACMI for Tacview."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from rnp_envs.assessment.outcomes import TRACK_COLUMNS, Outcome
from rnp_envs.assessment.ride import each_second
from rnp_envs.assessment.statistics import worst_margins
from rnp_envs.assessment.study import Study
from rnp_envs.envs.landing_rules import Touchdown
from rnp_envs.files import replacing
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.drawing import draw
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.simulation import PHASES
from rnp_envs.spreadsheet import columns_of, write_csv
from rnp_envs.text import printable


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(values, indent=2, allow_nan=False) + "\n", encoding="utf-8")


class _Track(NamedTuple):
    seed: int
    flight: Flight
    is_faultless: bool

    def samples(self, *columns: str) -> list[list[float]]:
        """One a second, and the last."""
        chosen = np.union1d(each_second(self.flight), [len(self.flight["time_s"]) - 1])
        return np.column_stack([self.flight[name][chosen] for name in columns]).tolist()


def write_flights(folder: Path, study: Study) -> None:
    """`flights.csv` has a row for each approach. The other files have each second, of the missed approaches too."""
    rows = [_flight_row(outcome) for outcome in study.outcomes]
    columns = [column for column in columns_of(rows) if not column.startswith("margin_")] or ["seed"]
    columns += map(_margin_column, worst_margins(study.outcomes))
    write_csv(folder / "flights.csv", columns, (map(row.get, columns) for row in rows))

    tracks = [_Track(each.seed, each.track, each.faultless) for each in study.outcomes if each.track]
    tracks += [_Track(each.seed, each.track, each.go_around.success) for each in study.missed]
    samples = ((each.seed, *row, PHASES[int(phase)]) for each in tracks for *row, phase in each.samples(*TRACK_COLUMNS))
    write_csv(folder / "tracks.csv", ("seed", *TRACK_COLUMNS), samples)
    drawn = draw(study.procedure) if study.procedure else None
    with replacing(folder / "flights.kml") as draft:
        ElementTree(_kml(tracks, drawn)).write(draft, encoding="utf-8", xml_declaration=True)
    with replacing(folder / "flights.acmi") as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in _acmi(tracks, drawn, study.controller.aircraft))


def _margin_column(rule: str) -> str:
    return f"margin_{rule}"


def _flight_row(outcome: Outcome) -> dict[str, Any]:
    row = {"seed": outcome.seed, "procedure": outcome.procedure.name, "is_success": outcome.compliant}
    row |= {"end_reason": outcome.end_reason, "violations": " ".join(outcome.violations)}
    figures = ("fuel_lb", "time_s", "end_altitude_ft", "end_airspeed_fps", "within_half_rnp", "episode_return")
    row |= {name: getattr(outcome, name) for name in (*figures, "weight_lb", "track_nm", "level_nm")}
    row |= {f"wind_{name}": value for name, value in asdict(outcome.wind).items()}
    if landing := outcome.landing:
        row |= {"landing": landing.end_reason, "handover_ft": landing.handover_ft}
        row |= {f"touchdown_{name}": getattr(landing.touchdown, name, None) for name in Touchdown._fields}
    return row | {_margin_column(rule): worst.margin for rule, worst in outcome.worst.items()}


def _kml(tracks: Sequence[_Track], procedure: Procedure | None) -> Element:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = f"{printable(procedure.name) if procedure else 'Flights'} (not for navigation)"
    for style, colour in (("faultless", "ffaa6917"), ("faulty", "ff1e26b3"), ("area", "ffffffff")):
        SubElement(SubElement(SubElement(document, "Style", id=style), "LineStyle"), "color").text = colour

    def place(name: str, shape: str, points: Iterable[Sequence[float]], style: str, aloft: bool = False) -> None:
        placemark = SubElement(document, "Placemark")
        SubElement(placemark, "name").text = printable(name)
        SubElement(placemark, "styleUrl").text = f"#{style}"
        geometry = SubElement(placemark, shape)
        SubElement(geometry, "altitudeMode").text = "absolute" if aloft else "clampToGround"
        SubElement(geometry, "coordinates").text = " ".join(
            f"{lon_deg:.6f},{lat_deg:.6f},{altitude_ft * M_PER_FT:.1f}" for lat_deg, lon_deg, altitude_ft in points
        )

    if procedure:
        chart, shapes = draw_legs(procedure)
        outline = ProtectionArea(procedure, shapes).outline()
        place("Protection area", "LineString", [(*chart.lat_lon_deg(*point), 0.0) for point in outline], "area")
        for fix in procedure.fixes:
            place(fix.name, "Point", [(fix.lat_deg, fix.lon_deg, 0.0)], "area")
    for each in tracks:
        points = each.samples("lat_deg", "lon_deg", "altitude_ft")
        place(f"Seed {each.seed}", "LineString", points, "faultless" if each.is_faultless else "faulty", aloft=True)
    return root


def _acmi(tracks: Sequence[_Track], procedure: Procedure | None, aircraft: AircraftType) -> Iterator[str]:
    """All the flights start together. Tacview takes time frames in any order."""
    yield from ("FileType=text/acmi/tacview", "FileVersion=2.2", "0,ReferenceTime=2000-01-01T12:00:00Z")
    yield f"0,Title={_acmi_text(procedure.name if procedure else 'Flights')} (not for navigation)"
    yield "#0"
    for identifier, fix in enumerate(procedure.fixes if procedure else (), start=len(tracks) + 1):
        place = f"{fix.lon_deg:.7f}|{fix.lat_deg:.7f}|{(fix.min_altitude_ft or 0) * M_PER_FT:.1f}"
        yield f"{identifier:x},T={place},Name={_acmi_text(fix.name)},Type=Navaid+Static+Waypoint"
    name = "A320" if aircraft.is_stock else _acmi_text(aircraft.name.upper())
    columns = ("time_s", "lon_deg", "lat_deg", "altitude_ft", "bank_deg", "pitch_deg", "heading_deg")
    for identifier, each in enumerate(tracks, start=1):
        colour = "Blue" if each.is_faultless else "Red"
        about = f",Name={name},Type=Air+FixedWing,Pilot=Seed {each.seed},Color={colour}"
        for time_s, lon_deg, lat_deg, altitude_ft, *attitude_deg in each.samples(*columns):
            attitude = "|".join(f"{angle_deg:.1f}" for angle_deg in attitude_deg)
            yield f"#{time_s:.2f}"
            yield f"{identifier:x},T={lon_deg:.7f}|{lat_deg:.7f}|{altitude_ft * M_PER_FT:.1f}|{attitude}{about}"
            about = ""


def _acmi_text(text: str) -> str:
    """A comma would start a property, and a backslash could join two lines or undo the comma's escape."""
    return printable(text).replace("\\", "/").replace(",", "\\,")
