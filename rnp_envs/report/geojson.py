"""The fixes, legs, areas, controlling obstacles and tracks, for a GIS. A third coordinate is in metres."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from rnp_envs.assessment.ride import each_second
from rnp_envs.assessment.study import Study
from rnp_envs.errors import InputError
from rnp_envs.files import replacing
from rnp_envs.flight.record import Flight
from rnp_envs.flight.units import M_PER_FT
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.drawing import draw, draw_missed
from rnp_envs.procedures.geometry import Map, Shape, draw_legs
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.procedures.strips import polygon

GeoFeature = dict[str, Any]
LatLon = tuple[float, float]  # latitude and longitude

_POINTS_ON_AN_ARC = 40
_DECIMALS = 7  # of a degree: a centimetre


def write_geojson(path: Path, study: Study) -> None:
    """Each feature's `layer` is one of fix, leg, area, obstacle and track."""
    features = [*_published(study), *map(_obstacle, controlling_obstacles(study))]
    features += [_track(each.track, each.seed, each.faultless) for each in study.outcomes if each.track]
    features += [_track(each.track, each.seed, each.go_around.success) for each in study.missed]
    collection = {"type": "FeatureCollection", "name": f"{study.title} (not for navigation)", "features": features}
    with replacing(path) as draft:
        draft.write_text(json.dumps(collection, allow_nan=False), encoding="utf-8")


def controlling_obstacles(study: Study) -> list[Obstacle]:
    """Those of the segments, the minimum and the missed approach."""
    if study.desk is None:
        return []
    minima = study.desk.minima
    found = [each.obstacle for each in study.desk.clearance.segments]
    found += [part.controlling for part in (minima, minima.missed) if part and part.controlling]
    return list(dict.fromkeys(found))


def missed_path_deg(study: Study) -> list[LatLon]:
    """The missed approach as its designer would draw it."""
    missed = _drawn_missed(study.procedure)
    if missed is None:
        return []
    chart, shapes = draw_legs(missed)
    return [place for shape in shapes for place in _places(chart, shape)]


def _drawn_missed(procedure: Procedure | None) -> Procedure | None:
    try:
        return draw_missed(procedure) if procedure else None
    except InputError:  # it has none, or one of radar vectors alone
        return None


def _published(study: Study) -> Iterator[GeoFeature]:
    procedure = study.procedure
    if procedure is None:
        return
    fixes = [procedure.first_fix, *(leg.fix for leg in (*procedure.legs, *procedure.missed) if leg.ends_at_fix)]
    for fix in dict.fromkeys(fixes):
        yield _feature("fix", shapely.Point(fix.lon_deg, fix.lat_deg), asdict(fix))
    for drawn in filter(None, (draw(procedure), _drawn_missed(procedure))):
        chart, shapes = draw_legs(drawn)
        for index, (leg, shape) in enumerate(zip(drawn.legs, shapes, strict=True)):
            kind = leg.origin.kind if leg.origin else leg.kind
            about = {"name": drawn.leg_name(index), "segment": leg.segment, "type": kind, "rnp_nm": leg.rnp_nm}
            yield _feature("leg", _line(_places(chart, shape)), about)
    yield from _areas(draw(procedure))


def _areas(drawn: Procedure) -> Iterator[GeoFeature]:
    chart, shapes = draw_legs(drawn)
    area = ProtectionArea(drawn, shapes)
    for share, name in {1.0: "whole", area.primary_share: "primary"}.items():
        on_map = polygon(area.strips(), share)
        on_earth = shapely.transform(on_map, lambda points_m: np.column_stack(chart.lat_lon_deg(*points_m.T)[::-1]))
        yield _feature("area", shapely.orient_polygons(on_earth), {"name": name})


def _obstacle(obstacle: Obstacle) -> GeoFeature:
    top = shapely.Point(obstacle.lon_deg, obstacle.lat_deg, obstacle.top_ft * M_PER_FT)
    return _feature("obstacle", top, obstacle._asdict())


def _track(track: Flight, seed: int, is_faultless: bool) -> GeoFeature:
    points = np.column_stack([track["lon_deg"], track["lat_deg"], track["altitude_ft"] * M_PER_FT])
    line = shapely.LineString(points[np.append(each_second(track), -1)])
    return _feature("track", line, {"name": f"Seed {seed}", "seed": seed, "is_faultless": bool(is_faultless)})


def _places(chart: Map, shape: Shape) -> Sequence[LatLon]:
    alongs_m = np.linspace(0.0, shape.length_m, _POINTS_ON_AN_ARC if shape.curvature_per_m else 2)
    return [chart.lat_lon_deg(*shape.point(along_m)) for along_m in alongs_m]


def _line(places: Iterable[LatLon]) -> shapely.LineString:
    return shapely.LineString([(lon_deg, lat_deg) for lat_deg, lon_deg in places])


def _feature(layer: str, geometry: shapely.Geometry, about: dict[str, Any]) -> GeoFeature:
    rounded = shapely.transform(geometry, lambda points: points.round(_DECIMALS), include_z=geometry.has_z)
    return {"type": "Feature", "geometry": rounded.__geo_interface__, "properties": {"layer": layer, **about}}
