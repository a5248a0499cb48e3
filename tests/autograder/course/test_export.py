import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.export import fill_sheet
from autograder.course.notebooks import inert
from autograder.course.sheets import read_rows, write_rows
from autograder.course.standings import Standing
from scenelab.errors import ScenelabError

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz (5)", "Scenelab (77)"],
    ["    Points Possible", "", "", "", "10", "100"],
    ["Müller, Zoë", "1", "zm", "A", "7", ""],
    ["Zero, Z", "2", "zz", "A", "", ""],
    ["Waiting, W", "3", "ww", "A", "", "55"],
    ["Absent, A", "4", "aa", "A", "", ""],
    ["Excused, E", "5", "ee", "A", "", "EX"],
    ["Exchange, X", "6", "XX", "A", "", ""],
]
STANDINGS = [
    Standing("canvas-1", status="graded", marks={"svm": 12.5}, penalty=1),
    Standing("canvas-2", status="graded", marks={"svm": 0}),
    Standing("canvas-3", status="needs_marking", marks={"svm": 5, "q": None}),
    Standing("canvas-5", status="graded", marks={"svm": 5}),
    Standing("xx", status="graded", marks={"svm": 3}),
    Standing("moodle-7", status="graded", marks={"svm": 4.25}),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("above", [[], [["Grades, spring"], [], ["", ""]]])
def test_a_canvas_sheet_however_it_was_saved(tmp_path, encoding, separator, above):
    with (tmp_path / "s.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*above, *CANVAS, [""] * 6])
    rows, remarks = fill_sheet(read_rows(tmp_path / "s.csv"), STANDINGS)
    assert [row[-1] for row in rows[2:]] == ["11.5", "0", "", "", "EX", "3"]
    assert [row[:-1] for row in rows[2:]] == [row[:-1] for row in CANVAS[2:]]
    for words in ("needs_marking", "not_submitted", "excused", "moodle-7): has no row"):
        assert words in "\n".join(remarks)


def test_a_moodle_worksheet_in_another_language():
    rows = [
        ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert"],
        ["Teilnehmer/in7", "Zoë", "Abgegeben", "", "100,00", "-"],
        ["Teilnehmer/in8", "Li", "Keine Abgabe", "", "100,00", "-"],
    ]
    assert [row[3] for row in fill_sheet(rows, STANDINGS)[0]] == ["Bewertung", "4.25", ""]
    with pytest.raises(ScenelabError, match="--column"):
        fill_sheet([[row[i] for i in (0, 1, 3, 2, 4, 5)] for row in rows], STANDINGS)


def test_an_ambiguous_sheet_is_refused():
    renamed = [[*CANVAS[0][:-1], "Homework (77)"], *CANVAS[1:]]
    for rows, words in (
        (renamed, "--column"),
        ([*CANVAS, CANVAS[2]], "repeated"),
        ([["a"]], "neither"),
    ):
        with pytest.raises(ScenelabError, match=words):
            fill_sheet(rows, STANDINGS)
    assert fill_sheet(renamed, STANDINGS, "homework")[0][2][-1] == "11.5"


@given(st.sampled_from(["=", "+", "-", "@", "\t=", " ="]), st.text("A1(|!", min_size=1))
def test_no_cell_is_a_formula(tmp_path_factory, start, rest):
    write_rows(file := tmp_path_factory.getbasetemp() / "out.csv", [[f"{start}x{rest}", -1.5]])
    assert list(csv.reader(file.read_text().splitlines())) == [[f"'{start}x{rest}", "-1.5"]]


@given(st.lists(st.sampled_from(["<", "img", "script>", "[a]", "(", ":", "!", " ", "\n"])))
def test_an_answer_renders_as_text(pieces):
    from nbconvert.filters import markdown2html_mistune

    rendered = markdown2html_mistune(inert("".join(pieces)))
    assert not any(tag in rendered for tag in ("<img", "<script", "<a "))
