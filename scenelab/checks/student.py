"""The `student` fixture: a student's functions, as a check sees them."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from scenelab.checks import probes
from scenelab.checks.faults import StudentFault, describe, fault_from
from scenelab.tasks import TASK_OF_FUNCTION
from scenelab.workspace.loading import StudentCode

Probe = Callable[..., Any]


class Student(ABC):
    """``student.function(...)`` returns plain data or raises `StudentFault`.

    Pass image files as `Path` objects; the student's code receives them as text.
    """

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in TASK_OF_FUNCTION:
            raise AttributeError(name)
        return partial(self.probe, probes.call, name)

    @abstractmethod
    def probe(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
        """Run ``probe(code, *args, **kwargs)`` beside the student's code."""

    def begin(self, task_id: str, *, hidden_data: bool = False) -> None:  # noqa: B027
        """Hear which task the next check belongs to."""

    def borrow(self, task_id: str, probe: Probe, *args: Any) -> Any:
        """Probe another task's code. Its faults cost nothing here, and give None."""
        try:
            return self.probe(probe, *args)
        except StudentFault:
            return None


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

    def __init__(self, folder: Path) -> None:
        self._code = StudentCode(folder)
        self.first_error: BaseException | None = None

    def probe(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
        positional, named = copy.deepcopy(replace_paths([args, kwargs], str))
        try:
            return probes.plain(probe(self._code, *positional, **named))
        except (Exception, SystemExit) as error:
            if self.first_error is None and not isinstance(error, NotImplementedError):
                self.first_error = error
            raise fault_from(**describe(error, self._code.folder)) from error
