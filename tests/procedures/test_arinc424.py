import math
import re
import zipfile
from pathlib import Path

import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given, settings
from hypothesis import strategies as st

from rnp_envs.errors import InputError
from rnp_envs.procedures.arinc424 import Cycle
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.drawing import draw, draw_missed
from rnp_envs.procedures.geometry import draw_legs
from rnp_envs.procedures.loading import load_procedure

FAULTS = Path(__file__).parents[3] / "shared" / "faults"

# A made-up airport in the southern and eastern hemispheres, with a variation of 12 degrees east
THRESHOLD, HEADING_DEG = (-33.5, 151.25), 100.4


def record(**columns):
    """A line with each text at its column: c14="X" puts X at column 14."""
    line = list("SSPAP YZZZYM".ljust(123) + "000012401")
    for key, text in columns.items():
        line[int(key[1:]) - 1 : int(key[1:]) - 1 + len(text)] = text
    return "".join(line) + "\n"


def position(before_nm, right_nm=0.0, decimals=2):
    """Coded coordinates, measured from the threshold along the centreline and then across it."""
    abeam = Geodesic.WGS84.Direct(*THRESHOLD, HEADING_DEG, -before_nm * 1852)
    end = Geodesic.WGS84.Direct(abeam["lat2"], abeam["lon2"], abeam["azi2"] + 90, right_nm * 1852)
    text, unit = "", 10**decimals
    for hemisphere, angle_deg, digits in (("S", -end["lat2"], 2), ("E", end["lon2"], 3)):
        minutes, seconds = divmod(round(angle_deg * 3600 * unit), 60 * unit)
        text += f"{hemisphere}{minutes // 60:0{digits}}{minutes % 60:02}{seconds:0{2 + decimals}}"
    return text


def leg(route, sequence, fix, kind, role=" ", section="PC", **columns):
    coded = {"c13": "FR09", "c20": route, "c27": f"{sequence:03}", "c30": fix, "c35": f"YM{section}", "c39": "0"}
    return record(**coded | {"c43": role, "c48": kind} | columns)


def airport(**changes):
    lines = {
        "other_region": record(c5="EAENRT  ", c14="ENTRY", c20="NZ0", c33=position(90)),
        "entry": record(c5="EAENRT  ", c14="ENTRY", c20="YM0", c33=position(10, 6)),
        "far_beacon": record(c5="DB      ", c14="NB", c20="YM0", c33=position(200)),
        "beacon": record(c5="DB      ", c14="NB", c20="YM0", c33=position(10, -6)),
        "dme": record(c5="D       ", c14="DME", c20="YM0", c56=position(16)),
        "other_airport": record(c7="YAAA", c13="CFINAL", c20="YM0", c33=position(50)),
        "airport": record(c13="A", c22="0", c33=position(-1), c52="E0120"),
        "inter": record(c13="CINTER", c20="YM0", c33=position(10)),
        "final": record(c13="CFINAL", c20="YM0", c33=position(5)),
        "from_entry": leg("AENTRY", 10, "ENTRY", "IF", "A", "EA", c83="B FL11006000", c100="230", c118="-"),
        "to_inter": leg("AENTRY", 20, "INTER", "TF", "B", c45="010", c83="+ 03500"),
        "at_inter": leg("R", 10, "INTER", "IF", "I", c83="+ 03000"),
        "to_final": leg("R", 20, "FINAL", "TF", "F", c39="1", c45="051", c83="+ 01700"),
        "continuation": leg("R", 20, "FINAL", "  ", c39="2WALPV"),
        "to_runway": leg("R", 30, "RW09", "TF", "M", "PG", c45="031", c85="00155", c103="-310"),
        "missed": leg("R", 40, "", "VM", c71="0880"),
        "runway": record(c13="GRW09", c22="0090000880", c33=position(0), c67="00100050050150"),
        "far_end": record(c13="GRW27", c22="0090002680", c33=position(-1.4), c67="00100000050150"),
    }
    return "".join((lines | changes).values())


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("arinc") / "FAACIFP18"

    def load(text, *choice):
        path.write_bytes(text.encode())
        return load_procedure(path, *(choice or ("YZZZ", "R09", "ENTRY")))

    return load


