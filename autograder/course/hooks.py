"""What nbgrader's commands do for a scenelab assignment. They treat all others as ever.

A course's nbgrader_config.py calls `configure` by this module's name. Every nbgrader command
therefore loads it, so each function imports what it needs.
"""

import fnmatch
import os
import shutil
import sysconfig
from pathlib import Path
from typing import Any

from autograder.course.layout import Course, assignment_names
from autograder.course.opening import up_to_date
from autograder.nbgrader import commands, exporting, history, times
from autograder.nbgrader.commands import Command
from autograder.nbgrader.configuration import step_folder
from scenelab.errors import ScenelabError

_STUDENTS_COMMANDS = ("list", "fetch_assignment", "fetch_feedback", "submit")


def configure(c: Any) -> None:
    """It changes no setting in `c`, so a hub's exchange and a course's plugins stay as they are."""
    if not shutil.which("alembic"):  # which nbgrader runs, even where no environment is activated
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
    commands.hand_commands_to(_handle)
    exporting.export_scores_from(_scores)
    times.install()
    history.install()


def _course(coursedir: Any, config: Any, name: str) -> Course | None:
    course = Course(Path(coursedir.root), name)
    if name not in assignment_names(course.root):
        return None
    course.config, course.coursedir = config, coursedir
    return up_to_date(course)


def _handle(command: Command) -> Any:
    if command.name in _STUDENTS_COMMANDS:
        return command.run()
    if not (course := _course(command.coursedir, command.config, command.assignment)):
        if command.name in commands.CONVERTERS:
            _refuse_other_names(command)
        return command.run()

    from autograder.course import batch, feedback, releasing

    match command.name:
        case "generate_assignment":
            return releasing.generate(course, command)
        case "release_assignment":
            return releasing.release(course, command)
        case "collect":
            command.copy_plain_files_only()
            return command.run(ignoring=releasing.NEVER_COPIED)
        case "autograde":
            students = command.chosen_among(course.students())
            command.log.info("%s", batch.grade_class(course, students, force=command.is_forced))
        case "generate_feedback":
            return feedback.generate_finished(course, command)
        case "release_feedback":
            return feedback.release_finished(course, command)


def _refuse_other_names(command: Command) -> None:
    """Stock nbgrader would run the students' notebooks, and grade the stubs."""
    from autograder.course.source import is_ours

    pattern, names = command.assignment, assignment_names(command.root)
    for name in names:
        if fnmatch.fnmatch(name.lower(), pattern.lower()):
            raise ScenelabError(f"Name the assignment {name!r} exactly, not {pattern!r}.")
    for step in ("source", "release"):
        folder = step_folder(command.coursedir, step, ".", pattern)
        if copy := next(filter(is_ours, folder.parent.glob(folder.name)), None):
            raise ScenelabError(
                f"{copy} is a scenelab assignment, but this course has none of that name. Rename "
                f"that folder, and any submissions, back to {' or '.join(names) or 'its own'}. "
                "`scenelab course init . --name NAME` adds one under any name."
            )


def _scores(coursedir: Any, config: Any, name: str) -> list[exporting.Score] | None:
    from autograder.course.scorecard import by_person
    from autograder.course.scorecards import read_scorecards

    if not (course := _course(coursedir, config, name)):
        return None
    return [
        exporting.Score(
            *(card.timestamp, card.id, card.last_name, card.first_name, card.email),
            *(card.raw_total, card.penalty, card.total, card.status),
            card.why_held if card.is_waiting else "",
        )
        for card in by_person(read_scorecards(course))
    ]
