"""The shipped assignment, which most tests use."""

from autograder.assignment.full import load_assignment
from autograder.assignment.settings import Settings
from autograder.authoring import catalogue
from autograder.release.stubs import stub_files
from scenelab.checking.importing import PUBLIC_PACKAGE
from scenelab.checking.runner import Suite, run_checks
from scenelab.checking.student import LocalStudent

SHIPPED = load_assignment()
ASSIGNMENT, NOTEBOOKS, TASKS = SHIPPED.name, SHIPPED.notebooks, SHIPPED.tasks
REFERENCE, STUBS = SHIPPED.file("reference"), stub_files(SHIPPED)


def shipped(**settings):
    return load_assignment(Settings(**settings))


def tasks_in(notebooks):
    return [task for task in TASKS.values() if task.notebook in notebooks]


def solution_files(*changes):
    return catalogue.solution_files(SHIPPED, *changes)


def entries(*kinds):
    return catalogue.entries(SHIPPED, TASKS.values(), *kinds)


def public_outcomes(folder, task, student=None):
    suite = Suite(PUBLIC_PACKAGE, SHIPPED.file("checks"))
    return run_checks([suite], [task], student or LocalStudent(folder, SHIPPED))
