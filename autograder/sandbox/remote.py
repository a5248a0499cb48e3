"""The `student` fixture under grading: a proxy to a worker."""

import builtins
import errno
import os
import time
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from autograder.assignment.full import FullAssignment
from autograder.cache import make_readable
from autograder.release.build import public_files
from autograder.sandbox.process import PAST_THE_DEADLINE, Confinement, Worker, WorkerLost
from scenelab.checking.conditions import PROMISED_LIBRARIES, out_of_time
from scenelab.checking.faults import MAX_TEXT, OWN_KINDS, StudentFault, fault_from
from scenelab.checking.meter import slowness
from scenelab.checking.student import Probe, Student, replace_paths
from scenelab.errors import ScenelabError
from scenelab.workspace.files import contents, write_files
from scenelab.workspace.work import work_in

_ATTEMPTS = 3  # at one call, while something outside keeps ending the worker
_MOST_DEATHS = 3  # of the worker in one function, after which that is not called again
_TIME_AFTER_A_TIME_OUT = 1 / 3  # of the limit, for the checks that remain


class _Turn(NamedTuple):
    """A stretch of work that has a process and a time limit of its own."""

    task_id: str
    hidden_data: bool
    borrowed_by: str | None = None


class RemoteStudent(Student):
    def __init__(
        self, folder: Path, assignment: FullAssignment, stage: Path, confinement: Confinement
    ) -> None:
        super().__init__(folder, assignment)
        self._public_files = public_files(assignment)
        self._stage = stage
        self._confinement, self._limits = confinement, confinement.limits
        self._worker: Worker | None = None
        self._turn = self._worker_turn = _Turn("", False)
        self._seconds_used: dict[_Turn, float] = defaultdict(float)
        self._deaths: dict[tuple[object, ...], list[StudentFault]] = defaultdict(list)
        self._unwritten: dict[str, StudentFault] = {}
        self._has_returned: set[str] = set()
        self._input_names: dict[Path, str] = {}
        self._file_names: set[str] = set()
        self._has_seen_hidden_data = False
        self.notes: dict[str, list[str]] = defaultdict(list)

    def begin(self, task_id: str, *, hidden_data: bool = False) -> None:
        self._turn = _Turn(task_id, hidden_data)
        super().begin(task_id, hidden_data=hidden_data)
        if hidden_data and task_id in self._unwritten:  # spares preparing the hidden data
            raise self._unwritten[task_id]

    def borrow(self, task_id: str, probe: Probe, *args: Any) -> Any:
        own_turn = self._turn
        self._turn = _Turn(task_id, own_turn.hidden_data, own_turn.task_id)
        try:
            return super().borrow(task_id, probe, *args)
        finally:
            self._turn = own_turn

    def _run(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
        """After a crash or a time-out, the next call gets a new worker."""
        if not probe.__module__.startswith("scenelab."):
            raise ScenelabError(
                f"Move the probe {probe.__name__} to checks/, where workers see it."
            )
        turn, deaths = self._turn, self._deaths[self.function, self.concessions]
        is_hopeless = not turn.hidden_data or self.function not in self._has_returned
        if len(deaths) >= (1 if turn.borrowed_by else _MOST_DEATHS) and is_hopeless:
            raise deaths[-1]
        self._has_seen_hidden_data |= turn.hidden_data
        try:
            reply = self._ask_until_answered(probe, {"args": args, "kwargs": kwargs})
            if isinstance(reply, dict) and "value" in reply:
                self._has_returned.add(self.function)
                self._unwritten.pop(turn.task_id, None)
                return reply["value"]
            fault = self._fault_in(reply)
        except StudentFault as fatal:
            if fatal.status == "timed_out":
                fatal.args = (out_of_time(self._time_limit()),)
                self._seconds_used[turn] = self._time_limit() * (1 - _TIME_AFTER_A_TIME_OUT)
            self._stop_worker()
            deaths.append(fatal)
            raise
        if fault.status == "not_started" and self._has_returned.isdisjoint(
            self.assignment.declared_tasks[turn.task_id].functions
        ):
            self._unwritten[turn.task_id] = fault
        raise fault

    def _ask_until_answered(self, probe: Probe, arguments: dict[str, Any]) -> Any:
        for _ in range(_ATTEMPTS - 1):
            with suppress(WorkerLost):
                return self._ask(probe, arguments)
        return self._ask(probe, arguments)

    def _ask(self, probe: Probe, arguments: dict[str, Any]) -> Any:
        if time.monotonic() > self._confinement.deadline:
            raise ScenelabError(PAST_THE_DEADLINE)
        try:
            worker = self._worker_for_turn()
            request = {
                "task": self._turn.task_id,
                "module": probe.__module__,
                "probe": probe.__name__,
            }
            request |= replace_paths(arguments, lambda path: str(worker.inputs / self._share(path)))
            reply = worker.ask(request, self._time_limit() - self._seconds_used[self._turn])
        except ScenelabError:
            self._stop_worker()
            raise
        self._seconds_used[self._turn] += worker.seconds_used
        return reply

    def close(self) -> None:
        self._note_leftovers()
        self._stop_worker()

    def seconds_on_hidden_data(self, task_id: str) -> float:
        """As on the machine that time limits are set for."""
        return self._seconds_used[_Turn(task_id, hidden_data=True)] / slowness()

    def _time_limit(self) -> float:
        task, limits = self.assignment.declared_tasks[self._turn.task_id], self._limits
        on_data = limits.accuracy_seconds.get(task.id, task.seconds)
        return slowness() * (on_data if self._turn.hidden_data else limits.check_seconds)

    def _worker_for_turn(self) -> Worker:
        if self._worker and self._worker_turn != self._turn:
            self._note_leftovers()
            if not self._worker.refresh():
                self._stop_worker()
        if self._worker is None:
            if not (self._stage / "inputs").is_dir():
                self._lay_out_stage()
            self._worker = Worker(self._stage, self._confinement)
        self._worker_turn = self._turn
        return self._worker

    def _lay_out_stage(self) -> None:
        work = work_in(self.folder, self.assignment)
        if not work.has_code:
            raise StudentFault("not_started", "The submission holds no student_code.")
        write_files(self._stage / "submission", contents(work.code))
        write_files(self._stage / "release", self._public_files)
        self._file_names = set(work.code)
        (self._stage / "inputs").mkdir()
        make_readable(self._stage)

    def _share(self, path: Path) -> str:
        """Put a file among the worker's inputs, under a name that says nothing."""
        if path not in self._input_names:
            name = self._input_names[path] = f"{len(self._input_names):06d}{path.suffix}"
            path.chmod(0o644)
            os.link(path, self._stage / "inputs" / name)
        return self._input_names[path]

    def _note_leftovers(self) -> None:
        if self._worker and self._worker.leftover_processes():
            note = "Your code left other processes running; the grader stopped them."
            if note not in self.notes[self._worker_turn.task_id]:
                self.notes[self._worker_turn.task_id].append(note)

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def _fault_in(self, reply: Any) -> StudentFault:
        """The fault that a worker reports. Its words are the student's, so none is trusted."""
        try:
            kind, text, file, line = (
                reply["error"][key] for key in ("kind", "text", "file", "line")
            )
            text = "".join(c if c.isprintable() or c == "\n" else " " for c in text[:MAX_TEXT])
            if kind not in OWN_KINDS and not issubclass(getattr(builtins, kind), BaseException):
                raise TypeError
            if file not in self._file_names or not (line.isdecimal() and len(line) < 6):
                file = line = ""
        except (TypeError, KeyError, IndexError, AttributeError) as error:
            raise StudentFault(
                "error", "Your code wrote to the grader's own connection."
            ) from error
        for library in PROMISED_LIBRARIES:
            if text == f"No module named {library!r}" and find_spec(library) is None:
                raise ScenelabError(
                    f"The submission uses {library}; install it for the grader, "
                    "as `python3 run.py install` does."
                )
        disk_full = text.startswith((f"[Errno {errno.ENOSPC}]", f"[Errno {errno.EFBIG}]"))
        if disk_full and self._confinement.isolation != "bubblewrap":
            raise ScenelabError("The grader's disk is full.")
        if kind == "ForbiddenCall":
            text = (
                text
                if text in self.assignment.declared_tasks[self._turn.task_id].forbidden
                else "a forbidden function"
            )
        elif disk_full:
            text = f"it wrote over {self._limits.disk_mb} MB to disk."
        elif self._has_seen_hidden_data:
            text = "" if kind == "BadReturn" else "(its message is withheld on hidden data)"
        return fault_from(kind, text, file, line)
