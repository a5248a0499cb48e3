"""Canvas's gradebook, as its importer reads it.

The importer applies every cell of the file, an empty one too, and wants the identity columns
first, in its own order, with Section last.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from autograder.lms.sheets import (
    Line,
    Sheet,
    Student,
    Table,
    ask_for_column,
    decimal_mark,
    folded,
    number,
)
from autograder.spreadsheets import Rows
from scenelab.errors import ScenelabError

_LOGINS = ("SIS User ID", "SIS Login ID")
_IDENTITY = ("Student", "LastName", "FirstName", "ID", *_LOGINS, "Integration ID", "Root Account")
_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")
_PLAIN_BRACKETS = {0xFF08: "(", 0xFF09: ")"}
_OBSTACLES = {"ex": "excused", "n/a": "the assignment is not theirs"}


def read(
    rows: Rows, students: Sequence[Student], assignment: str, wanted: str | None
) -> Sheet | None:
    """None if these rows are not Canvas's."""
    if not (table := find_table(rows)):
        return None
    possible = _points_possible(table)
    column = _grade_column(table, possible, assignment, wanted)
    identity = [title for title in _IDENTITY if table.find(title) is not None]
    if "SIS Login ID" not in identity:  # Canvas knows the others only beside that one
        identity = identity[: identity.index("ID") + 1]
    identity.append("Section")

    by_id = {s.id.casefold(): s for s in students}
    lines = []
    for user, row in users(table, "ID").items():
        ids = {f"canvas-{user}", *(folded(table.cell(row, title)) for title in _LOGINS)}
        cells = [user if title == "ID" else table.cell(row, title) for title in identity]
        owners = [by_id[id_] for id_ in sorted(ids) if id_ in by_id]
        label, grade = f"{cells[0].strip()} (ID {user})", row[column].strip()
        lines.append(Line(label, [*cells, ""], grade, owners, _OBSTACLES.get(folded(grade), "")))

    title = table.header[column].strip().translate(_PLAIN_BRACKETS)
    top_rows = [[*identity, title]]
    if possible:
        top_rows.append(
            ["    Points Possible", *[""] * (len(identity) - 1), possible[column].strip()]
        )
    samples = [*(possible or []), *(line.grade for line in lines)]
    maximum = number(possible[column]) if possible else None
    return Sheet(
        top_rows,
        len(identity),
        lines,
        maximum,
        decimal_mark(samples),
        is_capped=False,
        excusal="EX",
    )


def find_table(rows: Rows) -> Table | None:
    return Table.under(rows, {"id"}, {"student", "lastname"})


def users(table: Table, title: str) -> dict[str, list[str]]:
    """The students' rows, by the number in the column with this title."""
    rows = {}
    for row in (row for row in table.rows if table.cell(row, title).strip()):
        user = re.fullmatch(r"(\d+)([.,]0+)?", text := table.cell(row, title).strip())
        if not user or user[1] in rows:
            raise ScenelabError(f"The ID {text!r} is repeated, or is not a whole number.")
        rows[user[1]] = row
    return rows


def _points_possible(table: Table) -> list[str] | None:
    """The row of maximums. Its label is translated, so it is also known by having no ID."""
    above = takewhile(lambda row: not table.cell(row, "ID").strip(), table.rows)
    labelled = (row for row in table.rows if "points possible" in map(folded, row))
    return next(labelled, None) or next((row for row in above if any(map(number, row))), None)


def _grade_column(
    table: Table, possible: list[str] | None, assignment: str, wanted: str | None
) -> int:
    """Never a guess: the column that is named, or whose title names this assignment."""
    not_grades = {*map(folded, _IDENTITY), "section", "notes", ""}
    titles = {
        i: folded(title)
        for i, title in enumerate(table.header)
        if folded(title) not in not_grades and not (possible and "read only" in folded(possible[i]))
    }
    assignments = [i for i, title in titles.items() if _ASSIGNMENT_ID.search(title)]
    name = folded(wanted or assignment)
    found = [i for i, title in titles.items() if name in (title, _ASSIGNMENT_ID.sub("", title))]
    as_a_word = re.compile(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])")  # hw1 is not hw10
    if not wanted:
        found = [i for i in found if i in assignments] or [
            i for i in assignments if as_a_word.search(titles[i])
        ]
    if len(found) != 1:
        raise ask_for_column(table.header[i] for i in assignments or titles)
    return found[0]
