"""Where each student stands, read from the gradebook in a few queries."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader.api import Assignment, BaseCell, Comment, Grade, Student, SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Notebook
from sqlalchemy import func

from autograder.course.lateness import apply_late_penalties
from autograder.course.layout import ASSIGNMENT, Course, read_record
from autograder.course.submissions import keys_of
from autograder.report import NOT_GRADED, Report
from scenelab.tasks import TASKS

GRADED, NEEDS_MARKING, NOT_SUBMITTED = "graded", "needs_marking", "not_submitted"


@dataclass
class Standing:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    status: str = NOT_SUBMITTED
    marks: dict[str, float | None] = field(default_factory=dict)  # None: not marked yet
    comments: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str | None] = field(default_factory=dict)
    penalty: float = 0.0
    timestamp: datetime | None = None
    late: bool = False
    report: Report | None = None
    attention: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.id

    @property
    def raw_total(self) -> float | None:
        return round(sum(m or 0 for m in self.marks.values()), 2) if self.status == GRADED else None

    @property
    def total(self) -> float | None:
        return None if self.raw_total is None else round(max(0, self.raw_total - self.penalty), 2)


def read_standings(course: Course, *, code_only: bool = False) -> list[Standing]:
    """Everyone in the gradebook or with a submission. `code_only` leaves written answers out."""
    with course.gradebook() as gradebook:
        apply_late_penalties(course, gradebook)
        db = gradebook.db
        people = db.query(Student.id, Student.first_name, Student.last_name, Student.email)
        standings = {row[0]: Standing(*(value or "" for value in row)) for row in people}  # type: ignore[arg-type]
        grades = defaultdict(list)
        columns = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
        for student, *grade in _by_cell(db, Grade, *columns):
            if grade[0] in TASKS or not code_only:
                grades[student].append(grade)
        for student, name, text in _by_cell(db, Comment, Comment.manual_comment):
            standings[student].comments[name] = text or ""
        penalty = func.coalesce(func.sum(Notebook.late_submission_penalty), 0)
        times = SubmittedAssignment.timestamp, SubmittedAssignment.extension, Assignment.duedate
        query = _by_notebook(db, penalty, *times).group_by(SubmittedAssignment.student_id, *times)
        for student, points, stamp, extension, due in query:
            standing = standings[student]
            standing.penalty, standing.timestamp = round(points, 2), stamp
            standing.late = bool(stamp and due and stamp > (due + extension if extension else due))
    for student in course.students():
        standings.setdefault(student, Standing(student))
    for standing in standings.values():
        _complete(course, standing, grades[standing.id])
    return sorted(standings.values(), key=lambda standing: standing.id)


def _by_notebook(db: Any, *columns: Any) -> Any:
    query = db.query(SubmittedAssignment.student_id, *columns).select_from(SubmittedAssignment)
    query = query.join(Assignment, Assignment.id == SubmittedAssignment.assignment_id)
    query = query.join(Notebook, Notebook.assignment_id == SubmittedAssignment.id)
    return query.filter(Assignment.name == ASSIGNMENT)


def _by_cell(db: Any, table: Any, *columns: Any) -> Any:
    query = _by_notebook(db, BaseCell.name, *columns).join(table, table.notebook_id == Notebook.id)
    return query.join(BaseCell, BaseCell.id == table.cell_id)


def _complete(course: Course, standing: Standing, grades: list[Any]) -> None:
    key = keys_of(course.folder("submitted", standing.id)).submission
    result = read_record(course.result_file(standing.id))
    origin = read_record(course.origin_file(standing.id))
    if origin.get("late") and not standing.timestamp:
        standing.late = True
        standing.attention.append("Late, with no penalty: the assignment has no due date.")
    is_current = (result.get("submission"), result.get("settings")) == (key, course.settings_key)
    if origin.get("problem") and origin["submission"] == key:
        standing.status = NOT_GRADED
        standing.attention.append(f"Not collected: {origin['problem']}")
    elif key and not (is_current and grades):
        standing.status = NOT_GRADED
        standing.attention.append("The work or the settings are new: run `scenelab course grade`.")
    elif grades and result:
        standing.answers = result["answers"]
        standing.report = Report.model_validate(result["report"])
        _add_marks(standing, standing.report, grades, result["rewritten"])
    else:
        standing.attention.append("No submission.")
    standing.attention += origin.get("notes", [])


def _add_marks(standing: Standing, report: Report, grades: list[Any], rewritten: list[str]) -> None:
    for name, auto, manual, extra, needs_a_look in grades:
        mark = manual if manual is not None else None if needs_a_look else auto
        if needs_a_look and name in rewritten:
            mark = None
            standing.attention.append(f"{name}: the answer changed after you marked it.")
        elif None not in (auto, manual) and manual < auto:
            standing.attention.append(f"{name}: your {manual:g} overrides the grader's {auto:g}.")
        standing.marks[name] = None if mark is None else mark + (extra or 0)
    open_items = {name for name, mark in standing.marks.items() if mark is None}
    standing.status = NEEDS_MARKING if open_items else GRADED
    troubles = defaultdict(list)
    for name, task in report.tasks.items():
        if name in open_items and task.points is None:
            standing.status = NOT_GRADED
            troubles[task.messages[0]].append(name)
        elif name in open_items:
            troubles["Flagged: implausibly high accuracy."].append(name)
        elif task.status == "timed_out":
            troubles["Timed out."].append(name)
    standing.attention += [f"{', '.join(names)}: {text}" for text, names in troubles.items()]
