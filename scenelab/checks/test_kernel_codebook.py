from typing import Any

import numpy as np

from scenelab.checking.expect import (
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student

WORDS = np.array([[3.0], [-1], [9], [2]])


def shares(student: Student, descriptors: Any, words: np.ndarray, *args: Any) -> list[np.ndarray]:
    """`args` are sigma, and then perhaps nearest and power."""
    shape = len(descriptors), args[1] if len(args) > 1 else 3
    return as_parts(student.kernel_codebook(np.array(descriptors), words, *args), shape, shape)


def softmax(costs: Any) -> np.ndarray:
    weights = 1 / np.exp(costs)
    return weights / weights.sum()


def test_nearest_words_first(student: Student) -> None:
    words, _ = shares(student, [[0.0], [8.0]], WORDS, 4.0)
    given = "The words are at 3, -1, 9 and 2; the descriptors at 0 and 8."
    expect_close(words, [[1, 3, 0], [2, 0, 3]], given, "List the 3 nearest words, nearest first.")


def test_shares_for_power_2(student: Student) -> None:
    _, (got, _) = shares(student, [[0.0], [8.0]], WORDS, 4.0)
    distances = np.array([1.0, 2, 3])
    suspects = {
        "Make each descriptor's shares sum to 1.": np.exp(-(distances**2) / 4),
        "Raise the distance to `power`.": softmax(distances / 4),
        "The distance is squared twice.": softmax(distances**4 / 4),
        "Divide by sigma itself, not by its square.": softmax(distances**2 / 16),
        "Divide by sigma itself, not by 2 sigma**2.": softmax(distances**2 / 32),
    }
    expect_close(
        got,
        softmax(distances**2 / 4),
        "The nearest words are 1, 2 and 3 away, and sigma is 4.",
        likely_cause(got, suspects),
    )


def test_shares_for_power_5(student: Student) -> None:
    _, (got, _) = shares(student, [[0.0], [8.0]], WORDS, 50.0, 2, 5)
    given = "The nearest words are 1 and 2 away; sigma=50, nearest=2, power=5."
    expect_close(
        got,
        softmax([1 / 50, 32 / 50]),
        given,
        likely_cause(got, {"Is `power` used?": softmax([1 / 50, 4 / 50])}),
    )


def test_sift_bytes(student: Student) -> None:
    descriptors = np.array([[10, 200], [250, 0]], np.uint8)
    words, votes = shares(
        student, descriptors, np.array([[50, 170], [10, 100], [250, 90]], np.uint8), 5000.0, 2
    )
    given = "The words are (50, 170), (10, 100), (250, 90); the descriptors (10, 200), (250, 0)."
    hint = "Sum the squares over all columns, in floats: uint8 wraps around."
    expect_close(words, [[0, 1], [2, 1]], given, hint)
    expect_close(votes[0], softmax([0.5, 2]), given, hint)


@edge
def test_far_words_do_not_underflow(student: Student) -> None:
    words, expected = np.array([[100.0], [100.005], [300]]), [[0.731, 0.269, 0], [0.5, 0.5, 0]]
    result = student.kernel_codebook(np.array([[0.0], [100]]), words, 1.0)
    hint = "exp(-10000) is 0 as a float. Subtract each row's least exponent first: ratios stay."
    has_votes = isinstance(result, list) and len(result) == 2
    expect(not (has_votes and "nan" in str(result[1])), "Far from every word, you give NaN.", hint)
    _, votes = as_parts(result, (2, 3), (2, 3))
    given = "The words are at 100, 100.005 and 300, the descriptors at 0 and 100, and sigma is 1."
    expect_close(votes, expected, given, hint, tolerance=0.01)


@edge
def test_one_word_or_all(student: Student) -> None:
    for nearest in (1, 4):
        words, _ = shares(student, [[0.0]], WORDS, 40.0, nearest)
        expect_close(words, [[1, 3, 0, 2][:nearest]], f"There are 4 words, and nearest={nearest}.")


@form
def test_leaves_its_inputs_unchanged(student: Student) -> None:
    expect_inputs_unchanged(student, "kernel_codebook", np.array([[0.5], [4]]), WORDS, 2.0)
