import zipfile

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.files import read_text
from rnp_envs.procedures.quantities import parse_height_ft, parse_latitude_deg, parse_longitude_deg

LATITUDES = (
    "32.77|+32.77|32,77|32.77N|n 32.77|32.77° N|32°46'12\"N|N32°46.2'|N32°46'.2|32 46 12 N|32-46-12.00N|32:46:12|"
    "32º 46\u2019 12\u201d N|32°46'12''|32d46m12s|32.46.12N|324612N|N324612.00|3246.2N|N32461200|32 46,2|3.277e1"
)
LONGITUDES = (
    "-80.04|\u221280.04|80.04W|W080°02.4'|080-02-24.0000W|-80 2 24|0800224W|800224W|08002.4W|W080022400|80d02m24s W"
)


@pytest.mark.parametrize("text", [*LATITUDES.split("|"), 32.77])
def test_latitudes(text):
    assert parse_latitude_deg(text) == pytest.approx(32.77, abs=1e-12)


@pytest.mark.parametrize("text", LONGITUDES.split("|"))
def test_longitudes(text):
    assert parse_longitude_deg(text) == pytest.approx(-80.04, abs=1e-12)


def test_a_sign_covers_the_minutes_of_degree_zero():
    assert parse_longitude_deg("-0 30") == parse_latitude_deg("0030S") == -0.5


@pytest.mark.parametrize(
    "text", ["", "nan", "91", "324612", "32 61 N", "32.5 30 N", "80.04W", "-32.77S", "N32S", "32461N", '32°12"N']
)
def test_what_is_no_latitude_is_refused(text):
    with pytest.raises(InputError, match="latitude"):
        parse_latitude_deg(text)


@pytest.mark.parametrize(
    "text",
    [
        4000,
        *[
            "4000",
            "4,000",
            "4\xa0000",
            "4'000",
            "4000'",
            "4000 ft MSL",
            "4.000,0",
            "4,000.0FT",
            "1219.2 m",
            "1.219,2m",
            "1219.200 m",
            "FL040",
            "fl 40",
        ],
    ],
)
def test_heights(text):
    assert parse_height_ft(text) == pytest.approx(4000)


def test_a_heights_own_unit_wins_and_a_known_decimal_mark_settles_it():
    assert [parse_height_ft(text, "m") for text in ("304.8", "1000 ft")] == pytest.approx([1000, 1000])
    assert [parse_height_ft("4.125", decimal_mark=mark) for mark in ".,"] == [4.125, 4125]


@pytest.mark.parametrize("text", ["4.000", "12.500 ft", "+4000", "4000+", "4000A", "4000B", "4000-"])
def test_an_ambiguous_height_is_refused(text):
    with pytest.raises(InputError, match="is ambiguous"):
        parse_height_ft(text)


@pytest.mark.parametrize("text", ["", "nan", "1e999", "4000 AGL", "4 km", "40 00", "1,2,3", float("inf")])
def test_what_is_no_height_is_refused(text):
    with pytest.raises(InputError, match="is not a height"):
        parse_height_ft(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Kühlturm Süd,32.77\r\n", "Torre España\n", "32°46\u201912\u201dN,4°E", "\n"])
def test_text_in_any_usual_encoding(tmp_path, encoding, text):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 1000) == text


def test_one_unusual_sign_among_digits_is_still_utf8(tmp_path):
    text = "LATDEC,LONDEC\n09-021145,41.005065,\u221273.648312,TOWER\n09-000279,41.417500,\u221272.198134,TOWER\n"
    (tmp_path / "file").write_bytes(text.encode())
    assert read_text(tmp_path / "file", 1000) == text


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "file.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return tmp_path / "file.zip"


@pytest.mark.parametrize(
    "members",
    [
        {"CIFP Readme.pdf": "%PDF", "IN_CIFP.txt": "list", "Not_In_CIFP.xlsx": "PK", "FAACIFP18": "data"},
        {"01-AL.Dat": "part", "CHG.DAT": "changes", "DOF.DAT": "data", "DOF_README.pdf": "%PDF"},
        {"masts/": "", "masts/masts.csv": "data", "__MACOSX/masts/._masts.csv": "x", "README.txt": "hello"},
    ],
)
def test_the_data_file_of_a_zip_is_found(tmp_path, members):
    assert read_text(zipped(tmp_path, members), 1000) == "data"


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"01-AL.Dat": "a", "02-AK.Dat": "b"}, "2 data files"),
        ({"a.pdf": ""}, "no data file"),
        ({"[Content_Types].xml": ""}, "save it as CSV"),
        ({"DOF.DAT": "0" * 1001}, "unpacks to more than"),
    ],
)
def test_a_zip_that_cannot_be_used_is_refused(tmp_path, members, message):
    with pytest.raises(InputError, match=message):
        read_text(zipped(tmp_path, members), 1000)


def test_a_damaged_zip_is_refused(tmp_path):
    path = zipped(tmp_path, {"DOF.DAT": "data" * 100})
    content = path.read_bytes()
    for damaged in (content[:40] + b"\xff\xff" + content[42:], content[:-30]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be unpacked"):
            read_text(path, 1000)
