"""Scale the marks that wait only because their points changed."""

from typing import Any

from autograder.course.holds import waiting
from autograder.course.layout import Course
from autograder.course.marks import Mark
from autograder.course.records import Result
from autograder.course.rubrics import Rubric, Rubrics
from autograder.course.scheme import read_scheme
from autograder.nbgrader.gradebook import Entry, read_entries
from autograder.nbgrader.history import account_name, attribute_changes
from autograder.nbgrader.marks import write_details


def rescale(course: Course) -> str:
    count = 0
    with course.lock(), course.gradebook() as gradebook:
        scheme = read_scheme(course, gradebook)
        rubrics = Rubrics(course.assignment, gradebook, scheme.id)
        attribute_changes(gradebook, account_name(), "by scaling it to the new points")
        for student, entry in read_entries(gradebook, scheme.id).items():
            if not (result := Result.read_if_whole(file := course.result_file(student))):
                continue
            result.held = waiting(result, entry.grades)
            for name, hold in list(result.held.items()):
                now, then = result.items[name].basis, hold.given_for
                if now.work == then.work and then.points:
                    _scale(gradebook, entry, name, rubrics[name], then.points, now.points)
                    del result.held[name]
                    count += 1
            gradebook.db.commit()
            result.write(file)
    return (
        f"Scaled {count} marks of {course.name} to their new points. Extra credit stays as it is."
    )


def _scale(gradebook: Any, entry: Entry, name: str, rubric: Rubric, old: float, new: float) -> None:
    grade = entry.grades[name]
    mark = Mark.of(grade.manual_score, entry.details.get(name), None)
    if mark.typed is not None:
        mark = mark.model_copy(update={"typed": round(mark.typed * new / old, 2)})
    score = mark.score(rubric, new)
    write_details(gradebook, {grade.id: mark.details(score)})
    grade.manual_score = score
    grade.needs_manual_grade = score is None and grade.auto_score is None
