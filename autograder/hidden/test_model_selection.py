from numpy.random import Generator

from scenelab.checks.expect import expect, expect_close
from scenelab.checks.student import Student
from scenelab.checks.test_model_selection import (
    expect_mean_and_spread,
    expect_sound_folds,
    selection,
)


def test_uneven_classes_and_other_folds(student: Student, rng: Generator) -> None:
    for folds in (2, 3, 7):
        expect_sound_folds(student, rng, rng.integers(7, 30, 4).tolist(), folds)


def test_scores_of_other_folds(student: Student, rng: Generator) -> None:
    for folds in (3, 6):
        expect_mean_and_spread(student, rng, [61, 13, 20, 9], folds)


def test_the_winner_can_stand_anywhere(student: Student, rng: Generator) -> None:
    for best in range(3):
        errors = {f"kind {i}": (0.1, 0.5) if i == best else (0.7, 0.1) for i in range(3)}
        name, accuracy, _ = selection(student, rng, errors)
        hint = (
            "Take the highest mean from cross-validation, and report that candidate's test score."
        )
        expect(name == f"kind {best}", "You did not choose the best candidate.", hint)
        expect_close(accuracy, 0.5, "You chose the best candidate, and misreported it.", hint)


def test_test_rows_stay_untouched(student: Student, rng: Generator) -> None:
    _, _, calls = selection(student, rng, {"a": (0.7, 0.2), "b": (0.1, 0.3), "c": (0.8, 0.1)})
    expect(
        all((train % 1000 < 500).all() for train, _, _ in calls),
        "A classifier was trained on test rows, which leaks them into the result.",
    )
    tested = [(train, test) for train, _, test in calls if (test % 1000 >= 500).any()]
    expect(
        all((test // 1000 == 1).all() for _, test in tested),
        "The test rows of a candidate that did not win were classified.",
        "Looking at every test score is how test data leaks into a choice.",
    )
    expect(
        tested and all(sorted(train) == list(range(1000, 1060)) for train, _ in tested),
        "The winner was not trained on all its training rows before it was tested.",
    )
