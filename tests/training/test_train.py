import csv
import json
import shutil
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import yaml
from sb3_contrib import QRDQN, TQC, CrossQ
from stable_baselines3 import A2C, DQN, PPO, SAC
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import experiments.train
import rnp_envs
import rnp_policies
from experiments.train import trainer
from experiments.train.command import main
from experiments.train.curves import Tags, means
from experiments.train.schedule import Ramp
from experiments.train.validation import merit
from rnp_envs import InputError, load_procedure, save_procedure
from rnp_envs.assessment.flights import TEST_SEED, VALIDATION_SEED
from rnp_envs.envs.approach import ApproachEnv
from rnp_envs.envs.base import FlightEnv
from rnp_envs.wrappers import AbsorbingEnds
from rnp_policies import DiscreteSAC


def curve():
    return list(csv.DictReader(Path("run/validation.csv").read_text().splitlines()))


def assert_same_actor(model, policy):
    observations = np.random.default_rng(0).uniform(-1, 1, (200, len(policy.features))).astype(np.float32)
    expected = model.predict(observations, deterministic=True)[0]
    np.testing.assert_allclose(policy.predict(observations)[0], expected, atol=1e-4)


def test_a_planner_run_ends_with_all_its_files(brief, tmp_path):
    save_procedure(load_procedure(2), "mine.yaml")
    route = f"+route={tmp_path / 'mine.yaml'}"
    main([route, "wind=severe", "seed=3", "steps=1200", "hydra.run.dir=run", *brief, "episodes=2"])

    assert json.loads(Path("run/metrics.json").read_text())["episodes"] == 2
    assert Path("run/flights.csv").stat().st_size and Path("run/report.html").stat().st_size
    about = rnp_policies.load("run").about
    expected = {"task": "planner", "route": "route.yaml", "wind": "severe", "reward": "shaped", "pilot": "pilot.npz"}
    assert about.items() >= (expected | {"observation": "default", "seed": 3, "steps": 1200}).items()
    assert str(tmp_path) not in json.dumps(about)
    assert load_procedure("run/route.yaml") == load_procedure(2)
    np.testing.assert_array_equal(*(rnp_policies.load(name).layers[0][0] for name in ("run/pilot.npz", "pilot")))

    tags = EventAccumulator("run").Reload().Tags()
    assert tags["images"] == ["validation/flight"]
    for source in ("rollout", "validation"):
        names = ("/return", "/success_rate", "_violations/bank", "_errors/cross_track_m")
        assert {source + name for name in names} <= set(tags["scalars"])
    sb3s = {"rollout/ep_rew_mean", "rollout/ep_len_mean", "eval/mean_reward", "eval/mean_ep_length", "time/fps"}
    assert sb3s <= set(tags["scalars"])
    assert any(tag.startswith("rollout_ends/") for tag in tags["scalars"])


def test_a_pilot_run_is_step_tested_and_can_fly_under_a_planner(brief, request):
    main(["task=multitask", "steps=200", "hydra.run.dir=pilot_run", *brief])
    assert all(Path("pilot_run", name).exists() for name in ("metrics.json", "flights.csv", "report.html"))
    assert "validation/step_test_rate" in EventAccumulator("pilot_run").Reload().Tags()["scalars"]

    request.getfixturevalue("train")("pilot=pilot_run steps=40")
    copy, original = (rnp_policies.load(name) for name in ("run/pilot.npz", "pilot_run"))
    np.testing.assert_array_equal(copy.layers[0][0], original.layers[0][0])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("line", "algorithm"),
    [
        ("task=heading", SAC),
        ("task=altitude algo=sb3_sac", SAC),
        ("task=velocity algo=tqc", TQC),
        ("task=flat algo=crossq", CrossQ),
        ("+route=random", DiscreteSAC),
        ("algo=qrdqn pilot=pid", QRDQN),
        ("algo=dqn", DQN),
        ("algo=ppo algo.n_steps=10 algo.batch_size=20", PPO),
        ("task=flat algo=ppo algo.n_steps=10 algo.batch_size=20 algo.ent_coef={start:0.1,end:0}", PPO),
    ],
)
def test_each_algorithm_learns_resumes_and_saves_a_plain_model(train, line, algorithm):
    train(f"{line} steps=40")
    train("resume=run steps=80")
    assert [row["steps"] for row in curve()] == ["40", "80"]
    model, policy = algorithm.load("run/model.zip"), rnp_policies.load("run")
    assert model._n_updates > 0
    assert_same_actor(model, policy)
    assert b"experiments" not in zipfile.ZipFile("run/model.zip").read("data")
    default_wind = "mostly_calm" if policy.about["task"] in ("heading", "altitude", "velocity") else "mixed"
    assert policy.about["wind"] == ("random" if "random" in line else default_wind)
    assert (policy.about.get("pilot") == "pid") == ("pid" in line)


