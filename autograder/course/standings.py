"""Where each student stands: a total for their latest work, or the reason why there is none."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course import holds
from autograder.course.format_1 import upgrade_records
from autograder.course.lateness import Penalties, seconds_late, stated_time
from autograder.course.layout import Course
from autograder.course.records import DamagedRecord, Origin, Result
from autograder.course.roster import removed_among
from autograder.course.submissions import Submission
from autograder.nbgrader.gradebook import Entry, enrolled, read_entries
from autograder.nbgrader.scheme import Scheme, read_scheme
from autograder.report import NOT_GRADED, Report
from scenelab.tasks import TASKS

GRADED, NEEDS_MARKING, NOT_SUBMITTED = "graded", "needs_marking", "not_submitted"
_GRADE = "run `scenelab course grade`."


@dataclass
class Standing:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    status: str = NOT_SUBMITTED
    marks: dict[str, float | None] = field(default_factory=dict)  # None: not marked yet
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0.0
    timestamp: datetime | None = None
    late: bool = False
    upload_name: str = ""
    report: Report | None = None
    reasons: list[str] = field(default_factory=list)  # why there is no total, unmarked work aside
    remarks: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.id

    @property
    def attention(self) -> list[str]:
        return self.reasons + self.remarks

    @property
    def why_held(self) -> str:
        unmarked = ", ".join(name for name, mark in self.marks.items() if mark is None)
        return " ".join(self.reasons) or f"Not marked yet: {unmarked}."

    @property
    def raw_total(self) -> float | None:
        return round(sum(m or 0 for m in self.marks.values()), 2) if self.status == GRADED else None

    @property
    def total(self) -> float | None:
        return None if self.raw_total is None else round(max(0, self.raw_total - self.penalty), 2)


def current_scheme(course: Course) -> Scheme:
    with course.gradebook() as gradebook:
        return read_scheme(course, gradebook)


def read_standings(
    course: Course, *, code_only: bool = False, only: Collection[str] | None = None
) -> list[Standing]:
    """Everyone in the gradebook or with a submission. `code_only` leaves written answers out.

    The gradebook's times and late penalties are brought up to date on the way.
    """
    with course.gradebook() as gradebook:
        upgrade_records(course, gradebook)
        judge = _Judge(course, read_scheme(course, gradebook), code_only)
        people, entries = enrolled(gradebook), read_entries(gradebook, judge.scheme.id, only)
        students = {*people, *course.students()}
        students -= {*removed_among(course, gradebook, students)}
        chosen = sorted(students if only is None else students.intersection(only))
        standings = [Standing(id_, *people.get(id_, ("", "", ""))) for id_ in chosen]
        for standing in standings:
            try:
                judge.complete(standing, entries.get(standing.id))
            except DamagedRecord as damage:
                standing.status, standing.reasons = NOT_GRADED, [str(damage)]
        gradebook.db.commit()
    return standings


class _Judge:
    def __init__(self, course: Course, scheme: Scheme, code_only: bool) -> None:
        self._course, self.scheme, self._penalties = course, scheme, Penalties(course, scheme)
        self._counted = [name for name in scheme.points if name in TASKS or not code_only]

    def complete(self, standing: Standing, entry: Entry | None) -> None:
        course, student = self._course, standing.id
        submission = Submission(course.folder("submitted", student))
        origin = Origin.read(course.origin_file(student))
        if origin:
            standing.upload_name, standing.remarks = origin.name, list(origin.notes)
        seconds = self._add_lateness(standing, origin, entry)
        result = Result.read(course.result_file(student))
        if reason := self._why_not_graded(submission, origin, result, entry):
            standing.status, standing.reasons = NOT_GRADED, [reason]
        elif result and entry:
            marks = self._add_marks(standing, result, entry)
            _add_status(standing, result.report, submission)
            stored = self._penalties.by_notebook(student, marks, seconds)
            for name, notebook in entry.notebooks.items():
                notebook.late_submission_penalty = stored.get(name) or None
            counted = self._penalties.by_notebook(student, standing.marks, seconds)
            standing.penalty = round(sum(counted.values()), 2)
        else:
            standing.reasons.append("No submission.")

    def _add_lateness(
        self, standing: Standing, origin: Origin | None, entry: Entry | None
    ) -> float:
        standing.timestamp = stated_time(self._course, standing.id)
        if entry and not self._course.folder("submitted", standing.id).is_dir():
            standing.timestamp = entry.submission.timestamp
        elif entry:  # Formgrader calls work autograded only while this equals timestamp.txt
            entry.submission.timestamp = standing.timestamp
        extension = entry.submission.extension if entry else None
        seconds = seconds_late(standing.timestamp, origin, self.scheme.due, extension)
        standing.late = seconds > 0
        if origin and origin.late and extension and not standing.timestamp:
            standing.remarks.append("Late by an unknown time, and taken as within the extension.")
        if origin and origin.late and not self.scheme.due:
            standing.late = True
            standing.remarks.append("Late, with no penalty: the assignment has no due date.")
        return seconds

    def _why_not_graded(
        self,
        submission: Submission,
        origin: Origin | None,
        result: Result | None,
        entry: Entry | None,
    ) -> str:
        if origin and origin.problem and origin.submission in (None, submission.files_key):
            return f"Not collected: {origin.problem}."
        if submission.problem:
            return submission.problem
        if not (result and entry):
            return f"The work is new: {_GRADE}" * submission.exists
        is_same_work = submission.is_the_one_in(result) or not submission.exists
        points = {name: item.basis.points for name, item in result.items.items()}
        is_same_scheme = (result.settings, points) == (
            self._course.settings_key,
            self.scheme.points,
        )
        if not (result.finished and is_same_work and is_same_scheme):
            return f"The work or the settings are new: {_GRADE}"
        if holds.has_foreign_marks(result, entry.grades):
            return f"The gradebook has automatic marks that scenelab did not write: {_GRADE}"
        return ""

    def _add_marks(
        self, standing: Standing, result: Result, entry: Entry
    ) -> dict[str, float | None]:
        """Returns all the marks, even those that are not counted."""
        marks: dict[str, float | None] = {}
        waiting = holds.waiting(result, entry.grades)
        for name, most in self.scheme.points.items():
            grade, reason = entry.grades[name], ""
            auto, manual = grade.auto_score, grade.manual_score
            if name in waiting:
                reason = holds.reason_for(name, waiting[name], result.items[name].basis)
            elif manual is not None and manual > most:
                reason = (
                    f"your {manual:g} is above its {most:g} points. More goes in as extra credit."
                )
            elif None not in (auto, manual) and manual < auto:
                standing.remarks.append(f"{name}: your {manual:g} overrides the grader's {auto:g}.")
            mark = manual if manual is not None else None if grade.needs_manual_grade else auto
            marks[name] = None if mark is None or reason else mark + (grade.extra_credit or 0)
            if reason and name in self._counted:
                standing.reasons.append(f"{name}: {reason}")
        standing.marks = {name: marks[name] for name in self._counted}
        standing.comments = {name: row.manual_comment or "" for name, row in entry.comments.items()}
        standing.report = result.report
        return marks


def _add_status(standing: Standing, report: Report, submission: Submission) -> None:
    open_items = {name for name, mark in standing.marks.items() if mark is None}
    standing.status = NEEDS_MARKING if open_items else GRADED
    troubles = defaultdict(list)
    for name, task in report.tasks.items():
        if name in open_items and task.points is None:
            standing.status = NOT_GRADED
            troubles[task.messages[0]].append(name)
        elif name in open_items and task.status == "flagged":
            troubles["Flagged: implausibly high accuracy."].append(name)
        elif name in open_items and (doubt := submission.doubt_about(TASKS[name], task.status)):
            troubles[f"{doubt} Look, and give it points."].append(name)
    standing.reasons += [f"{', '.join(names)}: {text}" for text, names in troubles.items()]
    if slow := [name for name, task in report.tasks.items() if task.status == "timed_out"]:
        standing.remarks.append(f"{', '.join(slow)}: Timed out.")
