"""Grade submissions: the public and the hidden checks, against code in a worker."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.exam import Exam
from autograder.files import HIDDEN_CHECKS, private_cache
from autograder.report import Report, TaskResult, not_graded, score_task
from autograder.sandbox.bubblewrap import sandbox_problem
from autograder.sandbox.remote import RemoteStudent
from autograder.settings import PassMark, Settings
from scenelab.checks.runner import PUBLIC_CHECKS, Outcome, check_files, run_checks
from scenelab.datasets import Dataset, load_dataset
from scenelab.errors import DataError, ScenelabError
from scenelab.tasks import Task

SELF_STUDY_SEED = "self-study"


@dataclass
class Grader:
    settings: Settings
    seed: str = SELF_STUDY_SEED
    root: Path | None = None  # the course's folder: hidden from workers, and the base of `data`

    @cached_property
    def dataset(self) -> Dataset:
        return load_dataset(self.settings.data, base=self.root)

    @cached_property
    def pass_marks(self) -> dict[str, PassMark]:
        return self.settings.marks_for(self.settings.data)

    @cached_property
    def exam(self) -> Exam:
        return Exam(self.dataset, self.seed, self.pass_marks)

    def grade(self, folder: Path, tasks: Sequence[Task] | None = None) -> Report:
        """Grade the student_code in `folder`. A fault of the grader's gives `not_graded`."""
        tasks = self.settings.tasks if tasks is None else tasks
        try:
            results = self._grade(folder, tasks)
        except (ScenelabError, DataError, OSError) as error:
            results = {t.id: not_graded(t, self.settings.points_for(t.id), str(error)) for t in tasks}
        return Report(dataset=self.settings.data, tasks=results)

    def _grade(self, folder: Path, tasks: Sequence[Task]) -> dict[str, TaskResult]:
        for task in tasks:
            if task.accuracy_share and task.id not in self.pass_marks:
                self.dataset  # noqa: B018 (a misspelt data set is the likelier cause)
                raise ScenelabError(
                    f"There is no pass mark for {task.id} on {self.settings.data!r}. "
                    "Run `scenelab course calibrate` in a course that uses this data."
                )
        outcomes, notes = self.run_checks(folder, tasks)
        results = {}
        for task in tasks:
            own = [outcome for outcome in outcomes if outcome.task == task.id]
            points, mark = self.settings.points_for(task.id), self.pass_marks.get(task.id)
            results[task.id] = score_task(task, points, own, mark)
            results[task.id].messages += notes.get(task.id, [])
        return results

    def run_checks(
        self, folder: Path, tasks: Sequence[Task]
    ) -> tuple[list[Outcome], dict[str, list[str]]]:
        """Each check's outcome, and by task any remarks that cost no points."""
        if not tasks:
            return [], {}
        problem = sandbox_problem()
        if problem and self.settings.require_sandbox:
            raise ScenelabError(problem)
        data = Path(self.dataset.train_paths[0]).parents[1]
        private = [path for path in (self.root, data, folder) if path]
        files = check_files(PUBLIC_CHECKS, tasks) + check_files(HIDDEN_CHECKS, tasks)
        with tempfile.TemporaryDirectory(dir=private_cache(), ignore_cleanup_errors=True) as name:
            stage = Path(name) / "stage"
            stage.mkdir()
            student = RemoteStudent(folder, stage, self.settings.limits, not problem, private)
            with closing(student):
                plugins = [self.exam.plugin()]
                outcomes = run_checks(files, student, seed=self.seed, plugins=plugins, scratch=Path(name))
        return outcomes, student.notes