@pytest.mark.parametrize(
    ("task", "algorithm", "layers", "features"), [("multitask", SAC, 9, 11), ("planner", DiscreteSAC, 7, 12)]
)
def test_the_papers_recipe_runs(train, task, algorithm, layers, features):
    train(f"recipe=paper task={task} steps=8")
    model, policy = algorithm.load("run/model.zip"), rnp_policies.load("run")
    assert (model.learning_rate, model.gamma, model.tau, model.buffer_size) == (1e-4, 0.98, 0.05, 20_000)
    assert getattr(model, "huber_delta", np.inf) == np.inf  # a plain squared error
    assert [len(biases) for _, biases in policy.layers[:-1]] == [512, 512] + [256] * (layers - 2)
    assert (len(policy.features), policy.about["reward"], model._n_updates) == (features, "paper", 1)


def test_the_best_checkpoint_is_kept_even_across_a_resume(train, monkeypatch):
    scores = iter([(0.5, 9.0), (1.0, 1.0), (1.0, 2.0), (0.9, 99.0), (1.0, 1.5)])
    monkeypatch.setattr(
        trainer,
        "validate",
        lambda *_, **__: dict(zip(("success_rate", "return"), next(scores), strict=True), fuel_lb=1),
    )
    train("task=flat steps=128 validation.at=[0.25,0.5,0.75] validation.min_gap_steps=1")
    train("resume=run steps=160")
    model, policy = SAC.load("run/model.zip"), rnp_policies.load("run")
    assert len(curve()) == 5
    assert model.num_timesteps == policy.about["steps"] == 96
    assert_same_actor(model, policy)


def test_a_pilots_merit_is_its_step_tests_its_manoeuvres_and_then_how_soon_it_settles():
    precise = {"step_test_rate": 1.0, "manoeuvre_rate": 1.0, "settling_s": 6.0, "success_rate": 0.0, "return": 1.0}
    assert (
        merit(precise | {"settling_s": 5.0, "return": 0.0})
        > merit(precise)
        > merit(precise | {"manoeuvre_rate": 0.9, "settling_s": 4.0})
        > merit(precise | {"step_test_rate": 0.9, "settling_s": 3.0, "success_rate": 1, "return": 9})
    )


@pytest.mark.parametrize("seed", [VALIDATION_SEED, TEST_SEED])
def test_no_seed_trains_on_validation_or_test_flights(train, monkeypatch, seed):
    seeds, begin = [], FlightEnv._begin
    monkeypatch.setattr(FlightEnv, "_begin", lambda env, seed, *rest: seeds.append(seed) or begin(env, seed, *rest))
    train(f"task=flat steps=8 seed={seed}")
    *training, validation = [each for each in seeds if each is not None]
    assert len(set(training)) > 4
    assert max(training) < validation == VALIDATION_SEED < TEST_SEED


