"""Build the notebooks that markers see, from the course's own and a student's. Nothing is run."""

import copy
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbformat import v4

from autograder.assignment.lessons import is_answer_cell
from autograder.marking.additions import Additions
from autograder.marking.display import Display, note
from autograder.marking.given import Given
from autograder.submissions.writings import Cell, Writings, printed
from scenelab.workspace.answers import PLACEHOLDER, grade_id, is_blank

FOR_MARKERS = "rubric"  # tags the cells that markers see and students do not


class Verdict(NamedTuple):
    """What the grader says of a task, and the code that it says it of."""

    text: str
    code: str


@dataclass
class Marking:
    """One student's work as markers see it."""

    notebooks: dict[str, Any] = field(default_factory=dict)
    linked_files: dict[str, bytes] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)  # beyond doubt


def prepare_marking(
    given: Given,
    writings: Writings,
    questions: Collection[str],
    verdicts: Mapping[str, Verdict],
) -> Marking:
    return _Builder(given, writings, questions, verdicts).build()


class _Builder:
    def __init__(
        self,
        given: Given,
        writings: Writings,
        questions: Collection[str],
        verdicts: Mapping[str, Verdict],
    ) -> None:
        self._given, self._writings, self._display = given, writings, Display(writings)
        self._questions, self._verdicts = questions, verdicts
        self._marking = Marking(linked_files=self._display.linked_files)
        self._added = Additions(given, writings, questions)

    def build(self) -> Marking:
        originals = self._given.notebooks
        versions = {name: self._version_of(name) for name in originals}
        in_place = {cell.content for cells in versions.values() for cell in cells}
        elsewhere = self._written_elsewhere(in_place)
        for name, original in originals.items():
            notebook = self._marking.notebooks[name] = copy.copy(original)
            notebook.cells = self._merged(name, versions[name])
            if any(grade_id(cell) in self._questions for cell in original.cells):
                notebook.cells += elsewhere
        return self._marking

    def _version_of(self, name: str) -> list[Cell]:
        """The student's notebook of this name, unless another copy has more of its answers."""
        ids = {grade_id(cell) for cell in self._given.notebooks[name].cells} - {None}

        def likeness(cells: list[Cell]) -> tuple[int, bool]:
            own = [cell for cell in cells if cell.grade_id in ids]
            return len({c.grade_id for c in own if not self._given.has_cell(c)}), bool(own)

        notebooks = self._writings.notebooks
        return max([notebooks.get(f"{name}.ipynb", []), *notebooks.values()], key=likeness)

    def _merged(self, name: str, handed: list[Cell]) -> list[Any]:
        originals = self._given.notebooks[name].cells
        versions, added = _line_up(originals, handed)
        cells = []
        for place, cell in enumerate(map(copy.deepcopy, originals)):
            id_, own = str(grade_id(cell)), versions[place]
            cells.append(cell)
            if id_ in self._questions:
                own = self._fill_in_answer(cell, self._writings.answers(id_, name), own)
            elif verdict := self._verdicts.get(id_):
                cell.outputs = [printed(verdict.text)]
                if verdict.code:
                    cells.append(v4.new_code_cell(verdict.code, metadata={"tags": [FOR_MARKERS]}))
            elif own and cell.cell_type == own[0].kind == "code":
                cell.source, cell.outputs, own = own[0].source, own[0].outputs, own[1:]
            extra = [c for c in own + added[place] if not self._given.has_cell(c)]
            cells += map(self._shown, extra)
            if model := self._given.model_answers.get(id_):
                cells.append(_for_markers(model.as_markdown()))
        return cells

    def _fill_in_answer(self, cell: Any, answers: list[Cell], in_place: list[Cell]) -> list[Cell]:
        """Returns the student's versions of this cell that are still to be shown."""
        answers = answers or in_place  # which may have lost its nbgrader metadata
        answers = [answer for answer in answers if answer.source.strip() != cell.source.strip()]
        answers = [answer for answer in answers if not is_blank(answer.source)]
        rest = [other for other in in_place if all(other.content != a.content for a in answers)]
        if not is_answer_cell(cell):  # so only a person can judge it
            return answers
        if not answers and not self._added.places:
            self._marking.unanswered.add(str(grade_id(cell)))
        if cell.cell_type != "markdown":
            cell.source = answers[0].source if answers else cell.source
            if answers and cell.cell_type == "code":
                cell.outputs = answers[0].outputs
            return answers[1:] + rest
        if answers:
            cell.source = self._display.answer(answers)
        elif self._added.places:
            places = ", ".join(self._added.places[:10])
            cell.source = note(
                f"This cell is empty, but the student wrote in {places}. Look below."
            )
        else:
            cell.source = PLACEHOLDER
        return rest

    def _shown(self, cell: Cell) -> Any:
        if cell.kind != "code":
            return v4.new_markdown_cell(note("The student's own cell:") + self._display.cell(cell))
        shown = v4.new_code_cell(cell.source)
        shown.outputs = cell.outputs
        return shown

    def _written_elsewhere(self, in_place: set[tuple[str, ...]]) -> list[Any]:
        cells, last = [], ""
        for cell in {c.content: c for c in self._added.cells if c.content not in in_place}.values():
            if cell.notebook != last:
                cells.append(v4.new_markdown_cell(note(last := cell.notebook)))
            cells.append(self._shown(cell))
        cells += [_for_markers(self._display.document(path)) for path in self._added.documents]
        cells += [_for_markers(self._display.unreadable(path)) for path in self._added.unreadable]
        return [_for_markers("## Also handed in"), *cells] if cells else []


def _for_markers(source: str) -> Any:
    return v4.new_markdown_cell(source, metadata={"tags": [FOR_MARKERS]})


def _line_up(
    originals: list[Any], handed: list[Cell]
) -> tuple[dict[int, list[Cell]], dict[int, list[Cell]]]:
    """By each original cell's place: the student's versions of it, and their cells after it."""
    places: dict[str, int] = {}
    for place, cell in enumerate(originals):
        name = grade_id(cell)
        places |= {
            f"id {cell.get('id', place)}": place,
            f"grade {name}" if name else f"text {cell.source}": place,
        }
    versions: dict[int, list[Cell]] = defaultdict(list)
    added: dict[int, list[Cell]] = defaultdict(list)
    last = 0
    for cell in handed:
        keys = (f"grade {cell.grade_id}", f"id {cell.id}", f"text {cell.source}")
        found = next((places[key] for key in keys if key in places), None)
        last = last if found is None else found
        (added if found is None else versions)[last].append(cell)
    return versions, added
