import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student

MIXTURE = np.array([0.2, 0.8]), np.array([[0.0], [20]]), np.array([[4.0], [1]])


def encode(student: Student, points: np.ndarray, *mixture: np.ndarray) -> np.ndarray:
    given = f"From fisher_vector, for means of shape {mixture[1].shape}"
    return as_array(student.fisher_vector(points, *mixture), (2 * mixture[1].size,), given)


def test_root_sift(student: Student) -> None:
    for kind, scale in ((np.uint8, 1), (np.float32, 0.002)):
        descriptors = np.zeros((2, 128))
        descriptors[0, :2], descriptors[1, :4] = (144, 81), 200
        got = as_array(student.root_sift((scale * descriptors).astype(kind)), (2, 128))[:, :2]
        suspects = {
            "Scale to unit sum, and then take the root.": [[12 / 21, 9 / 21], [0.25, 0.25]],
            "Take the square root too.": [[0.64, 0.36], [0.25, 0.25]],
        }
        given = f"Two {kind.__name__} rows start with {scale} x [144, 81] and {scale} x [200] * 4."
        expect_close(got, [[0.8, 0.6], [0.5, 0.5]], given, likely_cause(got, suspects))


def test_principal_axes(student: Student) -> None:
    directions = np.array([[2, 3, 6], [3, -6, 2], [6, 2, -3]]) / 7
    spread = directions * [[3], [2], [1]]
    mean, axes = as_parts(
        student.fit_pca(np.add([*spread, *-spread], [10, 20, 5]), 2), (3,), (3, 2)
    )
    given = (
        "Points around (10, 20, 5) vary most along (2, 3, 6) / 7, and then along (3, -6, 2) / 7."
    )
    expect_close(mean, [10, 20, 5], given, "Return the mean of each column.")
    got, first = axes * np.sign(axes[0]), directions.T
    suspects = {
        "eigh sorts from the smallest variance up.": first[:, [2, 1]],
        "The largest variance comes first.": first[:, [1, 0]],
    }
    expect_close(got, first[:, :2], given, likely_cause(got, suspects))


def test_a_worked_example(student: Student) -> None:
    got = encode(student, np.array([[4.0], [17], [17]]), *MIXTURE)
    raw = np.array([2 / 0.2**0.5, -6 / 0.8**0.5, 3 / 0.4**0.5, 16 / 1.6**0.5]) / 3

    def scaled(values: np.ndarray) -> np.ndarray:
        return values / np.sqrt(abs(values) * abs(values).sum())

    expected = scaled(raw)
    suspects = {
        "Take the signed square root of each value.": raw / np.linalg.norm(raw),
        "Keep each value's sign.": abs(expected),
        "Scale to unit length, after the square root.": raw / np.sqrt(abs(raw)),
        "All of `first` comes before `second`.": expected[[0, 2, 1, 3]],
        "Divide by the root of the variance, not by the variance.": scaled(raw / [2, 1, 1, 1]),
        "Summed over the points, q times 1 is S0, not 1.": scaled(
            raw + np.array([0, 0, 0, 1 / 1.6**0.5]) / 3
        ),
    }
    expect_close(
        got,
        expected,
        "Two Gaussians have priors 0.2 and 0.8, means 0 and 20, and variances 4 and 1. The points "
        f"are 4, 17 and 17, so before normalising the vector is {raw.round(3)}.",
        likely_cause(got, suspects),
    )


def test_overlapping_gaussians(student: Student) -> None:
    mixture = [0.3, 0.7], [[0.0, 0], [1, 2]], [[1.0, 4], [2, 0.5]]
    points = [[0.0, 1], [2, -1], [1, 3]]
    expect_close(
        encode(student, *map(np.array, (points, *mixture))),
        [0.566, -0.149, -0.206, 0.2, 0.529, -0.315, -0.291, 0.333],
        f"The priors, means and variances are {mixture}; the points {points}.",
        "Each point is shared among the Gaussians by its posteriors. Flatten Gaussian by Gaussian.",
        tolerance=0.005,
    )


@edge
def test_no_points(student: Student) -> None:
    expect(not encode(student, np.zeros((0, 1)), *MIXTURE).any(), "Without points, return zeros.")


@edge
def test_a_point_far_from_every_gaussian(student: Student) -> None:
    got = encode(student, np.array([[-300.0], [1]]), *MIXTURE)
    hint = "There densities underflow: work with their logarithms."
    expect(got[0] < -0.05 and got[2] > 0.9, "A point 150 deviations away had no effect.", hint)


@edge
def test_points_that_barely_pull(student: Student) -> None:
    length = np.linalg.norm(encode(student, np.array([[-2.0], [2.02]]), *MIXTURE))
    expect_close(np.array(length), 1, "This is the length, for points that fit the mixture well.")


@edge
def test_a_descriptor_of_zeros(student: Student) -> None:
    got = as_array(student.root_sift(np.zeros((1, 128), np.uint8)), (1, 128))
    expect(not got.any(), "A row of zeros stays zeros.")


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    for kind in (np.float32, np.float64):
        expect_inputs_unchanged(student, "root_sift", rng.random((2, 128)).astype(kind))
    expect_inputs_unchanged(student, "fit_pca", rng.random((9, 3)), 2)
    expect_inputs_unchanged(student, "fisher_vector", rng.random((5, 1)), *MIXTURE)
