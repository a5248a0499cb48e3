from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_labels,
    expect,
    expect_inputs_unchanged,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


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


def expect_vote(student: Student, nearest_first: str, k: int, winners: str) -> None:
    """The first neighbour is much the nearest, and the training rows are out of order."""
    order = [*range(1, len(nearest_first), 2), *range(0, len(nearest_first), 2)]
    train, labels = [[10 * bool(i) + i, 1] for i in order], [nearest_first[i] for i in order]
    for got in classify(student, train, labels, [[0, 1], [-1, 1]], k=k):
        expect(
            got in winners,
            f"From nearest to farthest the labels are {' '.join(nearest_first)}. With k={k} the "
            f"vote goes to {' or '.join(map(repr, winners))}; you returned {got!r}.",
            "Give each of exactly k nearest rows one vote, and take the commonest label.",
        )


def test_takes_the_nearest_label(student: Student) -> None:
    train, labels = [[0, 0], [10, 0], [20, 0]], ["left", "middle", "right"]
    test, expected = [[11, 0], [19, 0], [1, 0], [2, 0]], ["middle", "right", "left", "left"]
    got = classify(student, train, labels, test)
    expect(
        got == expected,
        f"Training points {train} are {labels}; the test points are {test}.",
        f"Expected {expected}",
        f"Yours    {got}",
        "Those are the farthest: take the smallest distance."
        * (got == ["left", "left", "right", "right"]),
    )


def test_uses_the_metric(student: Student) -> None:
    train, test = [[13, 7], [15, 10], [30, 31]], [[10, 10]] * 2
    names = ["euclidean", "cityblock", "cosine"]
    chosen = [classify(student, train, names, test, metric)[0] for metric in names]
    for metric, got in zip(names, chosen, strict=True):
        expect(
            got == metric,
            f"With metric={metric!r}, the nearest of {train} to {test[0]} is "
            f"{train[names.index(metric)]}; you chose {train[names.index(got)]}.",
            "Is `metric` passed on to the distance?" * (len(set(chosen)) == 1),
        )


def test_k_neighbours_vote(student: Student) -> None:
    for k, winner in ((1, "a"), (3, "b"), (4, "b"), (6, "c"), (7, "c")):
        expect_vote(student, "abbcccaa", k, winner)
    for k, winner in ((3, "b"), (5, "a")):
        expect_vote(student, "abbaab", k, winner)


@edge
def test_ties_and_k_of_all_rows(student: Student) -> None:
    expect_vote(student, "abbac", 4, "ab")
    expect_vote(student, "abb", 3, "b")


@edge
def test_one_test_row_that_is_a_training_row(student: Student, rng: Generator) -> None:
    train = rng.normal(size=(12, 300))
    labels = [f"row {i}" for i in range(12)]
    for i in (0, 11):
        expect(
            classify(student, train, labels, train[i : i + 1]) == [labels[i]],
            "A single test row that equals a training row did not get that row's label.",
            "A distance of zero counts, and so do the first and the last training rows.",
        )


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    inputs = rng.random((6, 3)), list("cbacba"), rng.random((4, 3))
    for metric in ("euclidean", "cosine"):
        expect_inputs_unchanged(student, "nearest_neighbor_classify", *inputs, metric=metric, k=3)
