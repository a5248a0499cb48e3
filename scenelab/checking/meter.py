"""Measure what a process and its descendants use."""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil

_STANDARD_SECONDS = 0.02  # what the trial below takes on the machine that time limits are set for
_QUEUEING_SHARE = 0.01  # of time spent queueing is charged, so that every wait has an end
# Processes that multiprocessing and joblib keep for themselves after a pool is closed.
_POOL_HELPERS = ("resource_tracker", "multiprocessing.forkserver", "joblib.externals.loky")


@cache
def slowness() -> float:
    """How many times slower than the standard this machine is: 1 at least."""
    values = np.random.default_rng(0).random(200_000)

    def trial() -> float:
        start = time.thread_time()
        sum(i * i for i in range(200_000))
        np.sort(np.sin(values))
        return time.thread_time() - start

    return max(1.0, min(trial() for _ in range(3)) / _STANDARD_SECONDS)


class Meter:
    """Charges processor time and idle time, but never time spent queueing on a busy machine."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._seen: set[psutil.Process] = set()
        self._all_ids: list[int] = []
        self._family: list[psutil.Process] = []
        self._cpu_seconds = 0.0
        self._read_at = time.monotonic()

    def processes(self) -> list[psutil.Process]:
        """Finding descendants reads about every process, so it waits until one comes or goes.

        Windows gives a new process the id of one that has just ended, so there it cannot wait.
        """
        all_ids = psutil.pids()
        if all_ids != self._all_ids or sys.platform == "win32":
            self._all_ids, self._family = all_ids, []
            with suppress(psutil.Error):
                self._family = [self._root, *self._root.children(recursive=True)]
        return self._family

    def seconds_since_last_reading(self, processes: list[psutil.Process]) -> float:
        self._seen.update(processes)
        total = 0.0
        for process in processes:
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])  # with its children that have ended
        working = max(0.0, total - self._cpu_seconds)
        self._cpu_seconds += working
        now = time.monotonic()
        # More than the cores can have worked is a wrong report, such as Wine gives.
        working = min(working, 1 + (now - self._read_at) * (os.cpu_count() or 1))
        # A second at most, in case the grader itself was suspended.
        elapsed, self._read_at = min(now - self._read_at, 1.0), now
        queueing = any(map(_wants_to_run, processes)) if sys.platform == "linux" else working > 0
        return max(working, elapsed * _QUEUEING_SHARE if queueing else elapsed)

    def count_of_programs(self) -> int:
        """Processes that are alive, and are not a library's helpers."""
        count = 0
        for process in self.processes():
            with suppress(psutil.Error):
                command = " ".join(process.cmdline())  # empty once it has ended
                count += bool(command) and not any(name in command for name in _POOL_HELPERS)
        return count

    def uses_more_memory_than(self, limit: int, processes: list[psutil.Process]) -> bool:
        resident = proportional = 0
        for process in processes:
            with suppress(psutil.Error):
                resident += process.memory_info().rss
        if resident <= limit:
            return False
        for process in processes:  # slower, but counts pages that forks share only once
            with suppress(psutil.Error):
                try:
                    info = process.memory_full_info()
                    proportional += getattr(info, "pss", info.uss)
                except psutil.AccessDenied:
                    proportional += process.memory_info().rss
        return proportional > limit

    def kill_all(self) -> None:
        for process in {*self.processes(), *self._seen}:
            with suppress(psutil.Error):
                process.kill()


def _wants_to_run(process: psutil.Process) -> bool:
    """Whether any thread waits for a processor or the disk. psutil tells of the main one only."""
    with suppress(OSError):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(OSError):
                if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
    return False
