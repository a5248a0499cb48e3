"""Measure what a worker and its descendants use."""

import time
from contextlib import suppress
from functools import cache

import numpy as np
import psutil

_STANDARD_SECONDS = 0.02  # what the trial below takes on the machine that time limits are set for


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
        self._cpu: dict[psutil.Process, float] = {}
        self._read_at = time.monotonic()

    def processes(self) -> list[psutil.Process]:
        try:
            return [self._root, *self._root.children(recursive=True)]
        except psutil.Error:
            return []

    def seconds_since_last_reading(self, processes: list[psutil.Process]) -> float:
        working, queueing = 0.0, False
        for process in processes:
            with suppress(psutil.Error), process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                working += cpu - self._cpu.get(process, 0.0)
                self._cpu[process] = cpu
                queueing |= process.status() == psutil.STATUS_RUNNING
        now = time.monotonic()
        elapsed, self._read_at = now - self._read_at, now
        # A second at most, in case the grader itself was suspended.
        return working if queueing else max(working, min(elapsed, 1.0))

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
        for process in {*self.processes(), *self._cpu}:
            with suppress(psutil.Error):
                process.kill()
