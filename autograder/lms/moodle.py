"""Moodle's offline grading worksheet, as its importer reads it.

The importer needs the identifier, the grade, and when the grade was last modified. It passes over
an empty grade, one above the maximum and one that is locked, and applies any feedback column.
Titles are in the instructor's language, so English ones are tried first, and then the layout.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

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

_IDENTIFIER = re.compile(r"([^\W\d][^\d]*)(\d+)")  # "Participant 7", in any language
_MODIFIED = "Last modified (grade)"
_NO = {"no", "nein", "non", "não", "nee", "nej", "nie", "нет", "いいえ", "否"}


def read(rows: Rows, students: Sequence[Student], wanted: str | None) -> Sheet | None:
    """None if these rows are not Moodle's."""
    if not (found := find_table(rows)):
        return None
    table, identifier = found
    column, maximum = _grade_columns(table, wanted)
    name = name_column(table, identifier)
    modified = _modified_columns(table, column)
    kept = [*dict.fromkeys([identifier, name]), column, *modified]  # the two may be one column
    lines = [
        Line(
            f"{row[name].strip()} ({row[identifier].strip()})",
            [row[i].strip() for i in kept],
            row[column].strip(),
            owners,
            "Moodle has locked the grade" if _is_locked(table, row, column) else doubt,
        )
        for row, (owners, doubt) in zip(
            table.rows, _owners(table, identifier, name, students), strict=True
        )
    ]
    english = {folded(title): title for title in ("Identifier", "Full name", "Grade", _MODIFIED)}
    header = [english.get(folded(table.header[i]), table.header[i].strip()) for i in kept]
    mark = decimal_mark([maximum, *(line.grade for line in lines)])
    sheet = Sheet([header], kept.index(column), lines, number(maximum), mark, is_capped=True)
    if not modified:
        sheet.remarks.append(f"Moodle will refuse this file: the sheet lacks {_MODIFIED!r}.")
    return sheet


def find_table(rows: Rows) -> tuple[Table, int] | None:
    """The header with the participants' rows, and the column of their identifiers."""
    titled = (
        (top, i)
        for top, row in enumerate(rows)
        for i, t in enumerate(row)
        if folded(t) == "identifier"
    )
    top, column = next(titled, (None, 0))

    def participant(row: list[str]) -> re.Match[str] | None:
        is_whole = len(row) > column and sum(map(bool, row)) > 2
        return _IDENTIFIER.fullmatch(row[column].strip()) if is_whole else None

    if top is None:
        top = next((i for i, row in enumerate(rows) if participant(row)), 0) - 1
    own = [row for row in rows[top + 1 :] if participant(row)]
    if top < 0 or not own:
        return None
    identifier, count = Counter(row[column].strip() for row in own).most_common(1)[0]
    if count > 1:
        raise ScenelabError(f"The identifier {identifier!r} is repeated.")
    return Table(rows[top], own), column


def _grade_columns(table: Table, wanted: str | None) -> tuple[int, str]:
    """The grade's column, and the maximum."""
    if table.find("Scale") is not None:
        raise ScenelabError("This assignment is graded on a scale. Give it points in Moodle first.")
    constant = [  # the maximum is a number that all rows share, and comes just after the grade
        i
        for i in range(2, len(table.header))
        if len(values := {number(row[i]) for row in table.rows}) == 1 and None not in values
    ]
    column, maximum = table.find("Grade"), table.find("Maximum grade")
    if wanted and column not in (None, table.find(wanted)):
        raise ScenelabError(f"Moodle reads grades only from the column 'Grade', not {wanted!r}.")
    if wanted:
        column = table.find(wanted)
    elif column is None and constant:
        column = constant[-1] - 1
    if column is None or any(re.search(r"[^\W\d]", row[column]) for row in table.rows):
        raise ask_for_column(table.header[1:])
    if maximum is None:
        maximum = next((i for i in constant if i > column), None)
    stated = [] if maximum is None else [row[maximum].strip() for row in table.rows]
    maximums = {number(text): text for text in stated if number(text)}
    if len(maximums) != 1:
        raise ScenelabError("The sheet must give one maximum grade. Download it from Moodle again.")
    return column, maximums.popitem()[1]


def name_column(table: Table, identifier: int) -> int:
    """With blind marking there is none, and the identifier stands in."""
    if (name := table.find("Full name")) is not None:
        return name if any(row[name].strip() for row in table.rows) else identifier
    is_blind = table.find("Grade") is not None or table.find("Status") == identifier + 1
    return identifier if is_blind else identifier + 1


def _modified_columns(table: Table, grade: int) -> list[int]:
    """In another language, every column of times. Moodle changes nothing for them."""
    if (column := table.find(_MODIFIED)) is not None:
        return [column]
    return time_columns(table, grade)


def time_columns(table: Table, after: int) -> list[int]:
    return [
        i
        for i in range(after + 1, len(table.header))
        if all(
            row[i].strip() == "-" or re.search(r"\d{4}.*\d[:.]\d\d", row[i]) for row in table.rows
        )
    ]


def _is_locked(table: Table, row: list[str], grade: int) -> bool:
    column = table.find("Grade can be changed")
    cells = row[grade + 2 : grade + 4] if column is None else [row[column]]
    return not _NO.isdisjoint(map(folded, cells))


def _owners(
    table: Table, identifier: int, name: int, students: Sequence[Student]
) -> list[tuple[list[Student], str]]:
    """For each row, whose work it is graded by, and any doubt about that.

    A team's folder is named like a person's, but its number is the group's. So teams go by name.
    """
    listed = {s.id: s for s in students if s.is_from_roster}
    uploads = {s.id: s for s in students if s.id.startswith("moodle-") and not s.is_from_roster}
    by_name = defaultdict(list)
    for student in uploads.values():
        by_name[name_words(student.upload_name)].append(student)
    by_name.pop((), None)
    group = group_column(table, (identifier, name), {s.upload_name for s in uploads.values()})
    found = []
    for row in table.rows:
        team = by_name.get(name_words(row[group]), []) if group is not None else []
        own = uploads.get(id_ := id_of(row[identifier]))
        if id_ in listed:
            found.append(([listed[id_]], ""))
        elif team or own is None:
            found.append((team, ""))
        elif group is not None:
            has_same_name = name_words(own.upload_name) == name_words(row[name])
            found.append(([own] if has_same_name else [], ""))
        elif may_be(own.upload_name, f"{row[identifier]} {row[name]}") or name == identifier:
            found.append(([own], ""))
        else:
            found.append(([], f"{own.id} is {own.upload_name!r}. For teams, keep the Group column"))
    return found


def id_of(identifier: str) -> str:
    return "moodle-" + re.findall(r"\d+", identifier)[0]


def group_column(table: Table, others: Collection[int], upload_names: set[str]) -> int | None:
    """In another language, it is the one that names an upload and is none of `others`."""
    if (column := table.find("Group")) is not None:
        return column
    names = set(map(name_words, upload_names)) - {()}
    columns = (i for i in range(len(table.header)) if i not in others)
    return next((i for i in columns if any(name_words(r[i]) in names for r in table.rows)), None)


def name_words(name: str) -> tuple[str, ...]:
    """What is left of a name when Moodle has made a folder's name of it."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"['&<>\"`|:\\/]", "", "".join(letters).casefold())))


def may_be(upload_name: str, person: str) -> bool:
    """A spreadsheet writes ? for letters that it cannot save."""
    words = {word for word in name_words(upload_name) if not word.isdecimal()}
    return not words or "?" in person or not words.isdisjoint(name_words(person))
