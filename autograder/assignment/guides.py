"""Hints and model answers, which stand beside each reference module as `<module>.toml`."""

from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from autograder.assignment.content import REFERENCE, part_of
from autograder.assignment.full import FullAssignment
from autograder.assignment.lessons import is_answer_cell
from autograder.assignment.settings import Share, Table, naming_mistakes_in
from scenelab.workspace.answers import grade_id, is_blank


class ModelAnswer(NamedTuple):
    answer: str
    rubric: str = ""

    def as_markdown(self) -> str:
        text = f"**Model answer.** {self.answer}"
        if self.rubric:
            text += f"\n\n**Rubric.** {self.rubric}"
        return "\n".join(f"> {line}" for line in text.splitlines())


class Deduction(Table):
    """A rubric item that a question comes with."""

    share: Share  # of the question's points, that is lost
    text: str


@lru_cache(maxsize=4)
def _entries(assignment: FullAssignment) -> dict[str, Any]:
    names = part_of(assignment.content, REFERENCE, ".toml")
    guides = (assignment.table(f"{REFERENCE}/{name}") for name in names)
    return {id_: entry for guide in guides for id_, entry in guide.items() if type(entry) is dict}


def hints(assignment: FullAssignment, task_id: str) -> list[str]:
    """From a nudge to nearly the solution."""
    return _entries(assignment).get(task_id, {}).get("hints", [])


def how_measured(assignment: FullAssignment, task_id: str) -> str:
    """What the task's accuracy on hidden data is measured with, in words for a student."""
    return " ".join(str(_entries(assignment).get(task_id, {}).get("measured", "")).split())


def deductions(assignment: FullAssignment, question_id: str) -> list[Deduction]:
    with naming_mistakes_in(f"[{question_id}] in {assignment.file(REFERENCE)}"):
        given = _entries(assignment).get(question_id, {}).get("deductions", [])
        return TypeAdapter(list[Deduction]).validate_python(given)


def model_answer(
    assignment: FullAssignment, question_id: str, *, with_deductions: bool = True
) -> ModelAnswer | None:
    """What the question's own cell holds, as is usual in nbgrader; or else its guide."""
    entry = _entries(assignment).get(question_id, {})
    answer, rubric = (" ".join(str(entry.get(key, "")).split()) for key in ModelAnswer._fields)
    for item in deductions(assignment, question_id) if with_deductions else ():
        rubric += f"\n- Lose {item.share:.0%}: {item.text}"
    cells = (cell for notebook in assignment.lessons.values() for cell in notebook["cells"])
    for cell in (cell for cell in cells if grade_id(cell) == question_id):
        if is_answer_cell(cell) and not is_blank(cell["source"]):
            is_code = cell["cell_type"] == "code"
            answer = f"\n```python\n{cell['source']}\n```" if is_code else cell["source"]
    return ModelAnswer(answer, rubric) if answer else None
