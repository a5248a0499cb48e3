"""Grade a class: whatever has changed since the last run, and nothing else."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from filelock import FileLock, Timeout

from autograder.course.lateness import apply_late_penalties
from autograder.course.layout import Course, read_record, write_whole
from autograder.course.record import Recorder
from autograder.course.submissions import keys_of, read_code
from autograder.draw import data_version
from autograder.files import code_version, digest
from autograder.grader import Grader
from autograder.jobs import Job, run_jobs
from autograder.report import Report, uniform_report
from scenelab.checks.faults import StudentFault
from scenelab.errors import DataError, ScenelabError
from scenelab.parallel import progress_bar

RESULT_FORMAT = 1


def grade_class(
    course: Course, students: Sequence[str], *, force: bool = False, scheduler: str | None = None
) -> str:
    """Returns a summary, or raises one if anybody could not be graded."""
    if not students:
        raise ScenelabError(f"There is no such submission in {course.folder('submitted', '*')}.")
    try:
        with FileLock(course.root / ".grading.lock", timeout=0), course.gradebook() as gradebook:
            run = ClassRun(course, Recorder(course, gradebook))
            run.grade(students, force, scheduler)
            apply_late_penalties(course, gradebook)
    except Timeout:
        raise ScenelabError("This course is being graded already; wait for that to end.") from None
    failed = sum(run.reasons.values())
    summary = f"Graded {run.graded - failed}; {len(students) - run.graded} unchanged."
    if failed:
        reasons = [f"  {count} x {reason}" for reason, count in run.reasons.most_common(5)]
        raise ScenelabError("\n".join([f"{summary} {failed} could not be graded:", *reasons]))
    return summary


class ClassRun:
    def __init__(self, course: Course, recorder: Recorder) -> None:
        self._course, self._recorder = course, recorder
        self._keys: dict[str, dict[str, str]] = {}
        self.graded = 0
        self.reasons: Counter[str] = Counter()

    def _exam_key(self) -> str:
        """Changes with the checks, the data, the seed or the settings."""
        grader = Grader(self._course.settings, self._course.seed, self._course.root)
        try:
            data = data_version(grader.exam.dataset)
        except DataError:
            data = "missing"
        return digest(code_version(), data, self._course.settings_key, grader.pass_marks)

    def pending(self, students: Sequence[str], force: bool) -> list[str]:
        """Those whose code must be run. Where only the notebooks changed, they are recorded now."""
        course, exam, recorded = self._course, self._exam_key(), self._recorder.recorded_students()
        pending = []
        for student in students:
            code, submission = keys_of(course.folder("submitted", student))
            old = read_record(course.result_file(student))
            keys = {"grading": digest(exam, code), "submission": submission}
            self._keys[student] = keys | {"settings": course.settings_key}
            if force or old.get("grading") != keys["grading"] or old["report"]["total"] is None:
                if old:  # so that no export shows the old marks if this run is cut short
                    write_whole(course.result_file(student), json.dumps(old | _OUT_OF_DATE))
                pending.append(student)
            elif (
                old["submission"] != keys["submission"]
                or student not in recorded
                or not course.folder("autograded", student).is_dir()
            ):
                self.save(student, Report.model_validate(old["report"]))
        return pending

    def grade(self, students: Sequence[str], force: bool, scheduler: str | None) -> None:
        pending = self.pending(students, force)
        reports = run_jobs(self._jobs(pending), len(pending), scheduler)
        for student, report in progress_bar(reports, total=len(pending), unit="student"):
            self.save(student, report)

    def _jobs(self, students: list[str]) -> Iterator[tuple[str, Job]]:
        course = self._course
        for student in students:
            try:
                files = read_code(course.folder("submitted", student))
            except StudentFault as fault:
                settings = course.settings
                self.save(student, uniform_report(settings, settings.tasks, "error", str(fault)))
            else:
                yield student, Job(files, course.settings, course.seed, course.root)

    def save(self, student: str, report: Report) -> None:
        file = self._course.result_file(student)
        written = self._recorder.record(student, report, read_record(file))
        # Written last: a run that is killed before this does the student again.
        record = {"format": RESULT_FORMAT, **self._keys[student], **written}
        write_whole(file, json.dumps(record | {"report": report.model_dump()}, indent=1))
        self.graded += 1
        if reason := next((t.messages[0] for t in report.tasks.values() if t.points is None), None):
            self.reasons[reason] += 1


_OUT_OF_DATE = {"grading": "", "submission": ""}
