import json
import re
from pathlib import Path

import numpy as np
import pytest

from experiments.benchmark.files import arinc_lines
from experiments.evaluate.command import main as evaluate
from experiments.reproduce import comparisons, pilots, runs
from experiments.reproduce.bench import Bench, assess
from experiments.reproduce.command import main
from experiments.reproduce.settings import ReproduceSettings
from rnp_envs.assessment.controller import CONTROL, Controller
from rnp_policies.evaluation.controllers import load_controller

CIFP = Path(__file__).parents[2].parent / "shared" / "cifp"
CLASSICAL = ["policies.planner=level", "policies.planner-route1=level", "policies.planner-route2=level"]
BRIEF = "steps=64 episodes=1 validation.episodes=1 validation.step_tests=1 algo.n_envs=4 algo.batch_size=16"


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_pictures(monkeypatch):
    """They take longer than the rest."""
    monkeypatch.setattr("experiments.reproduce.plots.save", lambda *_: None)
    monkeypatch.setattr("rnp_envs.report.approach._sections", lambda *_: [])
    monkeypatch.setattr("experiments.train.trainer.draw_frame", lambda _: np.zeros((2, 2, 3), np.uint8))


def reproduce(*arguments):
    resuming = any(argument.startswith("resume=") for argument in arguments)
    main([*arguments, "jobs=1", *([] if resuming else ["hydra.run.dir=run"])])


def stored(name, out="run"):
    return json.loads(Path(out, "results", f"{name}.json").read_text())


def page(out="run"):
    return Path(out, "results.md").read_text(encoding="utf-8")


def assert_tables_are_square(text):
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


def test_the_default_sections_agree_with_evaluate_and_every_picture_is_there(no_pictures, monkeypatch):
    monkeypatch.setattr("experiments.reproduce.plots.save", lambda _, path: path.touch())
    monkeypatch.setattr("experiments.reproduce.routes.WINDS", ("severe",))
    reproduce(*CLASSICAL, "step_tests=1", "intervals_s=[2]", "episodes=1")
    evaluate(["route=2", "wind=severe", "episodes=1", "policy=level", "hydra.run.dir=check"])

    expected, row = json.loads(Path("check/metrics.json").read_text()), stored("routes")["rows"][1]
    assert row["fuel_lb_mean"] == pytest.approx(expected["fuel_lb_mean"], rel=1e-5)
    assert row["baselines"]["level"]["fuel_ratio"] == 1
    assert stored("routes")["bounds_lb"]["2"] == pytest.approx(expected["fuel_bound_lb"], rel=1e-5)
    assert f"| {row['fuel_lb_mean']:.1f} |" in page()
    assert "in place of the bundled ones that the text names" in page()
    linked = set(re.findall(r"\((results/.*\.png)\)", page()))
    assert linked == {f"results/{path.name}" for path in Path("run/results").glob("*.png")}
    assert_tables_are_square(page())


def test_the_page_keeps_what_was_stored_and_says_how_to_make_the_rest():
    reproduce("only=[flight]", "out=manual")
    before = page("manual")
    Path("manual/results.md").unlink()
    reproduce("only=[]", "out=manual")
    assert page("manual") == before
    assert "(results/flight.png)" in before
    assert "Sections not measured here: " in before and "routes" in before
    assert 10_000 < Path("manual/results/flight.png").stat().st_size < 150_000


def test_tasks_are_met_only_when_there_is_time_and_the_aircraft_still_flies():
    class Diver:
        def predict(self, *_, **__):
            return np.ones(4, np.float32), None

    # At 25 degrees of bank and 450 ft/s, 9 degrees of heading take 4.7 s.
    assert pilots.share_met(load_controller("pid"), "heading_deg", 4, 1) == 0
    assert pilots.share_met(load_controller("pid"), "heading_deg", 30, 3) == 1
    assert pilots.share_met(Controller("diver", Diver(), CONTROL), "heading_deg", 30, 3) == 0


def test_every_transition_is_flown_or_counted_as_left_out():
    Path("private").mkdir()
    Path("private/notes.md").write_text("Not ARINC 424")
    two_airports = "".join(arinc_lines(80))
    Path("private/cifp").write_text(two_airports.replace("CFINAL", "COTHER", 1))  # the first lacks a waypoint
    reproduce(
        "only=[cifp]", f"cifp={Path('private').resolve()}", "policies.planner=idle-descent", "published.episodes=1"
    )

    figures = stored("cifp")
    assert (figures["found"], figures["flown"], figures["left_out"]) == (2, 1, {"refused by the reader": 1})
    assert figures["planners"]["idle-descent"]["fuel_ratio"] == 1  # so the planners flew in the same conditions
    assert sum(figures["planners"]["planner"]["flights_by_surges"]) == 1
    assert "private" not in page() + json.dumps(figures)
    assert "published.episodes=1" in figures["command"]
    assert_tables_are_square(page())


def test_a_types_row_counts_its_flights_and_burns_no_less_than_the_optimum():
    Path("cifp").write_text("".join(arinc_lines(40)))
    reproduce("only=[fleet]", "cifp=cifp", "fleet.aircraft=e190", "fleet.episodes=2")
    (row,) = stored("fleet")["rows"]
    assert (row["episodes"], row["successes"], row["stabilised"], row["landed"]) == (2, 2, 2, 2)
    assert 1 <= row["fuel_over_optimum"] < 1.5
    assert_tables_are_square(page())


