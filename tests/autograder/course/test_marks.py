"""A mark belongs to what it judged, and lateness to the latest upload."""

import json
from datetime import datetime

import pytest
from nbformat import v4
from nbgrader.apps.api import NbGraderAPI

from autograder.course.layout import Course
from autograder.course.scorecards import read_scorecards
from autograder.demo import nbgrader
from autograder.times import parse_time
from tests.helpers import (
    FIRST,
    NOTEBOOK,
    SECOND,
    add_config,
    collected,
    exported,
    hand_in,
    mark,
    notebook_with,
    replace_in,
    run,
    totals,
    with_entries,
    zipped,
)
from tests.shipped import ASSIGNMENT, solution_files

pytestmark = pytest.mark.usefixtures("remembered_grading")

ANSWERS = {FIRST: "One.", SECOND: "Two."}
PLUGIN = """
from nbgrader.plugins import LateSubmissionPlugin

class PointADay(LateSubmissionPlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late // 86400 + 1
"""


def set_due_date(course):
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(ASSIGNMENT, duedate=datetime(2027, 3, 1, 17))


def test_an_override_waits_when_the_code_changes(course):
    hand_in(course, "ann", with_entries("k_ignored") | notebook_with(course, ANSWERS))
    run(course, "grade")
    mark(course, "ann", nearest_neighbor=6, **{FIRST: 2, SECOND: 1})
    hand_in(
        course, "ann", with_entries("k_ignored") | notebook_with(course, ANSWERS | {SECOND: "2"})
    )
    run(course, "grade")
    assert totals(course, "--code-only") == {"ann": 11}
    assert f"{SECOND}: the answer changed" in run(course, "export")
    mark(course, "ann", **{SECOND: None})

    hand_in(course, "ann", notebook_with(course, ANSWERS | {SECOND: "2"}))  # with the stubs again
    run(course, "grade")
    assert "nearest_neighbor: the code changed after you marked it" in run(course, "export")
    assert totals(course) == totals(course, "--code-only") == {"ann": "needs_marking"}
    mark(course, "ann", nearest_neighbor=0)
    assert totals(course) == {"ann": 3}


def test_a_mark_waits_when_the_document_behind_it_changes(course):
    hand_in(course, "ann", notebook_with(course, {FIRST: "See the PDF."}) | {"a.pdf": b"one"})
    run(course, "grade")
    mark(course, "ann", **{FIRST: 2, SECOND: 1})
    (course.folder("submitted", "ann") / "a.pdf").write_bytes(b"two")
    run(course, "grade")
    assert totals(course) == {"ann": "needs_marking"}


def test_a_mark_waits_when_an_added_code_cell_changes(course):
    for text, total in (("one", 3), ("two", "needs_marking")):
        hand_in(course, "ann", notebook_with(course, ANSWERS, [v4.new_code_cell(f"# {text}")]))
        run(course, "grade")
        if text == "one":
            mark(course, "ann", **{FIRST: 2, SECOND: 1})
        assert totals(course) == {"ann": total}


def test_marks_wait_when_the_points_change_and_can_be_scaled(course):
    for student in ("ann", "bo"):
        hand_in(course, student, solution_files() | notebook_with(course, ANSWERS))
    run(course, "grade")
    for student in ("ann", "bo"):
        mark(course, student, nearest_neighbor=6, **{FIRST: 1, SECOND: 2})
    replace_in(course.root / "scenelab.toml", "nearest_neighbor = 6", "nearest_neighbor = 3")
    replace_in(course.root / "scenelab.toml", f"{FIRST} = 2", f"{FIRST} = 8")
    assert "generate_assignment" in run(course, "grade", status=1)
    assert "4 marks wait" in nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")
    mark(course, "bo", **{FIRST: 1.5})  # on the new scale already
    run(course, "grade")
    mark(course, "bo", nearest_neighbor=None)
    said = run(course, "export")
    assert "you marked it out of 6, and it is now out of 3" in said and "6 is above its 3" in said
    assert set(totals(course).values()) == {"needs_marking"}
    assert "Scaled 2 marks" in run(course, "rescale")
    mark(course, "bo", nearest_neighbor=3)
    assert totals(course) == {"ann": 5 + 3 + 4 + 2, "bo": 5 + 3 + 1.5 + 2}


def test_looking_at_a_submission_changes_nothing(course):
    folder = hand_in(course, "ann", solution_files() | notebook_with(course, ANSWERS))
    run(course, "grade")
    mark(course, "ann", tiny_images=4, **{FIRST: 2, SECOND: 1})
    notebook = json.loads((file := folder / f"{NOTEBOOK}.ipynb").read_bytes())
    notebook["metadata"]["language_info"]["version"] = "3.99"
    for number, cell in enumerate(notebook["cells"]):
        cell["id"], cell["metadata"]["trusted"] = f"new-{number}", True
    notebook["cells"].append({"cell_type": "code", "source": [], "metadata": {}, "outputs": []})
    file.write_text(json.dumps(notebook, sort_keys=True))
    (folder / ".ipynb_checkpoints").mkdir()
    (folder / ".ipynb_checkpoints" / file.name).write_text("{}")
    assert totals(course) == {"ann": 13}
    run(course, "grade")
    assert totals(course) == {"ann": 13}


