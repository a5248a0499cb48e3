"""The `student` fixture: a student's functions, as a check sees them."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from scenelab.assignment import Assignment
from scenelab.checking import probes
from scenelab.checking.faults import StudentFault, describe, fault_from
from scenelab.checking.watching import refusing_forbidden_calls
from scenelab.workspace.loading import StudentCode, python_sources
from scenelab.workspace.work import PACKAGE

Probe = Callable[..., Any]


class Student(ABC):
    """``student.function(...)`` returns plain data or raises `StudentFault`.

    Pass image files as `Path` objects; the student's code receives them as text.
    """

    def __init__(self, folder: Path, assignment: Assignment) -> None:
        self.folder, self.assignment = folder, assignment
        self.task_id = ""
        self.function = ""  # the one that the running check called last
        self.concessions: tuple[str, ...] = ()  # see `roles.or_else_with`

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in self.assignment.task_of_function:
            raise AttributeError(f"no task lists a function called {name!r}")
        return partial(self.probe, probes.call, name)

    def probe(self, probe: Probe, function: str, *args: Any, **kwargs: Any) -> Any:
        """Run ``probe(code, function, *args, **kwargs)`` beside the student's code."""
        self.function = function
        return self._run(probe, function, *args, **kwargs)

    @abstractmethod
    def _run(self, probe: Probe, *args: Any, **kwargs: Any) -> Any: ...

    def begin(self, task_id: str, *, hidden_data: bool = False) -> None:
        """Hear which task the next check belongs to."""
        self.task_id, self.function = task_id, ""

    def definition_of(self, function: str) -> str:
        """The file and line, if they can be told without running anything."""
        if not (task := self.assignment.task_of_function.get(function)):
            return ""
        sources = python_sources(self.folder, self.assignment)
        header = f"(def|class) {function}\\b".encode()
        for path in (f"{PACKAGE}.py", f"{PACKAGE}/{task.module}.py"):
            lines = enumerate(sources.get(path, b"").splitlines(), 1)
            if found := [number for number, line in lines if re.match(header, line)]:
                return f"{path}, line {found[-1]}"
        return ""

    def borrow(self, task_id: str, probe: Probe, *args: Any) -> Any:
        """Probe another task's code. Its faults cost nothing here, and give None."""
        own = self.task_id, self.function
        self.task_id = task_id
        try:
            return self.probe(probe, *args)
        except StudentFault:
            return None
        finally:
            self.task_id, self.function = own


def replace_paths(value: Any, replace: Callable[[Path], str]) -> Any:
    if isinstance(value, Path):
        return replace(value)
    if isinstance(value, list | tuple):
        return [replace_paths(item, replace) for item in value]
    if isinstance(value, dict):
        return {key: replace_paths(item, replace) for key, item in value.items()}
    return value


class LocalStudent(Student):
    """A learner's own code, run in this process so that the debugger works."""

    def __init__(self, folder: Path, assignment: Assignment) -> None:
        super().__init__(folder, assignment)
        self._code = StudentCode(folder, assignment, may_change=False)

    def _run(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
        positional, named = copy.deepcopy(replace_paths([args, kwargs], str))
        task = self.assignment.declared_tasks.get(self.task_id)
        try:
            with refusing_forbidden_calls(self._code, task):
                return probes.plain(probe(self._code, *positional, **named))
        except (Exception, SystemExit) as error:
            raise fault_from(**describe(error, self._code.folder)) from error
