import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch as th
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rnp_policies
from experiments.train.trainer import Trainer
from rnp_envs import load_procedure, save_procedure
from rnp_policies import DiscreteSAC


def checkpoint():
    return th.load("run/checkpoint.pt", weights_only=True)


def scalars(tag):
    """TensorBoard reads files in the order of their names, which is not that of their ages within one second."""
    files = sorted(Path("run").glob("events.out.tfevents.*"), key=lambda path: path.stat().st_mtime_ns)
    for index, path in enumerate(files):
        path.rename(f"run/events.out.tfevents.{index}")
    return EventAccumulator("run").Reload().Scalars(tag)


def learning_steps(steps, warm_up, envs=4):
    """The updates on a step are made during the next one, so the last step has had none."""
    return (steps - warm_up) // envs - 1


def assert_whole(state):
    assert len(state["buffer"]["rewards"].flatten()) == state["counters"]["num_timesteps"] > 0


@pytest.fixture
def after_rounds(monkeypatch):
    """Calls an action with the trainer after each round of learning."""
    learn = Trainer._learn_a_round
    return lambda action: monkeypatch.setattr(Trainer, "_learn_a_round", lambda self: (learn(self), action(self)))


@pytest.mark.parametrize(("number", "line"), [(signal.SIGINT, "task=flat"), (signal.SIGTERM, "algo.ent_coef=auto")])
def test_a_signal_saves_everything_and_the_printed_command_goes_on(
    train, after_rounds, monkeypatch, capsys, number, line
):
    trainers = []
    after_rounds(lambda trainer: trainer.steps == 128 and (trainers.append(trainer), signal.raise_signal(number)))
    with pytest.raises(SystemExit) as stop:
        train(f"{line} steps=256 algo.buffer_size=100")
    assert stop.value.code == 128 + number
    command = capsys.readouterr().err.split("python -m experiments.train ")[1]
    stopped, train_on = trainers[0].model, Trainer.train

    def compare(trainer, **arguments):
        model = trainer.model
        assert (model.num_timesteps, model._n_updates) == (128, stopped._n_updates)
        assert model.log_ent_coef == stopped.log_ent_coef
        for name, saved in stopped.get_parameters().items():
            restored = model.get_parameters()[name]
            th.testing.assert_close(restored.get("state", restored), saved.get("state", saved), rtol=0, atol=0)
        assert (model.replay_buffer.pos, model.replay_buffer.full) == (7, True)
        np.testing.assert_array_equal(model.replay_buffer.observations, stopped.replay_buffer.observations)
        assert model.replay_buffer.dones[6].all()
        train_on(trainer, **arguments)

    monkeypatch.setattr(Trainer, "train", compare)
    train(command)
    assert checkpoint()["counters"]["_n_updates"] == learning_steps(256, warm_up=64) * stopped.gradient_steps
    rates = scalars("train/learning_rate")
    assert [point.step for point in rates] == list(range(96, 257, 32))
    assert rates[-1].value < rates[-2].value < rates[-3].value < rates[0].value


def test_a_finished_run_is_extended_from_its_own_copies_with_no_second_warm_up(train):
    save_procedure(load_procedure(2), "mine.yaml")
    rnp_policies.load("pilot").save(Path("mine.npz"))
    train("+route=mine.yaml pilot=mine.npz steps=32 algo.gradient_steps=1")
    Path("mine.yaml").unlink()
    Path("mine.npz").unlink()
    Path("run").rename("moved")
    train("resume=moved steps=96")
    Path("moved").rename("run")
    assert checkpoint()["counters"]["_n_updates"] == learning_steps(96, warm_up=8)
    assert [path.name for path in Path().iterdir()] == ["run"]


