"""Excerpts of the FAA's own data."""

import re
from pathlib import Path

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.arinc424 import list_approaches
from rnp_envs.procedures.drawing import draw_missed
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.loading import load_procedure, save_procedure

CIFP = Path(__file__).parents[3] / "shared" / "cifp"
pytestmark = pytest.mark.skipif(not CIFP.exists(), reason="needs the FAA samples")


def test_every_published_approach_to_a_runway_loads():
    refused, loaded = set(), 0
    for path in CIFP.glob("*.424"):
        for choice in list_approaches(path):
            try:
                loaded += bool(load_procedure(path, *choice).runway)
            except InputError as error:
                assert re.search("circling|helicopter", str(error))
                refused.add(choice[:2])
    assert refused == {("KBUR", "RNV-A"), ("KJFK", "R027"), ("KLGA", "R250"), ("KLGA", "RNV-B")}
    assert loaded == 93


# Decoded from the columns by another program: name, position, altitudes, speed, segment, RNP and arc
PUBLISHED = {
    ("KABQ", "H21-Y", "FOXRR", 3.0): [
        ("FOXRR", 35.066778, -106.783267, 10000, 10000, 210),
        ("BGEYE", 35.126958, -106.650317, 8000, None, 205, "intermediate", 1.0),
        ("KEIFR", 35.125675, -106.592856, 7200, None, 205, "intermediate", 1.0, 35.085997, -106.622917, 2.8, "right"),
        ("KAGNE", 35.093667, -106.566819, 6600, None, None, "intermediate", 1.0, 35.085997, -106.622917, 2.8, "right"),
        ("TEENR", 35.066258, -106.577458, 6030, None, None, "final", 0.3, 35.088492, -106.604686, 1.89, "right"),
        ("RW21", 35.041742, -106.607072, 5371, 5371, None, "final", 0.3),
    ],
    ("KBTV", "R01", "JENAX", 4.0): [
        ("JENAX", 44.239394, -73.268072, None, None, None),
        ("FOBUX", 44.256872, -73.107592, 4800, None, None, "initial", 1.0),
        ("CESAL", 44.385428, -73.134517, 2400, None, None, "intermediate", 1.0),
        ("OBRIE", 44.428733, -73.143617, 1280, None, None, "final", 0.3),
        ("RW01", 44.464436, -73.151131, 363, 363, None, "final", 0.3),
    ],
    ("KHTO", "R10-X", "HTO", 4.2): [
        ("HTO", 40.918997, -72.316706, None, None, None),
        ("JORNU", 40.956806, -72.398861, 1800, None, None, "initial", 1.0),
        ("JORNU", 40.956806, -72.398861, 1800, None, None, "initial", 1.0),
        ("HURUN", 40.957886, -72.328572, 1500, None, None, "intermediate", 1.0),
        ("RW10", 40.958883, -72.260300, 115, 115, None, "final", 0.3),
    ],
}


def rows(procedure):
    fixes = [
        (f.name, f.lat_deg, f.lon_deg, f.min_altitude_ft, f.max_altitude_ft, f.max_speed_kt) for f in procedure.fixes
    ]
    legs = [(leg.segment, leg.rnp_nm, *(vars(leg.arc).values() if leg.arc else ())) for leg in procedure.legs]
    return [pytest.approx(fix + way, abs=1e-6) for fix, way in zip(fixes, [(), *legs], strict=True)]


@pytest.mark.parametrize("choice", PUBLISHED, ids=str)
def test_published_values_are_read_exactly(choice, tmp_path):
    procedure = load_procedure(CIFP / f"{choice[0]}.424", *choice[:3])
    assert rows(procedure) == PUBLISHED[choice]
    assert (procedure.runway.glide_angle_deg, procedure.rnp_ar) == (choice[3], choice[1][0] == "H")
    save_procedure(procedure, tmp_path / "copy.yaml")
    assert load_procedure(tmp_path / "copy.yaml") == procedure


def test_the_bundled_approach_is_the_published_one():
    bundled, published = load_procedure("kchs-h33z"), load_procedure(CIFP / "KCHS.424", "KCHS", "H33-Z", "JAARD")
    assert [row.expected for row in rows(bundled)] == rows(published)
    assert (bundled.decision_altitude_ft, bundled.rnp_lines_nm) == (
        published.decision_altitude_ft,
        published.rnp_lines_nm,
    )
    bundled_m, published_m = (
        [leg.length_m for leg in draw_legs(draw_missed(each))[1]] for each in (bundled, published)
    )
    assert bundled_m == pytest.approx(published_m, abs=10)
    assert vars(bundled.runway) == pytest.approx(vars(published.runway), abs=0.005)
