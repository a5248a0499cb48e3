from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    as_labels,
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers.parts import are_equal, assembled, slopes_of_cubes, x_after_measuring
from scenelab.checks.test_svm import clusters, expect_labels

W, B = np.array([2.0, -1]), 0.5
FEATS, SIGNS = np.array([[1.0, 0], [0, 1], [1, 2], [2, 1]]), np.array([1.0, -1, 1, -1])
GIVEN = (
    f"w is [2, -1], b is 0.5, the rows are {FEATS.tolist()} and their signs [1, -1, 1, -1], so the "
    "margins are [2.5, 0.5, 0.5, -3.5]."
)


def loss(student: Student, *args: object) -> np.ndarray:
    return as_array(student.hinge_loss(*args), ())


def slopes(student: Student, w: np.ndarray, *args: object) -> np.ndarray:
    """Those of w, and then that of b."""
    return np.hstack(as_parts(student.hinge_gradient(w, *args), w.shape, ()))


def measured(student: Student, x: np.ndarray, h: float) -> np.ndarray:
    return as_array(student.probe(slopes_of_cubes, "numerical_gradient", x, h), x.shape)


def classify(
    student: Student, train: np.ndarray, labels: Sequence[str], test: np.ndarray, *lam: float
) -> np.ndarray:
    return as_labels(student.linear_classify(train, labels, test, *lam), len(test), labels)


def expect_descends(student: Student) -> None:
    answers = {"hinge_gradient": [(np.array([1.0, -2]), 3.0), (np.array([4.0, 2]), -1.0)]}
    result, calls = assembled(student, "train_svm", answers, FEATS, SIGNS, 0.1, 2, 4.0)
    asked = calls["hinge_gradient"]
    expect(len(asked) == 2, f"For 2 steps, train_svm calls hinge_gradient {len(asked)} times.")
    expect(
        are_equal(asked[0], [0, 0], 0, FEATS, SIGNS, 0.1),
        "At first, hinge_gradient should get zeros for w and b, and then feats, signs and lam.",
    )
    got = np.hstack(as_parts(result, (2,), ()))
    suspects = {"Move against the slope.": [12, -4, 10], "The steps must shrink.": [-20, 0, -8]}
    given = "The rate is 4. In 2 steps, the slopes of w and b are [1, -2, 3] and then [4, 2, -1]."
    expect_close(got, [-12, 4, -10], given, likely_cause(got, suspects))
    expect(are_equal(asked[1], [-4, 8], -12), "Each step needs the slopes at the newest w and b.")


def expect_one_vs_all(student: Student) -> None:
    labels, axes = ["sea", "hill", "town", "hill"], np.eye(3)
    answers = {"train_svm": [(axes[0], -2.0), (axes[1], -3.0), (axes[2], -4.0)]}
    test = np.array([[0.0, 0, 0], [0, 1.5, 0], [0, 0, 2.5], [5, 9, 0], [0, 0.5, 1]])
    train = np.arange(12.0).reshape(4, 3)
    result, calls = assembled(student, "linear_classify", answers, train, labels, test, 0.003)
    names = []  # in the order of training
    for given in calls["train_svm"]:
        for name in set(labels):
            if are_equal(given, train, [1 if label == name else -1 for label in labels], 0.003):
                names.append(name)
    expect(
        len(set(names)) == len(calls["train_svm"]) == 3,
        "Call train_svm once a class, with all training rows, the signs +1 and -1, and lam.",
    )
    got, expected = as_labels(result, 5, labels).tolist(), [names[i] for i in (0, 1, 2, 1, 0)]
    expect(
        got == expected,
        f"The highest scores belong to {expected}; yours is {got}.",
        "A score is w @ x + b, and the highest wins, even if it is negative.",
    )


def test_loss_of_the_margins(student: Student) -> None:
    got = loss(student, W, B, FEATS, SIGNS, 0.0)
    suspects = {"Take the mean, not the sum.": 5.5, "A margin above 1 costs 0, not less.": 1}
    expect_close(got, 1.375, f"{GIVEN} lam is 0.", likely_cause(got, suspects))


