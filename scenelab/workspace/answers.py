"""Written answers in notebooks."""

from typing import Any

PLACEHOLDER = "YOUR ANSWER HERE"


def grade_id(cell: Any) -> str | None:
    """The task or question that a cell belongs to. The cell can be of any shape at all."""
    try:
        name = cell["metadata"]["nbgrader"]["grade_id"]
    except KeyError, TypeError:
        return None
    return name if isinstance(name, str) else None


def is_blank(answer: str) -> bool:
    return not answer.replace(PLACEHOLDER, "").strip()
