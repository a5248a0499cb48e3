"""Outcomes of checks, as text for a student."""

import textwrap
from collections.abc import Iterable, Sequence

from scenelab.assignment import Task
from scenelab.checking.diagnosis import diagnoses
from scenelab.checking.importing import PUBLIC_PACKAGE
from scenelab.checking.runner import Outcome, Suite, run_checks
from scenelab.checking.student import LocalStudent
from scenelab.workspace.folder import Workspace


def failure_messages(outcomes: Iterable[Outcome]) -> list[str]:
    return [str(diagnosis) for diagnosis in diagnoses(outcomes)]


class PublicResults:
    """The public checks of some tasks, run on the code now in a workspace."""

    def __init__(
        self, workspace: Workspace, tasks: Sequence[Task], student: LocalStudent | None = None
    ) -> None:
        student = student or LocalStudent(workspace.folder, workspace.assignment)
        suite = Suite(PUBLIC_PACKAGE, workspace.checks)
        outcomes = run_checks([suite], tasks, student) if tasks else []
        self._outcomes = {task: [o for o in outcomes if o.task == task.id] for task in tasks}
        self.first_error = next((outcome.error for outcome in outcomes if outcome.error), None)
        self.unfinished = [task for task in tasks if not self._all(task, "passed")]

    def _all(self, task: Task, status: str) -> bool:
        return all(outcome.status == status for outcome in self._outcomes[task])

    def state(self, task: Task) -> str:
        outcomes = self._outcomes[task]
        if self._all(task, "not_started"):
            return "not started"
        if self._all(task, "not_graded"):
            return "cannot be checked here"
        if self._all(task, "passed"):
            return f"all {len(outcomes)} checks pass"
        return f"{sum(o.status == 'passed' for o in outcomes)} of {len(outcomes)} checks pass"

    def overview(self) -> str:
        """The table, and then what is wrong in the tasks that have been started."""
        started = [task for task in self.unfinished if not self._all(task, "not_started")]
        return f"{self.table()}\n\n{self.details(started)}" if started else self.table()

    def details(self, tasks: Sequence[Task] = ()) -> str:
        lines = []
        for task in tasks or self._outcomes:
            outcomes = self._outcomes[task]
            lines.append(f"{task.id}: {self.state(task)}")
            if not self._all(task, "not_started"):
                lines += [textwrap.indent(message, "  ") for message in failure_messages(outcomes)]
        return "\n".join(lines)

    def table(self) -> str:
        rows = [f"{'Notebook':<20}{'Task':<26}Public checks"]
        for task in self._outcomes:
            name = task.id + (" (bonus)" if task.bonus else "")
            rows.append(f"{task.notebook:<20}{name:<26}{self.state(task)}")
        return "\n".join(rows)

    def next_step(self) -> str:
        if not self.unfinished:
            which = f" of {next(iter(self._outcomes)).id}" if len(self._outcomes) == 1 else ""
            return f"Every public check{which} passes."
        task = min(self.unfinished, key=lambda task: task.bonus)
        return next_step(task, "write" if self._all(task, "not_started") else "fix")


def next_step(task: Task, verb: str) -> str:
    functions = ", ".join(task.functions)
    return f"Next: {verb} {functions} in student_code/{task.module}.py (task {task.id})."
