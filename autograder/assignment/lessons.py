"""An assignment's notebooks, and which of their cells belong to which task or question."""

import json
import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from scenelab.errors import ScenelabError
from scenelab.workspace.answers import grade_id

SELF_STUDY_TAG = "self-study"  # marks the cells that a course leaves out
# How the cell that sets a task or asks a question begins: **Task `name`.**
HEADING = re.compile(r"\*\*(?P<kind>[A-Za-z ]+) `(?P<id>[\w-]+)`")


def parse_notebook(file: Path, content: bytes) -> dict[str, Any]:
    """As plain data, with each cell's source as one text. nbformat is slow to import."""
    try:
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            cell["source"], cell["metadata"] = "".join(cell["source"]), dict(cell["metadata"])
    except (ValueError, KeyError, TypeError) as error:
        raise ScenelabError(f"{file} is not a notebook: {error}") from error
    return notebook


def notebook_text(notebook: dict[str, Any]) -> str:
    import nbformat

    return nbformat.writes(nbformat.from_dict(notebook)) + "\n"


def tags(cell: Any) -> set[str]:
    return set(cell["metadata"].get("tags", []))


def points_of(cell: Any) -> float | None:
    """None unless nbgrader grades this cell."""
    facts = cell["metadata"].get("nbgrader", {})
    return float(facts.get("points") or 0) if facts.get("grade") or facts.get("task") else None


def is_answer_cell(cell: Any) -> bool:
    """nbgrader empties such a cell for students."""
    return bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def owners(cells: Sequence[Any], ids: Collection[str]) -> list[set[str]]:
    """For each cell, those of the ids that it belongs to: by its grade id, heading or tags.

    An answer cell with no other cell of its own has its question in the text just above it.
    """
    found = []
    for cell in cells:
        heading = HEADING.match(cell["source"])
        named = {grade_id(cell), heading and heading["id"]}
        found.append({name for name in ids if name in named} or tags(cell).intersection(ids))
    for place, (above, cell) in enumerate(pairwise(cells)):
        own = found[place + 1]
        is_alone = sum(not own.isdisjoint(other) for other in found) == 1
        if (
            is_answer_cell(cell)
            and is_alone
            and above["cell_type"] == "markdown"
            and not found[place]
        ):
            found[place] = own
    return found
