from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect, expect_close, expect_inputs_unchanged
from scenelab.checks.student import Student


def histogram(student: Student, image: Any, bins: int) -> np.ndarray:
    result = student.color_histogram(np.array(image, np.float32), bins)
    return as_array(result, (bins**3,), f"For bins={bins}")


def test_a_worked_example(student: Student) -> None:
    pixels = [[0.9, 0.1, 0.1], [0.9, 0.2, 0.3], [0.1, 0.1, 0.6], [0.7, 0.7, 0.1]]
    expect_close(
        histogram(student, [pixels], 2),
        [0, 0.25, 0, 0, 0.5, 0, 0.25, 0],
        f"The pixels are {pixels}; bins=2.",
        "Red counts most in an entry's number. Count every pixel, and divide by their number.",
    )


def test_range_is_0_to_1(student: Student) -> None:
    for colour, entry in (
        ([0, 0, 0], 0),
        ([1, 1, 1], 63),
        ([0.3, 0.3, 1], 23),
        ([0.2, 0.7, 0.8], 11),
    ):
        found = np.flatnonzero(histogram(student, [[colour] * 2], 4)).tolist()
        expect(
            found == [entry],
            f"With bins=4, the colour {colour} belongs to entry {entry}; you counted {found}.",
            "The parts are equal and fixed, whatever the image holds; 1 belongs to the last.",
        )


def test_leaves_the_image_unchanged(student: Student, rng: Generator) -> None:
    expect_inputs_unchanged(student, "color_histogram", rng.random((4, 5, 3)))
