"""Rubrics, overrides and their history, beside Formgrader's way of marking."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.marks import Conflict
from autograder.course.rubrics import Rubric, RubricItem
from autograder.demo import nbgrader
from scenelab.errors import ScenelabError
from tests.helpers import append_to, exported, mark, replace_in, run, totals
from tests.word_class import LESSON, QUESTION, RIGHT, USUAL, marker, resubmit

VAGUE = RubricItem(id="vague", text="Too vague", share=0.25)
ANN, BO, CY, DI = (f"moodle-{number}" for number in (1, 2, 3, 4))


def marks(course):
    return {id_: row[QUESTION] for id_, row in exported(course).items() if row[QUESTION]}


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6), st.floats(0, 100), st.data())
def test_another_item_never_raises_a_mark(shares, points, data):
    rubric = Rubric(items=[RubricItem(id=str(i), text="a", share=s) for i, s in enumerate(shares)])
    ids = data.draw(st.permutations([item.id for item in rubric.items]))
    scores = [rubric.score(ids[:count], points) for count in range(1, len(ids) + 1)]
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] <= scores[0] <= points


def test_a_changed_item_reaches_all_whose_points_it_decides(word_course):
    with marker(word_course) as pat:
        others = pat.rubric.items
        pat.set_items(*others, VAGUE)
        for student in (ANN, BO, CY):
            pat.give(student, "vague")
        pat.give(DI, "vague", typed=0.2)
        mark(word_course, BO, LESSON, **{QUESTION: 2})  # in Formgrader, afterwards
        resubmit(word_course, 3, answer="Another answer.")
        run(word_course, "grade")
        harsher = VAGUE.model_copy(update={"share": 0.5, "text": "Much too vague"})
        assert "follow it: 1. 2 with typed or waiting" in pat.set_items(*others, harsher)
        assert marks(word_course) == {ANN: "1", BO: "2", DI: "0.2", "moodle-5": "0"}
        pat.give(CY, "vague")  # confirmed
        assert marks(word_course)[CY] == "1"
        pat.set_items(*others)
        assert totals(word_course)[ANN] == "needs_marking"
        pat.set_items(*others, VAGUE)  # as undoing does
        assert totals(word_course)[ANN] == 9.5


def test_a_mark_is_refused_unless_its_marker_saw_what_is_there(word_course):
    with marker(word_course) as pat, marker(word_course, "Sam") as sam:
        seen = sam.sees(ANN)[1]
        pat.give(ANN, "correct")
        sam.give(ANN, "correct", seen=seen)  # the same mark again is no conflict
        with pytest.raises(Conflict):
            sam.give(ANN, "nothing", seen=seen)
        seen = sam.sees(BO)[1]
        resubmit(word_course, 2, answer="Another answer.")
        with pytest.raises(Conflict, match="This work is new"):
            sam.give(BO, "correct", seen=seen)
        run(word_course, "grade")
        with pytest.raises(Conflict, match="changed since it was shown"):
            sam.give(BO, "correct", seen=seen)
        with pytest.raises(ScenelabError, match="from 0 to 2"):
            sam.give(BO, typed=2.5)
    assert marks(word_course) == {ANN: "2", "moodle-5": "0"}


def test_undoing_a_confirmation_never_makes_an_old_mark_count(word_course):
    with marker(word_course) as pat:
        pat.give(ANN, "correct")
        resubmit(word_course, 1, answer="Another answer.")
        run(word_course, "grade")
        pat.give(ANN, "correct", comment="Hm.", waits=True)
        for is_graded_again in (False, True):
            assert totals(word_course)[ANN] == "needs_marking"
            pat.give(ANN, "correct")
            assert totals(word_course)[ANN] == 10
            if is_graded_again:
                run(word_course, "grade", ANN, "--force")
            pat.give(ANN, "correct", waits=True)
        assert totals(word_course)[ANN] == "needs_marking"


def test_rescaled_marks_keep_their_reasons(word_course):
    with marker(word_course) as pat:
        pat.set_items(VAGUE)
        pat.give(ANN, "vague")
        pat.give(ANN, item="splitting", typed=2, comment="Unreadable names")
    replace_in(word_course.settings_file, f"{QUESTION} = 2", f"{QUESTION} = 4")
    replace_in(word_course.settings_file, "splitting = 3", "splitting = 6")
    nbgrader(word_course, "generate_assignment", "words", "--force")
    run(word_course, "rescale")
    run(word_course, "grade", ANN)
    run(word_course, "feedback")
    page = (word_course.root / "feedback_pages-words/moodle-1.html").read_text()
    assert "Total: 12 of 15" in page and "Unreadable names" in page
    assert 'Too vague <span class="bad">(&minus;1)' in page
    assert "2 -> 4  by" in run(word_course, "history", ANN)


def test_a_question_comes_with_its_assignments_items(word_course):
    guide = word_course.content_folder / "reference/words.toml"
    append_to(guide, f'[{QUESTION}]\ndeductions = [{{ share = 2, text = "No example" }}]\n')
    assert "share: Input should be less than or equal to 1" in run(word_course, "grade", status=1)
    replace_in(guide, "share = 2", "share = 0.5")
    with marker(word_course := type(word_course)(word_course.root, "words")) as pat:
        assert [(item.text[:7], item.share) for item in pat.rubric.items] == [
            ("Correct", 0),
            ("No exam", 0.5),
            ("Does no", 1),
        ]


def test_the_history_has_every_change_whoever_made_it(word_course):
    with marker(word_course) as pat:
        pat.give(BO, "correct", comment="Good\n\x1b[2J")
        pat.give(BO, item="counting", typed=4, comment="One slip only")
    mark(word_course, BO, LESSON, **{QUESTION: 1.5})
    resubmit(word_course, 2, RIGHT, USUAL.upper())
    run(word_course, "grade")
    mark(word_course, BO, LESSON, counting=None)
    with word_course.gradebook() as gradebook:
        gradebook.find_comment(QUESTION, LESSON, "words", BO).manual_comment = "Fair"
        gradebook.db.commit()
        grade = gradebook.find_grade("splitting", LESSON, "words", BO)
        gradebook.db.query(type(grade)).filter_by(id=grade.id).update({"manual_score": 1})
        gradebook.db.commit()
    lines = run(word_course, "history", "bo kim").splitlines()
    assert all(" UTC  moodle-2  " in line for line in lines[:-1])
    expected = [
        (f"{QUESTION}: none -> 2", "by Pat: Correct; Comment: Good ?[2J"),
        ("counting: 0 -> 4", "by Pat: Typed 4; Comment: One slip only"),
        (f"{QUESTION}: 2 -> 1.5", "in Formgrader"),
        ("counting: 4 -> 4", "confirmed in Formgrader"),
        (f"{QUESTION}: 1.5 -> 1.5", "Comment: Fair"),
        ("splitting: 3 -> 1", "where no history is kept"),
    ]
    assert "none -> 0  by the grader: graded" in "".join(lines[:2])
    for line, parts in zip(lines[2:], expected, strict=True):
        assert all(part in line for part in parts), line
    assert "moodle-5" in run(word_course, "history")
    assert "no submission from 'zoe'" in run(word_course, "history", "zoe", status=1)


def test_explain_shows_each_check_and_changes_nothing(word_course):
    before = run(word_course, "history")
    said = " ".join(run(word_course, "explain", "Bo Kim", "counting").split())
    assert "FAILED: a sentence (public, method)" in said and "random words (hidden" in said
    assert "Input 'a rose is a rose is a' Expected 'a' Actual 'rose' Printed counted" in said
    assert said.endswith("The grader recorded the same points.")
    said = run(word_course, "explain", CY, "splitting")
    assert "Traceback" in said and "small_letters = text.lowr()" in said
    assert run(word_course, "history") == before
    assert "written question" in run(word_course, "explain", CY, QUESTION, status=1)
