import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from autograder.assignment.full import load_assignment
from autograder.course.create import create_course
from autograder.course.layout import Course
from autograder.demo import nbgrader
from autograder.sandbox.bubblewrap import sandbox_problem
from data_scripts import scenes as scene_files
from data_scripts.store import data_folder
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from tests import word_class
from tests.helpers import WORD_COUNTS, need
from tests.shipped import solution_files

collect_ignore = ["fixtures"]  # whose checks are not tests of this project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory, worker_id):
    """Hidden data goes to a cache of this run's own; data sets and weights stay where they are."""
    base = tmp_path_factory.getbasetemp()
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENELAB_DATA", str(data_folder()))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("MPLCONFIGDIR", os.environ.get("MPLCONFIGDIR", str(cache / "matplotlib")))
        patch.setenv("XDG_CACHE_HOME", str((base if worker_id == "master" else base.parent) / "c"))
        patch.setenv("OMP_NUM_THREADS", "1")  # the tests themselves already fill the cores
        yield


@pytest.fixture(scope="session")
def scenes():
    need(scene_files.folder().is_dir(), "the real scenes: run `scenelab data scenes`")
    return load_dataset("scenes")


@pytest.fixture(scope="session")
def sandbox():
    need(sandbox_problem() is None, f"a sandbox ({sandbox_problem()})")


@pytest.fixture
def solved(tmp_path):
    """A workspace whose student_code is the reference."""
    folder = tmp_path / "my wörk"
    write_files(folder, solution_files())
    return folder


@pytest.fixture
def empty_data(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENELAB_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="session")
def generated_words(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("words") / "course"
    course = create_course(folder, load_assignment(folder=WORD_COUNTS, name="words"))
    nbgrader(course, "generate_assignment", "words")
    return folder


@pytest.fixture
def words(tmp_path, generated_words):
    """A course on counting words, which has two small tasks and one question."""
    return Course(shutil.copytree(generated_words, tmp_path / "course"), "words")


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory, generated_words):
    folder = shutil.copytree(generated_words, tmp_path_factory.mktemp("class") / "course")
    word_class.collect_and_grade(Course(folder, "words"))
    return folder


@pytest.fixture
def word_course(tmp_path, graded_once):
    """`words` with the graded class of `word_class.STUDENTS`. No answer is marked yet."""
    return Course(shutil.copytree(graded_once, tmp_path / "graded"), "words")
