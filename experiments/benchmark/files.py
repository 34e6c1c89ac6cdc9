"""How long files take to read, on made-up ones of the real ones' formats and sizes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from experiments.benchmark.meters import Work, cost
from experiments.benchmark.settings import BenchmarkSettings
from experiments.benchmark.tables import Readings
from rnp_envs import load_procedure
from rnp_envs.procedures.obstacle_file import read_obstacles
from rnp_envs.procedures.obstacles import assess_obstacles

_ARINC_LINES = 400_000  # the FAA's file for the whole country
_OBSTACLES = 100_000
_AIRPORT_LINES = 40


def reading(settings: BenchmarkSettings) -> Readings:
    table = []
    cases = (
        ("ARINC 424, one approach", arinc_lines, _ARINC_LINES, _reading_an_approach),
        ("Obstacles, FAA's format", obstacle_lines, _OBSTACLES, _assessing_obstacles),
        ("Obstacles, CSV", _csv_lines, _OBSTACLES, _assessing_obstacles),
    )
    with TemporaryDirectory() as scratch:
        for name, lines, most, prepare in cases:
            count = settings.scaled(most)
            with (path := Path(scratch, "made-up")).open("w", encoding="ascii") as file:
                file.writelines(lines(count))
            cpu_s, _, added_mb = cost(prepare, path)
            size_mb = path.stat().st_size / 1e6
            table.append({"file": name, "lines": count, "MB": size_mb, "CPU s": cpu_s, "peak MB added": added_mb})
    return table


def arinc_lines(count: int) -> Iterator[str]:
    """One line in ten is an en-route waypoint. The rest are airports, of which the last is ZZZZ, with approach R36."""
    airports = max(round(0.9 * count / _AIRPORT_LINES), 1)
    for number in range(count - airports * _AIRPORT_LINES):
        yield _record({5: "EAENRT", 14: f"{number:05X}", 20: "K10", 33: _position(number % 50)})
    for number in range(1, airports + 1):
        airport = {7: "ZZZZ" if number == airports else f"{number:04X}"}
        yield from (_record(airport | columns) for columns in _airport())


def obstacle_lines(count: int) -> Iterator[str]:
    """Towers in a square of two degrees around the bundled approach to Charleston."""
    for number, (north, west) in enumerate(np.random.default_rng(0).integers(7200, size=(count, 2)).tolist()):
        latitude = f"{32 + north // 3600} {north // 60 % 60:02} {north % 60:02}.00N"
        longitude = f"{79 + west // 3600:03} {west // 60 % 60:02} {west % 60:02}.00W"
        yield f"99-{number:06} O US XX {'NOWHERE':17}{latitude} {longitude} {'TOWER':18} 1 00100 00150 D 2 C N\n"


def _csv_lines(count: int) -> Iterator[str]:
    yield "name,lat_deg,lon_deg,top_ft\n"
    for number, (north_deg, west_deg) in enumerate(np.random.default_rng(0).uniform(0, 2, (count - 1, 2)).tolist()):
        yield f"tower {number},{32 + north_deg:.6f},{-79 - west_deg:.6f},150\n"


def _airport() -> list[dict[int, str]]:
    leg = {13: "FR36", 20: "R", 35: "K1PC0"}
    fix = {20: "K10"}
    records = [
        {13: "A", 22: "0", 33: _position(16), 52: "E0000"},
        fix | {13: "CINTER", 33: _position(5)},
        fix | {13: "CFINAL", 33: _position(10)},
        leg | {27: "010INTER", 43: "I", 48: "IF", 83: "+ 03000"},
        leg | {27: "020FINAL", 43: "F", 48: "TF", 83: "+ 01700"},
        leg | {27: "030RW36", 37: "PG", 43: "M", 48: "TF", 85: "00150", 103: "-300"},
        {13: "GRW36", 22: "0090003600", 33: _position(15), 67: "00100000050150"},
    ]
    spare = range(_AIRPORT_LINES - len(records))
    return records + [fix | {13: f"CFIX{number:02}", 33: _position(number)} for number in spare]


def _position(minutes_north: int) -> str:
    return f"N40{minutes_north:02}0000W100000000"


def _record(columns: dict[int, str]) -> str:
    """A line with each text at its column, counted from 1."""
    line = "SUSAP     K1".ljust(123) + "000012401\n"
    for column, text in columns.items():
        line = line[: column - 1] + text + line[column - 1 + len(text) :]
    return line


def _reading_an_approach(path: Path) -> Work:
    return partial(load_procedure, path, "ZZZZ", "R36")


def _assessing_obstacles(path: Path) -> Work:
    procedure = load_procedure("kchs-h33z")
    return lambda: assess_obstacles(procedure, read_obstacles(path))
