from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import (
    as_array,
    as_labels,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checks.student import Student
from scenelab.checks.test_svm import clusters

A, B = np.array([[0.5, 0.5, 0]]), np.array([[1, 0, 0], [0, 0.25, 0.75]])
GIVEN = f"a is {A.tolist()}, b is {B.tolist()}, and sigma is 0.8."


def kernel(student: Student, a: np.ndarray, b: np.ndarray, kind: str, sigma: float) -> np.ndarray:
    given = f"For {len(a)} and {len(b)} rows"
    return as_array(student.kernel_matrix(a, b, kind, sigma), (len(a), len(b)), given)


def classify(
    student: Student, train: np.ndarray, labels: Sequence[str], test: np.ndarray, C: float = 10.0
) -> np.ndarray:
    return as_labels(student.kernel_svm_classify(train, labels, test, C), len(test), labels)


def test_rbf_kernel(student: Student) -> None:
    got, squares = kernel(student, A, B, "rbf", 0.8), np.array([[0.5, 0.875]])
    suspects = {
        "Square the distance.": np.exp(-np.sqrt(squares) / 1.28),
        "sigma is not scikit-learn's gamma.": np.exp(-0.8 * squares),
    }
    hint = likely_cause(got, suspects, "Divide the squared distance by 2 sigma**2.")
    expect_close(got, np.exp(-squares / 1.28), GIVEN, hint)


def test_chi_squared_kernel(student: Student) -> None:
    expected = np.exp(-np.array([[2 / 3, 4 / 3]]) / 0.8)
    hint = "There is no factor 1/2 in the sum, and it is divided by sigma itself."
    expect_close(kernel(student, A, B, "chi2", 0.8), expected, GIVEN, hint)


def test_intersection_kernel(student: Student) -> None:
    hint = "Sum the smaller of each pair of values."
    expect_close(kernel(student, A, B, "intersection", 0.8), [[0.5, 0.25]], GIVEN, hint)


def test_separates_clusters(student: Student, rng: Generator) -> None:
    for names in (["street", "coast", "office"], ["outdoor", "indoor"]):
        (train, labels), (test, truth) = clusters(rng, names, 12), clusters(rng, names, 3)
        expect(
            (classify(student, train @ train.T, labels, test @ train.T) == truth).all(),
            f"On {len(names)} well-separated clusters, some of your labels are wrong.",
            "Train each class against the rest, and take the highest decision_function.",
        )


def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    for kind in ("rbf", "chi2", "intersection"):
        expect_inputs_unchanged(student, "kernel_matrix", A, B, kind)
    points, labels = clusters(rng, ["a", "b"], 5)
    gram = points @ points.T
    expect_inputs_unchanged(student, "kernel_svm_classify", gram, labels, gram[:3].copy())
