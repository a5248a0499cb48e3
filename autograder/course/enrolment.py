"""Who is in the course. The gradebook decides."""

from collections.abc import Iterable
from typing import Any

from autograder.course.layout import Course
from autograder.course.records import Origin, Result
from autograder.nbgrader.gradebook import assignment_id, enrolled


def removed_among(course: Course, gradebook: Any, students: Iterable[str]) -> list[str]:
    """Those who were once in this gradebook, and have been taken out of it."""
    assignment = assignment_id(gradebook, course.name)

    def was_enrolled(student: str) -> bool:
        result = Result.read_if_whole(course.result_file(student))
        records = (result, Origin.read_if_whole(course.origin_file(student)))
        return any(record and assignment and record.assignment == assignment for record in records)

    return sorted(filter(was_enrolled, set(students) - enrolled(gradebook).keys()))


def removal_notice(student: str) -> str:
    return (
        f"{student} was removed from the gradebook, and is left out. "
        f"To undo that, run: nbgrader db student add {student}"
    )
