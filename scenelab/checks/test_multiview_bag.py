from collections.abc import Sequence
from typing import Any

import numpy as np

from scenelab.checking.expect import as_array, expect, expect_inputs_unchanged, show
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student

WORDS = 100 * np.eye(4, 64)


def expect_counts(
    student: Student, views: Sequence[np.ndarray], words: np.ndarray, counts: Any, *lines: str
) -> None:
    """Accept each of the docstring's three normalisations."""
    got = as_array(student.bag_of_views(views, words), (len(words),), f"For {len(words)} words")
    shares = np.divide(counts, max(1, np.sum(counts)))
    accepted = shares, np.sqrt(shares), shares / max(float(np.linalg.norm(shares)), 1e-9)
    expect(
        any(np.allclose(got, bag, atol=2e-3) for bag in accepted),
        lines[0],
        f"The counts are {show(counts)}, before normalising; your result is {show(got)}.",
        *lines[1:],
    )


def test_keeps_points_on_the_object(student: Student) -> None:
    mask = np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]], bool)
    points = np.array([[1.0, 2], [1, 0], [0.9, 1.2], [2, 1], [0.2, 0.9]])
    kept = student.on_object(points, np.arange(5.0)[:, None], mask)
    suspects = {
        "A point is (y, x).": [[1], [3]],
        "Round down.": [[0], [4]],
        "Keep those on it.": [[1], [3], [4]],
    }
    expect(
        np.array_equal(kept, [[0], [2]]),
        f"Of the points {points.tolist()} in the mask {mask.astype(int).tolist()}, numbers 0 and 2 "
        f"are on the object. You kept {show(kept)}.",
        *(cause for cause, wrong in suspects.items() if np.array_equal(kept, wrong)),
    )


def test_all_views_count_together(student: Student) -> None:
    expect_counts(
        student,
        [WORDS[[0, 0, 0, 0, 0, 1]] + 1, WORDS[[2]] - 1, WORDS[[1, 0]]],
        WORDS,
        [6, 2, 1, 0],
        "Three views hold the words [0, 0, 0, 0, 0, 1], [2] and [1, 0].",
        "Count all the views in one histogram, and normalise once, at the end.",
    )


def test_nearest_word_of_sift_bytes(student: Student) -> None:
    words = np.array([[10.0] * 128, [100] * 128, [250] * 128], np.float32)
    views = [np.full((2, 128), 90, np.uint8), np.full((3, 128), 20, np.uint8)]
    given = "Two uint8 descriptors are all 90 and three all 20; the words are all 10, 100 and 250."
    expect_counts(student, views, words, [3, 2, 0], given, "Use the Euclidean distance, in floats.")


@edge
def test_no_keypoints(student: Student) -> None:
    for count in (0, 2):
        kept = student.on_object(np.zeros((count, 2)), np.ones((count, 64)), np.zeros((3, 3), bool))
        expect(np.size(kept) == 0, "No keypoint is on the object, so return an array of no rows.")


@edge
def test_views_without_descriptors(student: Student) -> None:
    empty, hint = np.zeros((0, 64)), "An empty view adds nothing, and the others still count."
    views = [empty, WORDS[[3, 1]], empty]
    expect_counts(student, views, WORDS, [0, 1, 0, 1], "Two of three views are empty.", hint)
    expect_counts(student, [empty, empty], WORDS, [0] * 4, "Every view is empty.")
    expect_counts(student, [WORDS[[2]]], WORDS, [0, 0, 1, 0], "One view has one descriptor.")


@form
def test_leaves_its_inputs_unchanged(student: Student) -> None:
    expect_inputs_unchanged(student, "bag_of_views", [WORDS + 1, WORDS[:2] - 1], WORDS)
