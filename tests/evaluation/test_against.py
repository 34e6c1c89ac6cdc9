from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import rnp_policies
from rnp_envs import Procedure, Runway
from rnp_envs.assessment.comparison import Comparison
from rnp_envs.procedures.procedure import WGS84, Fix, Leg


def fix(name, to_go_nm, **constraints):
    lon_deg, lat_deg, _ = WGS84.fwd(7.0, 49.0, 180, to_go_nm * 1852)
    return Fix(name, lat_deg, lon_deg, **constraints)


def draft(start_nm=17, start=None, middle=None):
    legs = (
        Leg(fix("MID", 11, **middle or {"min_altitude_ft": 1700}), "initial", 1.0),
        Leg(fix("FAF", 5, min_altitude_ft=1600), "intermediate", 1.0),
        Leg(fix("RW36", 0), "final", 0.3),
    )
    first = fix("START", start_nm, **start or {"min_altitude_ft": 3500})
    return Procedure("Draft", first, legs, Runway("RW36", 49.0, 7.0, 0, 0, 10_000))


def compare(route, against, episodes=2):
    return rnp_policies.evaluate(route=route, against=against, episodes=episodes, baselines=False)


def test_a_draft_against_itself_differs_by_zero():
    comparison = compare(draft(), draft()).metrics["comparison"]
    differences = {key: value for key, value in comparison.items() if key.endswith("_difference")}
    assert len(differences) == 7 and set(differences.values()) == {0}
    assert {each["difference"] for each in comparison["margins"].values()} == {0}
    assert (comparison["pairs"], comparison["same_entry"], comparison["fuel_lb_interval"]) == (2, True, [0, 0])


def test_lifting_a_speed_limit_saves_fuel_and_time(tmp_path):
    result = compare(draft(), draft(middle={"min_altitude_ft": 1700, "max_speed_kt": 170}), episodes=3)
    comparison = result.metrics["comparison"]
    saved_lb = [own.fuel_lb - other.fuel_lb for own, other in result.comparison.flown]
    assert max(saved_lb) < 0 and comparison["time_s_difference"] < -10
    assert comparison["fuel_lb_interval"] == pytest.approx(stats.ttest_1samp(saved_lb, 0).confidence_interval())
    assert comparison["co2_kg_difference"] == pytest.approx(np.mean(saved_lb) * 0.4536 * 3.16, rel=1e-3)
    result.save(tmp_path)
    assert "from the same altitude and speed" in (tmp_path / "report.html").read_text()


def test_a_cheaper_flight_of_the_stricter_draft_stands_for_the_relaxed_one_but_never_the_reverse():
    level = draft(middle={"min_altitude_ft": 1700, "max_altitude_ft": 1700})
    both = compare(draft(), level, episodes=1).comparison
    assert both.flown[0][1].level_nm > 4

    def difference_lb(loose_lb, strict_lb, order):
        loose = replace(both.route, outcomes=[replace(both.route.outcomes[0], fuel_lb=loose_lb)])
        strict = replace(both.other, outcomes=[replace(both.other.outcomes[0], fuel_lb=strict_lb)])
        metrics = Comparison(*(loose, strict)[::order]).metrics()
        return metrics["fuel_lb_difference"], metrics["fuel_lb_difference_as_flown"]

    assert [difference_lb(105, 100, 1), difference_lb(105, 100, -1)] == [(0, 5), (0, -5)]
    assert [difference_lb(100, 105, 1), difference_lb(100, 105, -1)] == [(-5, -5), (5, 5)]


def test_relaxing_the_first_fix_does_not_move_the_start():
    strict = draft(start={"min_altitude_ft": 5000, "max_altitude_ft": 5000})
    result = compare(draft(start={"min_altitude_ft": 2000}), strict, episodes=1)
    ((own, other),) = result.comparison.flown
    assert own.track["altitude_ft"][0] == other.track["altitude_ft"][0] == pytest.approx(5000, abs=100)
    assert result.metrics["comparison"]["fuel_lb_difference"] <= 0


def test_drafts_that_start_apart_are_told_what_the_energy_is_worth():
    def starting(to_go_nm, altitude_ft):
        bounds = {"min_altitude_ft": altitude_ft, "max_altitude_ft": altitude_ft, "max_speed_kt": 190}
        return replace(draft(to_go_nm, bounds), name=f"From {to_go_nm} NM")

    comparison = compare(starting(20, 5000), starting(17, 4000), episodes=1).metrics["comparison"]
    assert not comparison["same_entry"]
    assert comparison["track_nm_difference"] == pytest.approx(3, abs=0.1)
    assert comparison["entry_energy_ft_difference"] == pytest.approx(1050, abs=50)
    # Fuel holds 43 MJ/kg, and at this speed a turbofan turns about a fifth of it into work.
    work_j = 66_000 * 9.81 * 1050 * 0.3048
    assert comparison["entry_energy_worth_lb"] == pytest.approx(work_j / (0.2 * 43e6) / 0.4536, rel=0.4)
