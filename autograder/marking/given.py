"""What students were given, which is therefore not their own writing."""

import re
from collections.abc import Collection
from pathlib import Path

import nbformat

from autograder.assignment.content import NOTEBOOKS, SHIPPED
from autograder.assignment.full import FullAssignment
from autograder.assignment.guides import model_answer
from autograder.assignment.lessons import HEADING, is_answer_cell, parse_notebook
from autograder.files import digest, read_note, write_note
from autograder.marking import rendering
from autograder.submissions.writings import Cell
from scenelab.workspace.answers import grade_id, is_blank
from scenelab.workspace.files import File
from scenelab.workspace.work import work_in

_EVER_GIVEN = ".ever_released.json"  # beside the content, since students keep earlier releases
_HEADING = re.compile(rf"\A{HEADING.pattern}[^*\n]*\*\*")


class Given:
    """The release, and the model answers that markers see beside it."""

    def __init__(self, assignment: FullAssignment, release: Path, names: Collection[str]) -> None:
        self.notebooks = {name: nbformat.read(release / f"{name}.ipynb", 4) for name in names}
        cells = [cell for notebook in self.notebooks.values() for cell in notebook.cells]
        asked = (name for name in map(grade_id, cells) if name and name in assignment.questions)
        self.model_answers = {name: model_answer(assignment, name) for name in asked}
        self._keys = remember_release(assignment, release)
        self._keys |= _keys_of_cells(SHIPPED[NOTEBOOKS])  # which a student may have worked in
        self.version = digest([cell.source for cell in cells], self.model_answers)

    def question(self, name: str) -> str:
        """As students read it, in HTML: the text with its heading, or else that above its cell."""
        for notebook in self.notebooks.values():
            above: list[str] = []
            for cell in notebook.cells:
                if cell.cell_type == "markdown" and not is_answer_cell(cell):
                    above.append(cell.source)
                if grade_id(cell) == name:
                    headed = [t for t in above if (h := HEADING.match(t)) and h["id"] == name]
                    text = "".join((headed or above)[-1:])
                    return rendering.from_markdown(_HEADING.sub("", text), lambda _: None)
        return ""

    def has_cell(self, cell: Cell) -> bool:
        return is_blank(cell.source) or digest(cell.source.strip()) in self._keys

    def has_file(self, file: File) -> bool:
        return _key_of_file(file) in self._keys


def remember_release(assignment: FullAssignment, release: Path) -> set[str]:
    """Returns a key of every cell and file in this release, and in those remembered before."""
    note = assignment.file(_EVER_GIVEN)
    known = set(read_note(note).get("keys", []))
    files = work_in(release, assignment).files.values()
    keys = known | _keys_of_cells(release) | set(map(_key_of_file, files))
    if keys != known:
        write_note(note, {"keys": sorted(keys)})
    return keys


def _keys_of_cells(folder: Path) -> set[str]:
    notebooks = (parse_notebook(file, file.read_bytes()) for file in folder.glob("*.ipynb"))
    return {digest(cell["source"].strip()) for notebook in notebooks for cell in notebook["cells"]}


def _key_of_file(file: File) -> str:
    return digest(file.read().replace(b"\r", b""))
