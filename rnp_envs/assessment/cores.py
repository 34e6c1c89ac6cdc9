"""Spread work over the cores. The results never depend on how many there are."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

_WORTH_A_POOL_S = 3.0  # the workers take about a second to start


def on_all_cores[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> list[Result]:
    """`function` of each item, in order, on `jobs` cores or on all of them.

    It starts in this process, and opens a pool only once the rest looks long enough to pay for one.
    """
    if multiprocessing.parent_process() is not None:  # a parallel sweep already fills the cores
        jobs = 1
    results: list[Result] = []
    started_s = time.process_time()
    for done, item in enumerate(items, start=1):
        results.append(function(item))
        rest_s = (time.process_time() - started_s) / done * (len(items) - done)
        if rest_s > _WORTH_A_POOL_S:
            return [*results, *stream(function, items[done:], jobs)]
    return results


def stream[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`function` of each item, in order and as the results come, from workers with one thread each."""
    from joblib import Parallel, delayed, parallel_config  # slow to import

    with parallel_config("loky", inner_max_num_threads=1, initializer=_follow_parent, initargs=(os.getpid(),)):
        pool = Parallel(jobs or -1, return_as="generator", max_nbytes=None)
    yield from pool(delayed(function)(item) for item in items)


def _follow_parent(parent_pid: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
