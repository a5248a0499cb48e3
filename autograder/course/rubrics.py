"""A question's rubric: items that each take a share off its points."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, field_validator

from autograder.assignment.full import FullAssignment
from autograder.assignment.guides import deductions
from autograder.files import digest
from autograder.nbgrader.marks import read_rubrics

MAX_ITEMS = 50


class RubricItem(BaseModel, frozen=True):
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    share: Annotated[float, Field(ge=0, le=1)]  # so that it follows a change of the points


class Rubric(BaseModel, frozen=True):
    items: Annotated[tuple[RubricItem, ...], Field(max_length=MAX_ITEMS)] = ()

    @field_validator("items")
    @classmethod
    def _ids_differ(cls, items: tuple[RubricItem, ...]) -> tuple[RubricItem, ...]:
        if len({item.id for item in items}) < len(items):
            raise ValueError("two items have one id")
        return items

    @property
    def stamp(self) -> str:
        return digest(self.items)

    def among(self, ids: Collection[str]) -> list[RubricItem]:
        """A mark may name an item that has been deleted since."""
        return [item for item in self.items if item.id in ids]

    def score(self, ids: Collection[str], points: float) -> float | None:
        if not (items := self.among(ids)):
            return None
        return min(points, round(points * max(0, 1 - sum(item.share for item in items)), 2))


class Rubrics(dict[str, Rubric]):
    """By question. Each is the assignment's until it is first used, and then the gradebook's."""

    def __init__(self, assignment: FullAssignment, gradebook: Any, assignment_id: str) -> None:
        stored = read_rubrics(gradebook, assignment_id)
        super().__init__({name: Rubric.model_validate(rubric) for name, rubric in stored.items()})
        self._assignment = assignment

    def __missing__(self, name: str) -> Rubric:
        if name in self._assignment.declared_tasks:
            return Rubric()
        own = deductions(self._assignment, name)
        items = (
            RubricItem(id="correct", text="Correct", share=0),
            *(RubricItem(id=f"item-{i}", text=d.text, share=d.share) for i, d in enumerate(own, 1)),
            RubricItem(id="nothing", text="Does not answer the question", share=1),
        )
        return self.setdefault(name, Rubric(items=items))