def test_a_seed_decides_the_run(train):
    weights = []
    for index, seed in enumerate((1, 1, 2)):
        train(f"task=flat steps=64 seed={seed} hydra.run.dir=run{index}")
        weights.append(rnp_policies.load(f"run{index}").layers[0][0].tolist())
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.skipif(sys.platform != "linux", reason="the second core is used on Linux")
def test_the_second_core_flies_the_envs_and_changes_no_weight(train, monkeypatch):
    weights, steps_here, step = [], [], ApproachEnv.step
    monkeypatch.setattr(trainer, "validate", lambda *_: {"success_rate": 0.0, "return": 0.0})
    monkeypatch.setattr(ApproachEnv, "step", lambda *given: steps_here.append(None) or step(*given))
    for cores in ({0}, {0, 1}):
        monkeypatch.setattr("os.sched_getaffinity", lambda _, cores=cores: cores)
        monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
        train(f"steps=800 hydra.run.dir=run{len(cores)}")
        weights.append(rnp_policies.load(f"run{len(cores)}").layers[0][0].tolist())
        assert len(steps_here) == 800
    assert weights[0] == weights[1]
    assert DiscreteSAC.load("run2/model.zip").gradient_steps == 4
    assert "rollout/return" in EventAccumulator("run2").Reload().Tags()["scalars"]


def test_an_error_in_an_env_ends_the_run_with_its_message(train, monkeypatch):
    def refuse(*_):
        raise InputError("no such manoeuvre")

    monkeypatch.setattr(ApproachEnv, "step", refuse)
    with pytest.raises(SystemExit, match="no such manoeuvre"):
        train("steps=8")


def test_minutes_replace_the_tasks_steps_and_drive_the_schedules(train, monkeypatch):
    ticks = iter(range(0, 10**6, 6))
    monkeypatch.setattr(trainer, "time", type("Clock", (), {"monotonic": lambda: next(ticks)}))
    train("minutes=1 task.steps=8 algo.learning_rate={start:0.001,end:0.0,hold:0.0}")
    assert [(row["steps"], row["seconds"]) for row in curve()] == [("320", "60")]
    assert DiscreteSAC.load("run/model.zip").learning_rate == pytest.approx(0.0001)


def test_schedules():
    assert [Ramp(1.0, 0.2, hold=0.5).at(spent) for spent in (0, 0.5, 0.75, 1)] == pytest.approx([1, 1, 0.6, 0.2])
    falling = Ramp(1.0, 0.01, until=0.5, geometric=True)
    assert [falling.at(spent) for spent in (0, 0.25, 0.5, 1)] == pytest.approx([1, 0.1, 0.01, 0.01])


@pytest.mark.parametrize(
    ("line", "huber_delta", "best_reward"),
    [
        ("", 0.9, None),
        ("route=2", 0.3, None),
        ("reward=R1", 5, 1),
        ("reward=r2 algo.huber_delta=2", 2, 2),
        ("reward=r2 algo=qrdqn", None, 2),
    ],
)
def test_the_papers_rewards_bring_their_recipe_and_typed_keys_win(train, line, huber_delta, best_reward):
    train(f"{line} steps=8")
    stored = yaml.safe_load(Path("run/.hydra/config.yaml").read_text())
    assert (stored["algo"].get("huber_delta"), stored["task"].get("best_reward")) == (huber_delta, best_reward)
    assert float(curve()[0]["return"]) < 0  # r1 and r2 themselves are positive


@pytest.mark.parametrize(("end_reason", "for_ever"), [("arrived", 0.7), ("left_area", 0.0)])
def test_absorbing_ends_pay_what_an_endless_episode_would(end_reason, for_ever):
    class Ending(gym.Env):
        def step(self, action):
            return 0, 0.7, True, False, {"end_reason": end_reason, "reward_terms": {"r1": 0.7}}

    _, reward, *_, info = AbsorbingEnds(Ending(), gamma=0.9, best_reward=1).step(0)
    assert reward == pytest.approx(0.7 - 1 + sum(0.9**step * (for_ever - 1) for step in range(1, 500)))
    assert sum(info["reward_terms"].values()) == pytest.approx(reward)


