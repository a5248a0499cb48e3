"""What a student wrote outside the answer cells, where an answer may also be."""

from collections.abc import Collection

from autograder.marking.given import Given
from autograder.submissions.writings import Cell, Writings


class Additions:
    def __init__(self, given: Given, writings: Writings, questions: Collection[str]) -> None:
        self.cells: list[Cell] = [
            cell
            for cells in writings.notebooks.values()
            for cell in cells
            if cell.grade_id not in questions and not given.has_cell(cell)
        ]
        self.documents = [p for p, file in writings.documents.items() if not given.has_file(file)]
        self.unreadable = writings.unreadable

    @property
    def places(self) -> list[str]:
        paths = [*(cell.notebook for cell in self.cells), *self.documents, *self.unreadable]
        return list(dict.fromkeys(paths))

    @property
    def has_prose(self) -> bool:
        """Added code, by itself, is usually an experiment."""
        has_text = any(cell.kind != "code" for cell in self.cells)
        return has_text or bool(self.documents or self.unreadable)
