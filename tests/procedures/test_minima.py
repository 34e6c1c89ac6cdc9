"""The expected values are worked examples of FAA Order 8260.52, published minima, and closed forms."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.findings import CheckLimits
from rnp_envs.procedures.geometry import Map
from rnp_envs.procedures.loading import load_procedure
from rnp_envs.procedures.minima import assess_minima
from rnp_envs.procedures.obstacle_file import Obstacle, read_obstacles
from rnp_envs.procedures.procedure import Fix, Leg, Procedure, Runway, with_rnp
from rnp_envs.procedures.surfaces import (
    error_budget_ft,
    flattening_deviation_c,
    precision_slope,
    rnp_ar_slope,
    side_rise_ft,
)

CIFP = Path(__file__).parents[3] / "shared" / "cifp"
CHART = Map(40, -100)
TAN = math.tan(math.radians(3))
NM_FT = 1852 / 0.3048
LIMITS = CheckLimits()


def at(to_go_ft, aside_ft=0):
    return CHART.lat_lon_deg(aside_ft * 0.3048, -to_go_ft * 0.3048)


def mast(to_go_ft, top_ft, aside_ft=0, name="M"):
    return Obstacle(name, "", *at(to_go_ft, aside_ft), top_ft)


def approach(guidance, elevation_ft=400, faf_height_ft=1800, **changes):
    """Northbound, crossing the threshold at 52 ft."""
    faf_ft = (faf_height_ft - 52) / TAN
    legs = (
        Leg(Fix("FAF", *at(faf_ft), elevation_ft + faf_height_ft), "intermediate", 1),
        Leg(Fix("RW", *at(0)), "final", 0.3),
    )
    runway = Runway("RW", *at(0), elevation_ft, 0, 9000, crossing_height_ft=52)
    missed = (Leg(Fix("OUT", *at(-120_000), elevation_ft + 3000), "missed", 1),)
    procedure = Procedure("Test", Fix("IF", *at(faf_ft + 30_000)), legs, runway, guidance=guidance, missed=missed)
    return replace(procedure, **changes)


LOW = [mast(to_go_ft, 390, name="low") for to_go_ft in range(-120_000, 70_000, 10_000)]  # so that all is covered


def test_the_error_budgets_worked_example():
    runway = Runway("", 0, 0, 1200, 0, 9000, crossing_height_ft=55)
    limits = CheckLimits(body_geometry_ft=68 * math.sin(math.radians(18)))
    budgets_ft = [error_budget_ft(runway, height_ft, 0.14, -20, limits) for height_ft in (250, 3300)]
    assert budgets_ft == pytest.approx([189.005, 435.505], abs=0.001)
    slope = rnp_ar_slope(runway, 3300, 0.14, -20, limits)
    assert (slope.run_per_rise, slope.origin_ft) == (pytest.approx(20.7589, abs=1e-4), pytest.approx(2454.63, abs=0.01))
    assert rnp_ar_slope(runway, 3300, 0.14, -20, LIMITS).origin_ft == pytest.approx(2537.39, abs=0.01)


def test_the_precision_surfaces_worked_example():
    slope = precision_slope(Runway("", 0, 0, 0, 0, 9000), LIMITS)
    heights_ft = slope.height_ft(10_000) + side_rise_ft(np.full(3, 10_000), np.array([0, 752, 2000]))
    assert heights_ft == pytest.approx([288.2, 288.2, 573.6], abs=0.1)


def test_a_path_flattens_in_the_cold_as_the_order_says():
    assert flattening_deviation_c(1600, 1 - 126.98 / 1600) == pytest.approx(-29.2, abs=0.01)


@pytest.mark.parametrize(("guidance", "height_ft"), [("ils", 200), ("lpv", 200), ("rnp_ar", 250), ("lnav", 250)])
def test_without_data_the_minimum_is_the_floor_and_not_assessed(guidance, height_ft):
    minima = assess_minima(approach(guidance))
    assert (minima.decision_altitude_ft, minima.is_assessed) == (400 + height_ft, False)
    assert [each.verdict for each in minima.findings] == ["not assessed"]
    assert "nothing was assessed" in minima.controlled_by and "Estimate" in minima.method
    covered = assess_minima(approach(guidance), LOW)
    assert covered.decision_altitude_ft == 400 + height_ft
    assert [each.check for each in covered.findings if each.verdict != "pass"] == ["Baro-VNAV surface"] * (
        guidance == "lnav"
    )


def test_a_procedure_without_a_runway_has_no_minima():
    assert assess_minima(load_procedure(1)).decision_altitude_ft is None


def test_denvers_cranes_give_the_minima_of_their_notices():
    """FDC 9/0028 and 9/0027. The allowance and the temperature were chosen to fit."""
    cranes = [mast(4420, 5503)._replace(vertical_allowance_ft=50)]
    procedure = approach("rnp_ar", 5354, 1646, rnp_lines_nm=(0.1, 0.3))
    lines = assess_minima(procedure, cranes, limits=CheckLimits(design_cold_c=30)).lines
    assert {line.name: line.altitude_ft for line in lines} == pytest.approx({"RNP 0.1": 5791, "RNP 0.3": 5856}, abs=2)
    faas = CheckLimits(final_clearance_m=76.2, final_rounding_ft=20)
    assert assess_minima(replace(procedure, guidance="lnav"), cranes, limits=faas).lnav_minimum_ft == 5820


def test_each_rnp_line_has_its_own_width_and_the_coded_minimum_is_the_lowest_lines():
    procedure = approach("rnp_ar", rnp_lines_nm=(0.1, 0.3), decision_altitude_ft=655)
    beside = [*LOW, mast(6000, 600, aside_ft=0.4 * NM_FT)]
    wide, narrow = (assess_minima(with_rnp(procedure, rnp_nm), beside) for rnp_nm in (0.3, 0.1))
    assert (narrow.decision_altitude_ft, narrow.controlling, narrow.coded_ft) == (650, None, 655)
    assert (wide.decision_altitude_ft > 800, wide.controlling.name, wide.coded_ft) == (True, "M", None)


def test_colder_air_never_lowers_the_minimum():
    altitudes_ft = [
        assess_minima(approach("rnp_ar"), [mast(3500, 500)], temperature_c=temperature_c).decision_altitude_ft
        for temperature_c in (30, -10, -30, -55)
    ]
    assert np.diff([650, *altitudes_ft]).min() > 0


@pytest.mark.parametrize(("aside_ft", "lowering_ft"), [(0, 0), (1152.8, 100)])
def test_an_ils_decision_slides_up_the_path(aside_ft, lowering_ft):
    minima = assess_minima(
        approach("ils", decision_altitude_ft=600), [*LOW, mast(10_000, 400 + 402.4 + lowering_ft, aside_ft)]
    )
    assert minima.lines[0].height_ft == pytest.approx(52 + (200 + 34 * 400) * TAN, abs=0.1)  # the Earth drops 2.4 ft
    assert minima.findings[0].verdict == "caution" and "against 600 ft coded" in minima.findings[0].reason


def test_a_step_down_fix_keeps_an_obstacle_out_of_the_lnav_minimum():
    procedure = approach("lnav")
    stepped = replace(
        procedure, legs=(procedure.legs[0], Leg(Fix("STEP", *at(15_000), 1200), "final", 0.3), procedure.legs[1])
    )
    assert [assess_minima(each, [mast(20_000, 900)]).lnav_minimum_ft for each in (procedure, stepped)] == [1150, 650]


def test_what_leaves_no_minimum_fails():
    findings = check_procedure(approach("rnp_ar"), obstacles=[mast(33_000, 2090, aside_ft=3000)])
    assert [each.check for each in findings if each.verdict == "fail"] == ["minima"]


@pytest.mark.parametrize(
    ("height_ft", "aside_ft", "slope"), [(49, 0, None), (51, 0, 34), (86, 430, 20), (86, 440, None)]
)
def test_the_visual_surfaces(height_ft, aside_ft, slope):
    assert assess_minima(approach("lnav"), [mast(1900, 400 + height_ft, aside_ft)]).visual.pierced_slope == slope


def test_a_missed_approach_obstacle_asks_for_a_climb_or_a_higher_decision():
    """The order's example: 191.45 ft above the surface's start, 5,409 ft on, needs 283.16 ft/NM."""
    procedure = approach("rnp_ar", faf_height_ft=1800)
    limits = CheckLimits(decision_height_ft=300)
    slope = rnp_ar_slope(procedure.runway, 1800, 0.3, -20, limits)
    start_ft = (300 - 50 - 52) / TAN
    obstacle = mast(start_ft - 5409, 400 + slope.height_ft(start_ft) + 191.45)
    missed = assess_minima(procedure, [*LOW, obstacle], limits=limits).missed
    assert (missed.decision_altitude_ft, missed.climb_ft_per_nm) == pytest.approx((700, 283.16), abs=0.01)
    rise_ft = (191.45 - 5409 / 40) * TAN * 40 * slope.run_per_rise / (40 + slope.run_per_rise)
    assert missed.standard_climb_decision_altitude_ft == pytest.approx(700 + rise_ft, abs=0.01)
    assert (missed.finding.verdict, missed.controlling) == ("caution", obstacle)


def test_past_the_steepest_climb_the_decision_rises():
    minima = assess_minima(approach("ils"), [mast(-9000, 1050)])
    assert minima.decision_altitude_ft > minima.lines[0].altitude_ft == 600 and minima.controlling.name == "M"
    assert minima.missed.climb_ft_per_nm == pytest.approx(425, abs=0.01)


@pytest.mark.parametrize(
    ("to_go_ft", "top_ft", "aside_ft", "verdict"),
    [(-9000, 1500, 0, "fail"), (-9000, 1500, 5500, "pass"), (-118_000, 3300, 0, "fail"), (-118_000, 3200, 0, "pass")],
)
def test_what_no_climb_clears_fails_the_missed_approach(to_go_ft, top_ft, aside_ft, verdict):
    assert assess_minima(approach("ils"), [*LOW, mast(to_go_ft, top_ft, aside_ft)]).missed.finding.verdict == verdict


def test_the_coldest_safe_temperature_is_where_clearance_or_the_angle_runs_out():
    procedure = approach("rnp_ar", elevation_ft=0)
    assert assess_minima(procedure).coldest_safe_c == pytest.approx(15 - 30, abs=0.5)
    assert assess_minima(replace(procedure, guidance="ils")).coldest_safe_c is None

    # 50 ft to spare at 1,000 ft is 5% of the height, and so of the mean absolute temperature.
    obstacles = [mast((1000 - 52) / TAN, 1000 - 75 - 50)]
    assert assess_minima(procedure, obstacles).coldest_safe_c == pytest.approx(15 - 0.05 * 287.16, abs=0.05)
    for temperature_c, verdicts in ((1, ["pass", "pass"]), (0, ["fail", "caution"])):
        findings = check_procedure(procedure, obstacles=obstacles, temperature_c=temperature_c)
        found = {(each.check, each.where): each.verdict for each in findings}
        assert [found["obstacle clearance", "FAF-RW"], found["temperature", "RW"]] == verdicts


@pytest.mark.skipif(not CIFP.exists(), reason="needs the FAA samples")
def test_charlestons_estimate_is_near_its_coded_minimum():
    procedure = with_rnp(load_procedure(CIFP / "KCHS.424", "KCHS", "H33-Z", "JAARD"), 0.23)
    minima = assess_minima(procedure, read_obstacles(CIFP / "obstacles" / "KCHS.dof"))
    assert (minima.coded_ft, minima.controlling.name) == (419, "45-020528")
    assert minima.decision_altitude_ft == pytest.approx(419, abs=15)
