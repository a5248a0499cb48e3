"""nbgrader's feedback pages: none goes out unfinished, and none out of date."""

import textwrap
from typing import Any

from nbformat import from_dict, v4

from autograder.assignment.lessons import tags
from autograder.course.layout import Course
from autograder.course.records import Result
from autograder.course.scorecard import GRADED, Scorecard
from autograder.course.scorecards import read_scorecards
from autograder.course.verdicts import task_verdicts
from autograder.files import digest
from autograder.marking.display import note
from autograder.marking.notebooks import FOR_MARKERS
from autograder.nbgrader.commands import Command
from autograder.submissions.writings import printed
from scenelab.errors import ScenelabError
from scenelab.workspace.answers import grade_id
from scenelab.workspace.work import NBGRADER_FILES

_MADE_FROM = ".made_from"  # beside a student's pages: a key of what they show


def generate_finished(course: Course, command: Command) -> None:
    finished, held = _sort_out(course, command)
    keys = {scorecard.id: _key(course, scorecard) for scorecard in finished}
    stale = [
        student
        for student in keys
        if command.is_forced or not _is_made_from(course, student, keys[student])
    ]
    for student in (*held, *stale):
        _withdraw(course, student)
    _tell(command, held, bool(finished))
    if not stale:
        return
    cards = {scorecard.id: scorecard for scorecard in finished}
    command.change_cells(first=lambda cells, student: _for_student(course, cards[student], cells))
    command.force()
    command.run(leaving_out=sorted(_everyone(course) - set(stale)))
    for student in stale if command.is_on_every_notebook else ():
        (course.folder("feedback", student) / _MADE_FROM).write_text(keys[student])


def release_finished(course: Course, command: Command) -> Any:
    """Make the pages that are missing or old, and release those that the exchange can deliver."""
    command.generate_feedback()
    chosen = command.chosen_among(course.students())
    paged = [
        student for student in chosen if any(course.folder("feedback", student).glob("*.html"))
    ]
    ready = [s for s in paged if _has_address(course, s) or not command.uses_folder_exchange]
    reason = (
        f"it did not come through the exchange. Send the page from {course.command('feedback')}."
    )
    _tell(command, {student: reason for student in paged if student not in ready}, bool(ready))
    return command.run(leaving_out=sorted(_everyone(course) - set(ready)))


def _for_student(course: Course, scorecard: Scorecard, cells: list[Any]) -> list[Any]:
    """Without the markers' cells, and with the reasons for the marks as they are now."""
    verdicts = {v.task.id: v for v in task_verdicts(course.assignment, scorecard)}
    shown = []
    for cell in (cell for cell in cells if FOR_MARKERS not in tags(cell)):
        shown.append(cell)
        if (name := str(grade_id(cell))) in verdicts:
            lines = verdicts[name].as_text().splitlines()  # which nbgrader's page would cut off
            text = "\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in lines)
            cell.outputs = [from_dict(printed(text))]
        elif name in scorecard.judgements and (items := scorecard.judgements[name].items):
            texts = (f"{text} (-{lost:g})" if lost else text for text, lost in items)
            shown.append(v4.new_markdown_cell("".join(map(note, texts))))
    return shown


def _sort_out(course: Course, command: Command) -> tuple[list[Scorecard], dict[str, str]]:
    """Those whose feedback is ready, and the others with the reason."""
    finished, held = [], {}
    for scorecard in read_scorecards(course, only=command.chosen_among(course.students())):
        if scorecard.status != GRADED:
            held[scorecard.id] = scorecard.why_held
        elif not course.folder("autograded", scorecard.id).is_dir():
            held[scorecard.id] = f"Its autograded folder is gone: run {course.command('grade')}."
        else:
            finished.append(scorecard)
    return finished, held


def _tell(command: Command, held: dict[str, str], anyone_is_ready: bool) -> None:
    for student, reason in held.items():
        command.log.warning("No feedback for %s: %s", student, reason)
    if not anyone_is_ready:
        first = [f"{student}: {reason}" for student, reason in held.items()][:1]
        raise ScenelabError(
            " ".join([f"Nobody's feedback on {command.assignment} can go out.", *first])
        )


def _everyone(course: Course) -> set[str]:
    return {student for step in ("autograded", "feedback") for student in course.students(step)}


def _key(course: Course, scorecard: Scorecard) -> str:
    stamps = (course.folder("autograded", scorecard.id) / name for name in NBGRADER_FILES)
    address = [file.read_bytes() for file in stamps if file.is_file()]
    result = Result.read(course.result_file(scorecard.id))
    return digest(result, address, scorecard.marks, scorecard.judgements, scorecard.penalty)


def _is_made_from(course: Course, student: str, key: str) -> bool:
    folder = course.folder("feedback", student)
    file = folder / _MADE_FROM
    return file.is_file() and file.read_bytes() == key.encode() and any(folder.glob("*.html"))


def _withdraw(course: Course, student: str) -> None:
    folder = course.folder("feedback", student)
    for file in (folder / _MADE_FROM, *folder.glob("*.html")):
        file.unlink(missing_ok=True)


def _has_address(course: Course, student: str) -> bool:
    return all((course.folder("feedback", student) / name).is_file() for name in NBGRADER_FILES)
