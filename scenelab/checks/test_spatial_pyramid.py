from typing import Any

import numpy as np

from scenelab.checking.expect import (
    as_array,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


def pyramid(
    student: Student,
    points: Any,
    words: Any,
    shape: tuple[int, int],
    size: int,
    levels: int,
    votes: np.ndarray | None = None,
) -> np.ndarray:
    points, words = np.array(points, float).reshape(-1, 2), np.array(words, int)
    result = student.spatial_pyramid(points, words, shape, size, levels, votes)
    length = size * sum(4**level for level in range(levels + 1))
    return as_array(result, (length,), f"For {size} words and levels={levels}")


def expect_cell(
    student: Student, point: tuple[float, float], shape: tuple[int, int], cell: int, hint: str
) -> None:
    found = np.flatnonzero(pyramid(student, [point] * 2, [0, 0], shape, 1, 2)[5:]).tolist()
    expect(
        found == [cell],
        f"In an image of shape {shape}, the point (y, x) = {point} is in cell {cell} of the 16 at "
        f"level 2. You counted it in {found}.",
        hint,
    )


def test_a_worked_example(student: Student) -> None:
    points, words = [[1, 1], [1, 7], [2, 6], [7, 7]], [0, 1, 1, 0]
    got = pyramid(student, points, words, (8, 8), 2, 1)
    counts = np.array([2, 2, 1, 0, 0, 2, 0, 0, 1, 0])
    once = np.minimum(counts, 1)
    suspects = {
        "Divide by the number of points.": counts / 2,
        "`h[index] += v` counts a repeated index once: use np.add.at or np.bincount.": once / 8,
        "Cells go row by row, and points are (y, x).": counts[[0, 1, 2, 3, 6, 7, 4, 5, 8, 9]] / 8,
    }
    expect_close(
        got,
        counts / 8,
        f"An 8 x 8 image has the words {words} at {points}; levels=1.",
        likely_cause(got, suspects),
    )


def test_level_weights(student: Student) -> None:
    for levels, weights in ((2, [1 / 4, 1 / 4, 1 / 2]), (3, [1 / 8, 1 / 8, 1 / 4, 1 / 2])):
        got = pyramid(student, [[3, 3], [3, 30], [50, 20]], [0, 0, 0], (64, 64), 1, levels)
        expect_close(
            np.array([part.sum() for part in np.split(got, [1, 5, 21][:levels])]),
            weights,
            f"These are the sums of levels 0 to {levels}.",
            "The finest level weighs most, and level 0 the same as level 1.",
        )


def test_image_that_is_not_square(student: Student) -> None:
    hint = "Points are (y, x), and the shape is (height, width)."
    expect_cell(student, (35, 60), (40, 200), 13, hint)
    expect_cell(student, (60, 35), (200, 40), 7, hint)


def test_votes(student: Student) -> None:
    expect_close(
        pyramid(student, [[1, 1]] * 3, [0, 1, 1], (4, 4), 2, 1, np.array([0.2, 0.1, 0.5]))[:4],
        [0.125, 0.375] * 2,
        "The words [0, 1, 1] of one cell have the votes [0.2, 0.1, 0.5]. The row begins:",
        "Add each point's vote (with np.add.at or np.bincount), and divide by their sum.",
    )


@edge
def test_borders_and_edges(student: Student) -> None:
    hint = "A point on a border belongs to the next cell, and one on the far edge to the last."
    for point, cell in (((0, 0), 0), ((20, 10), 9), ((40, 40), 15), ((5, 40), 3)):
        expect_cell(student, point, (40, 40), cell, hint)


@edge
def test_no_points(student: Student) -> None:
    expect(not pyramid(student, [], [], (8, 8), 3, 1).any(), "Without points, return zeros.")


@edge
def test_sides_that_do_not_divide(student: Student) -> None:
    hint = "The cells are equal, so their sides need not be whole numbers."
    for point, cell in (((7.5, 2.5), 8), ((8.25, 5.5), 14), ((2.74, 8.24), 2)):
        expect_cell(student, point, (11, 11), cell, hint)


@edge
def test_level_0_alone(student: Student) -> None:
    expect_close(pyramid(student, [[1, 1]], [1], (4, 4), 2, 0), [0, 1], "One point; levels=0.")


@form
def test_leaves_its_inputs_unchanged(student: Student) -> None:
    points, words = np.array([[8.0, 8], [1, 5]]), np.array([1, 0])
    expect_inputs_unchanged(student, "spatial_pyramid", points, words, (8, 8), 2, 2, np.ones(2))
