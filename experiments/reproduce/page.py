"""Each section's figures as JSON, and the page that sets out whichever of them are stored."""

import json
import os
import platform
import re
from pathlib import Path

import jinja2

from experiments.reproduce.bench import Bench, Figures
from experiments.reproduce.plots import CHANNELS
from experiments.reproduce.settings import SECTIONS
from rnp_envs.assessment.wording import number
from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.errors import InputError
from rnp_envs.files import replacing
from rnp_envs.text import printable

_CPU_INFO = Path("/proc/cpuinfo")


def store(bench: Bench, name: str, figures: Figures, command: str) -> None:
    """Six digits are kept, so that the files stay small."""
    text = json.dumps({"command": command, "hardware": _hardware(bench), **figures}, allow_nan=False)
    rounded = json.loads(text, parse_float=lambda digits: float(f"{float(digits):.6g}"))
    with replacing(bench.results / f"{name}.json") as draft:
        draft.write_text(json.dumps(rounded) + "\n", encoding="utf-8")


def write(bench: Bench) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"number": number, "percent": _percent, "text": _text}
    environment.globals |= {"CHANNELS": CHANNELS, "RULES": ALL_RULES}
    stored = {path.stem: _read(path) for path in bench.results.glob("*.json")}
    unmeasured = [name for name in SECTIONS if name not in stored and name != "bundle"]
    template = environment.get_template("results.md")
    try:
        text = template.render(stored=stored, unmeasured=unmeasured, recipes=bench.settings.bundle)
    except jinja2.UndefinedError as error:
        raise InputError(f"a file in {bench.results} lacks a figure ({error}); measure its section again") from None
    with replacing(page := bench.out / "results.md") as draft:
        draft.write_text(re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n", encoding="utf-8")
    return page


def _read(path: Path) -> Figures:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}); delete it, or measure its section again") from None


def _hardware(bench: Bench) -> str:
    model = _CPU_INFO.exists() and re.search(r"model name\s*: (.+)", _CPU_INFO.read_text(encoding="utf-8"))
    cores = bench.settings.jobs or os.cpu_count()
    name = model[1] if model else platform.machine()
    return f"{name}, 1 core" if cores == 1 else f"{name}, {cores} cores"


def _percent(share: float | None, digits: int = 0) -> str:
    """Only all is shown as 100%."""
    if share is None:
        return "-"
    return f"{min(share, 1 - 10 ** -(digits + 2)) if share < 1 else share:.{digits}%}"


def _text(value: object) -> str:
    """Users' text, with all that Markdown would act on escaped."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(str(value)))
