"""A `student` fixture that keeps each call, and makes it of the model solution too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.assignment.full import FullAssignment
from autograder.sandbox.process import Confinement, Worker
from autograder.sandbox.remote import RemoteStudent
from autograder.sandbox.values import value_text
from scenelab.checking import probes
from scenelab.checking.faults import StudentFault
from scenelab.checking.student import Probe


@dataclass
class Call:
    """All as text, since the arrays can be large."""

    what: str
    inputs: list[str]
    expected: str = ""
    actual: str = ""
    traceback: str = ""
    printed: str = ""


class WitnessedStudent(RemoteStudent):
    """`calls` has a list for each check, in the order in which they ran."""

    def __init__(
        self,
        folder: Path,
        assignment: FullAssignment,
        stage: Path,
        confinement: Confinement,
        *,
        model: Path,
        calls: list[list[Call]],
    ) -> None:
        super().__init__(folder, assignment, stage, confinement)
        self._model = RemoteStudent(model, assignment, stage.with_name("model"), confinement)
        self._calls, self._traceback = calls, ""
        self._last_worker: Worker | None = None

    def begin(self, task_id: str, *, hidden_data: bool = False) -> None:
        self._calls.append([])
        self._model.begin(task_id, hidden_data=hidden_data)
        super().begin(task_id, hidden_data=hidden_data)

    def _run(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
        function, *inputs = args
        what = function if probe is probes.call else f"{function}, through {probe.__name__}"
        named = (f"{name} = {value_text(value)}" for name, value in kwargs.items())
        self._calls[-1].append(call := Call(what, [*map(value_text, inputs), *named]))
        try:
            call.expected = value_text(self._model.probe(probe, *args, **kwargs))
        except StudentFault as fault:
            call.expected = str(fault)
        self._traceback = ""
        try:
            call.actual = value_text(result := super()._run(probe, *args, **kwargs))
            return result
        except StudentFault as fault:
            call.actual, call.traceback = str(fault), self._traceback
            raise
        finally:
            call.printed = self._last_worker.take_output() if self._last_worker else ""

    def _worker_for_turn(self) -> Worker:
        self._last_worker = super()._worker_for_turn()
        return self._last_worker

    def _fault_in(self, reply: Any) -> StudentFault:
        self._traceback = str(reply.get("traceback", "")) if isinstance(reply, dict) else ""
        return super()._fault_in(reply)

    def close(self) -> None:
        self._model.close()
        super().close()
