"""Threads and progress bars."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import ThreadpoolController

from data_scripts.progress import progress_bar as progress_bar  # student code imports it here


def core_count() -> int:
    """The cores this process may use; OMP_NUM_THREADS lowers it, as for NumPy."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(asked))) if asked.isdigit() else cores


def map_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], *, unit: str = "it"
) -> list[R]:
    """``[function(item) for item in items]`` on every core, with progress."""
    items = list(items)
    threads = min(core_count(), len(items))
    if threads <= 1:
        return [function(item) for item in progress_bar(items, unit=unit)]
    # Each thread's matrix products stay on that thread, or the pools would multiply.
    # OpenMP keeps that setting per thread and other libraries per process, so set both.
    pools = ThreadpoolController()
    with pools.limit(limits=1):
        executor = ThreadPoolExecutor(threads, initializer=lambda: pools.limit(limits=1))
        try:
            return list(progress_bar(executor.map(function, items), total=len(items), unit=unit))
        finally:
            executor.shutdown(cancel_futures=True)


def stack_rows[T](
    function: Callable[[T], np.ndarray], items: Iterable[T], *, unit: str = "image"
) -> np.ndarray:
    """``np.array(map_threads(function, items))`` as float32, without a second copy in memory."""
    items = list(items)
    first = np.asarray(function(items[0]))
    rows = np.empty((len(items), *first.shape), np.float32)

    def fill(i: int) -> None:
        rows[i] = function(items[i]) if i else first

    map_threads(fill, range(len(items)), unit=unit)
    return rows
