from numpy.random import Generator

from scenelab.checking.student import Student
from scenelab.checks.test_view_pool import expect_pools


def test_feature_maps(student: Student, rng: Generator) -> None:
    for shape in ((2, 12, 7), (4, 4, 4, 4, 4)):
        expect_pools(student, rng, *shape)
