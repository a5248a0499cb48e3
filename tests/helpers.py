import csv
import io
import os
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat import v4

from autograder.authoring.catalogue import Entry
from autograder.course.create import create_course
from autograder.course.layout import SEED_FILE
from autograder.demo import nbgrader
from scenelab.cli import main
from scenelab.workspace.answers import grade_id
from scenelab.workspace.files import write_files
from tests.shipped import ASSIGNMENT, NOTEBOOKS, TASKS, entries, shipped, solution_files

WORD_COUNTS = Path(__file__).parent / "fixtures" / "word_counts"  # an assignment without images
SEED = "the-secret-seed-of-the-tests"
NOTEBOOK = "01_tiny_images"
QUESTIONS = FIRST, SECOND = "q_tiny_invariance", "q_choosing_k"


def need(is_there, what):
    """Skip a test whose needs are not met; in CI, fail it."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {what}")


def need_library(name):
    need(find_spec(name), name)


def scenelab(*words, cwd=None, status=0):
    """What the command prints, on both streams if it fails."""
    command = [sys.executable, "-P", "-m", "scenelab", *map(str, words)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr * bool(status)


def appended(task, code):
    """The reference, with code added at the end of a task's module."""
    return solution_files(Entry("wrong", TASKS[task], "appended", append=code))


def tiny_images_after(statement):
    """The reference, whose get_tiny_images(p) first runs this."""
    wrapper = f"def get_tiny_images(p):\n    {statement}\n    return right(p)"
    return appended("tiny_images", f"right = get_tiny_images\n{wrapper}")


def with_entries(*names):
    known = {entry.name: entry for entry in entries("wrong") + entries("valid")}
    return solution_files(*(known[name] for name in names))


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def answer_cell(name, points, text):
    """As JupyterLab's nbgrader toolbar makes a manually graded answer."""
    facts = {"grade_id": name, "points": points, "grade": True, "solution": True, "locked": False}
    return v4.new_markdown_cell(text, metadata={"nbgrader": facts | {"schema_version": 3}})


def add_cells(file, *cells):
    notebook = nbformat.read(file, 4)
    notebook.cells += cells
    nbformat.write(notebook, file)


def append_to(file, text):
    file.write_text(file.read_text() + text)


def read_csv(file, key):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row[key]: row for row in csv.DictReader(text)}


def new_course(folder, notebooks=NOTEBOOKS[1:2], data="practice", **settings):
    """A course whose assignment has been generated. By default it has 11 + 4 points."""
    course = create_course(folder, shipped(data=data, notebooks=list(notebooks), **settings))
    (course.root / SEED_FILE).write_text(SEED)
    nbgrader(course, "generate_assignment", ASSIGNMENT)
    return course


def hand_in(course, student, files):
    """Put the release, with these files over it, among a course's submissions."""
    target = course.folder("submitted", student)
    shutil.copytree(course.folder("release"), target, dirs_exist_ok=True)
    write_files(target, files)
    return target


def run(course, *words, status=0):
    """What `scenelab course ...` prints. It runs in this process, which is quicker."""
    with chdir(course.root):
        result = CliRunner().invoke(main, ["course", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def collected(course, files, status=0):
    (course.root / "download.zip").write_bytes(zipped(files))
    return run(course, "collect", "download.zip", status=status)


def exported(course, *words):
    run(course, "export", *words)
    return read_csv(course.own_path("grades.csv"), "student_id")


def totals(course, *words):
    """Each student's exported total, or their status where there is none."""
    rows = exported(course, *words).items()
    return {id_: float(row["total"]) if row["total"] else row["status"] for id_, row in rows}


def notebook_with(course, answers=(), added=()):
    """The released notebook as a file, with these answers and with cells added at its end."""
    notebook = nbformat.read(course.folder("release") / f"{NOTEBOOK}.ipynb", 4)
    for cell in notebook.cells:
        answer = dict(answers).get(grade_id(cell), {})
        cell.update({"source": answer} if isinstance(answer, str) else answer)
    notebook.cells += added
    return {f"{NOTEBOOK}.ipynb": nbformat.writes(notebook).encode()}


def mark(course, student, notebook=NOTEBOOK, **scores):
    """As Formgrader stores a mark. None is its Resolve button."""
    with course.gradebook() as gradebook:
        for name, score in scores.items():
            grade = gradebook.find_grade(name, notebook, course.name, student)
            grade.manual_score = grade.manual_score if score is None else score
            grade.needs_manual_grade = False
        gradebook.db.commit()


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def add_config(course, text):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"\n{text}\n")


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
