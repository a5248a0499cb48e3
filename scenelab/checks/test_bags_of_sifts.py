from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checks import probes
from scenelab.checks.expect import (
    as_array,
    expect,
    expect_inputs_unchanged,
    relative_difference,
    show,
)
from scenelab.checks.pictures import ImageWriter, blotches, stripe_word, stripes
from scenelab.checks.student import Student

DIRECTIONS = (0, 45, 90, 135)
STRIPE_WORDS = np.array([stripe_word(degrees) for degrees in DIRECTIONS])


def bags(student: Student, paths: list[Path], words: np.ndarray = STRIPE_WORDS) -> np.ndarray:
    given = f"For {len(paths)} images and {len(words)} words"
    return as_array(student.get_bags_of_sifts(paths, words), (len(paths), len(words)), given)


def test_column_j_counts_word_j(student: Student, save_images: ImageWriter) -> None:
    order = [2, 0, 3, 1, 0]
    rows = bags(student, save_images(*(stripes(100, 120, DIRECTIONS[j]) for j in order)))
    for j, row in zip(order, rows, strict=True):
        expect(
            row[j] > 0 and abs(np.delete(row, j)).max() < 0.3 * row[j],
            f"Every descriptor of an image was nearest to word {j} of 4. Your row is {show(row)}.",
            "Take the nearest word, and count into exactly K bins for words 0 to K - 1. "
            "np.histogram picks its own range unless it is given one.",
        )


def test_image_size_does_not_matter(student: Student, save_images: ImageWriter) -> None:
    small, large = bags(student, save_images(stripes(70, 70), stripes(200, 240)))
    expect(
        small.any() and relative_difference(small, large) < 0.1,
        f"The same stripes gave {show(small)} in a small image and {show(large)} in a large one.",
        "Normalise each image's histogram by itself.",
    )


def test_each_image_stands_alone(student: Student, save_images: ImageWriter) -> None:
    paths = save_images(*(stripes(90, 90, degrees) for degrees in (0, 90, 0, 0, 45, 135)))
    expect(
        relative_difference(bags(student, paths)[0], bags(student, paths[:2])[0]) < 0.05,
        "An image's row changed when other images were left out of the list.",
        "Normalise each row by itself (axis=1), not across the batch.",
    )


def test_small_and_featureless_images(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    bags(
        student, save_images(blotches(rng, 48, 48), np.full((80, 60), 0.5), blotches(rng, 49, 130))
    )


def test_same_sift_size_as_the_vocabulary(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    paths = save_images(*(blotches(rng, 120, 120) for _ in range(8)))
    here = student.probe(probes.sift_sizes, "get_bags_of_sifts", paths[:1], STRIPE_WORDS)
    there = student.borrow("vocabulary", probes.sift_sizes, "build_vocabulary", paths, 3)
    if isinstance(here, list) and isinstance(there, list) and here and there:
        expect(
            any(repr(size) in map(repr, there) for size in here),
            f"build_vocabulary runs SIFT with size {there}, and get_bags_of_sifts with {here}.",
            "Words learned from patches of one size describe another size poorly.",
        )


def test_leaves_the_vocabulary_unchanged(student: Student, save_images: ImageWriter) -> None:
    expect_inputs_unchanged(
        student, "get_bags_of_sifts", save_images(stripes(60, 60)), STRIPE_WORDS
    )
