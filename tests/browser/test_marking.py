"""`scenelab course mark`, as markers use it."""

import re

import pytest

from scenelab.datasets import load_dataset
from scenelab.results import ResultsPage
from tests.helpers import exported, run, totals
from tests.word_class import QUESTION, SCRIPT, marker, marking_server

pytestmark = pytest.mark.slow


@pytest.fixture
def server(word_course):
    with marking_server(word_course) as running:
        yield running


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    return expect


def sign_in(page, server, name):
    page.goto(server.link)
    assert "token" not in page.url
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def open_answer(page, server, student):
    page.goto(f"{server.base}student?id={student}")
    page.get_by_role("link", name="Stop words").click()
    page.wait_for_selector("#items button")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_function("() => document.getElementById('saving').textContent != 'Saving'")


def add_item(page, text, lost):
    press(page, "a")
    page.keyboard.type(text)
    press(page, "Tab", *lost, "Enter")


def marks(course):
    return [row[QUESTION] for row in exported(course).values()]


def test_marking_by_keyboard_with_a_group_a_changed_item_and_undo(
    page, server, word_course, expect
):
    sign_in(page, server, "Pat")
    page.get_by_role("link", name="Stop words").click()
    expect(page.locator("#left")).to_have_text("4 of 5 left")
    expect(page.locator("main")).to_contain_text("Why does the commonest word say so little?")
    expect(page.locator("#model")).to_be_visible()
    add_item(page, "Gives no example", "0.5")
    press(page, "1", "3", "c")  # a deduction takes the place of Correct
    page.keyboard.type("Name 1 or 2.")
    press(page, "Escape", "g")
    expect(page.locator("#alike ins").last).to_have_text(re.compile("almost|nearly"))
    press(page, "m", "n")
    expect(page.locator("#answer")).to_contain_text("Di Fox")
    press(page, "1", "n")
    expect(page.locator("#notice")).to_have_text("Every answer to this question is marked.")
    assert marks(word_course) == ["1.5", "1.5", "1.5", "2", "0"]

    page.get_by_text("Add or change rubric items").click()
    page.locator("#edits textarea").last.fill("Lacks an example")
    press(page, "Tab")
    page.locator("#edits input").last.fill("1.25")
    press(page, "Escape")
    expect(page.locator("#notice")).to_contain_text("Marks that follow it: 3")
    assert marks(word_course) == ["0.75", "0.75", "0.75", "2", "0"]
    run(word_course, "feedback")
    feedback = (word_course.own_path("feedback_pages") / "moodle-2.html").read_text()
    assert "Lacks an example" in feedback and "Name 1 or 2." in feedback

    press(page, "u")
    assert marks(word_course) == ["1.5", "1.5", "1.5", "2", "0"]
    press(page, "u", "u", "u")
    assert sorted(marks(word_course)) == ["", "", "", "0", "1.5"]
    press(page, "p")
    page.keyboard.type("0,7")
    press(page, "Enter")
    expect(page.locator("#score")).to_have_text("0.7 / 2 (typed)")
    page.get_by_label("Hide names").check()
    expect(page.locator("#answer h2")).to_contain_text("Student ")


def test_two_markers_get_other_answers_and_never_overwrite_unseen(
    page, server, word_course, expect
):
    other = page.context.browser.new_context().new_page()
    for own, name in ((page, "Pat"), (other, "Sam")):
        sign_in(own, server, name)
        own.get_by_role("link", name="Stop words").click()
        own.wait_for_selector("#items button")
    assert page.url != other.url

    open_answer(page, server, "moodle-4")
    other.route("**/answer?*brief=1*", lambda route: route.abort())  # so that no news gets through
    open_answer(other, server, "moodle-4")
    expect(other.locator("#remark")).to_have_text("Pat has this answer open too.")
    press(page, "1")
    other.get_by_label("Comment").fill("Off the point.")
    expect(other.locator("#notice")).to_contain_text("Not saved.")
    other.keyboard.type(" Unclear.")  # which still goes into the comment
    expect(other.get_by_label("Comment")).to_have_value("Off the point. Unclear.")
    expect(other.locator("#changed")).to_contain_text("by Pat")
    assert totals(word_course)["moodle-4"] == 10

    other.unroute_all()
    press(other, "Escape")
    other.get_by_role("button", name="Does not answer").click()
    expect(page.locator("#notice")).to_contain_text("Someone else has changed")
    expect(page.locator("#score")).to_have_text("0 / 2")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#notice")).to_contain_text("Not saved.")
    last = run(word_course, "history", "di").splitlines()[-1]
    assert "2 -> 0  by Sam" in last and "Off the point. Unclear." in last


