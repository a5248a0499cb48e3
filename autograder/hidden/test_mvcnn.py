from numpy.random import Generator

from scenelab.checking.student import Student
from scenelab.checks.test_mvcnn import expect_pooled, run


def test_any_number_of_objects_and_views(student: Student, rng: Generator) -> None:
    for objects, views, size, classes in ((2, 12, 9, 40), (5, 5, 5, 5)):
        expect_pooled(run(student, rng, objects, views, size, classes))
