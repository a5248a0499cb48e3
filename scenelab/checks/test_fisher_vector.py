import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import (
    as_array,
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checks.student import Student

MIXTURE = np.array([0.2, 0.8]), np.array([[0.0], [20]]), np.array([[4.0], [1]])


def encode(student: Student, points: np.ndarray, *mixture: np.ndarray) -> np.ndarray:
    given = f"From fisher_vector, for means of shape {mixture[1].shape}"
    return as_array(student.fisher_vector(points, *mixture), (2 * mixture[1].size,), given)


def test_root_sift(student: Student) -> None:
    descriptors = np.zeros((3, 128), np.uint8)
    descriptors[0, :2], descriptors[1, :4] = (144, 81), 200
    expect_close(
        as_array(student.root_sift(descriptors), (3, 128))[:, :2],
        [[0.8, 0.6], [0.5, 0.5], [0, 0]],
        "Three uint8 rows start with [144, 81], with four times 200, and with zeros alone.",
        "Divide each row by its own sum, in floats, and then take the root.",
    )


def test_principal_axes(student: Student) -> None:
    points = np.array([[0.0, 3, 0], [0, -3, 0], [0, 0, 2], [0, 0, -2], [1, 0, 0], [-1, 0, 0]]) + 10
    mean, axes = as_parts(student.fit_pca(points, 2), (3,), (3, 2))
    given = "Points around (10, 10, 10) vary most along axis 1, and then along axis 2."
    expect_close(mean, [10, 10, 10], given, "Return the mean of each column.")
    hint = "Centre the points first. eigh sorts from the smallest up, and its vectors are columns."
    expect_close(abs(axes), [[0, 0], [1, 0], [0, 1]], given, hint)


def test_a_worked_example(student: Student) -> None:
    got = encode(student, np.array([[4.0], [17], [17]]), *MIXTURE)
    raw = np.array([2 / 0.2**0.5, -6 / 0.8**0.5, 3 / 0.4**0.5, 16 / 1.6**0.5]) / 3
    expected = raw / np.sqrt(abs(raw) * abs(raw).sum())
    suspects = {
        "Take the signed square root of each value.": raw / np.linalg.norm(raw),
        "Keep each value's sign.": abs(expected),
        "Scale to unit length, after the square root.": raw / np.sqrt(abs(raw)),
        "All of `first` comes before `second`.": expected[[0, 2, 1, 3]],
    }
    otherwise = (
        "z is divided by the root of the variance; mind the priors. "
        "Summed over the points, q times a constant is S0 times that constant."
    )
    expect_close(
        got,
        expected,
        "Two Gaussians have priors 0.2 and 0.8, means 0 and 20, and variances 4 and 1. The points "
        f"are 4, 17 and 17, so before normalising the vector is {raw.round(3)}.",
        likely_cause(got, suspects, otherwise),
    )


def test_no_points(student: Student) -> None:
    expect(not encode(student, np.zeros((0, 1)), *MIXTURE).any(), "Without points, return zeros.")


def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    for kind in (np.float32, np.float64):
        expect_inputs_unchanged(student, "root_sift", rng.random((2, 128)).astype(kind))
    expect_inputs_unchanged(student, "fit_pca", rng.random((9, 3)), 2)
    expect_inputs_unchanged(student, "fisher_vector", rng.random((5, 1)), *MIXTURE)