def test_an_override_needs_a_reason_and_all_text_stays_text(page, server, word_course, expect):
    word_course.own_path("roster.csv").write_text(f"id;name\nmoodle-4;{SCRIPT}\n")
    elsewhere = []
    page.on(
        "request", lambda r: r.url.startswith((server.base, "file:")) or elsewhere.append(r.url)
    )

    def expect_only_text():
        expect(page.locator("body")).to_contain_text(SCRIPT)
        assert page.title() != "ran" and not page.locator("img[src=x]").count()

    sign_in(page, server, SCRIPT)
    expect_only_text()
    open_answer(page, server, "moodle-4")
    page.get_by_label("Comment").fill(SCRIPT)
    press(page, "Escape")
    add_item(page, SCRIPT, "1")
    press(page, "3")
    expect(page.locator("#answer math")).to_be_visible()
    expect_only_text()

    page.locator("#answer h2 a").click()
    task = page.locator("#counting")
    expect(task.locator(".code .k").first).to_have_text("def")
    task.get_by_label("Points").fill("3,5")
    task.get_by_role("button", name="Override").click()
    assert totals(word_course)["moodle-4"] == 9
    task.get_by_label("Reason").fill(f"Copied. {SCRIPT}")
    task.get_by_role("button", name="Override").click()
    expect(page.locator("#history")).to_contain_text("counting: 5 -> 3.5")
    expect_only_text()
    for command in ("feedback", "report"):
        run(word_course, command)
    page.goto(word_course.own_path("report.html").as_uri())
    expect_only_text()
    for _ in range(2):
        page.get_by_role("button", name="Total").click()
    first = page.locator("#students tbody tr").first
    expect(first.locator(".total")).to_have_text("7.5")
    first.get_by_role("link", name="feedback").click()
    expect(page.locator("#counting")).to_contain_text("in place of the grader's 5: Copied.")
    expect_only_text()
    page.goto(word_course.own_path("report.html").as_uri())
    page.locator("[data-id=moodle-4]").get_by_role("link", name="marking").click()
    task.get_by_role("button", name="Remove the override").click()
    expect(task.locator("header")).to_contain_text("5 / 5")
    assert elsewhere == []


def test_nothing_is_lost_when_the_server_is_killed(page, server, word_course, expect):
    sign_in(page, server, "Pat")
    open_answer(page, server, "moodle-4")
    press(page, "2")
    server.kill()
    server.wait()
    assert totals(word_course)["moodle-4"] == 8
    page.keyboard.press("1")
    page.get_by_label("Comment").fill("Typed while it was away.")
    expect(page.locator("#notice")).to_contain_text("The server does not answer.")
    with marking_server(word_course):
        page.keyboard.press("Escape")
        expect(page.locator("#saving")).to_have_text("Saved")
        with marker(word_course) as sam:
            saved = sam.sees("moodle-4")[0]
        assert (saved.items, saved.comment) == (("correct",), "Typed while it was away.")
        press(page, "u", "u")
        assert totals(word_course)["moodle-4"] == 8


def test_no_page_scrolls_sideways_on_a_phone(page, server, word_course):
    for command in ("feedback", "report", "similar"):
        run(word_course, command)
    files = ("report.html", "similar.html", "feedback_pages")
    report, similar, pages = map(word_course.own_path, files)
    data, results = load_dataset("practice"), word_course.root / "results.html"
    ResultsPage("One class for all", data, data.classes[:1] * len(data.test_labels)).save(results)
    page.goto(results.as_uri())
    cells = [row.get_by_role("cell").all_inner_texts() for row in page.get_by_role("row").all()[1:]]
    assert cells == [["100", *[""] * (len(data.classes) - 1)]] * len(data.classes)
    addresses = [file.as_uri() for file in (results, report, similar, pages / "moodle-5.html")]
    addresses += [
        server.base + path
        for path in ("", "student?id=moodle-3", "code?id=moodle-3", f"question?item={QUESTION}")
    ]
    page.set_viewport_size({"width": 390, "height": 800})
    sign_in(page, server, "Pat")
    for address in addresses:
        page.goto(address, wait_until="networkidle")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