def lengths_nm(procedure):
    return [round(shape.length_m / 1852, 2) for shape in draw_legs(procedure)[1]]


def test_an_approach_is_read(load):
    procedure = load(airport())
    assert [(f.name, f.min_altitude_ft, f.max_altitude_ft, f.max_speed_kt) for f in procedure.fixes] == [
        ("ENTRY", 6000, 11_000, 230),
        ("INTER", 3500, None, None),
        ("FINAL", 1700, None, None),
        ("RW09", 155, 155, None),
    ]
    assert [(leg.segment, leg.rnp_nm) for leg in procedure.legs] == [
        ("initial", 1),
        ("intermediate", 0.5),
        ("final", 0.3),
    ]
    assert lengths_nm(procedure) == [6, 5, 5]
    runway = procedure.runway
    assert (runway.lat_deg, runway.lon_deg, runway.elevation_ft, procedure.terrain_ft) == (*THRESHOLD, 100, 100)
    assert (runway.length_ft, runway.glide_angle_deg, runway.crossing_height_ft) == (8500, 3.1, 55)


@pytest.mark.parametrize(
    ("coded", "bounds_ft"),
    [(f"{rule} 0500004000", (5000, 5000)) for rule in " @GIX"]
    + [(f"{rule} 0500004000", (5000, None)) for rule in "+HJV"]
    + [(f"{rule} 0500004000", (None, 5000)) for rule in "-Y"]
    + [("B 0500004000", (4000, 5000)), ("C      04000", (4000, None)), ("+ -0050", (-50, None))]
    + [("D      04000", (4000, None)), ("O 0300004000", (4000, None))],
)
def test_altitude_descriptions(load, coded, bounds_ft):
    fix = load(airport(from_entry=leg("AENTRY", 10, "ENTRY", "IF", "A", "EA", c83=coded))).first_fix
    assert (fix.min_altitude_ft, fix.max_altitude_ft) == bounds_ft


@pytest.mark.parametrize(("name", "section"), [("NB", "DB"), ("DME", "D ")])
def test_beacons_are_fixes(load, name, section):
    assert lengths_nm(load(airport(from_entry=leg("AENTRY", 10, name, "IF", "A", section)))) == [6, 5, 5]


OFFSET_FINAL = record(c13="CFINAL", c20="YM0", c33=position(5, 1))
PATH_POINT = record(c13="PR09", c20="RW09 001", c38=position(0, 0, 4), c71=position(-1.5, 0, 4))


@pytest.mark.parametrize(
    ("changes", "heading_deg"),
    [
        ({"final": OFFSET_FINAL}, HEADING_DEG),
        ({"final": OFFSET_FINAL, "far_end": PATH_POINT}, HEADING_DEG),
        ({"far_end": ""}, HEADING_DEG),
        ({"final": OFFSET_FINAL, "far_end": ""}, 88 + 12),
    ],
    ids=["far end", "path point", "final leg", "magnetic"],
)
def test_the_runway_heading_comes_from_the_best_source(load, changes, heading_deg):
    procedure = load(airport(**changes))
    assert procedure.runway.heading_deg == pytest.approx(heading_deg, abs=0.01)
    assert any("magnetic" in note for note in procedure.notes) == (heading_deg != HEADING_DEG)


@pytest.mark.parametrize(
    ("final", "point", "final_legs_nm", "note"),
    [
        ((5, 0), (1, 0), [4, 1], "visual leg"),
        ((5, 0), (-0.5, 0), [5], "instead of"),
        ((5, 0.4), (0, -0.1), [4.02, 1], "left on the centreline"),
    ],
)
def test_a_missed_approach_point_elsewhere_is_continued_to_the_runway(load, final, point, final_legs_nm, note):
    text = airport(
        final=record(c13="CFINAL", c20="YM0", c33=position(*final)),
        point=record(c13="CPOINT", c20="YM0", c33=position(*point)),
        to_runway=leg("R", 30, "POINT", "TF", "M", c103="-310"),
    )
    procedure = load(text)
    assert lengths_nm(procedure)[2:] == pytest.approx(final_legs_nm, abs=0.011)
    assert (procedure.fixes[-1].name, procedure.runway.glide_angle_deg) == ("RW09", 3.1)
    assert note in procedure.notes[0]
    assert procedure.missed_approach_point.name == "POINT"


