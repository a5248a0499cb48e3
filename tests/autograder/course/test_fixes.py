"""Changing an assignment after its release, and after students have been graded."""

import nbformat
import pytest
from nbformat import v4

from autograder.course import batch
from autograder.course.layout import Course
from autograder.course.lesson_copies import copy_to_source, take_over_edits
from autograder.demo import answer_questions, nbgrader
from autograder.grading import jobs
from scenelab.errors import ScenelabError
from tests.helpers import (
    add_cells,
    append_to,
    collected,
    exported,
    hand_in,
    mark,
    replace_in,
    run,
    totals,
    zipped,
)
from tests.shipped import solution_files

CODE, LESSON = "student_code/words.py", "01_words.ipynb"
CAPITALS = """
from scenelab.checks.expect import expect
from scenelab.checks.roles import method

@method
def test_capitals(student):
    expect(student.commonest_word("The the THE cat cat") == "the", "Fold the capitals.")
"""


@pytest.fixture
def tasks_run(monkeypatch):
    seen = []

    def run_jobs(numbered, count, scheduler):
        for student, job in numbered:
            seen.extend((student, name) for name in job.task_ids)
            yield student, jobs.run_job(job)

    monkeypatch.setattr(batch, "run_jobs", run_jobs)
    return seen


@pytest.fixture
def graded(words, tasks_run):
    """ann is right. bo does not fold capitals when counting, which no check notices yet."""
    right = (words.content_folder / "reference/words.py").read_bytes()
    answer_questions(hand_in(words, "ann", {CODE: right}), "A generated answer.")
    hand_in(words, "bo", {CODE: right.replace(b"split_words(text))", b"text.split())")})
    run(words, "grade")
    mark(words, "ann", "01_words", q_stop_words=1.5, splitting=2)
    assert totals(words) == {"ann": 8.5, "bo": 8}
    tasks_run.clear()
    return words


def test_a_new_check_reruns_its_task_alone_and_says_whose_total_changed(graded, tasks_run):
    append_to(graded.content_folder / "hidden/test_counting.py", CAPITALS)
    assert set(totals(graded).values()) == {"not_graded"}
    said = run(graded, "grade")
    assert tasks_run == [("ann", "counting"), ("bo", "counting")]
    assert "bo: 8 -> 4.67 (-3.33): counting 5 -> 1.67" in said and "ann:" not in said
    assert totals(graded) == {"ann": 8.5, "bo": 4.67}
    run(graded, "feedback")
    assert "THE cat" not in (graded.own_path("feedback_pages") / "bo.html").read_text()


def test_edited_words_reach_students_and_markers_and_rerun_nothing(graded, tasks_run):
    replace_in(graded.content_folder / "reference/words.py", "There is no tie", "Ties never occur")
    replace_in(lesson := graded.content_folder / "notebooks" / LESSON, "Articles", "Conjunctions")
    replace_in(lesson, "# Counting words", "# Counting the words")
    assert totals(graded) == {"ann": 8.5, "bo": 8}
    with pytest.raises(ScenelabError, match="lacks your changes"):
        nbgrader(graded, "release_assignment", "words")
    nbgrader(graded, "generate_assignment", "words", "--force")
    assert "Ties never occur" in (graded.folder("release") / CODE).read_text()
    assert "No total changed" in run(graded, "grade") and not tasks_run
    assert "Conjunctions" in (graded.folder("autograded", "ann") / LESSON).read_text()
    assert totals(graded) == {"ann": 8.5, "bo": 8}  # bo's old heading is not an answer of his


def test_a_check_that_the_reference_fails_stops_grading_and_releasing(graded, tasks_run):
    append_to(graded.content_folder / "hidden/test_counting.py", CAPITALS.replace('"the"', '"The"'))
    said = run(graded, "grade", status=1)
    assert "hidden/test_counting.py" in said and "reference/words.py" in said and not tasks_run
    with pytest.raises(ScenelabError, match=r"hidden/test_counting\.py"):
        nbgrader(graded, "release_assignment", "words")


def test_a_graded_item_can_be_skipped_and_brought_back_with_its_marks(graded):
    replace_in(graded.settings_file, "skip = []", skip := 'skip = ["counting", "q_stop_words"]')
    nbgrader(graded, "generate_assignment", "words", "--force")
    assert "q_stop_words" not in (graded.folder("release") / LESSON).read_text()
    assert "bo: 8 -> 3 (-5): counting is skipped" in run(graded, "grade")
    assert totals(graded) == {"ann": 2, "bo": 3} and "counting" not in exported(graded)["bo"]
    replace_in(graded.settings_file, skip, "skip = []")
    nbgrader(graded, "generate_assignment", "words", "--force")
    run(graded, "grade")
    assert totals(graded) == {"ann": 8.5, "bo": 8}
    assert "takes no new task" in run(graded, "add-task", "late", status=1)


def test_a_notebook_may_be_edited_in_either_place_but_no_edit_is_lost(words):
    original, copy = words.content_folder / "notebooks" / LESSON, words.folder("source") / LESSON

    def bring_in_step():
        take_over_edits(course := Course(words.root, "words"))
        copy_to_source(course)

    for file, text in ((original, "First"), (copy, "Second"), (original, "Third")):
        add_cells(file, v4.new_markdown_cell(text))
        bring_in_step()
    for file in (original, copy):
        texts = [cell.source for cell in nbformat.read(file, 4).cells]
        assert [t for t in texts if t in ("First", "Second", "Third")] == [
            "First",
            "Second",
            "Third",
        ]
        add_cells(file, v4.new_markdown_cell(str(file)))
    with pytest.raises(ScenelabError, match="have been edited"):
        bring_in_step()
    assert all(str(file) in file.read_text() for file in (original, copy))


def test_work_for_another_assignment_waits_for_a_person(words):
    collected(words, {"ann.zip": zipped(solution_files())})
    run(words, "grade")
    assert totals(words) == {"ann": "needs_marking"} and "Is it another's?" in run(words, "export")
