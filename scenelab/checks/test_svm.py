from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking import probes
from scenelab.checking.expect import as_labels, expect, expect_inputs_unchanged
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student

Classify = Callable[[np.ndarray, list[str], np.ndarray], np.ndarray]


def classify(
    student: Student, train: np.ndarray, labels: Sequence[str], test: np.ndarray
) -> np.ndarray:
    return as_labels(student.svm_classify(train, labels, test), len(test), labels)


def clusters(rng: Generator, names: Sequence[str], each: int) -> tuple[np.ndarray, list[str]]:
    """Shuffled points in tight clusters, each class out along an axis of its own."""
    kinds = rng.permutation(np.repeat(np.arange(len(names)), each))
    points = np.eye(len(names) + 2)[kinds] + rng.normal(0, 0.05, (len(kinds), len(names) + 2))
    return points, [names[kind] for kind in kinds]


def expect_separates(
    student: Student, rng: Generator, names: Sequence[str], hint: str = ""
) -> None:
    (train, labels), (test, truth) = clusters(rng, names, 30), clusters(rng, names, 4)
    expect_labels(classify(student, train, labels, test), truth, hint)


def clouds(rng: Generator, count: int) -> tuple[np.ndarray, list[str]]:
    """Two long parallel clouds, whose means point the wrong way, and a third far from both."""
    side = rng.permutation(np.arange(count) % 3 - 1)
    along = rng.uniform(-1, 1, count) + 0.3 * side
    across = 0.2 * side + rng.normal(0, 0.02, count)
    points = np.column_stack([along + across, along - across, side == 0])
    return points, [("south", "above", "north")[s + 1] for s in side]


def expect_labels(got: np.ndarray, truth: Sequence[str], hint: str = "") -> None:
    right, classes = int(np.sum(got == truth)), len(set(truth))
    if right < len(truth) and len(set(zip(got, truth, strict=True))) == len(set(got)) == classes:
        hint = "Each cluster got one name, so are the scores matched to the wrong names?"
    elif right == 0:
        hint = "None is right: is the lowest score taken?"
    expect(
        right == len(truth),
        f"On {classes} well-separated clusters you labelled {right} of {len(truth)} correctly.",
        hint,
    )


def along_a_line(classify: Classify, rng: Generator, names: list[str]) -> np.ndarray:
    """The answers at the middles of clusters that lie in a row, and have these names."""
    middles = np.column_stack([np.linspace(-1.5, 1.5, len(names)), np.zeros(len(names))])
    train = middles.repeat(30, axis=0) + rng.normal(0, 0.02, (30 * len(names), 2))
    return classify(train, np.repeat(names, 30).tolist(), middles)


def expect_linear_and_one_vs_all(classify: Classify, rng: Generator, hint: str) -> None:
    runs = [name for name, _ in groupby(along_a_line(classify, rng, list("aabbccbbaa")))]
    expect(len(runs) == len(set(runs)), "You cut one class in two, as no linear SVM can.", hint)
    # No line cuts a middle class off from the rest, so one-vs-all must miss several of these.
    names = list("abcdefghijk")
    right = along_a_line(classify, rng, names) == names
    expect(
        right.sum() < 10,
        "On classes in a row, your labels are ones that one-vs-all linear SVMs cannot give.",
        "Given many classes at once, SVC compares them in pairs.",
    )
    expect(right[0] and right[-1], "On classes in a row, you miss those at its ends.")


def expect_c_matters(classify: Callable[..., Any], rng: Generator) -> None:
    """Random labels in many dimensions: a large C learns them by heart, and a small one cannot."""
    test = rng.normal(0, 0.2, (135, 30))
    train = test[:45].copy()
    labels = rng.permutation(list("abc") * 15).tolist()
    small, large = (as_labels(classify(train, labels, test, C=C), 135, labels) for C in (1e-4, 1e2))
    expect(
        (small != large).any(),
        "C=0.0001 and C=100 gave the same labels, on data where they should not.",
        "Pass on C.",
    )
    expect(
        np.sum(large[:45] == labels) >= np.sum(small[:45] == labels),
        "C=100 fits the training rows worse than C=0.0001.",
        "C weighs the errors; an `alpha` or a lambda is its inverse.",
    )


def test_separates_four_clusters(student: Student, rng: Generator) -> None:
    expect_separates(student, rng, ["street", "coast", "office", "forest"])


def test_highest_score_wins(student: Student, rng: Generator) -> None:
    names = ["a", "b", "c", "d", "e"]
    train, labels = clusters(rng, names, 40)
    axes = np.eye(7)[:5]
    cases = {
        "no SVM claims the point": 0.3 * axes + 0.14 * axes.sum(axis=0),
        "two SVMs claim the point": 1.8 * axes + 1.3 * np.roll(axes, 1, axis=0),
    }
    expect_separates(student, rng, names)
    got = classify(student, train, labels, np.vstack(list(cases.values()))).reshape(2, 5)
    for case, answers in zip(cases, got.tolist(), strict=True):
        expect(
            answers == names,
            f"Where {case} but one class is clearly closest, expected {names}; yours is {answers}.",
            "Compare the scores from decision_function, not the yes or no from predict.",
        )


def test_test_rows_are_independent(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["p", "q", "r"], 30)
    queries, truth = clusters(rng, ["p", "q", "r"], 20)
    for name in "qr":
        expect(
            (classify(student, train, labels, queries[np.equal(truth, name)]) == name).all(),
            "Test rows that all belong to one class were not all given that class.",
            "Is anything fitted to the test rows, or scaled by their mean or spread?",
        )


def test_learns_which_features_matter(student: Student, rng: Generator) -> None:
    (train, labels), (queries, truth) = clouds(rng, 600), clouds(rng, 210)
    expect(
        np.mean(classify(student, train, labels, queries) == truth) > 0.95,
        "A straight line separates two long, parallel clouds, but many of your labels are wrong.",
        "Is this an SVM, and is C large enough for it to fit the training data?",
    )


def test_one_linear_machine_per_class(student: Student, rng: Generator) -> None:
    expect_linear_and_one_vs_all(partial(classify, student), rng, "SVC is non-linear by default.")


@edge
def test_two_classes(student: Student, rng: Generator) -> None:
    hint = "Given two classes at once, LinearSVC returns one column of scores, not two."
    expect_separates(student, rng, ["outdoor", "indoor"], hint)


@edge
def test_one_test_row(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["p", "q", "r"], 30)
    expect(classify(student, train, labels, train[:1]) == labels[0], "A lone test row went wrong.")


@edge
def test_uses_c(student: Student, rng: Generator) -> None:
    if student.probe(probes.takes, "svm_classify", "C"):
        expect_c_matters(student.svm_classify, rng)


@edge
def test_many_classes(student: Student, rng: Generator) -> None:
    names = [f"place {'n' * (i % 5)}{i}" for i in rng.permutation(19)]
    expect_separates(student, rng, names, "Is the number of classes hard-coded?")


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["a", "b", "c"], 20)
    expect_inputs_unchanged(student, "svm_classify", train, labels, train[:5] + 0.1)
