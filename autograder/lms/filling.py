"""Put totals into an LMS's sheet, so that importing it changes those grades and nothing else."""

from collections import Counter
from collections.abc import Sequence

from autograder.lms import canvas, moodle
from autograder.lms.sheets import Line, Sheet, Student
from autograder.spreadsheets import Rows
from scenelab.errors import ScenelabError


def fill_sheet(
    rows: Rows,
    students: Sequence[Student],
    assignment: str,
    out_of: Sequence[float],
    column: str | None = None,
) -> tuple[Rows, list[str]]:
    """The rows to import, and what the instructor should know of them.

    The totals are out of `out_of[0]`. A sheet whose maximum is any of `out_of` is not scaled.
    """
    sheet = canvas.read(rows, students, assignment, column) or moodle.read(rows, students, column)
    if sheet is None:
        raise ScenelabError(
            "This is neither a Canvas gradebook (with columns Student and ID) nor a Moodle "
            "grading worksheet (with identifiers like 'Participant 7')."
        )
    if students and not any(line.owners or line.obstacle for line in sheet.lines):
        raise ScenelabError(
            f"No row of this sheet fits a submission, such as {students[0].id}. "
            "Is it another course's, or another assignment's?"
        )
    factor, scaling = _scale(sheet.maximum, out_of)
    filled, remarks = list(sheet.top), [f"The grades are in the column {sheet.title!r}.", scaling]
    for line in sheet.lines:
        if sheet.excusal and not line.obstacle and [s.is_excused for s in line.owners] == [True]:
            filled.append(sheet.row_for(line, None))
            continue
        if reason := _reason_to_leave_out(line):
            kept = f" The LMS keeps its {line.grade}." if line.grade.strip("- ") else ""
            remarks.append(f"Left out {line.label}: {reason}.{kept}")
            continue
        total = round(factor * (line.owners[0].total or 0), 2)
        if sheet.is_capped and sheet.maximum and total > sheet.maximum:
            remarks.append(
                f"Capped {line.label}: {total:g} is above the maximum, {sheet.maximum:g}."
            )
            total = sheet.maximum
        filled.append(sheet.row_for(line, total))
    return filled, [*remarks, *sheet.remarks, *_without_a_row(sheet, students)]


def _scale(maximum: float | None, out_of: Sequence[float]) -> tuple[float, str]:
    if not maximum or not out_of[0]:
        return 1, f"There is no maximum to scale to, so totals are out of {out_of[0]:g}."
    if any(abs(maximum - points) < 0.005 for points in out_of):
        return 1, f"Totals are out of {out_of[0]:g}, and are not scaled."
    return maximum / out_of[0], f"Totals are scaled from {out_of[0]:g} to the sheet's {maximum:g}."


def _reason_to_leave_out(line: Line) -> str:
    if line.obstacle:
        return line.obstacle
    if len(line.owners) > 1:
        return f"both {line.owners[0].id} and {line.owners[1].id} fit this row"
    if not line.owners:
        return "not_submitted"
    (owner,) = line.owners
    return f"{owner.status} ({owner.id})" if owner.total is None else ""


def _without_a_row(sheet: Sheet, students: Sequence[Student]) -> list[str]:
    rows = Counter(owner.id for line in sheet.lines for owner in line.owners)
    absent = [s for s in students if not rows[s.id]]
    return [f"Left out {s.name} ({s.id}): has no row in the sheet." for s in absent]
