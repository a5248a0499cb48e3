"""Step in around one of nbgrader's methods, where it has no setting for doing so."""

import fnmatch
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.course.layout import ASSIGNMENT, SETTINGS_FILE, Course


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Calls become ``around(stock, ...)``. A configuration is often loaded twice, which is safe."""
    stock = getattr(getattr(owner, name), "stock", getattr(owner, name))

    @functools.wraps(stock)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(stock, *args, **kwargs)

    wrapper.stock = stock  # type: ignore[attr-defined]
    setattr(owner, name, wrapper)


def course_of(app: Any) -> Course | None:
    """The scenelab course that one of nbgrader's objects is working in, if it is."""
    if app.coursedir is None or not Path(app.coursedir.root, SETTINGS_FILE).is_file():
        return None
    course = Course(Path(app.coursedir.root), app.config)
    course.coursedir = app.coursedir
    return course


def chosen_students(course: Course, everyone: list[str]) -> list[str]:
    """Those whom the running command was told to work on."""
    excluded = course.coursedir.student_id_exclude.split(",")
    matching = fnmatch.filter(everyone, course.coursedir.student_id or "*")
    return [student for student in matching if student not in excluded]


def is_about_us(course: Course) -> bool:
    return bool(course.coursedir.assignment_id == ASSIGNMENT)


@contextmanager
def leaving_out(course: Course, students: list[str]) -> Iterator[None]:
    before = course.coursedir.student_id_exclude
    course.coursedir.student_id_exclude = ",".join(filter(None, [before, *students]))
    try:
        yield
    finally:
        course.coursedir.student_id_exclude = before
