"""Grades as tables: a plain one, nbgrader's own, or the instructor's LMS sheet filled in."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from nbgrader.api import MissingEntry

from autograder.course.layout import ASSIGNMENT, Course
from autograder.course.standings import GRADED, NOT_SUBMITTED, Standing, read_standings
from scenelab.errors import ScenelabError
from scenelab.tasks import TASKS

Rows = list[list[str]]
_MOODLE_ID = re.compile(r"[^\W\d][^\d]*(\d+)")  # "Participant 7", in any language


def plain_rows(
    course: Course, standings: Sequence[Standing], code_only: bool
) -> Iterator[Sequence[object]]:
    names = [name for name in course.settings.graded if name in TASKS or not code_only]
    yield ["student_id", "name", "status", "total", "late", "late_penalty", "dataset", *names]
    for s in standings:
        facts = [s.id, s.name, s.status, s.total, "late" * s.late, s.penalty or None]
        yield [*facts, s.report and s.report.dataset, *map(s.marks.get, names)]


def nbgrader_rows(
    course: Course, gradebook: Any, assignments: Collection[str], students: Collection[str]
) -> Iterator[Sequence[object]]:
    """The columns of `nbgrader export`, and a status. Empty filters let everything through."""
    yield [
        *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
        *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
    ]
    for assignment in gradebook.assignments:
        name, due, maximum = assignment.name, assignment.duedate, assignment.max_score
        if assignments and name not in map(str, assignments):
            continue
        for s in read_standings(course) if name == ASSIGNMENT else _other(gradebook, name):
            if not students or s.id in map(str, students):
                person = [name, due, s.timestamp, s.id, s.last_name, s.first_name, s.email]
                yield [*person, s.raw_total, s.penalty, s.total, maximum, s.status]


def _other(gradebook: Any, assignment: str) -> Iterator[Standing]:
    for student in gradebook.students:
        standing = Standing(student.id, student.first_name, student.last_name, student.email)
        try:
            work = gradebook.find_submission(assignment, student.id)
        except MissingEntry:
            pass
        else:
            standing.status, standing.marks = GRADED, {assignment: work.score}
            standing.penalty, standing.timestamp = work.late_submission_penalty, work.timestamp
        yield standing


@dataclass
class _Sheet:
    rows: Rows  # from the header on
    column: int  # of the grade
    students: list[tuple[list[str], list[str]]]  # a row, and the student ids that it may have


def fill_sheet(
    rows: Rows, standings: Sequence[Standing], column: str | None = None
) -> tuple[Rows, list[str]]:
    """The sheet with the totals in it, and remarks on everyone who got none."""
    rows = [[cell.strip() for cell in row] for row in rows]
    sheet = _canvas(rows, column) or _moodle(rows, column)
    if sheet is None:
        raise ScenelabError(
            "This is neither a Canvas gradebook (with columns Student and ID) nor a Moodle "
            "grading worksheet (whose first column is like 'Participant 7')."
        )
    by_id = {standing.id.casefold(): standing for standing in standings}
    matched: Counter[str] = Counter()
    remarks = []
    for row, ids in sheet.students:
        row += [""] * (len(sheet.rows[0]) - len(row))
        standing = next((by_id[i.casefold()] for i in ids if i.casefold() in by_id), None)
        label = f"{standing.name} ({standing.id})" if standing else " ".join(row[:2])
        matched[standing.id if standing else ""] += 1
        if row[sheet.column].upper() == "EX":
            remarks.append(f"{label}: excused, left as it is")
        elif standing and standing.total is not None:
            row[sheet.column] = f"{standing.total:g}"
        elif standing and standing.status != NOT_SUBMITTED:
            row[sheet.column] = ""  # never an old score
            remarks.append(f"{label}: {standing.status}, left empty")
        else:
            remarks.append(f"{label}: {NOT_SUBMITTED}, left as it is")
    absent = [s for s in standings if not matched[s.id] and s.status != NOT_SUBMITTED]
    return sheet.rows, remarks + [f"{s.name} ({s.id}): has no row in the sheet" for s in absent]


def _choose(header: list[str], candidates: list[int], wanted: str | None) -> int:
    if wanted:
        names = [re.sub(r" \(\d+\)$", "", title).casefold() for title in header]
        found = [
            i for i, title in enumerate(header) if wanted.casefold() in (title.casefold(), names[i])
        ]
    else:
        found = [i for i in candidates if ASSIGNMENT in header[i].casefold()] or candidates
    if len(found) != 1:
        choices = ", ".join(repr(header[i]) for i in candidates or range(len(header)))
        raise ScenelabError(f"Name the column for the grades with --column. There are: {choices}.")
    return found[0]


def _canvas(rows: Rows, wanted: str | None) -> _Sheet | None:
    folded = ([title.casefold() for title in row] for row in rows)
    headers = ((i, t) for i, t in enumerate(folded) if "id" in t and {"student", "lastname"} & {*t})
    top, titles = next(headers, (0, []))
    if not titles:
        return None
    header = rows[top]
    assignments = [i for i, title in enumerate(header) if re.search(r"\(\d+\)$", title)]
    logins = [i for i, title in enumerate(titles) if title in ("sis login id", "sis user id")]
    students, seen = [], set()
    for row in rows[top + 1 :]:
        cells = row + [""] * len(header)
        if number := cells[titles.index("id")]:
            if not (match := re.fullmatch(r"(\d+)([.,]0+)?", number)) or match[1] in seen:
                raise ScenelabError(f"The ID {number!r} is repeated, or is not a whole number.")
            seen.add(match[1])
            students.append((row, [f"canvas-{match[1]}", *(cells[i] for i in logins)]))
    return _Sheet(rows[top:], _choose(header, assignments, wanted), students)


def _moodle(rows: Rows, wanted: str | None) -> _Sheet | None:
    ids = [_MOODLE_ID.fullmatch(row[0]) if sum(map(bool, row)) > 2 else None for row in rows]
    first = next((i for i, match in enumerate(ids) if match), 0)
    if not first:
        return None
    header = rows[first - 1]
    students = [
        (row, [f"moodle-{match[1]}"]) for row, match in zip(rows, ids, strict=True) if match
    ]
    candidates = _moodle_grade_columns(header, [row for row, _ in students])
    return _Sheet(rows[first - 1 :], _choose(header, candidates, wanted), students)


def _moodle_grade_columns(header: list[str], rows: Rows) -> list[int]:
    if named := [i for i, title in enumerate(header) if title.casefold() == "grade"]:
        return named
    # Titles are localised, but the grade comes just before the maximum, which all rows share.
    columns = [set(column) for column in zip_longest(*rows, fillvalue="")]
    for i in reversed(range(3, min(len(header), len(columns)))):
        if len(columns[i]) == 1 and re.fullmatch(r"\d+([.,]\d+)?", min(columns[i])):
            was_moved = any(re.search(r"[^\W\d]", grade) for grade in columns[i - 1])
            return [] if was_moved else [i - 1]
    return []
