import errno
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnp_envs.errors import InputError
from rnp_envs.flight.units import calibrated_airspeed_kt
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.leg_kinds import NEEDS
from rnp_envs.procedures.loading import bundled_routes, load_procedure, save_procedure
from rnp_envs.procedures.procedure import MAX_LEGS, Arc, Entry, Fix, Leg, Limits, Procedure, Runway
from rnp_envs.procedures.route_file import MAX_BYTES

STORED = Path(__file__).parent / "data" / "version1.yaml"
ROUTE = """\
format_version: 1
fixes:
  - {name: A, lat_deg: 49.0, lon_deg: 6.0}
  - {name: B, lat_deg: 49.1, lon_deg: 6.1, min_altitude_ft: 2300}
"""
ALIASES = f"format_version: 1\nfixes: [&a {{{', '.join(f'k{n}: 1' for n in range(300))}}}{', *a' * 300}]"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("routes") / "draft.yaml"


def load(path, text):
    path.write_bytes(text.encode())
    return load_procedure(path)


def test_the_stored_version_1_file_still_reads():
    assert load_procedure(STORED) == Procedure(
        "Every key",
        Fix("START", -33.9, 151.0, 4000, 4000, 210, 210),
        (
            Leg(Fix("BASE", -34.0, 151.0, 2500, 3500, 160, 190), "intermediate", 0.5),
            Leg(Fix("FAF", -34.0, 151.1), "intermediate", 1.0, Arc(-34.0, 151.05, 2.49, "left")),
            Leg(Fix("THR", -33.92, 151.1), "final", 0.3),
        ),
        Runway("RW36", -33.92, 151.1, 100, 0, 9000, 200, 3.1, 55),
        terrain_ft=90,
        guidance="rnp_ar",
        entry=Entry(4000, 375, 180),
        limits=Limits(bank_deg=25, end_track_deg=10),
        source="Made up",
        notes=("First note.",),
    )


@pytest.mark.parametrize(("route", "lengths_m", "heading_deg"), [(1, [7820, 9400], 90), ("2", [10937, 9400], 120)])
def test_the_papers_routes(route, lengths_m, heading_deg):
    procedure = load_procedure(route)
    assert [shape.length_m for shape in draw_legs(procedure)[1]] == pytest.approx(lengths_m, abs=1)
    assert procedure.entry == Entry(5000, 450, heading_deg)
    assert [leg.segment for leg in procedure.legs] == ["initial", "intermediate"]


@pytest.mark.parametrize("route", ["1-landing", "2-Landing"])
def test_the_landing_routes_end_on_the_centreline(route):
    procedure = load_procedure(route)
    assert np.degrees(draw_legs(procedure)[1][-1].start_course_rad) == pytest.approx(87.4, abs=0.01)
    assert procedure.terrain_ft == 1022
    assert calibrated_airspeed_kt(procedure.entry.airspeed_fps, procedure.entry.altitude_ft) <= 250


@pytest.mark.parametrize("route", [*bundled_routes(), STORED])
def test_a_saved_route_reads_back_under_any_file_name(route, tmp_path):
    save_procedure(load_procedure(route), tmp_path / "copy")
    assert load_procedure(str(tmp_path / "copy")) == load_procedure(route)


names = st.text(max_size=8) | st.sampled_from(["NO", "on", "007", "null", "~", "1e3", "<script>", "=1+1", "a: b"])
altitudes_ft = st.none() | st.floats(-1000, 20_000).map(np.float64)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(names, altitudes_ft), min_size=2, max_size=5), st.floats(-89, 88), st.floats(-180, 180))
def test_any_procedure_survives_saving(path, rows, lat_deg, lon_deg):
    first, *rest = (Fix(name, lat_deg + 0.1 * i, lon_deg, low_ft) for i, (name, low_ft) in enumerate(rows))
    legs = tuple(Leg(fix, "initial", 1.0) for fix in rest)
    procedure = Procedure("Any", first, legs, terrain_ft=-1000, notes=(first.name,))
    save_procedure(procedure, path)
    assert load_procedure(path) == procedure


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 900), st.integers(0, 12), st.text("0123456789-.,:{}[]&*!e \n\t\"'", max_size=4))
def test_a_damaged_file_loads_or_gets_one_line(path, start, length, typed):
    text = STORED.read_text()
    try:
        assert load(path, text[:start] + typed + text[start + length :]).legs
    except InputError as error:
        assert re.fullmatch(r".*draft\.yaml: .+", str(error))


