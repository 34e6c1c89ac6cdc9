import json
import math
from collections import Counter
from functools import partial
from itertools import islice

import gymnasium as gym
import pytest

from experiments.benchmark import files, meters, soak, tables
from experiments.benchmark.command import main
from experiments.benchmark.envs import ENV_IDS
from rnp_envs import load_procedure
from rnp_envs.procedures.obstacle_file import read_obstacles


@pytest.fixture
def benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        main(["size=0.01", "rounds=1", "hydra.run.dir=run", *line.split()])
        return json.loads((tmp_path / "run/benchmark.json").read_text())

    return run


def test_sections_are_printed_and_saved(benchmark, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(meters, "in_new_process", lambda function, *arguments: function(*arguments))
    sections = ["control", "approach", "learners", "evaluation", "files"]
    results = benchmark(f"only=[{','.join(sections)}]")
    assert list(results) == ["machine", *sections]
    assert (tmp_path / "run/benchmark.md").read_text().count("\n### ") == len(sections)
    assert "DiscreteSAC" in capsys.readouterr().out

    held, *_, bare = results["approach"]
    rate = "simulated s per CPU s"
    assert held["% of bare"] == pytest.approx(100 * held[rate] / bare[rate], rel=0.02)
    assert [row["value"] for row in results["evaluation"] if row["unit"] == "results differ"] == [0, 0]


def test_the_classic_tasks_are_scored(benchmark):
    cart_pole, acrobot = benchmark("only=scores seeds=5 size=0.017")["scores"]
    assert 8 <= cart_pole["seed 5"] <= 500 and cart_pole["target"] == "≥ 475"
    assert -500 <= acrobot["seed 5"] < 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("only=[control,sock]", "unknown section 'sock'; choose from control, "),
        ("seeds=[]", "seeds must list at least one seed"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(benchmark, tmp_path, line, message):
    with pytest.raises(SystemExit, match=message):
        benchmark(line)
    assert not list(tmp_path.iterdir())


def test_a_table_is_rounded_judged_and_written_as_markdown():
    table = [tables.figure("a|b", 12345.6, "s"), tables.figure("c", 2.196, "x", at_least=2.2)]
    assert tables.markdown(tables.rounded([*table, tables.figure("d", math.nan, "MB", at_most=1)])).splitlines() == [
        "| measure | value | unit | target | met |",
        "| --- | --: | --- | --- | --- |",
        r"| a\|b | 12,300 | s |  |  |",
        "| c | 2.2 | x | ≥ 2.2 | NO |",
        "| d |  | MB | ≤ 1 | NO |",
    ]


@pytest.mark.skipif(math.isnan(meters.peak_mb()), reason="needs Linux")
def test_memory_is_that_of_the_work_alone():
    ballast = b"x" * 400_000_000
    _, peak_mb, added_mb = meters.cost(partial, bytearray, 100_000_000)
    assert added_mb == pytest.approx(100, abs=10)
    assert peak_mb < len(ballast) / 1e6


def test_the_made_up_files_are_read_in_full(tmp_path):
    (path := tmp_path / "file").write_text("".join(files.arinc_lines(1000)))
    assert [len(line) for line in path.read_text().splitlines()] == [132] * 1000
    assert [fix.name for fix in load_procedure(path, "ZZZZ", "R36").fixes] == ["INTER", "FINAL", "RW36"]
    path.write_text("".join(files.obstacle_lines(50)))
    assert [(32 <= each.lat_deg < 34, -81 < each.lon_deg <= -79) for each in read_obstacles(path)] == [
        (True, True)
    ] * 50


def test_a_short_soak_covers_every_env(benchmark):
    *envs, _memory = benchmark("only=soak size=0.002")["soak"]
    assert {row["measure"].split()[0] for row in envs} == set(ENV_IDS)
    assert [row["value"] for row in envs] == [0] * len(envs)


def test_the_soak_names_a_fault_and_goes_on():
    faults = []
    env = gym.wrappers.TransformReward(gym.make("RNP/Heading-v0", disable_env_checker=True), lambda _: math.nan)
    list(islice(soak.random_steps(env, Counter(), faults), 2))
    assert [fault.partition(": ")[0] for fault in faults] == [
        "seed 0, wind none, actions held 1",
        "seed 1, wind light, actions held 1",
    ]
