import shutil

import pytest

from autograder.assignment.full import load_assignment
from autograder.course import batch
from autograder.course.create import create_course
from autograder.course.layout import Course
from autograder.demo import nbgrader
from autograder.grading import jobs
from tests.helpers import WORD_COUNTS, new_course


@pytest.fixture(scope="session")
def generated(tmp_path_factory, sandbox):
    return new_course(tmp_path_factory.mktemp("generated") / "my course").root


@pytest.fixture
def course(tmp_path, generated):
    return Course(shutil.copytree(generated, tmp_path / generated.name))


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


_reports = {}


@pytest.fixture
def remembered_grading(monkeypatch):
    """For tests of what surrounds the grader: it runs only once on each different job."""

    def run_jobs(numbered, count, scheduler):
        for key, job in numbered:
            modules = {path: code for path, code in job.files.items() if path.endswith(".py")}
            same = repr(
                (modules, job.assignment.settings, job.assignment.content, job.seed, job.task_ids)
            )
            if same not in _reports:
                _reports[same] = jobs.run_job(job)
            yield key, _reports[same]

    monkeypatch.setattr(batch, "run_jobs", run_jobs)
