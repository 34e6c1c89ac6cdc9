import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from experiments.evaluate.command import main as evaluate
from experiments.reproduce import comparisons, pilots, published, runs
from experiments.reproduce.bench import Bench
from experiments.reproduce.command import main
from rnp_envs import load_procedure
from rnp_envs.assessment.conditions import Conditions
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
    monkeypatch.setattr("experiments.reproduce.routes._WINDS", ("severe",))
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
    reproduce("only=[flight]", "policies.planner=level", "out=manual")
    before = page("manual")
    Path("manual/results.md").unlink()
    reproduce("only=[]", "out=manual")
    assert page("manual") == before
    assert "(results/flight.png)" in before
    assert "To add it: `python -m experiments.reproduce 'only=[routes]'`" in before
    assert 10_000 < Path("manual/results/flight.png").stat().st_size < 150_000


def test_tasks_are_met_only_when_there_is_time_and_the_aircraft_still_flies():
    class Diver:
        def predict(self, *_, **__):
            return np.ones(4, np.float32), None

    # At 25 degrees of bank and 450 ft/s, 9 degrees of heading take 4.7 s.
    assert pilots.share_met(load_controller("pid"), "heading_deg", 4, 1) == 0
    assert pilots.share_met(load_controller("pid"), "heading_deg", 30, 3) == 1
    assert pilots.share_met(Controller("diver", Diver(), CONTROL), "heading_deg", 30, 3) == 0


@pytest.mark.skipif(not CIFP.is_dir(), reason="needs the CIFP excerpts")
def test_every_transition_is_refused_unflyable_or_flown():
    Path("private").mkdir()
    shutil.copy(CIFP / "KBUR.424", "private")
    shutil.copy(CIFP / "SOURCES.md", "private")
    Path("private/b.424").write_text((CIFP / "KBTV.424").read_text().replace("JENAX", "<a>|b"))
    sizes = "published={episodes:1,baseline_episodes:1,closer_look:[kbur h*],closer_episodes:2}"
    reproduce("only=[cifp]", f"cifp={Path('private').resolve()}", "policies.planner=level", sizes)

    figures = stored("cifp")
    assert figures["found"] == len(figures["refused"]) + len(figures["unflyable"]) + figures["total"]["transitions"]
    assert [row["approach"] for row in figures["refused"]] == ["KBUR RNV-A"]
    assert {row["approach"] for row in figures["unflyable"]} == {"KBTV R01"}
    assert [row["episodes"] for row in figures["approaches"] if row["closer"]] == [2]
    assert figures["total"]["baselines"]["level"]["fuel_ratio"] == 1  # so the pairs flew in the same conditions
    assert "runway is too short" in page()
    assert "private" not in page() + json.dumps(figures)
    assert "<a>" not in page().lower()
    assert_tables_are_square(page())


@pytest.mark.skipif(not CIFP.is_dir(), reason="needs the CIFP excerpts")
def test_a_cycle_is_sampled_from_its_straight_in_approaches():
    sizes = "sampled={transitions:5,episodes:1,baseline_episodes:1}"
    reproduce("only=[cycle]", f"cycle={CIFP / 'KBTV.424'}", "policies.planner=level", sizes)
    figures = stored("cycle")
    assert (figures["found"], figures["failed_checks"], figures["total"]["episodes"]) == (5, {"runway length": 2}, 3)
    assert len(published.sample_transitions(CIFP / "KCHS.424", 7)) == 7
    assert {each.approach for each in published.sample_transitions(CIFP / "KBUR.424", 9)} == {"H08-Y", "R08-Z"}


def test_a_closer_look_is_spread_over_the_transitions_on_seeds_of_their_own():
    transitions = [published.Transition(Path(), "KCHS", "H33-Z", name) for name in "ABC"]
    transitions.append(published.Transition(Path(), "KCHS", "R33-Y", "A"))
    plans = list(published._conditions(transitions, {"KCHS H33-Z"}, 6, 50))
    assert [plan.episodes for plan in plans] == [17, 17, 16, 6]
    assert len({seed for plan in plans for seed in plan.reset_options(None)}) == 56


def test_fuel_is_compared_only_among_enough_compliant_flights(monkeypatch):
    class Idler:
        def predict(self, *_, **__):
            return 6, None

    monkeypatch.setattr(
        comparisons, "load_controller", lambda name: load_controller(name) if name else Controller("idler", Idler())
    )
    route, calm = load_procedure(2), Conditions(1)
    both = comparisons._without_and_with(route, "continuous-descent", "level", calm)
    assert both["fuel_ratio"] == pytest.approx(both["with"]["fuel_lb_mean"] / both["without"]["fuel_lb_mean"])
    assert comparisons._without_and_with(route, None, "level", calm)["fuel_ratio"] is None


def test_comparisons_share_their_trainings_and_a_rerun_repeats_none(no_pictures):
    arguments = [
        "only=[hierarchy,fuel_reward]",
        "episodes=1",
        f"budgets.planner='{BRIEF}'",
        "comparisons.hierarchy.runs=['reward=r2 +route=1']",
        "comparisons.fuel_reward.runs=['route=1 reward=r1','route=1 reward=r2']",
    ]
    reproduce(*arguments)
    policies = sorted(Path("run/trainings").glob("*/policy.npz"))
    assert len(policies) == 2
    assert stored("hierarchy")["runs"][0]["curve"] == stored("fuel_reward")["runs"][1]["curve"]
    assert "too few compliant" in page()

    finished, stopped = (path.with_name("metrics.json") for path in policies)
    written_ns = finished.stat().st_mtime_ns
    stopped.unlink()
    reproduce(*arguments, "only=[seeds]", f"runs=[{finished.parent}]", "resume=run")
    assert [(run["steps"], run["seed"]) for run in stored("seeds")["runs"]] == [(64, 0)]
    reproduce(*arguments, "resume=run")
    assert (finished.stat().st_mtime_ns, stopped.exists()) == (written_ns, True)
    assert "trainings" not in page()
    assert_tables_are_square(page())


def test_the_bundle_trains_planners_over_the_new_pilot_and_flies_them(no_pictures, monkeypatch):
    monkeypatch.setattr("rnp_envs.report.pilot._responses", lambda *_: "")
    lines = {"pilot": f"task=multitask {BRIEF}", "planner": f"route=1 {BRIEF}"}
    bench = Bench({"bundle": lines, "policies": {}, "jobs": 1}, Path("run"), Path("run"))
    figures = runs.retrain_bundle(bench)

    assert [run["task"] for run in figures["runs"]] == ["multitask", "planner"]
    (trained_over,) = Path("run/trainings").glob("*/pilot.npz")
    flown_over = bench.planner("planner").env_kwargs["pilot"]
    assert flown_over.about["steps"] == 64
    assert np.array_equal(load_controller(trained_over).policy.layers[0][0], flown_over.layers[0][0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("only=[pilots]", "unknown section 'pilots'"),
        ("only=[cifp]", "needs cifp="),
        ("only=[cifp] cifp=. policies.planner=level", "holds no ARINC 424 approach"),
        ("only=[seeds]", "needs runs="),
        ("only=[seeds] runs=[nowhere]", "not the folder of a finished training run"),
        ("policies.pilot=level", "is not a pilot"),
        ("episodes=0", "episodes must be a whole number"),
        ("resume=nowhere", "cannot resume"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message):
    with pytest.raises(SystemExit, match=message):
        reproduce(*arguments.split())
    assert not list(Path().iterdir())
