"""All that a student wrote besides code: notebooks and documents. Nothing in them is trusted."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.files import digest
from scenelab.workspace.answers import grade_id, is_blank
from scenelab.workspace.files import File
from scenelab.workspace.work import PICTURES, Work

MAX_CELLS, MAX_OUTPUT = 2_000, 20_000


@dataclass
class Cell:
    """What is kept of a submitted cell."""

    notebook: str  # its file's path
    id: str
    grade_id: str | None
    kind: str  # code, markdown or raw
    source: str
    attachments: dict[str, str]  # data URIs, by name
    outputs: list[dict[str, Any]]  # only text and figures

    @property
    def content(self) -> tuple[str, ...]:
        """What saving the notebook again leaves as it is."""
        used = (
            uri for name, uri in sorted(self.attachments.items()) if "attachment:" in self.source
        )
        return self.kind, self.source, *used


class Writings:
    def __init__(self, work: Work) -> None:
        self.documents = work.documents
        self.pictures = {path: f for path, f in work.files.items() if f.suffix in PICTURES}
        read = {path: _read_cells(path, file) for path, file in sorted(work.notebooks.items())}
        self.unreadable = [path for path, cells in read.items() if cells is None]
        self.notebooks = {path: cells for path, cells in read.items() if cells is not None}
        self._written = [c for cells in self.notebooks.values() for c in cells if c.source.strip()]
        self._unread_files = [work.notebooks[path] for path in self.unreadable]

    def answers(self, question: str, notebook: str) -> list[Cell]:
        """Each different text in the question's cell, in any copy. The notebook's own is first."""
        cells = [c for c in self._written if c.grade_id == question and not is_blank(c.source)]
        cells.sort(key=lambda cell: cell.notebook != f"{notebook}.ipynb")
        different: dict[tuple[str, ...], Cell] = {}
        for cell in cells:
            different.setdefault(cell.content, cell)
        return list(different.values())

    @property
    def key(self) -> str:
        """Changes with what is written, and not when a notebook is opened and saved."""
        return digest([(c.notebook, c.grade_id, c.content) for c in self._written], self._files_key)

    def answer_key(self, question: str) -> str:
        """Changes with all that a marker may take for this question's answer."""
        answers = self.answers(question, "")
        own, near = sorted(cell.content for cell in answers), {cell.notebook for cell in answers}
        others = (cell for cell in self._written if not cell.grade_id)
        around = {c.content for c in others if c.kind != "code" or c.notebook in near or not own}
        return digest(own, sorted(around), self._files_key)

    @cached_property
    def _files_key(self) -> str:
        prose = "\n".join(cell.source for cell in self._written if cell.kind == "markdown")
        shown = [picture for picture in self.pictures.values() if picture.name in prose]
        files = [*self.documents.values(), *shown, *self._unread_files]
        return digest(sorted({hashlib.sha256(file.read()).digest() for file in files}))


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else "".join(value)  # joining a text's letters is slow
    return text.encode(errors="replace").decode()


def _read_cells(path: str, file: File) -> list[Cell] | None:
    try:
        cells = json.loads(file.read())["cells"]
        if len(cells) > MAX_CELLS:
            return None
        return [
            Cell(
                path,
                str(cell.get("id")),
                grade_id(cell),
                str(cell["cell_type"]),
                _text(cell["source"]).replace("\r\n", "\n"),
                _attachments(cell.get("attachments") or {}),
                [kept for output in cell.get("outputs", []) if (kept := _plain_output(output))],
            )
            for cell in cells
        ]
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        return None


def _base64(value: Any) -> str:
    return "".join(_text(value).split())


def _attachments(bundles: Any) -> dict[str, str]:
    return {
        name: f"data:{kind};base64,{_base64(content)}"
        for name, bundle in bundles.items()
        for kind, content in bundle.items()
        if kind.startswith("image/")
    }


def _plain_output(output: Any) -> dict[str, Any] | None:
    data = output.get("data", {})
    for kind in ("image/png", "image/jpeg"):
        if re.fullmatch(r"[A-Za-z0-9+/=]+", picture := _base64(data.get(kind, ""))):
            return {"output_type": "display_data", "data": {kind: picture}, "metadata": {}}
    texts = (
        output.get("text"),
        data.get("text/markdown"),
        data.get("text/plain"),
        output.get("evalue"),
    )
    text = _text(next(filter(None, texts), ""))
    return printed(text[-MAX_OUTPUT:]) if text.strip() else None


def printed(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}
