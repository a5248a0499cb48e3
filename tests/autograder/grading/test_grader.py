import json
import shutil
from pathlib import Path

import pytest

from autograder.assignment.settings import PassMark
from autograder.grading.grader import Grader
from autograder.grading.hidden_images import load_hidden_images
from scenelab.datasets import Dataset, load_dataset
from scenelab.workspace.files import write_files
from tests.helpers import SEED, appended, scenelab, with_entries
from tests.shipped import NOTEBOOKS, SHIPPED, STUBS, shipped, solution_files, tasks_in

PRACTICE = shipped(data="practice", require_sandbox=False)
CLASSIC = tasks_in(NOTEBOOKS[:3])


def grade(folder, files, tasks=CLASSIC, assignment=PRACTICE):
    write_files(folder, files)
    return Grader(assignment, SEED).grade(folder, tasks)


def test_the_command_prints_json_alone_and_exits_0_whatever_the_score(solved):
    write_files(solved, with_entries("transposed_distances"))
    words = "grade", solved, "--task", "tiny_images", "nearest_neighbor", "--data", "practice"
    report = json.loads(scenelab(*words, "--json", "--no-sandbox"))
    assert (report["dataset"], report["max_total"]) == ("practice", 11)
    assert 5 <= report["total"] < 11
    assert report["tasks"]["tiny_images"]["status"] == "passed"
    assert "one for each training row" in "".join(report["tasks"]["nearest_neighbor"]["messages"])


def test_stubs_get_nothing_even_when_touched(tmp_path):
    write_files(tmp_path, STUBS)
    for file in (tmp_path / "student_code").iterdir():
        file.write_text(file.read_text() + "\n")
    report = grade(tmp_path, {})
    assert report.total == 0 and {task.status for task in report.tasks.values()} == {"not_started"}


def test_a_single_file_with_a_helper_gets_full_marks(tmp_path):
    files = solution_files()
    single = files["student_code/tiny_images.py"] + b"\nfrom my_words import *\n"
    report = grade(
        tmp_path, {"student_code.py": single, "my_words.py": files["student_code/bag_of_words.py"]}
    )
    assert report.total == report.max_total == 34


def test_unseeded_code_gets_the_same_grade_twice(tmp_path):
    files = with_entries("ties_broken_at_random", "unseeded_mini_batches")
    tasks = SHIPPED.find_tasks(["nearest_neighbor", "vocabulary"])
    assert grade(tmp_path, files, tasks) == grade(tmp_path, files, tasks)


def test_one_mistake_costs_once(tmp_path):
    report = grade(tmp_path, appended("vocabulary", "def build_vocabulary(*a): return 1 / 0"))
    assert {name for name, t in report.tasks.items() if t.points < t.max_points} == {"vocabulary"}


def test_an_implausible_score_is_flagged_and_withheld(tmp_path):
    marks = {"practice": {"tiny_images": PassMark(zero=0.1, full=0.2, implausible=0.25)}}
    settings = PRACTICE.with_settings(pass_marks=marks)
    (result,) = grade(
        tmp_path, solution_files(), SHIPPED.find_tasks(["tiny_images"]), settings
    ).tasks.values()
    assert (result.status, result.points) == ("flagged", 3)


def test_missing_data_is_not_graded_and_never_zero(tmp_path, empty_data):
    report = grade(tmp_path, solution_files(), assignment=shipped(require_sandbox=False))
    assert report.total is None
    assert all("scenelab data scenes" in task.messages[0] for task in report.tasks.values())


def test_without_a_sandbox_grading_stops_unless_told_to_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.grading.grader.sandbox_problem", lambda: "No sandbox: get one.")
    refused = grade(tmp_path, solution_files(), CLASSIC[:2], shipped(data="practice"))
    assert refused.total is None and "get one" in refused.tasks["tiny_images"].messages[0]
    assert grade(tmp_path, solution_files(), CLASSIC[:2]).total == 11


def test_hidden_data_reveals_no_label_and_drops_copies_of_training_images(tmp_path):
    some = load_dataset("practice").first(6)
    test = some.test_paths + some.train_paths[:5], some.test_labels + some.train_labels[:5]
    data = Dataset("copies", some.train_paths, some.train_labels, *test)
    hidden, other = (load_hidden_images(data, seed, tmp_path / seed) for seed in "ab")
    assert len(hidden.test_paths) == len(some.test_paths) != len(hidden.train_paths)
    assert hidden.test_labels not in (sorted(hidden.test_labels), other.test_labels)
    assert not set(hidden.train_labels) & set(data.classes)
    assert all(path.stem.isdigit() for path in hidden.train_paths + hidden.test_paths)
    originals = {Path(path).read_bytes() for path in data.test_paths}
    assert not originals & {path.read_bytes() for path in hidden.test_paths}


@pytest.mark.usefixtures("sandbox")
@pytest.mark.slow
def test_a_course_on_the_instructors_own_images(tmp_path):
    photos = shutil.copytree(
        Path(load_dataset("practice").train_paths[0]).parents[1], tmp_path / "mes photos"
    )
    scenelab("course", "init", course := tmp_path / "course", "--data", photos, "--notebooks", "1")
    write_files(course / "submitted/ann/scenelab", solution_files())
    assert "calibrate" in scenelab("grade", "submitted/ann/scenelab", cwd=course, status=1)
    scenelab("course", "calibrate", "--seeds", 3, cwd=course)
    report = json.loads(scenelab("grade", "submitted/ann/scenelab", "--json", cwd=course))
    assert report["total"] == 11 and report["dataset"].endswith("mes photos")
