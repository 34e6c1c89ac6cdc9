import re
from dataclasses import replace
from pathlib import Path

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.arinc424 import list_approaches
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.loading import load_procedure
from rnp_envs.procedures.minima import assess_minima
from rnp_envs.procedures.obstacle_file import Obstacle, read_obstacles
from rnp_envs.procedures.obstacles import assess_obstacles

CIFP = Path(__file__).parents[3] / "shared" / "cifp"
FAULTS = CIFP.parent / "faults"


def mast(route, leg, along_m, offset_m, top_ft, name="M"):
    chart, shapes = draw_legs(load_procedure(route))
    return Obstacle(name, "MAST", *chart.lat_lon_deg(*shapes[leg].point(along_m, offset_m)), top_ft)


def assess(route, *obstacles):
    result = assess_obstacles(load_procedure(route), obstacles)
    return {finding.where: finding for finding in result.findings}, {each.segment: each for each in result.segments}


@pytest.mark.parametrize(("offset_m", "moc_m", "oca_ft"), [(0, 300, 2200), (-2300, 300, 2200), (3472.5, 150, 1700)])
def test_clearance_is_full_in_the_primary_area_and_falls_across_the_secondary(offset_m, moc_m, oca_ft):
    findings, segments = assess(1, mast(1, 0, 3900, offset_m, 1200))
    found = segments["initial"]
    assert found.required_ft * 0.3048 == pytest.approx(moc_m)
    assert (found.oca_ft, found.och_ft, found.clearance_ft) == (oca_ft, oca_ft - 1022, 1100)
    assert found.in_primary_area == (moc_m == 300)
    assert findings["WP2-WP3"].verdict == "pass"


def test_the_controlling_obstacle_need_not_be_the_tallest():
    obstacles = mast(1, 1, 4000, 0, 1500, "near"), mast(1, 1, 4000, 4500, 1800), mast(1, 1, 4000, 4700, 9000)
    found = assess(1, *obstacles)[1]["intermediate"]
    assert (found.obstacle.name, found.oca_ft) == ("near", 2000)


@pytest.mark.parametrize(("top_ft", "verdict"), [(1807, "pass"), (1808, "fail")])
def test_an_obstacle_that_is_too_high_fails_its_leg(top_ft, verdict):
    finding = assess(1, mast(1, 1, 4700, 0, top_ft))[0]["WP3-WP4"]
    assert finding.verdict == verdict
    assert ("Obstacle M (mast, 1,808 ft) is too high" in finding.reason) == (verdict == "fail")


def test_a_legs_area_starts_at_the_earliest_that_its_fix_is_passed():
    assert "intermediate" in assess(1, mast(1, 1, -1400, 0, 1200))[1]
    assert "intermediate" not in assess(1, mast(1, 1, -1600, 0, 1200))[1]


@pytest.mark.parametrize(("offset_m", "verdict"), [(3690, "fail"), (-3690, "fail"), (3720, "not assessed")])
def test_rnp_ar_needs_the_full_clearance_out_to_twice_the_rnp(offset_m, verdict):
    assert assess("kchs-h33z", mast("kchs-h33z", 1, 3000, offset_m, 1600))[0]["HOLII-CITAA"].verdict == verdict


def test_nothing_passes_without_data():
    for obstacles in ((), (Obstacle("far", "", -49.0, -173.0, 100),), (mast(1, 0, 100, 0, 1100),)):
        assert {finding.verdict for finding in assess(1, *obstacles)[0].values()} == {"not assessed"}


@pytest.mark.parametrize(
    ("to_go_m", "offset_m", "top_ft", "verdict"),
    [
        (4000, 0, 1680, "pass"),  # the glide path is at 1,760 ft there
        (4000, 0, 1690, "fail"),
        (4000, 550, 1755, "fail"),
        (4000, 1700, 1750, "pass"),  # outside the RNP, where a higher minimum deals with it
        (4000, 1700, 1770, "fail"),
        (300, 0, 1100, "not assessed"),  # in sight
        (300, 0, 1130, "fail"),
        (300, 900, 1200, "not assessed"),  # an airport building, below the decision height
        (300, 900, 1300, "fail"),
    ],
)
def test_the_final_fails_where_a_flight_within_its_tolerances_could_hit(to_go_m, offset_m, top_ft, verdict):
    findings, segments = assess("1-landing", mast("1-landing", 3, 9260 - to_go_m, offset_m, top_ft))
    assert findings["CL09-RW09"].verdict == verdict
    assert segments["final"].oca_ft % 10 == 0
    assert offset_m or segments["final"].oca_ft == top_ft + 250


