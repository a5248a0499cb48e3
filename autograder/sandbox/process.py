"""One worker process: start it, exchange messages with it, and hold it to its limits."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.files import AUTOGRADER, STUDENT_SIDE
from autograder.sandbox import bubblewrap
from autograder.sandbox.kernels import compiled_kernels, make_readable
from autograder.sandbox.meter import Meter
from autograder.settings import Limits
from autograder.worker import wire
from autograder.worker.serve import READY
from scenelab.checks.faults import StudentFault
from scenelab.errors import ScenelabError

MB = 2**20
_POLL_SECONDS = 0.1
_START_SECONDS = 120
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMBA", "OPENCV_FOR_THREADS")


# "user" is for a container in which the grader is root and bubblewrap cannot run: the worker
# becomes an unprivileged user, and file permissions keep it from the rest.
Isolation = Literal["bubblewrap", "user", "none"]


class Confinement(NamedTuple):
    isolation: Isolation
    limits: Limits
    private: Sequence[Path] = ()  # folders to hide, wherever they are
    preload_torch: bool = False


class Worker:
    """`stage` holds the folders submission/ and inputs/, which are all that the worker is given."""

    def __init__(self, stage: Path, confinement: Confinement) -> None:
        self._limits, self._sandboxed = confinement.limits, confinement.isolation == "bubblewrap"
        shared = {name: stage / name for name in ("submission", "inputs")}
        shared["kernels"] = compiled_kernels()
        if self._sandboxed:
            prefix = bubblewrap.command(shared, confinement.private, self._limits.disk_mb * MB)
            shared = {name: bubblewrap.SHARED / name for name in shared}
            programs, scratch = bubblewrap.SHARED, bubblewrap.SCRATCH
        else:
            prefix, programs = [], Path(tempfile.mkdtemp(dir=stage))
            shutil.copytree(AUTOGRADER / "worker", programs / bubblewrap.WORKER_PACKAGE)
            shared["kernels"] = shutil.copytree(shared["kernels"], programs / "kernels")
            make_readable(programs)
            (scratch := programs / "scratch").mkdir()
        self.inputs = shared["inputs"]  # as the worker sees it
        options = {
            "submission": str(shared["submission"]),
            "kernels": str(shared["kernels"]),
            "scratch": str(scratch),
            "limits": None if confinement.isolation == "none" else self._hard_limits(),
            "preload": ["torch"] * confinement.preload_torch if self._sandboxed else None,
        }
        self._process = subprocess.Popen(
            [
                *prefix,
                sys.executable,
                "-BPsu",
                "-m",
                bubblewrap.WORKER_PACKAGE,
                json.dumps(options),
            ],
            env=self._environment(scratch, programs),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._meter = Meter(self._process.pid)
        self._processes = self._meter.processes()  # as last seen: each look reads all of /proc
        self._output_bytes, self._last_output = 0, b""
        self._drainer = threading.Thread(target=self._drain_output, daemon=True)
        self._drainer.start()
        self.seconds_used = 0.0
        if not self._becomes_ready(b"", _START_SECONDS):
            self.stop()
            reason = self._last_output.decode(errors="replace")
            raise ScenelabError(f"The grading worker did not start.\n{reason}")
        self._own_processes = len(self._processes)

    def _hard_limits(self) -> dict[str, int | None]:
        return {
            "memory": self._limits.memory_mb * MB,
            "disk": self._limits.disk_mb * MB,
            # An id that no account has, and that a container's usual 65,536 include.
            "user": 61_184 + secrets.randbelow(4_000) if os.geteuid() == 0 else None,
        }

    def _environment(self, scratch: Path, programs: Path) -> dict[str, str]:
        search = [STUDENT_SIDE[0].parent, programs, *bubblewrap.library_folders()]
        variables = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
        variables |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
        variables |= {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join(map(str, search)),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "USER": "student",
            "NUMBA_CACHE_DIR": str(scratch / "numba"),
            "MPLBACKEND": "Agg",
            "LOKY_MAX_CPU_COUNT": "1",
            "HF_HUB_OFFLINE": "1",
        }
        if os.name == "nt":  # which needs these to load libraries
            variables |= {name: os.environ[name] for name in ("SYSTEMROOT", "PATH")}
        return variables

    def _drain_output(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), 65536):
                self._output_bytes += len(chunk)
                self._last_output = (self._last_output + chunk)[-2000:]

    def _becomes_ready(self, request: bytes, seconds: float) -> bool:
        try:
            reply = self._exchange(request, seconds)
        except StudentFault:
            return False
        self._output_bytes = 0
        return isinstance(reply, str) and reply == READY

    def refresh(self) -> bool:
        """Get a clean process and scratch folder for the next task, if this worker can."""
        return self._sandboxed and self._becomes_ready(wire.encode(None), 10)

    def leftover_processes(self) -> int:
        return max(0, len(self._meter.processes()) - self._own_processes)

    def ask(self, request: Any, seconds: float) -> Any:
        """The reply to a request. After a `StudentFault` from here, the worker is spent."""
        return self._exchange(wire.encode(request), seconds)

    def _exchange(self, request: bytes, seconds: float) -> Any:
        reply: Future[Any] = Future()
        self._meter.seconds_since_last_reading(self._processes)
        threading.Thread(target=self._talk, args=(request, reply), daemon=True).start()
        self.seconds_used = 0.0
        while True:
            ended = self._process.poll() is not None
            done = wait([reply], _POLL_SECONDS).done
            self._processes = self._meter.processes()
            self.seconds_used += self._meter.seconds_since_last_reading(self._processes)
            self._enforce_limits(self._processes)
            if done and reply.exception() is None:
                return reply.result()
            if done and isinstance(reply.exception(), wire.WireError):
                raise StudentFault("error", "Your code wrote to the grader's own connection.")
            if done and not isinstance(reply.exception(), EOFError | OSError):
                raise ScenelabError(f"The grader could not read a reply: {reply.exception()!r}")
            if ended:
                raise StudentFault("error", _describe_exit(self._process.returncode))
            if self.seconds_used > seconds:
                raise StudentFault("timed_out", "")
            if done:  # the connection is closed, and the process is about to end
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_POLL_SECONDS)

    def _talk(self, request: bytes, reply: Future[Any]) -> None:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            reply.set_result(wire.receive(self._process.stdout))
        except Exception as error:
            reply.set_exception(error)

    def _enforce_limits(self, processes: list[Any]) -> None:
        limits = self._limits
        if self._output_bytes > limits.output_mb * MB:
            raise StudentFault(
                "error", f"Your code printed over {limits.output_mb:g} MB of output."
            )
        if len(processes) > limits.processes:
            raise StudentFault("error", f"Your code started over {limits.processes} processes.")
        if self._meter.uses_more_memory_than(limits.memory_mb * MB, processes):
            raise StudentFault("error", f"Your code used over {limits.memory_mb} MB of memory.")

    def stop(self) -> None:
        self._meter.kill_all()
        self._process.wait()
        self._drainer.join(1)
        if not self._drainer.is_alive():  # or an escaped child holds the pipes, and closing blocks
            for stream in (self._process.stdin, self._process.stdout):
                with suppress(OSError):
                    stream.close()  # type: ignore[union-attr]


def _describe_exit(status: int) -> str:
    number = -status if status < 0 else status - 128
    if number in signal.valid_signals():
        return f"Your code crashed Python: {signal.strsignal(number)}."
    return "Your code ended the Python process instead of returning. Does it call os._exit?"
