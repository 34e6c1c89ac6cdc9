import csv
import io
import re
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from experiments import cli
from experiments.train.command import main
from rnp_envs import Wind
from rnp_envs.spreadsheet import write_table


def note(config, folder):
    """A job that costs nothing."""
    route, wind = cli.read_route(config), cli.read_wind(config.wind or "none")
    (folder / "note.txt").write_text(f"{route.name} {wind}")
    return {"legs": len(route.legs), "nested": {"left": "out"}}


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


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
        ("algo=tqc", ["tqc", "discrete_sac, dqn, ppo, qrdqn"]),
        ("task=flat algo=qrdqn", ["qrdqn", "crossq, ppo, sac, sb3_sac, tqc"]),
        ("algo.gama=0.9", ["'algo.gama'", "algo.gamma"]),
        ("+algo.gama=0.9", ["'gama'", "gamma"]),
        ("algo.batch_size=0", ["algo.batch_size", "whole number"]),
        ("+env.weight=1", ["'weight'", "weight_lb"]),
        ("steps=-1 hydra.run.dir=deep/er", ["steps", "whole number"]),
        ("device=abacus", ["'abacus'", "cpu"]),
        ("resume=nowhere", ["'nowhere'", "not the folder"]),
        ("pilot=", ["pilot=", "lacks a value"]),
        ("-m route=1,", ["route=1,", "lacks a value"]),
        ("reward=nowhere:fuel", ["reward=nowhere:fuel", "No module named"]),
        ("algo.class=math:pi", ["algo.class", "math:pi"]),
        ("task=flat algo.ent_coef={start:1,end:0}", ["algo.ent_coef", "schedule"]),
        ("+algo.policy_kwargs.activation_fn=torch.nn:ELU", ["exported", "ELU"]),
        ("validation.score=speed", ["'speed'", "return"]),
        ("--config-dir nowhere", ["nowhere", "not a folder"]),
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
        "error: job 0 (route=@9 wind=no",
        "error: job 1 (route=@9 wind=li",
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


@pytest.mark.parametrize("flags", [[], ["-m"]])
def test_names_and_paths_stay_as_they_were_typed(flags):
    typed = {"airport": "0E0", "route": "2026_04_16", "approach": "06", "transition": "TRUE", "pilot": r"\\host\a b"}
    seen = []
    arguments = [*flags, "steps=2e3", *(f"{key}={value}" for key, value in typed.items())]
    cli.run("train", lambda config, _: seen.append(dict(config)), arguments)
    assert seen[0].items() >= (typed | {"steps": 2000}).items()


def test_cfg_shows_the_settings_that_a_run_would_get(capsys):
    main(["--cfg", "job", "reward=r2", "route=[0E0, 'a,b.yaml',c d.yaml]"])
    shown = yaml.safe_load(capsys.readouterr().out)
    assert (shown["algo"]["huber_delta"], shown["route"]) == (5, ["0E0", "a,b.yaml", "c d.yaml"])
    assert not list(Path().iterdir())


def test_a_terminal_that_lacks_a_letter_gets_its_escape(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    cli.run("train", lambda *_: cli.print_table([{"name": "Café Ж"}]), [])
    assert "Café \\u0416" in sys.stdout.buffer.getvalue().decode("cp1252")


@pytest.mark.parametrize("has_saved", [False, True])
def test_after_sigterm_the_same_command_gets_the_same_folder(has_saved):
    def stopped(config, folder):
        if has_saved:
            (folder / "flights.csv").touch()
        signal.raise_signal(signal.SIGTERM)

    with pytest.raises(SystemExit) as stop:
        cli.run("train", stopped, ["route=1", "hydra.run.dir=run"])
    assert stop.value.code == 143
    assert Path("run").exists() == has_saved
    if has_saved:
        with pytest.raises(SystemExit, match="already holds a run"):
            cli.run("train", note, ["route=2", "hydra.run.dir=run"])
    cli.run("train", note, ["hydra.run.dir=run", "+route=1"])
    assert Path("run/note.txt").read_text() == "Route 1 none"


def test_a_stopped_sweep_goes_on_without_repeating_its_finished_jobs():
    calls = []

    def job(config, folder):
        calls.append(config.seed)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGTERM)
        return note(config, folder)

    arguments = ["-m", "seed=0,1,2", "hydra.sweep.dir=sweep"]
    with pytest.raises(SystemExit):
        cli.run("train", job, arguments)
    cli.run("train", job, arguments)
    assert calls == [0, 1, 1, 2]
    assert [row["seed"] for row in table("sweep/sweep.csv")] == ["0", "1", "2"]


@pytest.mark.parametrize("line", ["hydra.run.dir=out/0", "-m hydra.sweep.dir=out"])
def test_hydras_chdir_moves_nothing(line):
    cli.run("train", note, [*line.split(), "hydra.job.chdir=true"])
    assert list(Path().rglob("note.txt")) == [Path("out/0/note.txt")]


def test_a_sweep_over_seeds_gives_their_mean_and_spread():
    def job(config, _):
        return {"fuel_lb": int(config.route) * config.seed}

    cli.run("train", job, ["-m", "route=1,2", "seed=2,4,6", "hydra.sweep.dir=sweep"])
    assert [list(row.values()) for row in table("sweep/seeds.csv")] == [
        ["1", "fuel_lb", "4", "2", "3"],
        ["2", "fuel_lb", "8", "4", "3"],
    ]


def test_optuna_is_given_the_score_and_outlives_a_failed_trial():
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    weights = []

    def job(config, _):
        weights.append(config.fuel_weight)
        if len(weights) == 2:
            raise OSError("the disk is full")
        return {cli.SCORE: -abs(config.fuel_weight - 1)}

    sweeper = "hydra/sweeper=optuna hydra.sweeper.n_trials=4 hydra.sweep.dir=sweep"
    with pytest.raises(SystemExit, match=r"job 1 .*disk is full"):
        cli.run("train", job, ["-m", "fuel_weight=interval(0,2)", *sweeper.split()])
    best = yaml.safe_load(Path("sweep/optimization_results.yaml").read_text())["best_params"]["fuel_weight"]
    assert best == min([weights[0], *weights[2:]], key=lambda weight: abs(weight - 1))
    assert len(table("sweep/sweep.csv")) == 4


def test_no_private_api_of_hydra_or_torch_is_used():
    for package in ("experiments", "rnp_policies"):
        for path in (cli.CONF.parent / package).rglob("*.py"):
            assert not re.search(r"\b(hydra|th|torch)\._[a-z]", path.read_text(encoding="utf-8")), path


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
