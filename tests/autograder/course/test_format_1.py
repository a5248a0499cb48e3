"""A course that scenelab 0.1.0 made, graded and marked. Its submissions are generated."""

import tarfile
from pathlib import Path

import pytest

from autograder.catalogue import solution_files
from autograder.course.layout import ASSIGNMENT, Course
from autograder.course.standings import read_standings
from autograder.demo import nbgrader
from tests.helpers import FIRST, collected, exported, read_csv, run, totals, zipped

FIXTURE = Path(__file__).parents[2] / "fixtures" / "course_format_1.tar.xz"


@pytest.fixture
def old(tmp_path, sandbox):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "vision")


@pytest.mark.usefixtures("remembered_grading")
def test_it_exports_the_same_and_takes_a_new_student(old):
    before = read_csv(old.root / "exported_by_0.1.0.csv", "student_id")
    comments = {
        s: f"Generated comment for {s}." for s in ("canvas-11", "canvas-12", "canvas-14", "gus")
    }

    def assert_the_same():
        rows = exported(old)
        assert {student: rows[student] for student in before} == before
        assert {
            s.id: text for s in read_standings(old) if (text := s.comments.get(FIRST))
        } == comments

    assert_the_same()
    run(old, "feedback")
    assert comments["gus"] in (old.root / "feedback_pages/gus.html").read_text()

    assert "your" not in nbgrader(old, "generate_assignment", ASSIGNMENT, "--force").lower()
    assert not (old.folder("release") / "scenelab/submission.py").exists()
    collected(old, {"new_16_900_hw.zip": zipped(solution_files())})
    assert "Graded 8; 0 unchanged" in run(old, "grade")
    for student in ("canvas-12", "fay-ng~2"):  # whose faulty code is now scored by roles
        before[student] |= {
            name: exported(old)[student][name]
            for name in ("tiny_images", "nearest_neighbor", "total")
        }
    assert_the_same()
    assert totals(old)["canvas-16"] == 11 and totals(old)["canvas-12"] == 14


@pytest.mark.usefixtures("remembered_grading")
def test_its_ids_and_marks_still_belong_to_the_same_work(old):
    with (old.folder("submitted", "canvas-12") / "student_code/tiny_images.py").open("a") as file:
        file.write("# changed\n")
    assert "fay-ng~2: This replaces" in collected(old, {"fay-ng.zip": zipped(solution_files())})
    run(old, "grade", "canvas-12")
    row = exported(old)["canvas-12"]
    assert (row["status"], row["nearest_neighbor"]) == ("needs_marking", "") and row[FIRST]
