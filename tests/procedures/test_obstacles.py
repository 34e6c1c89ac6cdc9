from dataclasses import replace
from pathlib import Path

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.loading import load_procedure
from rnp_envs.procedures.obstacle_file import Obstacle, read_obstacles
from rnp_envs.procedures.obstacles import assess_obstacles

CIFP = Path(__file__).parents[3] / "shared" / "cifp"

DOF = """\
  CURRENCY DATE = 01/01/24
OAS#      V CO ST CITY            DEG MIN SEC   DEG MIN SEC   TYPE                 HT    HT     H V IND STUDY
---------------------------------------------------------------------------------------------------------------
99-000001 O US XX SOMEWHERE        32 30 00.00N 080 15 00.00W TOWER              1 00315 01234 D 2 C N
99-000002 U AS XX ELSEWHERE        14 15 00.00S 170 45 00.00E BLDG               1 00020 -0012 D 2 C N
"""
CSV = "OAS,LATDEC,LONDEC,TYPE,AGL,AMSL\n99-000001,32.5,-80.25,TOWER,315,1234\n99-000002,-14.25,170.75,BLDG,20,-12\n"


def mast(route, leg, along_m, offset_m, top_ft, name="M"):
    chart, shapes = draw_legs(load_procedure(route))
    return Obstacle(name, "MAST", *chart.lat_lon_deg(*shapes[leg].point(along_m, offset_m)), top_ft)


def assess(route, *obstacles):
    result = assess_obstacles(load_procedure(route), obstacles)
    return {finding.where: finding for finding in result.findings}, {each.segment: each for each in result.segments}


def read(tmp_path, text):
    (tmp_path / "obstacles").write_bytes(text.encode())
    return read_obstacles(tmp_path / "obstacles")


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
        (4000, 0, 1750, "not assessed"),  # the glide path is at 1,760 ft there
        (4000, 1700, 1770, "fail"),
        (300, 0, 1130, "fail"),
        (300, 900, 1200, "not assessed"),  # an airport building, below the decision height
        (300, 900, 1300, "fail"),
    ],
)
def test_the_final_fails_only_where_an_obstacle_reaches_the_glide_path(to_go_m, offset_m, top_ft, verdict):
    findings, segments = assess("1-landing", mast("1-landing", 3, 9260 - to_go_m, offset_m, top_ft))
    assert findings["CL09-RW09"].verdict == verdict
    assert segments["final"].oca_ft % 10 == 0
    assert offset_m or segments["final"].oca_ft == top_ft + 250


def test_a_leg_without_a_minimum_altitude_is_not_assessed():
    route = load_procedure(1)
    legs = tuple(replace(leg, fix=replace(leg.fix, min_altitude_ft=None)) for leg in route.legs)
    route = replace(route, legs=legs, limits=replace(route.limits, min_altitude_ft=None))
    assert assess(route, mast(1, 0, 3900, 0, 1200))[0]["WP2-WP3"].verdict == "not assessed"


@pytest.mark.parametrize(
    "text",
    [
        DOF,
        "\ufeff" + DOF.replace("\n", "\r\n") + "\r\n" + DOF[: DOF.index("99-")],
        CSV,
        "\ufeffObstacles near the field\r\n\r\n" + CSV.replace("\n", "\r\n") + ",,,,,\r\n",
        CSV.replace(",", "\t").replace("LATDEC", " Latitude (deg)"),
        CSV.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CSV.replace("1234", '"1,234"'),
    ],
)
def test_every_form_of_file_gives_the_same_obstacles(tmp_path, text):
    assert read(tmp_path, text) == [
        Obstacle("99-000001", "TOWER", 32.5, -80.25, 1234),
        Obstacle("99-000002", "BLDG", -14.25, 170.75, -12),
    ]


def test_heights_may_be_in_metres(tmp_path):
    assert read(tmp_path, "lat,lon,top_m\n1,2,304.8\n")[0].top_ft == pytest.approx(1000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOF[:-15], "line 5: the record is truncated"),
        (DOF.replace("32 30", "92 30"), "line 4: the latitude is out of range"),
        (CSV.replace("32.5", "95"), "line 2: latitude '95' is out of range"),
        (CSV.replace("1234", "nan"), "line 2: top 'nan' is out of range"),
        (CSV.replace(",1234", ""), "line 2: top '' is not"),
        (CSV.replace("1234", "1,234"), "line 2: 7 cells under 6 titles"),
        (CSV.replace("AMSL", "height"), "call it top_ft"),
        ("lat,lon,top_ft\n", "lists no obstacles"),
        ("", "neither an FAA obstacle file nor"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.skipif(not CIFP.exists(), reason="needs the FAA samples")
@pytest.mark.parametrize("choice", [("KABQ", "H21-Y", "FOXRR"), ("KCHS", "H33-Z", "JAARD")], ids=str)
def test_published_approaches_clear_the_faas_obstacles(choice):
    path = CIFP / "obstacles" / f"{choice[0]}.dof"
    obstacles = read_obstacles(path)
    assert len(obstacles) == len(path.read_text().splitlines()) - 4
    findings = check_procedure(load_procedure(CIFP / f"{choice[0]}.424", *choice), obstacles=obstacles)
    assert {finding.verdict for finding in findings if finding.check == "obstacle clearance"} == {
        "pass",
        "not assessed",
    }
