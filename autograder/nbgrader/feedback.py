"""nbgrader's feedback pages: none goes out unfinished, and none out of date."""

from collections.abc import Callable
from typing import Any

from nbgrader.converters import GenerateFeedback, NbGraderException
from nbgrader.exchange.default import Exchange as FolderExchange

from autograder.course.layout import ASSIGNMENT, Course
from autograder.course.records import Result
from autograder.course.standings import GRADED, Standing, read_standings
from autograder.files import digest
from autograder.nbgrader.converters import without_cells
from autograder.nbgrader.notebooks import FOR_MARKERS
from autograder.nbgrader.wrapping import chosen_students, leaving_out
from scenelab.errors import ScenelabError
from scenelab.workspace.work import NBGRADER_FILES

_MADE_FROM = ".made_from"  # beside a student's pages: a key of what they show


def generate_finished(course: Course, converter: Any, stock: Callable[[Any], None]) -> None:
    finished, held = _sort_out(course)
    keys = {standing.id: _key(course, standing) for standing in finished}
    stale = [
        student
        for student in keys
        if converter.force or not _is_made_from(course, student, keys[student])
    ]
    for student in (*held, *stale):
        _withdraw(course, student)
    _tell(converter.log, held, bool(finished))
    if not stale:
        return
    converter.preprocessors = [without_cells(FOR_MARKERS), *converter.preprocessors]
    converter.force = True
    with leaving_out(course, sorted(_everyone(course) - set(stale))):
        stock(converter)
    for student in stale if course.coursedir.notebook_id == "*" else ():
        (course.folder("feedback", student) / _MADE_FROM).write_text(keys[student])


def release_finished(course: Course, exchange: Any, start: Callable[[], Any]) -> Any:
    """Make the pages that are missing or old, and release those that the exchange can deliver."""
    try:
        GenerateFeedback(coursedir=course.coursedir, parent=exchange).start()
    except NbGraderException as error:
        raise ScenelabError(str(error)) from error
    paged = [
        s
        for s in chosen_students(course, course.students())
        if any(course.folder("feedback", s).glob("*.html"))
    ]
    ready = [
        s for s in paged if _has_address(course, s) or not isinstance(exchange, FolderExchange)
    ]
    reason = "it did not come through the exchange. Send the page from `scenelab course feedback`."
    _tell(exchange.log, {student: reason for student in paged if student not in ready}, bool(ready))
    with leaving_out(course, sorted(_everyone(course) - set(ready))):
        return start()


def _sort_out(course: Course) -> tuple[list[Standing], dict[str, str]]:
    """Those whose feedback is ready, and the others with the reason."""
    finished, held = [], {}
    for standing in read_standings(course, only=chosen_students(course, course.students())):
        if standing.status != GRADED:
            held[standing.id] = standing.why_held
        elif not course.folder("autograded", standing.id).is_dir():
            held[standing.id] = "Its autograded folder is gone: run `scenelab course grade`."
        else:
            finished.append(standing)
    return finished, held


def _tell(log: Any, held: dict[str, str], anyone_is_ready: bool) -> None:
    for student, reason in held.items():
        log.warning("No feedback for %s: %s", student, reason)
    if not anyone_is_ready:
        first = [f"{student}: {reason}" for student, reason in held.items()][:1]
        raise ScenelabError(" ".join([f"Nobody's feedback on {ASSIGNMENT} can go out.", *first]))


def _everyone(course: Course) -> set[str]:
    return {student for step in ("autograded", "feedback") for student in course.students(step)}


def _key(course: Course, standing: Standing) -> str:
    stamps = (course.folder("autograded", standing.id) / name for name in NBGRADER_FILES)
    address = [file.read_bytes() for file in stamps if file.is_file()]
    result = Result.read(course.result_file(standing.id))
    return digest(
        result, address, standing.marks, sorted(standing.comments.items()), standing.penalty
    )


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
