import math

import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given, settings
from hypothesis import strategies as st

from rnp_envs.flight.units import wrap_deg
from rnp_envs.procedures.geometry import Line, Map, Turn, corner_rad, draw_legs
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Procedure

seeded = settings(derandomize=True, max_examples=60, deadline=None)
lats, lons, bearings = st.floats(-80, 80), st.floats(-180, 180), st.floats(0, 360)


def moved(fix, bearing_deg, distance_m):
    end = Geodesic.WGS84.Direct(fix.lat_deg, fix.lon_deg, bearing_deg, distance_m)
    return Fix("", end["lat2"], end["lon2"])


@seeded
@given(lats, lons, bearings, bearings, st.floats(1000, 40_000), st.floats(1000, 40_000))
def test_a_leg_is_the_geodesic_anywhere_on_earth(lat_deg, lon_deg, first_deg, second_deg, first_m, second_m):
    start = Fix("", lat_deg, lon_deg)
    middle = moved(start, first_deg, first_m)
    legs = (Leg(middle, "initial", 1), Leg(moved(middle, second_deg, second_m), "initial", 1))
    chart, (first, second) = draw_legs(Procedure("", start, legs))

    assert (first.length_m, second.length_m) == pytest.approx((first_m, second_m), abs=1)
    true_deg = math.degrees(first.start_course_rad) + chart.convergence_deg(first.start)
    assert wrap_deg(true_deg - first_deg) == pytest.approx(0, abs=0.005)

    halfway = moved(start, first_deg, first_m / 2)
    assert first.locate(*chart.point(halfway.lat_deg, halfway.lon_deg)) == pytest.approx((first_m / 2, 0), abs=1)

    arrival_deg = Geodesic.WGS84.Direct(lat_deg, lon_deg, first_deg, first_m)["azi2"]
    assert wrap_deg(math.degrees(corner_rad(first, second)) - second_deg + arrival_deg) == pytest.approx(0, abs=0.005)


@seeded
@given(lats, lons, bearings, st.floats(5, 340), st.floats(1, 15), st.sampled_from([-1, 1]))
def test_an_arc_keeps_its_distance_from_the_centre(lat_deg, lon_deg, radial_deg, swept_deg, radius_nm, sign):
    centre, radius_m = Fix("", lat_deg, lon_deg), radius_nm * 1852
    start, middle, end = (moved(centre, radial_deg + sign * swept_deg * share, radius_m) for share in (0, 0.5, 1))
    arc = Arc(lat_deg, lon_deg, radius_nm, "right" if sign > 0 else "left")
    chart, (turn,) = draw_legs(Procedure("", start, (Leg(end, "initial", 1, arc),)))

    length_m = math.radians(swept_deg) * radius_m
    assert turn.length_m == pytest.approx(length_m, rel=1e-4)
    assert turn.locate(*chart.point(middle.lat_deg, middle.lon_deg)) == pytest.approx((turn.length_m / 2, 0), abs=1)
    inside = moved(centre, radial_deg, radius_m - 100)
    assert turn.locate(*chart.point(inside.lat_deg, inside.lon_deg)) == pytest.approx((0, sign * 100), abs=1)


@seeded
@given(st.floats(-7, 7), st.floats(-500, 20_500), st.floats(-3000, 3000), st.sampled_from([0, 1 / 4000, -1 / 4000]))
def test_locate_undoes_point(course_rad, along_m, offset_m, curvature):
    shape = Turn((5, 7), course_rad, 20_000, curvature) if curvature else Line((5, 7), course_rad, 20_000)
    assert shape.locate(*shape.point(along_m, offset_m)) == pytest.approx((along_m, offset_m), abs=1e-6)


def test_the_map_crosses_the_date_line():
    chart = Map(-17.0, 179.99)
    east_m, north_m = chart.point(-17.0, -179.99)
    assert east_m == pytest.approx(Geodesic.WGS84.Inverse(-17, 179.99, -17, -179.99)["s12"], abs=0.01)
    assert chart.lat_lon_deg(east_m, north_m) == pytest.approx((-17.0, -179.99))
