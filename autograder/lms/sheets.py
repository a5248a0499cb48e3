"""Read and write CSV files, as spreadsheet programs save and open them, and an LMS's among them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.course.layout import write_whole
from autograder.course.standings import Standing
from scenelab.errors import ScenelabError

MAX_SHEET_MB = 50
_HARMLESS = re.compile(r"-|[-+]?\d*[.,]?\d+%?")

Rows = list[list[str]]


class Table:
    """Rows under a header, whose titles are found in any letter case."""

    def __init__(self, header: list[str], rows: Rows) -> None:
        self.header = header
        self.rows = [row + [""] * (len(header) - len(row)) for row in rows]
        self._columns = {folded(title): i for i, title in reversed(list(enumerate(header)))}

    def find(self, title: str) -> int | None:
        return self._columns.get(folded(title))

    def cell(self, row: list[str], title: str) -> str:
        column = self.find(title)
        return "" if column is None else row[column]


@dataclass
class Line:
    """A student's row in an LMS's sheet."""

    label: str
    cells: list[str]  # those that go back to the LMS
    grade: str  # that the LMS has now
    owners: list[Standing]  # whose work it could be graded by
    obstacle: str = ""  # to giving it a grade


@dataclass
class Sheet:
    """An LMS's sheet, cut down to the identity columns and the one for the grades."""

    top: Rows  # the header, and what must follow it
    column: int
    lines: list[Line]
    maximum: float | None
    decimal_mark: str
    is_capped: bool  # the LMS takes nothing above the maximum
    remarks: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.top[0][self.column]

    def row_for(self, line: Line, total: float) -> list[str]:
        grade = f"{total:.10g}".replace(".", self.decimal_mark)
        return [*line.cells[: self.column], grade, *line.cells[self.column + 1 :]]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def number(text: str) -> float | None:
    """A number of points, with either decimal mark."""
    if re.fullmatch(r"\d+[.,]\d{3}", text.strip()):
        raise ScenelabError(f"{text!r} can be read in two ways. Save the sheet with two decimals.")
    parts = re.fullmatch(r"(\d+(?:[.,' ]\d{3})*)(?:[.,](\d+))?(e[-+]?\d\d?)?", folded(text))
    if not parts:
        return None
    return float(re.sub(r"\D", "", parts[1]) + f".{parts[2] or 0}{parts[3] or ''}")


def decimal_mark(cells: Iterable[str]) -> str:
    return "," if any(re.fullmatch(r"[\d.]+,\d\d?", cell.strip()) for cell in cells) else "."


def ask_for_column(titles: Iterable[str]) -> ScenelabError:
    choices = ", ".join(repr(title.strip()) for title in titles) or "none"
    return ScenelabError(f"Name the column for the grades with --column. There are: {choices}.")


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


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(text)
    return "'" + text if is_formula else text


def write_rows(file: Path, rows: Iterable[Sequence[object]]) -> None:
    """For a spreadsheet. None is an empty cell, and no text is left to be read as a formula."""
    write_as_is(file, [[_cell(value) for value in row] for row in rows])


def write_as_is(file: Path, rows: Rows) -> None:
    """UTF-8 with commas."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(file, text.getvalue())