def test_a_cycles_sample_keeps_the_transitions_that_cannot_be_flown(monkeypatch):
    monkeypatch.setattr("experiments.reproduce.cycle.KINDS", {"RNAV (GPS)": "R[0-9]*"})
    Path("cycle").write_text("".join(arinc_lines(80)).replace("CFINAL", "COTHER", 1))
    reproduce("only=[cycle]", "cycle=cycle")
    (row,) = stored("cycle")["kinds"].values()
    assert (row["transitions"], row["verdicts"], row["safe_landings"]) == (2, {"refused": 1, "flyable": 1}, 1)
    assert "| `refused` |" in page()
    assert_tables_are_square(page())


def test_the_descent_is_set_beside_the_fms_on_the_same_transitions():
    Path("cycle").write_text("".join(arinc_lines(80)).replace("CFINAL", "COTHER", 1))
    reproduce("only=[descent]", "cycle=cycle")
    figures = stored("descent")
    learned, fms = figures["planners"].values()
    assert (figures["drawn"], figures["refused"], learned["successes"], fms["successes"]) == (2, 1, 1, 1)
    assert fms["fuel_over_fms"] == 1
    assert 1 <= learned["fuel_over_optimum"] < 1.5
    assert_tables_are_square(page())


def test_the_papers_limits_are_fewer_than_our_rules():
    class Holder:
        def predict(self, *_, **__):
            return 6, None

    past_the_last_fix, out_of_the_area = (assess(Holder(), route=route, episodes=1).flights[0] for route in (1, 2))
    assert not past_the_last_fix.compliant and comparisons.keeps_paper_limits(past_the_last_fix)
    assert not comparisons.keeps_paper_limits(out_of_the_area)


def test_a_rerun_repeats_no_finished_training(no_pictures):
    arguments = [
        "only=[hierarchy,fuel_reward]",
        "episodes=1",
        "seeds.hierarchy=1",
        "seeds.fuel_reward=1",
        f"budgets.hierarchy='{BRIEF}'",
        f"budgets.fuel_reward='{BRIEF}'",
        "comparisons.hierarchy=['reward=r2 +route=1']",
        "comparisons.fuel_reward=['route=1 reward=r1','route=1 reward=r2']",
    ]
    reproduce(*arguments)
    policies = sorted(Path("run/trainings").glob("*/policy.npz"))
    assert len(policies) == 2
    assert stored("hierarchy")["sides"][0]["runs"] == stored("fuel_reward")["sides"][1]["runs"]

    finished, stopped = (path.with_name("metrics.json") for path in policies)
    written_ns = finished.stat().st_mtime_ns
    stopped.unlink()
    reproduce(*arguments, "resume=run")
    assert (finished.stat().st_mtime_ns, stopped.exists()) == (written_ns, True)
    assert "trainings" not in page()
    assert_tables_are_square(page())


def test_reference_results_have_a_run_for_each_seed_beside_the_classical_planner(no_pictures):
    reproduce(
        "only=[route_reference]",
        "episodes=2",
        "seeds.route_reference=2",
        "comparisons.route_reference=['algo=qrdqn']",
        f"budgets.route_reference='route=2 {BRIEF}'",
    )
    figures = stored("route_reference")
    assert [run["seed"] for run in figures["sides"][0]["runs"]] == [0, 1]
    assert figures["rows"]["algo=qrdqn"]["score"] == {"values": [0, 0], "mean": 0, "interval": [0, 0]}

    expected = assess("idle-descent", route=2, wind="severe", episodes=2, baselines=True)
    score = np.mean([expected.metrics["fuel_bound_lb"] / flight.fuel_lb for flight in expected.flights])
    assert figures["rows"]["idle-descent"]["score"]["mean"] == pytest.approx(score, rel=1e-4)
    assert_tables_are_square(page())


def test_the_pilots_rates_are_means_over_their_seeds(no_pictures, monkeypatch):
    monkeypatch.setattr("rnp_envs.report.pilot._responses", lambda *_: "")
    monkeypatch.setattr("experiments.reproduce.pilots.share_met", lambda pilot, *_: pilot.about["seed"])
    reproduce(
        "only=[multitask]",
        "intervals_s=[2]",
        "seeds.multitask=2",
        "comparisons.multitask=['task=heading']",
        f"budgets.multitask='{BRIEF}'",
    )
    assert stored("multitask")["intervals"]["rates"] == {"heading": {"heading_deg": [0.5]}}
    assert_tables_are_square(page())


def test_the_bundle_trains_planners_over_the_new_pilot_and_flies_them(no_pictures, monkeypatch):
    monkeypatch.setattr("rnp_envs.report.pilot._responses", lambda *_: "")
    lines = {"pilot": f"task=multitask {BRIEF}", "planner": f"route=1 {BRIEF}"}
    bench = Bench(ReproduceSettings.model_construct(bundle=lines, policies={}, jobs=1), Path("run"), Path("run"))
    figures = runs.retrain_bundle(bench)

    assert [side["runs"][0]["task"] for side in figures["sides"]] == ["multitask", "planner"]
    (trained_over,) = Path("run/trainings").glob("*/pilot.npz")
    flown_over = bench.pilot().policy
    assert flown_over.about["steps"] == 64
    assert np.array_equal(load_controller(trained_over).policy.layers[0][0], flown_over.layers[0][0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("only=[pilots]", "unknown section 'pilots'"),
        ("only=[cifp]", "needs cifp="),
        ("only=[cifp] cifp=. policies.planner=level", "holds no ARINC 424 approach"),
        ("policies.pilot=level", "is not a pilot"),
        ("episodes=0", "episodes: Input should be greater than or equal to 1"),
        ("resume=nowhere", "cannot resume"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message):
    with pytest.raises(SystemExit, match=message):
        reproduce(*arguments.split())
    assert not list(Path().iterdir())
