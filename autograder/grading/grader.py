"""Grade a submission: the public and the hidden checks, against its code in a worker."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal
from unittest import mock

import pytest

from autograder.assignment.content import CHECKS, HIDDEN, REFERENCE, part_of
from autograder.assignment.full import FullAssignment
from autograder.assignment.versions import HIDDEN_PACKAGE, REFERENCE_PACKAGE
from autograder.files import private_cache
from autograder.grading.exam import Exam
from autograder.grading.nicknames import nickname_in
from autograder.grading.report import NOT_GRADED, Report, Standing, TaskResult, uniform_report
from autograder.grading.scoring import score_task
from autograder.release.stubs import stub_files
from autograder.sandbox.bubblewrap import sandbox_problem
from autograder.sandbox.process import Confinement, Isolation
from autograder.sandbox.remote import RemoteStudent
from scenelab.assignment import Task
from scenelab.checking.conditions import libraries_for
from scenelab.checking.importing import PUBLIC_PACKAGE, importing_from
from scenelab.checking.runner import ACCURACY_FIXTURE, Outcome, Suite, fetch_torch, run_checks
from scenelab.datasets import SCENE_SETS
from scenelab.errors import DataError, ScenelabError
from scenelab.workspace.files import write_files
from scenelab.workspace.loading import python_sources
from scenelab.workspace.work import PACKAGE

SELF_STUDY_SEED = "self-study"
_UNRANKED = ("flagged", "forbidden")

# Calibration runs only the checks of accuracy. Those of behaviour need no data set.
WhichChecks = Literal["all", "accuracy", "behaviour"]


@dataclass
class Grader:
    assignment: FullAssignment
    seed: str = SELF_STUDY_SEED
    root: Path | None = None  # the course's folder: hidden from workers, and the base of `data`
    checks: WhichChecks = "all"
    isolation: Isolation | None = None  # by default, bubblewrap
    deadline: float = math.inf  # by time.monotonic(); tasks unfinished by then are not graded

    @cached_property
    def exam(self) -> Exam:
        return Exam(self.assignment, self.root, self.seed, has_pass_marks=self.checks == "all")

    def grade(self, folder: Path, tasks: Sequence[Task] = ()) -> Report:
        """Grade the student_code in `folder`. A fault of the grader's gives `not_graded`."""
        tasks = tasks or list(self.assignment.tasks.values())
        report = uniform_report(self.assignment, tasks, "not_started", "Not written yet.")
        try:
            self.require_data_and_marks(tasks)
            isolation = self.isolation or self._best_isolation()
            if started := [task for task in tasks if not self._is_untouched(folder, task)]:
                report.tasks |= self.run_checks(folder, started, isolation)[0]
        except (ScenelabError, DataError, OSError) as error:
            return uniform_report(self.assignment, tasks, NOT_GRADED, str(error))
        return report

    def require_data_and_marks(self, tasks: Iterable[Task]) -> None:
        for task in (task for task in tasks if task.accuracy_share and self.checks != "behaviour"):
            if task.uses_course_images:
                self.exam.dataset  # noqa: B018 (raises if it is missing)
            if self.checks == "all" and self.assignment.pass_mark(task) is None:
                raise ScenelabError(
                    f"There is no pass mark for {task.id} on {self.assignment.data_for(task)!r}. "
                    "Run `scenelab course calibrate` in a course that uses this data."
                )

    def _best_isolation(self) -> Isolation:
        problem = sandbox_problem()
        if problem and self.assignment.settings.require_sandbox:
            raise ScenelabError(problem)
        return "none" if problem else "bubblewrap"

    def _is_untouched(self, folder: Path, task: Task) -> bool:
        """Whether all the code behind a task's functions is still the stubs, byte for byte."""
        if any(
            (folder / other).exists() for other in (f"{PACKAGE}.py", f"{PACKAGE}/{task.module}")
        ):
            return False
        for path in (f"{PACKAGE}/__init__.py", f"{PACKAGE}/{task.module}.py"):
            file, stub = folder / path, stub_files(self.assignment)[path]
            if not (file.is_file() and file.stat().st_size == len(stub)):
                return False
            if file.read_bytes() != stub:
                return False
        return True

    def run_checks(
        self,
        folder: Path,
        tasks: Sequence[Task],
        isolation: Isolation | None = None,
        proxy: Callable[..., RemoteStudent] = RemoteStudent,
    ) -> tuple[dict[str, TaskResult], list[Outcome]]:
        """Each task's result, and the outcome of each check in the order in which they ran."""
        isolation = isolation or self._best_isolation()
        settings = self.assignment.settings
        private = [path for path in (self.root, self.assignment.folder, folder) if path]
        if settings.data not in SCENE_SETS:
            private.append((self.root or Path.cwd()) / Path(settings.data).expanduser())
        if any(task.needs_torch for task in tasks):
            fetch_torch()
        sources = python_sources(folder, self.assignment)
        libraries = libraries_for(sources, tasks, self.assignment)
        confinement = Confinement(isolation, settings.limits, private, libraries, self.deadline)
        with tempfile.TemporaryDirectory(dir=private_cache(), ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            scratch.chmod(0o711 if isolation == "user" else 0o700)
            student = proxy(folder, self.assignment, scratch / "stage", confinement)
            with closing(student), self._unpacked_checks(scratch / "content") as suites:
                plugins = [self.exam.plugin(), _Selection(self.checks)]
                outcomes = run_checks(
                    suites, tasks, student, seed=self.seed, plugins=plugins, scratch=scratch
                )
        results = {}
        for task in tasks:
            own = [outcome for outcome in outcomes if outcome.task == task.id]
            result = results[task.id] = score_task(self.assignment, task, own)
            result.messages += student.notes[task.id]
            is_measured = result.accuracy is not None
            if task.leaderboard and is_measured and result.status not in _UNRANKED:
                result.standing = Standing(
                    nickname=nickname_in(sources, task, self.seed),
                    seconds=round(student.seconds_on_hidden_data(task.id), 1),
                )
        return results, outcomes

    @contextmanager
    def _unpacked_checks(self, folder: Path) -> Iterator[list[Suite]]:
        """Meanwhile, `autograder.reference` is this assignment's reference."""
        folder.mkdir(mode=0o700)
        for part in (CHECKS, HIDDEN, REFERENCE):
            write_files(folder / part, part_of(self.assignment.content, part))
        with (
            importing_from(REFERENCE_PACKAGE, folder / REFERENCE) as reference,
            mock.patch.object(reference, "assignment", self.assignment),
        ):
            yield [
                Suite(PUBLIC_PACKAGE, folder / CHECKS),
                Suite(HIDDEN_PACKAGE, folder / HIDDEN, is_public=False),
            ]


@dataclass(frozen=True)
class _Selection:
    checks: WhichChecks

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        if self.checks != "all":
            wanted = self.checks == "accuracy"
            items[:] = [item for item in items if (ACCURACY_FIXTURE in item.fixturenames) == wanted]
