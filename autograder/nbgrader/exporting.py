"""`nbgrader export`, which would write a score for work that has none yet."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.apps.exportapp import ExportApp
from nbgrader.plugins import CsvExportPlugin, ExportPlugin

from autograder.course.layout import ASSIGNMENT, Course
from autograder.nbgrader.wrapping import course_of, wrap
from scenelab.errors import ScenelabError


def install() -> None:
    wrap(ExportApp, "init_plugin", _choose_plugin)


def _choose_plugin(stock: Callable[[Any], None], app: Any) -> None:
    course = course_of(app)
    if course and app.plugin_class is CsvExportPlugin:
        app.plugin_class = ExportWithStatus
        app.config.ExportWithStatus.merge(app.config.CsvExportPlugin)
    stock(app)
    if course and not isinstance(app.plugin_inst, ExportWithStatus):
        _name_the_unfinished(course, app)


def _name_the_unfinished(course: Course, app: Any) -> None:
    """The course's own plugin is kept, and it reads the gradebook as it is."""
    from autograder.course.standings import GRADED, NOT_SUBMITTED, read_standings

    if app.plugin_inst.assignment and ASSIGNMENT not in app.plugin_inst.assignment:
        return
    try:
        for s in read_standings(course):
            if s.status not in (GRADED, NOT_SUBMITTED):
                app.log.warning("The %s score of %s is not final. %s", ASSIGNMENT, s.id, s.why_held)
    except ScenelabError as error:
        app.log.warning("No %s score is final. %s", ASSIGNMENT, error)


class ExportWithStatus(ExportPlugin):
    """nbgrader's CSV, but a score that does not exist is left empty, and `status` says why."""

    def export(self, gradebook: Any) -> None:
        from autograder.course.export import nbgrader_rows
        from autograder.lms.sheets import write_rows

        course = Course(Path(self.parent.coursedir.root), self.config)
        target = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", target)
        try:
            write_rows(target, nbgrader_rows(course, gradebook, self.assignment, self.student))
        except ScenelabError as error:
            self.parent.fail("%s", error)
