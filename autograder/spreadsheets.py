"""Read and write CSV files, as spreadsheet programs save and open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.files import write_whole
from scenelab.errors import ScenelabError

MAX_SHEET_MB = 50
_HARMLESS = re.compile(r"-|[-+]?\d*[.,]?\d+%?")

Rows = list[list[str]]


def read_rows(file: Path) -> Rows:
    """The rows that are not empty, whatever the encoding and separator."""
    if file.stat().st_size > MAX_SHEET_MB * 2**20:
        raise ScenelabError(f"{file} is over the limit of {MAX_SHEET_MB} MB.")
    content = file.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ScenelabError(f"{file} is a workbook. Save it as CSV first.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = re.sub(r"\A\"?sep=.\"?\s*\n", "", text)

    def split(separator: str) -> Rows:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return [row for row in rows if any(cell.strip() for cell in row)]

    try:
        return max(map(split, ",;\t|"), key=lambda rows: sum(map(len, rows)))
    except csv.Error as error:
        raise ScenelabError(f"{file} is not a CSV file: {error}") from error


def tidied(rows: Rows) -> Rows:
    """With one spelling for each accent and space, and without rows that hold no word."""
    return [
        [unicodedata.normalize("NFC", re.sub(r"[^\S\n]+", " ", cell).strip()) for cell in row]
        for row in rows
        if re.search(r"\w", "".join(row))
    ]


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(text)
    return "'" + text if is_formula else text


def without_guard(text: str) -> str:
    """A cell that `write_rows` wrote, as it was before."""
    return text[1:] if _cell(text[1:]) == text else text


def write_rows(file: Path, rows: Iterable[Sequence[object]]) -> None:
    """For a spreadsheet. None is an empty cell, and no text is left to be read as a formula."""
    write_as_is(file, [[_cell(value) for value in row] for row in rows])


def write_as_is(file: Path, rows: Rows) -> None:
    """UTF-8 with commas."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(file, text.getvalue())
