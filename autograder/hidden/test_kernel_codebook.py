import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking import probes
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.test_kernel_codebook import shares


def expect_exact(
    student: Student, descriptors: np.ndarray, words: np.ndarray, hint: str, *settings: float
) -> None:
    """Compare each word's share, so that the order of tied words does not matter."""
    got = shares(student, descriptors, words, *settings)
    expected = reference.kernel_codebook(descriptors, words, *settings)
    by_word = [
        np.sum((chosen[..., None] == np.arange(len(words))) * votes[..., None], axis=1)
        for chosen, votes in (got, expected)
    ]
    expect(
        # A near tie for the last place may go either way, in one row.
        np.sum(abs(by_word[0] - by_word[1]).max(axis=1) > 0.01) <= 1
        and (np.diff(got[1], axis=1) < 1e-3).all(),
        f"For random {descriptors.dtype} descriptors and (sigma, nearest, power) = {settings}, "
        "your words or their shares are off.",
        hint,
    )


def test_any_number_of_neighbours(student: Student, rng: Generator) -> None:
    descriptors, words = rng.normal(size=(30, 5)), rng.normal(size=(40, 5))
    for nearest in (4, 25):
        hint = "np.argpartition does not sort."
        expect_exact(student, descriptors, words, hint, 3.0, nearest, 2)


def test_sift_bytes(student: Student, rng: Generator) -> None:
    descriptors, words = (rng.integers(0, 120, (count, 128), np.uint8) for count in (20, 12))
    for settings in ((2e4, 3, 2), (1e13, 3, 5)):
        expect_exact(student, descriptors, words, "uint8 wraps around: use floats.", *settings)


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    scenes = SceneExam(exam)
    samples, vocabulary = scenes.sift_samples()[0], scenes.vocabulary()
    images = [[descriptors] for descriptors in samples]
    result = student.probe(probes.call_each, "kernel_codebook", images, vocabulary, 1e4)
    both = as_array(result, (len(samples), 2, samples.shape[1], 3)).reshape(len(samples), 2, -1)
    size = len(vocabulary)
    bags = [np.bincount(words.astype(int) % size, abs(votes), size) for words, votes in both]
    scenes.record_features(np.sqrt(bags))
