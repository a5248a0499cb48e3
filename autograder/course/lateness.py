"""When each submission came in, and nbgrader's penalty for those that came late."""

import re
from datetime import datetime, timedelta
from typing import Any

import nbformat
from nbgrader.api import SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Notebook
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from autograder.course.layout import ASSIGNMENT, Course, read_record
from autograder.course.record import generated_assignment
from autograder.course.submissions import plain_file
from scenelab.errors import ScenelabError


def apply_late_penalties(course: Course, gradebook: Any) -> None:
    """Have nbgrader's plugin judge each late submission, on its marks as they are now."""
    students = _update_timestamps(course, gradebook)
    penalties = AssignLatePenalties(config=course.config)
    penalties.log.disabled = True
    try:
        for student in students:
            for name in course.settings.notebooks:
                names = {"assignment": ASSIGNMENT, "notebook": name, "student": student}
                resources = {"nbgrader": names | {"db_url": course.coursedir.db_url}}
                penalties.preprocess(nbformat.v4.new_notebook(), resources)
    finally:
        penalties.log.disabled = False


def _update_timestamps(course: Course, gradebook: Any) -> list[str]:
    """Returns the students who are late now, or have a penalty from before."""
    assignment = generated_assignment(course, gradebook)
    db, table, due = gradebook.db, SubmittedAssignment, assignment.duedate
    penalised = db.query(Notebook.assignment_id).filter(Notebook.late_submission_penalty > 0)
    to_review = {submission for (submission,) in penalised}
    submissions = db.query(table.student_id, table.id, table.timestamp)
    students = []
    for student, submission, old in submissions.filter(table.assignment_id == assignment.id).all():
        stamp = _handed_in_at(course, student, due) or old
        if stamp != old:
            db.query(table).filter_by(id=submission).update({"timestamp": stamp}, False)
        if submission in to_review or (stamp and due and stamp > due):
            students.append(student)
    db.commit()
    return students


def _handed_in_at(course: Course, student: str, due: datetime | None) -> datetime | None:
    if file := plain_file(course.folder("submitted", student), "timestamp.txt"):
        try:
            return _parse_time(file.read_text("utf-8-sig").strip())
        except ValueError as error:
            raise ScenelabError(f"{file} holds no date and time: {error}") from error
    if due and read_record(course.origin_file(student)).get("late"):
        return due + timedelta(seconds=1)  # Canvas says late, but not by how much
    return None


def _parse_time(text: str) -> datetime:
    """A time in UTC. nbgrader's own parser misreads offsets, and guesses at 01/02/2027."""
    if not re.match(r"\d{4}-\d\d?-", text):
        raise ValueError("write it like 2027-03-01 17:00 +01:00")
    return parse_utc(re.sub(r"(?<=\d) +(?=[+-]\d\d:?\d\d$)", "", text))
