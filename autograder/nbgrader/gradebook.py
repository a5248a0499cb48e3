"""nbgrader's gradebook. A class is read in a few queries, for nbgrader's own API takes many."""

import json
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbgrader.api import Assignment, BaseCell, Comment, Grade, Notebook, Student
from nbgrader.api import SubmittedAssignment as Submission
from nbgrader.api import SubmittedNotebook as Part
from sqlalchemy.exc import SAWarning
from sqlalchemy.orm import load_only

from autograder.nbgrader.marks import read_details, shortcut_to

# Stock nbgrader runs a submitted notebook with the kernel that the gradebook names. It reaches
# our assignments only where the course's nbgrader_config.py was not loaded, and then stops here.
NO_KERNEL = json.dumps(
    {
        "name": "none: grade this with `scenelab course grade` in the course's folder",
        "display_name": "none",
        "language": "python",
    }
)


@dataclass
class Entry:
    """One student's rows. What is changed in them is stored at the next commit."""

    submission: Any
    notebooks: dict[str, Any] = field(default_factory=dict)
    grades: dict[str, Any] = field(default_factory=dict)  # by the cell's name
    comments: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)  # of people's marks; only for reading


class GradedCell(NamedTuple):
    name: str
    notebook: str
    points: float


def assignment_id(gradebook: Any, name: str) -> str:
    """Empty before it is generated. A gradebook that is made anew gives it another."""
    return gradebook.db.query(Assignment.id).filter_by(name=name).scalar() or ""


def graded_cells(gradebook: Any, assignment: str) -> list[GradedCell]:
    return [
        GradedCell(cell.name, notebook.name, cell.max_score)
        for notebook in gradebook.find_assignment(assignment).notebooks
        for cell in (*notebook.grade_cells, *notebook.task_cells)
    ]


def fixed_cells(gradebook: Any, assignment: str) -> dict[str, set[str]]:
    """By notebook, the cells that nbgrader holds on to once anyone has been graded on it."""
    if not assignment_id(gradebook, assignment):
        return {}
    return {
        notebook.name: {cell.name for cell in notebook.source_cells}
        for notebook in gradebook.find_assignment(assignment).notebooks
        if gradebook.db.query(Part.id).filter_by(notebook_id=notebook.id).first()
    }


def forbid_execution(gradebook: Any, assignment: str) -> None:
    for notebook in gradebook.find_assignment(assignment).notebooks:
        notebook.kernelspec = NO_KERNEL
    gradebook.db.commit()


def enrol(gradebook: Any, last_names: Mapping[str, str]) -> None:
    gradebook.db.add_all(Student(id=id_, last_name=name) for id_, name in last_names.items())
    gradebook.db.commit()


def add_entry(gradebook: Any, assignment: str, student: str) -> None:
    gradebook.update_or_create_student(student)
    with warnings.catch_warnings(action="ignore", category=SAWarning):  # harmless
        gradebook.add_submission(assignment, student)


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
        rows = rows.filter(*shortcut_to(table.__table__, students))
        return rows.join(BaseCell, BaseCell.id == table.cell_id)

    entries = {student: Entry(row) for student, row in query(Submission)}
    parts = in_notebooks(Part, Notebook.name).join(Notebook, Notebook.id == Part.notebook_id)
    for student, name, row in parts:
        entries[student].notebooks[name] = row
    for student, name, row in in_cells(Grade):
        entries[student].grades[name] = row
    for student, name, row in in_cells(Comment):
        entries[student].comments[name] = row
    for student, name, content in read_details(gradebook, assignment_id, students):
        entries[student].details[name] = content
    return entries
