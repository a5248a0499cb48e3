from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    correlation,
    expect,
    relative_difference,
)
from scenelab.checking.pictures import ImageWriter, blotches
from scenelab.checking.roles import edge
from scenelab.checking.student import Student


def tiny_images(student: Student, paths: list[Path]) -> np.ndarray:
    return as_array(student.get_tiny_images(paths), (len(paths), 256), f"For {len(paths)} images")


def blocks(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A 96 x 96 image of 4 x 4 grey blocks, and what it looks like at 16 x 16."""
    levels = rng.permutation(np.linspace(0.2, 0.8, 16)).reshape(4, 4)
    return np.kron(levels, np.ones((24, 24))), np.kron(levels, np.ones((4, 4)))


def expect_copies(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    images, expected = zip(*(blocks(rng) for _ in range(3)), strict=True)
    rows = tiny_images(student, save_images(*images))
    for row, image, small in zip(rows, images, expected, strict=True):
        suspects = {
            "np.resize and slicing only keep the first pixels.": image.ravel()[:256],
            "It matches the transposed image: flatten row by row.": small.T,
            "It matches the image's negative.": -small,
        }
        others = [other for other in expected if other is not small]
        suspects["It matches another image: keep the order."] = max(
            others, key=partial(correlation, row)
        )
        fitting = [cause for cause, wrong in suspects.items() if correlation(row, wrong) > 0.9]
        if not row.any():
            fitting = ["It is all zeros. Were grey levels from 0 to 1 cast to integers?"]
        expect(
            correlation(row, small) > 0.8,
            "For a square image of 4 x 4 grey blocks, your row does not look like the image.",
            *fitting * (len(fitting) == 1),
        )


def expect_centres(
    student: Student, save_images: ImageWriter, rng: Generator, margins: Mapping[str, Any]
) -> None:
    square, small = blocks(rng)
    framed = [np.pad(square, margin, constant_values=1) for margin in margins.values()]
    for shape, row in zip(margins, tiny_images(student, save_images(*framed)), strict=True):
        expect(
            correlation(row, small) > 0.8,
            f"For a {shape} image, your row does not look like the square at its centre.",
            "Crop the central square before you resize. Either side can be the longer one.",
        )


def test_each_image_stands_alone(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    paths = save_images(*(blotches(rng, 50, 50, 10) for _ in range(5)))
    rows, fewer = tiny_images(student, paths), tiny_images(student, paths[:2])
    expect(
        relative_difference(rows[0], fewer[0]) < 0.01,
        "An image's row changed when other images were left out of the list.",
        "Normalise each row by itself (axis=1), not across the batch.",
    )
    expect(
        relative_difference(rows[::-1], tiny_images(student, paths[::-1])) < 0.01,
        "The list was reversed, and your rows were not.",
        "Keep the order of image_paths.",
    )
    expect_copies(student, save_images, rng)


def test_rows_are_normalised(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    expect_copies(student, save_images, rng)
    image = blotches(rng, 64, 64, 16)
    rows = tiny_images(student, save_images(image, 0.45 + 0.1 * image.T, 0.5 * image[::-1]))
    if np.allclose(rows.max(axis=1), 1, atol=0.01):
        return  # divided by the largest value, which the docstring accepts
    lengths = np.linalg.norm(rows, axis=1)
    expect(
        (abs(rows.mean(axis=1)) <= 0.02 * rows.std(axis=1)).all(),
        f"Your rows have means {rows.mean(axis=1).round(3)}; each should be 0.",
        "Subtract each image's own mean, as floats.",
    )
    expect(
        np.allclose(lengths, 1, rtol=0.02)
        or np.allclose(lengths, 16, rtol=0.02)
        or np.allclose(abs(rows).max(axis=1), 1, rtol=0.02),
        f"Your rows have lengths {lengths.round(3)}; each should be 1.",
        "Divide each row by its own length, after you have subtracted the mean.",
    )


def test_crops_the_central_square(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    expect_centres(
        student, save_images, rng, {"wide": ((0, 0), (60, 60)), "tall": ((72, 72), (0, 0))}
    )


def test_keeps_all_of_the_square(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    sides = (48, 320)
    details = [rng.uniform(0.2, 0.8, (8, 8)) for _ in sides]
    pairs = list(zip(details, sides, strict=True))
    rows = tiny_images(
        student, save_images(*(np.kron(d, np.ones((s // 8,) * 2)) for d, s in pairs))
    )
    for row, (detail, side) in zip(rows, pairs, strict=True):
        expect(
            correlation(row, np.kron(detail, np.ones((2, 2)))) > 0.7,
            f"For a {side} x {side} image, your row does not look like the whole image.",
            "The crop's side is the image's shorter side, not a fixed number of pixels.",
        )


@edge
def test_image_of_one_grey_level(student: Student, save_images: ImageWriter) -> None:
    tiny_images(student, save_images(np.zeros((40, 40)), np.full((40, 40), 0.5), np.eye(40)))


@edge
def test_odd_margins(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    margins = {"141 x 96": ((22, 23), (0, 0)), "96 x 97": ((0, 0), (1, 0))}
    expect_centres(student, save_images, rng, margins)


@edge
def test_one_small_image(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    small = blocks(rng)[1]
    (row,) = tiny_images(student, save_images(small))
    expect(correlation(row, small) > 0.8, "A 16 x 16 image, alone in its list, came out changed.")
