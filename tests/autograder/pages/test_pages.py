"""The class report and the feedback say what the export does, and why."""

from bs4 import BeautifulSoup

from autograder.course.scorecard import GRADED, Judgement, Scorecard
from autograder.course.verdicts import task_verdicts
from autograder.demo import nbgrader
from autograder.grading.report import Report, TaskResult
from autograder.pages.findings import concerns
from tests.helpers import append_to, exported, run
from tests.shipped import shipped
from tests.word_class import LESSON, SCRIPT, marker


def page(file):
    return BeautifulSoup(file.read_text(), "html.parser")


def text(element):
    return " ".join(element.get_text(" ").split())


def test_the_report_names_each_trouble_and_agrees_with_the_export(word_course):
    course = word_course
    append_to(
        course.settings_file, '[late]\ndue = "2026-03-01 17:00"\nzone = "UTC"\npercent = 15\n'
    )
    rows = [f"moodle-{n},,2026-03-01 1{8 if n == 2 else 6}:00\n" for n in range(1, 6)]
    course.own_path("roster.csv").write_text(f"id,name,handed_in\n{''.join(rows)}flo,<i>Flo,\n")
    with marker(course) as pat:
        pat.give("moodle-2", "correct")
        pat.give("moodle-2", item="counting", typed=4.25, comment="One slip only")
    run(course, "feedback")
    run(course, "report")
    report = page(course.own_path("report.html"))
    found = {text(d.summary): text(d.ul) for d in report.select("#attention details")}
    assert found == {
        "2 · No points for code": "Cy Roy Ed Poe",
        "2 · The code crashed, or raised an error": "Cy Roy (splitting, counting, AttributeError) "
        "Ed Poe (splitting, counting, SyntaxError)",
        "1 · Nothing was handed in": "<i>Flo",
        "3 · Answers are not marked yet": "Ann Lee (1) Cy Roy (1) Di Fox (1)",
    }
    shown = {row["data-id"]: text(row.select_one(".total")) for row in report.select("tbody tr")}
    assert shown == {id_: row["total"] or "-" for id_, row in exported(course).items()}
    marking, feedback = report.select("[data-id=moodle-2] a")
    assert shown["moodle-2"] == "7.75" and marking["href"].endswith("/student?id=moodle-2")
    assert "late cost 1.5" in text(page(course.root / feedback["href"]))
    assert [text(row).split(" Your")[0][:40] for row in report.select("#mistakes tr")[1:]] == [
        "1 counting: a sentence [method] Take the",
        "1 splitting: raises AttributeError",
        "1 splitting: raises SyntaxError",
    ]


def test_one_remark_on_many_students_stands_once():
    cards = [Scorecard(str(n), status=GRADED, marks={"a": 1}, remarks=["Late."]) for n in range(30)]
    assert [(title, len(students)) for title, students in concerns(cards)] == [("Late.", 30)]


def test_feedback_says_what_was_lost_why_and_where(word_course):
    with marker(word_course) as pat:
        pat.give("moodle-3", "nothing", comment=SCRIPT)
        pat.give("moodle-3", item="counting", typed=4, comment="Only the first task's slip")
        pat.give("moodle-4", "correct")
    run(word_course, "feedback")
    folder = word_course.own_path("feedback_pages")
    cy, di, ed = (page(folder / f"moodle-{number}.html") for number in (3, 4, 5))
    assert text(cy.select_one("#lost")).startswith("Splitting a text : 3 lost")
    assert cy.select_one("#splitting .marked").text.strip() == "small_letters = text.lowr()"
    assert ed.select_one("#splitting .marked").text.strip() == "small_letters = text.lower("
    assert "Why does the commonest word say so little?" in text(cy) and "**" not in text(cy)
    assert SCRIPT in cy.text and di.select_one(".answer math") and not cy("script") + di("script")

    nbgrader(word_course, "generate_feedback", "words")
    stock = page(word_course.folder("feedback", "moodle-3") / f"{LESSON}.html")
    for own in (cy, stock):
        assert "Does not answer the question (" in text(own)
        assert "in place of the grader's 0: Only the first task's slip" in text(own)
    assert (
        "text.lowr()"
        in (word_course.folder("autograded", "moodle-3") / f"{LESSON}.ipynb").read_text()
    )


def test_a_resolved_flag_is_gone_and_hidden_accuracy_is_explained():
    flag = "x accuracy [method]\n  You reach 99%. Its points wait for your instructor."
    result = TaskResult(
        points=3.6, max_points=6, status="flagged", messages=[flag], accuracy=0.99, dataset="scenes"
    )
    card = Scorecard("ann", report=Report(dataset="scenes", tasks={"nearest_neighbor": result}))
    card.judgements = {"nearest_neighbor": Judgement([], "", has_points=False)}
    assert "Flagged" in task_verdicts(shipped(), card)[0].as_text()
    card.marks = {"nearest_neighbor": 3.6}
    said = task_verdicts(shipped(), card)[0].as_text()
    assert "Flagged" not in said and "wait" not in said
    assert "model solution's bags of SIFT words" in said and "differs from your notebook's" in said
