import numpy as np
from numpy.random import Generator

from autograder.exam import Exam, linear_predictions
from scenelab.checks.expect import expect
from scenelab.checks.pictures import ImageWriter, blotches, rough_stripes
from scenelab.checks.student import Student
from scenelab.checks.test_vocabulary import stripe_share, vocabulary
from scenelab.words import nearest_words


def test_samples_all_over_each_image(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    halves = (np.vstack([rough_stripes(rng, 150, 220, d) for d in (0, 90)]) for _ in range(10))
    found = vocabulary(student, save_images(*halves), 8)
    expect(
        min(stripe_share(found, 0).max(), stripe_share(found, 90).max()) > 0.6,
        "Each image had one texture above and another below, but your words describe only one.",
        "dsift lists descriptors from the top down, so do not take just the first ones.",
    )


def test_words_are_cluster_centres(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    # Every descriptor is 512 long, and a mean of many unlike ones is clearly shorter.
    found = vocabulary(student, save_images(*(blotches(rng, 150, 150, 14) for _ in range(24))), 2)
    expect(
        not 498 < np.linalg.norm(found, axis=1).min() < 520,
        "Your words are single descriptors, not the means of clusters.",
        "Run k-means on the samples, and return its centres.",
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.small
    found = vocabulary(student, data.train_paths, exam.WORDS)
    counts = [
        np.bincount(nearest_words(rows, found), minlength=exam.WORDS) for rows in exam.sift_rows()
    ]
    train, test = np.split(np.sqrt(counts), [len(data.train_paths)])
    exam.record(data.accuracy(linear_predictions(train, data.train_labels, test)))
