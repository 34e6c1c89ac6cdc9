from dataclasses import replace

import numpy as np
import pytest

import rnp_policies
from rnp_envs import load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.study import study_procedure
from rnp_envs.assessment.verdict import judge
from rnp_envs.procedures.obstacle_file import read_obstacles
from rnp_envs.procedures.procedure import WGS84, Arc, Entry, Fix, Leg, Procedure
from rnp_envs.report.results import ApproachAssessment
from rnp_policies.evaluation.controllers import baselines_for, load_controller, references

CLASSICAL = load_controller("continuous-descent")
KCHS = load_procedure("kchs-h33z")


class Always:
    def __init__(self, action):
        self.action = np.array(action)

    def predict(self, *_, **__):
        return self.action, None


def study(procedure, controller=CLASSICAL, **options):
    options = {"baselines": baselines_for(controller), "references": references(), **options}
    return study_procedure(procedure, controller, Conditions(1), **options)


def tight_arc():
    def place(bearing_deg):
        lon_deg, lat_deg, _ = WGS84.fwd(7.0, 49.0, bearing_deg, 0.5 * 1852)
        return lat_deg, lon_deg

    arc = Leg(Fix("OUT", *place(90), min_altitude_ft=4000), "initial", 0.3, Arc(49.0, 7.0, 0.5, "right"))
    return Procedure("Tight", Fix("IN", *place(270), min_altitude_ft=4000), (arc,))


def test_a_sound_procedure_is_flyable_but_its_obstacles_are_not_assessed():
    verdict = judge(study(KCHS, baselines=()))
    assert verdict.kind == "flyable"
    assert "Not assessed: obstacle clearance" in verdict.cautions[-1]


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
    verdict = judge(study(draft, baselines=()))
    assert verdict.kind == "procedure_fault"
    assert any(place in line and cause in line for line in verdict.causes)


def test_an_obstacle_that_is_too_high_is_named(tmp_path):
    fix = KCHS.fixes[1]
    (tmp_path / "masts.csv").write_text(f"name,lat_deg,lon_deg,top_ft\nMAST,{fix.lat_deg},{fix.lon_deg},3000\n")
    verdict = judge(study(KCHS, obstacles=read_obstacles(tmp_path / "masts.csv"), baselines=()))
    assert verdict.kind == "procedure_fault"
    assert any("JAARD-HOLII" in line and "MAST" in line and "too high" in line for line in verdict.causes)


def test_a_limit_that_no_planner_can_keep_is_the_procedures_fault():
    route = load_procedure(2)
    verdict = judge(study(replace(route, limits=replace(route.limits, bank_deg=1))))
    assert verdict.kind == "procedure_fault"
    assert any("Bank angle" in line and "WP" in line for line in verdict.causes)


def test_a_bad_planner_is_the_controllers_fault():
    verdict = judge(study(load_procedure(1), replace(CLASSICAL, name="always left", policy=Always(0))))
    assert verdict.kind == "controller_fault"
    assert verdict.causes[0].startswith("WP2-WP3")


def test_a_bad_pilot_is_not_blamed_on_the_procedure():
    controller = replace(CLASSICAL, env_kwargs={"pilot": Always([1.0, 1.0, 0.0, 0.0])}, pilot_name="diver")
    verdict = judge(study(load_procedure(1), controller))
    assert verdict.kind == "controller_fault"
    assert "the pilot is at fault" in verdict.causes[-1]


def test_a_procedure_that_cannot_start_still_gets_its_report(tmp_path):
    assessment = ApproachAssessment(study(replace(KCHS, entry=Entry(airspeed_fps=120))))
    assessment.save(tmp_path)
    metrics = assessment.metrics
    assert (metrics["episodes"], metrics["unstarted"], metrics["verdict"]["kind"]) == (0, 1, "procedure_fault")
    page = (tmp_path / "report.html").read_text()
    assert "does not trim" in page and "Checks without flying" in page


def test_the_plain_summary_flies_to_touchdown():
    summary = rnp_policies.evaluate("continuous-descent", route=KCHS, episodes=2, wind="none", baselines=False).metrics
    assert (summary["episodes"], summary["successes"], summary["safe_landings"]) == (2, 2, 2)
    assert summary["end_altitude_ft_mean"] == pytest.approx(KCHS.runway.elevation_ft + 9, abs=4)