def test_without_a_vertical_angle_the_path_clears_the_minimums(load):
    to_final = leg("R", 20, "FINAL", "TF", "F", c83="+ 02000")
    procedure = load(airport(to_final=to_final, to_runway=leg("R", 30, "RW09", "TF", "M", "PG", c103=" 000")))
    assert procedure.runway.glide_angle_deg == 3.49  # atan((2000 - 150) ft / 5 NM), rounded up


@pytest.mark.parametrize(("columns", "course_deg"), [({"c71": "3584"}, 10.4), ({"c71": "100T0030"}, 100)])
def test_a_course_to_a_fix_is_joined(load, columns, course_deg):
    drawn = draw(load(airport(to_inter=leg("AENTRY", 20, "INTER", "CF", "B", **columns))))
    assert [fix.name for fix in drawn.fixes if "(" not in fix.name] == ["ENTRY", "INTER", "FINAL", "RW09"]
    shapes = [shape for leg, shape in zip(drawn.legs, draw_legs(drawn)[1], strict=True) if leg.origin.kind == "CF"]
    ends_deg = [math.degrees(shape.course_rad(shape.length_m)) % 360 for shape in shapes]
    assert pytest.approx(course_deg, abs=0.2) in ends_deg


def test_a_hold_keeps_its_own_altitude_and_the_feeder_its_own(load):
    procedure = load(airport(hold=leg("AENTRY", 30, "INTER", "HF", c44="L", c71="0884T010", c83="+ 03000")))
    assert [fix.min_altitude_ft for fix in procedure.fixes] == [6000, 3500, 3000, 1700, 155]
    hold = procedure.legs[1]
    assert (hold.kind, hold.turn, hold.time_min, hold.course_deg) == ("HF", "left", 1, pytest.approx(100.4))


def test_the_final_route_can_be_flown_alone(load):
    alone = load(airport(), "YZZZ", "R09", "none")
    assert [fix.name for fix in alone.fixes] == ["INTER", "FINAL", "RW09"]
    assert load(airport(from_entry="", to_inter=""), None, "R09") == alone


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (("YZZZ",), "approach= is needed; choose from R09"),
        (("YZZZ", "R09"), "transition= is needed; choose from ENTRY, none"),
        (("YZZZ", "R27"), "unknown approach 'R27'; choose from R09"),
        (("KJFK", "R09"), "no approaches for airport 'KJFK'; choose from YZZZ"),
    ],
)
def test_choices_are_listed(load, choice, message):
    with pytest.raises(InputError, match=message):
        load(airport(), *choice)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "HDR01FAACIFP18      001P013203\nSome title\n\n" + text + "\n\n",
        lambda text: "".join(line[:123].rstrip() + "\n" for line in text.splitlines()),
        lambda text: text + text,
        lambda text: text.replace("\n", "\n  "),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(load, save):
    assert load(save(airport()), " yzzz", "r09", "entry") == load(airport())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"to_inter": leg("AENTRY", 20, "INTER", "XF")}, "line 11: unknown leg type 'XF'"),
        ({"to_inter": leg("AENTRY", 20, "INTER", "RF")}, "line 11: fix '' "),
        ({"to_inter": leg("AENTRY", 20, "INTER", "TF", c85="O3000")}, "line 11: altitude 'O3000'"),
        ({"to_inter": leg("AENTRY", 10, "INTER", "TF")}, "line 11: .* same sequence number as line 10"),
        ({"to_runway": leg("R", 30, "RW09", "TF", "M", "PG")[:90] + "\n"}, "line 15: the record is truncated"),
        ({"to_inter": "SSPAP YZ\n"}, "line 11: the record is truncated"),
        ({"to_runway": "", "missed": ""}, "no missed approach point"),
        ({"final": ""}, "line 12: fix 'FINAL' .* is not in the file"),
        ({"entry": ""}, "line 9: fix 'ENTRY' .* is not in the file"),
        ({"final": record(c13="CFINAL", c20="YM0", c33="S93300000E151000000")}, "line 9: latitude 'S93300000'"),
    ],
)
def test_a_fault_is_named(load, changes, message):
    with pytest.raises(InputError, match=f"FAACIFP18: .*{message}"):
        load(airport(**changes))