def test_any_sb3_class_needs_only_a_config_file(train):
    Path("mine/algo").mkdir(parents=True)
    Path("mine/algo/a2c.yaml").write_text("class: stable_baselines3:A2C\nn_envs: 2\nbatch_size: null\n")
    train("--config-dir mine algo=a2c algo.batch_size=null steps=40")
    train("resume=run steps=80")
    assert curve()[-1]["steps"] == "80"
    assert_same_actor(A2C.load("run/model.zip"), rnp_policies.load("run"))


def test_code_is_imported_when_it_is_typed_and_never_from_a_folder(train, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_parts.py").write_text(
        "import rnp_envs, rnp_policies\nroute = rnp_envs.load_procedure(2)\npilot = rnp_policies.load('pid')"
    )
    train("route=my_parts:route pilot=my_parts:pilot steps=8")
    assert load_procedure("run/route.yaml") == load_procedure(2)
    del sys.modules["my_parts"]
    assert rnp_policies.load("run").about["pilot"] == "my_parts:pilot"
    with pytest.raises(SystemExit, match=r"add \+route=my_parts:route"):
        train("resume=run steps=16")
    assert "my_parts" not in sys.modules
    train("resume=run steps=16 +route=my_parts:route +pilot=my_parts:pilot")
    del sys.modules["my_parts"]
    assert curve()[-1]["steps"] == "16"


@pytest.mark.usefixtures("train")
def test_python_trains_and_gets_the_validation_score(brief):
    row = experiments.train.train("my run", "task=flat", "steps=8", *brief)
    (validation,) = csv.DictReader(Path("my run/validation.csv").read_text().splitlines())
    assert row["validation_score"] == pytest.approx(float(validation["return"]))
    with pytest.raises(InputError, match="already holds a run"):
        experiments.train.train("my run")


def test_shares_are_of_all_flights_and_fuel_is_of_the_successes():
    flights = [{"ends/arrived": 1, "violations/gate": 1, "fuel_lb": 100}, *[{"ends/ground": 1}] * 3]
    assert means(flights) == {"ends/arrived": 0.25, "violations/gate": 0.25, "fuel_lb": 100, "ends/ground": 0.75}
    tags = Tags("rollout")
    tags.of(means(flights))
    assert tags.of(means(flights[:1]))["rollout_ends/ground"] == 0


def test_own_reward_and_observation_are_trained_on_and_plotted(train, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_task.py").write_text("def a_point(step):\n    return 1.0\n\nfeatures = ['bank_deg']")
    train("reward=my_task:a_point +env.observation=my_task:features steps=8")
    del sys.modules["my_task"]
    assert rnp_policies.load("run").features == ("bank_deg",)
    (row,) = curve()
    assert row["return"] == row["episode_steps"]
    (point,) = EventAccumulator("run").Reload().Scalars("validation_reward_terms/reward")
    assert point.value == float(row["return"])


def test_a_descent_keeps_its_sheet_its_routes_and_the_pilot_that_suits_them(train):
    shutil.copy(next(Path(rnp_envs.__file__).parent.rglob("b738.yaml")), "mine.yaml")
    save_procedure(load_procedure("1-landing"), "draft.yaml")
    train("task=descent aircraft=mine.yaml route=[draft.yaml,kchs-h33z] steps=8")
    Path("mine.yaml").unlink()
    Path("draft.yaml").unlink()
    train("resume=run steps=16")
    policy = rnp_policies.load("run")
    assert (policy.role, policy.aircraft, curve()[-1]["steps"]) == ("descent", "aircraft.yaml", "16")
    assert [load_procedure(f"run/{name}") for name in policy.about["route"]] == [
        load_procedure("1-landing"),
        load_procedure("kchs-h33z"),
    ]
    assert rnp_policies.load("run/pilot.npz").features == rnp_policies.load("fleet-pilot").features


def test_a_fleet_pilot_is_ranked_by_its_own_episodes(train):
    train("task=multitask aircraft=fleet steps=8 env.episode_s=5")
    policy = rnp_policies.load("run")
    assert (policy.role, policy.aircraft) == ("pilot", "fleet")
    assert "step_test_rate" not in curve()[0]
