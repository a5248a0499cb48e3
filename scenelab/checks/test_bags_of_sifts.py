from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    expect,
    expect_inputs_unchanged,
    relative_difference,
    show,
)
from scenelab.checking.pictures import ImageWriter, blotches, stripe_word, stripes
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers import spies
from scenelab.sift import dsift

DIRECTIONS = (0, 45, 90, 135)
STRIPE_WORDS = np.array([stripe_word(degrees) for degrees in DIRECTIONS])
in_either_float_type = or_else_with("float64")  # whichever the student's own vocabulary has


def bags(student: Student, paths: list[Path], words: np.ndarray = STRIPE_WORDS) -> np.ndarray:
    given = f"For {len(paths)} images and {len(words)} words"
    return as_array(
        student.get_bags_of_sifts(paths, typed(student, words)), (len(paths), len(words)), given
    )


def typed(student: Student, words: np.ndarray) -> np.ndarray:
    return words.astype(np.float64 if student.concessions else np.float32)


def expect_columns(
    student: Student, save_images: ImageWriter, order: Sequence[int] = (2, 1)
) -> None:
    rows = bags(student, save_images(*(stripes(100, 120, DIRECTIONS[j]) for j in order)))
    for j, row in zip(order, rows, strict=True):
        expect(
            row[j] > 0 and abs(np.delete(row, j)).max() < 0.3 * row[j],
            f"Every descriptor of an image was nearest to word {j} of 4. Your row is {show(row)}.",
            "Count into exactly K bins, for words 0 to K - 1. np.histogram picks its own range "
            "unless it is given one." * bool(np.count_nonzero(row) <= 1 and rows.any()),
        )


@in_either_float_type
def test_column_j_counts_word_j(student: Student, save_images: ImageWriter) -> None:
    expect_columns(student, save_images, [2, 0, 3, 1, 0])


@in_either_float_type
def test_counts_follow_areas(student: Student, save_images: ImageWriter) -> None:
    mostly_upright = np.vstack([stripes(220, 200, 0), stripes(100, 200, 90)])
    mostly_level = np.hstack([stripes(200, 100, 0), stripes(200, 220, 90)])
    rows = bags(student, save_images(mostly_upright, mostly_level))
    for common, rare in (rows[0, [0, 2]], rows[1, [2, 0]]):
        expect(
            0.1 * common < rare < 0.92 * common,
            f"One word covered two thirds of an image and another the rest; you gave them "
            f"{common:.3g} and {rare:.3g}.",
            "Count every descriptor from the whole image. `counts[words] += 1` counts a "
            "repeated word only once.",
        )
    expect_columns(student, save_images)


@in_either_float_type
def test_same_sift_size_as_the_vocabulary(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    paths = save_images(*(blotches(rng, 200, 200) for _ in range(8)))
    here = student.probe(
        spies.sift_sizes, "get_bags_of_sifts", paths[:2], typed(student, STRIPE_WORDS)
    )
    there = student.borrow("vocabulary", spies.sift_sizes, "build_vocabulary", paths, 3)
    if isinstance(here, list) and isinstance(there, list) and here and there:
        expect(
            any(repr(size) in map(repr, there) for size in here),
            f"build_vocabulary runs SIFT with size {there}, and get_bags_of_sifts with {here}.",
            "Words learned from patches of one size describe another size poorly.",
        )
    expect_columns(student, save_images)


@in_either_float_type
def test_nearest_by_euclidean_distance(student: Student, save_images: ImageWriter) -> None:
    # The first decoy has the largest dot product with the descriptors, and uint8 arithmetic or
    # cosines prefer the second.
    word = stripe_word(0)
    words = np.array([2.7 * word, 0.1 * word, word + 14, stripe_word(90), stripe_word(45)])
    row = bags(student, save_images(stripes(120, 120, period=5.3)) * 2, words)[0]
    expect(
        row.argmax() == 2 and row[2] > 0,
        f"Word 2 was the nearest to every descriptor, but your row is {show(row)}.",
        "Use the Euclidean distance, in floats, on descriptors and words as they come.",
    )
    expect_columns(student, save_images)


@in_either_float_type
def test_describes_the_image_densely(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    sample = blotches(rng, 300, 300, 9)
    pool = np.vstack([dsift(sample, 20, size, fast=True)[1] for size in (3, 5, 8)])
    words = rng.permutation(pool)[:500].astype(np.float32)
    row = bags(student, save_images(blotches(rng, 400, 400, 9), stripes(60, 60)), words)[0]
    expect(
        np.count_nonzero(row) > 50,
        f"Only {np.count_nonzero(row)} of 500 words occur in your row for a richly textured image.",
        "That is too few descriptors for a steady histogram: use the whole grid, at a step of "
        "20 or less.",
    )
    expect_columns(student, save_images)


@in_either_float_type
def test_each_image_is_normalised_by_itself(student: Student, save_images: ImageWriter) -> None:
    mixed = np.vstack([stripes(90, 90, 0), stripes(90, 90, 90)])
    paths = save_images(stripes(70, 70), mixed, stripes(200, 240), stripes(90, 90, 45))
    rows = bags(student, paths)
    expect(
        relative_difference(rows[0], bags(student, paths[:2])[0]) < 0.05,
        "An image's row changed when other images were left out of the list.",
        "Normalise each row by itself (axis=1), not across the batch.",
    )
    sums, lengths = rows.sum(axis=1), np.linalg.norm(rows, axis=1)
    expect(
        np.allclose(sums, 1, atol=0.02) or np.allclose(lengths, 1, atol=0.02),
        f"Your rows have sums {show(sums)} and lengths {show(lengths)}; one or the other is 1.",
        "Normalise each image's histogram, so that its size does not matter.",
    )
    expect_columns(student, save_images)


@edge
@in_either_float_type
def test_small_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    bags(student, save_images(blotches(rng, 48, 48), blotches(rng, 49, 130)))
    bags(student, save_images(blotches(rng, 60, 60)))


@edge
@in_either_float_type
def test_image_of_one_grey_level(student: Student, save_images: ImageWriter) -> None:
    bags(student, save_images(stripes(60, 60), np.full((80, 60), 0.5)))


@edge
@in_either_float_type
def test_unused_words_keep_their_columns(student: Student, save_images: ImageWriter) -> None:
    for before, after in ((0, 260), (260, 0)):
        unused = [np.full((count, 128), 250, np.float32) for count in (before, after)]
        words = np.vstack([unused[0], STRIPE_WORDS[:2], unused[1]])
        rows = bags(student, save_images(stripes(80, 80, 45), stripes(80, 80, 0)), words)
        expect(
            rows.argmax(axis=1).tolist() == [before + 1, before] and np.count_nonzero(rows) <= 4,
            "With 262 words of which two occur, the counts are not in those two columns alone.",
            "Use one bin for each word, the first and the last included.",
        )


@form
@in_either_float_type
def test_leaves_the_vocabulary_unchanged(student: Student, save_images: ImageWriter) -> None:
    expect_inputs_unchanged(
        student, "get_bags_of_sifts", save_images(stripes(60, 60)), typed(student, STRIPE_WORDS)
    )
