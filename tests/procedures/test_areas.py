import math
from dataclasses import replace

import numpy as np
import pytest

from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.geometry import corner_rad, draw_legs
from rnp_envs.procedures.loading import load_procedure

NM = 1852


def area_of(route):
    procedure = load_procedure(route)
    shapes = draw_legs(procedure)[1]
    return ProtectionArea(procedure, shapes), shapes


def offset_shares(area, points):
    """For each leg and point: 0 on the track, 1 at the edge, and infinite if it is not abeam."""
    places = [(strip, *strip.locate(np.array(points))) for strip in area.strips()]
    return np.array([aside_m / strip.taper.half_width_m(station_m) for strip, station_m, aside_m in places])


def enclosed_m2(ring):
    east_m, north_m = np.array(ring).T
    return abs(east_m[:-1] @ north_m[1:] - east_m[1:] @ north_m[:-1]) / 2


@pytest.mark.parametrize("route", [1, 2])
def test_the_papers_area_narrows_to_the_last_fix(route):
    area, shapes = area_of(route)
    end_m = shapes[1].length_m
    assert area.half_width_m(0, 0) == area.half_width_m(1, end_m - 1.82 * NM) == 4630
    assert area.half_width_m(1, end_m - 1000) == pytest.approx(2685.4 + 1000 / math.sqrt(3))
    assert area.half_width_m(1, end_m) == area.half_width_m(1, end_m + 50) == pytest.approx(2685.4)


def test_the_taper_continues_past_the_faf():
    area, _ = area_of("1-landing")
    widths_nm = [area.half_width_m(2, along_nm * NM) / NM for along_nm in (0, 0.433, 0.866, 2)]
    assert widths_nm == pytest.approx([1.45, 1.2, 0.95, 0.95], abs=1e-3)


def test_rnp_ar_is_twice_the_rnp_with_no_secondary_area():
    area, shapes = area_of("kchs-h33z")
    assert (area.half_width_m(2, shapes[2].length_m), area.half_width_m(3, 0)) == pytest.approx((2 * NM, 0.6 * NM))
    assert area.primary_outline() == area.outline()


@pytest.mark.parametrize("share", [1, 0.5])
def test_the_outline_encloses_the_area_of_a_bent_strip(share):
    area, shapes = area_of(2)
    width_m, taper_m, turn_rad = 4630 * share, (4630 - 2685.4) * share, abs(corner_rad(*shapes))
    strip_m2 = 2 * width_m * sum(shape.length_m for shape in shapes) - taper_m * (4630 - 2685.4) * math.sqrt(3)
    corner_m2 = width_m**2 * (turn_rad / 2 - math.tan(turn_rad / 2))
    ring = area.outline() if share == 1 else area.primary_outline()
    assert enclosed_m2(ring) == pytest.approx(strip_m2 + corner_m2, rel=2e-4)


def test_the_outside_of_a_corner_is_protected():
    area, shapes = area_of(2)
    course_rad = shapes[0].start_course_rad + corner_rad(*shapes) / 2 + math.pi / 2
    point = np.add(shapes[1].start, 2315 * np.array([math.sin(course_rad), math.cos(course_rad)]))
    assert offset_shares(area, [point]) == pytest.approx(0.5)


def test_an_area_wider_than_its_arc_does_not_fold_over():
    area, _ = area_of(replace(load_procedure("kchs-h33z"), guidance="lnav"))
    assert offset_shares(area, area.outline()).min() > 0.99


@pytest.mark.parametrize("route", [2, "1-landing", "kchs-h33z"])
def test_strips_agree_with_the_widths_that_flights_are_judged_by(route):
    area, shapes = area_of(route)
    for index, shape in enumerate(shapes):
        alongs_m = np.linspace(1, shape.length_m - 1, 9)
        points = [shape.point(along_m, 0.7 * area.half_width_m(index, along_m)) for along_m in alongs_m]
        assert offset_shares(area, points)[index] == pytest.approx(0.7)


def test_a_flight_that_turns_back_is_judged_by_the_legs_behind_it():
    area, (first, second) = area_of(2)
    assert area.margin_m(1, *second.locate(*first.point(3000, 1000))) == pytest.approx(4630 - 1000)
    assert area.margin_m(1, *second.locate(*first.point(-6000, 8000))) == pytest.approx(4630 - 10_000)
    # On the second leg's own line, which leaves the first leg at the angle of the turn
    beside_m = 10_000 * abs(math.sin(corner_rad(first, second)))
    assert area.margin_m(1, -10_000, 0) == pytest.approx(4630 - beside_m) and beside_m > 4630
