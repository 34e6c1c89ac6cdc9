import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

from rnp_envs.errors import InputError
from rnp_envs.procedures.altitudes import glide_path_ft, glide_path_to_go_m
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.drawing import Flyer, decision_point, draw, draw_missed
from rnp_envs.procedures.generator import random_procedure
from rnp_envs.procedures.geometry import Map, corner_rad, draw_legs
from rnp_envs.procedures.loading import bundled_routes, load_procedure, save_procedure
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Procedure, Runway, with_rnp

CHART = Map(0.0, 0.0)  # on the equator, the map's north is true north
RUNWAY = Runway("RW36", 0.0, 0.0, elevation_ft=0, heading_deg=0, length_ft=9000)
KCHS = load_procedure("kchs-h33z")


def fix(name, east_nm, north_nm, low_ft=None, **constraints):
    return Fix(name, *CHART.lat_lon_deg(east_nm * 1852, north_nm * 1852), low_ft, **constraints)


def leg(kind, end, segment="initial", **values):
    return Leg(end, segment, 1.0, kind=kind, **values)


def approach(first, *legs, missed=()):
    """The legs, then a FAF 5 NM south of a runway that points north."""
    to_faf = leg("CF", fix("FAF", 0, -5, 1600), "intermediate", course_deg=0)
    final = Leg(fix("RW36", 0, 0), "final", 0.3)
    missed = tuple(replace(each, segment="missed") for each in missed)
    return Procedure("Test", first, (*legs, to_faf, final), RUNWAY, missed=missed)


def track_nm(procedure, kind=None):
    """Points along a drawn procedure, or along what it drew for one kind of leg."""
    chart, shapes = draw_legs(procedure)
    points = [
        CHART.point(*chart.lat_lon_deg(*shape.point(along_m)))
        for each, shape in zip(procedure.legs, shapes, strict=True)
        if kind in (None, each.origin.kind)
        for along_m in np.linspace(0, shape.length_m, 30)
    ]
    return np.array(points) / 1852


def turns_deg(procedure, kind):
    """What is drawn for a kind of leg: each unbroken turn, positive to the right."""
    turns = [0.0]
    for each, shape in zip(procedure.legs, draw_legs(procedure)[1], strict=True):
        angle_deg = math.degrees(shape.length_m * shape.curvature_per_m) * (each.origin.kind == kind)
        if angle_deg * turns[-1] > 0:
            turns[-1] += angle_deg
        else:
            turns.append(angle_deg)
    return [turn for turn in turns if turn]


def assert_flyable(drawn, least_radius_nm=0.8):
    shapes = draw_legs(drawn)[1]
    assert {each.kind for each in drawn.legs} <= {"TF", "RF"}
    for before, after in pairwise(shapes):
        has_arc = before.curvature_per_m or after.curvature_per_m
        assert abs(math.degrees(corner_rad(before, after))) < (3 if has_arc else 100)
    for shape in shapes:
        assert abs(shape.curvature_per_m) * least_radius_nm * 1852 < 1
        assert abs(shape.curvature_per_m) * shape.length_m < math.radians(270)
    assert draw(drawn) is drawn


HOLD = fix("HOLD", 0, -11, 2000)
BEACON = fix("VOR", 0, 1)


def hold_from(course_deg, turn="right", **values):
    course_rad = math.radians(course_deg)
    start = fix("START", -10 * math.sin(course_rad), -11 - 10 * math.cos(course_rad), 2000)
    return approach(start, leg("TF", HOLD), leg("HF", HOLD, course_deg=0, turn=turn, **values))


def test_what_is_only_tracks_and_arcs_is_returned_as_it_is():
    rng = np.random.default_rng(0)
    for procedure in [*map(load_procedure, bundled_routes()), *(random_procedure(rng) for _ in range(200))]:
        assert draw(procedure, Flyer(wind_kt=40)) is procedure


