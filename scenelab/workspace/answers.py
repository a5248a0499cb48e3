"""Written answers in notebooks."""

import json
from collections.abc import Mapping
from typing import Any

from scenelab.assignment import Assignment
from scenelab.workspace.files import File

PLACEHOLDER = "YOUR ANSWER HERE"
ANSWERED, UNANSWERED = "answered", "no answer saved"
CELL_IS_GONE = "its answer cell is gone, so the marker will read the cells that you added"
UNREADABLE = "its notebook is missing or cannot be read"


def grade_id(cell: Any) -> str | None:
    """The task or question that a cell belongs to. The cell can be of any shape at all."""
    try:
        name = cell["metadata"]["nbgrader"]["grade_id"]
    except KeyError, TypeError:
        return None
    return name if isinstance(name, str) else None


def is_blank(answer: str) -> bool:
    return not answer.replace(PLACEHOLDER, "").strip()


def question_states(notebooks: Mapping[str, File], assignment: Assignment) -> dict[str, str]:
    """How far each question has come, by its id."""
    states: dict[str, str] = {}
    for notebook in assignment.notebooks:
        asked = [item.id for item in assignment.questions.values() if item.notebook == notebook]
        if (answered := answered_cells(notebooks, notebook)) is None:
            states |= dict.fromkeys(asked, UNREADABLE)
            continue
        for name in asked:
            state = ANSWERED if answered.get(name) else UNANSWERED
            states[name] = state if name in answered else CELL_IS_GONE
    return states


def answered_cells(notebooks: Mapping[str, File], name: str) -> dict[str | None, bool] | None:
    """By grade id, whether a cell of that id holds something. None if there is no such notebook."""
    try:
        cells = json.loads(notebooks[f"{name}.ipynb"].read())["cells"]
        written = {grade_id(cell) for cell in cells if not is_blank("".join(cell["source"]))}
    except ValueError, KeyError, TypeError:
        return None
    return {grade_id(cell): grade_id(cell) in written for cell in cells}
