import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.exam import Exam
from scenelab.checks.expect import correlation, expect
from scenelab.checks.pictures import ImageWriter, blotches
from scenelab.checks.student import Student
from scenelab.checks.test_tiny_images import blocks, tiny_images


def test_tall_wide_and_odd_images(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    square, _ = blocks(rng)
    margins = {
        "tall": ((71, 72), (0, 0)),
        "wide": ((0, 0), (45, 44)),
        "nearly square": ((0, 1), (0, 0)),
    }
    framed = [np.pad(square, margin, constant_values=1) for margin in margins.values()]
    bare, *rows = tiny_images(student, save_images(square, *framed))
    for shape, row in zip(margins, rows, strict=True):
        expect(
            correlation(bare, row) > 0.85,
            f"A {shape} image and its central square gave different rows.",
            "Either side can be the longer one, and the margin can be odd or zero.",
        )


def test_keeps_all_of_the_square(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    sides = (16, 48, 320)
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


def test_any_number_of_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    paths = save_images(*(blotches(rng, 32, 40) for _ in range(23)))
    forward = tiny_images(student, paths)
    picks = [22, 3, 22, 0]
    again = [*tiny_images(student, [paths[i] for i in picks]), *tiny_images(student, paths[7:8])]
    expect(
        np.allclose(forward[[*picks, 7]], again, atol=0.01 * abs(forward).max()),
        "The same image gave another row in a shorter, reordered list.",
        "Keep the order of image_paths, and normalise each row by itself.",
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.data
    train, test = tiny_images(student, data.train_paths), tiny_images(student, data.test_paths)
    # Centred here, so that every accepted normalisation is measured alike.
    train, test = (rows - rows.mean(axis=1, keepdims=True) for rows in (train, test))
    predicted = reference.nearest_neighbor_classify(train, data.train_labels, test, "cosine")
    exam.record(data.accuracy(predicted))
