"""`nbgrader export`, which would write a score for work that has none yet."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import MissingEntry
from nbgrader.apps.exportapp import ExportApp
from nbgrader.plugins import CsvExportPlugin

from autograder.nbgrader.commands import wrap
from autograder.spreadsheets import write_rows
from scenelab.errors import ScenelabError


class Score(NamedTuple):
    """nbgrader's columns for one student, and a status. A score that does not exist is None."""

    timestamp: datetime | None
    student_id: str
    last_name: str
    first_name: str
    email: str
    raw_score: float | str | None
    late_submission_penalty: float | str
    score: float | str | None
    status: str
    why_not_final: str = ""


# From a course's directory, its configuration and an assignment's name. None leaves it to nbgrader.
ScoreReader = Callable[[Any, Any, str], list[Score] | None]


def export_scores_from(read_scores: ScoreReader) -> None:
    wrap(ExportApp, "init_plugin", partial(_prepare_plugin, read_scores))


def _prepare_plugin(read_scores: ScoreReader, stock: Callable[[Any], None], app: Any) -> None:
    stock(app)
    plugin, scores_of = app.plugin_inst, partial(read_scores, app.coursedir, app.config)
    if type(plugin) is CsvExportPlugin:
        plugin.export = partial(_export_with_status, app, scores_of)
    else:
        wrap(plugin, "export", partial(_name_the_unfinished, app, scores_of))


def _chosen_assignments(plugin: Any, gradebook: Any) -> list[Any]:
    wanted = set(map(str, plugin.assignment))
    return [each for each in gradebook.assignments if each.name in wanted or not wanted]


def _name_the_unfinished(
    app: Any, scores_of: Callable[[str], list[Score] | None], stock: Any, gradebook: Any
) -> None:
    """The course's own plugin is kept, and it reads the gradebook as it is."""
    for name in [each.name for each in _chosen_assignments(app.plugin_inst, gradebook)]:
        try:
            for score in scores_of(name) or ():
                if reason := score.why_not_final:
                    app.log.warning(
                        "The %s score of %s is not final. %s", name, score.student_id, reason
                    )
        except ScenelabError as error:
            app.log.warning("No %s score is final. %s", name, error)
    gradebook.db.expire_all()
    stock(gradebook)


def _export_with_status(
    app: Any, scores_of: Callable[[str], list[Score] | None], gradebook: Any
) -> None:
    plugin = app.plugin_inst
    target, students = Path(plugin.to or "grades.csv"), set(map(str, plugin.student))
    app.log.info("Exporting grades to %s", target)
    rows: list[Any] = [["assignment", "duedate", *Score._fields[:-2], "max_score", "status"]]
    for assignment in _chosen_assignments(plugin, gradebook):
        name, due, maximum = assignment.name, assignment.duedate, assignment.max_score
        try:
            scores = scores_of(name)
        except ScenelabError as error:
            app.fail("%s", error)
        if scores is None:
            scores, maximum = list(_stock_scores(gradebook, name)), str(maximum)
        rows += [
            [name, due, *score[:-2], maximum, score.status]
            for score in scores
            if score.student_id in students or not students
        ]
    write_rows(target, rows)


def _stock_scores(gradebook: Any, assignment: str) -> Iterator[Score]:
    """To the digit what nbgrader writes."""
    for student in gradebook.students:
        person = student.id, student.last_name, student.first_name, student.email
        try:
            work = gradebook.find_submission(assignment, student.id)
        except MissingEntry:
            yield Score(None, *person, "0.0", "0.0", "0.0", "not_submitted")
        else:
            raw, penalty = work.score, work.late_submission_penalty
            net = max(0.0, raw - penalty)
            status = "needs_marking" if work.needs_manual_grade else "graded"
            yield Score(work.timestamp, *person, str(raw), str(penalty), str(net), status)
