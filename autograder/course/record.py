"""Write graded submissions into nbgrader's gradebook and autograded/ folder."""

import json
import shutil
import warnings
from typing import Any

import nbformat
from nbgrader.api import BaseCell, Comment, Grade, MissingEntry, SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Notebook
from sqlalchemy.exc import SAWarning

from autograder.course.layout import ASSIGNMENT, Course, write_whole
from autograder.course.notebooks import Handed, rebuild
from autograder.course.submissions import plain_file
from autograder.report import Report
from scenelab.errors import ScenelabError

_REGENERATE = f"Run `nbgrader generate_assignment {ASSIGNMENT} --force`."


def generated_assignment(course: Course, gradebook: Any) -> Any:
    """The gradebook's assignment, provided that it agrees with the course's settings."""
    try:
        assignment = gradebook.find_assignment(ASSIGNMENT)
    except MissingEntry:
        raise ScenelabError(f"The gradebook has no {ASSIGNMENT} yet. {_REGENERATE}") from None
    points = {cell.name: cell.max_score for nb in assignment.notebooks for cell in nb.grade_cells}
    settings = course.settings
    for name in sorted({*points, *settings.graded}):
        wanted = settings.points_for(name) if name in settings.graded else None
        if points.get(name) != wanted:
            raise ScenelabError(
                f"{name} has {points.get(name)} points in the gradebook and {wanted} in "
                f"scenelab.toml. {_REGENERATE}"
            )
    return assignment


class Recorder:
    """The one writer of a course's marks. It keeps manual marks, comments and extra credit."""

    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book, settings = course, gradebook, course.settings
        self._assignment_id = generated_assignment(course, gradebook).id
        release = course.folder("release")
        self._originals = {
            name: nbformat.read(release / f"{name}.ipynb", 4) for name in settings.notebooks
        }

    def recorded_students(self) -> set[str]:
        query = self._book.db.query(SubmittedAssignment.student_id)
        return {student for (student,) in query.filter_by(assignment_id=self._assignment_id)}

    def record(self, student: str, report: Report, old: dict[str, Any]) -> dict[str, Any]:
        """Store the marks and write the notebooks.

        Returns the written answers and those rewritten since marking; `old` is the last result.
        """
        self._book.update_or_create_student(student)
        with warnings.catch_warnings(action="ignore", category=SAWarning):  # nbgrader's, harmless
            submission = self._book.update_or_create_submission(ASSIGNMENT, student).id
        source = self._course.folder("submitted", student)
        handed = Handed.read(source)
        target = self._course.folder("autograded", student)
        shutil.rmtree(target, ignore_errors=True)
        answers: dict[str, Any] = {}
        for name, original in self._originals.items():
            notebook, found = rebuild(original, handed.cells_for(name, original), report.tasks)
            write_whole(target / f"{name}.ipynb", json.dumps(notebook, indent=1))
            answers |= found
        for name in ("timestamp.txt", "submission_secret.txt"):  # release_feedback needs both
            if file := plain_file(source, name):
                shutil.copyfile(file, target / name)

        rewritten = []
        for name, grade in self._rows(Grade, submission):
            if task := report.tasks.get(name):
                grade.auto_score = task.points
                needs_a_look = task.points is None or task.status == "flagged"
            else:
                grade.auto_score = 0.0 if answers[name] == "" else None
                needs_a_look = answers[name] != ""
            if grade.manual_score is None:
                grade.needs_manual_grade = needs_a_look
            elif answers.get(name) != old.get("answers", answers).get(name) or (
                grade.needs_manual_grade and name in old.get("rewritten", [])
            ):
                grade.needs_manual_grade = True
                rewritten.append(name)
        for name, comment in self._rows(Comment, submission):
            comment.auto_comment = "No response." if answers.get(name) == "" else None
        self._book.db.commit()
        return {"answers": answers, "rewritten": rewritten}

    def _rows(self, table: Any, submission: str) -> list[Any]:
        db = self._book.db
        notebooks = [id_ for (id_,) in db.query(Notebook.id).filter_by(assignment_id=submission)]
        query = db.query(BaseCell.name, table).join(table, table.cell_id == BaseCell.id)
        return query.filter(table.notebook_id.in_(notebooks)).all()
