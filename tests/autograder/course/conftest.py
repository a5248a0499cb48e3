import shutil

import pytest

from autograder.course.layout import Course
from tests.helpers import new_course


@pytest.fixture(scope="session")
def generated(tmp_path_factory, sandbox):
    return new_course(tmp_path_factory.mktemp("generated") / "my course").root


@pytest.fixture
def course(tmp_path, generated):
    return Course(shutil.copytree(generated, tmp_path / generated.name))
