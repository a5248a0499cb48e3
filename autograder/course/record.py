"""Write graded submissions into nbgrader's gradebook and autograded/ folder."""

import json
import re
import shutil
import warnings
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import BaseCell, Comment, Grade, MissingEntry, SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Notebook
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from sqlalchemy.exc import SAWarning

from autograder.course.layout import ASSIGNMENT, Course, read_record, write_whole
from autograder.course.notebooks import Handed, rebuild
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


def parse_time(text: str) -> datetime:
    """A time in UTC. nbgrader's own parser misreads offsets, and guesses at 01/02/2027."""
    if not re.match(r"\d{4}-\d\d?-", text):
        raise ValueError("write it like 2027-03-01 17:00 +01:00")
    return parse_utc(re.sub(r"(?<=\d) +(?=[+-]\d\d:?\d\d$)", "", text))


class Recorder:
    """The one writer of a course's marks. It keeps manual marks, comments and extra credit."""

    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book, settings = course, gradebook, course.settings
        assignment = generated_assignment(course, gradebook)
        self._assignment_id, self._due = assignment.id, assignment.duedate
        release = course.folder("release")
        self._originals = {
            name: nbformat.read(release / f"{name}.ipynb", 4) for name in settings.notebooks
        }

    def _submissions(self, *columns: Any) -> Any:
        query = self._book.db.query(SubmittedAssignment.student_id, *columns)
        return query.filter(SubmittedAssignment.assignment_id == self._assignment_id)

    def recorded_students(self) -> set[str]:
        return {student for (student,) in self._submissions()}

    def record(self, student: str, report: Report, old: dict[str, Any]) -> dict[str, Any]:
        """Store the marks and write the notebooks.

        Returns the written answers and those rewritten since marking; `old` is the last result.
        """
        self._book.update_or_create_student(student)
        with warnings.catch_warnings(action="ignore", category=SAWarning):  # nbgrader's, harmless
            submission = self._book.update_or_create_submission(ASSIGNMENT, student).id
        handed = Handed.read(self._course.folder("submitted", student))
        target = self._course.folder("autograded", student)
        shutil.rmtree(target, ignore_errors=True)
        answers: dict[str, Any] = {}
        for name, original in self._originals.items():
            notebook, found = rebuild(original, handed.cells_for(name, original), report.tasks)
            write_whole(target / f"{name}.ipynb", json.dumps(notebook, indent=1))
            answers |= found
        for name in ("timestamp.txt", "submission_secret.txt"):  # release_feedback needs both
            if file := self._plain_file(student, name):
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

    def _plain_file(self, student: str, name: str) -> Path | None:
        file = self._course.folder("submitted", student) / name
        return file if file.is_file() and not file.is_symlink() else None

    def _handed_in_at(self, student: str) -> datetime | None:
        if file := self._plain_file(student, "timestamp.txt"):
            try:
                return parse_time(file.read_text("utf-8-sig").strip())
            except ValueError as error:
                raise ScenelabError(f"{file} holds no date and time: {error}") from error
        if self._due and read_record(self._course.origin_file(student)).get("late"):
            return self._due + timedelta(seconds=1)  # Canvas says late, but not by how much
        return None

    def apply_late_penalties(self) -> None:
        """Have nbgrader's plugin judge each late submission, on its marks as they are now."""
        db, table = self._book.db, SubmittedAssignment
        penalised = db.query(Notebook.assignment_id).filter(Notebook.late_submission_penalty > 0)
        to_review = {submission for (submission,) in penalised}
        students = []
        for student, submission, old in self._submissions(table.id, table.timestamp).all():
            stamp = self._handed_in_at(student) or old
            if stamp != old:
                db.query(table).filter_by(id=submission).update({"timestamp": stamp}, False)
            if submission in to_review or (stamp and self._due and stamp > self._due):
                students.append(student)
        db.commit()
        penalties = AssignLatePenalties(config=self._course.config)
        penalties.log.disabled = True
        try:
            for student in students:
                for name in self._originals:
                    names = {"assignment": ASSIGNMENT, "notebook": name, "student": student}
                    resources = {"nbgrader": names | {"db_url": self._course.coursedir.db_url}}
                    penalties.preprocess(nbformat.v4.new_notebook(), resources)
        finally:
            penalties.log.disabled = False
