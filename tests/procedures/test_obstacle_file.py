import zipfile

import pytest

from rnp_envs.errors import InputError
from rnp_envs.procedures.obstacle_file import Obstacle, read_obstacles

DOF = """\
  CURRENCY DATE = 01/01/24
OAS#      V CO ST CITY            DEG MIN SEC   DEG MIN SEC   TYPE                 HT    HT     H V IND STUDY
---------------------------------------------------------------------------------------------------------------
99-000001 O US XX SOMEWHERE        32 30 00.00N 080 15 00.00W TOWER              1 00315 01234 D 2 C N
99-000002 U AS XX ELSEWHERE        14 15 00.00S 170 45 00.00E BLDG               1 00020 -0012 D 2 C N
"""
CSV = """\
OAS,LATDEC,LONDEC,TYPE,AGL,AMSL,ACCURACY
99-000001,32.5,-80.25,TOWER,315,1234, 2C
99-000002,-14.25,170.75,BLDG,20,-12,2C
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "obstacles").write_bytes(text.encode(encoding))
    return read_obstacles(tmp_path / "obstacles")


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
        CSV.replace("\n", "\r"),
    ],
)
def test_every_form_of_file_gives_the_same_obstacles(tmp_path, text):
    assert read(tmp_path, text) == [
        Obstacle("99-000001", "TOWER", 32.5, -80.25, 1234, 50, 20),
        Obstacle("99-000002", "BLDG", -14.25, 170.75, -12, 50, 20),
    ]


def test_a_zip_and_excels_encodings_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "DOF.zip", "w") as archive:
        archive.writestr("DOF.DAT", DOF)
        archive.writestr("DOF_README.pdf", "%PDF")
    assert read_obstacles(tmp_path / "DOF.zip") == read(tmp_path, DOF)
    for encoding in ("cp1252", "utf-16"):
        assert read(tmp_path, "name\tlat\tlon\ttop_ft\r\nKühlturm\t1.5\t2.5\t3\r\n", encoding)[0].name == "Kühlturm"


def test_dismantled_obstacles_are_left_out_and_unknown_accuracy_is_4d(tmp_path):
    first, second = DOF.splitlines()[3:]
    (standing,) = read(tmp_path, f"{first:118}D 2024001\n{second.replace('2 C', '   '):118}A 2024001\n")
    assert (standing.name, standing.horizontal_allowance_ft, standing.vertical_allowance_ft) == ("99-000002", 250, 50)
    assert len(read(tmp_path, "lat,lon,AMSL,ACTION\n1.5,2.5,100,D\n1.5,2.5,100,C\n")) == 1


def test_a_table_may_state_its_own_accuracy(tmp_path):
    (found,) = read(tmp_path, "lat,lon,top_ft,horizontal_accuracy_m,vertical accuracy (ft)\n1.5,2.5,100,3.048,±5\n")
    assert found[4:] == pytest.approx((100, 10, 5))


@pytest.mark.parametrize(
    "text",
    [
        "lat,lon,top_m\n32.77,-80.04,441.96",
        "lat,lon,AMSL,unit\n32.77,-80.04,441.96,m",
        'lat,lon,top_ft\n32.77,-80.04,"1,450"',
        "lat,lon,top\n32.77,-80.04,441.96 m",
        "lat,lon,Height (m AMSL)\n32.77,-80.04,441.96",
        "lat,lon,top_ft,top_m\n32.77,-80.04,,441.96",
        "lat,lon,top_m\n32.77,-80.04,441.960\n32.77,-80.04,27.432",
        "lat,lon,Elevation (ft),Remarks\n32.77,-80.04,1450,new",
        "lat,lon,Ground elevation (ft),Height (ft),Top (ft)\n32.77,-80.04,30,1420,1450",
        "lat_deg,lat_min,lat_sec,lon_deg,lon_min,lon_sec,top_ft\n32,46,12,-80,2,24,1450",
        "lat_deg,lat_min,N/S,lon_deg,lon_min,E/W,top_ft\n32,46.2,N,80,2.4,W,1450",
        "Latitude;Longitude;top_ft;datum\n324612N;0800224W;1 450 ft;WGS-84",
        "lon,lat,top_ft\n80°02'24\"W,32°46'12\"N,1450",
    ],
)
def test_columns_that_change_a_position_or_height_are_read(tmp_path, text):
    assert read(tmp_path, text)[0][2:5] == pytest.approx((32.77, -80.04, 1450))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOF[:-15], "line 5: the record is truncated"),
        (DOF.replace("32 30", "92 30"), "line 4: the latitude is out of range"),
        (CSV.replace("32.5", "95"), "line 2: latitude '95' is out of range"),
        (CSV.replace("1234", "nan"), "line 2: AMSL: 'nan' is not a height"),
        (CSV.replace("1234", "99999"), "line 2: AMSL: '99999' is out of range"),
        (CSV.replace("1234", ""), "line 2: AMSL: '' is not"),
        (CSV.replace("1234", "1,234"), "line 2: 8 cells under 7 titles"),
        (CSV.replace("2C", "good"), "accuracy 'good'"),
        (CSV.replace("AMSL", "height"), "call it top_ft"),
        ("Heights in metres\n" + CSV, "AMSL: the unit is not given"),
        ("lat,lon,top_ft\n", "lists no obstacles"),
        ("", "neither an FAA obstacle file nor"),
        ("lat,lon,top\n1.5,2.5,100", "top: the unit is not given"),
        ("lat,lon,AMSL,unit\n1.5,2.5,100,", "the unit is not given"),
        ("lat,lon,top_ft,unit\n1.5,2.5,100,m", "column 'unit' says 'm'"),
        ("lat,lon,AMSL,Einheit\n1.5,2.5,100,m", "column 'Einheit' is not understood"),
        ("lat,lon,top_ft,side\n1.5,2.5,100,W", "column 'side' is not understood"),
        ("lat,lon,top_ft,antennaHeight\n1.5,2.5,100,20", "column 'antennaHeight' is not understood"),
        ("lat,lon,top_ft,datum\n1.5,2.5,100,AGL", "neither WGS-84 nor sea level"),
        ("lat,lon,Elevation (ft),Height (ft)\n1.5,2.5,30,1420", "may be the ground's or the top's"),
        ("lat,lon,Elevation (ft),Höhe\n1.5,2.5,30,1420", "may be the ground's or the top's"),
        ("lat,latitude,lon,top_ft\n1.5,1.6,2.5,100", "give the same thing"),
        ("lat;lon;top_ft\n1.5;2.5;1.450", "top_ft: '1.450' is ambiguous"),
        ("lat,lon,top_ft,remarks\n1.5,2.5,1,450", "'1,450' in column 'top_ft' may be one number"),
        ("lat,lon,AGL,AMSL\n1.5,2.5,1,450,", "'1,450' in column 'AGL' may be one number"),
        ("lat,lon,top_ft,a,b\n32,77,-80,04,1450", "whole degrees"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
