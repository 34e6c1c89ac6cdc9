"""How time and memory are measured."""

import io
import math
import multiprocessing
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Work = Callable[[], object]
Clock = Callable[[], float]


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float  # of the whole process
    added_mb: float  # to the peak, by the work


def timed[Result](work: Callable[[], Result], clock: Clock = time.process_time) -> tuple[float, Result]:
    """The seconds that `work` takes, and its result. What it prints is dropped."""
    with redirect_stdout(io.StringIO()):
        start_s = clock()
        result = work()
        return clock() - start_s, result


def median_seconds[Key](works: Mapping[Key, Work], rounds: int, clock: Clock = time.process_time) -> dict[Key, float]:
    """The works take turns, so that a busy spell slows them all alike."""
    seconds = [{key: timed(work, clock)[0] for key, work in works.items()} for _ in range(rounds)]
    return {key: median(each[key] for each in seconds) for key in works}


def cost(prepare: Callable[..., Work], *arguments: Any) -> Cost:
    """What the work that `prepare(*arguments)` returns takes, in a process that has done nothing else."""
    return in_new_process(_cost, prepare, *arguments)


def in_new_process[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_mb() -> float:
    """This process's most resident memory so far; NaN except on Linux. `getrusage` would count the parent's too."""
    status = Path("/proc/self/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return int(found[1]) * 1024 / 1e6 if found else math.nan


def _cost(prepare: Callable[..., Work], *arguments: Any) -> Cost:
    work = prepare(*arguments)
    before_mb = peak_mb()
    return Cost(timed(work)[0], peak_mb(), peak_mb() - before_mb)
