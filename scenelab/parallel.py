"""Threads and progress bars."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from data_scripts.progress import progress_bar as progress_bar  # student code imports it here
from scenelab.printing import PrintsInOrder

_busy_threads: set[int] = set()

# glibc hands each large block back to the system, and faults it in again for the next image, until
# it has once freed a larger one. This untouched block sets that bar at about its highest.
np.empty(31 * 2**20, np.uint8)


def core_count() -> int:
    """The cores this process may use; OMP_NUM_THREADS lowers it, as for NumPy."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(asked))) if asked.isdigit() else cores


@lru_cache(maxsize=1)
def _thread_pools(module_count: int) -> ThreadpoolController:
    """Finding the libraries' pools is slow, and only an import can bring another."""
    return ThreadpoolController()


def libraries_on_one_thread() -> AbstractContextManager[Any]:
    """For a while, a matrix product stays on the thread that asks for it."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@contextmanager
def _opencv_on_one_thread() -> Iterator[None]:
    """Its pool is its own, and spins in the kernel while it waits for work."""
    cv2: Any = sys.modules.get("cv2")
    if not hasattr(cv2, "setNumThreads") or (before := cv2.getNumThreads()) == 1:
        yield
        return
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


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
    prints: Any = PrintsInOrder(sys.stdout)

    def work(number: int) -> R:
        prints.begin(number)
        _busy_threads.add(threading.get_ident())
        try:
            return function(items[number])
        finally:
            _busy_threads.discard(threading.get_ident())

    is_outermost = threading.current_thread() is threading.main_thread()
    in_order = redirect_stdout(prints) if is_outermost else nullcontext()
    with libraries_on_one_thread(), _opencv_on_one_thread(), in_order:
        executor = ThreadPoolExecutor(threads, initializer=libraries_on_one_thread)
        results = []
        try:
            finished = executor.map(work, range(len(items)))
            for result in progress_bar(finished, total=len(items), unit=unit):
                results.append(result)
                prints.next_turn()
        except KeyboardInterrupt:
            executor.shutdown(wait=False, cancel_futures=True)
            _interrupt_busy_threads()
            raise
        finally:
            executor.shutdown(cancel_futures=True)
    return results


def outside_the_lock[R](function: Callable[..., R], *args: Any) -> R:
    """Call a library's function that holds Python's lock, and so would stall the other threads.

    Within `map_threads` it runs in a spare process, which ends after some idle seconds.
    """
    if threading.get_ident() not in _busy_threads:
        return function(*args)
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(core_count()).submit(function, *args).result()


def _interrupt_busy_threads() -> None:
    """Python interrupts its main thread alone, which would leave an endless loop running."""
    for thread in _busy_threads.copy():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)
        )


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