def test_lateness_follows_the_latest_upload(course):
    (course.root / "late.py").write_text(PLUGIN)
    add_config(course, 'c.AssignLatePenalties.plugin_class = "late.PointADay"')
    set_due_date(course)

    def total_after(name, note=b""):
        work = solution_files() | {"timestamp.txt": b"2000-01-01 00:00 UTC", "note.json": note}
        collected(course, {name: zipped(work)})
        run(course, "grade")
        return totals(course)["canvas-1"]

    assert total_after("ann_LATE_1_500_hw.zip") == "needs_marking"  # by how many days?
    course = Course(course.root)
    formgrader = NbGraderAPI(course.coursedir, config=course.config)
    assert formgrader.get_autograded_students(ASSIGNMENT) == {"canvas-1"}
    assert total_after("ann_1_500_hw.zip") == 11
    (course.folder("submitted", "canvas-1") / "timestamp.txt").write_text("2027-03-04 19:00 +01:00")
    assert totals(course) == {"canvas-1": 7}
    assert formgrader.get_autograded_students(ASSIGNMENT) == {"canvas-1"}
    assert total_after("ann_LATE_1_600_hw.zip", b"2") == "needs_marking"
    assert read_scorecards(course)[0].running_total == 7  # it came no earlier than the last
    assert total_after("ann_1_800_hw.zip", b"3") == 11


def test_code_only_takes_off_only_the_penalty_on_code(course):
    (course.root / "half.py").write_text(
        PLUGIN.replace("total_seconds_late // 86400 + 1", "score / 2")
    )
    add_config(course, 'c.AssignLatePenalties.plugin_class = "half.PointADay"')
    nbgrader(course, "db", "assignment", "add", ASSIGNMENT, "--duedate=2027-03-01 17:00 +01:00")
    work = solution_files() | notebook_with(course, ANSWERS)
    hand_in(course, "ann", work | {"timestamp.txt": b"2027-03-01 16:30:00.5 UTC"})
    run(course, "grade")
    mark(course, "ann", **{FIRST: 2, SECOND: 2})
    assert (totals(course), totals(course, "--code-only")) == ({"ann": 7.5}, {"ann": 5.5})
    with course.gradebook() as gradebook:
        assert gradebook.find_submission(ASSIGNMENT, "ann").late_submission_penalty == 7.5


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2027-03-01 16:00",
            "2027-03-01 16:00:00.0 UTC",
            "2027-03-01T16:00Z",
            "2027-03-01 4:00 PM",
        ),
        *("2027-03-01 17:00 +01:00", "2027-03-01 17:00 +0100", "2027-03-01T11:00 -0500"),
        *("2027-03-01 17:00 Europe/Berlin", "2027-03-01 17:00 UTC+1", "2027-03-01 08:00 PST"),
    ],
)
def test_a_time_is_read_as_it_was_meant(text):
    assert parse_time(text, "America/Los_Angeles") == datetime(2027, 3, 1, 16)


def test_an_unknown_zone_is_never_taken_for_utc():
    with pytest.raises(ValueError, match="XYZ"):
        parse_time("2027-03-01 17:00 XYZ")


def test_a_removed_student_stays_removed(course):
    download = {"ann.zip": zipped(solution_files()), "bo.zip": zipped(solution_files())}
    collected(course, download)
    run(course, "grade")
    nbgrader(course, "db", "student", "remove", "bo", "--force")
    for said in (collected(course, download), run(course, "grade")):
        assert "nbgrader db student add bo" in said
    assert totals(course) == {"ann": 11}
    with course.gradebook() as gradebook:
        gradebook.add_student("bo")
    run(course, "grade")
    assert totals(course) == {"ann": 11, "bo": 11}


def test_one_damaged_file_concerns_one_student(course):
    download = {f"{name}.zip": zipped(solution_files()) for name in ("ann", "bo", "cy", "di")}
    collected(course, download)
    run(course, "grade")
    stamp = course.folder("submitted", "cy") / "timestamp.txt"
    damaged = [course.result_file("ann"), course.origin_file("bo"), stamp]
    for file in damaged:
        file.write_text("")
    for said in (run(course, "export"), run(course, "grade", status=1)):
        assert all(str(file) in said for file in damaged)
    assert totals(course) == {"ann": 11, "bo": "not_graded", "cy": "not_graded", "di": 11}
    stamp.unlink()
    collected(course, download)
    run(course, "grade")
    assert {row["total"] for row in exported(course).values()} == {"11"}

    (course.root / "secret_seed").write_bytes(b"\xff\xfe1\x002\x00")
    assert "secret_seed is missing, empty or not UTF-8" in run(course, "grade", status=1)
