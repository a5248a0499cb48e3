from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_labels, expect, expect_inputs_unchanged
from scenelab.checks.student import Student


def classify(
    student: Student,
    train: Any,
    labels: Sequence[str],
    test: Any,
    metric: str = "euclidean",
    k: int = 1,
) -> list[str]:
    train, test = np.array(train, float), np.array(test, float)
    result = student.nearest_neighbor_classify(train, labels, test, metric=metric, k=k)
    return as_labels(result, len(test), labels).tolist()


def test_one_label_per_test_row(student: Student, rng: Generator) -> None:
    classify(student, rng.random((7, 4)), list("abcabca"), rng.random((3, 4)))


def test_takes_the_nearest_label(student: Student) -> None:
    train, labels = [[0, 0], [10, 0], [20, 0]], ["left", "middle", "right"]
    test, expected = [[11, 0], [19, 0], [1, 0]], ["middle", "right", "left"]
    got = classify(student, train, labels, test)
    hints: dict[tuple[str, ...], str] = {
        ("right", "left", "middle"): "Distances are probably (train, test) while you take argmin "
        "along axis 1.",
        ("left", "left", "right"): "Those are the farthest: take the smallest distance.",
    }
    expect(
        got == expected,
        f"Training points {train} are {labels}; the test points are {test}.",
        f"Expected {expected}",
        f"Yours    {got}",
        hints.get(tuple(got), ""),
    )


def test_uses_the_metric(student: Student) -> None:
    train, test = [[13, 7], [15, 10], [30, 31]], [[10, 10]]
    names = ["euclidean", "cityblock", "cosine"]
    for metric in names:
        (got,) = classify(student, train, names, test, metric)
        expect(
            got == metric,
            f"With metric={metric!r}, the nearest of {train} to {test[0]} is "
            f"{train[names.index(metric)]}; you chose {train[names.index(got)]}.",
            "Is `metric` passed on to the distance?",
        )


def test_k_neighbours_vote(student: Student) -> None:
    train, labels = [[4], [1], [5], [2], [3], [6], [7]], list("cacbbcc")
    for k, expected in ((1, "a"), (3, "b"), (7, "c")):
        (got,) = classify(student, train, labels, [[0]], k=k)
        expect(
            got == expected,
            f"From nearest to farthest the labels are a b b c c c c. With k={k} the vote goes to "
            f"{expected!r}; you returned {got!r}.",
            "Give each of the k nearest one vote, and take the commonest label.",
        )


def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    inputs = rng.random((6, 3)), list("cbacba"), rng.random((4, 3))
    for metric in ("euclidean", "cosine"):
        expect_inputs_unchanged(student, "nearest_neighbor_classify", *inputs, metric=metric, k=3)