@pytest.mark.parametrize("name", ["NO", "ON", "123", "007", "NULL", "1:30"])
def test_a_fix_keeps_a_name_that_yaml_would_convert(path, name):
    assert load(path, ROUTE.replace("name: A", f"name: {name}")).first_fix.name == name


def test_letter_case_line_ends_and_blank_values_make_no_difference(path):
    typed = "\ufeff" + ROUTE.replace("lat_deg", "LAT_DEG").replace("2300", "2300, segment: Initial, speed_kt: null")
    assert load(path, typed.replace("\n", "\r\n") + "runway:\n") == load(path, ROUTE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("49.1", "91", "fix 'B': lat_deg: latitude '91' is out of range"),
        ("49.1", ".nan", "fix 'B': lat_deg: latitude '.nan' is not a coordinate"),
        ("49.1", "nan", "fix 'B': lat_deg: latitude 'nan' is not a coordinate"),
        ("49.1", "49, 1", "fix 'B': unknown key '1'"),
        ("49.1", "-49.1", "fix 'A' is over 300 NM from 'B'"),
        ("lat_deg: 49.1, ", "", "fix 'B': lat_deg is missing"),
        ("lat_deg: 49.1", "lat: 49.1", "fix 'B': unknown key 'lat'; choose from name, lat_deg, lon_deg"),
        ("49.1, lon_deg: 6.1", "49, lon_deg: 6", "fixes 'A' and 'B' are at the same place"),
        ("2300", "2300, min_altitude_ft: 1", "line 4: 'min_altitude_ft' is given twice"),
        ("2300", "2300, max_altitude_ft: 2000", "fix 'B': min_altitude_ft (2300) is above max_altitude_ft (2000)"),
        ("2300", "2300, altitude_ft: 2300", "fix 'B': give either altitude_ft or"),
        ("2300", "2300, rnp_nm: 0", "fix 'B': rnp_nm must be from"),
        ("2300", "2300, segment: last", "'initial', 'intermediate', 'final' or 'missed', not 'last'"),
        ("2300", "2300, arc: {center: 1}", "fix 'B': arc: unknown key 'center'; choose from centre_lat_deg"),
        ("2300", "+2300", "fix 'B': min_altitude_ft: '+2300' is ambiguous"),
        ("2300", "2.300", "fix 'B': min_altitude_ft: '2.300' is ambiguous"),
        ("fixes:", "terrain_ft: 5400\nfixes:", "fix 'B': 2,300 ft is below terrain_ft, at 5,400 ft"),
        ("2300", "2300, leg: CF", "fix 'B': a leg of type CF needs course_deg"),
        ("2300", "2300, course_deg: 90", "fix 'B': a leg of type TF has no course_deg"),
        ("2300", "2300, leg: CF, course_deg: 90M", "needs the file's variation_deg"),
        ("2300", "2300, arc: {turn: left}", "needs a centre or a radius_nm"),
        ("2300", "2300, arc: {turn: left, radius_nm: 1}", "no arc of 1 NM joins fixes that are 7.19 NM apart"),
        (", lat_deg: 49.1, lon_deg: 6.1", "", "'B' has no lat_deg and lon_deg anywhere"),
        ("lat_deg: 49.1, lon_deg: 6.1", "at: {from: B, course_deg: 9, distance_nm: 5}", "'B' is measured from itself"),
        ("fixes:", "category: G\nfixes:", "unknown category 'G'"),
        pytest.param(ROUTE, ALIASES, "over the limit of 50,000 values", id="aliases"),
        ("2300}", "2300", "line 5: not valid YAML"),
        ("fixes:", "limits: {bank: 20}\nfixes:", "limits: unknown key 'bank'; choose from bank_deg"),
        ("fixes:", "limits: {bank_deg: -1}\nfixes:", "limits: bank_deg must be from 1 to 90"),
        ("fixes:", "legs: 1\nfixes:", "unknown key 'legs'; choose from format_version"),
        ("fixes:", "runway: {elevation_ft: 0, heading_deg: 9, length_ft: 9000}\nfixes:", "in segment final"),
        ("format_version: 1", "format_version: 3", "'format_version: 2', or 1"),
        (ROUTE, "", "not a route file"),
        pytest.param(ROUTE, "[" * 600, "nested too deeply", id="deep"),
        pytest.param(ROUTE, "#" * (MAX_BYTES + 1), "larger than the limit of 0.5 MB", id="large"),
    ],
)
def test_a_fault_is_named(path, old, new, message):
    with pytest.raises(InputError, match=rf"draft\.yaml: .*{re.escape(message)}"):
        load(path, ROUTE.replace(old, new))


