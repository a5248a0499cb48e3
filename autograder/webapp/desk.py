"""The marking desk: whose answer comes next, and what a marker is shown of it."""

import time
from collections import defaultdict
from contextlib import ExitStack
from typing import Any, NamedTuple

from autograder.course.history import line_of
from autograder.course.layout import Course
from autograder.course.marks import Marker, mark_in, why_unmarkable
from autograder.course.records import Result
from autograder.course.rubrics import Rubrics
from autograder.course.scheme import read_given, read_scheme
from autograder.marking.answers import Answers
from autograder.marking.groups import Words, differences, words_of
from autograder.nbgrader import marks as rows
from autograder.nbgrader.history import read_changes
from autograder.pages.feedback import FeedbackPages
from autograder.submissions.submission import Submission
from autograder.webapp.index import ClassIndex, Version, version_of
from scenelab.errors import ScenelabError

MAX_AT_ONCE = 100  # answers that are given one mark together
_CLAIM_SECONDS = 90  # a browser asks for news far more often, even from a tab at the back


class NotFound(ScenelabError):
    """No such question or student."""


class _Claim(NamedTuple):
    place: tuple[str, str]  # the item and the student
    who: str
    until: float


class Desk(ExitStack):
    """It holds the gradebook open, and reads all marks from it at each request."""

    def __init__(self, course: Course) -> None:
        super().__init__()
        self.gradebook = self.enter_context(course.gradebook())
        self.course, self._claims = course, dict[str, _Claim]()
        self._version: Version | None = None
        self.refresh()

    def refresh(self) -> None:
        """Catch up with whatever has been set, generated, collected or graded."""
        version = version_of(self.course.settings_file, self.course.folder("release"))
        if version != self._version:
            course = Course(self.course.root, self.course.name)
            scheme = read_scheme(course, self.gradebook)
            self.course, self.scheme, self.given = course, scheme, read_given(course, scheme)
            self.index = ClassIndex(course, scheme, self.given)
            self.feedback = FeedbackPages(course, scheme, self.given)
            self._version = version
        self.index.refresh(self.gradebook)

    def student(self, key: str) -> str:
        if key not in self.index.students:
            raise NotFound("No graded work has this address.")
        return self.index.students[key]

    def marker(self, name: str) -> Marker:
        return Marker(self.course, self.gradebook, self.scheme.id, name)

    def answers_of(self, student: str, submission: Submission) -> Answers:
        key = self.index.works[student].key
        return Answers(self.given, submission.writings, self.scheme.questions, f"/files/{key}/")

    def waiting(self, item: str) -> set[str]:
        waiting = rows.waiting_students(self.gradebook, self.scheme.id, item)
        return {s for s in waiting & self.index.works.keys() if not self.index.works[s].is_excused}

    def claim(self, tab: str, who: str, item: str, student: str) -> list[str]:
        """Note that this browser tab shows the answer. Returns who else has it open."""
        self._claims[tab] = _Claim((item, student), who, time.monotonic() + _CLAIM_SECONDS)
        return [c.who for c in self._claims_besides(tab) if c.place == (item, student)]

    def _claims_besides(self, tab: str) -> list[_Claim]:
        self._claims = {t: c for t, c in self._claims.items() if c.until > time.monotonic()}
        return [claim for other, claim in self._claims.items() if other != tab]

    def step(self, question: str, student: str | None, where: str, tab: str) -> str | None:
        """The "next" or "previous" student, or the next "unmarked" one that nobody has open."""
        order = list(self.index.groups(question))
        if where == "previous":
            order.reverse()
        place = order.index(student) + 1 if student in order else 0
        order = [other for other in order[place:] + order[:place] if other != student]
        if where == "unmarked":
            waiting, taken = self.waiting(question), {c.place for c in self._claims_besides(tab)}
            order = [s for s in order if s in waiting and (question, s) not in taken]
        return next(iter(order), None)

    def mark_states(
        self, student: str, submission: Submission, item: str = ""
    ) -> dict[str, dict[str, Any]]:
        """By item, all that a page needs to show a mark and to change it."""
        result = Result.read(self.course.result_file(student))
        problem = why_unmarkable(self.course, result, submission)
        rubrics = Rubrics(self.course.assignment, self.gradebook, self.scheme.id)
        states = {}
        for row in rows.read_marks(self.gradebook, self.scheme.id, item, [student]):
            judged = result.items.get(row.item) if result else None
            mark = mark_in(row)
            states[row.item] = {
                "item": row.item,
                "key": self.index.works[student].key,
                "problem": problem or ("" if judged else f"Run {self.course.command('grade')}."),
                "mark": mark.model_dump(),
                "stamp": mark.stamp(judged.basis) if judged else "",
                "points": judged and judged.basis.points,
                "score": rows.score_of(row.auto_score, row.manual_score, None),
                "extra": row.extra_credit,
                "rubric": rubrics[row.item].model_dump()["items"],
                "rubric_stamp": rubrics[row.item].stamp,
            }
        return states

    def answer_state(self, question: str, student: str, submission: Submission) -> dict[str, Any]:
        waiting, groups = self.waiting(question), self.index.groups(question)
        changes = read_changes(self.gradebook, self.scheme.id, [student])
        last = [line_of(c, self.course.zone) for c in changes if c.item == question][-1:]
        return self.mark_states(student, submission, question)[question] | {
            "left": len(waiting),
            "total": len(groups),
            "alike": len(waiting.intersection(groups.get(student, ())) - {student}),
            "last_change": "".join(f"Last changed by {line.who}, {line.when}" for line in last),
        }

    def alike(self, question: str, student: str) -> list[dict[str, Any]]:
        """The unmarked answers in this one's group, by their wording."""
        works, waiting = self.index.works, self.waiting(question) - {student}
        group = [s for s in self.index.groups(question).get(student, ()) if s in waiting]
        by_text, wordings = defaultdict(list), dict[Words, str]()
        for row in rows.read_marks(self.gradebook, self.scheme.id, question, group[:MAX_AT_ONCE]):
            (text, basis), mark = works[row.student].texts[question], mark_in(row)
            if row.manual_score is None and not mark.comment:  # so nobody's work is replaced
                member = {"key": works[row.student].key, "stamp": mark.stamp(basis)}
                by_text[wordings.setdefault(words_of(text), text)].append(
                    member | {"mark": mark.model_dump()}
                )
        return [
            {"stretches": differences(works[student].texts[question][0], text), "members": members}
            for text, members in sorted(by_text.items(), key=lambda pair: -len(pair[1]))
        ]
