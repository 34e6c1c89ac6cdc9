import csv
import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import rnp_policies
from experiments.evaluate.command import main as evaluate
from experiments.survey.command import main as survey
from rnp_envs import InputError
from rnp_envs.assessment.survey import rows as survey_rows

CYCLE = "it's, a $cycle; 1"
RUNWAYS_FT = {"YAAA": 9000, "YBBB": 3000, "YCCC": 9000, "=1<B": 9000, "YDDD": 9000}


def record(airport, **columns):
    line = list(f"SSPAP {airport}YM".ljust(123) + "000012401")
    for key, text in columns.items():
        line[int(key[1:]) - 1 : int(key[1:]) - 1 + len(text)] = text
    return "".join(line) + "\n"


def airport(name, first_altitude="+ 02500", final_fix="FINAL"):
    """A straight approach to the north, along a meridian on which a minute is a mile."""

    def south_by(minutes):
        return f"N10{30 - minutes:02}0000E020000000"

    def leg(sequence, fix, kind, role, section="PC", **columns):
        coded = {"c13": "FR36", "c20": "R", "c27": f"{sequence:03}", "c30": fix, "c35": f"YM{section}", "c39": "0"}
        return record(name, **coded, c43=role, c48=kind, **columns)

    return [
        record(name, c13="A", c22="0", c33=south_by(0), c52="E0000"),
        record(name, c13="CINTER", c20="YM0", c33=south_by(9)),
        record(name, c13="CFINAL", c20="YM0", c33=south_by(5)),
        leg(10, "INTER", "IF", "I", c83=first_altitude),
        leg(20, final_fix, "TF", "F", c83="+ 01700"),
        leg(30, "RW36", "TF", "M", "PG", c85="00150", c103="-300"),
        record(name, c13="GRW36", c22=f"0{RUNWAYS_FT[name]:05}0000", c33=south_by(0), c67="00100000050150"),
    ]


@pytest.fixture(autouse=True)
def _a_small_cycle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [*airport("YAAA"), *airport("YBBB"), *airport("YCCC", final_fix="LOST"), *airport("=1<B", "+ 02400")]
    Path(CYCLE).write_text("".join([*lines, *airport("YDDD", first_altitude="+ 09000")]))


def table(folder):
    with Path(folder, "survey.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def checks_only(folder, **keys):
    return rnp_policies.survey(folder, CYCLE, **{"episodes": 0, "jobs": 1} | keys)


def test_each_transition_gets_its_verdict_and_a_command_that_gives_the_same_flight():
    rnp_policies.survey("out", CYCLE, airport="y[a-c]*", aircraft=["a320", "c208"], jobs=1)
    rows = table("out")
    assert [(row["airport"], row["aircraft"], row["verdict"]) for row in rows] == [
        *[("YAAA", "a320", "flyable"), ("YAAA", "c208", "flyable")],
        *[("YBBB", "a320", "aircraft_limit"), ("YBBB", "c208", "flyable")],
        *[("YCCC", "a320", "refused"), ("YCCC", "c208", "refused")],
    ]
    assert "too short" in rows[2]["reason"] and "LOST" in rows[4]["reason"]

    program, *arguments = shlex.split(rows[3]["command"])
    evaluate([*arguments, "hydra.run.dir=one"])
    metrics = json.loads(Path("one/metrics.json").read_text())
    assert (program, metrics["aircraft"]) == ("rnp-evaluate", "c208")
    assert metrics["fuel_lb_mean"] == pytest.approx(float(rows[3]["fuel_lb_mean"]))


def test_the_index_has_the_worst_first_and_names_stay_text():
    checks_only("out")
    page = Path("out/index.html").read_text()
    listed = [html.unescape(name) for name in re.findall(r"<span>(\S+) R36 none<small>", page)]
    assert listed[:3] == ["YDDD", "YBBB", "YCCC"] and set(listed[3:]) == {"YAAA", "'=1<B"}
    assert "=1<B" not in page
    assert [(row["airport"], row["verdict"]) for row in table("out")][:2] == [
        ("'=1<B", "not_flown"),
        ("YAAA", "not_flown"),
    ]


def test_a_survey_that_was_cut_off_goes_on_to_the_same_table_on_any_cores():
    whole = checks_only("whole").read_bytes()
    for folder, cut, jobs in (("a", len(whole) // 2, 1), ("b", whole.index(b"\n") + 1, 2)):
        shutil.copytree("whole", folder)
        Path(folder, "survey.csv").write_bytes(whole[:cut])
        assert checks_only(folder, jobs=jobs).read_bytes() == whole
    with pytest.raises(InputError, match="other settings"):
        checks_only("a", aircraft="b738")


def test_the_command_resumes_after_an_interruption_and_keeps_the_rows_done(monkeypatch):
    assess, assessed = survey_rows._assess, []

    def interrupted(procedure, *arguments):
        assessed.append(procedure.name)
        if len(assessed) == 3:
            raise KeyboardInterrupt
        return assess(procedure, *arguments)

    shutil.copy(CYCLE, "cycle")
    monkeypatch.setattr(survey_rows, "_assess", interrupted)
    with pytest.raises(SystemExit):
        survey(["+route=cycle", "episodes=0", "jobs=1", "hydra.run.dir=out"])
    assert len(table("out")) == 2
    survey(["resume=out", "jobs=1"])
    assert len(table("out")) == 5 and assessed.count("YAAA R36") == 1


def test_a_crash_in_one_transition_is_a_row(monkeypatch):
    monkeypatch.setattr(survey_rows, "judge", lambda study: 1 / 0)
    checks_only("out", airport="YAAA")
    assert [(row["verdict"], row["reason"]) for row in table("out")] == [
        ("error", "ZeroDivisionError: division by zero")
    ]


def test_shards_from_a_sweep_merge_into_the_whole_table():
    shutil.copy(CYCLE, "cycle")
    survey(["-m", "+route=cycle", "episodes=0", "jobs=1", "shards=3", "shard=range(3)", "hydra.sweep.dir=parts"])
    survey(["merge=parts", "hydra.run.dir=merged"])
    survey(["+route=cycle", "episodes=0", "jobs=1", "hydra.run.dir=whole"])
    assert Path("merged/survey.csv").read_bytes() == Path("whole/survey.csv").read_bytes()
    shutil.rmtree("parts/1")
    with pytest.raises(SystemExit, match=r"shards \[0, 2\], of a survey in 3"):
        survey(["merge=parts", "hydra.run.dir=short"])


def test_a_draw_is_seeded_and_keeps_to_long_runways():
    def drawn(seed):
        checks_only(str(seed), sample=2, seed=seed, min_runway_ft=7000)
        return tuple(row["airport"] for row in table(str(seed)))

    draws = [drawn(seed) for seed in range(6)]
    assert {len(draw) for draw in draws} == {2} and len(set(draws)) > 1
    assert {name for draw in draws for name in draw} == {"'=1<B", "YAAA", "YCCC", "YDDD"}
    shutil.rmtree("0")
    assert drawn(0) == draws[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"airport": "KXYZ"}, "no airport matches 'KXYZ'; choose from"),
        ({"aircraft": "a999"}, "unknown aircraft"),
        ({"shard": 1}, "shard must be"),
        ({"policy": "pid"}, "is a pilot"),
        ({"obstacles": "missing.dat"}, "missing.dat"),
        ({"min_runway_ft": 20_000, "airport": "YAAA"}, "20,000 ft or more"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(keys, message):
    with pytest.raises(InputError, match=message):
        checks_only("out", **keys)
    assert not Path("out").exists()
