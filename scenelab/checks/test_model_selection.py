from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, as_parts, expect, expect_close, likely_cause
from scenelab.checking.roles import edge, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers import spies
from scenelab.metrics import mean_accuracy

with_own_or_foreseen_scores = or_else_with("cross_validate")


def names(classes: np.ndarray) -> list[str]:
    return [f"class {number}" for number in classes]


def rows(rng: Generator, classes: np.ndarray, wrong: float, first: int = 0) -> np.ndarray:
    """Numbered rows, of which the probe's classifier gets this share wrong."""
    is_wrong = rng.permutation(len(classes)) < wrong * len(classes)
    return np.column_stack([first + np.arange(len(classes)), classes + is_wrong])


def cross_validation(
    student: Student, feats: np.ndarray, classes: np.ndarray, folds: int
) -> tuple[Any, list[Any]]:
    result, calls = student.probe(
        spies.spy_on_classifier, "cross_validate", feats, names(classes), folds
    )
    expect(
        len(calls) == folds,
        f"With folds={folds}, you called classify {len(calls)} times.",
        "Call it once for each part.",
    )
    return result, calls


def expect_sound_folds(student: Student, rng: Generator, sizes: list[int], folds: int) -> None:
    classes = np.repeat(np.arange(len(sizes)), sizes)
    _, calls = cross_validation(student, rows(rng, classes, 0.3), classes, folds)
    everything = list(range(len(classes)))
    for train, labels, test in calls:
        expect(
            not set(train) & set(test),
            "A row was both trained on and predicted, so the estimate is too high.",
            "Leave the held-out part out of the training rows.",
        )
        expect(
            sorted([*train, *test]) == everything,
            "Some rows were neither trained on nor predicted.",
            "Train on all the other parts, and do not drop the rows that are left over.",
        )
        expect(labels == names(classes[train]), "The training labels do not match their rows.")
        held = Counter(classes[test])
        expect(
            all(abs(held[number] - size / folds) < 1 for number, size in enumerate(sizes)),
            f"Of classes with {sizes} rows, one of {folds} parts held "
            f"{[held[number] for number in range(len(sizes))]}.",
            "Share out each class among the parts; the labels are often sorted.",
        )
    expect(
        sorted(row for _, _, test in calls for row in test) == everything,
        "Not every row was predicted exactly once.",
        "Split once into parts; do not draw a new random split for each fold.",
    )


def expect_mean_and_spread(student: Student, rng: Generator, sizes: list[int], folds: int) -> None:
    classes = np.repeat(np.arange(len(sizes)), sizes)
    feats = rows(rng, classes, 0.4)
    feats[classes == 0, 1] = 0
    result, calls = cross_validation(student, feats, classes, folds)
    mean, spread = as_parts(result, (), ())
    parts = [(classes[test], feats[test, 1]) for _, _, test in calls]
    scores = np.array([mean_accuracy(*part) for part in parts])
    given = f"Your folds have mean per-class accuracies of {scores.round(3)}."
    suspects = {
        "That is plain accuracy; use mean_accuracy.": np.mean([np.mean(a == b) for a, b in parts]),
        "Return a share from 0 to 1, not a percentage.": 100 * scores.mean(),
    }
    expect_close(mean, scores.mean(), given, likely_cause(mean, suspects))
    if not np.isclose(spread, scores.std(ddof=1), atol=1e-3):
        expect_close(spread, scores.std(), given, "The spread is their standard deviation.")


def selection(student: Student, rng: Generator, errors: dict[str, tuple[float, float]]) -> Any:
    """The choice, its accuracy and the classifier's calls, given each candidate's error rates."""
    train, test = np.repeat([0, 1, 2], 20), np.repeat([0, 1, 2], 10)
    candidates = {
        name: (rows(rng, train, seen, 1000 * i), rows(rng, test, unseen, 1000 * i + 500))
        for i, (name, (seen, unseen)) in enumerate(errors.items())
    }
    result, calls = student.probe(
        spies.spy_on_classifier,
        "select_and_test",
        candidates,
        names(train),
        names(test),
        concessions=student.concessions,
    )
    expect(
        isinstance(result, list) and len(result) == 2 and result[0] in list(errors),
        "Return two things: the winner's name, and its accuracy.",
    )
    expect(
        all(
            labels == names(train[seen % 1000 % len(train)])
            for seen, labels, _ in calls
            if max(seen) % 1000 < 500
        ),
        "The training labels do not match their rows.",
    )
    return result[0], as_array(result[1], ()), calls


def test_folds_share_out_the_rows(student: Student, rng: Generator) -> None:
    expect_sound_folds(student, rng, [10, 15, 5], 5)


def test_mean_and_spread(student: Student, rng: Generator) -> None:
    expect_mean_and_spread(student, rng, [40, 12, 12], 4)


@with_own_or_foreseen_scores
def test_test_data_does_not_choose(student: Student, rng: Generator) -> None:
    errors = {"lucky": (0.5, 0.0), "sound": (0.1, 0.4), "poor": (0.8, 0.8)}
    name, accuracy, _ = selection(student, rng, errors)
    expect(
        name == "sound",
        "By cross-validation 'lucky' scores 0.5, 'sound' 0.9 and 'poor' 0.2; on the test rows, "
        f"1.0, 0.6 and 0.2. You chose {name!r}.",
        "Choose by cross-validation alone: test data must not leak into the choice."
        * (name == "lucky"),
    )
    given = "The winner scores 0.9 by cross-validation and 0.6 on the test rows."
    expect_close(accuracy, 0.6, given, "Report its accuracy on the test rows.")


@with_own_or_foreseen_scores
def test_the_winner_can_stand_anywhere(student: Student, rng: Generator) -> None:
    for best in range(3):
        errors = {f"kind {i}": (0.1, 0.5) if i == best else (0.7, 0.1) for i in range(3)}
        name, accuracy, _ = selection(student, rng, errors)
        hint = (
            "Take the highest mean from cross-validation, and report that candidate's test score."
        )
        expect(name == f"kind {best}", "You did not choose the best candidate.", hint)
        expect_close(accuracy, 0.5, "You chose the best candidate, and misreported it.", hint)


@with_own_or_foreseen_scores
def test_test_rows_stay_untouched(student: Student, rng: Generator) -> None:
    name, _, calls = selection(student, rng, {"a": (0.7, 0.2), "b": (0.1, 0.3), "c": (0.8, 0.1)})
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
    expect(name == "b", "You tested one candidate, and named another.")


@edge
def test_classes_that_do_not_divide(student: Student, rng: Generator) -> None:
    expect_sound_folds(student, rng, [8, 13, 7], 3)
