from dataclasses import replace

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.findings import CheckLimits, worst_verdict
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.loading import bundled_routes, load_procedure
from rnp_envs.procedures.procedure import Arc, Fix, Leg, Procedure, Runway

CHART = Map(40.0, -100.0)
RUNWAY = Runway("RW36", 40.0, -100.0, elevation_ft=0, heading_deg=0, length_ft=9000)


def place(east_nm, north_nm):
    return CHART.lat_lon_deg(east_nm * 1852, north_nm * 1852)


def fix(name, east_nm, north_nm, **constraints):
    return Fix(name, *place(east_nm, north_nm), **constraints)


def draft(*fixes, arc=None, faf_ft=1600, **runway):
    """The fixes, then a FAF 5 NM south of a runway that points north."""
    first, *rest = fixes
    legs = [Leg(each, "initial", 1.0) for each in rest]
    legs += [Leg(fix("FAF", 0, -5, min_altitude_ft=faf_ft), "intermediate", 1.0, arc)]
    return Procedure("Draft", first, (*legs, Leg(fix("RW36", 0, 0), "final", 0.3)), replace(RUNWAY, **runway))


def base_turn(radius_nm, **constraints):
    start = fix("BASE", radius_nm, -5 - radius_nm, **constraints)
    return draft(start, arc=Arc(*place(radius_nm, -5), radius_nm, "right"))


STRAIGHT = fix("IF", 0, -10)
JET = {"slowest_speed_kt": 155, "fastest_speed_kt": 280, "turn_speed_kt": 160, "idle_descent_percent": 9.5}
JET |= {"glide_angle_deg": 4.5, "touchdown_distance_m": 450, "braking_mps2": 3, "pilot_ceiling_ft": 12_000}


def faults(procedure, verdict, **limits):
    findings = check_procedure(procedure, CheckLimits(**JET | limits))
    return {(finding.check, finding.where) for finding in findings if finding.verdict == verdict}


def only(procedure, check):
    (finding,) = (finding for finding in check_procedure(procedure) if finding.check == check)
    return finding


@pytest.mark.parametrize("route", bundled_routes())
def test_no_bundled_route_fails(route):
    assert not faults(load_procedure(route), "fail")


def test_a_sound_draft_passes_but_for_what_has_no_data():
    findings = check_procedure(base_turn(3, max_speed_kt=210))
    assert {each.check for each in findings if each.verdict != "pass"} == {
        "obstacle clearance",
        "terrain clearance",
        "minima",
    }
    assert worst_verdict(findings) == "not assessed"


@pytest.mark.parametrize(
    ("procedure", "check", "where", "cause"),
    [
        (base_turn(0.7), "arc bank", "BASE-FAF", "too tight"),
        (draft(fix("IF", 0, -10, min_altitude_ft=5000)), "descent gradient", "IF-FAF", "too steep"),
        (draft(STRAIGHT, glide_angle_deg=6), "glide angle", "FAF-RW36", "too steep"),
        (draft(fix("VOR", 0.2, 0), STRAIGHT), "turn", "IF", "too sharp"),
        (draft(fix("A", 0.5, -4), fix("B", 0.5, -10), STRAIGHT), "leg length", "B-IF", "slowest speed"),
        (draft(fix("IF", 0, -10, max_speed_kt=60)), "speed constraint", "IF", "no slower than 70"),
        (draft(STRAIGHT, faf_ft=1900), "constraint on the glide path", "FAF", "at 1,642 ft"),
        (draft(STRAIGHT, heading_deg=40), "final alignment", "FAF-RW36", "40.0° off"),
    ],
)
def test_a_planted_fault_fails_alone_and_is_named(procedure, check, where, cause):
    (failure,) = (finding for finding in check_procedure(procedure) if finding.verdict == "fail")
    assert (failure.check, failure.where) == (check, where)
    assert cause in failure.reason
    assert [each.blames for each in check_procedure(procedure, CheckLimits(**JET)) if each.verdict == "fail"] == [
        "procedure"
    ]


