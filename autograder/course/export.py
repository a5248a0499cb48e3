"""Grades as a plain table for a spreadsheet."""

from collections.abc import Iterator, Sequence

from autograder.course.scheme import Scheme
from autograder.course.scorecard import Scorecard, by_person


def plain_rows(
    scheme: Scheme, scorecards: Sequence[Scorecard], code_only: bool
) -> Iterator[Sequence[object]]:
    names = scheme.counted(code_only=code_only)
    teams = ["team"] if any(card.team for card in scorecards) else []
    yield [
        "student_id",
        "name",
        "status",
        "total",
        "late",
        "late_penalty",
        "dataset",
        *names,
        *teams,
    ]
    for card in by_person(scorecards):
        late = "late" if card.late else ""
        facts = [card.id, card.name, card.status, card.total, late, card.penalty or None]
        yield [
            *facts,
            card.report and card.report.dataset,
            *map(card.marks.get, names),
            *[card.team] * len(teams),
        ]
