from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
    show,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


def histogram(student: Student, image: Any, bins: int) -> np.ndarray:
    result = student.color_histogram(np.array(image, np.float32), bins)
    return as_array(result, (bins**3,), f"For bins={bins}")


def expect_entry(student: Student, colour: list[float], bins: int, entry: int, hint: str) -> None:
    found = np.flatnonzero(histogram(student, [[colour] * 2] * 2, bins)).tolist()
    given = f"With bins={bins}, the colour {colour} belongs to entry {entry}"
    expect(found == [entry], f"{given}; you counted {show(found)}.", hint)


def test_a_worked_example(student: Student) -> None:
    pixels = [[[0.9, 0.1, 0.1], [0.9, 0.2, 0.3]], [[0.1, 0.1, 0.6], [0.7, 0.7, 0.1]]]
    got, expected = histogram(student, pixels, 2), np.array([0, 1, 0, 0, 2, 0, 1, 0]) / 4
    suspects = {
        "Red counts most in an entry's number.": np.array([0, 2, 0, 1, 1, 0, 0, 0]) / 4,
        "Divide by the number of pixels.": 4 * expected,
    }
    expect_close(got, expected, f"The pixels are {pixels}; bins=2.", likely_cause(got, suspects))


def test_parts_are_equal_and_fixed(student: Student) -> None:
    hint = "The parts are equal and fixed, whatever the image holds."
    expect_entry(student, [0.2, 0.7, 0.8], 4, 11, hint)
    expect_entry(student, [0.9, 0.1, 0.4], 3, 19, hint)


@edge
def test_black_and_white(student: Student) -> None:
    expect_entry(student, [0, 0, 0], 4, 0, "")
    expect_entry(student, [1, 1, 1], 4, 63, "The value 1 belongs to the last part.")


@edge
def test_one_bin_or_many(student: Student) -> None:
    expect_entry(student, [0.3, 0.6, 0.9], 1, 0, "")
    expect_entry(student, [0.9, 0.1, 0.3], 8, 450, "As uint8, a number wraps around past 255.")


@form
def test_leaves_the_image_unchanged(student: Student, rng: Generator) -> None:
    expect_inputs_unchanged(student, "color_histogram", rng.random((4, 5, 3)))
