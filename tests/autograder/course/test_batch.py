"""`scenelab course grade`: regrading, penalties, and surviving interruptions."""

import json
import shutil
import subprocess
import sys
from datetime import datetime

import pytest

from autograder.course.layout import Course
from autograder.course.scorecards import read_scorecards
from autograder.demo import answer_questions
from benchmarks.generated_class import write_class
from tests.helpers import (
    NOTEBOOK,
    exported,
    hand_in,
    need_library,
    new_course,
    read_csv,
    run,
    wait_for,
    with_entries,
)
from tests.shipped import ASSIGNMENT, solution_files

GRADE = [sys.executable, "-P", "-m", "scenelab", "course", "grade"]
CLASS_SIZE = 6


def results(course):
    return list(course.root.glob("results/[!.]*.json"))


@pytest.mark.usefixtures("remembered_grading")
def test_regrading_keeps_manual_work_and_never_shows_an_old_score(course, monkeypatch):
    answer_questions(hand_in(course, "ann", with_entries("k_ignored")), "<b>Because</b>")
    hand_in(course, "bob", {})
    assert "Graded 2; 0 unchanged" in run(course, "grade")
    assert "Graded 0; 2 unchanged" in run(course, "grade")
    rows = exported(course)
    assert [(r["status"], r["total"]) for r in rows.values()] == [
        ("needs_marking", ""),
        ("graded", "0"),
    ]

    with course.gradebook() as gradebook:
        gradebook.add_student("cy", last_name="=cmd()")
        for name in ("q_tiny_invariance", "q_choosing_k"):
            grade = gradebook.find_grade(name, NOTEBOOK, ASSIGNMENT, "ann")
            grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 1.5, 0.25, False
            gradebook.find_comment(name, NOTEBOOK, ASSIGNMENT, "ann").manual_comment = "Well put"
        gradebook.db.commit()
    (course.folder("submitted", "ann") / "student_code/tiny_images.py").write_bytes(
        solution_files()["student_code/tiny_images.py"]
    )
    assert exported(course)["ann"]["status"] == "not_graded"
    assert "Graded 1; 1 unchanged" in run(course, "grade")
    rows = exported(course)
    assert rows["ann"]["total"] == "14.5"
    assert [rows["cy"][key] for key in ("name", "status", "total")] == [
        "'=cmd()",
        "not_submitted",
        "",
    ]
    run(course, "feedback")
    page = (course.root / "feedback_pages/ann.html").read_text()
    assert "Well put" in page and "<b>Because</b>" in page

    answer_questions(course.folder("submitted", "ann"), "Second thoughts")
    run(course, "grade")
    (ann, *_) = read_scorecards(course)
    assert ann.status == "needs_marking" and "changed after you marked it" in ann.attention[0]
    with course.gradebook() as gradebook:
        for grade in gradebook.find_submission_notebook(NOTEBOOK, ASSIGNMENT, "ann").grades:
            grade.needs_manual_grade = False  # as formgrader's Resolve does
        gradebook.db.commit()
    assert read_scorecards(course)[0].total == 14.5

    file = course.root / "scenelab.toml"
    file.write_text(file.read_text().replace('data = "practice"', 'data = "gone"'))
    assert read_scorecards(Course(course.root))[0].status == "not_graded"
    assert "2 could not be graded" in run(course, "grade", status=1)
    assert [exported(course)["ann"][key] for key in ("status", "total")] == ["not_graded", ""]


@pytest.mark.usefixtures("remembered_grading")
def test_late_penalties(course):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(ASSIGNMENT, duedate=datetime(2030, 1, 2))
    for name, time_ in (("early", b"00:30 +01:00"), ("late", b"00:00:01.5 UTC")):
        hand_in(course, name, solution_files() | {"timestamp.txt": b"2030-01-02 " + time_})
    run(course, "grade")
    assert [(r["total"], r["late"]) for r in exported(course).values()] == [
        ("11", ""),
        ("0", "late"),
    ]
    with course.gradebook() as gradebook:
        gradebook.grant_extension(ASSIGNMENT, "late", days=2)
    assert exported(course)["late"]["total"] == "11"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, sandbox):
    """A collected class, and the grades that it gets when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("class")
    course = new_course(folder / "graded")
    download, sheet = write_class(course, folder, CLASS_SIZE)
    run(course, "collect", download)
    shutil.copytree(course.root, folder / "collected")
    run(course, "grade")
    return folder / "collected", exported(course, "--code-only"), course, sheet


@pytest.mark.slow
def test_from_a_canvas_zip_to_the_import_sheet(undisturbed):
    _, grades, course, sheet = undisturbed
    assert "not_submitted" in run(course, "export", sheet, "--code-only")
    filled = read_csv(sheet.with_name("gradebook-filled.csv"), "ID")
    totals = [round(float(row["total"]) * 100 / 11, 2) for row in grades.values()]
    assert [float(row["scenelab (77)"]) for row in filled.values()] == [100, *totals]
    assert len(totals) == CLASS_SIZE and len(set(totals)) > 1


@pytest.mark.slow
def test_a_killed_run_resumes(undisturbed, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    course = Course(shutil.copytree(undisturbed[0], tmp_path / "course"))

    def count_finished():
        """The markers' folder is written last, a moment after the result."""
        return sum(course.folder("autograded", file.stem).is_dir() for file in results(course))

    with subprocess.Popen(GRADE, cwd=course.root) as grader:
        wait_for(count_finished)
        grader.kill()
    done = count_finished()
    assert 0 < done < CLASS_SIZE
    assert f"Graded {CLASS_SIZE - done}; {done} unchanged" in run(course, "grade")
    assert exported(course, "--code-only") == undisturbed[1]


@pytest.mark.slow
def test_losing_a_dask_worker_loses_no_result(undisturbed, tmp_path):
    need_library("distributed")
    from distributed import Client, LocalCluster

    course = Course(shutil.copytree(undisturbed[0], tmp_path / "course"))
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        command = [
            sys.executable,
            "-P",
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
        ]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command, cwd=tmp_path) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            with subprocess.Popen(
                [*GRADE, "--scheduler", cluster.scheduler_address], cwd=course.root
            ) as grader:
                wait_for(lambda: results(course) and all(client.processing().values()))
                workers[0].kill()
            assert grader.returncode == 0 and len(client.nthreads()) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert exported(course, "--code-only") == undisturbed[1]
    assert all(json.loads(file.read_text())["format"] == 3 for file in results(course))