@pytest.mark.parametrize(
    ("procedure", "limits", "check"),
    [
        (draft(STRAIGHT, length_ft=4000), {}, "runway length"),
        (draft(STRAIGHT, glide_angle_deg=5), {}, "glide angle"),
        (draft(fix("IF", 0, -10, max_speed_kt=140)), {}, "speed constraint"),
        (draft(fix("IF", 0, -10, min_altitude_ft=4750)), {}, "descent gradient"),
        (base_turn(1), {"turn_speed_kt": 190}, "arc bank"),
        (replace(base_turn(0.6), category="B"), {}, "arc bank"),
        (replace(draft(STRAIGHT), category="B"), {"aircraft_category": "C"}, "category"),
    ],
)
def test_what_only_one_aircraft_cannot_do_blames_it(procedure, limits, check):
    assert "fail" not in {each.verdict for each in check_procedure(procedure)}
    findings = check_procedure(procedure, CheckLimits(**JET | limits))
    assert [(each.check, each.blames) for each in findings if each.verdict == "fail"] == [(check, "aircraft")]


@pytest.mark.parametrize(
    ("procedure", "check", "where"),
    [
        (base_turn(1.5), "arc bank", "BASE-FAF"),
        (draft(fix("IF", 0, -10, min_altitude_ft=4000)), "descent gradient", "IF-FAF"),
        (draft(STRAIGHT, glide_angle_deg=4), "glide angle", "FAF-RW36"),
        (draft(STRAIGHT, length_ft=5300), "runway length", "RW36"),
        (draft(fix("A", 5, -8), STRAIGHT), "turn", "IF"),
        (draft(fix("A", 1.2, -10), STRAIGHT), "leg length", "A-IF"),
        (draft(fix("IF", 0, -10, max_altitude_ft=1000)), "climb", "IF-FAF"),
        (draft(fix("IF", 0, -45, min_altitude_ft=13_000)), "altitude", "IF"),
    ],
)
def test_exceeding_a_guideline_only_cautions(procedure, check, where):
    assert faults(procedure, "caution") == {(check, where)}
    assert not faults(procedure, "fail")


def test_the_bank_on_an_arc_matches_a_worked_example():
    # 205 kt calibrated is 230 kt true at 8,000 ft; tan(bank) = (230 + 50)^2 / (68,625 x 2.8 NM)
    finding = only(base_turn(2.8, min_altitude_ft=8000, max_speed_kt=205), "arc bank")
    assert finding.value == pytest.approx(22.3, abs=0.15)


def test_an_arc_that_is_badly_drawn():
    assert ("arc radius", "BASE-FAF") in faults(draft(fix("BASE", 3, -8), arc=Arc(*place(3, -5), 1.5, "right")), "fail")
    kinked = draft(fix("BASE", 3, -8.5414), arc=Arc(*place(3, -5.5), 3.0414, "right"))
    assert only(kinked, "arc tangency").value == pytest.approx(9.46, abs=0.02)
    assert only(kinked, "arc tangency").verdict == "caution"


def test_a_descent_is_judged_across_fixes_without_constraints():
    steep = draft(fix("A", 0, -11, min_altitude_ft=6000), fix("B", 0, -8))
    assert faults(steep, "fail") == {("descent gradient", "A-B"), ("descent gradient", "B-FAF")}
    assert not faults(draft(fix("A", 0, -20, min_altitude_ft=6000), fix("B", 0, -8)), "fail")


def test_an_arc_down_to_the_threshold_fails():
    arc = Leg(fix("RW36", 0, 0), "final", 0.3, Arc(*place(3, 0), 3, "right"))
    assert faults(Procedure("Curved", fix("FAF", 3, -3), (arc,), RUNWAY), "fail") == {("straight final", "FAF-RW36")}


def test_limits_can_be_changed_within_reason():
    assert not faults(base_turn(0.7), "fail", bank_deg=35)
    with pytest.raises(InputError, match="bank_deg"):
        CheckLimits(bank_deg=0)
