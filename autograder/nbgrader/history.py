"""The history of the marks. A change that is made through nbgrader's API is noted by itself."""

import getpass
import os
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from nbgrader.api import Comment, Grade, Notebook
from sqlalchemy import event, select
from sqlalchemy.orm import Session

from autograder.nbgrader import tables
from autograder.nbgrader.gradebook import NO_KERNEL
from autograder.nbgrader.marks import (
    cells,
    comments,
    grades,
    score_of,
    select_from_cells,
    submissions,
)
from autograder.times import now

GRADER = "the grader"
_AUTHOR = "scenelab author"  # in a session's info: who is making its changes, and why


class Change(NamedTuple):
    assignment_id: str
    student: str
    item: str
    time: datetime
    who: str
    before: float | None
    after: float | None
    why: str


class _Scores(NamedTuple):
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None

    @classmethod
    def of(cls, grade: Any) -> _Scores:
        """Formgrader assigns what was typed, as text."""
        values = (getattr(grade, name) for name in cls._fields)
        return cls(*(None if value in (None, "") else float(value) for value in values))


def account_name() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except OSError:  # a container's user may have none
        return "unknown"


def attribute_changes(gradebook: Any, who: str, why: str) -> None:
    """Of those that are made from now on, through this gradebook's rows."""
    gradebook.db.flush()
    gradebook.db.info[_AUTHOR] = who, why


def add_changes(session: Any, changes: Iterable[Change]) -> None:
    if rows := [change._asdict() for change in changes]:
        session.execute(tables.changes.insert(), rows)


def read_changes(
    gradebook: Any, assignment_id: str, students: Collection[str] | None = None
) -> list[Change]:
    table = tables.changes
    query = select(*table.c[Change._fields]).filter_by(assignment_id=assignment_id)
    if students is not None:
        query = query.where(table.c.student.in_(students))
    return [Change(*row) for row in gradebook.db.execute(query.order_by(table.c.id))]


def install() -> None:
    if not event.contains(Session, "before_flush", _note_changes):
        event.listen(Session, "before_flush", _note_changes)


def _note_changes(session: Session, *_: Any) -> None:
    changed = [row for row in session.dirty if isinstance(row, Grade | Comment)]
    if not (rows := {row.id: row for row in changed if session.is_modified(row)}):
        return
    who, why = session.info.get(_AUTHOR) or (account_name(), "in Formgrader, or by a script")
    with session.no_autoflush:
        changes = [*_of_grades(session, rows, who, why), *_of_comments(session, rows, who, why)]
        if changes:
            if _AUTHOR not in session.info:  # Formgrader may come before any command of ours
                tables.TABLES.create_all(session.connection())
            add_changes(session, changes)


def _stored(session: Session, table: Any, ids: Collection[str], *columns: Any) -> Any:
    """The rows as they still are in the gradebook, of scenelab's assignments alone."""
    notebooks = Notebook.__table__
    names = table.c.id, submissions.c.assignment_id, submissions.c.student_id, cells.c.name
    query = select_from_cells(table, *names, *columns).join(
        notebooks, notebooks.c.id == cells.c.notebook_id
    )
    return session.execute(query.where(table.c.id.in_(ids), notebooks.c.kernelspec == NO_KERNEL))


def _of_grades(session: Session, rows: dict[str, Any], who: str, why: str) -> Iterator[Change]:
    for old in _stored(session, grades, rows, *grades.c[*_Scores._fields, "needs_manual_grade"]):
        new = rows[old.id]
        was, is_now = _Scores.of(old), _Scores.of(new)
        before, after = score_of(*was), score_of(*is_now)
        place = old.assignment_id, old.student_id, old.name, now(), who
        if before != after or was.manual_score != is_now.manual_score:
            yield Change(*place, before, after, why)
        elif old.needs_manual_grade and not new.needs_manual_grade and who != GRADER:
            yield Change(*place, before, after, f"confirmed {why}")


def _of_comments(session: Session, rows: dict[str, Any], who: str, why: str) -> Iterator[Change]:
    for old in _stored(session, comments, rows, comments.c.manual_comment):
        if (text := rows[old.id].manual_comment or "") != (old.manual_comment or ""):
            query = select_from_cells(grades, *grades.c[_Scores._fields]).where(
                submissions.c.assignment_id == old.assignment_id,
                submissions.c.student_id == old.student_id,
                cells.c.name == old.name,
            )
            score = next((score_of(*row) for row in session.execute(query)), None)
            place = old.assignment_id, old.student_id, old.name, now(), who
            yield Change(*place, score, score, f"{why}. Comment: {text or 'none'}")
