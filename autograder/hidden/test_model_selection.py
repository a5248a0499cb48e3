from numpy.random import Generator

from scenelab.checking.roles import edge
from scenelab.checking.student import Student
from scenelab.checks.test_model_selection import (
    expect_mean_and_spread,
    expect_sound_folds,
)


def test_scores_of_other_folds(student: Student, rng: Generator) -> None:
    for folds in (3, 6):
        expect_mean_and_spread(student, rng, [60, 12, 18, 12], folds)


@edge
def test_uneven_classes_and_other_folds(student: Student, rng: Generator) -> None:
    for folds in (2, 3, 7):
        expect_sound_folds(student, rng, rng.integers(7, 30, 4).tolist(), folds)