def test_loss_of_the_weights(student: Student) -> None:
    got = loss(student, W, B, FEATS, SIGNS, 0.4)
    suspects = {"Halve lam.": 3.375, "Square the length of w.": 1.8222, "Leave out b.": 2.425}
    expect_close(got, 2.375, f"{GIVEN} lam is 0.4.", likely_cause(got, suspects))


def test_gradient_of_the_margins(student: Student) -> None:
    got = slopes(student, W, B, FEATS, SIGNS, 0.0)
    suspects = {
        "That is the way down. The gradient points up.": [-0.25, 0, -0.25],
        "Divide by the number of rows.": [1, 0, 1],
        "Divide by the number of all rows, not only of those that pull.": [1 / 3, 0, 1 / 3],
        "For w too, divide by the number of all rows.": [1 / 3, 0, 0.25],
        "For b too, divide by the number of all rows.": [0.25, 0, 1 / 3],
        "A row pulls while its margin is below 1, not only below 0.": [0.5, 0.25, 0.25],
    }
    given = f"{GIVEN} lam is 0. The two slopes of w, and then that of b:"
    expect_close(got, [0.25, 0, 0.25], given, likely_cause(got, suspects))


def test_gradient_of_the_weights(student: Student) -> None:
    got = slopes(student, W, -1.25, FEATS, SIGNS, 0.4)
    suspects = {
        "The slope of lam / 2 * |w|^2 is lam * w.": [1.6, -1.05, -0.25],
        "lam does not apply to b.": [0.8, -0.65, -0.75],
    }
    given = f"{GIVEN} With b = -1.25 they are [0.75, 2.25, -1.25, -1.75]. lam is 0.4. The slopes:"
    expect_close(got, [0.8, -0.65, -0.25], given, likely_cause(got, suspects))


def test_measures_slopes(student: Student) -> None:
    got = measured(student, np.array([1.0, 2, -1]), 0.5)
    suspects = {
        "Divide by 2 h.": [2.5, 22.5, 10.5],
        "Nudge both ways.": [2.75, 14.25, 3.75],
        "Use the h that you are given.": [1, 11, 5],
    }
    given = "The function is sum(x ** 3) + prod(x), x is [1, 2, -1], and h is 0.5."
    expect_close(got, [1.25, 11.25, 5.25], given, likely_cause(got, suspects))
    got = measured(student, np.array([2.0, 1]), 1e-4)
    expect_close(got, [13, 5], "The function is sum(x ** 3) + prod(x), x is [2, 1], h is 0.0001.")


@or_else_with("parts")
def test_descends(student: Student) -> None:
    if student.concessions:
        return expect_descends(student)
    result = student.train_svm(FEATS, np.array([1.0, 1, 1, -1]), 0.1, 3, 3.0)
    got = np.hstack(as_parts(result, (2,), ()))
    return expect_close(got, [-1.15, 0.38, 1], "After 3 steps, w and b:")


@or_else_with("parts")
def test_one_machine_for_each_class(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_one_vs_all(student)
    names = ["street", "coast", "office"]
    (train, labels), (test, truth) = clusters(rng, names, 8), clusters(rng, names, 3)
    expect_labels(classify(student, train, labels, test), truth)
    line, sides = np.array([[0.0], [0.4], [0.5], [0.5], [0.6]]), list("abbbb")
    for lam, first in ((1e-4, "a"), (0.05, "b")):  # a strong lam gives up the lone row
        got = classify(student, line, sides, line, lam)
        expect(got.tolist() == [first, *"bbbb"], "Pass on lam.")
    return None


@edge
def test_a_margin_of_exactly_1(student: Student) -> None:
    got = slopes(student, np.ones(1), 0.0, np.ones((1, 1)), np.ones(1), 0.0)
    expect_close(got, [0, 0], "The only row has a margin of exactly 1, so it does not pull.")


@form
def test_leaves_its_inputs_unchanged(student: Student) -> None:
    for function in ("hinge_loss", "hinge_gradient"):
        expect_inputs_unchanged(student, function, W, B, FEATS, SIGNS, 0.1)
    after = as_array(student.probe(x_after_measuring, "numerical_gradient", W), W.shape)
    expect_close(after, W, "numerical_gradient changed x.", "Nudge a copy, or put x[j] back.")
