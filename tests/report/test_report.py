import contextlib
import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from rnp_envs import load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.study import study_procedure
from rnp_envs.report import tables
from rnp_envs.report.page import new_figure, picture
from rnp_envs.report.results import ApproachAssessment
from rnp_policies.evaluation.controllers import load_controller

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
def study():
    procedure = load_procedure("kchs-h33z")
    first, *fixes = (replace(fix, name=name) for fix, name in zip(procedure.fixes, NAMES, strict=True))
    legs = tuple(replace(leg, fix=fix) for leg, fix in zip(procedure.legs, fixes, strict=True))
    procedure = replace(procedure, name=TITLE, first_fix=first, legs=legs, notes=("<img src=x>",))
    return study_procedure(
        procedure, load_controller("continuous-descent"), Conditions(2), baselines=[load_controller("level")]
    )


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        ApproachAssessment(study).save(folder)
        ApproachAssessment(study).show()
    (folder / "printed.txt").write_text(printed.getvalue())
    return folder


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
    assert track[0] == pytest.approx((fix.lon_deg, fix.lat_deg, 4000 * 0.3048), abs=1e-5)
    assert track[-1, :2] == pytest.approx((runway.lon_deg, runway.lat_deg), abs=0.008)


def test_a_name_cannot_add_a_line_or_a_property_to_the_acmi(folder, study):
    header, version, *lines = (folder / "flights.acmi").read_text().splitlines()
    assert (header, version) == ("FileType=text/acmi/tacview", "FileVersion=2.2")
    assert all(re.fullmatch(r"#[\d.]+|[\da-f]+,\w+=.*[^\\]", line) for line in lines)
    waypoints = [re.split(r"(?<!\\),", line) for line in lines if "Waypoint" in line]
    assert [len(fields) for fields in waypoints] == [4] * len(NAMES)
    assert lines[-2] == f"#{study.outcomes[-1].time_s:.2f}"


def test_each_legs_cross_track_is_that_of_the_exported_tracks(folder, study):
    samples = np.genfromtxt(folder / "tracks.csv", delimiter=",", names=True)
    table = tables.legs(study.procedure, [each.track for each in study.outcomes])
    for leg, row in enumerate(table.rows[:-1]):
        off_nm = np.abs(samples["cross_track_m"][samples["leg"] == leg]) / 1852
        shown = [float(cell.text.split()[0]) for cell in row[1:3]]
        assert shown == pytest.approx([np.percentile(off_nm, 95), off_nm.max()], abs=0.01)


def test_it_reads_in_a_browser_wide_and_narrow(folder, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    (folder / "probe.html").write_text(PROBE)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}", "--hide-scrollbars"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags, "--allow-file-access-from-files", "--dump-dom", (folder / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    narrow, wide = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))
    expected = {"title": TITLE, "scripts": 0, "overflow": 0, "drawn": [True] * 9}
    assert narrow == expected | {"abreast": False}
    assert wide == expected | {"abreast": True}