def test_a_leg_without_a_minimum_altitude_is_not_assessed():
    route = load_procedure(1)
    legs = tuple(replace(leg, fix=replace(leg.fix, min_altitude_ft=None)) for leg in route.legs)
    route = replace(route, legs=legs, limits=replace(route.limits, min_altitude_ft=None))
    assert assess(route, mast(1, 0, 3900, 0, 1200))[0]["WP2-WP3"].verdict == "not assessed"


@pytest.mark.parametrize("guidance", ["lnav", "lpv", "ils", "rnp_ar"])
def test_a_mast_just_under_the_path_fails_by_name_whatever_the_guidance(guidance):
    route = replace(load_procedure("1-landing"), guidance=guidance)
    finding = assess(route, mast(route, 3, 9260 - 4000, 0, 1755))[0]["CL09-RW09"]
    assert (finding.verdict, round(finding.value)) == ("fail", 5)
    assert "Obstacle M (mast, 1,755 ft) is too high" in finding.reason


def test_allowances_bring_an_obstacle_nearer_and_higher():
    listed = mast(1, 1, 4700, 0, 1790)
    verdicts = [assess(1, listed._replace(vertical_allowance_ft=ft))[0]["WP3-WP4"].verdict for ft in (10, 20)]
    assert verdicts == ["pass", "fail"]
    outside = mast("kchs-h33z", 1, 3000, 3720, 1600)._replace(horizontal_allowance_ft=100)
    assert assess("kchs-h33z", outside)[0]["HOLII-CITAA"].verdict == "fail"


@pytest.mark.parametrize(("temperature_c", "verdict"), [(30, "pass"), (13, "pass"), (-30, "caution")])
def test_cold_takes_from_a_legs_clearance(temperature_c, verdict):
    findings = assess_obstacles(load_procedure(1), [mast(1, 1, 4700, 0, 1800)], temperature_c=temperature_c).findings
    assert findings[1].verdict == verdict


def test_obstacles_are_counted():
    result = assess_obstacles(load_procedure(1), [mast(1, 1, 0, aside_m, 1100) for aside_m in (0, 9000, 9500, 1e6)])
    assert (result.obstacles_read, result.obstacles_near) == (4, 2)


@pytest.mark.parametrize("others", [0, 1])
@pytest.mark.parametrize(
    ("lat_deg", "lon_deg", "cause"),
    [(32.8, 80.0, "sign of its longitude"), (-32.8, -80.0, "sign of its latitude"), (-80.0, 32.8, "swapped")],
)
def test_a_swapped_or_signless_position_is_refused(lat_deg, lon_deg, cause, others):
    sound = [Obstacle("", "", 32.8, -80.0, 50), *(Obstacle("", "", 35.0, lon, 50) for lon in (-81, -82, -83))]
    with pytest.raises(InputError, match=f"obstacle 'Mast'.*{cause}"):
        assess("kchs-h33z", *sound * others, Obstacle("Mast", "", lat_deg, lon_deg, 1450))


def test_a_wide_file_may_straddle_greenwich():
    here = mast(1, 1, 0, 0, 1100)
    across = [here._replace(lon_deg=here.lon_deg * share) for share in (1, 0.5, 0, -0.5, -1)]
    assert assess_obstacles(load_procedure(1), across).obstacles_near == 1


@pytest.mark.skipif(not CIFP.exists(), reason="needs the FAA samples")
@pytest.mark.parametrize("airport", ["KABQ", "KBTV", "KCHS"])
def test_published_approaches_clear_the_faas_obstacles(airport):
    path = CIFP / "obstacles" / f"{airport}.dof"
    obstacles = read_obstacles(path)
    assert len(obstacles) == len(path.read_text().splitlines()) - 4
    verdicts = set()
    for choice in list_approaches(CIFP / f"{airport}.424"):
        procedure = load_procedure(CIFP / f"{airport}.424", *choice)
        findings = assess_obstacles(procedure, obstacles).findings + assess_minima(procedure, obstacles).findings
        verdicts |= {finding.verdict for finding in findings}
    assert "pass" in verdicts and "fail" not in verdicts


@pytest.mark.skipif(not FAULTS.exists(), reason="needs the samples")
@pytest.mark.parametrize("path", sorted([*FAULTS.glob("mast-*"), *FAULTS.glob("excel-*")]), ids=lambda path: path.name)
def test_no_spelling_of_a_mast_passes(path):
    try:
        findings = check_procedure(load_procedure(FAULTS / "straight-in.yaml"), obstacles=read_obstacles(path))
    except InputError as error:
        assert re.search("ambiguous|may be|swapped|sign of", str(error))
    else:
        assert [each for each in findings if each.verdict == "fail" and re.search("Mast|Kühlturm Süd", each.reason)]
