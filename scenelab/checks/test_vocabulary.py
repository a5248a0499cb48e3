from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect
from scenelab.checking.pictures import ImageWriter, blotches, rough_stripes, stripe_word
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


def vocabulary(student: Student, paths: list[Path], size: int) -> np.ndarray:
    return as_array(student.build_vocabulary(paths, size), (size, 128), f"For vocab_size={size}")


def stripe_share(words: np.ndarray, degrees: int) -> np.ndarray:
    """For each word, the share of its energy in the orientations that such stripes have."""
    energy = np.square(words)
    return energy[:, stripe_word(degrees) > 0].sum(axis=1) / np.maximum(energy.sum(axis=1), 1e-30)


def expect_words_of_stripes(
    student: Student, save_images: ImageWriter, rng: Generator, degrees: int = 0
) -> None:
    paths = save_images(*(rough_stripes(rng, 200, 200, degrees) for _ in range(6)))
    words = vocabulary(student, paths, 3)
    expect(
        np.median(stripe_share(words, degrees)) > 0.8,
        f"Given only images of stripes at {degrees} degrees, your words do not describe them.",
        "Are random numbers, an unfilled array or a saved vocabulary in their place?",
    )


def expect_both_textures(words: np.ndarray, *lines: str) -> None:
    expect(min(stripe_share(words, 0).max(), stripe_share(words, 90).max()) > 0.6, *lines)


def test_words_come_from_the_images(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    for degrees in (0, 90):
        expect_words_of_stripes(student, save_images, rng, degrees)


def test_words_are_means_of_descriptors(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    words = vocabulary(student, save_images(*(blotches(rng, 200, 200, 14) for _ in range(14))), 2)
    lengths = np.linalg.norm(words, axis=1)
    expect(
        words.min() > -1 and words.max() < 256 and 200 < np.median(lengths) < 560,
        f"Your words run from {words.min():.3g} to {words.max():.3g}, with a length of about "
        f"{np.median(lengths):.3g}. Means of descriptors lie in 0-255, and are about 400 long.",
        "Cluster the descriptors as dsift returns them.",
    )
    # Every descriptor is 512 long, and a mean of many unlike ones is clearly shorter.
    expect(
        not 498 < lengths.min() < 520,
        "Your words are single descriptors, not the means of clusters.",
        "Run k-means on the samples, and return its centres.",
    )
    expect_words_of_stripes(student, save_images, rng)


def test_samples_all_through_the_list(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    upright, level = (
        save_images(*(rough_stripes(rng, 150, 150, d) for _ in range(10))) for d in (0, 90)
    )
    expect_both_textures(
        vocabulary(student, upright * 11 + level * 5, 8),
        "The list began with one texture and ended with another, but your words describe only one.",
        "Sample from images all through the list, not only the first or the last ones.",
    )


def test_samples_all_over_each_image(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    halves = (np.vstack([rough_stripes(rng, 150, 160, d) for d in (0, 90)]) for _ in range(10))
    expect_both_textures(
        vocabulary(student, save_images(*halves) * 20, 8),
        "Each image had one texture above and another below, but your words describe only one.",
        "dsift lists descriptors from the top down, so do not take just the first ones.",
    )


@edge
def test_small_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    vocabulary(student, save_images(*(blotches(rng, 48, 48 + i) for i in range(30))), 4)


@form
def test_no_word_is_repeated(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    words = vocabulary(student, save_images(*(blotches(rng, 200, 210) for _ in range(6))), 10)
    expect(len(np.unique(words, axis=0)) == 10, "Some of your words are the same as others.")
