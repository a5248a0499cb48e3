"""Grades as a plain table for a spreadsheet."""

from collections.abc import Iterator, Sequence

from autograder.course.scheme import Scheme
from autograder.course.scorecards import Scorecard


def plain_rows(
    scheme: Scheme, scorecards: Sequence[Scorecard], code_only: bool
) -> Iterator[Sequence[object]]:
    names = scheme.counted(code_only=code_only)
    yield ["student_id", "name", "status", "total", "late", "late_penalty", "dataset", *names]
    for card in scorecards:
        late = "late" if card.late else ""
        facts = [card.id, card.name, card.status, card.total, late, card.penalty or None]
        yield [*facts, card.report and card.report.dataset, *map(card.marks.get, names)]
