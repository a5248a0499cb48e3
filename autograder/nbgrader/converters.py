"""`nbgrader generate_assignment`, `autograde` and `generate_feedback`, for this assignment.

nbgrader's preprocessors see one readable notebook at a time, after it has overwritten the student's
code with the stubs. So whole converters are wrapped. Each imports what it needs, for every
nbgrader command loads this module.
"""

import fnmatch
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException

from autograder.course.layout import ASSIGNMENT, Course
from autograder.nbgrader.wrapping import chosen_students, course_of, is_about_us, wrap
from scenelab.errors import DataError, ScenelabError

Start = Callable[[Any], None]
Action = Callable[[Course, Any, Start], None]


def install() -> None:
    wrap(Autograde, "start", partial(_start, _autograde))
    wrap(GenerateAssignment, "start", partial(_start, _generate_assignment))
    wrap(GenerateFeedback, "start", partial(_start, _generate_feedback))


def without_cells(tag: str) -> Callable[[Any, Any], tuple[Any, Any]]:
    """A preprocessor that drops the cells with this tag."""

    def preprocess(notebook: Any, resources: Any) -> tuple[Any, Any]:
        notebook.cells = [c for c in notebook.cells if tag not in c.metadata.get("tags", [])]
        return notebook, resources

    return preprocess


def _start(action: Action, stock: Start, converter: Any) -> None:
    course = course_of(converter)
    try:
        if course and is_about_us(course):
            return action(course, converter, stock)
        if course:
            _refuse_other_names(course)
    except (ScenelabError, DataError, OSError) as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error
    stock(converter)


def _refuse_other_names(course: Course) -> None:
    from autograder.course.source import is_ours

    pattern = course.coursedir.assignment_id
    if fnmatch.fnmatch(ASSIGNMENT, pattern.lower()):
        raise ScenelabError(f"Name the assignment {ASSIGNMENT!r} exactly, not {pattern!r}.")
    for step in (course.coursedir.source_directory, course.coursedir.release_directory):
        folder = Path(course.coursedir.format_path(step, ".", pattern))
        if copy := next(filter(is_ours, folder.parent.glob(folder.name)), None):
            raise ScenelabError(
                f"{copy} is scenelab's assignment, which is graded only under the name "
                f"{ASSIGNMENT!r}. Rename that folder, and any submissions, back to {ASSIGNMENT}."
            )


def _generate_assignment(course: Course, converter: Any, stock: Start) -> None:
    from autograder.course.format_1 import upgrade_records
    from autograder.course.holds import hold_for_new_points
    from autograder.course.source import GUARD_TAG, update_source

    with course.lock():
        with course.gradebook() as gradebook:
            upgrade_records(course, gradebook)
        for remark in update_source(course):
            converter.log.warning("%s", remark)
        is_skipped = course.folder("release").is_dir() and not converter.force
        converter.preprocessors = [without_cells(GUARD_TAG), *converter.preprocessors]
        with _restoring(course.folder("release")):
            stock(converter)
        if not is_skipped and (count := hold_for_new_points(course)):
            converter.log.warning(
                "%d marks wait for a person. `scenelab course rescale` scales those that were "
                "given on other points.",
                count,
            )


@contextmanager
def _restoring(release: Path) -> Iterator[None]:
    """nbgrader deletes the release when generating fails, and grading needs it."""
    with tempfile.TemporaryDirectory() as name:
        kept = shutil.copytree(release, Path(name, "release")) if release.is_dir() else None
        try:
            yield
        except BaseException:
            if kept:
                shutil.copytree(kept, release, dirs_exist_ok=True)
            raise


def _autograde(course: Course, converter: Any, _: Start) -> None:
    from autograder.course.batch import grade_class

    students = chosen_students(course, course.students())
    converter.log.info("%s", grade_class(course, students, force=converter.force))


def _generate_feedback(course: Course, converter: Any, stock: Start) -> None:
    from autograder.nbgrader.feedback import generate_finished

    generate_finished(course, converter, stock)