TEXT = airport()


def failures(procedure):
    return [finding.reason for finding in check_procedure(procedure) if finding.verdict == "fail"]


def test_a_zip_or_another_encoding_makes_no_difference(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "CIFP.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("CIFP Readme.pdf", "")
        archive.writestr("FAACIFP18", TEXT)
    (tmp_path / "unicode.txt").write_text(TEXT, encoding="utf-16")
    for path in tmp_path.iterdir():
        assert load_procedure(path, "YZZZ", "R09", "ENTRY").legs == load(TEXT).legs
        assert Cycle(path).transitions() == [("YZZZ", "R09", "ENTRY")]


@pytest.mark.parametrize(("code", "message"), [("C", "circling"), ("H", "helicopter")])
def test_an_approach_that_is_not_straight_in_is_refused_though_it_names_a_runway(load, code, message):
    with pytest.raises(InputError, match=message):
        load(airport(at_inter=leg("R", 10, "INTER", "IF", "I", c120=code)))


def test_the_missed_approach_is_read_with_its_decision_altitude(load):
    missed = [
        leg("R", 40, "", "CA", c71="0884", c83="+ 00362"),
        leg("R", 50, "", "VI", c44="L", c71="3000"),
        leg("R", 60, "NB", "CF", section="DB", c41="Y", c71="2600", c83="+ 04000"),
        leg("R", 70, "NB", "HM", section="DB", c44="R", c71="0800T015", c83="+ 04000"),
    ]
    procedure = load(airport(missed="".join(missed)))
    assert [(each.kind, round(each.course_deg), each.turn) for each in procedure.missed] == [
        ("CA", 100, None),
        ("VI", 312, "left"),
        ("CF", 272, None),
        ("HM", 92, "right"),
    ]
    assert (procedure.decision_altitude_ft, procedure.missed[2].fly_over, procedure.missed[3].time_min) == (
        362,
        True,
        1.5,
    )
    assert draw_missed(procedure).fixes[-1].name == "NB"


def test_a_missed_approach_that_cannot_be_read_is_left_out_with_its_cause(load):
    procedure = load(airport(missed=leg("R", 40, "GONE", "DF")))
    assert not procedure.missed
    assert "missed approach is left out (line 16: fix 'GONE'" in procedure.notes[0]


@pytest.mark.parametrize(
    ("route_type", "columns", "guidance"),
    [
        ("H", {}, "rnp_ar"),
        ("H", {"c121": "H"}, "lpv"),
        ("R", {"c121": "F"}, "rnp_ar"),
        ("R", {}, "lpv"),
        ("I", {}, "ils"),
    ],
)
def test_the_kind_of_guidance(load, route_type, columns, guidance):
    first = leg(route_type, 10, "INTER", "IF", "I", **columns)
    procedure = load(
        airport(at_inter=first, continuation=leg("R", 20, "FINAL", "  ", c39="2W", c41="ALPV", c89="A112A031"))
    )
    assert procedure.guidance == guidance
    assert procedure.rnp_lines_nm == ((0.3, 0.11) if guidance == "rnp_ar" else ())


# At 3.1 degrees from 155 ft, a straight slope is at 1,822 ft after 5 NM.
@pytest.mark.parametrize(
    ("coded", "crossing_ft", "angle_deg"),
    [
        ("H 0250001822", 1822, 3.1),
        ("G 0182202500", 1822, 3.1),
        ("H 0250001900", 1900, 3.25),
        ("G 0250002500", None, 3.1),
    ],
)
def test_a_glide_slope_passes_through_its_coded_crossing(load, coded, crossing_ft, angle_deg):
    to_final = leg("R", 20, "FINAL", "TF", "F", c83=coded)
    procedure = load(airport(at_inter=leg("I", 10, "INTER", "IF", "I"), to_final=to_final))
    assert (procedure.fixes[-2].min_altitude_ft, procedure.runway.glide_angle_deg) == (crossing_ft, angle_deg)
    assert procedure.runway.straight_slope
    assert not failures(procedure)


@pytest.mark.parametrize("angle", [" 000", "-310"])
def test_a_minimum_descent_altitude_at_the_threshold_is_no_constraint(load, angle):
    procedure = load(airport(to_runway=leg("R", 30, "RW09", "TF", "M", "PG", c85="00540", c103=angle)))
    assert (procedure.fixes[-1].min_altitude_ft, procedure.decision_altitude_ft) == (None, 540)
    assert not failures(procedure)


def test_a_final_approach_fix_below_the_path_is_flown_level_until_it_is_met(load):
    procedure = load(airport(to_final=leg("R", 20, "FINAL", "TF", "F", c85="01142")))
    assert lengths_nm(procedure)[-2:] == pytest.approx([2, 3], abs=0.011)  # 987 ft at 3.1 degrees take 3 NM
    assert procedure.fixes[procedure.faf_index].name == "(descent)"
    assert not failures(procedure)


def test_transitions_that_share_a_name_differ_by_category(load):
    slow = leg("YENTRYF", 10, "NB", "IF", "A", "DB") + leg("YENTRYF", 20, "INTER", "TF")
    fast = leg("AENTRYG", 10, "ENTRY", "IF", "A", "EA") + leg("AENTRYG", 20, "INTER", "TF")
    text = airport(from_entry=slow, to_inter=fast)
    chosen = [load(text, "YZZZ", "R09", name) for name in ("ENTRY", "ENTRY-AB")]
    assert [(each.first_fix.name, each.category) for each in chosen] == [("ENTRY", "D"), ("NB", "B")]


def test_the_crossing_height_of_later_supplements(load):
    runway = record(c13="GRW09", c22="0090000880", c33=position(0), c67="001000500  150", c96="062")
    procedure = load(airport(runway=runway, to_runway=leg("R", 30, "RW09", "TF", "M", "PG", c103="-310")))
    assert procedure.runway.crossing_height_ft == 62


def test_a_course_on_a_vor_uses_the_stations_declination(load):
    vor = record(c5="D       ", c14="VOR", c20="YM0", c28="VD", c33=position(-2), c56=position(-2), c75="E0050")
    to_inter = leg("AENTRY", 20, "INTER", "CF", "B", c51="VOR YM", c71="0050", c79="D ")
    assert load(airport(vor=vor, to_inter=to_inter)).legs[0].course_deg == 10


def test_a_reversal_on_the_airfield_joins_the_final_no_later_than_its_approach_fix(load):
    text = airport(from_entry=leg("AENTRY", 10, "RW09", "PI", "A", "PG", c44="L", c71="31340100"), to_inter="")
    drawn = draw(load(text))
    assert [fix.name for fix in drawn.fixes if "(" not in fix.name] == ["RW09", "FINAL", "RW09"]
    assert not failures(load(text))


@pytest.mark.skipif(not FAULTS.exists(), reason="needs the FAA samples")
def test_approaches_that_are_flown_daily_load_draw_and_fail_no_check():
    count = 0
    for path in sorted({*FAULTS.glob("*.424")} - {FAULTS / "KENV-RNV-C.424"}):
        cycle = Cycle(path)
        for choice in cycle.transitions():
            assert not failures(cycle.procedure(*choice)), choice
            count += 1
    assert count == 40


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(6, 17), st.integers(0, 122), st.text("0123456789 -+ABFLMNRST\n", min_size=1, max_size=5))
def test_a_damaged_file_loads_or_gets_one_line(load, line, column, typed):
    start = 133 * line + column
    try:
        assert check_procedure(load(TEXT[:start] + typed + TEXT[start + len(typed) :]))
    except InputError as error:
        assert re.fullmatch(".*FAACIFP18: .+", str(error))
