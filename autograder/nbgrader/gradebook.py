"""Read a class's rows of nbgrader's gradebook in a few queries, for its own API takes many."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from nbgrader.api import BaseCell, Comment, Grade, Notebook, Student
from nbgrader.api import SubmittedAssignment as Submission
from nbgrader.api import SubmittedNotebook as Part
from sqlalchemy.orm import load_only


@dataclass
class Entry:
    """One student's rows. What is changed in them is stored at the next commit."""

    submission: Any
    notebooks: dict[str, Any] = field(default_factory=dict)
    grades: dict[str, Any] = field(default_factory=dict)  # by the cell's name
    comments: dict[str, Any] = field(default_factory=dict)


def enrolled(gradebook: Any) -> dict[str, tuple[str, str, str]]:
    """Each student's first name, last name and address."""
    rows = gradebook.db.query(Student.id, Student.first_name, Student.last_name, Student.email)
    return {id_: (first or "", last or "", email or "") for id_, first, last, email in rows}


def read_entries(
    gradebook: Any, assignment_id: str, students: Collection[str] | None = None
) -> dict[str, Entry]:
    def query(table: Any, *names: Any) -> Any:
        # nbgrader's rows would otherwise each work out their scores, in dozens of subqueries.
        stored = load_only(*(getattr(table, column.name) for column in table.__table__.columns))
        rows = gradebook.db.query(Submission.student_id, *names, table).select_from(Submission)
        if students is not None:
            rows = rows.filter(Submission.student_id.in_(students))
        return rows.filter(Submission.assignment_id == assignment_id).options(stored)

    def in_notebooks(table: Any, name: Any) -> Any:
        return query(table, name).join(Part, Part.assignment_id == Submission.id)

    def in_cells(table: Any) -> Any:
        rows = in_notebooks(table, BaseCell.name).join(table, table.notebook_id == Part.id)
        return rows.join(BaseCell, BaseCell.id == table.cell_id)

    entries = {student: Entry(row) for student, row in query(Submission)}
    parts = in_notebooks(Part, Notebook.name).join(Notebook, Notebook.id == Part.notebook_id)
    for student, name, row in parts:
        entries[student].notebooks[name] = row
    for student, name, row in in_cells(Grade):
        entries[student].grades[name] = row
    for student, name, row in in_cells(Comment):
        entries[student].comments[name] = row
    return entries
