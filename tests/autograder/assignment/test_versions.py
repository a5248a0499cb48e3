"""An edit touches the tasks whose points it can change, and no others."""

import pytest

from autograder.assignment.full import load_assignment
from autograder.assignment.versions import grading_version
from tests.helpers import WORD_COUNTS
from tests.shipped import SHIPPED, TASKS, shipped

NEW_CHECK = b"\ndef test_new(student): pass\n"


def touched(assignment):
    return {
        name
        for name, task in assignment.tasks.items()
        if grading_version(assignment, task) != grading_version(SHIPPED, TASKS[name])
    }


@pytest.mark.parametrize(
    ("path", "old", "new", "tasks"),
    [
        ("hidden/test_gist.py", b"", NEW_CHECK, {"gist"}),
        ("checks/test_svm.py", b"", NEW_CHECK, {"svm"}),
        (
            "checks/test_svm.py",
            b"",
            b"\nA = 1",
            {"svm", "svm_from_scratch", "kernel_svm", "cost_sensitive"},
        ),
        ("checks/test_svm.py", b"", b"\n# A comment.", set()),
        ("checks/helpers/training_runs.py", b"VIEWS = 3", b"VIEWS = 4", {"train_mvcnn"}),
        ("reference/tiny_images.py", b"Describe each", b"Shrink each", set()),
        ("reference/tiny_images.py", b"BICUBIC", b"BILINEAR", set()),  # which no check calls
        ("reference/tiny_images.py", b"[:, :k]", b"[:, :1]", {"tiny_images"}),  # whose check does
        ("reference/tiny_images.toml", b"Write a function", b"Write one", set()),
        ("hidden/expected.csv", b"", b"1,2", set(TASKS)),
    ],
)
def test_an_edit_of_the_content(path, old, new, tasks):
    before = SHIPPED.content.get(path, b"")
    assert old in before
    after = before.replace(old, new) if old else before + new
    assert touched(load_assignment(content=SHIPPED.content | {path: after})) == tasks


def test_a_change_of_the_settings():
    assert touched(shipped(points={"svm": 1, "q_pyramid": 9}, bonus=["gist"])) == {"svm"}
    assert touched(shipped(limits={"accuracy_seconds": {"gist": 5.0}})) == {"gist"}
    on_images = {name for name, task in TASKS.items() if task.uses_course_images}
    assert touched(shipped(data="practice")) == on_images


def test_stored_versions_keep_their_meaning():
    """Courses store these. If they change, every total waits for a regrade after an upgrade."""
    assignment = load_assignment(folder=WORD_COUNTS)
    versions = [grading_version(assignment, task) for task in assignment.tasks.values()]
    assert versions == ["168dc60b5d03a107ea941d41", "e18ecc209baf3289ef805e89"]
