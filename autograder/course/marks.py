"""People's marks: reading one with its reasons, and changing it without overwriting anyone."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from autograder.course.layout import Course
from autograder.course.records import Basis, Result
from autograder.course.rubrics import MAX_ITEMS, Rubric, Rubrics
from autograder.files import digest
from autograder.grading.report import points_text
from autograder.nbgrader import marks as rows
from autograder.nbgrader.history import Change, add_changes
from autograder.nbgrader.marks import StoredMark, score_of
from autograder.submissions.submission import Submission
from autograder.times import now
from scenelab.errors import ScenelabError

MAX_COMMENT = 20_000


class Mark(BaseModel, frozen=True):
    """What a person has decided on one answer or task."""

    items: Annotated[tuple[str, ...], Field(max_length=4 * MAX_ITEMS)] = ()  # of the rubric
    typed: Annotated[float, Field(allow_inf_nan=False)] | None = None  # in place of their sum
    comment: str = ""  # for a task, the reason
    waits: bool = False  # it was given for other work, and has not been confirmed

    @classmethod
    def of(
        cls, score: float | None, details: Mapping[str, Any] | None, comment: str | None
    ) -> Mark:
        """`comment` is None where nbgrader keeps none. Reasons hold only for their own score."""
        if not details or details["score"] != score:  # it was given in Formgrader
            return cls.model_construct(typed=score, comment=comment or "")
        return cls.model_construct(
            items=tuple(details["items"]),
            typed=score if details["is_typed"] else None,
            comment=details["comment"] if comment is None else comment,
        )

    def details(self, score: float | None) -> dict[str, Any]:
        """What is stored beside the score, for `of` to read."""
        is_typed = self.typed is not None
        return {"score": score, "items": self.items, "is_typed": is_typed, "comment": self.comment}

    def score(self, rubric: Rubric, points: float) -> float | None:
        return rubric.score(self.items, points) if self.typed is None else self.typed

    def stamp(self, basis: Basis) -> str:
        """Changes with the mark, and with the work that it is for."""
        typed = None if self.typed is None else float(self.typed)
        return digest(sorted(self.items), typed, self.comment, self.waits, basis)


def mark_in(row: StoredMark) -> Mark:
    comment = (row.comment or "") if row.comment_id else None
    mark = Mark.of(row.manual_score, row.details, comment)
    waits = row.needs_a_look and row.manual_score is not None
    return mark.model_copy(update={"waits": True}) if waits else mark


class Wish(NamedTuple):
    """A new mark, from someone who was shown the one with this stamp."""

    student: str
    seen: str
    mark: Mark


class Conflict(ScenelabError):
    """What the marker was shown is no longer so."""


def why_unmarkable(course: Course, result: Result | None, submission: Submission) -> str:
    """A mark is stored for the work that was last graded, so no other may be shown for it."""
    if result and result.finished and (result.is_of(submission) or not submission.exists):
        return ""
    return f"This work is new, or is being graded. Run {course.command('grade')}, and reload."


class Marker:
    """One person at work. Each change is stored whole, with its history, or not at all."""

    def __init__(self, course: Course, gradebook: Any, assignment_id: str, name: str) -> None:
        self._course, self._book, self._id, self._name = course, gradebook, assignment_id, name

    def give(
        self, item: str, wishes: Sequence[Wish], seen_rubric: str | None, note: str = ""
    ) -> list[str]:
        """Returns the new marks' stamps."""
        results = {wish.student: self._result_of(wish.student, item) for wish in wishes}
        with rows.writing_alone(self._book, self._id):
            rubric = Rubrics(self._course.assignment, self._book, self._id)[item]
            stored = {
                row.student: row for row in rows.read_marks(self._book, self._id, item, results)
            }
            for student, seen, mark in wishes:
                row, result = stored[student], results[student]
                current, basis = mark_in(row), result.items[item].basis
                if current.stamp(basis) == mark.stamp(basis):  # perhaps a request that is repeated
                    continue
                if current.stamp(basis) != seen:
                    raise Conflict("This mark, or the work, has changed since it was shown to you.")
                keeps_items = (mark.items, mark.waits) == (current.items, current.waits)
                if seen_rubric not in (None, rubric.stamp) and not keeps_items:
                    raise Conflict("Someone has changed the rubric.")
                self._require_valid(item, mark, basis.points)
                self._store(row, mark, rubric, result, _reasons(mark, current, rubric, note))
            if item not in self._course.assignment.declared_tasks:
                rows.write_rubric(self._book, self._id, item, rubric.model_dump())
        return [wish.mark.stamp(results[wish.student].items[item].basis) for wish in wishes]

    def change_rubric(self, question: str, seen: str, new: Rubric, points: float) -> str:
        """Everyone who has a changed item follows. Returns what came of it."""
        with rows.writing_alone(self._book, self._id):
            old = Rubrics(self._course.assignment, self._book, self._id)[question]
            if old.stamp not in (seen, new.stamp):
                raise Conflict("Someone has changed the rubric.")
            rows.write_rubric(self._book, self._id, question, new.model_dump())
            updated, kept, new_rows, changes = 0, 0, [], []
            for row in rows.read_marks(self._book, self._id, question):
                mark = mark_in(row)
                if set(old.among(mark.items)) == set(new.among(mark.items)):
                    continue
                is_free = mark.typed is None and not mark.waits
                score = new.score(mark.items, points) if is_free else row.manual_score
                updated, kept = updated + is_free, kept + (not is_free)
                needs_a_look = row.needs_a_look if mark.waits else score is None
                new_rows.append(_with_mark(row, mark, score, needs_a_look))
                why = f"the rubric was changed. {_reasons(mark, mark, new)}"
                changes.append(self._change(row, score, why))
            rows.write_marks(self._book, new_rows)
            add_changes(self._book.db, changes)
        others = f" {kept} with typed or waiting points keep those." if kept else ""
        return f"The rubric is saved. Marks that follow it: {updated}.{others}"

    def _result_of(self, student: str, item: str) -> Result:
        result = Result.read(self._course.result_file(student))
        if problem := why_unmarkable(self._course, result, self._course.submission(student)):
            raise Conflict(problem)
        if not result or item not in result.items:
            raise Conflict(f"{item} is new for this work. Run {self._course.command('grade')}.")
        return result

    def _require_valid(self, item: str, mark: Mark, points: float) -> None:
        if len(mark.comment) > MAX_COMMENT:
            raise ScenelabError(f"A comment may have {MAX_COMMENT:,} characters.")
        if mark.typed is not None and not mark.waits and not 0 <= mark.typed <= points:
            raise ScenelabError(f"The points go from 0 to {points:g}.")

    def _store(self, row: StoredMark, mark: Mark, rubric: Rubric, result: Result, why: str) -> None:
        item = result.items[row.item]
        score = mark.score(rubric, item.basis.points)
        if mark.waits and mark_in(row).waits:
            score = row.manual_score
        elif mark.waits:  # an undoing. It can wait again only while its hold is on record.
            hold = result.held.get(row.item)
            score = hold.manual_score if hold else None
            mark = mark if hold else Mark(comment=mark.comment)
        needs_a_look = mark.waits or (score is None and item.needs_a_look)
        rows.write_marks(self._book, [_with_mark(row, mark, score, needs_a_look)])
        add_changes(self._book.db, [self._change(row, score, why)])

    def _change(self, row: StoredMark, score: float | None, why: str) -> Change:
        before, after = (
            score_of(row.auto_score, manual, row.extra_credit)
            for manual in (row.manual_score, score)
        )
        return Change(self._id, row.student, row.item, now(), self._name, before, after, why)


def _with_mark(row: StoredMark, mark: Mark, score: float | None, needs_a_look: bool) -> StoredMark:
    new = row._replace(manual_score=score, needs_a_look=needs_a_look)
    return new._replace(comment=mark.comment, details=mark.details(score))


def _reasons(mark: Mark, before: Mark, rubric: Rubric, note: str = "") -> str:
    parts = [note, "Confirmed" * (before.waits and not mark.waits)]
    parts += [item.text.removesuffix(".") for item in rubric.among(mark.items)]
    if mark.typed is not None:
        parts.append(f"Typed {points_text(mark.typed)}")
    elif not rubric.among(mark.items):
        parts.append("No mark by a person")
    if mark.comment or before.comment:
        parts.append(f"Comment: {mark.comment or 'none'}")
    return "; ".join(filter(None, parts))
