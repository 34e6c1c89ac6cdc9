import csv
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from experiments import cli
from experiments.train.command import main
from rnp_envs import Wind
from rnp_envs.spreadsheet import write_table


def note(config, folder):
    """A job that costs nothing."""
    route, wind = cli.read_route(config), cli.read_wind(config.wind or "none")
    (folder / "note.txt").write_text(f"{route.name} {wind}")
    return {"legs": len(route.legs), "nested": {"left": "out"}}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("+rout=2", ["'rout'", "route, seed"]),
        ("task=pilot", ["'pilot'", "multitask"]),
        ("algo=null", ["'null'", "discrete_sac"]),
        ("~seed", ["seed=VALUE"]),
        ("+route=7", ["'7'", "1-landing"]),
        ("wind=sever", ["'sever'", "severe"]),
        ("wind={speed:20}", ["'speed'", "speed_kt"]),
        ("pilot=level", ["'level'", "pid"]),
        ("reward=r3", ["'r3'", "r2"]),
        ("algo=tqc", ["tqc", "discrete_sac, qrdqn"]),
        ("task=flat algo=qrdqn", ["qrdqn", "sac, sb3_sac, tqc, crossq"]),
        ("algo.gama=0.9", ["'algo.gama'", "algo.gamma"]),
        ("+algo.gama=0.9", ["'gama'", "gamma"]),
        ("algo.batch_size=0", ["algo.batch_size", "whole number"]),
        ("+env.weight=1", ["'weight'", "weight_lb"]),
        ("steps=-1 hydra.run.dir=deep/er", ["steps", "whole number"]),
        ("device=abacus", ["'abacus'", "cpu"]),
        ("resume=nowhere", ["'nowhere'", "not the folder"]),
        ("route=1,2", ["route=1,2", "-m"]),
        ("route", ["'route'", "KEY=VALUE"]),
        ("--fast", ["--fast", "--help"]),
        ("-m task=planner,pilot", ["'pilot'", "multitask"]),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(line, words, capfd):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    message = stop.value.code
    assert "\n" not in message
    assert all(word in message for word in words), message
    assert capfd.readouterr().err == ""
    assert not list(Path().iterdir())


def test_help_and_a_mistyped_option_need_no_torch():
    program = """
import sys
from experiments.train.command import main
main(["--help"])
try:
    main(["wind=sever"])
except SystemExit:
    print({"torch", "matplotlib"} & set(sys.modules))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "resume=RUN_DIR" in output
    assert output.endswith("set()\n")


def test_a_key_is_taken_with_or_without_a_plus_and_any_file_name_is_read():
    Path("Côte d'Azur (2).yaml").write_bytes((cli.CONF.parent / "rnp_envs/procedures/routes/2.yaml").read_bytes())
    wind = "+wind={speed_kt:20,from_deg:270}"
    cli.run("train", note, ["+route=Côte d'Azur (2).yaml", wind, "+task=flat", "hydra.run.dir=my run"])
    assert Path("my run/note.txt").read_text() == f"Route 2 {Wind(speed_kt=20, from_deg=270)}"


def test_two_runs_in_the_same_second_get_a_folder_each(monkeypatch):
    monkeypatch.setattr(cli.folders, "datetime", type("Stopped", (), {"now": lambda: datetime(2030, 1, 2)}))
    cli.run("train", note, ["route=1"])
    cli.run("train", note, ["route=2"])
    assert sorted(path.read_text() for path in Path("runs").rglob("note.txt")) == ["Route 1 none", "Route 2 none"]


@pytest.mark.parametrize("second", [["hydra.run.dir=run"], ["-m", "hydra.sweep.dir=run"]])
def test_a_folder_that_holds_a_run_is_left_as_it_is(second):
    Path("run").mkdir()
    cli.run("train", note, ["route=1", "hydra.run.dir=run"])
    before = files()
    with pytest.raises(SystemExit, match="already holds a run"):
        cli.run("train", note, ["route=2", *second])
    assert files() == before


def test_a_sweep_names_its_bad_jobs_and_keeps_the_others(capsys):
    with pytest.raises(SystemExit) as stop:
        cli.run("train", note, ["-m", "+route='@9',2", "wind=none,light", "hydra.sweep.dir=sweep"])
    assert [line[:30] for line in stop.value.code.splitlines()] == [
        "error: job 0 (route='@9' wind=",
        "error: job 1 (route='@9' wind=",
    ]
    rows = list(csv.DictReader(Path("sweep/sweep.csv").read_text().splitlines()))
    assert [(row["wind"], row["legs"], bool(row["error"])) for row in rows] == [
        ("none", "", True),
        ("light", "", True),
        ("none", "2", False),
        ("light", "2", False),
    ]
    assert sorted(path.name for path in Path("sweep").iterdir()) == [".hydra", "2", "3", "sweep.csv"]
    assert "legs" in capsys.readouterr().out


def test_text_stays_text_in_a_spreadsheet():
    write_table([{"name": "=1+1", "value": -1.5}], Path("table.csv"))
    assert Path("table.csv").read_text().splitlines() == ["name,value", "'=1+1,-1.5"]


@pytest.mark.parametrize(
    ("plugin", "launcher"),
    [
        ("hydra_joblib_launcher", ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]),
        ("hydra_submitit_launcher", ["hydra/launcher=submitit_local"]),
    ],
)
def test_launchers_train_from_a_relative_pilot(plugin, launcher, brief):
    pytest.importorskip(f"hydra_plugins.{plugin}")
    Path("mine.npz").write_bytes((cli.CONF.parent / "rnp_envs/pilot/pilot.npz").read_bytes())
    settings = ["-m", "+route=9,1", "pilot=mine.npz", "steps=64", "hydra.sweep.dir=sweep", *launcher, *brief]
    done = subprocess.run([sys.executable, "-m", "experiments.train", *settings], capture_output=True, text=True)
    assert done.returncode == 1
    assert "error: job 0 (route=9): unknown route" in done.stderr
    assert "Traceback" not in done.stderr
    bad, good = csv.DictReader(Path("sweep/sweep.csv").read_text().splitlines())
    assert (bool(bad["error"]), good["error"], good["steps"]) == (True, "", "64")
    assert Path("sweep/1/report.html").exists()
