"""Show a student's cells and documents to a marker, as safe HTML."""

import html
import mimetypes
import posixpath
import re
from urllib.parse import unquote

from bs4 import UnicodeDammit

from autograder.marking import rendering
from autograder.submissions.archives import ANY_ARCHIVE
from autograder.submissions.writings import Cell, Writings
from scenelab.workspace.files import File
from scenelab.workspace.work import MB, OTHER_DOCUMENTS, PICTURES

MAX_PICTURES_MB, MAX_TEXT_MB = 40, 2  # shown for one student; beyond that, files are only named
HANDED_IN = "handed_in"  # beside the notebooks, for documents that a page cannot hold


class Display:
    def __init__(self, writings: Writings, links_from: str = "") -> None:
        """`links_from` is put before the address of each linked file.

        A PDF then gets no frame, which would take the keys from the marking app.
        """
        self._writings, self._links_from = writings, links_from
        self._picture_room, self._text_room = MAX_PICTURES_MB * MB, MAX_TEXT_MB * MB
        self.linked_files: dict[str, bytes] = {}  # to be written beside the notebooks

    def cell(self, cell: Cell) -> str:
        attached = {f"attachment:{name}": uri for name, uri in cell.attachments.items()}

        def find(address: str) -> str | None:
            found = attached.get(address) or attached.get(unquote(address))
            return self._within_room(found) if found else self._picture(cell.notebook, address)

        self._text_room -= min(len(cell.source), rendering.MAX_MARKDOWN)
        if cell.kind == "markdown" and self._text_room > 0:
            return rendering.from_markdown(cell.source, find)
        return rendering.safe(rendering.as_typed(cell.source))

    def outputs(self, cell: Cell) -> str:
        parts, printed = [], ""
        for output in cell.outputs:
            for kind, picture in output.get("data", {}).items():
                uri = self._within_room(f"data:{kind};base64,{picture}")
                parts.append(
                    f'<img src="{uri}" alt="A saved figure">'
                    if uri
                    else note("A figure is left out.")
                )
            if "\r" not in (text := output.get("text", "")):  # as a progress bar has
                printed += text
        return "".join(parts) + (rendering.as_typed(printed) if printed else "")

    def answer(self, cells: list[Cell]) -> str:
        """The first is the answer. The others are from copies of its cell."""
        others = (note(f"Also, in {cell.notebook}:") + self.cell(cell) for cell in cells[1:])
        return self.cell(cells[0]) + "".join(others)

    def document(self, path: str) -> str:
        file = self._writings.documents[path]
        if file.suffix in PICTURES:
            return note(path) + rendering.from_html('<img src="it">', lambda _: self._uri(file))
        if file.suffix in OTHER_DOCUMENTS or ANY_ARCHIVE.search(file.name):
            return note(path) + self._link(file)
        if file.size > self._text_room:
            return note(f"{path} is too long to show. Read it in the student's submitted folder.")
        self._text_room -= file.size
        text = UnicodeDammit(file.read(), user_encodings=["utf-8"]).unicode_markup or ""
        if file.suffix in (".html", ".htm"):
            page = rendering.from_html(text, lambda address: self._picture(path, address))
        elif file.suffix in (".md", ".markdown"):
            page = rendering.from_markdown(text, lambda address: self._picture(path, address))
        else:
            page = rendering.safe(rendering.as_typed(text))
        return note(path) + page

    def unreadable(self, path: str) -> str:
        return note(f"{path} cannot be read. Look at it in the submitted folder.")

    def _link(self, file: File) -> str:
        """Formgrader serves these, so none is of a kind that a browser would run."""
        name = re.sub(r"[^A-Za-z0-9.-]+", "_", file.name.removesuffix(file.suffix))[:60]
        address = f"{HANDED_IN}/{len(self.linked_files) + 1}-{name}{file.suffix}"
        self.linked_files[address] = file.read()
        address = self._links_from + address
        is_framed = file.suffix == ".pdf" and not self._links_from
        frame = f'<iframe src="{address}" style="width:100%;height:40em"></iframe>'
        link = f'<a href="{address}" target="_blank">Open {html.escape(file.name)}</a>'
        return f"<div><p>{link}</p>{frame * is_framed}</div>"

    def _picture(self, seen_from: str, address: str) -> str | None:
        """By its path, or else by its name alone, since an LMS flattens folders."""
        pictures, address = self._writings.pictures, unquote(address).replace("\\", "/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(seen_from), address))
        name = posixpath.basename(path).casefold()
        namesakes = (file for file in pictures.values() if file.name.casefold() == name)
        file = pictures.get(path) or next(namesakes, None)
        return self._uri(file) if file and "://" not in address else None

    def _uri(self, file: File) -> str | None:
        kind = mimetypes.guess_type(f"a{file.suffix}")[0] or f"image/{file.suffix[1:]}"
        return (
            self._within_room(rendering.data_uri(kind, file.read()))
            if self._picture_room > 0
            else None
        )

    def _within_room(self, uri: str) -> str | None:
        self._picture_room -= len(uri)
        return uri if self._picture_room > 0 else None


def note(text: str) -> str:
    """scenelab's own words to the marker."""
    return rendering.safe(f"<p><em>{html.escape(text)}</em></p>")
