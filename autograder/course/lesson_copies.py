"""Each assigned notebook lies in two places, and an edit of either reaches the other.

One is with the assignment's content. nbgrader and its Formgrader need the other in source/.
"""

from pathlib import Path
from typing import Any

from autograder.assignment.content import NOTEBOOKS
from autograder.assignment.lessons import notebook_text, parse_notebook, tags
from autograder.course.layout import Course
from autograder.files import digest, read_note, write_note, write_whole
from scenelab.errors import ScenelabError

GUARD_TAG = "scenelab-guard"
# Stock nbgrader refuses a solution's markers in such a cell, and prints it. Our hook drops it.
_GUARD = """*Students do not get this cell. It stops nbgrader from taking this for an ordinary
assignment: keep the name `{name}`, and run nbgrader in the course's own folder.*

<!--
### BEGIN SOLUTION
### END SOLUTION
-->"""
_LAST_COPIED = ".copied_lessons.json"  # beside the content: each notebook when the two last agreed


def without_guard(notebook: dict[str, Any]) -> dict[str, Any]:
    return notebook | {"cells": [cell for cell in notebook["cells"] if GUARD_TAG not in tags(cell)]}


def take_over_edits(course: Course) -> None:
    """From source/ into the content."""
    last = read_note(course.content_folder / _LAST_COPIED)
    for original in sorted((course.content_folder / NOTEBOOKS).glob("*.ipynb")):
        if not (copy := course.folder("source") / original.name).is_file():
            continue
        edited, agreed = _read(copy), last.get(original.name)
        own_key, copys_key = _key(_read(original)), _key(edited)
        if copys_key in (own_key, agreed):
            continue
        if own_key != agreed:
            raise ScenelabError(
                f"Both {original} and {copy} have been edited. Put all that you want into the "
                "first, and delete the second; it is then written again."
            )
        write_whole(original, notebook_text(edited))
        last[original.name] = copys_key
        write_note(course.content_folder / _LAST_COPIED, last)
        vars(course).pop("assignment", None)


def copy_to_source(course: Course) -> None:
    assignment = course.assignment
    text = _GUARD.format(name=course.name)
    guard = {"cell_type": "markdown", "id": GUARD_TAG, "source": text}
    for name, lesson in assignment.lessons.items():
        copy = course.folder("source") / f"{name}.ipynb"
        guarded = lesson | {
            "cells": [*lesson["cells"], guard | {"metadata": {"tags": [GUARD_TAG]}}]
        }
        if name not in assignment.notebooks:
            copy.unlink(missing_ok=True)
        elif not copy.is_file() or _key(parse_notebook(copy, copy.read_bytes())) != _key(guarded):
            write_whole(copy, notebook_text(guarded))
    note_as_copied(course, course.content_folder)


def note_as_copied(course: Course, content_folder: Path) -> None:
    keys = {f"{name}.ipynb": _key(lesson) for name, lesson in course.assignment.lessons.items()}
    write_note(content_folder / _LAST_COPIED, keys)


def _read(file: Path) -> dict[str, Any]:
    return without_guard(parse_notebook(file, file.read_bytes()))


def _key(notebook: dict[str, Any]) -> str:
    """Running a notebook and saving it again is no edit."""
    return digest(
        *(
            (
                cell["cell_type"],
                cell["source"],
                sorted(tags(cell)),
                sorted(cell["metadata"].get("nbgrader", {}).items()),
                cell.get("attachments") or None,
            )
            for cell in notebook["cells"]
        )
    )
