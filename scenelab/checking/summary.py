"""Outcomes of checks, as text for a student."""

import textwrap
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from scenelab.assignment import Task
from scenelab.checking.diagnosis import diagnoses
from scenelab.checking.importing import PUBLIC_PACKAGE
from scenelab.checking.runner import NEEDS_TORCH, Outcome, Suite, fetch_torch, run_checks
from scenelab.checking.student import LocalStudent
from scenelab.workspace.answers import ANSWERED, question_states
from scenelab.workspace.folder import Workspace
from scenelab.workspace.loans import loans
from scenelab.workspace.work import work_in


def failure_messages(outcomes: Iterable[Outcome]) -> list[str]:
    return [str(diagnosis) for diagnosis in diagnoses(outcomes)]


class PublicResults:
    """The public checks of some tasks, run on the code now in a workspace.

    The tasks in `known` are not checked again, and the others' outcomes are added to it.
    """

    def __init__(
        self,
        workspace: Workspace,
        tasks: Sequence[Task],
        student: LocalStudent | None = None,
        known: dict[Task, list[Outcome]] | None = None,
    ) -> None:
        student = student or LocalStudent(workspace.folder, workspace.assignment)
        known = {} if known is None else known
        new = [task for task in tasks if task not in known]
        if new and all(task.needs_torch for task in new):  # an overview downloads nothing
            fetch_torch()
        outcomes = (
            run_checks([Suite(PUBLIC_PACKAGE, workspace.checks)], new, student) if new else []
        )
        known |= {task: [o for o in outcomes if o.task == task.id] for task in new}
        self._outcomes = {task: known[task] for task in tasks}
        self._workspace = workspace
        self.first_error = next((outcome.error for outcome in outcomes if outcome.error), None)
        self.unfinished = [task for task in tasks if not self._all(task, "passed")]

    def _all(self, task: Task, status: str) -> bool:
        return all(outcome.status == status for outcome in self._outcomes[task])

    def state(self, task: Task) -> str:
        outcomes = self._outcomes[task]
        if self._all(task, "not_started"):
            return "not started"
        if self._all(task, "not_graded"):
            is_waiting = outcomes[0].message == NEEDS_TORCH
            return "needs PyTorch" if is_waiting else "cannot be checked here"
        if self._all(task, "passed"):
            return f"all {len(outcomes)} checks pass"
        return f"{sum(o.status == 'passed' for o in outcomes)} of {len(outcomes)} checks pass"

    def overview(self) -> str:
        """The table, and then what is wrong in the tasks that have been started."""
        started = [task for task in self.unfinished if not self._all(task, "not_started")]
        table = self.table(self._workspace.assignment.notebooks)
        return f"{table}\n\n{self.details(started)}" if started else table

    def details(self, tasks: Sequence[Task] = ()) -> str:
        lines = []
        for task in tasks or self._outcomes:
            outcomes = self._outcomes[task]
            lines.append(f"{task.id}: {self.state(task)}")
            if not self._all(task, "not_started"):
                lines += [textwrap.indent(message, "  ") for message in failure_messages(outcomes)]
        return "\n".join(lines)

    def table(self, notebooks: Collection[str]) -> str:
        """The tasks, with the questions of these notebooks as they are saved."""
        borrowed, items = loans(self._workspace), self._workspace.assignment.items
        states = self._question_states(notebooks)
        for task in self._outcomes:
            loan = "borrowed; your own: " if task.id in borrowed else ""
            states[task.id] = loan + self.state(task)
        rows = [f"{'Notebook':<20}{'Task or question':<26}State"]
        for item in (item for item in items.values() if item.id in states):
            name = item.id + (" (bonus)" if item.bonus else "")
            rows.append(f"{item.notebook:<20}{name:<26}{states[item.id]}")
        return "\n".join(rows)

    @cached_property
    def _saved_questions(self) -> dict[str, str]:
        assignment = self._workspace.assignment
        return question_states(work_in(self._workspace.folder, assignment).notebooks, assignment)

    def _question_states(self, notebooks: Collection[str]) -> dict[str, str]:
        states, assignment = self._saved_questions, self._workspace.assignment
        return {id_: s for id_, s in states.items() if assignment.items[id_].notebook in notebooks}

    def next_step(self, command: str = "scenelab", notebooks: Collection[str] = ()) -> str:
        """Required tasks come first, and then the open questions of `notebooks`."""
        if self.unfinished:
            task = min(self.unfinished, key=lambda task: task.bonus)
            return next_step(self._workspace, task, self._what_to_do(task), command)
        which = f" of {next(iter(self._outcomes)).id}" if len(self._outcomes) == 1 else ""
        done = f"Every public check{which} passes."
        states = self._question_states(notebooks) if notebooks else {}
        if waiting := [name for name, state in states.items() if state != ANSWERED]:
            return f"{done}\nNext: answer {', '.join(waiting[:5])}, and save the notebook."
        return done

    def _what_to_do(self, task: Task) -> str:
        """About the first function whose check fails."""
        first = next(outcome for outcome in self._outcomes[task] if outcome.status != "passed")
        if self._all(task, "not_started"):
            return f"write {', '.join(task.functions)}"
        verb = "write" if first.status == "not_started" else "fix"
        return f"{verb} {first.function or ', '.join(task.functions)}"


def next_step(workspace: Workspace, task: Task, action: str, command: str) -> str:
    """`command` is how the reader runs scenelab."""
    step = f"Next: {action} in student_code/{task.module}.py (task {task.id})."
    if workspace.is_self_study:
        return f"{step}\nFor a hint, run `{command} hint {task.id}`."
    return f"{step}\nThe docstring says what is needed, and the check says what is wrong."
