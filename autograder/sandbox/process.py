"""One worker process: start it, exchange messages with it, and hold it to its limits."""

import json
import math
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.assignment.settings import Limits
from autograder.cache import make_readable
from autograder.files import AUTOGRADER
from autograder.sandbox import bubblewrap
from autograder.sandbox.kernels import compiled_kernels
from autograder.worker import wire
from autograder.worker.serve import READY
from scenelab.checking import conditions
from scenelab.checking.faults import StudentFault
from scenelab.checking.meter import Meter
from scenelab.errors import ScenelabError
from scenelab.workspace.work import MB

_POLL_SECONDS = 0.1
_START_SECONDS = 120
_KEPT_OUTPUT = 8_000  # bytes
PAST_THE_DEADLINE = "The time for grading the whole submission ran out first."
_SENT_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")  # no mistake in code raises these


# "user" is for a container in which the grader is root and bubblewrap cannot run: the worker
# becomes an unprivileged user, and file permissions keep it from the rest.
Isolation = Literal["bubblewrap", "user", "none"]


class Confinement(NamedTuple):
    isolation: Isolation
    limits: Limits
    private: Sequence[Path] = ()  # folders to hide, wherever they are
    libraries: Sequence[str] = ()  # to load before any time is charged
    deadline: float = math.inf  # by time.monotonic(), for the whole submission


class WorkerLost(ScenelabError):
    """Something outside ended the worker, as the system does when it runs out of memory."""


class Worker:
    """`stage` holds the folders submission/, release/ and inputs/: all that the worker is given."""

    def __init__(self, stage: Path, confinement: Confinement) -> None:
        self._limits, self._sandboxed = confinement.limits, confinement.isolation == "bubblewrap"
        self._deadline = confinement.deadline
        shared = {name: stage / name for name in ("submission", "release", "inputs")}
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
            "release": str(shared["release"]),
            "kernels": str(shared["kernels"]),
            "scratch": str(scratch),
            "limits": None if confinement.isolation == "none" else self._hard_limits(),
            "libraries": confinement.libraries,
            "is_sandboxed": self._sandboxed,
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
            env=conditions.environment(scratch, programs)
            | {"NUMBA_CACHE_DIR": str(scratch / "numba")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._meter = Meter(self._process.pid)
        self._processes = self._meter.processes()  # as last seen
        self._output_bytes, self._last_output = 0, b""
        self._drainer = threading.Thread(target=self._drain_output, daemon=True)
        self._drainer.start()
        self.seconds_used = 0.0
        try:
            self._wait_until_ready(b"", _START_SECONDS)
        except (StudentFault, WorkerLost) as fault:
            status = self._process.poll()
            self.stop()
            how = f"It ended with status {status}." if status is not None else str(fault)
            how = how or f"It took over {_START_SECONDS} s."
            output = self.take_output()[-2000:]
            raise WorkerLost(f"The grading worker did not start. {how}\n{output}") from fault
        except BaseException:
            self.stop()
            raise
        self._own_programs = self._meter.count_of_programs()

    def _hard_limits(self) -> dict[str, int | None]:
        return {
            "memory": self._limits.memory_mb * MB,
            "disk": self._limits.disk_mb * MB,
            # An id that no account has, and that a container's usual 65,536 include.
            "user": 61_184 + secrets.randbelow(4_000) if os.geteuid() == 0 else None,
        }

    def _drain_output(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), 65536):
                self._output_bytes += len(chunk)
                self._last_output = (self._last_output + chunk)[-_KEPT_OUTPUT:]

    def take_output(self) -> str:
        """The end of what it has printed since this was last asked."""
        self._drainer.join(_POLL_SECONDS / 4)  # the pipe may hold a little more
        output, self._last_output = self._last_output, b""
        return output.decode(errors="replace")

    def _wait_until_ready(self, request: bytes, seconds: float) -> None:
        reply = self._exchange(request, seconds)
        self._output_bytes = 0
        if not (isinstance(reply, str) and reply == READY):
            raise WorkerLost("It did not say that it is ready.")

    def refresh(self) -> bool:
        """Get a clean process and scratch folder for the next task, if this worker can."""
        if not self._sandboxed:
            return False
        try:
            self._wait_until_ready(wire.encode(None), 10)
        except StudentFault, WorkerLost:
            return False
        return True

    def leftover_processes(self) -> int:
        return max(0, self._meter.count_of_programs() - self._own_programs)

    def ask(self, request: Any, seconds: float) -> Any:
        """The reply to a request. After an exception from here, the worker is spent."""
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
                raise _reason_for_exit(self._process.returncode)
            if time.monotonic() > self._deadline:
                raise ScenelabError(PAST_THE_DEADLINE)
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
            raise StudentFault("error", conditions.out_of_memory(limits.memory_mb))

    def stop(self) -> None:
        self._meter.kill_all()
        self._process.wait()
        self._drainer.join(1)
        if not self._drainer.is_alive():  # or an escaped child holds the pipes, and closing blocks
            for stream in (self._process.stdin, self._process.stdout):
                with suppress(OSError):
                    stream.close()  # type: ignore[union-attr]


def _reason_for_exit(status: int) -> Exception:
    number = conditions.signal_behind(status)
    if number and number in [getattr(signal, name, None) for name in _SENT_FROM_OUTSIDE]:
        return WorkerLost(
            f"The worker was ended from outside ({signal.strsignal(number)}). "
            "Is this machine short of memory?"
        )
    return StudentFault("error", conditions.ended_early(status))
