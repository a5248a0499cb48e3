from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, correlation, expect, relative_difference
from scenelab.checks.pictures import ImageWriter, blotches
from scenelab.checks.student import Student


def tiny_images(student: Student, paths: list[Path]) -> np.ndarray:
    return as_array(student.get_tiny_images(paths), (len(paths), 256), f"For {len(paths)} images")


def blocks(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A 96 x 96 image of 4 x 4 grey blocks, and what it looks like at 16 x 16."""
    levels = rng.permutation(np.linspace(0.2, 0.8, 16)).reshape(4, 4)
    return np.kron(levels, np.ones((24, 24))), np.kron(levels, np.ones((4, 4)))


def test_rows_are_small_copies(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    images, expected = zip(*(blocks(rng) for _ in range(3)), strict=True)
    for row, small in zip(tiny_images(student, save_images(*images)), expected, strict=True):
        hint = "Resize the whole square; np.resize and slicing only keep its first pixels."
        if correlation(row, small.T) > 0.8:
            hint = "It matches the transposed image: flatten row by row."
        elif any(correlation(row, other) > 0.8 for other in expected):
            hint = "It matches another image: keep the order of image_paths."
        expect(
            correlation(row, small) > 0.8,
            "For a square image of 4 x 4 grey blocks, your row does not look like the image.",
            hint,
        )


def test_rows_are_normalised(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    image = blotches(rng, 64, 64, 16)
    rows = tiny_images(student, save_images(image, 0.3 + 0.4 * image.T, 0.5 * image[::-1]))
    if np.allclose(rows.max(axis=1), 1, atol=0.01):
        return  # divided by the largest value, which the docstring accepts
    lengths = np.linalg.norm(rows, axis=1)
    expect(
        (abs(rows.mean(axis=1)) <= 0.02 * rows.std(axis=1)).all(),
        f"Your rows have means {rows.mean(axis=1).round(3)}; each should be 0.",
        "Subtract each image's own mean, as floats: uint8 wraps around below zero.",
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
    square, _ = blocks(rng)
    wide = np.hstack([blotches(rng, 96, 60, 20), square, blotches(rng, 96, 60, 20)])
    alone, cropped = tiny_images(student, save_images(square, wide))
    expect(
        correlation(alone, cropped) > 0.9,
        "A 96 x 216 image and its central 96 x 96 square gave different rows.",
        "Crop the central square before you resize.",
    )


def test_each_image_stands_alone(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    paths = save_images(*(blotches(rng, 50, 50, 10) for _ in range(5)))
    expect(
        relative_difference(tiny_images(student, paths)[0], tiny_images(student, paths[:2])[0])
        < 0.01,
        "An image's row changed when other images were left out of the list.",
        "Normalise each row by itself (axis=1), not across the batch.",
    )


def test_image_of_one_grey_level(student: Student, save_images: ImageWriter) -> None:
    tiny_images(student, save_images(np.zeros((40, 40)), np.full((40, 40), 0.5), np.eye(40)))
