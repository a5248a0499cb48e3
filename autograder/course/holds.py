"""A mark belongs to what it judged. When that changes, the mark waits for a person.

`grades` are the gradebook's rows, by cell. Formgrader clears a row's `needs_manual_grade` when a
person changes its mark or presses Resolve.
"""

from collections.abc import Mapping
from typing import Any

from autograder.course.layout import Course
from autograder.course.records import Basis, Hold, Result
from autograder.course.scheme import read_scheme
from autograder.nbgrader.gradebook import read_entries
from autograder.submissions.submission import Submission

Grades = Mapping[str, Any]
UNKNOWN = Basis(work="", points=0)


def bases_of(
    course: Course, submission: Submission, points: Mapping[str, float]
) -> dict[str, Basis]:
    """What a person's mark on each task and question would be a mark of."""

    def work(name: str) -> str:
        is_task = name in course.assignment.declared_tasks
        return submission.marked_code_key if is_task else submission.writings.answer_key(name)

    return {name: Basis(work=work(name), points=most) for name, most in points.items()}


def has_foreign_marks(result: Result, grades: Grades) -> bool:
    """Whether something else, such as stock nbgrader, has autograded since."""
    return any(
        name not in grades or grades[name].auto_score != item.auto_score
        for name, item in result.items.items()
    )


def waiting(result: Result, grades: Grades) -> dict[str, Hold]:
    """The holds that nobody has seen to."""
    trust_flags = result.finished and not has_foreign_marks(result, grades)
    return {
        name: hold
        for name, hold in result.held.items()
        if (grade := grades.get(name)) is not None
        and (grade.manual_score, grade.extra_credit) == (hold.manual_score, hold.extra_credit)
        and (grade.needs_manual_grade or not trust_flags)
    }


def reopened(result: Result, grades: Grades) -> Result:
    """To be stored before the gradebook is touched, so that an interruption loses no hold."""
    return result.model_copy(update={"held": waiting(result, grades), "finished": False})


def hold_outdated(
    old: Result | None, grades: Grades, bases: Mapping[str, Basis]
) -> dict[str, Hold]:
    """Flag each person's mark that was given for anything but `bases`."""
    before, held = waiting(old, grades) if old else {}, {}
    shown = old.last_shown() if old else {}
    for name in bases:
        grade = grades[name]
        if grade.manual_score is None and not grade.extra_credit:
            continue
        given_for = before[name].given_for if name in before else shown.get(name, UNKNOWN)
        if given_for != bases[name]:
            held[name] = hold_of(grade, given_for)
            grade.needs_manual_grade = True
        elif grade.manual_score is not None:
            grade.needs_manual_grade = False
    return held


def hold_of(grade: Any, given_for: Basis) -> Hold:
    return Hold(
        given_for=given_for, manual_score=grade.manual_score, extra_credit=grade.extra_credit
    )


def reason_for(course: Course, name: str, hold: Hold, now: Basis) -> str:
    if hold.given_for.work == now.work:
        scales = f"out of {hold.given_for.points:g}, and it is now out of {now.points:g}"
        return f"you marked it {scales}. {course.command('rescale')} scales all such marks."
    changed = "may have changed" if hold.given_for == UNKNOWN else "changed"
    work = "code" if name in course.assignment.tasks else "answer"
    return f"the {work} {changed} after you marked it."


def hold_for_new_points(course: Course) -> int:
    """At once, before anyone marks on the new scale. Returns how many marks wait."""
    count = 0
    with course.gradebook() as gradebook:
        scheme = read_scheme(course, gradebook)
        for student, entry in read_entries(gradebook, scheme.id).items():
            old = Result.read_if_whole(file := course.result_file(student))
            if not old:
                continue
            bases = {
                name: Basis(work=item.basis.work, points=scheme.points.get(name, item.basis.points))
                for name, item in old.items.items()
                if name in entry.grades
            }
            if all(old.items[name].basis == basis for name, basis in bases.items()):
                continue
            (old := reopened(old, entry.grades)).write(file)
            held = hold_outdated(old, entry.grades, bases)
            gradebook.db.commit()
            items = {
                name: old.items[name].model_copy(update={"basis": basis})
                for name, basis in bases.items()
            }
            old.model_copy(update={"items": items, "held": held}).write(file)
            count += len(held)
    return count
