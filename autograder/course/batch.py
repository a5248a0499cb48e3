"""Grade a class: the tasks whose code or checks have changed since the last run, and no others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from typing import Any

from autograder.authoring.verify import Verifier
from autograder.course import holds
from autograder.course.enrolment import removal_notice, removed_among
from autograder.course.layout import Course
from autograder.course.recorder import Recorder
from autograder.course.records import DamagedRecord, Result
from autograder.course.scorecard import Scorecard
from autograder.course.scorecards import NO_TIME, read_scorecards
from autograder.grading.hidden_images import data_version
from autograder.grading.jobs import Job, run_jobs
from autograder.grading.report import NOT_GRADED, Report, TaskResult, points_text
from autograder.nbgrader.gradebook import read_entries
from autograder.submissions.submission import Submission
from scenelab.datasets import load_dataset
from scenelab.errors import DataError, ScenelabError
from scenelab.parallel import progress_bar

_MOST_REASONS = 10


def grade_class(
    course: Course, students: Sequence[str], *, force: bool = False, scheduler: str | None = None
) -> str:
    """Returns a summary, or raises one if anybody could not be graded."""
    if not students:
        raise ScenelabError(f"There is no such submission in {course.folder('submitted', '*')}.")
    with course.lock(), course.gradebook() as gradebook:
        removed = removed_among(course, gradebook, students)
        students = [student for student in students if student not in removed]
        run = ClassRun(course, gradebook)
        Verifier(course.assignment, course.seed, course.root).changed_checks()
        run.grade(students, force, scheduler)
    scorecards = read_scorecards(course, only=students)
    failed = [scorecard for scorecard in scorecards if scorecard.status == NOT_GRADED]
    done = run.recorded - {scorecard.id for scorecard in failed}
    summary = f"Graded {len(done)}; {len(students) - len(done) - len(failed)} unchanged."
    changes = run.changes([scorecard for scorecard in scorecards if scorecard.id in done])
    notices = [*changes, *run.notices, *map(removal_notice, removed)]
    if count := sum(NO_TIME in scorecard.why_held for scorecard in scorecards):
        notices.append(
            f"{count} totals wait for a time of handing in: run {course.command('roster')}."
        )
    if failed:
        reasons = Counter(scorecard.why_held for scorecard in failed).most_common(_MOST_REASONS)
        lines = [f"  {count} x {reason}" for reason, count in reasons]
        summary += f" {len(failed)} could not be graded:"
        raise ScenelabError("\n".join([summary, *lines, *notices]))
    return "\n".join([summary, *notices])


@dataclass
class _Plan:
    """What is to be done for one student."""

    code: str  # the key of the code that it is for
    to_run: list[str]  # the ids of tasks
    old: Result | None = None
    kept: dict[str, TaskResult] = field(default_factory=dict)  # results that still hold


class ClassRun:
    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book, self._recorder = course, gradebook, Recorder(course, gradebook)
        self._tasks, self._engine = course.assignment.tasks, version("scenelab")
        self._plans: dict[str, _Plan] = {}
        self._totals_before: dict[str, float | None] = {}
        self._engines: set[str] = set()
        self.recorded: set[str] = set()
        self.notices: list[str] = []

    def grade(self, students: Sequence[str], force: bool, scheduler: str | None) -> None:
        plans = {student: self._plan(student, force) for student in students}
        self._plans = {student: plan for student, plan in plans.items() if plan}
        regraded = [student for student, plan in self._plans.items() if plan.old]
        for scorecard in read_scorecards(self._course, only=regraded) if regraded else ():
            self._totals_before[scorecard.id] = scorecard.running_total
        for student in self._plans:
            self._start(student)
        pending = [student for student, plan in self._plans.items() if plan.to_run]
        with closing(run_jobs(self._jobs(pending), len(pending), scheduler)) as reports:
            for student, report in progress_bar(reports, total=len(pending), unit="student"):
                self._finish(student, report.tasks)
        if self._engines - {self._engine}:
            self.notices.append(
                "Grades from an earlier scenelab are kept. To grade everyone by this one, run "
                f"{self._course.command('grade --force')}."
            )

    def _plan(self, student: str, force: bool) -> _Plan | None:
        """None if there is nothing to do."""
        submission = self._course.submission(student)
        if submission.problem:
            return None
        try:
            old = Result.read(self._course.result_file(student))
        except DamagedRecord as damage:
            self.notices.append(f"{damage} It is made again; confirm any marks of {student}.")
            old = None
        kept = self._results_that_hold(old, submission) if old and not force else {}
        to_run = [name for name in self._tasks if name not in kept]
        if old and kept:
            self._engines.add(old.engine)
        if old and not to_run and self._is_recorded(student, old, submission):
            return None
        return _Plan(submission.code_key, to_run, old, kept)

    def _results_that_hold(self, old: Result, submission: Submission) -> dict[str, TaskResult]:
        if old.code != submission.code_key:
            return {}
        has_new_images = bool(old.images) and self._images not in ("", old.images)
        return {
            name: result.model_copy(update={"bonus": task.bonus})
            for name, task in self._tasks.items()
            if (result := old.report.tasks.get(name)) and result.points is not None
            if old.rules.get(name) == self._course.rules[name]
            if not (has_new_images and task.uses_course_images)
        }

    def _is_recorded(self, student: str, old: Result, submission: Submission) -> bool:
        """Whether the gradebook and the markers' notebooks show all that is new besides code."""
        return (
            old.finished
            and old.files == submission.files_key
            and old.shown in ("", self._recorder.given.version)
            and old.items.keys() == self._recorder.scheme.points.keys()
            and all(old.report.tasks[name].bonus == t.bonus for name, t in self._tasks.items())
            and not holds.has_foreign_marks(old, self._grades(student))
            and self._course.folder("autograded", student).is_dir()
        )

    def _grades(self, student: str) -> holds.Grades:
        entry = read_entries(self._book, self._recorder.scheme.id, [student]).get(student)
        return entry.grades if entry else {}

    def _start(self, student: str) -> None:
        plan = self._plans[student]
        if not plan.to_run:
            self._finish(student, {})
        elif plan.old:  # so that no export shows the old marks if this run is cut short
            reopened = holds.reopened(plan.old, self._grades(student))
            reopened.rules = {name: plan.old.rules[name] for name in plan.kept}
            reopened.write(self._course.result_file(student))

    def _jobs(self, students: list[str]) -> Iterator[tuple[str, Job]]:
        course = self._course
        for student in students:
            submission, plan = course.submission(student), self._plans[student]
            if submission.code_key == plan.code:
                tasks = tuple(plan.to_run)
                yield (
                    student,
                    Job(submission.code, course.assignment, course.seed, course.root, tasks),
                )

    def _finish(self, student: str, new: dict[str, TaskResult]) -> None:
        submission, plan = self._course.submission(student), self._plans[student]
        if submission.code_key != plan.code:  # it was replaced meanwhile
            return
        known = plan.kept | new
        results = {name: known[name] for name in self._tasks}
        report = Report(dataset=self._course.assignment.images, tasks=results)
        self.save(student, submission, report, plan.old if plan.kept else None)

    def save(
        self, student: str, submission: Submission, report: Report, partly: Result | None = None
    ) -> None:
        """`partly` is the earlier result, if the report still has tasks from it."""
        images = self._images or (partly.images if partly else "")
        engine = partly.engine if partly else self._engine
        try:
            self._recorder.record(student, submission, report, images=images, engine=engine)
        except OSError as error:
            self.notices.append(f"The marks of {student} could not be stored: {error}")
        else:
            self.recorded.add(student)

    @cached_property
    def _images(self) -> str:
        """Changes with the course's images. Empty if there are none here."""
        if not any(task.uses_course_images for task in self._tasks.values()):
            return ""
        try:
            return data_version(
                load_dataset(self._course.assignment.images, base=self._course.root)
            )
        except DataError:
            return ""

    def changes(self, scorecards: Sequence[Scorecard]) -> list[str]:
        """For those of them who had been graded before: what ran, and whose total changed."""
        again = [scorecard for scorecard in scorecards if scorecard.id in self._totals_before]
        if not again:
            return []
        ran = Counter(name for scorecard in again for name in self._plans[scorecard.id].to_run)
        counts = ", ".join(f"{name} for {count}" for name, count in ran.items())
        lines = [line for scorecard in again if (line := self._change_of(scorecard))]
        heading = f"Totals that changed: {len(lines)}" if lines else "No total changed."
        return [f"Ran again: {counts or 'no task'}.", heading, *lines]

    def _change_of(self, scorecard: Scorecard) -> str:
        before, after = self._totals_before[scorecard.id], scorecard.running_total
        old = self._plans[scorecard.id].old
        if before is None or after is None or before == after or not (old and scorecard.report):
            return ""
        causes = [f"{name} is skipped" for name in old.items if name not in scorecard.marks]
        for name, result in scorecard.report.tasks.items():
            earlier = old.report.tasks[name].points if name in old.report.tasks else None
            if earlier != result.points:
                causes.append(f"{name} {points_text(earlier)} -> {points_text(result.points)}")
        line = f"  {scorecard.id}: {before:g} -> {after:g} ({round(after - before, 2):+g})"
        line += " so far" if scorecard.total is None else ""
        return f"{line}: {', '.join(causes)}" if causes else line
