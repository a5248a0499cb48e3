"""A bonus and a nickname, from a student's file to each place that shows them."""

import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup

from autograder.assignment.full import load_assignment
from autograder.course.create import create_course
from autograder.course.records import Result
from autograder.course.scorecard import Scorecard
from autograder.demo import nbgrader
from autograder.grading.nicknames import nickname_in
from autograder.grading.report import Report, Standing, TaskResult
from autograder.lms.gradescope import results
from autograder.pages.leaderboard import WITHHELD, leaderboard
from tests.helpers import WORD_COUNTS, append_to, collected, run, totals
from tests.shipped import TASKS
from tests.word_class import RIGHT, moodle_name, upload

TASK = TASKS["challenge"]
MEASURING = """
def test_accuracy(student, exam):
    exam.record(float(student.commonest_word("how good")))
"""
MARKS = "[pass_marks.texts]\ncounting = {zero=0.6, full=0.8, bonus_from=0.85, implausible=0.97}\n"
CLASS = {1: ("<b>Owl</b>", 0.9), 2: ("", 0.7), 3: ("I am MOODLE-1", 0.8), 4: ("Cheat", 0.99)}


def nickname(source, seed="seed", path="student_code/challenge.py"):
    return nickname_in({path: source.encode()}, TASK, seed)


def test_a_nickname_is_one_short_line_of_text():
    assert nickname('NICKNAME = ""\nNICKNAME: str = " Zo\\u00eb\\n\\u202e 2\\ud800"') == "Zoë 2"
    assert nickname(f"NICKNAME = '{'x' * 99}'", path="student_code.py") == "x" * 24


@pytest.mark.parametrize(
    "source", ["", 'NICKNAME = " "', "NICKNAME = 7", "NICKNAME = input()", "NICKNAME = 'a' ("]
)
def test_without_one_a_neutral_name_follows_from_the_secret_seed(source):
    assert re.fullmatch(r"\w+ \w+ \d{3}", nickname(source))
    assert nickname(source) == nickname(source) != nickname(source, seed="other")


def test_equals_share_a_place_with_the_quicker_first_and_older_results_have_none():
    def card(id_, accuracy, **more):
        result = TaskResult(
            points=0, max_points=6, status="failed", messages=[], accuracy=accuracy, **more
        )
        return Scorecard(id_, report=Report(dataset="scenes", tasks={TASK.id: result}))

    entries = [("Slow", 0.8, 9), ("Last", 0.7, 1), ("Quick", 0.8, 2)]
    cards = [card(f"s{t}", a, standing=Standing(nickname=n, seconds=t)) for n, a, t in entries]
    older = card("older", 0.9)
    places = leaderboard(TASK, [*cards, older, Scorecard("absent")])
    assert [place[:2] for place in places] == [(1, "Quick"), (1, "Slow"), (3, "Last")]
    assert "standing" not in older.report.model_dump_json()


@pytest.mark.slow
@pytest.mark.usefixtures("sandbox")
def test_from_uploads_to_the_gradebook_the_pages_and_gradescope(tmp_path):
    content = shutil.copytree(WORD_COUNTS, tmp_path / "content")
    keys = 'accuracy_share = 1\ndata = "texts"\nextra_points = 2\nleaderboard = true\n'
    append_to(content / "assignment.toml", keys)
    append_to(content / "hidden/test_counting.py", MEASURING)
    (content / "pass_marks.toml").write_text(MARKS)
    course = create_course(tmp_path / "course", load_assignment(folder=content, name="words"))
    nbgrader(course, "generate_assignment", "words")
    uploads = {}
    for number, (name, accuracy) in CLASS.items():
        answer = f"return '{accuracy}' if text == 'how good' else max("
        code = f"{RIGHT.replace('return max(', answer)}\nNICKNAME = {name!r}\n"
        uploads[moodle_name(f"Real Name{number}", number)] = upload(course, code)
    collected(course, uploads)
    for command in ("grade", "feedback", "report"):
        run(course, command)

    assert list(totals(course).values()) == [10, 5.5, 8, "needs_marking"]
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("words", "moodle-1").score == 10

    page = BeautifulSoup(course.own_path("report.html").read_text(), "html.parser")
    board = page.select_one(".leaderboard")
    rows = [[cell.text for cell in row("td")] for row in board("tr")[1:]]
    assert [row[:3] for row in rows[:2]] == [["1", "<b>Owl</b>", "90.0%"], ["2", WITHHELD, "80.0%"]]
    assert len(rows) == 3 and not board("b")
    assert not re.search("moodle|real name", f"{board}{page.select_one('#leaders')}", re.I)

    first, second = (
        (course.own_path("feedback_pages") / f"moodle-{n}.html").read_text() for n in (1, 2)
    )
    assert "7 / 5" in first and "a bonus of 2" in first and "<b>Owl" not in first
    assert rows[2][1] in second and "from none at 85.0% to 2 at 90.0%" in second

    best, flagged = (
        json.loads(json.dumps(results(course.assignment, Result.read(file).report)))
        for file in map(course.result_file, ("moodle-1", "moodle-4"))
    )
    assert (best["score"], best["tests"][-1]["score"], best["tests"][-1]["max_score"]) == (10, 7, 5)
    assert best["leaderboard"] == [
        {"name": "Accuracy (%)", "value": 90},
        {"name": "Time (s)", "value": float(rows[0][3].removesuffix(" s")), "order": "asc"},
        {"name": "Nickname", "value": "<b>Owl</b>"},
    ]
    assert "leaderboard" not in flagged
