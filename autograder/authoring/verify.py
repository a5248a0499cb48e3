"""Prove that an assignment is fit to release and to grade."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from autograder.assignment.content import CHECKS, HIDDEN, REFERENCE
from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.settings import Settings
from autograder.assignment.versions import accuracy_rules, checks_version, solution_version
from autograder.authoring import parts
from autograder.authoring.catalogue import catalogue_file, entries, judge, solution_files
from autograder.authoring.leaks import leaks
from autograder.files import digest, read_note, write_note
from autograder.grading.grader import WhichChecks
from autograder.grading.jobs import Job, run_jobs
from autograder.grading.report import TaskResult
from autograder.release.stubs import stub_files
from scenelab.assignment import DECLARATIONS, Task
from scenelab.checking.runner import check_file
from scenelab.errors import ScenelabError
from scenelab.parallel import progress_bar

_PROVEN_FILE = ".verified.json"  # beside the content: the version of each task that has passed
_ABOUT_TRIVIAL = "It has no method, so make stricter, or mark as @edge, any method check it passes"
_Version = Callable[[FullAssignment, Task], str]


class Verifier:
    """A step raises all that it finds. `added` holds the instructor's own files in `source`."""

    def __init__(self, assignment: FullAssignment, seed: str, root: Path) -> None:
        self._assignment, self._seed, self._root = assignment, seed, root
        self._tasks = list(assignment.tasks.values())
        self._equal_points = dict.fromkeys(assignment.tasks, 100.0)  # a task may be worth 0

    def quickly(self, source: Path, added: dict[str, bytes]) -> None:
        """Before a release. It needs no data set, and runs only the tasks that have changed."""
        self._require(parts.missing_essentials(self._assignment))
        self._require_no_leak(source, added)
        self.changed_checks()

    def changed_checks(self) -> None:
        """Before grading too: a check that the reference fails would cost everyone its points."""
        if tasks := self._unproven("behaviour", _behaviour_version):
            self._require(self._misgraded_extremes(tasks, "behaviour"))
            self._note_as_proven("behaviour", _behaviour_version, tasks)

    def fully(self, source: Path, added: dict[str, bytes], *, again: bool) -> Iterator[str]:
        """Yields what has been shown. `again` also grades catalogues that have held before."""
        from autograder.authoring.trial_run import failing_notebooks

        assignment = self._assignment
        self._require([*parts.missing_essentials(assignment), *parts.missing_evidence(assignment)])
        yield "Every task and question has all its parts."
        self._require_no_leak(source, added)
        yield "The release holds no model answer, hidden check, or solution of its own tasks."
        self._require(self._misgraded_extremes(self._tasks, "all"))
        self._note_as_proven("behaviour", _behaviour_version, self._tasks)
        yield "The reference gets full marks, and the stubs get 0."
        tasks = self._tasks if again else self._unproven("catalogue", _catalogue_version)
        self._require(self._misjudged_entries(tasks))
        self._note_as_proven("catalogue", _catalogue_version, tasks)
        if tasks:
            yield f"The catalogues hold for {', '.join(task.id for task in tasks)}."
        if others := len(self._tasks) - len(tasks):
            yield f"Unchanged since their catalogues held: {others} tasks. --all grades them again."
        self._require(failing_notebooks(assignment, self._root, added))
        yield "Every notebook runs with the reference."

    def _require(self, problems: Iterable[str]) -> None:
        if lines := [textwrap.indent(problem, "  ") for problem in problems]:
            raise ScenelabError("\n".join([f"{self._assignment.name} is not ready.", *lines]))

    def _require_no_leak(self, source: Path, added: dict[str, bytes]) -> None:
        by_full_path = {str(source / path): data for path, data in added.items()}
        self._require(leaks(self._assignment, self._seed, by_full_path))

    def _misgraded_extremes(self, tasks: Sequence[Task], checks: WhichChecks) -> Iterator[str]:
        """The reference must get everything, and the stubs nothing."""
        assignment = self._assignment.with_settings(
            require_sandbox=False, points=self._equal_points
        )
        # With a line added, so that the grader really runs the stubs.
        stubs = {path: stub + b"\n" for path, stub in stub_files(assignment).items()}
        ids = tuple(task.id for task in tasks)
        jobs = [
            (name, Job(files, assignment, self._seed, self._root, ids, checks))
            for name, files in (("reference", solution_files(assignment)), ("stubs", stubs))
        ]
        reports = dict(run_jobs(jobs, len(jobs))) if tasks else {}
        told = set()
        for task in tasks:
            solved, unsolved = (reports[name].tasks[task.id] for name in ("reference", "stubs"))
            if solved.points is None or unsolved.points is None:
                reason = (solved if solved.points is None else unsolved).messages[0]
                if reason not in told:  # one cause may stop every task
                    yield f"{self._check_files(task)}: {reason}"
                told.add(reason)
            elif solved.status != "passed":
                yield self._reference_fails(task, solved)
            elif checks == "all" and (solved.accuracy is None) == bool(task.accuracy_share):
                yield (
                    f"{assignment.file(DECLARATIONS)}: {task.id} must have an accuracy_share if a "
                    "hidden check of it calls exam.record, and none otherwise."
                )
            elif unsolved.status == "error":
                solution = assignment.file(f"{REFERENCE}/{task.module}.py")
                yield f"{solution} breaks once its solutions are taken out.\n{unsolved.messages[0]}"
            elif unsolved.points or not unsolved.public_messages:
                yield (
                    f"{self._check_files(task)}: an unwritten {task.id} passes a method check, "
                    "or fails no public check. Each method check must call the student's code."
                )

    def _check_files(self, task: Task) -> str:
        files = (f"{folder}/{check_file(task.id)}" for folder in (CHECKS, HIDDEN))
        return " or ".join(str(self._assignment.file(file)) for file in files)

    def _reference_fails(self, task: Task, result: TaskResult) -> str:
        check = f"{CHECKS if result.public_messages else HIDDEN}/{check_file(task.id)}"
        solution = self._assignment.file(f"{REFERENCE}/{task.module}.py")
        heading = f"{solution} fails a check in {self._assignment.file(check)}. Change one of them."
        return "\n".join([heading, *result.messages])

    def _misjudged_entries(self, tasks: Sequence[Task]) -> Iterator[str]:
        assignment = self._assignment.with_settings(points=self._equal_points)
        chosen = entries(assignment, tasks)
        verdicts = judge(assignment, chosen, [self._seed], self._root)
        for entry, report in progress_bar(verdicts, total=len(chosen), unit="solution"):
            if fault := entry.fault_in(report):
                file = assignment.file(catalogue_file(entry.kind, entry.task))
                advice = _ABOUT_TRIVIAL if entry.kind == "trivial" else "Change it, or the checks"
                yield (
                    f"{file}: {entry.name} is misjudged: {fault}\n"
                    f"{advice} in {self._check_files(entry.task)}."
                )

    def _unproven(self, kind: str, version: _Version) -> list[Task]:
        """A task that is still as scenelab ships it has been proven there."""
        assignment, proven = self._assignment, self._read_proven()
        shipped = cache(lambda: load_assignment(Settings(data=assignment.settings.data)))
        changed: list[Task] = []
        as_shipped: list[Task] = []
        for task in self._tasks:
            own = version(assignment, task)
            if proven.get(f"{kind} of {task.id}") != own:
                original = shipped().tasks.get(task.id)
                is_original = original is not None and version(shipped(), original) == own
                (as_shipped if is_original else changed).append(task)
        self._note_as_proven(kind, version, as_shipped)
        return changed

    def _read_proven(self) -> dict[str, str]:
        return read_note(self._assignment.folder / _PROVEN_FILE) if self._assignment.folder else {}

    def _note_as_proven(self, kind: str, version: _Version, tasks: Sequence[Task]) -> None:
        new = {f"{kind} of {task.id}": version(self._assignment, task) for task in tasks}
        if new and self._assignment.folder:
            write_note(self._assignment.folder / _PROVEN_FILE, self._read_proven() | new)


def _behaviour_version(assignment: FullAssignment, task: Task) -> str:
    return digest(checks_version(assignment, task), solution_version(assignment, task))


def _catalogue_version(assignment: FullAssignment, task: Task) -> str:
    changes = [(e.edits, e.append, e.says, e.role) for e in entries(assignment, [task])]
    return digest(_behaviour_version(assignment, task), accuracy_rules(assignment, task), changes)
