import numpy as np
from numpy.random import Generator

from autograder.exam import Exam, linear_predictions
from scenelab.checks import probes
from scenelab.checks.expect import as_array, expect, show
from scenelab.checks.faults import CheckFailed
from scenelab.checks.pictures import ImageWriter, blotches, stripe_word, stripes
from scenelab.checks.student import Student
from scenelab.checks.test_bags_of_sifts import STRIPE_WORDS, bags
from scenelab.sift import dsift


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


def test_nearest_by_euclidean_distance(student: Student, save_images: ImageWriter) -> None:
    # The first decoy has the largest dot product with the descriptors, and uint8 arithmetic or
    # cosines prefer the second.
    word = stripe_word(0)
    words = np.array([2.7 * word, 0.1 * word, word + 14, stripe_word(90), stripe_word(45)])
    (row,) = bags(student, save_images(stripes(120, 120, period=5.3)), words)
    expect(
        row.argmax() == 2 and row[2] > 0,
        f"Word 2 was the nearest to every descriptor, but your row is {show(row)}.",
        "Use the Euclidean distance, in floats, on descriptors and words as they come.",
    )


def test_describes_the_image_densely(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    sample = blotches(rng, 300, 300, 9)
    pool = np.vstack([dsift(sample, 20, size, fast=True)[1] for size in (3, 5, 8)])
    words = rng.permutation(pool)[:500].astype(np.float32)
    (row,) = bags(student, save_images(blotches(rng, 400, 400, 9)), words)
    expect(
        np.count_nonzero(row) > 50,
        f"Only {np.count_nonzero(row)} of 500 words occur in your row for a richly textured image.",
        "That is too few descriptors for a steady histogram: use the whole grid, at a step of "
        "20 or less.",
    )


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


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.small

    def accuracy_with(words: np.ndarray) -> float:
        train, test = (bags(student, paths, words) for paths in data.splits)
        return data.accuracy(linear_predictions(train, data.train_labels, test))

    accuracy = accuracy_with(exam.vocabulary())
    exam.record(accuracy)
    if not exam.earns_full_marks(accuracy):
        # The student's own words may suit their SIFT settings better; the better result counts.
        own = student.borrow(
            "vocabulary", probes.call, "build_vocabulary", data.train_paths, exam.WORDS
        )
        try:
            words = as_array(own, (exam.WORDS, 128))
        except CheckFailed:
            return
        exam.record(max(accuracy, accuracy_with(words.astype(np.float32))))
