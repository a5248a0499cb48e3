import csv
import io
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import pytest

from autograder.catalogue import Entry, entries, solution_files
from autograder.course.create import create_course
from autograder.course.layout import ASSIGNMENT, SEED_FILE
from autograder.demo import nbgrader
from autograder.jobs import write_files
from autograder.settings import Settings
from scenelab.tasks import NOTEBOOKS, TASKS

SEED = "the-secret-seed-of-the-tests"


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


def with_entries(*names):
    known = {entry.name: entry for entry in entries("wrong") + entries("valid")}
    return solution_files(*(known[name] for name in names))


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def read_csv(file, key):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row[key]: row for row in csv.DictReader(text)}


def new_course(folder, notebooks=NOTEBOOKS[1:2], data="practice", **settings):
    """A course whose assignment has been generated. By default it has 11 + 4 points."""
    course = create_course(folder, Settings(data=data, notebooks=list(notebooks), **settings))
    (course.root / SEED_FILE).write_text(SEED)
    nbgrader(course, "generate_assignment", ASSIGNMENT)
    return course


def hand_in(course, student, files):
    """Put the release, with these files over it, among a course's submissions."""
    target = course.folder("submitted", student)
    shutil.copytree(course.folder("release"), target, dirs_exist_ok=True)
    write_files(target, files)
    return target