@pytest.mark.parametrize(("turn", "sign"), [("right", 1), ("left", -1)])
@pytest.mark.parametrize("wind_from_deg", range(0, 360, 45))
def test_hold_entries_follow_the_sectors_of_the_heading(turn, sign, wind_from_deg):
    for course_deg in range(3, 360, 12):
        drawn = draw(hold_from(course_deg, turn), Flyer(wind_kt=40, wind_from_deg=wind_from_deg))
        # 200 kt calibrated is 206 kt true at 2,000 ft.
        heading_deg = course_deg + math.degrees(
            math.asin(40 / 206 * math.sin(math.radians(wind_from_deg - course_deg)))
        )
        off_deg = sign * heading_deg % 360
        if min(abs(off_deg - edge_deg) for edge_deg in (110, 180, 290)) < 0.5:
            continue
        entry = {110 < off_deg < 180: "teardrop", 180 < off_deg < 290: "parallel"}.get(True, "direct")
        assert drawn.notes == (f"The hold at HOLD is flown with a {entry} entry.",)
        assert_flyable(drawn)
        # Only a parallel entry turns round against the hold's way, and each passes through the holding side.
        assert (sign * max(turns_deg(drawn, "HF"), key=abs) < 0) == (entry == "parallel")
        assert (sign * track_nm(drawn, "HF")[:, 0]).max() > 0.5
        assert drawn.fixes[-3].name == "HOLD"


def test_a_racetrack_has_its_coded_length_and_the_radius_of_its_speed():
    drawn = draw(hold_from(0, distance_nm=6), Flyer(speed_kt=180, bank_deg=25))
    radius_nm = 185.3**2 / (68_625 * math.tan(math.radians(25)))  # 180 kt calibrated is 185.3 true at 2,000 ft
    east_nm, north_nm = track_nm(drawn, "HF").T
    assert (east_nm.max(), north_nm.min()) == pytest.approx((2 * radius_nm, -17 - radius_nm), abs=0.01)
    assert turns_deg(drawn, "HF") == pytest.approx([180, 180], abs=0.1)
    assert [(each.name, each.max_speed_kt) for each in drawn.fixes if each.max_speed_kt] == [("HOLD", 180)]
    assert all(each.min_altitude_ft is None for each in drawn.fixes if each.name.startswith("("))


def test_a_timed_leg_is_as_long_as_the_wind_makes_it():
    drawn = draw(hold_from(0, time_min=2), Flyer(wind_kt=30, wind_from_deg=0))
    assert draw_legs(drawn)[1][-3].length_m / 1852 == pytest.approx((206 - 30) / 30, abs=0.02)


def test_laps_are_added_to_lose_height():
    low = hold_from(0)
    high = replace(low, legs=(leg("TF", replace(HOLD, min_altitude_ft=12_000)), *low.legs[1:]))
    assert len(turns_deg(draw(high), "HF")) == 4  # 10,400 ft take 37 NM, and a lap is about 20
    assert "fail" not in {finding.verdict for finding in check_procedure(high)}


def test_a_hold_that_starts_a_transition_is_a_teardrop():
    drawn = draw(approach(HOLD.place, leg("HF", HOLD, course_deg=0, distance_nm=5)))
    assert drawn.legs[0].arc is None
    assert 200 < sum(turns_deg(drawn, "HF")) < 220


@pytest.mark.parametrize("start", [fix("FAF", 0, -5), BEACON], ids=["at the FAF", "on the airfield"])
@pytest.mark.parametrize("arrival_deg", [0, 90, 180])
def test_a_procedure_turn_goes_out_and_comes_back_within_its_limit(start, arrival_deg):
    lat_deg, lon_deg = map(Geodesic.WGS84.Direct(start.lat_deg, 0, arrival_deg + 180, 20_000).get, ("lat2", "lon2"))
    reversal = leg("PI", replace(start, min_altitude_ft=2000), course_deg=225, turn="left", distance_nm=13)
    drawn = draw(approach(Fix("FAR", lat_deg, lon_deg), leg("TF", start), reversal))
    assert_flyable(drawn)
    assert min(turns_deg(drawn, "PI")[-2:]) == pytest.approx(-180, abs=0.1)
    assert np.linalg.norm(track_nm(drawn) - (0, start.lat_deg * 59.7), axis=1)[60:].max() < 13
    assert drawn.fixes[-2].name == "FAF"
    assert drawn.fixes[-3].lon_deg == pytest.approx(0, abs=1e-4)


