"""nbgrader's own commands."""

import html
import json
import re
import subprocess
import sys

import nbformat
import pytest

from autograder.assignment import guides
from autograder.course.layout import Course
from autograder.demo import answer_questions, nbgrader
from scenelab.errors import ScenelabError
from scenelab.workspace.answers import grade_id
from scenelab.workspace.files import write_files
from tests.helpers import (
    FIRST,
    SECOND,
    SEED,
    hand_in,
    mark,
    new_course,
    read_csv,
    replace_in,
    run,
    scenelab,
    with_entries,
)
from tests.shipped import ASSIGNMENT, NOTEBOOKS, REFERENCE, SHIPPED, TASKS, solution_files


def scores(course):
    with course.gradebook() as gradebook:
        return {s.student_id: s.score for s in gradebook.find_assignment(ASSIGNMENT).submissions}


def squeezed(text):
    return re.sub(r"\s+", "", text)


def text_under(folder):
    """All text, without white space, and with that in pages and notebooks unescaped."""
    parts = []
    for file in (file for file in folder.rglob("*") if file.is_file()):
        text = file.read_text(errors="replace")
        if file.suffix == ".html":
            text = html.unescape(re.sub(r"<[^>]+>", "", text))
        elif file.suffix == ".ipynb":
            text += "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        parts.append(squeezed(text))
    assert parts
    return "".join(parts)


def secret_lines():
    """Lines of solutions, hidden checks, hints and model answers, bar signatures and messages."""
    code = [
        "\n".join(module.lines[number] for number in block)
        for module in SHIPPED.reference.values()
        for block in module.solutions
    ]
    code += [file.read_text() for file in SHIPPED.file("hidden").glob("*.py")]
    lines = [line.strip() for text in code for line in text.replace("(\n", "(").splitlines()]
    lines = [line for line in lines if not re.match(r"f?\"|from |import |def |\) ->", line)]
    lines += [part for name in SHIPPED.questions for part in guides.model_answer(SHIPPED, name)]
    lines += [hint for name in TASKS for hint in guides.hints(SHIPPED, name)]
    return {squeezed(line) for line in lines if len(squeezed(line)) > 28} | {SEED}


@pytest.mark.slow
def test_the_demo_on_the_real_scenes(tmp_path, scenes):
    said = scenelab("demo", cwd=tmp_path)
    course = Course(tmp_path / "scenelab-demo" / "course")
    points = scores(course)
    assert course.assignment.data == "scenes" and "results.html" in said
    assert (points["complete"], points["untouched"], points["crashing"]) == (34, 0, 31)
    assert 10 < points["buggy"] < 34
    assert "oneforeachtrainingrow" in text_under(course.folder("feedback", "buggy"))
    exported = read_csv(course.root / "grades.csv", "student_id")
    assert (exported["complete"]["status"], exported["complete"]["score"]) == ("needs_marking", "")
    assert (exported["untouched"]["status"], exported["untouched"]["score"]) == ("graded", "0")


@pytest.mark.slow
def test_nothing_secret_is_in_the_release_or_the_feedback(tmp_path, sandbox):
    course = new_course(tmp_path, NOTEBOOKS)
    faults = "def get_tiny_images(p): raise ValueError(p)\n"
    faults += "def nearest_neighbor_classify(*a, **k): return a[1]"
    hand_in(course, "ann", {"student_code/tiny_images.py": faults.encode()})
    nbgrader(course, "autograde", ASSIGNMENT)
    nbgrader(course, "generate_feedback", ASSIGNMENT)
    run(course, "feedback")
    secrets = secret_lines()
    assert len(secrets) > 400 and any(line in text_under(REFERENCE) for line in secrets)
    # Hidden checks are written like the public ones, and share some of their set-up lines.
    public = "".join(squeezed(f.read_text()) for f in SHIPPED.file("checks").rglob("*.py"))
    solutions = text_under(REFERENCE)
    secrets = {line for line in secrets if line in solutions or line not in public}
    secrets.remove("grids=[dsift(image,step,size,fast=True)forsizeinSIZES]")  # a building block
    for folder in (
        course.folder("release"),
        course.folder("feedback", "ann"),
        course.root / "feedback_pages",
    ):
        text = text_under(folder)
        assert [line for line in secrets if line in text] == []
    assert "autograder" not in {path.name for path in course.folder("release").rglob("*")}
    assert "%scenelab solution" not in text_under(course.folder("release"))


@pytest.mark.slow
def test_notebook_tricks_change_no_score_and_no_cell_runs(course, tmp_path):
    def edited(cells, cell):
        cell.source, cell.metadata.nbgrader.points = f"open({str(tmp_path / 'ran')!r}, 'w'); 99", 99

    tricks = {
        "honest": lambda cells, cell: None,
        "edited": edited,
        "deleted": lambda cells, cell: cells.remove(cell),
        "duplicated": lambda cells, cell: cells.append(
            nbformat.from_dict({**cell, "id": cell.id + "2"})
        ),
        "broken": None,
    }
    for name, trick in tricks.items():
        file = hand_in(course, name, with_entries("k_ignored")) / "01_tiny_images.ipynb"
        notebook = nbformat.read(file, 4)
        for cell in [cell for cell in notebook.cells if trick and grade_id(cell) in TASKS]:
            trick(notebook.cells, cell)
        file.write_text(json.dumps(notebook) if trick else '{"cells": [')
    nbgrader(course, "autograde", ASSIGNMENT)
    points = scores(course)
    assert len(points) == 5 and len(set(points.values())) == 1 and 5 < points["honest"] < 11
    assert not (tmp_path / "ran").exists()
    run(course, "export")
    rows = read_csv(course.root / "grades.csv", "student_id")
    assert (rows["honest"]["status"], rows["broken"]["status"]) == ("graded", "needs_marking")


@pytest.mark.slow
def test_validate_and_the_exchange(course, tmp_path):
    nbgrader(course, "release_assignment", ASSIGNMENT)
    (home := tmp_path / "ann").mkdir()
    nbgrader(course, "fetch_assignment", ASSIGNMENT, student=home)

    def validate():
        command = [sys.executable, "-m", "nbgrader", "validate", "01_tiny_images.ipynb"]
        return subprocess.run(command, cwd=home / ASSIGNMENT, capture_output=True, text=True).stdout

    assert "Next: write get_tiny_images" in validate()
    write_files(home / ASSIGNMENT, solution_files())
    answer_questions(home / ASSIGNMENT, "An answer.")
    assert "Success!" in validate()
    nbgrader(course, "submit", ASSIGNMENT, student=home)
    (inbound,) = course.root.glob("exchange/*/inbound/ann*")
    (inbound / "student_code/stolen.py").symlink_to(course.root / "secret_seed")
    nbgrader(course, "collect", ASSIGNMENT)
    assert SEED not in text_under(course.folder("submitted", "ann"))
    run(course, "grade")
    mark(course, "ann", **{FIRST: 1, SECOND: 2})
    nbgrader(course, "release_feedback", ASSIGNMENT)
    nbgrader(course, "fetch_feedback", ASSIGNMENT, student=home)
    assert "nearest_neighbor:6/6" in text_under(home / ASSIGNMENT / "feedback")


def test_changed_points_must_be_generated_before_releasing(course):
    replace_in(course.root / "scenelab.toml", "tiny_images = 5", "tiny_images = 9")
    with pytest.raises(ScenelabError, match="generate_assignment"):
        nbgrader(course, "release_assignment", ASSIGNMENT)
