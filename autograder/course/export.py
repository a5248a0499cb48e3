"""Grades as tables for a spreadsheet: a plain one, and nbgrader's own."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from nbgrader.api import MissingEntry

from autograder.course.layout import ASSIGNMENT, Course
from autograder.course.standings import GRADED, Standing, read_standings
from autograder.nbgrader.scheme import Scheme
from scenelab.tasks import TASKS


def plain_rows(
    scheme: Scheme, standings: Sequence[Standing], code_only: bool
) -> Iterator[Sequence[object]]:
    names = [name for name in scheme.points if name in TASKS or not code_only]
    yield ["student_id", "name", "status", "total", "late", "late_penalty", "dataset", *names]
    for s in standings:
        facts = [s.id, s.name, s.status, s.total, "late" * s.late, s.penalty or None]
        yield [*facts, s.report and s.report.dataset, *map(s.marks.get, names)]


def nbgrader_rows(
    course: Course, gradebook: Any, assignments: Collection[str], students: Collection[str]
) -> Iterator[Sequence[object]]:
    """The columns of `nbgrader export`, and a status. Empty filters let everything through."""
    yield [
        *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
        *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
    ]
    for assignment in gradebook.assignments:
        name, due, maximum = assignment.name, assignment.duedate, assignment.max_score
        if assignments and name not in map(str, assignments):
            continue
        for s in read_standings(course) if name == ASSIGNMENT else _other(gradebook, name):
            if not students or s.id in map(str, students):
                person = [name, due, s.timestamp, s.id, s.last_name, s.first_name, s.email]
                yield [*person, s.raw_total, s.penalty, s.total, maximum, s.status]


def _other(gradebook: Any, assignment: str) -> Iterator[Standing]:
    for student in gradebook.students:
        standing = Standing(student.id, student.first_name, student.last_name, student.email)
        try:
            work = gradebook.find_submission(assignment, student.id)
        except MissingEntry:
            pass
        else:
            standing.status, standing.marks = GRADED, {assignment: work.score}
            standing.penalty, standing.timestamp = work.late_submission_penalty, work.timestamp
        yield standing
