"""The roster: names, times, exceptions and teams, through to the LMS's sheet and zip."""

import csv
import io
import zipfile

import pytest

from autograder.course.layout import Course
from autograder.course.roster import Roster
from scenelab.errors import ScenelabError
from tests.helpers import append_to, collected, exported, read_csv, replace_in, run, totals
from tests.word_class import RIGHT, STUDENTS, moodle_name, resubmit, upload

pytestmark = pytest.mark.usefixtures("remembered_grading")

LATE = '\n[late]\ndue = "2026-03-01 17:00"\nzone = "America/Chicago"\npercent = 25\n'
WORKSHEET = ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum grade"]
WORKSHEET += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
GERMAN = ["ID", "Vollständiger Name", "Zustand", "Gruppe", "Bewertung", "Bestwertung", "Änderbar"]
GERMAN += ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]


def participant(number, name, time="-", group="", status="Submitted"):
    return [f"Participant {number}", name, status, group, "", "10.00", "Yes", time, "-"]


def sheet(course, *rows):
    with (course.root / "s.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "s.csv"


def edit_roster(course, **rows):
    file = course.own_path("roster.csv")
    people = read_csv(file, "id")
    for id_, cells in rows.items():
        people[id_.replace("_", "-")] |= cells
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, dict.fromkeys(k for row in people.values() for k in row))
        writer.writeheader()
        writer.writerows(people.values())