def test_too_many_legs_are_refused():
    legs = tuple(Leg(Fix("", 0.001 * (i + 1), 0), "initial", 1) for i in range(MAX_LEGS + 1))
    with pytest.raises(InputError, match="1 to 500 legs"):
        Procedure("Long", Fix("", 0, 0), legs)


@pytest.mark.parametrize("route", [3, "absent.yaml", None, "."])
def test_an_unknown_route_lists_the_choices(route):
    with pytest.raises(InputError, match="choose from 1, 1-landing, 2, 2-landing, kchs-h33z"):
        load_procedure(route)


def test_an_approach_cannot_be_chosen_from_a_route_file():
    with pytest.raises(InputError, match="apply to ARINC 424 files"):
        load_procedure(1, approach="R09")


@pytest.mark.parametrize("typed", ["2,300", "'2,300 ft'", "2300FT", "701.04 m", "FL023", "2 300"])
def test_a_height_as_a_chart_has_it(path, typed):
    assert load(path, ROUTE.replace("2300", typed)).legs[0].fix.min_altitude_ft == pytest.approx(2300)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_any_encoding(path, encoding):
    path.write_text(ROUTE.replace("name: A", "name: Süd").replace("49.1", "49°06'N"), encoding=encoding)
    assert [(fix.name, fix.lat_deg) for fix in load_procedure(path).fixes] == [("Süd", 49), ("B", 49.1)]


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_procedure(load_procedure(1), tmp_path / "draft.yaml")
    monkeypatch.setattr("os.fsync", fill_disk)
    with pytest.raises(InputError, match="No space left"):
        save_procedure(load_procedure(2), tmp_path / "draft.yaml")
    assert [load_procedure(path) for path in tmp_path.iterdir()] == [load_procedure(1)]


def test_a_hold_saved_in_format_1_is_flown():
    procedure = load_procedure(Path(__file__).parents[1] / "released" / "route-with-hold.yaml")
    assert [(leg.kind, leg.fix.name) for leg in procedure.legs][:2] == [("TF", "JORNU"), ("HF", "JORNU")]
    assert procedure.legs[1].course_deg == pytest.approx(89, abs=1)
    assert "fail" not in {finding.verdict for finding in check_procedure(procedure)}


def test_a_hold_that_cannot_be_flown_is_noted(path):
    assert "hold at B is not flown" in load(path, ROUTE.replace("2300", "2300, hold: true")).notes[0]


def test_every_type_of_leg_survives_saving(path):
    fixes = (Fix(f"F{index}", 0.01 * index, 0, 1000 + index, None, None, 200) for index in range(99))
    values = {"course_deg": 12.345, "distance_nm": 4, "navaid": Fix("VOR", 0, 1), "radial_deg": 9, "turn": "left"}
    values |= {"arc": Arc(0, 1, 2, "right")}
    legs = tuple(
        Leg(next(fixes), "missed", 0.5, kind=kind, fly_over=True, **{key: values[key] for key in values.keys() & needs})
        for kind, needs in NEEDS.items()
    )
    extras = {"category": "D", "decision_altitude_ft": 32.125, "rnp_lines_nm": (0.3, 0.1), "guidance": "ils"}
    start = Fix("START", -0.1, 0)
    procedure = Procedure("All", start, legs, missed=legs, missed_approach_point=start, **extras)
    save_procedure(procedure, path)
    assert load_procedure(path) == procedure
