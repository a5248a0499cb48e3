import shutil

import pytest

from autograder.course import batch
from autograder.course.layout import Course
from autograder.grading import jobs
from tests.helpers import new_course


@pytest.fixture(scope="session")
def generated(tmp_path_factory, sandbox):
    return new_course(tmp_path_factory.mktemp("generated") / "my course").root


@pytest.fixture
def course(tmp_path, generated):
    return Course(shutil.copytree(generated, tmp_path / generated.name))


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
