"""Each student's scorecard: a total for their latest work, or the reason why there is none."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course import holds
from autograder.course.lateness import Penalties, seconds_late, stated_time
from autograder.course.layout import Course
from autograder.course.records import DamagedRecord, Origin, Result
from autograder.course.roster import removed_among
from autograder.course.scheme import Scheme, read_scheme
from autograder.grading.report import NOT_GRADED, Report
from autograder.nbgrader.gradebook import Entry, enrolled, read_entries
from autograder.submissions.submission import Submission
from scenelab.assignment import Assignment

GRADED, NEEDS_MARKING, NOT_SUBMITTED = "graded", "needs_marking", "not_submitted"


@dataclass
class Scorecard:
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
    # What the marks that are there add up to, even while they are out of date or incomplete.
    running_total: float | None = None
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


def read_scorecards(
    course: Course, *, code_only: bool = False, only: Collection[str] | None = None
) -> list[Scorecard]:
    """Everyone in the gradebook or with a submission. `code_only` leaves written answers out.

    The gradebook's times and late penalties are brought up to date on the way.
    """
    with course.gradebook() as gradebook:
        filler = _Filler(course, read_scheme(course, gradebook), code_only)
        people, entries = enrolled(gradebook), read_entries(gradebook, filler.scheme.id, only)
        students = {*people, *course.students()}
        students -= {*removed_among(course, gradebook, students)}
        chosen = sorted(students if only is None else students.intersection(only))
        scorecards = [Scorecard(id_, *people.get(id_, ("", "", ""))) for id_ in chosen]
        for scorecard in scorecards:
            try:
                filler.complete(scorecard, entries.get(scorecard.id))
            except DamagedRecord as damage:
                scorecard.status, scorecard.reasons = NOT_GRADED, [str(damage)]
        gradebook.db.commit()
    return scorecards


class _Filler:
    def __init__(self, course: Course, scheme: Scheme, code_only: bool) -> None:
        self._course, self.scheme, self._penalties = course, scheme, Penalties(course, scheme)
        self._counted = scheme.counted(code_only=code_only)
        self._advice = f"run {course.command('grade')}."

    def complete(self, scorecard: Scorecard, entry: Entry | None) -> None:
        course, student = self._course, scorecard.id
        submission = course.submission(student)
        origin = Origin.read(course.origin_file(student))
        if origin:
            scorecard.upload_name, scorecard.remarks = origin.name, list(origin.notes)
        seconds = self._add_lateness(scorecard, origin, entry)
        result = Result.read(course.result_file(student))
        if result and entry:
            scorecard.running_total = self._running_total(student, result, entry, seconds)
        if reason := self._why_not_graded(submission, origin, result, entry):
            scorecard.status, scorecard.reasons = NOT_GRADED, [reason]
        elif result and entry:
            marks = self._add_marks(scorecard, result, entry)
            _add_status(scorecard, result.report, submission, course.assignment)
            stored = self._penalties.by_notebook(student, marks, seconds)
            for name, notebook in entry.notebooks.items():
                notebook.late_submission_penalty = stored.get(name) or None
            counted = self._penalties.by_notebook(student, scorecard.marks, seconds)
            scorecard.penalty = round(sum(counted.values()), 2)
        else:
            scorecard.reasons.append("No submission.")

    def _running_total(self, student: str, result: Result, entry: Entry, seconds: float) -> float:
        marks: dict[str, float] = {}
        for name, grade in entry.grades.items():
            if name in result.items:
                mark = grade.auto_score if grade.manual_score is None else grade.manual_score
                marks[name] = (mark or 0) + (grade.extra_credit or 0)
        penalties = self._penalties.by_notebook(student, marks, seconds)
        return round(sum(marks.values()) - sum(penalties.values()), 2)

    def _add_lateness(
        self, scorecard: Scorecard, origin: Origin | None, entry: Entry | None
    ) -> float:
        scorecard.timestamp = stated_time(self._course, scorecard.id)
        if entry and not self._course.folder("submitted", scorecard.id).is_dir():
            scorecard.timestamp = entry.submission.timestamp
        elif entry:  # Formgrader calls work autograded only while this equals timestamp.txt
            entry.submission.timestamp = scorecard.timestamp
        extension = entry.submission.extension if entry else None
        seconds = seconds_late(scorecard.timestamp, origin, self.scheme.due, extension)
        scorecard.late = seconds > 0
        if origin and origin.late and extension and not scorecard.timestamp:
            scorecard.remarks.append("Late by an unknown time, and taken as within the extension.")
        if origin and origin.late and not self.scheme.due:
            scorecard.late = True
            scorecard.remarks.append("Late, with no penalty: the assignment has no due date.")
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
            return f"The work is new: {self._advice}" if submission.exists else ""
        is_same_work = result.is_of(submission) or not submission.exists
        points = {name: item.basis.points for name, item in result.items.items()}
        is_same_scheme = points == self.scheme.points and result.rules == self._course.rules
        if not (result.finished and is_same_work and is_same_scheme):
            return f"The work, the checks or the settings are new: {self._advice}"
        if holds.has_foreign_marks(result, entry.grades):
            return f"The gradebook has automatic marks that scenelab did not write: {self._advice}"
        return ""

    def _add_marks(
        self, scorecard: Scorecard, result: Result, entry: Entry
    ) -> dict[str, float | None]:
        """Returns all the marks, even those that are not counted."""
        marks: dict[str, float | None] = {}
        waiting = holds.waiting(result, entry.grades)
        for name, most in self.scheme.points.items():
            grade, reason = entry.grades[name], ""
            auto, manual = grade.auto_score, grade.manual_score
            if name in waiting:
                reason = holds.reason_for(
                    self._course, name, waiting[name], result.items[name].basis
                )
            elif manual is not None and manual > most:
                reason = (
                    f"your {manual:g} is above its {most:g} points. More goes in as extra credit."
                )
            elif None not in (auto, manual) and manual < auto:
                scorecard.remarks.append(
                    f"{name}: your {manual:g} overrides the grader's {auto:g}."
                )
            mark = manual if manual is not None else None if grade.needs_manual_grade else auto
            marks[name] = None if mark is None or reason else mark + (grade.extra_credit or 0)
            if reason and name in self._counted:
                scorecard.reasons.append(f"{name}: {reason}")
        scorecard.marks = {name: marks[name] for name in self._counted}
        scorecard.comments = {
            name: row.manual_comment or "" for name, row in entry.comments.items()
        }
        scorecard.report = result.report
        return marks


def _add_status(
    scorecard: Scorecard, report: Report, submission: Submission, assignment: Assignment
) -> None:
    open_items = {name for name, mark in scorecard.marks.items() if mark is None}
    scorecard.status = NEEDS_MARKING if open_items else GRADED
    troubles = defaultdict(list)
    for name, task in report.tasks.items():
        if name in open_items and task.points is None:
            scorecard.status = NOT_GRADED
            troubles[task.messages[0]].append(name)
        elif name in open_items and task.status == "flagged":
            troubles["Flagged: implausibly high accuracy."].append(name)
        elif name in open_items and (
            doubt := submission.doubt_about(assignment.tasks[name], task.status)
        ):
            troubles[f"{doubt} Look, and give it points."].append(name)
    scorecard.reasons += [f"{', '.join(names)}: {text}" for text, names in troubles.items()]
    if slow := [name for name, task in report.tasks.items() if task.status == "timed_out"]:
        scorecard.remarks.append(f"{', '.join(slow)}: Timed out.")
