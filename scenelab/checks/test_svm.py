from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_labels, expect, expect_inputs_unchanged
from scenelab.checks.student import Student


def classify(
    student: Student, train: np.ndarray, labels: Sequence[str], test: np.ndarray
) -> np.ndarray:
    return as_labels(student.svm_classify(train, labels, test), len(test), labels)


def clusters(rng: Generator, names: Sequence[str], each: int) -> tuple[np.ndarray, list[str]]:
    """Shuffled points in tight clusters, each class out along an axis of its own."""
    kinds = rng.permutation(np.repeat(np.arange(len(names)), each))
    points = np.eye(len(names) + 2)[kinds] + rng.normal(0, 0.05, (len(kinds), len(names) + 2))
    return points, [names[kind] for kind in kinds]


def expect_separates(student: Student, rng: Generator, names: Sequence[str], hint: str) -> None:
    train, labels = clusters(rng, names, 30)
    test, truth = clusters(rng, names, 4)
    right = int(np.sum(classify(student, train, labels, test) == truth))
    if right == 0:
        hint = "None is right: is the lowest score taken, or are scores matched to the wrong names?"
    expect(
        right == len(test),
        f"On {len(names)} well-separated clusters you labelled {right} of {len(test)} correctly.",
        hint,
    )


def test_separates_three_clusters(student: Student, rng: Generator) -> None:
    hint = "Train each class against the rest, and keep scores and names in the same order."
    expect_separates(student, rng, ["street", "coast", "office"], hint)


def test_two_classes(student: Student, rng: Generator) -> None:
    hint = "Given two classes at once, LinearSVC returns one column of scores, not two."
    expect_separates(student, rng, ["outdoor", "indoor"], hint)


def test_highest_score_wins(student: Student, rng: Generator) -> None:
    names = ["a", "b", "c", "d", "e"]
    train, labels = clusters(rng, names, 40)
    axes = np.eye(7)[:5]
    cases = {
        "no SVM claims the point": 0.3 * axes + 0.14 * axes.sum(axis=0),
        "two SVMs claim the point": 1.4 * axes + 0.8 * np.roll(axes, 1, axis=0),
    }
    got = classify(student, train, labels, np.vstack(list(cases.values()))).reshape(2, 5)
    for case, answers in zip(cases, got.tolist(), strict=True):
        expect(
            answers == names,
            f"Where {case} but one class is clearly closest, expected {names}; yours is {answers}.",
            "Compare the scores from decision_function, not the yes or no from predict.",
        )


def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["a", "b", "c"], 20)
    expect_inputs_unchanged(student, "svm_classify", train, labels, train[:5] + 0.1)
