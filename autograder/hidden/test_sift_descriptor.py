import numpy as np
from numpy.random import Generator

from autograder import reference
from scenelab.checking.expect import as_array, expect
from scenelab.checking.roles import or_else_with
from scenelab.checking.student import Student
from scenelab.checks.test_sift_descriptor import expect_calls_its_parts, gradients, normalised


def test_gradients_of_a_random_patch(student: Student, rng: Generator) -> None:
    patch = rng.random((9, 12))
    got, expected = (
        (magnitude * np.exp(1j * angle))[1:-1, 1:-1]
        for magnitude, angle in (gradients(student, patch), reference.image_gradients(patch))
    )
    expect(np.allclose(got, expected, atol=1e-3), "Inside a random patch, your gradients are off.")


def test_bins_of_random_gradients(student: Student, rng: Generator) -> None:
    given = rng.uniform(0, 3, (7, 9)), rng.uniform(0, 6.28, (7, 9))
    got = as_array(student.orientation_bins(*given), (7, 9, 8))
    expect(
        np.allclose(got, reference.orientation_bins(*given), atol=1e-3),
        "For random gradients, your shares are off.",
    )


def test_normalises_random_values(student: Student, rng: Generator) -> None:
    for scale in (0.05, 300):
        values = scale * rng.random(128) ** 8
        expect(
            np.allclose(
                normalised(student, values), reference.normalise_and_clip(values), atol=1e-3
            ),
            f"For 128 random values up to {scale}, your result is off.",
        )


@or_else_with("parts")
def test_describes_a_random_patch(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_calls_its_parts(student, rng)
    patch = rng.random((24, 24)).cumsum(axis=0)
    got = as_array(student.sift_descriptor(patch), (128,))
    return expect(np.allclose(got, reference.sift_descriptor(patch), atol=1e-3), "It is off.")
