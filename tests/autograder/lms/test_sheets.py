"""Filling in Canvas's gradebook and Moodle's worksheet."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.scorecard import Scorecard
from autograder.lms.filling import fill_sheet
from autograder.spreadsheets import read_rows, write_rows
from scenelab.errors import ScenelabError
from tests.helpers import FIRST, SECOND, collected, mark, notebook_with, run, zipped
from tests.shipped import solution_files

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz (5)", "Scenelab (77)", "Final Score"],
    ["    Points Possible", "", "", "", "10.00", "15.00", "(read only)"],
    ["Müller, Zoë", "1", "zm", "A", "7", "", "70"],
    ["Zero, Z", "2", "zz", "A", "", "", ""],
    ["Waiting, W", "3", "ww", "A", "", "5", ""],
    ["Absent, A", "4", "aa", "A", "", "", ""],
    ["Excused, E", "5", "ee", "A", "", "EX", ""],
    ["Exchange, X", "6", "XX", "A", "", "", ""],
]
SCORECARDS = [
    Scorecard("canvas-1", status="graded", marks={"svm": 12.5}, penalty=1),
    Scorecard("canvas-2", status="graded", marks={"svm": 0}),
    Scorecard("canvas-3", status="needs_marking", marks={"svm": 5, "q": None}),
    Scorecard("canvas-5", status="graded", marks={"svm": 5}),
    Scorecard("xx", status="graded", marks={"svm": 3}),
    Scorecard("moodle-7", status="graded", marks={"svm": 4.25}),
]
MODIFIED = "Last modified (grade)"
MOODLE = ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum grade"]
MOODLE += ["Grade can be changed", "Last modified (submission)", MODIFIED, "Feedback comments"]


def participant(number, name, group="", grade="", maximum="15.00", can_change="Yes"):
    time = "Monday, 1 March 2027, 5:00 PM"
    return [
        f"Participant {number}",
        name,
        "Submitted",
        group,
        grade,
        maximum,
        can_change,
        time,
        "-",
        "- see Q2",
    ]


def without(rows, title):
    return [[cell for cell, t in zip(row, rows[0], strict=True) if t != title] for row in rows]


def filled(course, rows, *words, status=0):
    """The rows that export writes for this sheet, and what it says."""
    with (course.root / "s.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    (out := course.root / "s-filled.csv").unlink(missing_ok=True)
    said = run(course, "export", "s.csv", *words, status=status)
    return list(csv.reader(out.read_text().splitlines())) if out.exists() else None, said


@pytest.fixture
def graded(course, remembered_grading):
    """Collects and grades a download in which all the code is right, and worth 11."""

    def grade(*names, answers=()):
        work = zipped(solution_files() | notebook_with(course, answers))
        said = collected(course, dict.fromkeys(names, work))
        run(course, "grade")
        return said

    return grade


def test_a_sheet_that_fits_nobody_is_refused():
    with pytest.raises(ScenelabError, match="No row of this sheet fits"):
        fill_sheet([MOODLE, participant(1, "Ann")], SCORECARDS[:2], "scenelab", [15])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("above", [[], [["Grades, spring"], [], ["", ""]]])
def test_a_canvas_sheet_however_it_was_saved(tmp_path, encoding, separator, above):
    with (tmp_path / "s.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*above, *CANVAS, [""] * 6])
    rows, remarks = fill_sheet(read_rows(tmp_path / "s.csv"), SCORECARDS, "scenelab", [15])
    assert rows == [
        ["Student", "ID", "SIS Login ID", "Section", "Scenelab (77)"],
        ["    Points Possible", "", "", "", "15.00"],
        ["Müller, Zoë", "1", "zm", "A", "11.5"],
        ["Zero, Z", "2", "zz", "A", "0"],
        ["Exchange, X", "6", "XX", "A", "3"],
    ]
    said = "\n".join(remarks)
    assert "Waiting, W (ID 3): needs_marking (canvas-3). The LMS keeps its 5." in said
    for words in ("(ID 4): not_submitted", "(ID 5): excused", "moodle-7): has no row"):
        assert words in said


def test_canvas_gets_one_named_column_on_its_own_scale(course, graded):
    graded("a_1_500_hw.zip")
    sheet = [["Student", "ID", "Section", "Midterm (5)"], ["Mögliche Punkte", "", "", "50,00"]]
    sheet.append(["=Ann", "1", "- A", "41,5"])
    rows, said = filled(course, sheet, status=1)
    assert rows is None and "--column" in said and "'Midterm (5)'" in said
    for identity in ("ID", "Section"):
        assert filled(course, sheet, "--column", identity, status=1)[0] is None
    rows, said = filled(course, sheet, "--column", "midterm")
    assert rows[2] == ["=Ann", "1", "- A", "36,67"]
    assert "column 'Midterm (5)'" in said and "scaled from 15 to the sheet's 50" in said
    assert filled(course, sheet, "--column=midterm", "--code-only")[0][2][-1] == "50"
    assert "overwrite" in run(course, "export", "s.csv", "--out", "s.csv", status=1)

    rows, said = filled(course, CANVAS)
    assert rows[0] == ["Student", "ID", "SIS Login ID", "Section", "Scenelab (77)"]
    assert rows[2:] == [["Müller, Zoë", "1", "zm", "A", "11"]] and "'Scenelab (77)'" in said


def test_moodle_gets_nothing_that_it_would_drop(course, graded):
    names = {7: "Ann Lee", 8: "Bo Ng", 9: "Cy O'Neil"}
    folders = [f"{name}_{n}_assignsubmission_file/hw.zip" for n, name in names.items()]
    graded(*folders, answers={FIRST: "One.", SECOND: "Two."})
    for student in ("moodle-7", "moodle-9"):
        mark(course, student, **{FIRST: 2, SECOND: 2})
    with course.gradebook() as gradebook:
        gradebook.find_grade(FIRST, "01_tiny_images", "scenelab", "moodle-7").extra_credit = 1.2
        gradebook.db.commit()
    sheet = [MOODLE, participant(7, "Ann Lee", maximum="100.00")]
    sheet.append(participant(8, "Bo Ng", grade="55.00", maximum="100.00"))
    sheet.append(participant(9, "Cy O'Neil", maximum="100.00", can_change="No"))
    rows, said = filled(course, without(sheet, "Group"))
    assert rows == [
        ["Identifier", "Full name", "Grade", MODIFIED],
        ["Participant 7", "Ann Lee", "100", "-"],
    ]
    assert "Capped Ann Lee (Participant 7): 108 is above" in said
    assert "Bo Ng (Participant 8): needs_marking (moodle-8). The LMS keeps its 55.00." in said
    assert "Cy O'Neil (Participant 9): Moodle has locked" in said


def test_a_moodle_teams_score_goes_to_its_members(course, graded):
    graded("Team A_7_assignsubmission_file/hw.zip", "Default group_assignsubmission_file/hw.zip")
    members = [(7, "Ann Lee", "Team B"), (8, "Bo Ng", "Team_A"), (9, "Cy Wu", "Team_A")]
    sheet = [MOODLE, *(participant(*m) for m in [*members, (10, "Di Po", "Default group")])]
    rows, said = filled(course, sheet)
    assert [row[1:3] for row in rows[1:]] == [["Bo Ng", "11"], ["Cy Wu", "11"], ["Di Po", "11"]]
    assert "Left out Ann Lee" in said
    sheet[0] = [title.replace("Group", "Gruppe") for title in MOODLE]
    assert filled(course, sheet)[0] == rows
    rows, said = filled(course, without(sheet, "Gruppe"))
    assert len(rows) == 1 and "keep the Group column" in said


def test_a_moodle_worksheet_in_another_language():
    rows = [
        ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert"],
        ["Teilnehmer/in7", "Zoë", "Abgegeben", "", "15,00", "-"],
        ["Teilnehmer/in8", "Li", "Keine Abgabe", "", "15,00", "-"],
    ]
    assert fill_sheet(rows, SCORECARDS, "scenelab", [15])[0] == [
        ["ID", "Vollständiger Name", "Bewertung", "Zuletzt geändert"],
        ["Teilnehmer/in7", "Zoë", "4,25", "-"],
    ]
    with pytest.raises(ScenelabError, match="--column"):
        fill_sheet(
            [[row[i] for i in (0, 1, 3, 2, 4, 5)] for row in rows], SCORECARDS, "scenelab", [15]
        )


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[t.replace("Scenelab", "Homework") for t in CANVAS[0]], *CANVAS[1:]], "--column"),
        ([*CANVAS, CANVAS[2]], "repeated"),
        ([CANVAS[0], [c.replace("15.00", "1.500") for c in CANVAS[1]], CANVAS[2]], "two ways"),
        ([[t.replace("Maximum grade", "Scale") for t in MOODLE], participant(7, "A")], "scale"),
        ([["a"]], "neither"),
    ],
)
def test_an_ambiguous_sheet_is_refused(rows, words):
    with pytest.raises(ScenelabError, match=words):
        fill_sheet(rows, SCORECARDS, "scenelab", [15])


@given(st.sampled_from(["=", "+", "-", "@", "\t=", " ="]), st.text("A1(|!", min_size=1))
def test_no_cell_is_a_formula(tmp_path_factory, start, rest):
    write_rows(file := tmp_path_factory.getbasetemp() / "out.csv", [[f"{start}x{rest}", -1.5]])
    assert list(csv.reader(file.read_text().splitlines())) == [[f"'{start}x{rest}", "-1.5"]]
