"""Build the notebooks that markers see, from the course's own and a student's. Nothing is run.

A submitted notebook is untrusted JSON. Only its text and PNG figures are carried over.
"""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import v4

from autograder.course.hooks import RUBRIC_TAG
from autograder.guides import model_answer
from autograder.report import TaskResult
from scenelab.answers import PLACEHOLDER, grade_id, is_blank
from scenelab.tasks import QUESTIONS

MAX_NOTEBOOK_MB, MAX_NOTEBOOKS, MAX_CELLS, MAX_TEXT = 100, 50, 2_000, 20_000


@dataclass
class Cell:
    """What is kept of a submitted cell."""

    id: str
    grade_id: str | None
    is_code: bool
    source: str
    outputs: list[Any]


@dataclass
class Handed:
    """A student's notebooks by file name; None for one that cannot be read."""

    notebooks: dict[str, list[Cell] | None] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Handed":
        files = notebook_files(folder)[:MAX_NOTEBOOKS]
        return cls({file.stem: _read_cells(file) for file in reversed(files)})

    def cells_for(self, name: str, original: Any) -> list[Cell] | None:
        """The student's version of a notebook, under any name. None if it may be unreadable."""
        questions = {grade_id(cell) for cell in original.cells} & set(QUESTIONS)

        def answered(cells: list[Cell] | None) -> int:
            return len({c.grade_id for c in cells or [] if not is_blank(c.source)} & questions)

        best = max([self.notebooks.get(name, []), *self.notebooks.values()], key=answered)
        is_lost = name not in self.notebooks and not best and None in self.notebooks.values()
        return None if is_lost else best


def notebook_files(folder: Path) -> list[Path]:
    """Shallowest first, without checkpoints and links."""
    files = [*sorted(folder.glob("*.ipynb")), *sorted(folder.glob("[!.]*/*.ipynb"))]
    return [f for f in files if f.is_file() and not f.is_symlink() and not f.parent.is_symlink()]


def _text(value: Any) -> str:
    return "".join(value).encode(errors="replace").decode()


def _read_cells(file: Path) -> list[Cell] | None:
    try:
        if file.stat().st_size > MAX_NOTEBOOK_MB * 2**20:
            return None
        cells = json.loads(file.read_bytes())["cells"]
        if len(cells) > MAX_CELLS:
            return None
        return [
            Cell(
                str(cell.get("id")),
                grade_id(cell),
                cell["cell_type"] == "code",
                _text(cell["source"]),
                [kept for output in cell.get("outputs", []) if (kept := _plain_output(output))],
            )
            for cell in cells
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _plain_output(output: Any) -> Any:
    data = output.get("data", {})
    picture = re.sub(r"\s", "", _text(data.get("image/png", "")))
    if re.fullmatch(r"[A-Za-z0-9+/=]+", picture):
        return v4.nbbase.NotebookNode(
            output_type="display_data", data={"image/png": picture}, metadata={}
        )
    text = _text(output.get("text") or data.get("text/plain") or output.get("evalue") or "")
    return _stream(text[-MAX_TEXT:]) if text.strip() else None


def _stream(text: str) -> Any:
    return v4.nbbase.NotebookNode(output_type="stream", name="stdout", text=text)


def inert(markdown: str) -> str:
    """Markdown whose formulas and emphasis still show, but with no HTML, link or image."""
    markdown = re.sub(r"<(?=[^\s=])", "< ", markdown)
    markdown = re.sub(r"\](?=[(:])", "] ", markdown)
    return re.sub(r"\\(?=href|require|style|class|cssId|mmlToken)", r"\\ ", markdown)


def rebuild(
    original: Any, handed: list[Cell] | None, results: Mapping[str, TaskResult]
) -> tuple[Any, dict[str, str | None]]:
    """The notebook to mark, and each question's answer: "" if blank, None if a person must look."""
    notebook = copy.copy(original)
    by_place = _line_up(original.cells, handed or [])
    notebook.cells, answers = [], {}
    for place, cell in enumerate(map(copy.deepcopy, original.cells)):
        name, (own, extra) = grade_id(cell), by_place[place]
        notebook.cells.append(cell)
        if name in results:
            cell.outputs = [_stream(results[str(name)].as_text(str(name)))]
        elif name in QUESTIONS:
            written = [c.source for c in own if not is_blank(c.source)]
            answer = "\n\n".join(dict.fromkeys(written))
            # Text beside an empty answer cell, or anywhere if that cell is gone, may be it.
            nearby = [c for p in (place - 1, place) for c in by_place[p][1] if c.source.strip()]
            is_unclear = handed is None or nearby or (handed and not own)
            answers[str(name)] = answer or (None if is_unclear else "")
            cell.source = inert(answer) or (_UNCLEAR if is_unclear else PLACEHOLDER)
        elif own and cell.cell_type == "code":
            cell.source, cell.outputs = own[-1].source, own[-1].outputs
        notebook.cells += [_own_cell(c) for c in extra]
        if name in QUESTIONS:
            rubric = model_answer(str(name)).as_markdown()
            notebook.cells.append(v4.new_markdown_cell(rubric, metadata={"tags": [RUBRIC_TAG]}))
    return notebook, answers


_UNCLEAR = "*No answer was found in this cell. It may be nearby, or in the submitted file.*"


def _own_cell(cell: Cell) -> Any:
    if not cell.is_code:
        return v4.new_markdown_cell(inert(cell.source))
    own = v4.new_code_cell(cell.source)
    own.outputs = cell.outputs
    return own


def _line_up(originals: list[Any], handed: list[Cell]) -> dict[int, tuple[list[Cell], list[Cell]]]:
    """For each original cell, the student's versions of it and their own cells that follow it."""
    places: dict[str | None, int] = {}
    for place, cell in enumerate(originals):
        places |= {f"id {cell.id}": place, f"grade {grade_id(cell)}": place}
        if not grade_id(cell):
            places[f"text {cell.source}"] = place
    del places["grade None"]
    lined: dict[int, tuple[list[Cell], list[Cell]]] = defaultdict(lambda: ([], []))
    last = 0
    for cell in handed:
        keys = (f"grade {cell.grade_id}", f"id {cell.id}", f"text {cell.source}")
        found = next((places[key] for key in keys if key in places), None)
        last = last if found is None else found
        is_lesson_text = originals[last].cell_type == "markdown" and not grade_id(originals[last])
        is_own = found is None or (is_lesson_text and cell.source != originals[last].source)
        lined[last][is_own].append(cell)
    return lined
