import re
from pathlib import Path

import pytest
from geographiclib.geodesic import Geodesic

from rnp_envs.errors import InputError
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.drawing import draw_missed
from rnp_envs.procedures.loading import load_procedure

KCHS = load_procedure("kchs-h33z")


def place(start, course_deg, distance_nm):
    end = Geodesic.WGS84.Direct(*start, course_deg, distance_nm * 1852)
    return end["lat2"], end["lon2"]


THRESHOLD = (32.89, -80.035)
FAF = place(THRESHOLD, 147, 5)
CHART = """\
format_version: 2
variation_deg: 7°W
fixes:
  - {name: START, lat_deg: N32°42.6', lon_deg: W080°06.0', altitude_ft: FL040, max_speed_kt: 210 kt}
  - {name: FAF, at: {to: RW33, course_deg: 334°, distance_nm: 5 NM}, min_altitude_ft: 1,600, segment: Intermediate}
  - {name: RW33, lat_deg: 325324N, lon_deg: 0800206W, segment: final}
runway: {elevation_ft: 40 ft, heading_deg: 327T, length_ft: 9,000, glide_angle_deg: 3.00°}
missed:
  - {leg: ca, course_deg: 334M, min_altitude_ft: 900 ft}
  - {leg: DF, name: start, turn: Left}
"""
DECIMAL = f"""\
format_version: 2
fixes:
  - {{name: START, lat_deg: 32.71, lon_deg: -80.1, altitude_ft: 4000, max_speed_kt: 210}}
  - {{name: FAF, lat_deg: {FAF[0]}, lon_deg: {FAF[1]}, min_altitude_ft: 1600, segment: intermediate}}
  - {{name: RW33, lat_deg: 32.89, lon_deg: -80.035, segment: final}}
runway: {{elevation_ft: 40, heading_deg: 327, length_ft: 9000}}
missed:
  - {{leg: CA, course_deg: 327, min_altitude_ft: 900}}
  - {{leg: DF, name: start, lat_deg: 32.71, lon_deg: -80.1, turn: left}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, table=""):
        (tmp_path / "draft.yaml").write_text(text, encoding="utf-8")
        (tmp_path / "fixes.csv").write_text(table, encoding="utf-8")
        return load_procedure(tmp_path / "draft.yaml")

    return load


def flat(value):
    if hasattr(value, "__dict__") or isinstance(value, tuple):
        return [item for each in (value if isinstance(value, tuple) else vars(value).values()) for item in flat(each)]
    return [value]


def test_a_draft_typed_from_a_chart_equals_its_decimal_twin(load):
    assert flat(load(CHART)) == pytest.approx(flat(load(DECIMAL)), abs=1e-9)
    assert [each.reason for each in check_procedure(load(CHART))] == [
        each.reason for each in check_procedure(load(DECIMAL))
    ]


def test_a_runway_comes_from_its_thresholds(load):
    far_end = "far_end: {{lat_deg: {}, lon_deg: {}}}".format(*place(THRESHOLD, 327.4, 1.5))
    runway = load(DECIMAL.replace("heading_deg: 327, length_ft: 9000", far_end)).runway
    assert (runway.heading_deg, runway.length_ft) == pytest.approx((327.4, 1.5 * 1852 / 0.3048))
    with pytest.raises(InputError, match=r"heading_deg is 334.0 true, but far_end lies on 327.4"):
        load(DECIMAL.replace("heading_deg: 327", f"heading_deg: 334, {far_end}"))


def kchs(first, arcs):
    """The published approach from one of its fixes, with its two arcs stated in another way."""
    fixes = [f"  - {{name: {fix.name}, lat_deg: {fix.lat_deg}, lon_deg: {fix.lon_deg}" for fix in KCHS.fixes]
    fixes[2:4] = [f"{fix}, arc: {{turn: left, {arcs}}}" for fix in fixes[2:4]]
    centre = "places: [{name: CFFFV, lat_deg: 32.830792, lon_deg: -80.041022}]"
    return f"format_version: 2\n{centre}\nfixes:\n" + "".join(f"{fix}}}\n" for fix in fixes[first:])


@pytest.mark.parametrize("arcs", ["", "radius_nm: 2.35", "centre: CFFFV"], ids=["tangent", "radius", "centre"])
def test_an_arc_without_all_its_figures_is_the_published_one(load, arcs):
    for drafted, published in zip(load(kchs(0, arcs)).legs[1:3], KCHS.legs[1:3], strict=True):
        assert flat(drafted.arc)[:2] == pytest.approx(flat(published.arc)[:2], abs=1e-4)  # 10 m
        assert drafted.arc.radius_nm == pytest.approx(2.35, abs=0.005)


def test_a_first_arc_is_tangent_to_the_leg_after_it(load):
    text = kchs(2, "").replace(", arc: {turn: left, }", "", 1)
    assert load(text).legs[0].arc.radius_nm == pytest.approx(2.35, abs=0.005)


def test_tangency_cannot_bend_the_wrong_way(load):
    with pytest.raises(InputError, match="fix 'CITAA': no arc to the right is tangent"):
        load(kchs(0, "").replace("left", "right"))


TABLE = """\
name,lat_deg,lon_deg,min_altitude_ft,segment,radius_nm,turn
HOLII,32.805122,-80.076175,3100,intermediate,,
CITAA,32.799325,-80.01325,2000,,2.35,left
"""
FROM_TABLE = "format_version: 2\nfixes: fixes.csv\n"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: (
            "\ufeffMy fixes\r\n\r\n" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + ";;;\r\n"
        ),
        lambda text: text.replace(",", "\t").replace("name", "Waypoint").replace("lat_deg", "Latitude (deg)"),
    ],
)
def test_a_table_of_fixes_equals_the_list(load, save):
    listed = """fixes:
  - {name: HOLII, lat_deg: 32.805122, lon_deg: -80.076175, min_altitude_ft: 3100, segment: intermediate}
  - {name: CITAA, lat_deg: 32.799325, lon_deg: -80.01325, min_altitude_ft: 2000, arc: {radius_nm: 2.35, turn: left}}
"""
    assert load(FROM_TABLE, save(TABLE)) == load(f"format_version: 2\n{listed}")


def test_fixes_are_placed_by_name_from_a_table(load):
    table = "Fix,Lat,Long,Notes\nB,N49 06 00,E006 06 00,second\nA,49,6,\nUNUSED,0,0,\n"
    procedure = load("format_version: 2\nplaces: fixes.csv\nfixes: [{name: A}, {name: B}]", table)
    assert [(fix.lat_deg, fix.lon_deg) for fix in procedure.fixes] == [(49, 6), (49.1, 6.1)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_altitude_ft", "height", "unknown column 'height'"),
        ("3100", "3,100", "row 2 has a cell under no heading"),
        ("32.799325", "north", "fix 'CITAA': lat_deg: latitude 'north'"),
        ("name", "x", "no header row"),
    ],
)
def test_a_fault_in_a_table_is_named(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(FROM_TABLE, TABLE.replace(old, new))


def test_a_table_is_a_route_by_itself(load, tmp_path):
    assert load(FROM_TABLE, TABLE).legs == load_procedure(tmp_path / "fixes.csv").legs


def test_the_manuals_route_file_is_sound(load):
    page = (Path(__file__).parents[2] / "docs" / "procedures.md").read_text(encoding="utf-8")
    procedure = load(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert {finding.verdict for finding in check_procedure(procedure)} == {"pass", "not assessed"}
    assert draw_missed(procedure).fixes[-1].name == "START"
