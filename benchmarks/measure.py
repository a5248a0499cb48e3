"""Time functions and whole commands."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from scenelab.checking.meter import Meter


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak, of all its processes together
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def best_seconds(work: Callable[[], Any], repeats: int = 20) -> float:
    """The best of several runs, or of fewer once they have taken two seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*words: object, cwd: Path | None = None, check: bool = True) -> Cost:
    """Run Python, and sample its processes ten times a second."""
    start, peak = time.perf_counter(), 0
    cpu: dict[psutil.Process, float] = {}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(
            [sys.executable, *map(str, words)], cwd=cwd, stdout=output, stderr=errors
        )
        meter = Meter(process.pid)
        while process.poll() is None:
            resident = 0
            for member in meter.processes():
                with suppress(psutil.Error):
                    resident += member.memory_info().rss
                    cpu[member] = sum(member.cpu_times()[:2])
            peak = max(peak, resident)
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if check and process.returncode:
            raise RuntimeError(f"{words} failed:\n{errors.read()[-3000:]}")
        return Cost(seconds, sum(cpu.values()), peak / 2**20, output.read())


def scenelab(*words: object, cwd: Path | None = None, check: bool = True) -> Cost:
    return python("-P", "-m", "scenelab", *words, cwd=cwd, check=check)


def classic_baseline() -> Cost:
    return python("-P", Path(__file__).with_name("classic.py"))
