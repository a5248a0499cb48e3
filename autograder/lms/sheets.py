"""What the grade sheets of Canvas and Moodle have in common."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from autograder.spreadsheets import Rows
from scenelab.errors import ScenelabError


class Student(Protocol):
    """One who has handed work in, or is excused."""

    id: str
    upload_name: str  # that the work came under
    status: str
    is_from_roster: bool  # so the id is a person's, and never a team's

    @property
    def name(self) -> str: ...

    @property
    def is_excused(self) -> bool: ...

    @property
    def total(self) -> float | None: ...


class Table:
    """Rows under a header, whose titles are found in any letter case."""

    def __init__(self, header: list[str], rows: Rows) -> None:
        self.header = header
        self.rows = [row + [""] * (len(header) - len(row)) for row in rows]
        self._columns = {folded(title): i for i, title in reversed(list(enumerate(header)))}

    @classmethod
    def under(cls, rows: Rows, *titles: set[str]) -> Table | None:
        """Its header is the first row with a title from each of these sets of folded ones."""
        found = ({folded(title) for title in row} for row in rows)
        tops = (i for i, row in enumerate(found) if all(row & choice for choice in titles))
        return next((cls(rows[top], rows[top + 1 :]) for top in tops), None)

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
    owners: list[Student]  # whose work it could be graded by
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
    excusal: str = ""  # the grade that excuses a student, where there is one
    remarks: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.top[0][self.column]

    def row_for(self, line: Line, total: float | None) -> list[str]:
        """None excuses the student."""
        grade = self.excusal if total is None else f"{total:.10g}".replace(".", self.decimal_mark)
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
