from dataclasses import replace

import numpy as np
import pytest

import rnp_policies
from rnp_envs import load_procedure
from rnp_envs.assessment.verdict import judge
from rnp_envs.procedures.procedure import WGS84, Arc, Entry, Fix, Leg, Procedure
from rnp_envs.report.approach import _banner

KCHS = load_procedure("kchs-h33z")
ONE_FLIGHT = {"episodes": 1, "missed_approaches": 0, "baselines": False}


class Always:
    def __init__(self, action):
        self.action = np.array(action)

    def predict(self, *_, **__):
        return self.action, None


def assess(route, policy=None, **keys):
    return rnp_policies.evaluate(policy, route=route, **ONE_FLIGHT | keys)


def tight_arc():
    def place(bearing_deg):
        lon_deg, lat_deg, _ = WGS84.fwd(7.0, 49.0, bearing_deg, 0.5 * 1852)
        return lat_deg, lon_deg

    arc = Leg(Fix("OUT", *place(90), min_altitude_ft=4000), "initial", 0.3, Arc(49.0, 7.0, 0.5, "right"))
    return Procedure("Tight", Fix("IN", *place(270), min_altitude_ft=4000), (arc,))


def obstacle_file(folder, *rows):
    (folder / "masts.csv").write_text(
        "\n".join(["name,lat_deg,lon_deg,top_ft", *(",".join(map(str, r)) for r in rows)])
    )
    return folder / "masts.csv"


@pytest.fixture(scope="module")
def sound():
    return assess(KCHS, missed_approaches=1)


def test_a_pass_that_knows_nothing_of_the_ground_says_so_and_is_not_green(sound):
    verdict = sound.verdict
    assert (verdict.kind, verdict.is_full_pass, _banner(verdict).tone) == ("flyable", False, "plain")
    assert verdict.headline.endswith("1 more went around. Obstacles: not assessed. Terrain: not assessed.")


def test_only_a_pass_over_both_obstacles_and_terrain_is_green(tmp_path):
    rasterio = pytest.importorskip("rasterio")
    corner = rasterio.Affine(0.005, 0, -80.6, 0, -0.005, 33.4)
    with rasterio.open(tmp_path / "flat.tif", "w", "GTiff", 200, 200, 1, "EPSG:4326", corner, "int16") as file:
        file.write(np.full((1, 200, 200), 5, "int16"))
    posts = [
        (f"P{n}", lat, lon, 40)
        for n, (lat, lon) in enumerate(np.mgrid[32.6:33.3:0.01, -80.5:-79.8:0.01].reshape(2, -1).T)
    ]
    verdict = assess(KCHS, obstacles=obstacle_file(tmp_path, *posts), terrain=tmp_path / "flat.tif").verdict
    assert (verdict.kind, verdict.is_full_pass, _banner(verdict).tone) == ("flyable", True, "good")
    assert f"Obstacles: {len(posts):,} read" in verdict.headline and verdict.headline.endswith("Terrain: assessed.")

    near_the_runway = ("CRANE", 32.8865, -80.0281, 130)
    raised = assess(KCHS, obstacles=obstacle_file(tmp_path, *posts, near_the_runway), terrain=tmp_path / "flat.tif")
    assert (raised.verdict.kind, raised.verdict.is_full_pass) == ("flyable", False)
    assert any("CRANE" in line for line in raised.verdict.cautions)

    elsewhere = assess(KCHS, obstacles=obstacle_file(tmp_path, ("FAR", 34, -81, 900)), terrain=tmp_path / "flat.tif")
    assert "1 read, 0 near" in elsewhere.verdict.headline and not elsewhere.verdict.is_full_pass


