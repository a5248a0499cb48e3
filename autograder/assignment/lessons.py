"""An assignment's notebooks, and which of their cells belong to which task or question."""

import json
import re
from collections.abc import Collection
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


def owners(cell: Any, ids: Collection[str]) -> set[str]:
    """Those of the ids that a cell belongs to: by its grade id, its heading or its tags."""
    heading = HEADING.match(cell["source"])
    named = grade_id(cell) if grade_id(cell) in ids else heading and heading["id"]
    return {named} if named in ids else tags(cell).intersection(ids)  # type: ignore[arg-type]
