"""One student's answer to one question, with all else of theirs that a marker may need."""

from collections.abc import Collection

from markupsafe import Markup

from autograder.marking.additions import Additions
from autograder.marking.display import Display, note
from autograder.marking.given import Given
from autograder.submissions.writings import Cell, Writings


class Answers:
    """Each method gives safe HTML."""

    def __init__(
        self, given: Given, writings: Writings, questions: Collection[str], links_from: str = ""
    ) -> None:
        self._given, self._writings, self._questions = given, writings, questions
        self.added, self.display = (
            Additions(given, writings, questions),
            Display(writings, links_from),
        )

    def answer(self, question: str, notebook: str) -> Markup:
        cells = self._cells(question, notebook)
        return Markup(self.display.answer(cells) + self.display.outputs(cells[0]) if cells else "")

    def whole_text(self, question: str) -> str:
        """The answer, if its text is all that there is to read. Otherwise nothing."""
        cells = self._cells(question, "")
        if len(cells) != 1 or self.added.has_prose:
            return ""
        has_picture = "![" in cells[0].source or "<img" in cells[0].source.lower()
        return "" if has_picture or cells[0].outputs else cells[0].source

    def figures(self, question: str, notebook: str) -> Markup:
        """What the cells above the answer showed, nearest first, back to the last question."""
        cells = self._cells(question, notebook)
        own = self._writings.notebooks.get(cells[0].notebook if cells else f"{notebook}.ipynb", [])
        place = next((i for i, cell in enumerate(own) if cell.grade_id == question), 0)
        shown: list[Cell] = []
        for cell in reversed(own[:place]):
            if cell.grade_id in self._questions and shown:
                break
            if cell.outputs and not cell.grade_id:
                shown.append(cell)
        return Markup("".join(map(self.display.outputs, shown)))

    def elsewhere(self) -> Markup:
        parts, last = [], ""
        for cell in {cell.content: cell for cell in self.added.cells}.values():
            if cell.notebook != last:
                parts.append(note(last := cell.notebook))
            parts.append(self.display.cell(cell) + self.display.outputs(cell))
        parts += map(self.display.document, self.added.documents)
        parts += map(self.display.unreadable, self.added.unreadable)
        return Markup("".join(parts))

    def _cells(self, question: str, notebook: str) -> list[Cell]:
        return [
            c for c in self._writings.answers(question, notebook) if not self._given.has_cell(c)
        ]