@pytest.mark.parametrize(
    ("draft", "place", "cause"),
    [
        (tight_arc(), "IN-OUT", "too tight"),
        (
            replace(KCHS, first_fix=replace(KCHS.first_fix, min_altitude_ft=11e3, max_altitude_ft=None)),
            "JAARD",
            "steep",
        ),
    ],
)
def test_a_planted_fault_is_the_procedures_and_is_named(draft, place, cause):
    verdict = assess(draft).verdict
    assert verdict.kind == "procedure_fault"
    assert any(place in line and cause in line for line in verdict.causes)


def test_an_obstacle_that_is_too_high_is_named_and_the_flight_is_seen_to_pass_below_its_top(tmp_path):
    fix = KCHS.fixes[1]
    result = assess(KCHS, obstacles=obstacle_file(tmp_path, ("MAST", fix.lat_deg, fix.lon_deg, 5000)))
    assert result.verdict.kind == "procedure_fault"
    assert any("JAARD-HOLII" in line and "MAST" in line and "too high" in line for line in result.verdict.causes)
    track = result.flights[0].track
    over = np.hypot(track["lat_deg"] - fix.lat_deg, track["lon_deg"] - fix.lon_deg).argmin()
    assert result.metrics["clearance"]["least_flown_ft"] == pytest.approx(track["altitude_ft"][over] - 5000, abs=20)


def test_a_short_runway_is_a_limit_of_the_airliner_and_not_of_the_light_aircraft():
    short = replace(KCHS, runway=replace(KCHS.runway, length_ft=3400))
    verdict = assess(short).verdict
    assert verdict.kind == "aircraft_limit"
    assert any("RW33" in line and "too short" in line for line in verdict.causes)
    assert assess(short, aircraft="c208").verdict.kind == "flyable"


def test_a_missed_approach_counts_against_the_aircraft_only_if_it_climbs_too_little(sound):
    def kind(**changes):
        missed = [replace(each, go_around=each.go_around._replace(**changes)) for each in sound.study.missed]
        return judge(replace(sound.study, missed=missed)).kind

    assert kind(climb_ft_per_nm=150.0) == "aircraft_limit"
    assert kind(engine_out_ft_per_nm=150.0) == "flyable"
    assert kind(success=False, end_reason="outside_rnp") == "controller_fault"


def test_failing_controllers_blame_the_aircraft_only_where_no_descent_could_keep_the_rules(sound):
    failed = [replace(each, compliant=False) for each in sound.flights]
    weight_lb = failed[0].weight_lb
    assert judge(replace(sound.study, outcomes=failed, optimum_lb={weight_lb: 200.0})).kind == "controller_fault"
    assert judge(replace(sound.study, outcomes=failed, optimum_lb={weight_lb: None})).kind == "aircraft_limit"


def test_that_every_controller_fails_is_no_evidence_against_the_procedure():
    verdict = assess(1, "continuous-descent", limits={"bank_deg": 15}, baselines=True).verdict
    assert verdict.kind == "controller_fault"
    assert "Bank angle" in verdict.causes[0] and "Nothing shows" in verdict.causes[-1]


def test_a_bad_planner_is_the_controllers_fault():
    verdict = assess(1, Always(0), baselines=True).verdict
    assert verdict.kind == "controller_fault"
    assert verdict.causes[0].startswith("WP2-WP3") and "the procedure is flyable" in verdict.causes[-1]


def test_a_bad_pilot_is_not_blamed_on_the_procedure():
    verdict = assess(1, "continuous-descent", pilot=Always([1.0, 1.0, 0.0, 0.0]), baselines=True).verdict
    assert verdict.kind == "controller_fault"
    assert "the pilot is at fault" in verdict.causes[-1]


def test_a_procedure_that_cannot_start_still_gets_its_report(tmp_path):
    result = assess(replace(KCHS, entry=Entry(airspeed_fps=120)), "level")
    result.save(tmp_path)
    metrics = result.metrics
    assert (metrics["episodes"], metrics["unstarted"], metrics["verdict"]["kind"]) == (0, 1, "aircraft_limit")
    assert "could not start" in (tmp_path / "report.html").read_text()
