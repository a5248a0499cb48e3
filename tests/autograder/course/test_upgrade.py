"""Courses that scenelab 0.1.0 and 0.2.0 made, graded and marked, with generated submissions."""

import tarfile
import zipfile
from pathlib import Path

import pytest

from autograder.course import upgrade
from autograder.course.layout import Course
from autograder.course.records import Result
from autograder.course.scorecards import read_scorecards
from autograder.demo import nbgrader
from tests.helpers import FIRST, collected, exported, read_csv, run, totals, zipped
from tests.shipped import ASSIGNMENT, solution_files


def unpacked(folder, number):
    fixture = Path(__file__).parents[2] / "fixtures" / f"course_format_{number}.tar.xz"
    with tarfile.open(fixture) as archive:
        archive.extractall(folder, filter="data")
    return Course(folder / "vision")


@pytest.fixture
def old(tmp_path, sandbox):
    return unpacked(tmp_path, 1)


@pytest.mark.usefixtures("remembered_grading")
@pytest.mark.slow
def test_it_exports_the_same_and_takes_a_new_student(old):
    before = read_csv(old.root / "exported_by_0.1.0.csv", "student_id")
    comments = {
        s: f"Generated comment for {s}." for s in ("canvas-11", "canvas-12", "canvas-14", "gus")
    }

    def assert_the_same():
        rows = exported(old)
        assert {student: rows[student] for student in before} == before
        assert {
            s.id: said.comment
            for s in read_scorecards(old)
            if (said := s.judgements.get(FIRST)) and said.comment
        } == comments

    assert_the_same()
    run(old, "feedback")
    assert comments["gus"] in (old.root / "feedback_pages/gus.html").read_text()

    # The new student worked in the old release, and goes through its __init__.py.
    code = solution_files()["student_code/tiny_images.py"].replace(
        b"    predicted = []", b"    from student_code import get_tiny_images\n    predicted = []"
    )
    package = (old.folder("release") / "student_code/__init__.py").read_bytes()
    work = {"student_code/__init__.py": package, "student_code/tiny_images.py": code}
    collected(old, {"new_16_900_hw.zip": zipped(work)})
    assert "Graded 1; 7 unchanged" in run(old, "grade")
    assert_the_same()
    assert totals(old)["canvas-16"] == 11

    assert "your" not in nbgrader(old, "generate_assignment", ASSIGNMENT, "--force").lower()
    assert not (old.folder("release") / "scenelab/submission.py").exists()
    run(old, "grade")
    assert_the_same()
    said = run(old, "grade", "fay-ng~2", "--force")  # whose faulty code is now scored by roles
    assert f"fay-ng~2: {before['fay-ng~2']['total']} -> {totals(old)['fay-ng~2']:g} (" in said


@pytest.mark.parametrize("number", [1, 2])
def test_an_upgrade_that_is_cut_short_loses_nothing(tmp_path, monkeypatch, number):
    course = unpacked(tmp_path, number)
    before = read_csv(course.root / f"exported_by_0.{number}.0.csv", "student_id")
    stored = {f"results/{f.name}": f.read_bytes() for f in course.root.glob("results/*.json")}
    write, written = Result.write, []

    def write_twice(result, file):
        if len(written) == 2:
            raise OSError("The disk is full.")
        written.append(write(result, file))

    with monkeypatch.context() as patch:
        patch.setattr(Result, "write", write_twice)
        assert "disk is full" in run(course, "export", status=1)
    assert not course.content_folder.exists()
    assert exported(course) == before
    with zipfile.ZipFile(course.root / upgrade.BACKUP) as backup:
        assert {name: backup.read(name) for name in stored} == stored
        assert "gradebook.db" in backup.namelist()


def test_the_edits_of_a_0_2_course_stay_its_own(tmp_path, sandbox):
    course = unpacked(tmp_path, 2)
    nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")
    assert "Why 16 pixels?" in (course.folder("release") / "01_tiny_images.ipynb").read_text()
    assert "Shrink each" in (course.folder("release") / "student_code/tiny_images.py").read_text()
    assert "Graded 0; 3 unchanged" in run(course, "grade")
    assert exported(course) == read_csv(course.root / "exported_by_0.2.0.csv", "student_id")
    course.content_folder.rename(tmp_path / "moved")
    assert "Restore it" in run(course, "export", status=1)


@pytest.mark.usefixtures("remembered_grading")
def test_its_ids_and_marks_still_belong_to_the_same_work(old):
    with (old.folder("submitted", "canvas-12") / "student_code/tiny_images.py").open("a") as file:
        file.write("# changed\n")
    assert "fay-ng~2: This replaces" in collected(old, {"fay-ng.zip": zipped(solution_files())})
    run(old, "grade", "canvas-12")
    row = exported(old)["canvas-12"]
    assert (row["status"], row["nearest_neighbor"]) == ("needs_marking", "") and row[FIRST]