def test_a_dme_arc_keeps_its_distance_and_is_led_into_and_out_of():
    arc = leg("AF", fix("END", 0, -11), arc=Arc(BEACON.lat_deg, BEACON.lon_deg, 12, "right"))
    drawn = draw(approach(fix("FAR", 20, 1), leg("TF", fix("ARC", 12, 1)), arc))
    assert_flyable(drawn)
    assert np.median(np.linalg.norm(track_nm(drawn, "AF") - (0, 1), axis=1)) == pytest.approx(12, abs=0.2)
    assert [each.name for each in drawn.fixes if "(" not in each.name] == ["FAR", "ARC", "END", "FAF", "RW36"]


def test_a_fly_over_fix_is_passed_before_the_turn():
    corner = fix("OVER", 0, -14)
    by, over = (draw(approach(fix("A", 10, -14), leg("TF", corner, fly_over=each))) for each in (False, True))
    assert track_nm(by)[:, 0].min() == pytest.approx(0, abs=0.01)
    assert track_nm(over)[:, 0].min() == pytest.approx(-1.5, abs=0.1)  # one radius past it
    assert_flyable(over)


def test_a_corner_too_sharp_for_its_rnp_is_drawn_as_an_arc():
    legs = (Leg(fix("IF", 0, -12, 3000), "initial", 0.3), Leg(fix("RW36", 0, 0), "final", 0.3))
    drawn = draw(Procedure("Tight", fix("A", 8, -12), legs))
    assert_flyable(drawn)
    assert sum(turns_deg(drawn, "TF")) == pytest.approx(90, abs=0.1)
    assert [each.min_altitude_ft for each in drawn.fixes] == [None, None, 3000, None, None]


def missed(*legs, flyer=None, **arguments):
    drawn = draw_missed(approach(fix("IF", 0, -10), missed=legs), flyer, **arguments)
    assert_flyable(drawn)
    assert drawn.runway is None and {each.segment for each in drawn.legs} == {"missed"}
    return drawn


THRESHOLD = fix("RW36", 0, 0)
CLIMB = leg("CA", replace(THRESHOLD, min_altitude_ft=1250), course_deg=0)


