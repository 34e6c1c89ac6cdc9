import importlib
import re
import shlex
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "getting-started.md").read_text(encoding="utf-8")


def run(line, *more):
    program, *arguments = shlex.split(line)
    importlib.import_module(f"experiments.{program.removeprefix('rnp-')}.command").main([*arguments, *more])


def words(text):
    """Without the layout and the figures, which move with the machine and with the controllers."""
    return " ".join(re.sub(r"-?\d[\d.,]*", "N", text).split())


def test_the_designers_tutorial_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setattr("rnp_envs.report.approach._sections", lambda *_: [])
    for name, text in re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", TUTORIAL, re.DOTALL):
        Path(name).write_text(text)
    sessions = re.findall(r"```console\n((?:\$ .*\n)+)([^`]*)```", TUTORIAL)
    assert len(sessions) == 2
    for commands, shown in sessions:
        for line in commands.replace("$ ", "").splitlines():
            if line.startswith("rnp-"):
                run(line, "jobs=1")
            else:
                subprocess.run(line, shell=True, check=True)
        printed = words(capsys.readouterr().out)
        for part in shown.split("..."):
            assert words(part) in printed


@pytest.mark.parametrize("page", ["getting-started.md", "evaluation.md"])
def test_the_commands_that_need_files_or_minutes_have_keys_that_exist(page, capsys):
    lines = re.findall(r"^rnp-\w+ (?!-m).*", (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE)
    for line in lines:
        run(line, "--cfg", "job")
    assert capsys.readouterr().out.count("\nseed:") >= len(lines) > 2
