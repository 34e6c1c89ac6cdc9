import contextlib
import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from shapely.geometry import shape

import rnp_policies
from rnp_envs import load_procedure
from rnp_envs.report import leg_tables
from rnp_envs.report.page import new_figure, picture

TITLE = "=1+1 <script>alert(1)</script> [/bold]"
NAMES = ("<script>", "=1+1", r"$\frac$", "A,Color=Red\\", "RW\n33\x1b")
KML = {"": "http://www.opengis.net/kml/2.2"}

# The report forbids scripts, so a page beside it holds it in frames and measures it.
PROBE = """<iframe src="report.html" width="360"></iframe><iframe src="report.html" width="1300"></iframe><pre></pre>
<script>onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => {
    page.querySelectorAll("details").forEach(each => each.open = true);
    const boxes = [page.documentElement, ...page.querySelectorAll(".scroll")];
    return {
      title: page.querySelector("h1").textContent,
      scripts: page.scripts.length,
      overflow: Math.max(...boxes.map(box => box.scrollWidth - box.clientWidth)),
      drawn: [...page.images].map(image => image.naturalWidth > 0),
      abreast: page.images[0].y === page.images[1].y,
    };
  }))</script>"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    procedure = load_procedure("kchs-h33z")
    first, *fixes = (replace(fix, name=name) for fix, name in zip(procedure.fixes, NAMES, strict=True))
    legs = tuple(replace(leg, fix=fix) for leg, fix in zip(procedure.legs, fixes, strict=True))
    procedure = replace(procedure, name=TITLE, first_fix=first, legs=legs, notes=("<img src=x>",))
    masts = tmp_path_factory.mktemp("obstacles") / "masts.csv"
    masts.write_text(f"name,lat_deg,lon_deg,top_ft\n<b>,{first.lat_deg},{first.lon_deg},1000\n")
    return rnp_policies.evaluate(route=procedure, obstacles=masts, episodes=2, temperature_c=0, jobs=1)


@pytest.fixture(scope="module")
def study(result):
    return result.study


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    result.save(folder)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        result.show()
    (folder / "printed.txt").write_text(printed.getvalue())
    return folder


@pytest.fixture(scope="module")
def samples(folder):
    return np.genfromtxt(folder / "tracks.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_the_verdict_and_the_minima_come_first_and_the_detail_is_folded(folder):
    page = (folder / "report.html").read_text()
    shown, _, folded = page.partition("<main>")[2].partition("<details>")
    assert re.findall("<h2>(.*?)</h2>", shown)[:2] == ["Minima", "Plan and profile"]
    assert shown.index("Flyable") < shown.index("<h2>") and "<section>" not in folded
    for wanted in (
        "Thrust of all",
        "Bank against",
        "Flaps, gear",
        "Coldest safe",
        "Height loss",
        "Total system",
        "(kg)",
    ):
        assert wanted in shown


def test_the_tracks_have_the_phases_in_order_and_true_altitudes(samples):
    phases = [list(dict.fromkeys(samples["phase"][samples["seed"] == seed])) for seed in np.unique(samples["seed"])]
    assert phases == [["approach", "landing"], ["approach", "landing"], ["approach", "missed"]]
    # At 15 degrees below standard the air is 15 / 288 thinner, and the altimeter has its own error too.
    assert samples["altitude_ft"][samples["time_s"] == 0] == pytest.approx(4000 - 3962 * 15 / 284, abs=70)


def test_the_ride_is_that_of_the_exported_tracks(result, samples):
    flights = [samples[(samples["seed"] == each.seed) & (samples["altitude_ft"] > 138)] for each in result.flights]
    minutes = sum(np.ptp(flight["time_s"]) for flight in flights) / 60
    flows_kg_h = [np.diff(flight["fuel_used_lb"]) * 0.45359 * 3600 for flight in flights]
    rolls_deg = np.abs(np.concatenate([np.diff(flight["bank_deg"]) for flight in flights]))
    assert result.metrics["ride"] == {
        "flow_travel_kg_h_per_min": pytest.approx(
            sum(np.abs(np.diff(f)).sum() for f in flows_kg_h) / minutes, rel=0.05
        ),
        "bank_travel_deg_per_min": pytest.approx(rolls_deg.sum() / minutes, rel=1e-3),
        "fastest_roll_deg_s": pytest.approx(rolls_deg.max(), rel=1e-3),
    }


def test_the_geojson_has_the_legs_and_tracks_inside_the_area(folder):
    layers = defaultdict(list)
    for feature in json.loads((folder / "procedure.geojson").read_text())["features"]:
        layers[feature["properties"]["layer"]].append((shape(feature["geometry"]), feature["properties"]))
    ((area, _),) = layers["area"]
    approach = [line for line, about in layers["leg"] if about["segment"] != "missed"]
    assert area.is_valid and area.exterior.is_ccw and len(approach) == 4 < len(layers["leg"])
    assert all(area.buffer(0.01).contains(line) for line in [*approach, layers["track"][0][0]])
    ((mast, about),) = layers["obstacle"]
    assert (about["name"], mast.x, mast.y, mast.z) == ("<b>", -80.114994, 32.842994, 304.8)


def test_a_full_disk_leaves_the_old_files_whole(result, folder, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    shutil.copytree(folder, tmp_path / "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        result.save(tmp_path / "old")
    assert {path.name: path.read_bytes() for path in (tmp_path / "old").iterdir()} == {
        path.name: path.read_bytes() for path in folder.iterdir()
    }


def test_the_page_is_self_contained_and_names_stay_text(folder):
    page = (folder / "report.html").read_text()
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;-=1+1" in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="(.{5})', page))
    assert "Not for navigation" in page


def test_names_stay_text_in_the_terminal(folder):
    printed = (folder / "printed.txt").read_text()
    assert TITLE in printed and "\x1b" not in printed


def test_a_figures_text_is_never_mathtext():
    figure = new_figure()
    axes = figure.subplots()
    axes.bar([r"$\frac$"], [1], label=r"$\nonsense{$")
    axes.legend()
    assert picture(figure, "").source.startswith("data:image/svg+xml")


def test_the_csv_holds_no_formula_and_its_numbers_stay_numbers(folder, study):
    with (folder / "flights.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["procedure"] for row in rows] == ["'" + TITLE] * 2
    assert [float(row["episode_return"]) for row in rows] == pytest.approx([f.episode_return for f in study.outcomes])


def test_the_kml_runs_from_the_first_fix_to_the_runway(folder, study):
    placemarks = ElementTree.parse(folder / "flights.kml").findall(".//Placemark", KML)
    places = {each.findtext("name", None, KML): each.findtext(".//coordinates", None, KML) for each in placemarks}
    assert set(NAMES[:4]) < set(places)
    track = np.array([point.split(",") for point in places["Seed 2000000000"].split()], float)
    fix, runway = study.procedure.first_fix, study.procedure.runway
    assert track[0] == pytest.approx(
        (fix.lon_deg, fix.lat_deg, study.outcomes[0].track["altitude_ft"][0] * 0.3048), rel=1e-4
    )
    assert track[-1, :2] == pytest.approx((runway.lon_deg, runway.lat_deg), abs=0.008)


def test_a_name_cannot_add_a_line_or_a_property_to_the_acmi(folder, study):
    header, version, *lines = (folder / "flights.acmi").read_text().splitlines()
    assert (header, version) == ("FileType=text/acmi/tacview", "FileVersion=2.2")
    assert all(re.fullmatch(r"#[\d.]+|[\da-f]+,\w+=.*[^\\]", line) for line in lines)
    waypoints = [re.split(r"(?<!\\),", line) for line in lines if "Waypoint" in line]
    assert [len(fields) for fields in waypoints] == [4] * len(NAMES)
    assert lines[-2] == f"#{study.missed[-1].track['time_s'][-1]:.2f}"


def test_each_legs_total_error_is_that_of_the_exported_tracks(samples, study):
    landed = samples[samples["seed"] <= study.outcomes[-1].seed]
    for leg, row in enumerate(leg_tables.legs(study.outcomes).rows[:-1]):
        off_nm = np.abs(landed["true_cross_track_m"][landed["leg"] == leg]) / 1852
        shown = [float(cell.text.split()[0]) for cell in row[1:3]]
        assert shown == pytest.approx([np.percentile(off_nm, 95), off_nm.max()], abs=0.001)


def test_it_reads_in_a_browser_wide_and_narrow(folder, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    shutil.copy(folder / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/user", "--hide-scrollbars"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags, "--allow-file-access-from-files", "--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    narrow, wide = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))
    pictures = (folder / "report.html").read_text().count("<figure>")
    expected = {"title": TITLE, "scripts": 0, "overflow": 0, "drawn": [True] * pictures}
    assert narrow == expected | {"abreast": False}
    assert wide == expected | {"abreast": True}