@pytest.mark.parametrize(
    ("published", "end_nm"),
    [
        (CLIMB, (0, 5 - 0.628)),  # 1,000 ft at 200 ft/NM, from 250 ft on the glide path
        (replace(CLIMB, kind="FA"), (0, 5 - 0.628)),
        (leg("FC", THRESHOLD, course_deg=0, distance_nm=7), (0, 7)),
        (leg("CD", THRESHOLD, course_deg=0, navaid=fix("DME", 3, 0), distance_nm=5), (0, 4)),
        (leg("FD", THRESHOLD, course_deg=0, navaid=fix("DME", 3, 0), distance_nm=5), (0, 4)),
        (leg("CR", THRESHOLD, course_deg=0, navaid=fix("VOR", 6, 0), radial_deg=315), (0, 6)),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_where_a_leg_without_a_last_fix_ends(published, end_nm):
    drawn = missed(published)
    assert track_nm(drawn)[-1] == pytest.approx(end_nm, abs=0.01)
    assert [each.origin for each in drawn.legs] == [(-1, "TF"), (0, published.kind)]


def test_a_heading_drifts_with_the_wind_and_a_course_does_not():
    flyer = Flyer(wind_kt=30, wind_from_deg=270)
    east_nm, north_nm = np.diff(track_nm(missed(replace(CLIMB, kind="VA"), flyer=flyer))[-2:], axis=0)[0]
    assert east_nm / north_nm == pytest.approx(30 / 203.7, abs=0.002)
    assert track_nm(missed(CLIMB, flyer=flyer))[-1, 0] == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("kind", ["CI", "VI"])
def test_an_intercept_ends_on_the_next_course(kind):
    onward = leg("CF", fix("OUT", 20, 10), course_deg=90)
    drawn = missed(leg(kind, THRESHOLD, course_deg=30), onward)
    assert turns_deg(drawn, kind) == pytest.approx([30], abs=0.1)
    assert track_nm(drawn, "CF")[:, 1] == pytest.approx(10, abs=0.01)


def test_an_intercept_that_leads_away_still_finds_the_course():
    drawn = missed(leg("VI", THRESHOLD, course_deg=300), leg("CF", fix("OUT", 20, -5), course_deg=90))
    assert track_nm(drawn)[-10:, 1] == pytest.approx(-5, abs=0.01)


@pytest.mark.parametrize(("turn", "low_deg", "high_deg"), [(None, 90, 110), ("right", 90, 110), ("left", -290, -270)])
def test_a_coded_turn_direction_binds(turn, low_deg, high_deg):
    drawn = missed(leg("DF", fix("EAST", 15, 0), turn=turn))
    assert low_deg < sum(turns_deg(drawn, "DF")) < high_deg
    assert track_nm(drawn)[-1] == pytest.approx((15, 0), abs=0.001)


def test_a_fix_inside_the_turn_is_reached_by_flying_on_first():
    drawn = missed(leg("DF", fix("NEAR", 1, 0), turn="right"))
    assert drawn.legs[1].arc is None
    assert track_nm(drawn)[-1] == pytest.approx((1, 0), abs=0.001)


def test_a_hold_to_an_altitude_is_flown_until_it_is_reached():
    hold = leg("HA", fix("HOLD", 0, 5, 10_000), course_deg=0, distance_nm=5)
    length_nm = sum(shape.length_m for shape in draw_legs(missed(leg("TF", hold.fix.place), hold))[1]) / 1852
    assert 9750 / 200 < length_nm < 9750 / 200 + 23  # within a lap


def test_radar_vectors_end_the_drawing_and_say_so():
    drawn = missed(CLIMB, leg("VM", THRESHOLD, course_deg=90), leg("DF", fix("LATER", 20, 0)))
    assert drawn.fixes[-1].name == "(1250 ft)"
    assert "radar vectors" in drawn.notes[0]
    vectored = draw(approach(fix("A", 9, -20), leg("TF", fix("B", 5, -15)), leg("FM", fix("B", 5, -15), course_deg=9)))
    assert (vectored.fixes[-1].name, vectored.runway) == ("B", None)


def test_a_turn_waits_for_the_missed_approach_point_however_soon_the_altitude_is_reached():
    start = fix("", 0.02, -1)
    drawn = missed(CLIMB, leg("DF", fix("EAST", 15, 0)), start=(start.lat_deg, start.lon_deg, 1250, 1), first_leg=1)
    assert track_nm(drawn, "TF")[[0, -1]] == pytest.approx(np.array([(0, -1), (0, 0)]), abs=0.001)
    assert [each.origin.leg for each in drawn.legs] == [-1, 1, 1]


def test_the_bundled_missed_approach_goes_from_its_decision_altitude_into_the_hold():
    point = decision_point(KCHS)
    to_threshold = Geodesic.WGS84.Inverse(point.lat_deg, point.lon_deg, KCHS.runway.lat_deg, KCHS.runway.lon_deg)
    assert to_threshold["s12"] == pytest.approx((419 - 89) * 0.3048 / math.tan(math.radians(3)), abs=0.1)
    assert (point.altitude_ft, point.course_deg) == pytest.approx((419, to_threshold["azi1"] % 360), abs=0.01)
    drawn = draw_missed(KCHS)
    assert_flyable(drawn)
    assert [each.name for each in drawn.fixes if "(" not in each.name] == ["RW33", "MAMAE", "MAMAE"]
    with pytest.raises(InputError, match="no missed approach"):
        draw_missed(load_procedure("1-landing"))


def test_a_drawing_can_be_saved(tmp_path):
    for drawn in (draw(hold_from(200)), draw_missed(KCHS)):
        save_procedure(drawn, tmp_path / "drawn.yaml")
        assert load_procedure(tmp_path / "drawn.yaml") == drawn


def test_a_straight_slope_rises_above_a_barometric_one():
    ils = replace(RUNWAY, straight_slope=True)
    assert glide_path_ft(ils, 5 * 1852) - glide_path_ft(RUNWAY, 5 * 1852) == pytest.approx(22, abs=0.1)
    assert glide_path_to_go_m(ils, glide_path_ft(ils, 20_000.0)) == pytest.approx(20_000)


def test_a_line_of_minima_is_chosen_by_its_rnp():
    assert [each.rnp_nm for each in with_rnp(KCHS, 0.23).legs] == [1, 1, 1, 0.23]
    with pytest.raises(InputError, match=r"choose from 0.3, 0.23"):
        with_rnp(KCHS, 0.1)
