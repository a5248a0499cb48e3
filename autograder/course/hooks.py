"""Make nbgrader's own commands do the right thing for this assignment, and leave others alone.

nbgrader's preprocessors see one readable notebook at a time, after it has overwritten the student's
code with the stubs. So the hooks wrap whole converters, which have no setting of their own.
"""

import fnmatch
import functools
import os
import shutil
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange.default import (
    ExchangeCollect,
    ExchangeReleaseAssignment,
    ExchangeReleaseFeedback,
)
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.course.layout import ASSIGNMENT, SETTINGS_FILE, Course
from scenelab.errors import DataError, ScenelabError

RUBRIC_TAG = "rubric"  # marks the cells that markers see and students do not

Start = Callable[[Any], None]


def configure(c: Any) -> None:
    """Called by a course's nbgrader_config.py."""
    if not shutil.which("alembic"):  # which nbgrader runs, even where no environment is activated
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
    _wrap(Autograde, _autograde)
    _wrap(GenerateAssignment, _generate_assignment)
    _wrap(GenerateFeedback, _generate_feedback)
    c.ExchangeFactory.collect = CollectPlainFiles
    c.ExchangeFactory.release_assignment = ReleaseIfCurrent
    c.ExchangeFactory.release_feedback = ReleaseExchangeFeedback
    c.ExportApp.plugin_class = ExportWithStatus
    c.CourseDirectory.ignore = [
        *(".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"),
        *(".venv", "*.egg-info", "submission.zip"),
    ]


def _wrap(converter: Any, action: Callable[[Course, Any, Start], None]) -> None:
    stock = getattr(converter.start, "__wrapped__", converter.start)

    @functools.wraps(stock)
    def start(self: Any) -> None:
        root, pattern = Path(self.coursedir.root), self.coursedir.assignment_id
        if not ((root / SETTINGS_FILE).is_file() and fnmatch.fnmatch(ASSIGNMENT, pattern.lower())):
            return stock(self)
        course = Course(root, self.config)
        course.coursedir = self.coursedir
        try:
            if pattern != ASSIGNMENT:
                raise ScenelabError(f"Name the assignment {ASSIGNMENT!r} exactly, not {pattern!r}.")
            action(course, self, stock)
        except (ScenelabError, DataError) as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    converter.start = start


def _generate_assignment(course: Course, converter: Any, stock: Start) -> None:
    from autograder.course.create import update_source

    update_source(course)
    stock(converter)


def _autograde(course: Course, converter: Any, _: Start) -> None:
    from autograder.course.batch import grade_class

    excluded = course.coursedir.student_id_exclude.split(",")
    matching = fnmatch.filter(course.students(), course.coursedir.student_id)
    students = [student for student in matching if student not in excluded]
    converter.log.info("%s", grade_class(course, students, force=converter.force))


def _generate_feedback(course: Course, converter: Any, stock: Start) -> None:
    converter.preprocessors = [DropRubrics, *converter.preprocessors]
    stock(converter)


class DropRubrics(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = [cell for cell in nb.cells if RUBRIC_TAG not in cell.metadata.get("tags", [])]
        return nb, resources


class CollectPlainFiles(ExchangeCollect):
    """nbgrader would follow a student's symbolic link with the instructor's rights."""

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        if self.coursedir.assignment_id != ASSIGNMENT:
            return super().do_copy(src, dest, log)
        by_name = shutil.ignore_patterns(*self.coursedir.ignore)

        def left_out(folder: str, names: list[str]) -> set[str]:
            paths = [Path(folder, name) for name in names]
            odd = [p for p in paths if p.is_symlink() or not (p.is_file() or p.is_dir())]
            for path in odd:
                self.log.warning("Not collected, since it is a link or a device: %s", path)
            return by_name(folder, names) | {path.name for path in odd}

        if not left_out(str(Path(src).parent), [Path(src).name]):
            shutil.copytree(src, dest, symlinks=True, ignore=left_out)


class ReleaseIfCurrent(ExchangeReleaseAssignment):
    def init_src(self) -> None:
        from autograder.course.record import generated_assignment

        super().init_src()
        if self.coursedir.assignment_id == ASSIGNMENT:
            course = Course(Path(self.coursedir.root), self.config)
            try:
                with course.gradebook() as gradebook:
                    generated_assignment(course, gradebook)
            except ScenelabError as error:
                self.fail(str(error))


class ReleaseExchangeFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        try:
            super().copy_files()
        except FileNotFoundError as error:
            self.fail(
                f"{error.filename} is missing, so that work did not come through the exchange. "
                "Send the pages that `scenelab course feedback` writes."
            )


class ExportWithStatus(ExportPlugin):
    """nbgrader's CSV, but a score that does not exist is left empty, and `status` says why."""

    def export(self, gradebook: Any) -> None:
        from autograder.course.export import nbgrader_rows
        from autograder.course.sheets import write_rows

        course = Course(Path(self.parent.coursedir.root), self.config)
        target = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", target)
        try:
            write_rows(target, nbgrader_rows(course, gradebook, self.assignment, self.student))
        except ScenelabError as error:
            self.parent.fail("%s", error)
