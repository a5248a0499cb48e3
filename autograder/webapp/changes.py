"""The requests that change a mark or a rubric. Each says what its sender had been shown."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from autograder.course.marks import Mark, Wish
from autograder.course.rubrics import Rubric
from autograder.webapp.desk import MAX_AT_ONCE, NotFound
from autograder.webapp.guard import Guarded
from scenelab.errors import ScenelabError


class _Change(BaseModel):
    who: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    item: str
    rubric_stamp: str


class _NewMark(BaseModel):
    key: str
    stamp: str
    mark: Mark


class _NewMarks(_Change):
    marks: Annotated[list[_NewMark], Field(min_length=1, max_length=MAX_AT_ONCE)]
    is_undo: bool = False


class _NewRubric(_Change):
    rubric: Rubric


class Marks(Guarded):
    def post(self) -> None:
        desk, change = self.desk, _NewMarks.model_validate_json(self.request.body)
        if change.item not in desk.scheme.points:
            raise NotFound("This assignment has no such task or question.")
        wishes = [Wish(desk.student(new.key), new.stamp, new.mark) for new in change.marks]
        lacks_reason = any(w.mark.typed is not None and not w.mark.comment.strip() for w in wishes)
        if lacks_reason and change.item in desk.scheme.tasks and not change.is_undo:
            raise ScenelabError("Give a reason. The student will read it.")
        note = "Undone" if change.is_undo else f"In a group of {len(wishes)}" * (len(wishes) > 1)
        seen_rubric = None if change.is_undo else change.rubric_stamp
        stamps = desk.marker(change.who).give(change.item, wishes, seen_rubric, note)
        self.write({"stamps": stamps})


class Rubrics(Guarded):
    def post(self) -> None:
        desk, change = self.desk, _NewRubric.model_validate_json(self.request.body)
        desk.refresh()  # since marks are worked out from the question's points
        if change.item not in desk.scheme.questions:
            raise NotFound("This assignment has no such question.")
        points = desk.scheme.points[change.item]
        marker = desk.marker(change.who)
        news = marker.change_rubric(change.item, change.rubric_stamp, change.rubric, points)
        self.write({"news": news, "stamp": change.rubric.stamp})