def test_resuming_refuses_what_would_spoil_the_run(train):
    train("task=flat wind=light steps=32")
    before = {path: path.read_bytes() for path in Path("run").glob("*.*") if path.is_file()}
    for line, cause in [("wind=severe", "keeps its wind"), ("task=planner", "keeps its task"), ("steps=8", "larger")]:
        with pytest.raises(SystemExit, match=cause):
            train(f"resume=run {line}")
    with FileLock("run/.hydra/lock"), pytest.raises(SystemExit, match="still running"):
        train("resume=run")
    assert all(path.read_bytes() == content for path, content in before.items())

    train("resume=run task=flat wind=light")
    Path("run/checkpoint.pt").write_bytes(before[Path("run/checkpoint.pt")][:5000])
    with pytest.raises(SystemExit, match="cannot resume from"):
        train("resume=run")


def test_a_full_disk_leaves_the_last_checkpoint_whole(train, after_rounds):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    after_rounds(
        lambda trainer: trainer.steps == 96 and resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    )
    try:
        with pytest.raises(SystemExit, match=r"cannot write .*checkpoint.*resume=run"):
            train("task=flat steps=128 checkpoint_s=0")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_whole(checkpoint())
    assert checkpoint()["counters"]["num_timesteps"] == 64
    assert not list(Path("run").glob(".*.part"))

    after_rounds(lambda _: None)
    train("resume=run")
    steps = [point.step for point in scalars("train/n_updates")]
    assert steps == [64, 96, 128]


def test_a_run_killed_while_it_saves_goes_on(train, brief):
    settings = ["task=flat", "steps=1e6", "algo.learning_starts=16", "checkpoint_s=0", "hydra.run.dir=run", *brief]
    with subprocess.Popen([sys.executable, "-m", "experiments.train", *settings], stdout=subprocess.DEVNULL) as process:
        while not (Path("run/checkpoint.pt").exists() and Path("run/.checkpoint.pt.part").exists()):
            assert process.poll() is None
            time.sleep(0.001)
        process.kill()
    assert_whole(state := checkpoint())
    steps = state["counters"]["num_timesteps"] + 32
    train(f"resume=run steps={steps}")
    assert_whole(checkpoint())
    assert rnp_policies.load("run").about["steps"] == steps


@pytest.mark.parametrize("flags", ["", "-m hydra.sweep.dir=sweep"])
def test_a_requeued_job_goes_on_from_its_checkpoint(train, after_rounds, flags):
    rounds = []
    after_rounds(lambda each: rounds.append(each.steps) or (each.steps == 64 and signal.raise_signal(signal.SIGTERM)))
    with pytest.raises(SystemExit):
        train(f"task=flat steps=96 {flags}")
    train(f"task=flat steps=96 {flags}")
    assert rounds == [32, 64, 96]


def test_a_new_best_takes_the_old_ones_test_results_away(train, monkeypatch):
    returns = iter([1.0, 0.0, 2.0])
    monkeypatch.setattr("experiments.train.trainer.validate", lambda *_: {"success_rate": 1, "return": next(returns)})
    train("task=flat steps=8")
    Path("run/metrics.json").touch()
    train("resume=run steps=16")
    assert Path("run/metrics.json").exists()
    train("resume=run steps=24")
    assert not Path("run/metrics.json").exists()


def test_a_run_of_the_first_release_opens_and_goes_on(train):
    shutil.copytree(Path(__file__).parents[1] / "released" / "run", "run")
    policy = rnp_policies.load("run")
    assert (policy.role, policy.aircraft, policy.about["steps"]) == ("planner", "paper", 32)
    observations = np.random.default_rng(0).uniform(-1, 1, (50, len(policy.features))).astype(np.float32)
    actions = DiscreteSAC.load("run/model.zip").predict(observations, deterministic=True)[0]
    np.testing.assert_array_equal(policy.predict(observations)[0], actions)

    before = checkpoint()
    train("resume=run steps=64")
    after = checkpoint()
    assert th.equal(after["buffer"]["observations"][:8], before["buffer"]["observations"])
    assert after["counters"]["_n_updates"] == before["counters"]["_n_updates"] + 6 * 32 // 4
    assert [row["steps"] for row in after["curve"]] == [32, 64]
    assert load_procedure("run/route.yaml") == load_procedure(2)