def zip_of(course, name):
    with zipfile.ZipFile(course.own_path(name)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def test_moodles_times_decide_and_missing_ones_are_asked_for(word_course):
    course = word_course
    (kept,) = course.origin_file("moodle-1").parent.glob("upload-*/*")
    first = {moodle_name("Ann Lee", 1): kept.read_bytes()}
    append_to(course.settings_file, LATE)
    assert totals(course, "--code-only")["moodle-1"] == "needs_marking"
    assert "Time needed: 4" in run(course, "roster")
    extended = "Submitted for grading - Extension granted until: Tuesday, 3 March 2026, 5:00 PM"
    rows = [
        participant(1, "Ann Lee", "Monday, 2 March 2026, 5:01 PM"),
        participant(2, "Bo Kim", "Tuesday, 3 March 2026, 4:00 PM", status=extended),
        participant(4, "Di Fox"),
        participant(6, "=Flo Ray"),
    ]
    said = run(course, "roster", sheet(course, WORKSHEET, *rows))
    assert "Not handed in: 1\n  moodle-6: =Flo Ray" in said and "moodle-4: Di Fox" in said
    assert totals(course, "--code-only") == {
        **{"moodle-1": 4, "moodle-2": 3, "moodle-3": 0, "moodle-4": "needs_marking"},
        **{"moodle-5": 0, "moodle-6": "not_submitted"},
    }
    edit_roster(
        course,
        moodle_1={"extension": "1 day", "why": "Ill"},
        moodle_2={"excused": "Yes"},
        moodle_4={"handed_in": "on time"},
    )
    run(course, "roster", "s.csv")  # which undoes none of that
    assert read_csv(course.own_path("roster.csv"), "id")["moodle-1"]["why"] == "Ill"
    assert "'=Flo Ray" in course.own_path("roster.csv").read_text()
    now = totals(course, "--code-only")
    assert [now[f"moodle-{n}"] for n in (1, 2, 4)] == [6, "excused", 8]
    assert "late penalty: 5 -> 2.5" in run(course, "history", "moodle-1")

    resubmit(course, 4, RIGHT + "# Later.\n")
    resubmit(course, 1, RIGHT + "# Later.\n")
    assert "Is the sheet old?" in run(course, "roster", "s.csv")
    assert "replaced by a later one" in collected(course, first)
    run(course, "grade")
    now = totals(course, "--code-only")
    assert now["moodle-1"] == now["moodle-4"] == "needs_marking"


def test_a_translated_worksheet_in_another_zone(word_course):
    append_to(word_course.settings_file, LATE)
    rows = [participant(n, s[0], "Montag, 2. März 2026, 00:00") for n, s in STUDENTS.items()]
    run(word_course, "roster", sheet(word_course, GERMAN, *rows), "--zone", "Europe/Berlin")
    assert totals(word_course, "--code-only")["moodle-1"] == 8
    run(word_course, "roster", "s.csv")
    assert totals(word_course, "--code-only")["moodle-1"] == 6


def test_a_moodle_teams_number_is_never_taken_for_a_participants(words):
    wrong = RIGHT.replace("max(", "min(")
    files = {moodle_name("Tigers", 2): upload(words), moodle_name("Owls", 3): upload(words, wrong)}
    collected(words, files)
    run(words, "grade")
    assert "pass its grading worksheet" in run(words, "roster")
    assert "Only that tells teams" in run(words, "feedback")
    assert not words.own_path("feedback_moodle.zip").exists()
    teams = {1: "Tigers", 2: "Owls", 3: "Bears", 4: "Tigers", 5: "Tigers"}
    rows = [participant(n, f"A_{n} B", group=team) for n, team in teams.items()]
    run(words, "roster", sheet(words, WORKSHEET, *rows))
    edit_roster(words, moodle_5={"excused": "x"})
    assert totals(words) == {
        **{"moodle-1": 8, "moodle-2": 3, "moodle-3": "not_submitted"},
        **{"moodle-4": 8, "moodle-5": "excused"},
    }
    run(words, "export", "s.csv")
    filled = read_csv(words.root / "s-filled.csv", "Identifier")
    assert {id_[-1]: row["Grade"] for id_, row in filled.items()} == {"1": "8", "2": "3", "4": "8"}
    run(words, "feedback")
    pages = zip_of(words, "feedback_moodle.zip")
    assert {name.split("_")[1]: b"Tigers" in page for name, page in pages.items()} == {
        **{"1": True, "2": False, "4": True, "5": True}
    }
    assert "A 1 B_1_assignsubmission_file_/feedback.html" in pages


def test_canvas_groups_excusals_and_feedback(words):
    collected(words, {"group_1_13_502_hw.zip": upload(words), "lee_15_503_words.py": RIGHT})
    run(words, "grade")
    groups = [
        ["name", "canvas_user_id", "group_name"],
        ["Ann", 13, "Group 1"],
        ["Bo", 14, "Group 1"],
    ]
    said = run(words, "roster", sheet(words, *groups))
    assert "Not on the roster: 1\n  canvas-15" in said
    gradebook = [["Student", "ID", "Section", "words (7)"], ["Points Possible", "", "", "10"]]
    gradebook += [[name, id_, "A", ""] for id_, name in enumerate(["Ann", "Bo", "Lee", "Di"], 13)]
    run(words, "roster", sheet(words, *gradebook))
    edit_roster(words, canvas_16={"excused": "yes"})
    run(words, "export", "s.csv")
    filled = read_csv(words.root / "s-filled.csv", "ID")
    assert [filled[id_]["words (7)"] for id_ in ("13", "14", "15", "16")] == ["8", "8", "8", "EX"]
    assert exported(words)["canvas-14"]["team"] == "Group 1"
    run(words, "feedback")
    files = zip_of(words, "feedback_canvas.zip")
    assert set(files) == {"student_13_502_feedback.zip", "student_15_503_feedback.html"}
    inner = zipfile.ZipFile(io.BytesIO(files["student_13_502_feedback.zip"]))
    assert b"Group 1 (Ann; Bo)" in inner.read("feedback.html")


def test_a_teammate_with_two_uploads_to_choose_from_waits(words):
    collected(words, {"ann.zip": upload(words), "bo.zip": upload(words)})
    run(words, "grade")
    words.own_path("roster.csv").write_text("id,team\nann,T\nbo,T\ncy,T\n")
    assert totals(words) == {"ann": 8, "bo": 8, "cy": "not_graded"}
    assert "could be ann or bo" in run(words, "export")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,extension\nann,2", "extension of ann: write '2' like 2 days"),
        ("id,handed_in\nann,2/3/2026 10:00", "either of two days"),
        ("id,extension\nann,2025-03-04", "before the due date"),
        ("id,excused\nann,ill", "write yes or nothing"),
        ("id,extention\nann,2 days", "Did you mean 'extension'"),
        ("id\nann\nANN", "missing or repeated"),
        ("name\nAnn", "no column called id"),
    ],
)
def test_a_doubtful_roster_is_refused(words, text, message):
    append_to(words.settings_file, LATE)
    words.own_path("roster.csv").write_text(text)
    with pytest.raises(ScenelabError, match=message):
        Roster(Course(words.root, "words"))


def test_a_roster_as_a_spreadsheet_saves_it(words):
    append_to(words.settings_file, LATE)
    replace_in(words.settings_file, "America/Chicago", "UTC")
    text = "Spring\r\n\r\nID;Name;Handed In;EXCUSED\r\n;;;\r\nzoë;Zoë;02.03.2026 09:00;TRUE\r\n"
    words.own_path("roster.csv").write_bytes(text.encode("cp1252"))
    roster = Roster(Course(words.root, "words"))
    person = roster.people["zoë"]
    assert person.is_excused and str(roster.handed_in(person)[0]) == "2026-03-02 09:00:00"
