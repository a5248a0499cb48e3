"""A scorecard: a total for a student's or a team's latest work, or why there is none."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from autograder.course.roster import Person
from autograder.grading.report import NOT_GRADED, Report
from autograder.lms.moodle import name_words

GRADED, NEEDS_MARKING = "graded", "needs_marking"
NOT_SUBMITTED, EXCUSED = "not_submitted", "excused"


class Judgement(NamedTuple):
    """What a person said of one task or answer."""

    items: list[tuple[str, float | None]]  # of the rubric, with the points lost where they add up
    comment: str
    has_points: bool


@dataclass
class Scorecard:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    status: str = NOT_SUBMITTED
    marks: dict[str, float | None] = field(default_factory=dict)  # None: not marked yet
    judgements: dict[str, Judgement] = field(default_factory=dict)
    penalty: float = 0.0
    timestamp: datetime | None = None
    late: bool = False
    lateness: str = ""  # in words for the student
    upload_name: str = ""
    members: list[Person] = field(default_factory=list)  # those on the roster whose work it is
    is_from_roster: bool = False  # its id is a person's, and not a submission's
    # What the marks that are there add up to, even while they are out of date or incomplete.
    running_total: float | None = None
    report: Report | None = None
    reasons: list[str] = field(default_factory=list)  # why there is no total, unmarked work aside
    remarks: list[str] = field(default_factory=list)

    @property
    def team(self) -> str:
        return next((person.team for person in self.members if person.team), "")

    @property
    def name(self) -> str:
        own = f"{self.first_name} {self.last_name}".strip() or self.id
        if self.team and not self.is_from_roster:
            return f"{self.team} ({'; '.join(person.name or person.id for person in self.members)})"
        return next((person.name for person in self.members if person.name), own)

    @property
    def is_excused(self) -> bool:
        return self.status == EXCUSED

    @property
    def is_waiting(self) -> bool:
        return self.status in (NEEDS_MARKING, NOT_GRADED)

    @property
    def attention(self) -> list[str]:
        return self.reasons + self.remarks

    @property
    def why_held(self) -> str:
        if self.is_excused:
            return "Excused."
        unmarked = ", ".join(name for name, mark in self.marks.items() if mark is None)
        return " ".join(self.reasons) or f"Not marked yet: {unmarked}."

    @property
    def raw_total(self) -> float | None:
        return round(sum(m or 0 for m in self.marks.values()), 2) if self.status == GRADED else None

    @property
    def total(self) -> float | None:
        return None if self.raw_total is None else round(max(0, self.raw_total - self.penalty), 2)

    def answers_to(self, word: str) -> bool:
        """A whole word of a name is enough, with or without its accents."""
        others = (text for p in self.members for text in (p.id, p.name, p.email, p.login, p.team))
        wanted = set(name_words(word))
        return bool(wanted) and any(
            wanted <= set(name_words(t)) for t in (self.id, self.name, *others)
        )

    def assign_to(self, people: list[Person]) -> None:
        self.members = people
        if len(people) == 1:
            if not self.first_name:
                self.last_name = people[0].name or self.last_name
            self.email = people[0].email or self.email
        if people and all(person.is_excused for person in people):
            self.status, self.reasons, self.remarks, self.penalty = EXCUSED, [], [], 0


def held_back(scorecards: Iterable[Scorecard]) -> list[str]:
    """For each reason why a total waits, a line with those whom it concerns."""
    students = defaultdict(list)
    for card in (card for card in scorecards if card.is_waiting):
        students[card.why_held].append(card.id)
    return [f"{', '.join(ids)}: {reason}" for reason, ids in students.items()]


def by_person(scorecards: Iterable[Scorecard]) -> list[Scorecard]:
    """With one for each member in place of a team's."""
    cards = []
    for card in scorecards:
        if not card.team:
            cards.append(card)
        for person in card.members if card.team else ():
            own = replace(card, id=person.id, first_name="", last_name="", is_from_roster=True)
            own.assign_to([person])
            cards.append(own)
    return cards
