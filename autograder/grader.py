"""Grade submissions: the public and the hidden checks, against code in a worker."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.exam import Exam
from autograder.files import HIDDEN_CHECKS, private_cache
from autograder.report import NOT_GRADED, Report, TaskResult, uniform_report
from autograder.sandbox.bubblewrap import sandbox_problem
from autograder.sandbox.process import Confinement, Isolation
from autograder.sandbox.remote import RemoteStudent
from autograder.scoring import score_task
from autograder.settings import PassMark, Settings
from autograder.stubs import is_untouched
from scenelab.checks.runner import PUBLIC_CHECKS, check_files, run_checks
from scenelab.datasets import SCENE_SETS
from scenelab.errors import DataError, ScenelabError
from scenelab.tasks import Task

SELF_STUDY_SEED = "self-study"


@dataclass
class Grader:
    settings: Settings
    seed: str = SELF_STUDY_SEED
    root: Path | None = None  # the course's folder: hidden from workers, and the base of `data`
    measuring: bool = False  # for calibration: accuracies alone, with no pass marks
    isolation: Isolation | None = None  # by default, bubblewrap
    deadline: float = math.inf  # by time.monotonic(); tasks unfinished by then are not graded

    @cached_property
    def pass_marks(self) -> dict[str, PassMark]:
        marks = {task.id: self.settings.pass_mark(task) for task in self.settings.tasks}
        return {} if self.measuring else {name: mark for name, mark in marks.items() if mark}

    @cached_property
    def exam(self) -> Exam:
        return Exam(self.settings.data, self.root, self.seed, self.pass_marks)

    def grade(self, folder: Path, tasks: Sequence[Task] | None = None) -> Report:
        """Grade the student_code in `folder`. A fault of the grader's gives `not_graded`."""
        tasks = self.settings.tasks if tasks is None else tasks
        report = uniform_report(self.settings, tasks, "not_started", "Not written yet.")
        try:
            self.require_data_and_marks(tasks)
            isolation = self.isolation or self._best_isolation()
            if started := [task for task in tasks if not is_untouched(folder, task.module)]:
                report.tasks |= self._run_checks(folder, started, isolation)
        except (ScenelabError, DataError, OSError) as error:
            return uniform_report(self.settings, tasks, NOT_GRADED, str(error))
        return report

    def require_data_and_marks(self, tasks: Sequence[Task]) -> None:
        for task in (task for task in tasks if task.accuracy_share):
            if task.data is None:
                self.exam.dataset  # noqa: B018 (raises if it is missing)
            if not self.measuring and self.settings.pass_mark(task) is None:
                raise ScenelabError(
                    f"There is no pass mark for {task.id} on {self.settings.data_for(task)!r}. "
                    "Run `scenelab course calibrate` in a course that uses this data."
                )

    def _best_isolation(self) -> Isolation:
        problem = sandbox_problem()
        if problem and self.settings.require_sandbox:
            raise ScenelabError(problem)
        return "none" if problem else "bubblewrap"

    def _run_checks(
        self, folder: Path, tasks: Sequence[Task], isolation: Isolation
    ) -> dict[str, TaskResult]:
        private = [path for path in (self.root, folder) if path]
        if self.settings.data not in SCENE_SETS:
            private.append((self.root or Path.cwd()) / Path(self.settings.data).expanduser())
        needs_torch = any(task.needs_torch for task in tasks)
        confinement = Confinement(
            isolation, self.settings.limits, private, needs_torch, self.deadline
        )
        files = check_files(PUBLIC_CHECKS, tasks) + check_files(HIDDEN_CHECKS, tasks)
        with tempfile.TemporaryDirectory(dir=private_cache(), ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            scratch.chmod(0o711 if isolation == "user" else 0o700)
            (scratch / "stage").mkdir()
            with closing(RemoteStudent(folder, scratch / "stage", confinement)) as student:
                plugins = [self.exam.plugin(accuracy_only=self.measuring)]
                outcomes = run_checks(
                    files, student, seed=self.seed, plugins=plugins, scratch=scratch
                )
        results = {}
        for task in tasks:
            own = [outcome for outcome in outcomes if outcome.task == task.id]
            results[task.id] = score_task(self.settings, task, own)
            results[task.id].messages += student.notes[task.id]
        return results
