"""Marks as plain rows, quick enough to read for a whole class at each key press."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy import bindparam, select
from sqlalchemy.exc import DBAPIError

from autograder.nbgrader import tables
from scenelab.errors import ScenelabError

grades, comments, cells = Grade.__table__, Comment.__table__, BaseCell.__table__
submissions, _parts = SubmittedAssignment.__table__, SubmittedNotebook.__table__


class StoredMark(NamedTuple):
    student: str
    item: str
    grade_id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_a_look: bool
    details: dict[str, Any] | None
    comment_id: str | None = None  # nbgrader has no comment on a task
    comment: str | None = None


def score_of(auto: float | None, manual: float | None, extra: float | None) -> float | None:
    mark = auto if manual is None else manual
    return None if mark is None else mark + (extra or 0)


def select_from_cells(table: Any, *columns: Any) -> Any:
    """From the grades or the comments, with each one's submission and cell at hand."""
    joined = (
        table.join(cells, cells.c.id == table.c.cell_id)
        .join(_parts, _parts.c.id == table.c.notebook_id)
        .join(submissions, submissions.c.id == _parts.c.assignment_id)
    )
    return select(*columns).select_from(joined)


def shortcut_to(table: Any, students: Collection[str] | None) -> list[Any]:
    """Conditions that find one student's grades or comments by nbgrader's only index on them."""
    if students is None or len(students) != 1:
        return []
    own = select(submissions.c.id).where(submissions.c.student_id.in_(students)).correlate(None)
    parts = select(_parts.c.id).where(_parts.c.assignment_id.in_(own)).correlate(None)
    return [table.c.notebook_id.in_(parts), table.c.cell_id.in_(select(cells.c.id).correlate(None))]


def read_marks(
    gradebook: Any, assignment_id: str, item: str = "", students: Collection[str] | None = None
) -> list[StoredMark]:
    def rows(table: Any, *columns: Any) -> Any:
        query = select_from_cells(table, submissions.c.student_id, cells.c.name, *columns)
        query = query.where(*shortcut_to(table, students))
        if table is grades:
            query = query.outerjoin(tables.details, tables.details.c.grade_id == grades.c.id)
        if item:
            query = query.where(cells.c.name == item)
        return gradebook.db.execute(_of(query, assignment_id, students))

    said = {row[:2]: row[2:] for row in rows(comments, comments.c.id, comments.c.manual_comment)}
    scores = grades.c["id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"]
    return [
        StoredMark(*row, *said.get(row[:2], ()))
        for row in rows(grades, *scores, tables.details.c.content)
    ]


def read_details(gradebook: Any, assignment_id: str, students: Collection[str] | None) -> Any:
    """Rows of a student, an item and the details of its mark."""
    table = tables.details
    query = select_from_cells(grades, submissions.c.student_id, cells.c.name, table.c.content)
    query = query.join(table, table.c.grade_id == grades.c.id).where(*shortcut_to(grades, students))
    return gradebook.db.execute(_of(query, assignment_id, students))


def _of(query: Any, assignment_id: str, students: Collection[str] | None = None) -> Any:
    query = query.where(submissions.c.assignment_id == assignment_id)
    return query if students is None else query.where(submissions.c.student_id.in_(students))


def write_marks(gradebook: Any, marks: Sequence[StoredMark]) -> None:
    """Only what a person decides is written."""
    scores = [
        {
            "row": mark.grade_id,
            "manual_score": mark.manual_score,
            "needs_manual_grade": mark.needs_a_look,
        }
        for mark in marks
    ]
    texts = [
        {"row": m.comment_id, "manual_comment": m.comment or None} for m in marks if m.comment_id
    ]
    for table, values in ((grades, scores), (comments, texts)):
        if values:
            gradebook.db.execute(table.update().where(table.c.id == bindparam("row")), values)
    write_details(gradebook, {mark.grade_id: mark.details for mark in marks})


def write_details(gradebook: Any, by_grade: Mapping[str, Any]) -> None:
    table = tables.details
    if values := [{"grade_id": id_, "content": content} for id_, content in by_grade.items()]:
        gradebook.db.execute(table.delete().where(table.c.grade_id.in_(by_grade)))
        gradebook.db.execute(table.insert(), values)


def waiting_students(gradebook: Any, assignment_id: str, item: str) -> set[str]:
    query = _waiting(assignment_id, submissions.c.student_id).where(cells.c.name == item)
    return set(gradebook.db.scalars(query))


def waiting_marks(gradebook: Any, assignment_id: str) -> list[tuple[str, str]]:
    """The student and the item of each mark that needs a person."""
    return list(
        gradebook.db.execute(_waiting(assignment_id, submissions.c.student_id, cells.c.name))
    )


def _waiting(assignment_id: str, *columns: Any) -> Any:
    return _of(select_from_cells(grades, *columns), assignment_id).where(
        grades.c.needs_manual_grade
    )


def submission_keys(gradebook: Any, assignment_id: str) -> dict[str, str]:
    """By student, an id of their work that does not give their name away."""
    query = select(submissions.c.student_id, submissions.c.id)
    return dict(gradebook.db.execute(_of(query, assignment_id)).all())


def read_rubrics(gradebook: Any, assignment_id: str) -> dict[str, Any]:
    query = select(*tables.rubrics.c["question", "content"]).filter_by(assignment_id=assignment_id)
    return dict(gradebook.db.execute(query).all())


def write_rubric(gradebook: Any, assignment_id: str, question: str, content: Any) -> None:
    key = {"assignment_id": assignment_id, "question": question}
    gradebook.db.execute(tables.rubrics.delete().filter_by(**key))
    gradebook.db.execute(tables.rubrics.insert(), key | {"content": content})


class GradebookBusy(ScenelabError):
    """Trying again may help."""


@contextmanager
def writing_alone(gradebook: Any, assignment_id: str) -> Iterator[None]:
    """One transaction. It begins with a write, so what is read in it stays true until it ends."""
    table = Assignment.__table__
    try:
        gradebook.db.execute(table.update().filter_by(id=assignment_id).values(name=table.c.name))
        yield
        gradebook.db.commit()
    except DBAPIError as error:
        raise GradebookBusy(f"The gradebook cannot be written: {error.orig}") from error
    finally:
        gradebook.db.rollback()
