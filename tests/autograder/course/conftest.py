import pytest

from tests.helpers import new_course


@pytest.fixture
def course(tmp_path, sandbox):
    return new_course(tmp_path / "my course")
