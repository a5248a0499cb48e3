"""Grade a class: whatever has changed since the last run, and nothing else."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from autograder.course import holds
from autograder.course.format_1 import upgrade_records
from autograder.course.layout import Course
from autograder.course.recorder import Recorder
from autograder.course.records import DamagedRecord, Result
from autograder.course.roster import removal_notice, removed_among
from autograder.course.standings import read_standings
from autograder.course.submissions import Submission
from autograder.draw import data_version
from autograder.files import code_version, digest
from autograder.grader import Grader
from autograder.jobs import Job, run_jobs
from autograder.nbgrader.gradebook import read_entries
from autograder.report import NOT_GRADED, Report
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
        upgrade_records(course, gradebook)
        removed = removed_among(course, gradebook, students)
        students = [student for student in students if student not in removed]
        run = ClassRun(course, gradebook)
        run.grade(students, force, scheduler)
    failed = [s for s in read_standings(course, only=students) if s.status == NOT_GRADED]
    done = run.recorded - {standing.id for standing in failed}
    summary = f"Graded {len(done)}; {len(students) - len(done) - len(failed)} unchanged."
    notices = [*run.notices, *map(removal_notice, removed)]
    if failed:
        reasons = Counter(standing.why_held for standing in failed).most_common(_MOST_REASONS)
        lines = [f"  {count} x {reason}" for reason, count in reasons]
        summary += f" {len(failed)} could not be graded:"
        raise ScenelabError("\n".join([summary, *lines, *notices]))
    return "\n".join([summary, *notices])


class ClassRun:
    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book, self._recorder = course, gradebook, Recorder(course, gradebook)
        self._exam_key = _exam_key(course)
        self.recorded: set[str] = set()
        self.notices: list[str] = []

    def grade(self, students: Sequence[str], force: bool, scheduler: str | None) -> None:
        pending = [student for student in students if self._needs_running(student, force)]
        with closing(run_jobs(self._jobs(pending), len(pending), scheduler)) as reports:
            for (student, code), report in progress_bar(
                reports, total=len(pending), unit="student"
            ):
                submission = self._submission(student)
                if submission.code_key == code:  # or it was replaced while it ran
                    self.save(student, submission, report)

    def _needs_running(self, student: str, force: bool) -> bool:
        """Where the code's report still holds, whatever else is new is recorded now."""
        submission, file = self._submission(student), self._course.result_file(student)
        if submission.problem:
            return False
        try:
            old = Result.read(file)
        except DamagedRecord as damage:
            self.notices.append(f"{damage} It is made again; confirm any marks of {student}.")
            return True
        if old is None:
            return True
        entry = read_entries(self._book, self._recorder.scheme.id, [student]).get(student)
        grades = entry.grades if entry else {}
        if force or old.grading != self._grading_key(submission) or old.report.total is None:
            # No export shows the old marks if this run is cut short.
            holds.reopened(old, grades).model_copy(update={"grading": ""}).write(file)
            return True
        if not (
            old.finished
            and old.files == submission.files_key
            and not holds.has_foreign_marks(old, grades)
            and self._course.folder("autograded", student).is_dir()
        ):
            self.save(student, submission, old.report)
        return False

    def _jobs(self, students: list[str]) -> Iterator[tuple[tuple[str, str], Job]]:
        course = self._course
        for student in students:
            submission = self._submission(student)
            job = Job(submission.code, course.settings, course.seed, course.root)
            yield (student, submission.code_key), job

    def save(self, student: str, submission: Submission, report: Report) -> None:
        try:
            self._recorder.record(student, submission, report, self._grading_key(submission))
        except OSError as error:
            self.notices.append(f"The marks of {student} could not be stored: {error}")
        else:
            self.recorded.add(student)

    def _submission(self, student: str) -> Submission:
        return Submission(self._course.folder("submitted", student))

    def _grading_key(self, submission: Submission) -> str:
        return digest(self._exam_key, submission.code_key)


def _exam_key(course: Course) -> str:
    """Changes with the checks, the data, the seed or the settings."""
    grader = Grader(course.settings, course.seed, course.root)
    try:
        data = data_version(grader.exam.dataset)
    except DataError:
        data = "missing"
    return digest(code_version(), data, course.settings_key, grader.pass_marks)
