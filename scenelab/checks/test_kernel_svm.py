from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from scenelab.checking import probes
from scenelab.checking.expect import (
    as_array,
    as_labels,
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student
from scenelab.checks.test_svm import (
    clusters,
    expect_c_matters,
    expect_labels,
    expect_linear_and_one_vs_all,
)

A, B = np.array([[0.5, 0.5], [0.25, 0.75]]), np.array([[1, 0], [0.5, 0.5], [0.1, 0.4]])
GIVEN = f"a is {A.tolist()}, b is {B.tolist()}, and sigma is 0.8."


def kernel(student: Student, a: np.ndarray, b: np.ndarray, kind: str, sigma: float) -> np.ndarray:
    given = f"For {len(a)} and {len(b)} rows"
    return as_array(student.kernel_matrix(a, b, kind, sigma), (len(a), len(b)), given)


def classify(
    student: Student, train: np.ndarray, labels: Sequence[str], test: np.ndarray, C: float = 10.0
) -> np.ndarray:
    return as_labels(student.kernel_svm_classify(train, labels, test, C), len(test), labels)


def on_dot_products(
    student: Student, train: np.ndarray, labels: list[str], test: np.ndarray, C: float = 10.0
) -> np.ndarray:
    return classify(student, train @ train.T, labels, test @ train.T, C)


def expect_separates(student: Student, rng: Generator, names: Sequence[str]) -> None:
    (train, labels), (test, truth) = clusters(rng, names, 12), clusters(rng, names, 4)
    expect_labels(on_dot_products(student, train, labels, test), truth)


def test_rbf_kernel(student: Student) -> None:
    got, squares = (
        kernel(student, A, B, "rbf", 0.8),
        np.array([[0.5, 0, 0.17], [1.125, 0.125, 0.145]]),
    )
    suspects = {
        "Square the distance.": np.exp(-np.sqrt(squares) / 1.28),
        "sigma is not scikit-learn's gamma.": np.exp(-0.8 * squares),
    }
    hint = likely_cause(got, suspects)
    expect_close(got, np.exp(-squares / 1.28), GIVEN, hint)


def test_chi_squared_kernel(student: Student) -> None:
    got, sums = (
        kernel(student, A, B, "chi2", 0.8),
        np.array([[2 / 3, 0, 5 / 18], [1.2, 2 / 15, 0.1708]]),
    )
    suspects = {
        "There is no factor 1/2 in the sum.": np.exp(-sums / 1.6),
        "Divide by sigma itself.": np.exp(-sums / 1.28),
        "sigma is not scikit-learn's gamma.": np.exp(-0.8 * sums),
    }
    expect_close(got, np.exp(-sums / 0.8), GIVEN, likely_cause(got, suspects))


def test_intersection_kernel(student: Student) -> None:
    expected = [[0.5, 1, 0.5], [0.25, 0.75, 0.5]]
    expect_close(kernel(student, A, B, "intersection", 0.8), expected, GIVEN)


def test_separates_clusters(student: Student, rng: Generator) -> None:
    expect_separates(student, rng, ["street", "coast", "office", "forest"])


def test_highest_score_wins(student: Student, rng: Generator) -> None:
    names = ["a", "b", "c", "d", "e"]
    got = on_dot_products(
        student, *clusters(rng, names, 20), 0.3 * np.eye(5, 7) + 0.14 * (np.arange(7) < 5)
    )
    expect(
        got.tolist() == names,
        f"Where no SVM claims a point, expected the closest, {names}; yours is {got.tolist()}.",
        "Compare the scores from decision_function, not the yes or no from predict.",
    )


def test_one_machine_per_class(student: Student, rng: Generator) -> None:
    hint = "The kernel is that of dot products. Without kernel='precomputed', SVC adds its own."
    expect_linear_and_one_vs_all(partial(on_dot_products, student), rng, hint)


@edge
def test_two_classes(student: Student, rng: Generator) -> None:
    expect_separates(student, rng, ["outdoor", "indoor"])


@edge
def test_uses_c(student: Student, rng: Generator) -> None:
    expect_c_matters(partial(on_dot_products, student), rng)


@edge
def test_a_bin_that_is_empty_in_both(student: Student) -> None:
    row = np.array([[1.0, 0]])
    expect_close(kernel(student, row, row, "chi2", 0.8), [[1]], "a and b are [[1, 0]]; 0 / 0 is 0.")


@edge
def test_long_rows_fit_in_memory(student: Student, rng: Generator) -> None:
    rows = rng.random((40, 13_000)) / 6_500
    for kind in ("rbf", "chi2", "intersection"):
        _, peak = as_parts(
            student.probe(probes.peak_memory, "kernel_matrix", rows, rows, kind), (40, 40), ()
        )
        expect(
            peak < 16 * rows.nbytes,
            f"For 40 rows of 13,000 values, your {kind} kernel took {peak / 1e6:.0f} MB of memory.",
            "With 1,500 rows, an (N, M, D) array will not fit. Loop over rows.",
        )


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    for kind in ("rbf", "chi2", "intersection"):
        expect_inputs_unchanged(student, "kernel_matrix", A, B, kind)
    points, labels = clusters(rng, ["a", "b"], 5)
    gram = points @ points.T
    expect_inputs_unchanged(student, "kernel_svm_classify", gram, labels, gram[:3].copy())
