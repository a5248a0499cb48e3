from numpy.random import Generator

from scenelab.checks.student import Student
from scenelab.checks.test_view_pool import expect_pools


def test_feature_maps(student: Student, rng: Generator) -> None:
    for shape in ((3, 5), (2, 12, 7), (4, 4, 4, 4, 4)):
        for mode in ("mean", "max"):
            expect_pools(student, rng.normal(-2, 1, shape), mode)


def test_one_object_or_one_view(student: Student, rng: Generator) -> None:
    for shape in ((1, 3, 5), (3, 1, 5), (1, 1, 1)):
        for mode in ("mean", "max"):
            expect_pools(student, rng.normal(size=shape).round(1), mode)
