"""The notebooks as students get them."""

import copy
import re
from collections.abc import Collection
from typing import Any

from autograder.assignment.full import FullAssignment
from autograder.assignment.lessons import HEADING, SELF_STUDY_TAG, owners, tags
from scenelab.workspace.answers import grade_id

_LINK_TO_A_LESSON = re.compile(r"\[([^\]]+)\]\(([\w-]+)\.ipynb\)")
_NEXT = "**Next:**"


def released_cells(assignment: FullAssignment, cells: Any, keep: Collection[str] = ()) -> list[Any]:
    """Without what is skipped, and with the course's points. nbgrader then clears the answers.

    A skipped cell whose grade id is in `keep` stays, for no points.
    """
    ids, released = {*assignment.declared_tasks, *assignment.declared_questions}, []
    for cell, belongs_to in zip(copy.deepcopy(cells), owners(cells, ids), strict=True):
        name = grade_id(cell)
        is_skipped = bool(belongs_to) and belongs_to.issubset(assignment.skip)
        if SELF_STUDY_TAG in tags(cell) or (is_skipped and name not in keep):
            continue
        if name:
            cell["metadata"]["deletable"] = False
        if name in ids:
            item = assignment.items.get(str(name))
            cell["metadata"]["nbgrader"]["points"] = item.points if item else 0
        heading = HEADING.match(cell["source"])
        if heading and heading["id"] in assignment.settings.bonus:
            kind = heading["kind"].lower().removeprefix("bonus ")
            cell["source"] = cell["source"].replace(heading["kind"], f"Bonus {kind}", 1)
        if cell["cell_type"] == "markdown":
            cell["source"] = _with_working_links(assignment, cell["source"])
        released.append(cell)
    return released


def _with_working_links(assignment: FullAssignment, text: str) -> str:
    """A link to a notebook that is not assigned becomes text; "Next:" leads to the next that is."""
    for link in _LINK_TO_A_LESSON.finditer(text):
        title, name = link.groups()
        if name in assignment.notebooks or name not in assignment.lessons:
            continue
        if text.startswith(_NEXT):
            later = [other for other in assignment.notebooks if other > name]
            title = f"[{later[0]}]({later[0]}.ipynb)" if later else "hand in your work."
        text = text.replace(link[0], title)
    return text


def released_lessons(assignment: FullAssignment) -> dict[str, list[Any]]:
    """The cells of each assigned notebook."""
    return {
        name: released_cells(assignment, assignment.lessons[name]["cells"])
        for name in assignment.notebooks
    }
