"""Every change of a mark, as lines to read."""

from collections.abc import Collection, Iterator
from datetime import tzinfo
from typing import Any, NamedTuple

from autograder.grading.report import points_text
from autograder.nbgrader.history import Change, read_changes
from autograder.nbgrader.marks import read_marks, score_of
from autograder.times import time_text

_UNRECORDED = "It was changed where no history is kept, or before it was."


class Line(NamedTuple):
    when: str
    who: str
    student: str
    item: str
    change: str
    why: str

    def __str__(self) -> str:
        why = " ".join(self.why.split())
        return f"{self.when}  {self.student}  {self.item}: {self.change}  by {self.who}: {why}"


def history(
    gradebook: Any, assignment_id: str, students: Collection[str] | None, zone: tzinfo | None
) -> Iterator[Line]:
    """The oldest first. Where the marks do not join up, a line says so."""
    last: dict[tuple[str, str], float | None] = {}

    def gap(student: str, item: str, score: float | None) -> Iterator[Line]:
        if (known := last.get((student, item))) != score:
            yield Line("time unknown", "someone", student, item, _arrow(known, score), _UNRECORDED)

    for change in read_changes(gradebook, assignment_id, students):
        yield from gap(change.student, change.item, change.before)
        yield line_of(change, zone)
        last[change.student, change.item] = change.after
    for row in read_marks(gradebook, assignment_id, students=students):
        score = score_of(row.auto_score, row.manual_score, row.extra_credit)
        yield from gap(row.student, row.item, score)


def line_of(change: Change, zone: tzinfo | None) -> Line:
    when, arrow = time_text(change.time, zone), _arrow(change.before, change.after)
    return Line(when, change.who, change.student, change.item, arrow, change.why)


def _arrow(before: float | None, after: float | None) -> str:
    return " -> ".join("none" if score is None else points_text(score) for score in (before, after))
